#include "nodes.h"

namespace glow {
namespace {

const Values kCentred = {0.5, 0.5,  1, 1, 0.5, 0.6,  1, 1, 0.5, 0.4,   1, 1,
                         0.5, 10.5, 1, 1, 0.5, 10.6, 1, 1, 0.5, 100.5, 1, 1};
const Values kCorners = {0, 0,  1, 1,  0, 0.1,  1, 1.1,  0, -0.1, 1, 0.9,
                         0, 10, 1, 11, 0, 10.1, 1, 11.1, 0, 100,  1, 101};
const Values kFlipped = {1, 1,  0, 0,  0, 0.1,  1, 1.1,  0, 0.9, 1, -0.1,
                         0, 10, 1, 11, 1, 10.1, 0, 11.1, 1, 101, 0, 100};
const Values kScores = {0.9, 0.75, 0.6, 0.95, 0.5, 0.3};

struct Scene {
    // Of the scores: [images, classes, boxes] in ONNX's form, and [boxes] in TensorFlow's.
    Shape shape;
    Values boxes, scores;
    int most;
    double floor;

    bool is_batched() const { return shape.size() > 1; }

    Tensor box_tensor() const {
        return tensor(f32, is_batched() ? Shape{shape[0], shape[2], 4} : Shape{shape[0], 4}, boxes);
    }

    Tensor picks(const Values &counts) const {
        const Tensors z =
            results("non_max_suppression_padded", {box_tensor(), tensor(f32, shape, scores)},
                    {{"max_per_class", most},
                     {"overlap_threshold", 0.5},
                     {"score_threshold", floor},
                     {"centred", boxes == kCentred ? 1 : 0}});
        expect(z[1], vector(i64, counts).shape, counts);
        return z[0];
    }
};

Row picking(const char *name, Scene scene, Values picks, Values counts) {
    return {name, [=] {
                const auto length = static_cast<int64_t>(picks.size());
                expect(scene.picks(counts),
                       scene.is_batched() ? Shape{length / 3, 3} : Shape{length}, picks);
            }};
}

Row gathering(const char *name, Shape shape) {
    return {name, [=] {
                const Scene scene = {shape, kCentred, kScores, 3, 0.4};
                Tensor picks = scene.picks({2});
                if (scene.is_batched())
                    picks = op("gather", {picks, vector(i32, {2})}, {{"axis", 1}});
                const Tensor boxes = op("gather", {scene.box_tensor(), picks}, {{"axis", -2}});
                expect(op("flatten_2d", {boxes}, {{"axis", -1}}), {3, 4},
                       {0.5, 10.5, 1, 1, 0.5, 0.5, 1, 1, 0.5, 0.5, 1, 1});
            }};
}

const Values kThree = {0, 0, 3, 0, 0, 0, 0, 0, 5}, kTwo = {0, 0, 3, 0, 0, 0};

const std::vector<Row> kRows = {
    picking("nms_center_point_box_float", {{1, 1, 6}, kCentred, kScores, 3, 0}, kThree, {3}),
    picking("nms_v4_center_point_box_float", {{6}, kCentred, kScores, 3, 0}, {3, 0, 5}, {3}),
    picking("nms_flipped_coordinates_float", {{1, 1, 6}, kFlipped, kScores, 3, 0}, kThree, {3}),
    picking("nms_identical_boxes_float", {{1, 1, 10}, {0, 0, 1, 1}, {0.9}, 1, 0}, {0, 0, 0}, {1}),
    picking("nms_limit_output_size_float", {{1, 1, 6}, kCorners, kScores, 2, 0}, kTwo, {2}),
    picking("nms_single_box_float", {{1, 1, 1}, {0, 0, 1, 1}, {0.9}, 3, 0}, Values(9), {1}),
    picking("nms_by_iou_float", {{1, 1, 6}, kCorners, kScores, 3, 0}, kThree, {3}),
    picking("nms_by_iou_and_scores_float", {{1, 1, 6}, kCorners, kScores, 2, 0.4}, kTwo, {2}),
    picking("nms_two_batches_float", {{2, 1, 6}, kCorners, kScores, 2, 0},
            {0, 0, 3, 0, 0, 0, 1, 0, 3, 1, 0, 0}, {2, 2}),
    picking("nms_two_classes_float", {{1, 2, 6}, kCorners, kScores, 2, 0.4},
            {0, 0, 3, 0, 0, 0, 0, 1, 3, 0, 1, 0}, {4}),
    picking("nms_two_boxes_float", {{1, 1, 2}, {0, 0, 1, 1, 0.1, 0.1, 0.9, 0.9}, {0.8, 0.9}, 1, 0},
            {0, 0, 1}, {1}),
    gathering("nms_center_point_box_with_gather_float", {1, 1, 6}),
    gathering("nms_v4_center_point_box_with_gather_float", {6}),
};

const Table table("GlowDetection", kRows);

}  // namespace
}  // namespace glow
