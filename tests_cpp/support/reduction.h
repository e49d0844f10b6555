// MegEngine's reductions as plain loops in double, and inputs for them.
#pragma once

#include "support/array.h"

enum Mode { kSum, kSumOfSquares, kProduct, kMin, kMax, kMean };
enum Precision { kLikeInput, kToFloat32, kToFloat16 };
constexpr Mode kModes[] = {kSum, kSumOfSquares, kProduct, kMin, kMax, kMean};

Values reference(Mode mode, const Array &x, const Shape &target);

// Central differences of the reference, weighted by dz. The step is below any gap between elements.
Values referenceGradient(Mode mode, const Array &x, const Array &dz);

Array asArray(const Shape &shape);
Shape collapsed(Shape shape, const std::vector<int> &axes);

// Whole numbers from -8 to 8.
Array integers(const Shape &shape);

// Each input shape, and a target for it.
std::vector<std::pair<Shape, Shape>> sumsToTry();
