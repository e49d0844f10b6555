#include "reference.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace glow {

Values each(Values x, const Function &function) {
    std::transform(x.begin(), x.end(), x.begin(), function);
    return x;
}

Values zip(const Values &x, const Values &y, const Combination &combine) {
    Values z(std::max(x.size(), y.size()));
    for (size_t i = 0; i < z.size(); ++i) z[i] = combine(x[i % x.size()], y[i % y.size()]);
    return z;
}

double larger(double x, double y) { return std::max(x, y); }
double smaller(double x, double y) { return std::min(x, y); }
double logistic(double x) { return 1 / (1 + std::exp(-x)); }

Values tabulate(const Shape &shape, const std::function<double(const Shape &)> &value) {
    Values all;
    for (Shape position(shape.size());;) {
        all.push_back(value(position));
        size_t axis = shape.size();
        for (; axis > 0 && ++position[axis - 1] == shape[axis - 1]; --axis) position[axis - 1] = 0;
        if (axis == 0) return all;
    }
}

double at(const Tensor &x, const Shape &position) {
    int64_t flat = 0;
    for (size_t axis = 0; axis < position.size(); ++axis) {
        if (position[axis] < 0 || position[axis] >= x.shape[axis]) return 0;
        flat = flat * x.shape[axis] + position[axis];
    }
    return x.values[static_cast<size_t>(flat)];
}

Values sums(const Values &x, size_t count, size_t step) {
    Values totals(x.size() / count);
    for (size_t i = 0; i < x.size(); ++i) totals[i / (count * step) * step + i % step] += x[i];
    return totals;
}

Values product(const Tensor &x, const Tensor &y) {
    const auto cols = static_cast<size_t>(y.shape.back());
    const auto depth = static_cast<size_t>(y.shape.rbegin()[1]);
    const size_t rows = x.values.size() / depth, each = rows / (y.values.size() / (depth * cols));
    Values z(rows * cols);
    for (size_t row = 0; row < rows; ++row) {
        const double *left = &x.values[row * depth], *right = &y.values[row / each * depth * cols];
        double *totals = &z[row * cols];
        for (size_t k = 0; k < depth; ++k) {
            for (size_t col = 0; col < cols; ++col) totals[col] += left[k] * right[k * cols + col];
        }
    }
    return z;
}

Values convolution(const Tensor &x, const Tensor &filter, const Tensor &bias, const Window &window,
                   const Shape &result) {
    const size_t axes = window.kernel.size();
    const int64_t inputs = filter.shape.back(), outputs = result.back() * inputs / x.shape.back();
    const Shape taps(filter.shape.begin() + 1, filter.shape.end());
    return tabulate(result, [&](const Shape &point) {
        Shape source = point;
        const Values patch = tabulate(taps, [&](const Shape &tap) {
            for (size_t axis = 0; axis < axes; ++axis) {
                source[axis + 1] = point[axis + 1] * window.strides[axis] +
                                   tap[axis] * window.dilation - window.pads[axis];
            }
            source.back() = point.back() / outputs * inputs + tap.back();
            return at(x, source);
        });
        const auto weights =
            filter.values.begin() + point.back() * static_cast<int64_t>(patch.size());
        return std::inner_product(patch.begin(), patch.end(), weights, at(bias, {point.back()}));
    });
}

}  // namespace glow
