// Plain loops in double. Nothing here calls the library.
#pragma once

#include "nodes.h"

namespace glow {

using Function = std::function<double(double)>;
using Combination = std::function<double(double, double)>;

Values each(Values x, const Function &function);
// The shorter repeats.
Values zip(const Values &x, const Values &y, const Combination &combine);

double larger(double x, double y);
double smaller(double x, double y);
double logistic(double x);

// Calls `value` with each position of the shape, in c order.
Values tabulate(const Shape &shape, const std::function<double(const Shape &)> &value);
double at(const Tensor &x, const Shape &position);

// Sums of `count` elements that lie `step` apart.
Values sums(const Values &x, size_t count, size_t step = 1);

// Each of x's matrices times its own of y's, or y's only one.
Values product(const Tensor &x, const Tensor &y);

// Of channels-last images, with a filter of shape [outputs, kernel.., inputs of a group].
Values convolution(const Tensor &x, const Tensor &filter, const Tensor &bias, const Window &window,
                   const Shape &result);

}  // namespace glow
