//! Sorting along an axis.
//!
//! An elementwise pass turns any layout and dtype into consecutive lines of integer keys, those are sorted,
//! and another pass turns them back. Sorted keys have only one arrangement, so neither the CPU nor the
//! number of threads can show in a result.

mod distinct;
mod lines;
mod positions;
mod select;

use super::map::map;
use crate::array::{Array, Axes, DType, Dims, Order, View, ViewMut};
use crate::error::Result;
use crate::kernels::sort::coding::Coding;
pub use crate::kernels::sort::coding::Direction;
use crate::kernels::{Kernel, Params};
use crate::simd::keys::Key;
pub use distinct::Distinct;
pub use select::{nth, top};
use std::slice;

/// Sorts each line of `input` along `axis` into `output`, which has the same type and may be `input`.
///
/// Every bit pattern survives: -0 counts as less than 0, and NaNs come last in an order of their own.
pub fn sort(input: &View, axis: usize, direction: Direction, output: &ViewMut) -> Result {
    fn with_keys<K: Key>(coding: &Coding, input: &View, output: &ViewMut) -> Result {
        let (input, output) = (bits(input), bits(output));
        in_lines(&output, coding.decoder::<K>(), |keys| {
            apply(coding.encoder::<K>(), &input, keys)?;
            // SAFETY: `in_lines` lends a dense, aligned array, which nothing else reads from here on.
            lines::sort(unsafe { items::<K>(keys) }, line_len(keys))
        })
    }

    assert!(input.has_dims(output.dims()) && input.dtype == output.dtype);
    let (coding, input, output) =
        (Coding::new(input.dtype, direction), axis_last(input, axis), axis_last(output, axis));
    if input.dtype.size() <= 4 {
        with_keys::<i32>(&coding, &input, &output)
    } else {
        with_keys::<i64>(&coding, &input, &output)
    }
}

/// The position along `axis` that each element of the sorted lines comes from.
///
/// The sort is stable in both directions. The two zeros are equal, and so are all NaNs.
pub fn argsort(input: &View, axis: usize, direction: Direction, output: &ViewMut) -> Result {
    assert!(input.has_dims(output.dims()));
    let len = input.dims()[axis];
    let position_bits = usize::BITS - len.saturating_sub(1).leading_zeros();
    ensure!(
        input.is_empty()
            || position_bits <= 8 * output.dtype.size() as u32 - u32::from(output.dtype.is_signed_integer()),
        "positions run up to {}, which the output's dtype {} cannot hold",
        len - 1,
        output.dtype
    );
    let ranker = Coding::new(input.dtype, direction).ranker::<i64>();
    let input = axis_last(&rankable(input), axis);
    let packing = positions::Packing::new(len, position_bits);

    in_lines(&axis_last(output, axis), packing.unpacker(), |packed| {
        if 8 * input.dtype.size() as u32 + position_bits <= u64::BITS {
            apply(ranker, &input, packed)?;
            // SAFETY: as in `sort`.
            return packing.sort_narrow(unsafe { items(packed) });
        }
        let mut keys = Array::zeros(DType::I64, input.dims(), Order::C)?;
        let keys = keys.view_mut();
        apply(ranker, &input, &keys)?;
        // SAFETY: as in `sort`, and `keys` is a new array.
        unsafe { packing.sort_wide(items(&keys), items(packed)) }
    })
}

/// Lets `fill` write a dense, aligned array of keys in c order, and then maps it to `output`.
/// The output's own memory serves if it can.
fn in_lines(output: &ViewMut, finish: (Kernel, Params), fill: impl FnOnce(&ViewMut) -> Result) -> Result {
    if output.is_empty() {
        return Ok(());
    }
    let key = finish.0.input;
    let serves = output.dtype == key
        && output.even_stride(Order::C) == Some(1)
        && output.data().addr().is_multiple_of(key.size());
    let mut own = if serves { None } else { Some(Array::zeros(key, output.dims(), Order::C)?) };
    let keys = own.as_mut().map_or_else(|| output.clone(), Array::view_mut);
    fill(&keys)?;
    apply(finish, keys.as_input(), output)
}

fn apply((kernel, params): (Kernel, Params), input: &View, output: &ViewMut) -> Result {
    map(&kernel, &params, &[input], &[output])
}

/// # Safety
/// The array must be dense and aligned, and be reached in no other way while the slice lives.
#[expect(clippy::mut_from_ref, reason = "a view is a pointer, and its sharing says nothing of its elements")]
unsafe fn items<'a, K: Key>(array: &'a ViewMut) -> &'a mut [K] {
    assert!(array.dtype == K::DTYPE);
    // SAFETY: as the caller promises.
    unsafe { slice::from_raw_parts_mut(array.data().cast(), array.len()) }
}

fn line_len(lines: &ViewMut) -> usize {
    lines.dims()[lines.rank() - 1]
}

fn axis_last<'a, Access>(array: &View<'a, Access>, axis: usize) -> View<'a, Access> {
    array.permute(&Axes::one(axis).others(array.rank()).iter().chain([axis]).collect::<Dims>())
}

/// The elements as signed integers, which widen to keys and narrow again without loss.
fn bits<'a, Access>(array: &View<'a, Access>) -> View<'a, Access> {
    array.reinterpret([DType::I8, DType::I16, DType::I32, DType::I64][array.dtype.size().ilog2() as usize])
}

/// As [`bits`], except that a bool is converted, so that all true bytes are equal.
fn rankable<'a>(array: &View<'a>) -> View<'a> {
    if array.dtype == DType::Bool { array.clone() } else { bits(array) }
}
