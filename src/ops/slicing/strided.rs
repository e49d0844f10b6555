//! NumPy's basic indexing, as TensorFlow encodes it: a start, an end and a step for each entry of the index, and masks
//! whose bits mark the entries that are something else.

use super::selection::{Selection, Slice, SliceGradient, Stretch};
use crate::ops::shape::prelude::*;
use std::ops::Range;

const BEGIN_MASK: Argument = Argument::int("begin_mask", &[Source::Int(0)]).or(0.0);
const ELLIPSIS_MASK: Argument = Argument::int("ellipsis_mask", &[Source::Int(1)]).or(0.0);
const END_MASK: Argument = Argument::int("end_mask", &[Source::Int(2)]).or(0.0);
const NEW_AXIS_MASK: Argument = Argument::int("new_axis_mask", &[Source::Int(3)]).or(0.0);
const SHRINK_AXIS_MASK: Argument = Argument::int("shrink_axis_mask", &[Source::Int(4)]).or(0.0);
const BOUNDS: Argument = Argument::ints("begins_ends_steps", &[Source::Int(5)]);
const BEGINS: Operand = shaping("begins").optional();
const ENDS: Operand = shaping("ends").optional();
const STEPS: Operand = shaping("steps").optional();

pub const OPS: &[Op] = &[
    Op::new(
        "strided_slice",
        "x[begin:end:step, ...] as in NumPy. Bit i of a mask leaves out entry i's begin or end, or makes it an \
         ellipsis, a new axis or the single index begin.",
        &Viewing(Slice { select, dtype: Some(arguments::DTYPE) }),
    )
    .synonyms(&["stridedslice"])
    .inputs(&[X, BEGINS, ENDS, STEPS])
    .outputs(&[Z.view_of(0)])
    .arguments(&[BEGIN_MASK, ELLIPSIS_MASK, END_MASK, NEW_AXIS_MASK, SHRINK_AXIS_MASK, BOUNDS, arguments::DTYPE])
    .overlap_safe()
    .listed(Listing::ints(5)),
    Op::new("strided_slice_bp", "The gradient of strided_slice.", &SliceGradient { select, comes_last: false })
        .inputs(&[X, DZ, BEGINS, ENDS, STEPS])
        .outputs(&[DX])
        .arguments(&[BEGIN_MASK, ELLIPSIS_MASK, END_MASK, NEW_AXIS_MASK, SHRINK_AXIS_MASK, BOUNDS])
        .listed(Listing::ints(5)),
];

/// The begins, then the ends, then the steps.
fn bounds(request: &Request, inputs: Range<usize>) -> Result<Vec<i64>> {
    if inputs.len() < 2 {
        let listed = request.list(&BOUNDS)?;
        let count = listed.len();
        ensure!(count % 3 == 0, "{count} iArgs follow the masks; they must be as many begins as ends and steps");
        return Ok(listed);
    }
    let list = |offset: usize, name| arguments::input_list(request, inputs.start + offset, name);
    let (begins, ends) = (list(0, "begins")?, list(1, "ends")?);
    let steps = if inputs.len() > 2 { list(2, "steps")? } else { begins.iter().map(|_| 1).collect() };
    ensure!(
        begins.len() == ends.len() && begins.len() == steps.len(),
        "the begins are {begins:?}, the ends {ends:?} and the steps {steps:?}; there must be as many of each"
    );
    Ok([&begins[..], &ends, &steps].concat())
}

fn select(request: &Request, inputs: Range<usize>) -> Result<Selection> {
    let bounds = bounds(request, inputs)?;
    let count = bounds.len() / 3;
    ensure!(count <= 64, "the index has {count} entries; the limit is 64, one for each bit of a mask");
    let mask = |argument| request.int(argument).map(|mask| move |entry: usize| mask >> entry & 1 == 1);
    let (open_begin, open_end, shrinks) = (mask(&BEGIN_MASK)?, mask(&END_MASK)?, mask(&SHRINK_AXIS_MASK)?);
    let (is_ellipsis, is_new_axis) = (mask(&ELLIPSIS_MASK)?, mask(&NEW_AXIS_MASK)?);
    let ellipses = (0..count).filter(|&entry| is_ellipsis(entry)).count();
    ensure!(ellipses <= 1, "ellipsis_mask marks {ellipses} entries; it may mark only one");

    let mut selection = Selection::new(request.input(0).dims());
    for entry in 0..count {
        let [begin, end, step] = [0, 1, 2].map(|list| bounds[list * count + entry]);
        if is_ellipsis(entry) {
            selection.take_all_but((entry + 1..count).filter(|&later| !is_new_axis(later)).count());
        } else if is_new_axis(entry) {
            selection.add_axis();
        } else if shrinks(entry) {
            selection.take_point(begin)?;
        } else {
            ensure!(step != 0, "step {entry} is 0; a step must be positive or negative");
            let (begin, end) = ((!open_begin(entry)).then_some(begin), (!open_end(entry)).then_some(end));
            selection.take(stretch(begin, end, step, selection.next_axis()?.1 as i64));
        }
    }
    Ok(selection)
}

/// What Python's slice takes from `len` elements.
fn stretch(begin: Option<i64>, end: Option<i64>, step: i64, len: i64) -> Stretch {
    let (near, far) = if step > 0 { (0, len) } else { (len - 1, -1) };
    let resolve = |bound: i64| (if bound < 0 { bound + len } else { bound }).clamp(near.min(far), near.max(far));
    let (begin, end) = (begin.map_or(near, resolve), end.map_or(far, resolve));
    let distance = ((end - begin) * step.signum()).max(0) as u64;
    Stretch { first: begin.max(0) as usize, step, count: distance.div_ceil(step.unsigned_abs()) as usize }
}
