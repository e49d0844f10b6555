//! Operators that make arrays, or rearrange them.

use super::slicing::clamped;
use super::{Operator, one, same};
use crate::array::{DType, Dims, MAX_RANK, broadcast_dims, resolve_axis};
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::{Node, lengths};
use crate::graph::onnx::tensor::dtype_of;

pub const OPERATORS: &[Operator] = &[
    one("Constant", "value value_float value_floats value_int value_ints", constant),
    one("ConstantOfShape", "value", constant_of_shape),
    one("Shape", "start end", shape),
    same("Size", "size"),
    one("Range", "", range),
    one("EyeLike", "dtype k", eye),
    one("Trilu", "upper", triangle),
    one("Reshape", "allowzero", reshape),
    one("Flatten", "axis", |n| call!(n, "flatten_2d", [n.input(0)?], axis = n.int("axis", 1))),
    one("Squeeze", "axes", squeeze),
    one("Unsqueeze", "axes", unsqueeze),
    one("Transpose", "perm", |n| call!(n, "permute", [n.input(0)?], order = n.ints("perm")?.unwrap_or_default())),
    one("Expand", "", expand),
    same("Tile", "tile"),
    one("Concat", "axis", |n| n.result("concat", &n.all_inputs()?, &[("axis", n.axis(0)?.into())])),
    one("DepthToSpace", "blocksize mode", depth_to_space),
    one("SpaceToDepth", "blocksize", |n| call!(n, "space_to_depth", [n.input(0)?], block_size = n.int("blocksize", 0))),
    one("ReverseSequence", "batch_axis time_axis", reverse_sequence),
];

fn constant(n: &Node) -> Result<Value> {
    let [attribute] = &n.stored.attributes[..] else { bail!("it must have exactly one attribute") };
    match attribute.name.as_str() {
        "value_float" => n.reshape(&n.vector(&[attribute.float()])?, &[]),
        "value_int" => n.reshape(&n.vector(&[attribute.int()])?, &[]),
        "value_floats" => n.vector(&attribute.floats),
        "value_ints" => n.vector(&attribute.ints),
        _ => n.stored.tensor.clone().map(Value::Known).ok_or_else(|| error!("its value is not a tensor")),
    }
}

fn constant_of_shape(n: &Node) -> Result<Value> {
    let value = n.stored.tensor.clone().map_or_else(|| n.number(0.0, DType::F32), |tensor| Ok(Value::Known(tensor)))?;
    n.broadcast(&n.reshape(&value, &[])?, &lengths("the shape", &n.elements(0)?)?)
}

fn shape(n: &Node) -> Result<Value> {
    let dims = n.input(0)?.dims();
    let [start, end] =
        [n.int("start", 0), n.int("end", i64::MAX)].map(|bound| clamped(bound, dims.len(), 0, dims.len() as i64));
    n.shape(&dims[start.min(end) as usize..end as usize])
}

fn range(n: &Node) -> Result<Value> {
    let (start, step) = (n.input(0)?, n.input(2)?);
    let [first, limit, each] = [n.element::<f64>(0)?, n.element(1)?, n.element(2)?];
    ensure!(each != 0.0, "the step is 0; it must be positive or negative");
    if !start.dtype.is_float() {
        let whole = call!(n, "range", [start, n.input(1)?, step], dtype = start.dtype)?;
        return n.reshape(&whole, &[whole.len()]);
    }
    let counts = n.cast(&n.counting(((limit - first) / each).ceil() as usize)?, DType::F32.promote(start.dtype))?;
    n.cast(&call!(n, "add", [call!(n, "multiply", [counts, step])?, start])?, start.dtype)
}

/// Compares each element's column less its row with a diagonal's number.
fn against_diagonal(n: &Node, comparison: &str, diagonal: i64) -> Result<Value> {
    let &[.., rows, cols] = n.input(0)?.dims() else { bail!("the input must have rank 2 or more") };
    let diagonals = call!(n, "subtract", [n.counting(cols)?, n.along(&n.counting(rows)?, 0, 2)?])?;
    call!(n, comparison, [diagonals, n.vector(&[diagonal])?])
}

fn eye(n: &Node) -> Result<Value> {
    let dtype = n.attribute("dtype").map_or(Ok(n.input(0)?.dtype), |attribute| dtype_of(attribute.int()))?;
    n.cast(&against_diagonal(n, "equals", n.int("k", 0))?, dtype)
}

fn triangle(n: &Node) -> Result<Value> {
    let (x, diagonal) = (n.input(0)?, n.optional(1).map_or(Ok(0), |_| n.element(1))?);
    let is_kept = against_diagonal(n, if n.int("upper", 1) != 0 { "greater_equal" } else { "less_equal" }, diagonal)?;
    n.select(&is_kept, x, &n.number(0.0, x.dtype)?)
}

fn reshape(n: &Node) -> Result<Value> {
    let (x, mut shape) = (n.input(0)?, n.elements::<i64>(1)?);
    ensure!(shape.iter().all(|&len| len >= -1), "the shape is {shape:?}; no length may be below -1");
    if !n.flag("allowzero") {
        shape.iter_mut().zip(x.dims()).filter(|(len, _)| **len == 0).for_each(|(len, &own)| *len = own as i64);
    }
    call!(n, "reshape", [x, n.vector(&shape)?])
}

fn squeeze(n: &Node) -> Result<Value> {
    let x = n.input(0)?;
    let Some(listed) = n.list(1, "axes")? else { return call!(n, "squeeze", [x]) };
    let axes = listed.iter().map(|&axis| resolve_axis(axis, x.rank())).collect::<Result<Dims>>()?;
    ensure!(
        axes.iter().all(|&axis| x.dims()[axis] == 1),
        "the shape is {:?}; axes {listed:?} must have length 1",
        x.dims()
    );
    n.reshape(x, &Dims::from_iter((0..x.rank()).filter(|axis| !axes.contains(axis)).map(|axis| x.dims()[axis])))
}

fn unsqueeze(n: &Node) -> Result<Value> {
    let (x, listed) = (n.input(0)?, n.list(1, "axes")?.ok_or_else(|| error!("it has no axes"))?);
    let rank = x.rank() + listed.len();
    ensure!(rank <= MAX_RANK, "the result would have rank {rank}; the limit is {MAX_RANK}");
    let axes = listed.iter().map(|&axis| resolve_axis(axis, rank)).collect::<Result<Dims>>()?;
    let mut own = x.dims().iter().copied();
    let dims = (0..rank).map(|axis| if axes.contains(&axis) { Some(1) } else { own.next() }).collect::<Option<Dims>>();
    n.reshape(x, &dims.ok_or_else(|| error!("axes is {listed:?}; none may repeat"))?)
}

fn expand(n: &Node) -> Result<Value> {
    let x = n.input(0)?;
    n.broadcast(x, &broadcast_dims(x.dims(), &lengths("the shape", &n.elements(1)?)?)?)
}

fn depth_to_space(n: &Node) -> Result<Value> {
    let (mut x, size) = (n.input(0)?.clone(), n.int("blocksize", 0));
    if n.choice("mode", &["DCR", "CRD"])? == 1 && x.rank() == 4 {
        x = call!(n, "channel_shuffle", [x], groups = x.dims()[1] as i64 / size.saturating_mul(size).max(1))?;
    }
    call!(n, "depth_to_space", [x], block_size = size)
}

fn reverse_sequence(n: &Node) -> Result<Value> {
    let (time, batch) = (n.int("time_axis", 0), n.int("batch_axis", 1));
    call!(n, "reverse_sequence", [n.input(0)?, n.input(1)?], sequence_axis = time, batch_axis = batch)
}
