//! Operators that cut arrays, or pad them.

use super::{Operator, many, one};
use crate::array::{MAX_RANK, resolve_axis};
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;

pub const OPERATORS: &[Operator] =
    &[many("Split", "axis split num_outputs", split), one("Slice", "", slice), one("Pad", "mode", pad)];

/// A bound that may count from the end, held within the range.
pub fn clamped(bound: i64, len: usize, lowest: i64, highest: i64) -> i64 {
    let from_start = if bound < 0 { bound + len as i64 } else { bound };
    from_start.min(highest).max(lowest)
}

fn split(n: &Node) -> Result<Vec<Value>> {
    let (x, axis, count) = (n.input(0)?, n.axis(0)?, n.stored.output_count.max(1) as i64);
    let (len, parts) = (x.dims()[axis] as i64, n.int("num_outputs", count));
    ensure!(parts >= count, "num_outputs is {parts}; it must be at least {count}, the number of outputs");
    let each = (len as u64).div_ceil(parts as u64) as i64;
    let sizes = match n.list(1, "split")? {
        None => (0..count).map(|part| (len - part * each).clamp(0, each)).collect(),
        Some(sizes) => {
            let total: i128 = sizes.iter().map(|&size| i128::from(size)).sum();
            ensure!(
                total == len.into() && sizes.iter().all(|&size| size >= 0),
                "the sizes are {sizes:?}; they must add up to {len}"
            );
            sizes
        }
    };
    let mut end = 0;
    let next_part = |&size: &i64| {
        end += size as usize;
        n.narrow(x, axis, end - size as usize, size as usize)
    };
    sizes.iter().take(count as usize).map(next_part).collect()
}

fn slice(n: &Node) -> Result<Value> {
    let (x, starts, ends) = (n.input(0)?, n.elements::<i64>(1)?, n.elements::<i64>(2)?);
    let axes = n.optional_elements(3)?.unwrap_or_else(|| (0..starts.len() as i64).collect());
    let steps = n.optional_elements(4)?.unwrap_or_else(|| vec![1; starts.len()]);
    ensure!(
        [&ends, &axes, &steps].iter().all(|list| list.len() == starts.len()),
        "starts {starts:?}, ends {ends:?}, axes {axes:?} and steps {steps:?} were given; they must have one length"
    );
    // The op's begin, end and step for each axis.
    let mut entries: Vec<_> = x.dims().iter().map(|&len| [0, len as i64, 1]).collect();
    for (entry, &step) in steps.iter().enumerate() {
        let axis = resolve_axis(axes[entry], x.rank())?;
        let (len, last) = (x.dims()[axis], x.dims()[axis] as i64 - 1);
        // Going backwards from before the start takes the first element here, and nothing in the op.
        let start = if step < 0 { clamped(starts[entry], len, 0, last) } else { starts[entry] };
        entries[axis] = [start, ends[entry], step.clamp(-last - 2, last + 2)];
    }
    let bounds: Vec<_> = (0..3).flat_map(|list| entries.iter().map(move |entry| entry[list])).collect();
    if bounds.is_empty() { Ok(x.clone()) } else { call!(n, "strided_slice", [x], begins_ends_steps = bounds) }
}

fn pad(n: &Node) -> Result<Value> {
    let (x, pads) = (n.input(0)?, n.elements::<i64>(1)?);
    let axes = n.optional_elements(3)?.unwrap_or_else(|| (0..x.rank() as i64).collect());
    ensure!(pads.len() == 2 * axes.len(), "the pads are {pads:?}; there must be two for each of {} axes", axes.len());
    let mut margins = [[0; 2]; MAX_RANK];
    for (entry, &axis) in axes.iter().enumerate() {
        margins[resolve_axis(axis, x.rank())?] = [pads[entry], pads[axes.len() + entry]];
    }

    let (mut x, mode) = (x.clone(), n.choice("mode", &["constant", "reflect", "edge", "wrap"])?);
    for (axis, margins) in margins.iter_mut().enumerate().filter(|(_, margins)| **margins != [0, 0]) {
        x = crop(n, &x, axis, margins)?;
        if let Some(filling) = [None, Some(Filling::Mirror), Some(Filling::Edge), Some(Filling::Wrap)][mode] {
            x = extend(n, &x, axis, std::mem::take(margins), filling)?;
        }
    }
    if mode != 0 {
        return Ok(x);
    }
    let value = n.optional(2).map_or_else(|| n.number(0.0, x.dtype), |value| n.reshape(value, &[]))?;
    pad_with(n, &x, &margins[..x.rank()], &value)
}

pub fn pad_with(n: &Node, x: &Value, margins: &[[i64; 2]], value: &Value) -> Result<Value> {
    call!(n, "pad", [x, n.reshape(&n.vector(margins.as_flattened())?, &[x.rank(), 2])?, value])
}

/// Cuts off what negative margins ask for, and leaves in them what is still to be added.
fn crop(n: &Node, x: &Value, axis: usize, margins: &mut [i64; 2]) -> Result<Value> {
    let (len, [before, after]) = (x.dims()[axis] as i128, margins.map(i128::from));
    let total = len + before + after;
    ensure!(
        (0..1 << 56).contains(&total),
        "axis {axis} has length {len} and pads {margins:?}; they must add up to a length"
    );
    let (start, end) = ((-before).clamp(0, len), (len + after).clamp(0, len));
    let (kept, before) = (end - start, before.clamp(0, total));
    *margins = [before as i64, (total - kept - before) as i64];
    n.narrow(x, axis, start as usize, kept as usize)
}

#[derive(Clone, Copy)]
enum Filling {
    Mirror,
    Edge,
    Wrap,
}

/// Pads an axis with its own elements, which may come round more than once.
fn extend(n: &Node, x: &Value, axis: usize, [before, after]: [i64; 2], filling: Filling) -> Result<Value> {
    let len = x.dims()[axis];
    ensure!(len > 0 || before + after == 0, "axis {axis} has length 0, so there is nothing to pad with");
    let places = n.with_number("subtract", &n.counting(len + (before + after) as usize)?, before as f64)?;
    let last = len as f64 - 1.0;
    let sources = match filling {
        Filling::Wrap => n.with_number("floormod", &places, len as f64)?,
        Filling::Edge => n.with_number("minimum", &call!(n, "relu", [places])?, last)?,
        Filling::Mirror => {
            let in_period = n.with_number("floormod", &places, (2.0 * last).max(1.0))?;
            let from_last = call!(n, "abs", [n.with_number("subtract", &in_period, last)?])?;
            n.with_number("reversesubtract", &from_last, last)?
        }
    };
    call!(n, "gather", [x, sources], axis = axis)
}
