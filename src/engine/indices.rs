//! Checks indices, and turns tuples of them into single ones.

use super::nest::Pieces;
use super::reader::{BLOCK, Reader};
use super::{filled, map, pool};
use crate::array::{ArrayType, DType, Layout, Scalar, View, ViewMut, common_divisor};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{Params, select};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

formulas! {
    ADVANCE: longs = |offset, index; len, step| offset + select(index < 0.0, index + len, index) * step;
}

/// Refuses a vector of indices unless each is a position, from either end, on an axis of length `len`.
pub fn check(indices: &View, len: usize) -> Result {
    let Some(index) = first_outside(indices, -(len as i64)..len as i64)? else { return Ok(()) };
    ensure!(!indices.dtype.is_float() || index.to_integer().is_some(), "index {index} must be an integer");
    bail!("index {index} is out of range for an axis of length {len}")
}

/// The first element of a vector that is not an integer in the range, which must start at or below 0.
pub fn first_outside(vector: &View, range: Range<i64>) -> Result<Option<Scalar>> {
    // The largest unsigned numbers turn negative as they are read.
    let valid = if vector.dtype == DType::U64 { 0..range.end } else { range };
    let suspect = AtomicBool::new(vector.dtype.is_float());
    let pieces = Pieces::new(vector.len(), BLOCK);
    pool::for_each(pieces.count, vector.len() / 4, |range| {
        let mut reader = Reader::<i64>::new(vector)?;
        for piece in range {
            // The sign bit is set if a number is outside either bound.
            let outside = |number: i64| number.wrapping_sub(valid.start) | (valid.end - 1).wrapping_sub(number);
            if reader.read(pieces.get(piece)).iter().fold(0, |signs, number| signs | outside(number.0)) < 0 {
                suspect.store(true, Relaxed);
            }
        }
        Ok(())
    })?;
    let is_outside = |number: &Scalar| !number.to_integer().is_some_and(|number| valid.contains(&number));
    Ok(suspect.into_inner().then(|| vector.scalars().find(is_outside)).flatten())
}

/// Lets `then` see the leading axes of `array` as one, and each row of `tuples` as an index along it.
///
/// Tuples of several indices are checked here. The merged axis steps through the memory that the others span, so
/// `then` may touch only the sub-arrays that the indices name.
pub(super) fn along_one_axis(array: &View, tuples: &View, then: impl FnOnce(&View, &View) -> Result) -> Result {
    let &[count, depth] = tuples.dims() else { panic!("tuples are the rows of a matrix") };
    if depth == 1 {
        return then(array, &tuples.index(1, 0));
    }
    (0..depth).try_for_each(|axis| check(&tuples.index(1, axis), array.dims()[axis]))?;

    let leading = array.pick(0..depth);
    let step = leading.strides().iter().map(|stride| stride.unsigned_abs()).fold(0, common_divisor).max(1) as isize;
    let extent = leading.extent();
    let mut indices = filled((-extent.start / step) as i64, count)?;
    let (kernel, sums) = ((ADVANCE.kernel)(DType::I64), ViewMut::of_mut_slice(&mut indices));
    for (axis, (len, stride)) in leading.axes().enumerate() {
        let params = Params::new(&kernel, [len as i64, (stride / step) as i64].map(Scalar::Signed));
        map(&kernel, &params, &[sums.as_input(), &tuples.index(1, axis)], &[&sums])?;
    }
    let axes: Vec<_> =
        [(extent.len().div_ceil(step as usize), step)].into_iter().chain(array.axes().skip(depth)).collect();
    let ty = ArrayType { dtype: array.dtype, layout: Layout::from_axes(axes.into_iter(), array.order())? };
    // SAFETY: the view spans the array's own memory, and only sub-arrays of the array are reached through it.
    let merged =
        unsafe { View::from_raw(array.data().wrapping_offset(extent.start * array.dtype.size() as isize), ty) }?;
    then(&merged, sums.as_input())
}
