#include "nodes.h"

#include <algorithm>
#include <cmath>

#include "reference.h"

namespace glow {
namespace {

Tensor with(Affine affine, Tensor codes) {
    codes.affine = affine;
    return codes;
}

}  // namespace

Arguments parameters(const std::string &prefix, Affine affine) {
    return {{prefix + "scale", affine.scale}, {prefix + "offset", affine.offset}};
}

Affine spanning(const Values &values, DType codes, int schema) {
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    const Tensors chosen =
        results("choose_quantization", {tensor(f32, {}, {*low}), tensor(f32, {}, {*high})},
                {{"dtype", codes}, {"schema", schema}});
    return {chosen[0].values[0], static_cast<int>(chosen[1].values[0])};
}

Tensor quantize(const Tensor &x, DType codes, Affine affine) {
    return with(affine, op("quantize", {x}, parameters("", affine) + Arguments{{"dtype", codes}}));
}

Tensor dequantize(const Tensor &x) {
    return ndops::is_float(x.type) ? x : with({}, op("dequantize", {x}, parameters("", x.affine)));
}

Tensor requantize(const Tensor &x, Affine affine) {
    return with(affine,
                op("requantize", {x}, parameters("x_", x.affine) + parameters("z_", affine)));
}

Tensor converted(const Tensor &x, DType type, int schema) {
    return ndops::is_float(type) ? op("cast", {x}, {{"dtype", type}})
                                 : quantize(x, type, spanning(x.values, type, schema));
}

Tensors per_channel(const Tensor &x, DType codes, int axis, int schema) {
    Shape others;
    for (int64_t other = 0; other < static_cast<int64_t>(x.shape.size()); ++other) {
        if (other != axis) others.push_back(other);
    }
    const Arguments along = {{"axes", others}};
    const Tensors chosen =
        results("choose_quantization", {op("reduce_min", {x}, along), op("reduce_max", {x}, along)},
                {{"dtype", codes}, {"schema", schema}});
    return {op("quantize", {x, chosen[0], chosen[1]}, {{"axis", axis}, {"dtype", codes}}),
            chosen[0], chosen[1]};
}

Tensor unary(const std::string &name, const Tensor &x, const Arguments &arguments, Affine z) {
    if (!is_quantised(x.type)) return op(name, {x}, arguments);
    return with(z, op("quantized_" + name, {x},
                      arguments + parameters("x_", x.affine) + parameters("z_", z)));
}

Tensor binary(const std::string &name, const Tensor &x, const Tensor &y, Affine z) {
    if (!is_quantised(x.type)) return op(name, {x, y});
    return with(z,
                op("quantized_" + name, {x, y},
                   parameters("x_", x.affine) + parameters("y_", y.affine) + parameters("z_", z)));
}

Tensor comparison(const std::string &name, const Tensor &x, const Tensor &y) {
    if (!is_quantised(x.type)) return op(name, {x, y});
    return op("quantized_" + name, {x, y}, parameters("x_", x.affine) + parameters("y_", y.affine));
}

Tensor function(const std::string &name, const Tensor &x, Affine z) {
    if (!is_quantised(x.type)) return op(name, {x});
    const Tensor every = dequantize(with(x.affine, counting(q8, {256}, -128)));
    return with(z, op("quantized_lookup", {x, quantize(op(name, {every}), q8, z)}));
}

Tensor bias_in(DType type, const Tensor &bias, const Values &product_scales) {
    if (type == f32) return bias;
    const Tensor scales = tensor(f32, bias.shape, product_scales);
    const Values codes = zip(bias.values, scales.values, std::divides<>());
    const auto fits = [](double code) { return std::abs(code) < INT32_MAX; };
    if (type == i32 && std::all_of(codes.begin(), codes.end(), fits)) {
        return op("quantize", {bias, scales}, {{"dtype", i32}});
    }
    return dequantize(converted(bias, type));
}

Tensor quantised_layer(const std::string &name, const Tensor &x, const Tensors &weights,
                       const Tensor &bias, DType bias_type, Affine z, const Arguments &arguments) {
    const Values scales = weights.size() > 1 ? weights[1].values : Values{weights[0].affine.scale};
    Tensors inputs = {x, weights[0],
                      bias_in(bias_type, bias, zip(scales, {x.affine.scale}, std::multiplies<>()))};
    inputs.insert(inputs.end(), weights.begin() + 1, weights.end());
    return with(z, op("quantized_" + name, inputs,
                      arguments + parameters("x_", x.affine) +
                          parameters("weights_", weights[0].affine) + parameters("z_", z)));
}

Tensor splat(const Tensor &like, double value) {
    const Tensor full = op("fill_as", {dequantize(like)}, {{"value", value}});
    return is_quantised(like.type) ? quantize(full, like.type, like.affine) : full;
}

Tensor slice(const Tensor &x, const Shape &starts, const Shape &ends) {
    Shape bounds = starts;
    for (size_t axis = 0; axis < ends.size(); ++axis) bounds.push_back(ends[axis] - starts[axis]);
    return op("slice", {x}, {{"starts_then_sizes", bounds}});
}

Tensor permute(const Tensor &x, const Shape &order) {
    return op("permute", {x}, {{"order", order}});
}

Tensor concat(const Tensors &parts, int axis) { return op("concat", parts, {{"axis", axis}}); }

Arguments Window::arguments() const {
    const char *const names[] = {"depth", "height", "width"};
    Arguments all = {{"channels_last", 1}};
    for (size_t axis = 0, axes = kernel.size(); axis < axes; ++axis) {
        const std::string name = names[3 - axes + axis];
        all = all + Arguments{{"kernel_" + name, kernel[axis]},
                              {"stride_" + name, strides[axis]},
                              {"pad_" + name, pads[axis]},
                              {"pad_end_" + name, pads[axes + axis]},
                              {"dilation_" + name, dilation}};
    }
    return all;
}

Window square(int axes, int64_t kernel, int64_t stride, int64_t pad, int dilation) {
    const auto count = static_cast<size_t>(axes);
    return {Shape(count, kernel), Shape(count, stride), Shape(2 * count, pad), dilation};
}

}  // namespace glow
