//! A constant array with one element marked in each line along an axis.

use super::copy::{copy, fill, isolating, read_as, write_as};
use super::nest::Pieces;
use super::pool;
use super::reader::{self, Reader};
use crate::array::{Primitive, Scalar, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::element::Unaligned;

/// Bytes that are filled at a time, so that they are still in the cache when they are marked.
const SLAB_BYTES: usize = 256 << 10;

/// Fills `output` with `off`, apart from `on` at the position that each line along `axis` has in `positions`, in
/// c order. Positions are truncated, and one outside the axis marks nothing.
pub fn mark(positions: &View, axis: usize, on: Scalar, off: Scalar, output: &ViewMut) -> Result {
    let (depth, size) = (output.dims()[axis], output.dtype.size());
    assert!(positions.len().checked_mul(depth) == Some(output.len()));
    if output.is_empty() {
        return Ok(());
    }
    if overlap::may_overlap(positions, output.as_input()) {
        return isolating(&[positions], |_| true, |positions| mark(positions[0], axis, on, off, output));
    }
    let mut bits = [0u64; 2];
    let values = ViewMut::of_mut_slice(&mut bits).split_elements(output.dtype)?;
    [on, off].into_iter().enumerate().try_for_each(|(row, value)| fill(value, &values.index(0, row)))?;
    let [on, off] = [0, 1].map(|row| values.as_input().index(0, row).element(0));

    let inner: usize = output.dims()[axis + 1..].iter().product();
    let slabs = Pieces::new(positions.len() / inner, SLAB_BYTES / (depth * inner * size));
    let nanos = pool::memory_nanos(output.len() * size) + positions.len();
    let mark_slab = if positions.dtype.is_float() { mark_slab::<f64> } else { mark_slab::<i64> };
    read_as(positions, &[positions.len()], |positions| {
        write_as(output, &[slabs.total, depth, inner], |output| {
            pool::for_each(slabs.count, nanos, |mut range| {
                range.try_for_each(|slab| {
                    let (first, count) = slabs.get(slab);
                    let slab = output.narrow(0, first..first + count);
                    copy(&off, &slab)?;
                    mark_slab(&positions.narrow(0, first * inner..(first + count) * inner), &on, &slab)
                })
            })
        })
    })
}

/// The lines run along the middle of the slab's three axes, and `on` is a scalar of its dtype.
fn mark_slab<P: Primitive>(positions: &View, on: &View, slab: &ViewMut) -> Result {
    let pieces = Pieces::new(positions.len(), reader::BLOCK);
    let slab = if slab.dims()[2] == 1 { &slab.swap_axes(0, 2) } else { slab };
    let set = [set::<P, u8>, set::<P, u16>, set::<P, u32>, set::<P, u64>][slab.dtype.size().ilog2() as usize];
    pool::for_each(pieces.count, positions.len(), |range| {
        let mut reader = Reader::new(positions)?;
        for piece in range.map(|piece| pieces.get(piece)) {
            // SAFETY: there is a position for each line, and each thread has lines of its own.
            unsafe { set(reader.read(piece), piece.0, on, slab) };
        }
        Ok(())
    })
}

/// # Safety
/// The slab must have these lines, from number `first` on, and it and `on` must have elements of the size of `W`.
unsafe fn set<P: Primitive, W: Copy>(mut positions: &[Unaligned<P>], first: usize, on: &View, slab: &ViewMut) {
    let (&[_, depth, inner], &[outer_stride, stride, inner_stride]) = (slab.dims(), slab.strides()) else {
        unreachable!("a slab has three axes")
    };
    // SAFETY: as the caller promises.
    let (start, on) = (slab.data().cast::<W>(), unsafe { on.data().cast::<W>().read_unaligned() });
    let (mut outer, mut col) = (first / inner, first % inner);
    while let Some(run) = positions.split_off(..positions.len().min(inner - col)).filter(|run| !run.is_empty()) {
        let mut line = start.wrapping_offset(outer as isize * outer_stride + col as isize * inner_stride);
        for &Unaligned(position) in run {
            let index: i64 = position.convert();
            if (index as usize) < depth && position.partial_cmp(&position).is_some() {
                // SAFETY: the index is on the axis.
                unsafe { line.offset(index as isize * stride).write_unaligned(on) };
            }
            line = line.wrapping_offset(inner_stride);
        }
        (outer, col) = (outer + 1, 0);
    }
}
