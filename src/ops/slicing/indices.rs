//! Slices given by ND4J's indices, each encoded as an array.

use super::selection::{Selection, Slice, Stretch};
use crate::ops::operands::integers;
use crate::ops::shape::prelude::*;
use std::ops::Range;

const POINT: i64 = 0;
const INTERVAL: i64 = 1;
const ALL: i64 = 2;
const NEW_AXIS: i64 = 3;
/// No index has more entries than this.
const ENTRIES: usize = 7;

pub const OPS: &[Op] = &[Op::new(
    "create_view",
    "x under ND4J's indices: a point [0, 1, 1, index], an interval [1, 2, 1, start, end, step, inclusive], \
     a whole axis [2] or a new axis [3].",
    &Viewing(Slice { select, dtype: None }),
)
.inputs(&[X, integers("indices").variadic().decides_shapes()])
.outputs(&[Z.like_first().view_of(0)])
.overlap_safe()
.listed(Listing { inputs: Some(-2), outputs: Some(-1), in_place: true, ..Listing::ANY_INTS })];

fn select(request: &Request, inputs: Range<usize>) -> Result<Selection> {
    let mut selection = Selection::new(request.input(0).dims());
    for input in inputs {
        let entries = request.values(input)?.scalars().take(ENTRIES);
        match entries.map(|entry| entry.to_integer().unwrap_or(i64::MAX)).collect::<Vec<_>>()[..] {
            [POINT, _, _, index, ..] => selection.take_point(index)?,
            [INTERVAL, _, _, start, end, step, inclusive] => {
                let ((axis, len), past) = (selection.next_axis()?, end.saturating_add((inclusive > 0).into()));
                ensure!(
                    0 <= start && start <= past && past <= len as i64 && step > 0,
                    "input {input} runs from {start} to {end} by {step}; it must rise on axis {axis}, of length {len}"
                );
                selection.take(Stretch {
                    first: start as usize,
                    step,
                    count: ((past - start) as usize).div_ceil(step as usize),
                });
            }
            [ALL, ..] => selection.take(Stretch { first: 0, step: 1, count: selection.next_axis()?.1 }),
            [NEW_AXIS, ..] => selection.add_axis(),
            ref other => {
                bail!("input {input} is {other:?}; it must encode a point, an interval, a whole axis or a new axis")
            }
        }
    }
    Ok(selection)
}
