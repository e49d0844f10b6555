//! Ops that make arrays, rearrange them, or index them.

use super::{Draft, Form, Term, many, one, require};
use crate::array::{DType, DTypes, Scalar, resolve_axis};
use crate::graph::onnx::hints;

pub const FORMS: &[Form] = &[
    one("shape_of", |d| d.cast(&node!(d, "Shape", [d.input(0)?])?, d.dtype())),
    one("size", |d| node!(d, "Size", [d.input(0)?])),
    one("zeros_as", |d| fill(d, &node!(d, "Shape", [d.input(0)?])?, 0.0.into())),
    one("ones_as", |d| fill(d, &node!(d, "Shape", [d.input(0)?])?, 1.0.into())),
    one("fill_as", |d| fill(d, &node!(d, "Shape", [d.input(0)?])?, d.scalar("value")?)),
    one("fill", |d| fill(d, &lengths(d, d.input(0)?)?, d.scalar("value")?)),
    one("reshape", reshape),
    one("reshapeas", |d| reshape_to(d, &node!(d, "Shape", [d.input(1)?])?)),
    one("flatten_2d", |d| node!(d, "Flatten", [d.input(0)?], axis = d.int("axis")?)),
    one("expand_dims", |d| d.with_unit_axes("Unsqueeze", d.input(0)?, vec![d.int("axis")?])),
    one("squeeze", squeeze),
    one("permute transpose", permute),
    one("broadcast_to", broadcast),
    one("tile", tile),
    one("concat", concat),
    one("stack parallel_stack", stack),
    many("split", split_evenly),
    many("split_v", split),
    one("slice", slice),
    one("strided_slice", index),
    one("reverse", reverse),
    one("pad", |d| pad(d, d.int("mode")?)),
    one("mirror_pad", |d| pad(d, 1 + i64::from(d.flag("symmetric")?))),
    one("triu", |d| node!(d, "Trilu", [d.input(0)?, d.number(Scalar::Signed(d.int("diagonal")?), DType::I64)?])),
    one("space_to_depth", |d| move_blocks(d, "SpaceToDepth")),
    one("depth_to_space", |d| move_blocks(d, "DepthToSpace")),
    one("gather", gather),
    one("gather_nd", |d| node!(d, "GatherND", [d.input(0)?, indices(d, d.input(1)?)?])),
];

fn indices(d: &Draft, given: &Term) -> Option<Term> {
    // A large uint64 would turn negative, and count from the end.
    require(DTypes::INTEGERS.contains(given.dtype) && given.dtype != DType::U64)?;
    d.cast(given, DType::I64)
}

fn lengths(d: &Draft, given: &Term) -> Option<Term> {
    indices(d, given).filter(|lengths| lengths.rank() == 1)
}

fn fill(d: &Draft, shape: &Term, value: Scalar) -> Option<Term> {
    d.hint(hints::COPY);
    d.fill(shape, value, d.dtype())
}

fn reshape(d: &Draft) -> Option<Term> {
    let Some(shape) = d.list("shape") else { return reshape_to(d, &lengths(d, d.input(1)?)?) };
    if !shape.contains(&0) {
        return node!(d, "Reshape", [d.input(0)?, d.vector(&shape)?]);
    }
    require(!shape.contains(&-1))?;
    reshape_to(d, &d.vector(&shape)?)
}

/// A length may be 0, which by default means that of x.
fn reshape_to(d: &Draft, shape: &Term) -> Option<Term> {
    require(d.opset >= 14)?;
    node!(d, "Reshape", [d.input(0)?, shape], allowzero = true)
}

/// A listed axis whose length is not 1 stays here, and is an error in ONNX.
fn squeeze(d: &Draft) -> Option<Term> {
    let (x, listed) = (d.input(0)?, d.list("axes")?);
    if listed.is_empty() {
        return node!(d, "Squeeze", [x]);
    }
    let (dims, rank) = (x.fixed_dims()?, x.rank() as i64);
    let goes = |&axis: &i64| dims[axis as usize] == 1 && (listed.contains(&axis) || listed.contains(&(axis - rank)));
    d.with_unit_axes("Squeeze", x, (0..rank).filter(goes).collect())
}

fn permute(d: &Draft) -> Option<Term> {
    let (x, listed) = (d.input(0)?, d.list("order")?);
    let order: Vec<_> = listed.iter().map(|&axis| resolve_axis(axis, x.rank()).ok()).collect::<Option<_>>()?;
    if order.is_empty() { d.transpose(x, (0..x.rank()).rev()) } else { d.transpose(x, order) }
}

fn broadcast(d: &Draft) -> Option<Term> {
    node!(d, "Expand", [d.input(0)?, lengths(d, d.input(1)?)?])
}

fn tile(d: &Draft) -> Option<Term> {
    let (x, repeats) = (d.input(0)?, d.list("repeats")?);
    require(x.rank() > 0 && repeats.len() == x.rank())?;
    node!(d, "Tile", [x, d.vector(&repeats)?])
}

fn join(d: &Draft, parts: &[Term], axis: i64) -> Option<Term> {
    require(parts.iter().all(|part| part.dtype == d.dtype() && part.rank() == d.call.results[0].rank()))?;
    d.node("Concat", &Vec::from_iter(parts), vec![("axis", axis.into())])
}

fn concat(d: &Draft) -> Option<Term> {
    let count = d.call.inputs.len() - usize::from(d.flag("axis_is_last_input")?);
    join(d, &d.call.inputs[..count], d.int("axis")?)
}

fn stack(d: &Draft) -> Option<Term> {
    let axis = d.int_or("axis", 0)?;
    let parts = d.call.inputs.iter().map(|part| d.with_unit_axes("Unsqueeze", part, vec![axis]));
    join(d, &parts.collect::<Option<Vec<_>>>()?, axis)
}

fn split_evenly(d: &Draft) -> Option<Vec<Term>> {
    // With two inputs, either may be the axis.
    let ([x], count) = (&d.call.inputs[..], d.int("count")?) else { return None };
    let mut settings = vec![("axis", d.int("axis")?.into())];
    settings.extend((d.opset >= 18).then(|| ("num_outputs", count.into())));
    d.hint(hints::COPY);
    d.node_with_results("Split", &[x], settings, count as usize)
}

fn split(d: &Draft) -> Option<Vec<Term>> {
    let (sizes, axis) = (d.list("sizes")?, d.int("axis")?);
    let count = sizes.len();
    d.hint(hints::COPY);
    d.node_with_list("Split", d.input(0)?, ("split", sizes, 13), vec![("axis", axis.into())], count)
}

/// Each cut is a start, an end, an axis and a step.
fn cut(d: &Draft, cuts: &[[i64; 4]]) -> Option<Term> {
    if cuts.is_empty() {
        return node!(d, "Identity", [d.input(0)?]);
    }
    let [starts, ends, axes, steps] = [0, 1, 2, 3].map(|at| d.vector(&Vec::from_iter(cuts.iter().map(|cut| cut[at]))));
    node!(d, "Slice", [d.input(0)?, starts?, ends?, axes?, steps?])
}

/// The bounds of a slice, which are the inputs after x if there are any, and otherwise a list.
fn bounds(d: &Draft, list: &str) -> Option<Vec<i64>> {
    if d.call.inputs.len() < 3 {
        return d.list(list);
    }
    let given = d.call.inputs[1..].iter().map(Term::constant).collect::<Option<Vec<_>>>()?;
    given.iter().flat_map(|each| each.scalars()).map(Scalar::to_integer).collect()
}

fn slice(d: &Draft) -> Option<Term> {
    let bounds = bounds(d, "starts_then_sizes")?;
    let (starts, sizes) = bounds.split_at_checked(d.input(0)?.rank())?;
    let cuts = starts
        .iter()
        .zip(sizes)
        .zip(0..)
        .map(|((&start, &size), axis)| [start, if size < 0 { i64::MAX } else { start + size }, axis, 1]);
    cut(d, &Vec::from_iter(cuts))
}

fn reverse(d: &Draft) -> Option<Term> {
    let (rank, listed) = (d.input(0)?.rank() as i64, d.list("axes")?);
    require(listed.iter().all(|axis| (-rank..rank).contains(axis)))?;
    let axes = (0..rank).filter(|axis| listed.contains(axis) || listed.contains(&(axis - rank)));
    cut(d, &Vec::from_iter(axes.map(|axis| [-1, i64::MIN, axis, -1])))
}

/// NumPy's basic indexing is a slice, less the axes of single indices, plus the new ones.
fn index(d: &Draft) -> Option<Term> {
    let (x, mut bounds) = (d.input(0)?, bounds(d, "begins_ends_steps")?);
    if d.call.inputs.len() == 3 {
        bounds.resize(bounds.len() / 2 * 3, 1);
    }
    let count = bounds.len() / 3;
    let marks = |mask: &str, entry: usize| d.int(mask).is_some_and(|mask| mask >> entry & 1 == 1);
    let (mut cuts, mut dropped, mut added, mut axis) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for entry in 0..count {
        let [begin, end, step] = [0, 1, 2].map(|list| bounds[list * count + entry]);
        if marks("ellipsis_mask", entry) {
            axis = (x.rank() - (entry + 1..count).filter(|&later| !marks("new_axis_mask", later)).count()) as i64;
            continue;
        }
        if marks("new_axis_mask", entry) {
            added.push(axis + added.len() as i64 - dropped.len() as i64);
            continue;
        }
        if marks("shrink_axis_mask", entry) {
            cuts.push([begin, if begin == -1 { i64::MAX } else { begin + 1 }, axis, 1]);
            dropped.push(axis);
        } else {
            let (first, beyond) = if step > 0 { (0, i64::MAX) } else { (-1, i64::MIN) };
            let begin = if marks("begin_mask", entry) { first } else { begin };
            let end = if marks("end_mask", entry) { beyond } else { end };
            // Going backwards from before the start takes nothing here, and the first element in ONNX.
            require(step > 0 || begin >= -1 || begin >= -(*x.fixed_dims()?.get(axis as usize)? as i64))?;
            // ONNX Runtime reads the highest ends as open ones, whatever the direction.
            require(step > 0 || end < i32::MAX.into())?;
            cuts.push([begin, end, axis, step]);
        }
        axis += 1;
    }
    d.with_unit_axes("Unsqueeze", &d.with_unit_axes("Squeeze", &cut(d, &cuts)?, dropped)?, added)
}

/// Modes 0 and 1 are a value and a reflection.
fn pad(d: &Draft, mode: i64) -> Option<Term> {
    let (x, margins) = (d.input(0)?, d.input(1)?.constant()?);
    let margins: Vec<_> = margins.scalars().map(Scalar::to_integer).collect::<Option<_>>()?;
    require(x.rank() > 0)?;
    let pads =
        d.vector(&Vec::from_iter([0, 1].into_iter().flat_map(|side| margins.iter().copied().skip(side).step_by(2))))?;
    match mode {
        0 => node!(d, "Pad", [x, pads, d.number(d.scalar("value")?, x.dtype)?]),
        1 => node!(d, "Pad", [x, pads], mode = "reflect"),
        _ => None,
    }
}

fn move_blocks(d: &Draft, operator: &str) -> Option<Term> {
    require(!d.flag("channels_last")?)?;
    node!(d, operator, [d.input(0)?], blocksize = d.int("block_size")?)
}

fn gather(d: &Draft) -> Option<Term> {
    let indices = match (d.input(1), &d.list("listed_indices")?[..]) {
        (Some(given), _) if given.dtype == DType::I32 => given.clone(),
        (Some(given), _) => indices(d, given)?,
        (None, &[single]) => d.number(Scalar::Signed(single), DType::I64)?,
        (None, listed) => d.vector(listed)?,
    };
    node!(d, "Gather", [d.input(0)?, indices], axis = d.int("axis")?)
}
