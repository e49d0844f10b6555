//! Matrix products and normalisations.

use super::{Operator, many, one, same};
use crate::array::{DType, Dims};
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;

pub const OPERATORS: &[Operator] = &[
    one("MatMul", "", |n| product(n, n.input(0)?, n.input(1)?)),
    one("Gemm", "alpha beta transA transB", gemm),
    same("Det", "matrix_determinant"),
    one("BatchNormalization", "epsilon momentum training_mode", batch_norm),
    one("InstanceNormalization", "epsilon", |n| group_norm(n, channels(n)?)),
    one("GroupNormalization", "epsilon num_groups stash_type", |n| {
        group_norm(n, n.int("num_groups", 0).max(0) as usize)
    }),
    many("LayerNormalization", "axis epsilon stash_type", layer_norm),
    one("RMSNormalization", "axis epsilon stash_type", rms_norm),
    one("LRN", "alpha beta bias size", local_response),
];

/// A stack of matrices times one matrix is one tall product.
fn product(n: &Node, x: &Value, y: &Value) -> Result<Value> {
    let ([rows @ .., depth], &[_, cols], 3..) = (x.dims(), y.dims(), x.rank()) else {
        return call!(n, "matmul", [x, y]);
    };
    let tall = call!(n, "matmul", [n.reshape(x, &[rows.iter().product(), *depth])?, y])?;
    n.reshape(&tall, &Dims::from_iter(rows.iter().copied().chain([cols])))
}

fn gemm(n: &Node) -> Result<Value> {
    let (x, y, [flips_x, flips_y]) = (n.input(0)?, n.input(1)?, ["transA", "transB"].map(|name| n.flag(name)));
    let product =
        call!(n, "matmul", [x, y], transpose_x = flips_x, transpose_y = flips_y, alpha = n.float("alpha", 1.0))?;
    let Some(addend) = n.optional(2) else { return Ok(product) };
    call!(n, "add", [product, n.with_number("multiply", addend, n.float("beta", 1.0))?])
}

fn channels(n: &Node) -> Result<usize> {
    let dims = n.input(0)?.dims();
    dims.get(1).copied().ok_or_else(|| error!("the input has shape {dims:?}; it must have rank 2 or more"))
}

fn batch_norm(n: &Node) -> Result<Value> {
    ensure!(!n.flag("training_mode"), "training_mode is not supported");
    let (inputs, epsilon) =
        ([n.input(0)?, n.input(3)?, n.input(4)?, n.input(1)?, n.input(2)?], n.float("epsilon", 1e-5));
    let settings =
        [("epsilon", epsilon.into()), ("has_gain", true.into()), ("has_bias", true.into()), ("axes", 1.into())];
    Ok(n.results("batchnorm", &inputs, &settings)?.remove(0))
}

fn group_norm(n: &Node, groups: usize) -> Result<Value> {
    let (x, channels) = (n.input(0)?, channels(n)?);
    ensure!(
        groups > 0 && channels.is_multiple_of(groups),
        "there are {groups} groups; they must share {channels} channels"
    );
    let rows = n.reshape(x, &[x.dims()[0] * groups, channels / groups * x.dims()[2..].iter().product::<usize>()])?;
    let standard =
        call!(n, "layer_norm", [rows, n.number(1.0, x.dtype)?], axes = 1, epsilon = n.float("epsilon", 1e-5))?;
    let scaled = call!(n, "multiply", [n.reshape(&standard, x.dims())?, n.along(n.input(1)?, 1, x.rank())?])?;
    call!(n, "add", [scaled, n.along(n.input(2)?, 1, x.rank())?])
}

/// `1 / sqrt(mean(x²) + epsilon)` over the axes from the node's on.
fn inverse_root_mean_square(n: &Node, x: &Value) -> Result<Value> {
    let mean = call!(n, "reduce_mean", [call!(n, "square", [x])?], axes = n.axis(-1)?..x.rank(), keep_dims = true)?;
    call!(n, "rsqrt", [n.with_number("add", &mean, n.float("epsilon", 1e-5))?])
}

fn layer_norm(n: &Node) -> Result<Vec<Value>> {
    let (x, axis) = (n.input(0)?, n.axis(-1)?);
    let inputs: Vec<_> = [x, n.input(1)?].into_iter().chain(n.optional(2)).collect();
    let settings = [
        ("axes", (axis..x.rank()).into()),
        ("channels_first", false.into()),
        ("epsilon", n.float("epsilon", 1e-5).into()),
    ];
    let mut results = n.results("layer_norm", &inputs, &settings)?;
    if n.stored.output_count > 1 {
        let x = n.cast(x, DType::F32)?;
        let mean = call!(n, "reduce_mean", [x], axes = axis..x.rank(), keep_dims = true)?;
        results.extend([mean.clone(), inverse_root_mean_square(n, &call!(n, "subtract", [x, mean])?)?]);
    }
    Ok(results)
}

fn rms_norm(n: &Node) -> Result<Value> {
    let (x, gain) = (n.cast(n.input(0)?, DType::F32.promote(n.input(0)?.dtype))?, n.input(1)?);
    call!(n, "multiply", [n.cast(&call!(n, "multiply", [x, inverse_root_mean_square(n, &x)?])?, gain.dtype)?, gain])
}

fn local_response(n: &Node) -> Result<Value> {
    let (x, size, [alpha, beta, bias]) =
        (n.input(0)?, n.int("size", 0), [n.float("alpha", 1e-4), n.float("beta", 0.75), n.float("bias", 1.0)]);
    ensure!(
        size % 2 == 1 && x.rank() > 1,
        "size is {size} and the rank {}; only an odd size over channels is supported",
        x.rank()
    );
    let turned = n.swap_axes(x, 1, x.rank() - 1)?;
    let z = call!(n, "lrn", [turned], radius = size / 2, bias = bias, alpha = alpha / size as f64, beta = beta)?;
    n.swap_axes(&z, 1, x.rank() - 1)
}
