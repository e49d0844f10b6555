//! Operators that make arrays, or rearrange them.

use super::{Operator, many, one, same};
use crate::array::{DType, Dims, broadcast_dims, resolve_axis};
use crate::engine::filled;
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
    one("Transpose", "perm", |n| call!(n, "permute", [n.input(0)?], order = n.ints("perm").unwrap_or_default())),
    one("Expand", "", |n| {
        n.broadcast(n.input(0)?, &broadcast_dims(n.input(0)?.dims(), &lengths("shape", &n.elements(1)?)?)?)
    }),
    same("Tile", "tile"),
    many("Concat", "axis", |n| n.results("concat", &n.all_inputs()?, &[("axis", n.axis(0)?.into())])),
    many("Split", "axis split num_outputs", split),
    one("Slice", "", slice),
    one("Pad", "mode", pad),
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

/// A bound that may count from the end, held within the range.
fn clamped(bound: i64, len: usize, lowest: i64, highest: i64) -> i64 {
    if bound < 0 { bound + len as i64 } else { bound }.min(highest).max(lowest)
}

fn shape(n: &Node) -> Result<Value> {
    let dims = n.input(0)?.dims();
    let [start, end] =
        [n.int("start", 0), n.int("end", i64::MAX)].map(|bound| clamped(bound, dims.len(), 0, dims.len() as i64));
    n.shape(&dims[start.min(end) as usize..end as usize])
}

fn range(n: &Node) -> Result<Value> {
    let (start, step, [first, limit, each]) =
        (n.input(0)?, n.input(2)?, [n.element::<f64>(0)?, n.element(1)?, n.element(2)?]);
    ensure!(each != 0.0, "the step is 0");
    let dtype = if start.dtype.is_float() { DType::F32.promote(start.dtype) } else { DType::I64 };
    let counts = n.cast(&n.counting(((limit - first) / each).ceil() as usize)?, dtype)?;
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
    let rank = lengths("the result's shape", &filled(1, x.rank() + listed.len())?)?.len();
    let axes = listed.iter().map(|&axis| resolve_axis(axis, rank)).collect::<Result<Dims>>()?;
    let mut own = x.dims().iter().copied();
    let dims = (0..rank).map(|axis| if axes.contains(&axis) { Some(1) } else { own.next() }).collect::<Option<Dims>>();
    n.reshape(x, &dims.ok_or_else(|| error!("axes is {listed:?}; none may repeat"))?)
}

fn split(n: &Node) -> Result<Vec<Value>> {
    let (x, axis, count) = (n.input(0)?, n.axis(0)?, n.stored.output_count.max(1));
    let (len, each) = (x.dims()[axis] as i64, x.dims()[axis].div_ceil(count) as i64);
    let sizes = n
        .list(1, "split")?
        .unwrap_or_else(|| (0..count as i64).map(|part| (len - part * each).clamp(0, each)).collect());
    let adds_up = sizes.iter().all(|size| (0..=len).contains(size))
        && sizes.iter().map(|&size| i128::from(size)).sum::<i128>() == len.into();
    ensure!(adds_up, "the sizes are {sizes:?}; they must add up to {len}");
    let starts = sizes.iter().scan(0, |end, &size| Some(std::mem::replace(end, *end + size)));
    starts.zip(&sizes).map(|(start, &size)| n.narrow(x, axis, start as usize, size as usize)).collect()
}

fn slice(n: &Node) -> Result<Value> {
    let (mut x, starts, ends) = (n.input(0)?.clone(), n.elements::<i64>(1)?, n.elements::<i64>(2)?);
    let axes = n.list(3, "")?.unwrap_or_else(|| (0..starts.len() as i64).collect());
    let steps = n.list(4, "")?.unwrap_or_else(|| vec![1; starts.len()]);
    ensure!([&ends, &axes, &steps].iter().all(|list| list.len() == starts.len()), "its lists must have one length");
    for (entry, &step) in steps.iter().enumerate() {
        ensure!(step != 0, "a step is 0");
        let axis = resolve_axis(axes[entry], x.rank())?;
        let (len, last) = (x.dims()[axis], x.dims()[axis] as i64 - 1);
        let (low, high) = if step > 0 {
            (clamped(starts[entry], len, 0, last + 1), clamped(ends[entry], len, 0, last + 1))
        } else {
            (clamped(ends[entry], len, -1, last) + 1, (clamped(starts[entry], len, 0, last) + 1).min(last + 1))
        };
        x = n.narrow(&x, axis, low as usize, (high - low).max(0) as usize)?;
        if step != 1 && !x.is_empty() {
            let (every, mut entries) = (-1i64, vec![0; 2 * (axis + 1)]);
            entries.extend((0..=axis).map(|at| if at == axis { step.clamp(-last - 1, last + 1) } else { 1 }));
            let whole = !(every << (axis + 1));
            x = call!(n, "strided_slice", [x], begin_mask = whole, end_mask = whole, begins_ends_steps = entries)?;
        }
    }
    Ok(x)
}

fn pad(n: &Node) -> Result<Value> {
    let (mut x, pads, mode) =
        (n.input(0)?.clone(), n.elements::<i64>(1)?, n.choice("mode", &["constant", "reflect", "edge", "wrap"])?);
    let axes = n.list(3, "")?.unwrap_or_else(|| (0..x.rank() as i64).collect());
    ensure!(
        pads.len() == 2 * axes.len(),
        "there are {} pads; there must be two for each of {} axes",
        pads.len(),
        axes.len()
    );
    let mut margins = vec![0; 2 * x.rank()];
    for (entry, &axis) in axes.iter().enumerate() {
        let (axis, [before, after]) = (resolve_axis(axis, x.rank())?, [pads[entry], pads[axes.len() + entry]]);
        let [cut_before, cut_after] = [before, after].map(|pad| pad.min(0).unsigned_abs() as usize);
        let len = x.dims()[axis].checked_sub(cut_before.saturating_add(cut_after));
        let len =
            len.ok_or_else(|| error!("axis {axis} has pads {before} and {after}; they cut off more than it has"))?;
        x = n.narrow(&x, axis, cut_before, len)?;
        let [before, after] = [before, after].map(|pad| pad.max(0));
        [margins[2 * axis], margins[2 * axis + 1]] = [before, after];
        if mode != 0 && (before, after) != (0, 0) {
            x = call!(n, "gather", [x, n.vector(&sources(mode, len as i64, before, after)?)?], axis = axis)?;
        }
    }
    if mode != 0 {
        return Ok(x);
    }
    let value = n.optional(2).map_or_else(|| n.number(0.0, x.dtype), |value| n.reshape(value, &[]))?;
    call!(n, "pad", [x, n.reshape(&n.vector(&margins)?, &[x.rank(), 2])?, value])
}

/// Where along an axis each element of its padded form comes from.
fn sources(mode: usize, len: i64, before: i64, after: i64) -> Result<Vec<i64>> {
    ensure!(len > 0, "an axis of length 0 has nothing to pad with");
    let (mut sources, period) =
        (filled(0, len.saturating_add(before).saturating_add(after) as usize)?, (2 * len - 2).max(1));
    for (source, place) in sources.iter_mut().zip(-before..) {
        let in_period = place.rem_euclid(period);
        *source = [in_period.min(period - in_period), place.clamp(0, len - 1), place.rem_euclid(len)][mode - 1];
    }
    Ok(sources)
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
