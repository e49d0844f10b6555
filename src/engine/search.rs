//! Binary search for many values at once.

use super::copy::{copy, duplicate, isolating};
use super::nest::Pieces;
use super::pool;
use super::reader::{BLOCK, Reader};
use crate::array::{Array, Order, Primitive, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::element::{Unaligned, with_primitive};
use std::hint::select_unpredictable;

/// Searches that go in step, so that their loads overlap.
const GROUP: usize = 32;

/// For each value, how many elements of `sorted` come before it; or do not come after it, if `right`. NaN comes last.
/// All three are vectors. If `sorted` is not, the results are still positions in it.
pub fn search(sorted: &View, values: &View, right: bool, positions: &ViewMut) -> Result {
    assert!(sorted.rank() == 1 && values.rank() == 1 && positions.has_dims(values.dims()));
    let at_risk = |input: &View| overlap::may_overlap(input, positions.as_input());
    if at_risk(sorted) || at_risk(values) {
        return isolating(&[sorted, values], at_risk, |inputs| search(inputs[0], inputs[1], right, positions));
    }
    with_primitive!(sorted.dtype.promote(values.dtype), P => search_as::<P>(sorted, values, right, positions))
}

fn search_as<P: Primitive>(sorted: &View, values: &View, right: bool, positions: &ViewMut) -> Result {
    let converted = (sorted.dtype != P::DTYPE).then(|| duplicate(sorted, P::DTYPE, Order::C)).transpose()?;
    let sorted = &converted.as_ref().map_or_else(|| sorted.clone(), Array::view);
    let (pieces, steps) = (Pieces::new(values.len(), BLOCK), (sorted.len() + 1).ilog2() as usize + 1);
    pool::for_each(pieces.count, values.len().saturating_mul(steps), |mut own| {
        let (mut reader, mut found) = (Reader::<P>::new(values)?, [0; BLOCK]);
        own.try_for_each(|piece| {
            let (first, count) = pieces.get(piece);
            for (values, found) in reader.read((first, count)).chunks(GROUP).zip(found.chunks_mut(GROUP)) {
                if right {
                    bisect(sorted, values, found, |item, value| !precedes(value, item));
                } else {
                    bisect(sorted, values, found, precedes);
                }
            }
            copy(&View::of_slice(&found[..count]), &positions.narrow(0, first..first + count))
        })
    })
}

fn precedes<P: Primitive>(a: P, b: P) -> bool {
    (a < b) | (b.is_nan() & !a.is_nan())
}

/// Counts the leading elements that each value passes.
fn bisect<P: Primitive>(sorted: &View, values: &[Unaligned<P>], found: &mut [i64], passes: impl Fn(P, P) -> bool) {
    assert!(sorted.dtype == P::DTYPE);
    let (start, stride, mut open) = (sorted.data().cast::<P>(), sorted.strides()[0], sorted.len() as i64);
    found.fill(0);
    while open > 0 {
        let half = (open + 1) / 2;
        for (found, value) in found.iter_mut().zip(values) {
            // SAFETY: `found + open` never exceeds the length, and `half` is from 1 to `open`.
            let item = unsafe { start.offset((*found + half - 1) as isize * stride).read_unaligned() };
            *found = select_unpredictable(passes(item, value.0), *found + half, *found);
        }
        open -= half;
    }
}
