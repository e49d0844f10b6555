//! Slices given by a start and a size on each axis.

use super::selection::{Selection, Slice, SliceGradient, Stretch};
use crate::ops::shape::prelude::*;
use std::ops::Range;

const STARTS_THEN_SIZES: Argument = Argument::ints("starts_then_sizes", &[Source::Int(0)]);

pub const OPS: &[Op] = &[
    Op::new(
        "slice",
        "The part of x with a given start and size on each axis. A size of -1 reaches the end.",
        &Viewing(Slice { select, dtype: None }),
    )
    .inputs(&[X, shaping("starts").optional(), shaping("sizes").optional()])
    .outputs(VIEW_OF_X)
    .arguments(&[STARTS_THEN_SIZES])
    .overlap_safe()
    .listed(Listing::ANY_INTS),
    Op::new(
        "slice_bp",
        "The gradient of slice. ND4J may pass the starts and sizes as inputs before the gradient.",
        &SliceGradient { select, comes_last: true },
    )
    .inputs(&[X, DZ])
    .outputs(&[DX])
    .arguments(&[STARTS_THEN_SIZES])
    .listed(Listing::ANY_INTS),
];

fn select(request: &Request, inputs: Range<usize>) -> Result<Selection> {
    let (x, rank) = (request.input(0), request.input(0).rank());
    let (starts, sizes) = if inputs.len() < 2 {
        let listed = request.list(&STARTS_THEN_SIZES)?;
        ensure!(listed.len() >= 2 * rank, "{} iArgs were given; it needs {rank} starts and {rank} sizes", listed.len());
        (listed[..rank].into(), listed[rank..2 * rank].into())
    } else {
        (
            arguments::input_list(request, inputs.start, "starts")?,
            arguments::input_list(request, inputs.start + 1, "sizes")?,
        )
    };
    ensure!(
        starts.len() == rank && sizes.len() == rank,
        "the starts are {starts:?} and the sizes {sizes:?}; each must have {rank} entries, one for each axis"
    );
    let mut selection = Selection::new(x.dims());
    for (start, size) in starts.into_iter().zip(sizes) {
        let (axis, len) = selection.next_axis()?;
        let rest = usize::try_from(start).ok().and_then(|start| len.checked_sub(start));
        let count = rest
            .and_then(|rest| if size == -1 { Some(rest) } else { size.try_into().ok().filter(|&size| size <= rest) });
        let Some(count) = count else {
            bail!("axis {axis} has start {start} and size {size}; the slice must lie within its length of {len}")
        };
        selection.take(Stretch { first: start as usize, step: 1, count });
    }
    Ok(selection)
}
