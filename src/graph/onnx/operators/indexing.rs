//! Operators that pick or update elements by index.

use super::{Operator, many, one};
use crate::array::{DType, resolve_axis};
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;

pub const OPERATORS: &[Operator] = &[
    one("Gather", "axis", |n| call!(n, "gather", [n.input(0)?, n.input(1)?], axis = n.axis(0)?)),
    one("GatherElements", "axis", |n| call!(n, "gather_nd", [n.input(0)?, element_tuples(n)?])),
    one("GatherND", "batch_dims", gather_tuples),
    one("ScatterElements", "axis reduction", |n| scatter(n, &element_tuples(n)?)),
    one("ScatterND", "reduction", |n| scatter(n, n.input(1)?)),
    one("OneHot", "axis", one_hot),
    one("NonZero", "", |n| call!(n, "permute", [call!(n, "Where", [n.input(0)?])?])),
    one("Compress", "axis", compress),
    many("TopK", "axis largest sorted", top),
];

/// For each element of an array of this shape, its position along an axis.
fn positions(n: &Node, axis: usize, dims: &[usize]) -> Result<Value> {
    n.broadcast(&n.along(&n.counting(dims[axis])?, axis, dims.len())?, dims)
}

/// Each index, among its own positions along the other axes.
fn element_tuples(n: &Node) -> Result<Value> {
    let (indices, axis, rank) = (n.cast(n.input(1)?, DType::I64)?, n.axis(0)?, n.input(0)?.rank());
    ensure!(indices.rank() == rank, "the indices have shape {:?}; they must have rank {rank}", indices.dims());
    let entries = (0..rank).map(|at| if at == axis { Ok(indices.clone()) } else { positions(n, at, indices.dims()) });
    let entries = entries.collect::<Result<Vec<_>>>()?;
    Ok(n.results("stack", &Vec::from_iter(&entries), &[("axis", rank.into())])?.remove(0))
}

fn gather_tuples(n: &Node) -> Result<Value> {
    let (mut tuples, batch_axes) = (n.input(1)?.clone(), n.int("batch_dims", 0));
    ensure!(
        (0..tuples.rank() as i64).contains(&batch_axes),
        "batch_dims is {batch_axes}; it must be below the indices' rank"
    );
    let mut column = tuples.dims().to_vec();
    column[tuples.rank() - 1] = 1;
    for axis in (0..batch_axes as usize).rev() {
        tuples = call!(n, "concat", [positions(n, axis, &column)?, tuples], axis = -1)?;
    }
    call!(n, "gather_nd", [n.input(0)?, tuples])
}

fn scatter(n: &Node, tuples: &Value) -> Result<Value> {
    let op = ["scatter_nd_update", "scatter_nd_add"][n.choice("reduction", &["none", "add"])?];
    call!(n, op, [n.input(0)?, tuples, n.input(2)?])
}

fn one_hot(n: &Node) -> Result<Value> {
    let (indices, depth, values) = (n.cast(n.input(0)?, DType::I64)?, n.element::<i64>(1)?.max(0), n.input(2)?);
    let (rank, values) = (indices.rank() + 1, n.reshape(values, &[2])?);
    let axis = resolve_axis(n.int("axis", -1), rank)?;
    let (indices, classes) =
        (call!(n, "expand_dims", [indices], axis = axis)?, n.along(&n.counting(depth as usize)?, axis, rank)?);
    let from_end = n.with_number("subtract", &classes, depth as f64)?;
    let is_hot =
        call!(n, "logical_or", [call!(n, "equals", [indices, classes])?, call!(n, "equals", [indices, from_end])?])?;
    n.select(&is_hot, &n.narrow(&values, 0, 1, 1)?, &n.narrow(&values, 0, 0, 1)?)
}

fn compress(n: &Node) -> Result<Value> {
    let (x, kept) = (n.input(0)?, call!(n, "Where", [n.input(1)?])?);
    let kept = n.reshape(&kept, &[kept.len()])?;
    match n.attribute("axis") {
        Some(_) => call!(n, "gather", [x, kept], axis = n.axis(0)?),
        None => call!(n, "gather", [n.reshape(x, &[x.len()])?, kept]),
    }
}

fn top(n: &Node) -> Result<Vec<Value>> {
    let (axis, last, count) = (n.axis(-1)?, n.input(0)?.rank() - 1, n.element::<i64>(1)?);
    // Each of these reverses the order, and is its own inverse.
    let flip = |x: Value| match x.dtype.is_float() {
        _ if n.int("largest", 1) != 0 => Ok(x),
        true => call!(n, "negative", [x]),
        false => call!(n, "bitwise_not", [x]),
    };
    let found = n.results("top_k", &[&flip(n.swap_axes(n.input(0)?, axis, last)?)?], &[("k", count.into())])?;
    [flip(found[0].clone())?, n.cast(&found[1], DType::I64)?].iter().map(|each| n.swap_axes(each, axis, last)).collect()
}
