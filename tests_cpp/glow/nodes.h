// Glow's nodes that several tables use, each as the ops that docs/glow.md maps it to.
#pragma once

#include "scenario.h"

namespace glow {

// The arguments that give an operand's scale and offset.
Arguments parameters(const std::string &prefix, Affine affine);

// Parameters that span the values. Schema 0 is asymmetric, and 1 symmetric.
Affine spanning(const Values &values, DType codes, int schema = 0);

Tensor quantize(const Tensor &x, DType codes, Affine affine);
Tensor dequantize(const Tensor &x);
Tensor requantize(const Tensor &x, Affine affine);

// In the type; codes span x's own range, as after profiling.
Tensor converted(const Tensor &x, DType type, int schema = 0);

// Codes with a scale and an offset for each position along the axis: all three tensors.
Tensors per_channel(const Tensor &x, DType codes, int axis, int schema = 0);

// The op, or on codes its quantized_ form, whose result has the given scale and offset.
Tensor unary(const std::string &name, const Tensor &x, const Arguments &arguments, Affine z = {});
Tensor binary(const std::string &name, const Tensor &x, const Tensor &y, Affine z = {});
Tensor comparison(const std::string &name, const Tensor &x, const Tensor &y);

// A float op of one element; on codes, through a table of its results.
Tensor function(const std::string &name, const Tensor &x, Affine z = {});

// A layer's bias as the quantised ops take it, after it was stored in `type`. An int32 one is
// at the scale of the products, where that can hold it.
Tensor bias_in(DType type, const Tensor &bias, const Values &product_scales);

// quantized_matmul or a quantised convolution. `weights` is one tensor, or what per_channel gives.
Tensor quantised_layer(const std::string &name, const Tensor &x, const Tensors &weights,
                       const Tensor &bias, DType bias_type, Affine z, const Arguments & = {});

Tensor splat(const Tensor &like, double value);
Tensor slice(const Tensor &x, const Shape &starts, const Shape &ends);
Tensor permute(const Tensor &x, const Shape &order);
Tensor concat(const Tensors &parts, int axis);

// A window over channels-last images. `pads` has every start, and then every end.
struct Window {
    Shape kernel, strides, pads;
    int dilation = 1;

    Arguments arguments() const;
};

Window square(int axes, int64_t kernel, int64_t stride = 1, int64_t pad = 0, int dilation = 1);

}  // namespace glow
