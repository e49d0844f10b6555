//! Sums and means over a list of vectors.
//!
//! All the vectors are read a piece at a time before that piece is written. So the running sum stays in cache,
//! and any vector may be listed twice or be the output.

use crate::array::overlap::{find_clash, may_overlap_in_part};
use crate::array::{Array, DType, Order, View, ViewMut};
use crate::engine::{self, pool};
use crate::error::Result;
use crate::kernels::Params;
use crate::ops::elementwise::arithmetic::ADD;
use crate::ops::reduce::totals::PER_ELEMENT;
use std::ops::Range;

const PIECE: usize = 4096;

/// Adds the vectors onto `z`.
pub fn accumulate(vectors: &[View], z: &ViewMut) -> Result {
    let Some(first) = vectors.first() else { return Ok(()) };
    let common = first.dtype.promote(z.dtype);
    let dtype = if common.is_float() { DType::F64 } else { common };
    let terms: Vec<_> = [z.as_input()].into_iter().chain(vectors).collect();
    engine::isolating(
        &terms,
        |term| may_overlap_in_part(term, z.as_input()),
        |terms| for_each_sum(terms, dtype, |piece, sum| engine::copy(sum.as_input(), &z.narrow(0, piece))),
    )
}

/// Writes the mean of the vectors to `z`, if there is one, and to each of them.
pub fn average(vectors: &[ViewMut], z: Option<&ViewMut>) -> Result {
    ensure!(!vectors.is_empty(), "there are 0 arrays; a mean needs at least one");
    if let Some([a, b]) = find_clash(vectors, may_overlap_in_part) {
        bail!("arrays {a} and {b} overlap in part; they must be one array or have no memory in common");
    }
    if let Some(index) = z.and_then(|z| vectors.iter().position(|x| may_overlap_in_part(x.as_input(), z.as_input()))) {
        bail!("z and array {index} overlap in part; they must be one array or have no memory in common");
    }
    let divide = (PER_ELEMENT.kernel)(DType::F64);
    let count = Params::new(&divide, [(vectors.len() as f64).into()]);
    for_each_sum(&vectors.iter().map(View::as_input).collect::<Vec<_>>(), DType::F64, |piece, sum| {
        let first = vectors[0].narrow(0, piece.clone());
        engine::map(&divide, &count, &[sum.as_input()], &[sum])?;
        engine::copy(sum.as_input(), &first)?;
        vectors[1..].iter().try_for_each(|other| engine::copy(first.as_input(), &other.narrow(0, piece.clone())))?;
        z.map_or(Ok(()), |z| engine::copy(sum.as_input(), &z.narrow(0, piece)))
    })
}

/// Calls `deliver` with each piece of the terms' sum, taken in `dtype`.
fn for_each_sum(terms: &[&View], dtype: DType, deliver: impl Fn(Range<usize>, &ViewMut) -> Result + Sync) -> Result {
    let len = terms[0].len();
    let nanos = pool::memory_nanos(len.saturating_mul(2 * terms.len() * dtype.size()));
    pool::for_each(len.div_ceil(PIECE), nanos, |pieces| {
        let add = (ADD.kernel)(dtype);
        let mut sums = Array::zeros(dtype, &[len.min(PIECE)], Order::C)?;
        for piece in pieces.map(|index| index * PIECE..len.min((index + 1) * PIECE)) {
            let sum = sums.view_mut().narrow(0, 0..piece.len());
            engine::copy(&terms[0].narrow(0, piece.clone()), &sum)?;
            for term in &terms[1..] {
                engine::map(&add, &Params::NONE, &[sum.as_input(), &term.narrow(0, piece.clone())], &[&sum])?;
            }
            deliver(piece, &sum)?;
        }
        Ok(())
    })
}
