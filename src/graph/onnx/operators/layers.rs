//! Matrix products and normalisations.

use super::{Operator, many, one, same};
use crate::array::{DType, Dims};
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::hints;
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
    one("LpNormalization", "axis p", unit_norm),
    one("LRN", "alpha beta bias size", local_response),
];

/// A stack of matrices times one matrix is one tall product.
pub fn product(n: &Node, x: &Value, y: &Value) -> Result<Value> {
    match (x.dims(), y.dims()) {
        ([rows @ .., depth], &[_, cols]) if rows.len() > 1 && !n.has_hint("matmul") => {
            let tall = call!(n, "matmul", [n.reshape(x, &[rows.iter().product(), *depth])?, y])?;
            n.reshape(&tall, &Dims::from_iter(rows.iter().copied().chain([cols])))
        }
        _ => call!(n, "matmul", [x, y]),
    }
}

fn gemm(n: &Node) -> Result<Value> {
    // From opset 29, x may have any rank unless it is transposed.
    if n.stored.opset < 29 || n.flag("transA") {
        n.dims::<2>(0)?;
    }
    let y_dims = n.dims::<2>(1)?;
    let (x, y, alpha, beta) = (n.input(0)?, n.input(1)?, n.float("alpha", 1.0), n.float("beta", 1.0));
    let (flips_x, flips_y) = (n.flag("transA"), n.flag("transB"));
    let product = || call!(n, "matmul", [x, y], transpose_x = flips_x, transpose_y = flips_y, alpha = alpha);
    let Some(addend) = n.optional(2).filter(|_| beta != 0.0) else { return product() };

    let is_layer = x.dtype.is_float()
        && !flips_x
        && (alpha, beta) == (1.0, 1.0)
        && addend.has_dims(&[y_dims[usize::from(!flips_y)]]);
    if is_layer && x.rank() == 2 && n.has_hint("xw_plus_b") {
        return call!(n, "xw_plus_b", [x, y, addend], transpose_weights = flips_y);
    }
    ensure!(x.dtype.is_float() || beta.fract() == 0.0, "beta is {beta}; for integers it must be whole");
    let addend = if beta == 1.0 { addend.clone() } else { n.with_number("multiply", addend, beta)? };
    call!(n, "add", [product()?, addend])
}

/// Applies an op along the channels, as it was before the exporter transposed them to axis 1 if there is such a hint.
/// `apply` is told whether they are last.
pub fn along_channels(n: &Node, apply: impl FnOnce(&Value, bool) -> Result<Value>) -> Result<Value> {
    let x = n.input(0)?;
    if !n.has_hint(hints::CHANNELS_LAST) || x.rank() < 3 {
        return apply(x, false);
    }
    let last = x.rank() - 1;
    let z = apply(&n.permute(x, &Dims::from_iter([0].into_iter().chain(2..=last).chain([1])))?, true)?;
    n.permute(&z, &Dims::from_iter([0, last].into_iter().chain(1..last)))
}

fn channels(n: &Node) -> Result<usize> {
    let dims = n.input(0)?.dims();
    dims.get(1).copied().ok_or_else(|| error!("the input has shape {dims:?}; it must have rank 2 or more"))
}

fn batch_norm(n: &Node) -> Result<Value> {
    ensure!(!n.flag("training_mode"), "training_mode is not supported");
    let (gain, bias, mean, variance) = (n.input(1)?, n.input(2)?, n.input(3)?, n.input(4)?);
    let epsilon = n.float("epsilon", 1e-5);
    along_channels(n, |x, are_last| {
        let axis = if are_last { -1 } else { 1 };
        call!(
            n,
            "batchnorm",
            [x, mean, variance, gain, bias],
            epsilon = epsilon,
            has_gain = true,
            has_bias = true,
            axes = axis
        )
    })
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
    // Before opset 21, GroupNormalization has a gain and a bias for each group.
    let parameter = |index: usize| {
        let given = n.input(index)?;
        if n.stored.opset >= 21 || groups == channels {
            return n.along(given, 1, x.rank());
        }
        n.along(&n.broadcast(&n.reshape(given, &[groups, 1])?, &[groups, channels / groups])?, 1, x.rank())
    };
    call!(n, "add", [call!(n, "multiply", [n.reshape(&standard, x.dims())?, parameter(1)?])?, parameter(2)?])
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
    let (x, gain) = (n.input(0)?, n.input(1)?);
    let x = n.cast(x, DType::F32.promote(x.dtype))?;
    let scaled = call!(n, "multiply", [x, inverse_root_mean_square(n, &x)?])?;
    call!(n, "multiply", [n.cast(&scaled, gain.dtype)?, gain])
}

fn unit_norm(n: &Node) -> Result<Value> {
    let (x, order) = (n.input(0)?, n.int("p", 2));
    ensure!(order == 1 || order == 2, "p is {order}; it must be 1 or 2");
    let op = if order == 1 { "reduce_norm1" } else { "reduce_norm2" };
    call!(n, "divide_no_nan", [x, call!(n, op, [x], axes = n.axis(-1)?, keep_dims = true)?])
}

fn local_response(n: &Node) -> Result<Value> {
    let (x, size) = (n.input(0)?, n.int("size", 0));
    let (alpha, beta, bias) = (n.float("alpha", 1e-4), n.float("beta", 0.75), n.float("bias", 1.0));
    ensure!(
        size % 2 == 1 && x.rank() > 1,
        "size is {size} and the rank {}; only an odd size over channels is supported",
        x.rank()
    );
    let turned = n.swap_axes(x, 1, x.rank() - 1)?;
    let z = call!(n, "lrn", [turned], radius = size / 2, bias = bias, alpha = alpha / size as f64, beta = beta)?;
    n.swap_axes(&z, 1, x.rank() - 1)
}
