#include "support/reduction.h"

#include <algorithm>
#include <numeric>

namespace {

double fold(Mode mode, const Values &group) {
    const double sum = std::accumulate(group.begin(), group.end(), 0.0);
    switch (mode) {
        case kSum: return sum;
        case kSumOfSquares:
            return std::inner_product(group.begin(), group.end(), group.begin(), 0.0);
        case kProduct: return std::accumulate(group.begin(), group.end(), 1.0, std::multiplies());
        case kMin: return *std::min_element(group.begin(), group.end());
        case kMax: return *std::max_element(group.begin(), group.end());
        default: return sum / group.size();
    }
}

// The position in `target` that a position in `shape` is reduced into.
int64_t groupOf(int64_t position, const Shape &shape, const Shape &target) {
    int64_t group = 0, stride = 1;
    for (size_t back = 1; back <= target.size(); back++) {
        const int64_t length = shape[shape.size() - back], kept = target[target.size() - back];
        group += position % length % kept * stride;
        position /= length;
        stride *= kept;
    }
    return group;
}

std::vector<Values> groupsOf(const Array &x, const Shape &target) {
    const Values values = x.values();
    const Shape shape = x.shape();
    std::vector<Values> groups(lengthOf(target));
    for (size_t i = 0; i < values.size(); i++)
        groups[groupOf(i, shape, target)].push_back(values[i]);
    return groups;
}

}  // namespace

Values reference(Mode mode, const Array &x, const Shape &target) {
    const std::vector<Values> groups = groupsOf(x, target);
    return tabulate(groups.size(), [&](int64_t i) { return fold(mode, groups[i]); });
}

Values referenceGradient(Mode mode, const Array &x, const Array &dz) {
    constexpr double kStep = 1e-7;
    const Shape shape = x.shape(), target = dz.shape();
    const std::vector<Values> groups = groupsOf(x, target);
    const Values weights = dz.values();
    std::vector<size_t> seen(groups.size());
    return tabulate(lengthOf(shape), [&](int64_t i) {
        const int64_t group = groupOf(i, shape, target);
        Values above = groups[group], below = groups[group];
        above[seen[group]] += kStep;
        below[seen[group]++] -= kStep;
        return weights[group] * (fold(mode, above) - fold(mode, below)) / (2 * kStep);
    });
}

Array asArray(const Shape &shape) {
    return Array::vector(NDOPS_INT32, Values(shape.begin(), shape.end()));
}

Shape collapsed(Shape shape, const std::vector<int> &axes) {
    for (int axis : axes) shape[axis] = 1;
    return shape;
}

Array integers(const Shape &shape) {
    return Array::of(NDOPS_INT32, shape,
                     tabulate(lengthOf(shape), [](int64_t i) { return i * i * 7 % 17 - 8; }));
}

std::vector<std::pair<Shape, Shape>> sumsToTry() {
    std::vector<std::pair<Shape, Shape>> sums = {{{1, 2}, {1}},
                                                 {{1, 2}, {1, 2}},
                                                 {{1}, {1}},
                                                 {{1, 1, 1}, {1}},
                                                 {{2, 3, 4, 5, 6}, {1}},
                                                 {{1, 2, 3, 4}, {1, 2, 3, 4}},
                                                 {{100, 100, 32}, {100, 1, 32}}};
    for (const Shape &shape :
         std::vector<Shape>{{2}, {2, 3}, {2, 3, 4}, {2, 3, 4, 5}, {2, 3, 4, 5, 6}}) {
        sums.push_back({shape, Shape(shape.size(), 1)});
    }
    for (const Shape &shape : std::vector<Shape>{{3, 2, 5, 6}, {4, 2, 6, 7}, {4, 5, 2, 7, 2}}) {
        for (int set = 0; set < 1 << shape.size(); set++) {
            Shape target = shape;
            for (size_t axis = 0; axis < shape.size(); axis++) {
                if (set >> axis & 1) target[axis] = 1;
            }
            sums.push_back({shape, target});
        }
    }
    return sums;
}
