//! Operators that pick or update elements by index.

use super::{Operator, many, one};
use crate::array::{DType, resolve_axis};
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;

pub const OPERATORS: &[Operator] = &[
    one("Gather", "axis", |n| call!(n, "gather", [n.input(0)?, n.input(1)?], axis = n.axis(0)?)),
    one("GatherElements", "axis", |n| {
        call!(n, "gather_nd", [n.input(0)?, element_tuples(n, n.input(1)?, n.axis(0)?)?])
    }),
    one("GatherND", "batch_dims", gather_tuples),
    one("ScatterElements", "axis reduction", |n| scatter(n, &element_tuples(n, n.input(1)?, n.axis(0)?)?)),
    one("ScatterND", "reduction", |n| scatter(n, n.input(1)?)),
    one("OneHot", "axis", one_hot),
    one("NonZero", "", |n| call!(n, "permute", [nonzero_positions(n, n.input(0)?)?])),
    one("Compress", "axis", compress),
    many("TopK", "axis largest sorted", top),
];

/// A row of coordinates for each element that is not zero. The op's result has no shape if there are none.
fn nonzero_positions(n: &Node, x: &Value) -> Result<Value> {
    let found = call!(n, "Where", [x])?;
    n.reshape(&found, &[found.dims()[0], x.rank()])
}

/// Each index, among its own positions along the other axes.
pub fn element_tuples(n: &Node, indices: &Value, axis: usize) -> Result<Value> {
    let (indices, rank) = (n.cast(indices, DType::I64)?, n.input(0)?.rank());
    ensure!(indices.rank() == rank, "the indices have shape {:?}; they must have rank {rank}", indices.dims());
    let entries = (0..rank).map(|at| if at == axis { Ok(indices.clone()) } else { n.positions(at, indices.dims()) });
    n.result("stack", &Vec::from_iter(&entries.collect::<Result<Vec<_>>>()?), &[("axis", rank.into())])
}

fn gather_tuples(n: &Node) -> Result<Value> {
    let (tuples, batch_axes) = (n.cast(n.input(1)?, DType::I64)?, n.int("batch_dims", 0));
    let rank = tuples.rank();
    ensure!(
        (0..rank as i64).contains(&batch_axes),
        "batch_dims is {batch_axes}; it must be below the indices' rank, {rank}"
    );
    if batch_axes == 0 {
        return call!(n, "gather_nd", [n.input(0)?, tuples]);
    }
    // Each tuple gains its own position in the batch.
    let column = [&tuples.dims()[..rank - 1], &[1]].concat();
    let parts = (0..batch_axes as usize).map(|axis| n.positions(axis, &column)).chain([Ok(tuples)]);
    call!(n, "gather_nd", [n.input(0)?, n.concat(&parts.collect::<Result<Vec<_>>>()?, rank - 1)?])
}

fn scatter(n: &Node, tuples: &Value) -> Result<Value> {
    let op = ["scatter_nd_update", "scatter_nd_add"][n.choice("reduction", &["none", "add"])?];
    call!(n, op, [n.input(0)?, tuples, n.input(2)?])
}

fn one_hot(n: &Node) -> Result<Value> {
    let (indices, depth) = (n.cast(n.input(0)?, DType::I64)?, n.element::<i64>(1)?);
    ensure!(depth >= 0, "the depth is {depth}; it must not be negative");
    let rank = indices.rank() + 1;
    let axis = resolve_axis(n.int("axis", -1), rank)?;
    let indices = call!(n, "expand_dims", [indices], axis = axis)?;
    let classes = n.along(&n.counting(depth as usize)?, axis, rank)?;
    let mut is_hot = call!(n, "equals", [indices, classes])?;
    if n.stored.opset >= 11 {
        let from_end = n.with_number("subtract", &classes, depth as f64)?;
        is_hot = call!(n, "logical_or", [is_hot, call!(n, "equals", [indices, from_end])?])?;
    }
    let off_then_on = n.reshape(n.input(2)?, &[2])?;
    n.select(&is_hot, &n.narrow(&off_then_on, 0, 1, 1)?, &n.narrow(&off_then_on, 0, 0, 1)?)
}

fn compress(n: &Node) -> Result<Value> {
    let (x, kept) = (n.input(0)?, nonzero_positions(n, n.input(1)?)?);
    let kept = n.reshape(&kept, &[kept.len()])?;
    match n.attribute("axis") {
        Some(_) => call!(n, "gather", [x, kept], axis = n.axis(0)?),
        None => call!(n, "gather", [n.reshape(x, &[x.len()])?, kept]),
    }
}

fn top(n: &Node) -> Result<Vec<Value>> {
    let (x, axis, count) = (n.input(0)?, n.axis(-1)?, n.element::<i64>(1)?);
    let last = x.rank() - 1;
    // Each of these reverses the order, and is its own inverse.
    let flip = |x: Value| match x.dtype.is_float() {
        _ if n.int("largest", 1) != 0 => Ok(x),
        true => call!(n, "negative", [x]),
        false => call!(n, "bitwise_not", [x]),
    };
    let found = n.results("top_k", &[&flip(n.swap_axes(x, axis, last)?)?], &[("k", count.into())])?;
    [flip(found[0].clone())?, n.cast(&found[1], DType::I64)?].iter().map(|each| n.swap_axes(each, axis, last)).collect()
}
