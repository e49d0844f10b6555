//! Sub-arrays updated by index.
//!
//! Each element of the target has one owner, who applies its updates in order. So repeated indices give the same
//! bits on any number of threads, and nothing is touched but the sub-arrays that the indices name.

use super::gather::gather;
use super::nest::{Axis, Nest, Pieces, place};
use super::pool::{self, Shared};
use super::reader::{BLOCK, Reader};
use super::sort::Distinct;
use super::{copy, duplicate, indices, isolating, to_vec};
use crate::array::{Array, Dims, Order, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::Combine;
use crate::kernels::element::Unaligned;
use crate::kernels::scatter::{Job, Scatter, position};
use std::ops::Range;

/// Rows longer than this many bytes are cut, and threads take the pieces.
const PIECE_BYTES: usize = 16 << 10;
/// Every owner reads all the indices, which pays only if it leaves each this many bytes of a row to move.
const BYTES_PER_OWNER: usize = 16;
/// In a target of this size an update waits for memory, so it pays to share even the shortest rows.
const UNCACHED_BYTES: usize = 2 << 20;

const TARGET: usize = 0;
const UPDATES: usize = 1;

/// Sets `output` to `base`, which may be the output itself or broadcast to it, and then combines each sub-array
/// along the first axis of `updates` into the one that its row of `tuples` names on the output's leading axes.
///
/// A negative index counts from the end. All are checked before the first write. Sub-arrays that are not of the
/// type that the arithmetic needs are converted once, whatever the number of their updates.
pub fn scatter(combine: Combine, base: &View, tuples: &View, updates: &View, output: &ViewMut) -> Result {
    assert!(updates.dims()[0] == tuples.dims()[0] && updates.dims()[1..] == output.dims()[tuples.dims()[1]..]);
    let at_risk = |input: &View| overlap::may_overlap(input, output.as_input());
    if at_risk(tuples) || at_risk(updates) {
        return isolating(&[tuples, updates], at_risk, |inputs| scatter(combine, base, inputs[0], inputs[1], output));
    }
    indices::along_one_axis(output.as_input(), tuples, |target, indices| {
        indices::check(indices, target.dims()[0])?;
        copy(base, output)?;
        if updates.is_empty() {
            return Ok(());
        }
        let kernel = Scatter::new(combine, target.dtype, updates.dtype);
        let converted =
            (updates.dtype != kernel.updates).then(|| duplicate(updates, kernel.updates, Order::C)).transpose()?;
        let updates = converted.as_ref().map_or_else(|| updates.clone(), Array::view);
        let route = if target.dtype == kernel.target { apply } else { apply_converted };
        // SAFETY: the indices are checked, and name sub-arrays of the output, which overlaps no input.
        unsafe { route(&kernel, target, indices, &updates) }
    })
}

/// As [`apply`], through a copy in the kernel's dtype of the sub-arrays that are named.
unsafe fn apply_converted(kernel: &Scatter, target: &View, indices: &View, updates: &View) -> Result {
    let mut positions = to_vec::<i64>(indices)?;
    positions.iter_mut().for_each(|index| *index = position(*index, target.dims()[0]) as i64);
    let Distinct { mut firsts, numbers } = Distinct::of(&View::of_slice(&positions))?;
    firsts.iter_mut().for_each(|first| *first = positions[*first as usize]);

    let (named, mut dims) = (View::of_slice(&firsts), Dims::from_slice(target.dims()));
    dims[0] = firsts.len();
    let mut touched = Array::zeros(kernel.target, &dims, Order::C)?;
    gather(target, 0, &named, &touched.view_mut())?;
    // SAFETY: the numbers are positions in the copy, and `named` holds those of the caller's indices.
    unsafe {
        apply(kernel, touched.view_mut().as_input(), &View::of_slice(&numbers), updates)?;
        let results = duplicate(&touched.view(), target.dtype, Order::C)?;
        apply(&Scatter::new(Combine::Replace, target.dtype, target.dtype), target, &named, &results.view())
    }
}

/// # Safety
/// The operands must have the kernel's dtypes, and the indices must be checked. The sub-arrays that they name must
/// be writable, and overlap neither each other nor an input.
unsafe fn apply(kernel: &Scatter, target: &View, indices: &View, updates: &View) -> Result {
    static IN_TURN: [u16; BLOCK] = {
        let (mut numbers, mut index) = ([0; BLOCK], 0);
        while index < BLOCK {
            numbers[index] = index as u16;
            index += 1;
        }
        numbers
    };

    let (views, size) = ([target, updates], target.dtype.size());
    let picked = Axis::<2>::of(&views, 0);
    let mut outer = Nest::new((1..target.rank()).map(|axis| Axis::of(&views, axis)), |axis| axis.spacing(TARGET));
    let row = outer.take(0);
    let (row_pieces, index_pieces) = (Pieces::even(row.len, PIECE_BYTES / size), Pieces::new(indices.len(), BLOCK));
    let strips = outer.len() * row_pieces.count;
    let nanos = updates.len() / row.len + pool::memory_nanos(3 * size * updates.len());

    let worth_owning = match row_pieces.len * size / BYTES_PER_OWNER {
        _ if row.len == 1 && kernel.regroups() => 1,
        owners if target.len() * size >= UNCACHED_BYTES => owners.max(4),
        owners => owners.max(1),
    };
    let shares =
        Pieces::new(picked.len, picked.len.div_ceil(pool::threads_for(nanos).div_ceil(strips).min(worth_owning)));

    // SAFETY: a task has a strip of some rows to itself.
    let starts = unsafe { Shared::new(views.map(View::data)) };
    pool::for_each(strips * shares.count, nanos, |tasks| {
        let (mut reader, mut owned) = (Reader::new(indices)?, None);
        for task in tasks {
            let (strip, (first_row, rows)) = (task / shares.count, shares.get(task % shares.count));
            let ((first_col, cols), offsets) =
                (row_pieces.get(strip % row_pieces.count), outer.offsets(strip / row_pieces.count));
            let [target, updates] = [TARGET, UPDATES]
                .map(|side| place(starts[side].wrapping_offset(offsets[side]), side, &picked, &row).from(0, first_col));
            for piece in (0..index_pieces.count).map(|piece| index_pieces.get(piece)) {
                let (indices, sources) = match reader.read(piece) {
                    all if shares.count == 1 => (all, &IN_TURN[..]),
                    all => owned.get_or_insert_with(Owned::new).among(all, first_row..first_row + rows, picked.len),
                };
                let updates = updates.from(piece.0, 0);
                // SAFETY: as the caller promises.
                unsafe { (kernel.routine)(&Job { target, updates, indices, sources, target_rows: picked.len, cols }) };
            }
        }
        Ok(())
    })
}

/// The indices of a block that fall to one owner, and their places in the block.
struct Owned {
    indices: [Unaligned<i64>; BLOCK],
    sources: [u16; BLOCK],
}

impl Owned {
    fn new() -> Self {
        Self { indices: [Unaligned(0); BLOCK], sources: [0; BLOCK] }
    }

    fn among(&mut self, all: &[Unaligned<i64>], own: Range<usize>, len: usize) -> (&[Unaligned<i64>], &[u16]) {
        let mut count = 0;
        for (source, &index) in all.iter().enumerate() {
            (self.indices[count % BLOCK], self.sources[count % BLOCK]) = (index, source as u16);
            count += usize::from(position(index.0, len).wrapping_sub(own.start) < own.end - own.start);
        }
        (&self.indices[..count], &self.sources[..count])
    }
}
