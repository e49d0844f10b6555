//! Arrays laid side by side along an axis.

use super::copy::{copy, isolating};
use super::map::outgrows_cache;
use super::nest::Pieces;
use super::pool::{self, Shared};
use super::slices::collected;
use crate::array::{Order, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::moves::{self, MAX_WAYS};
use crate::kernels::{Strided, Tile};
use crate::simd::{self, CACHE_LINE};
use smallvec::SmallVec;

/// Bytes of the output in a tile. They stay in the first-level cache while the parts take turns to write them.
const TILE_BYTES: usize = 16 << 10;
/// The same for a tile of one row, which is written only once.
const ROW_TILE_BYTES: usize = 64 << 10;
/// Bytes that a part of average width should have in a tile, to be worth a call; and that a row needs to be streamed.
const RUN_BYTES: usize = 512;

/// NumPy's `concatenate`, into `whole`. A part may lack the axis, and then takes one position on it.
pub fn join(parts: &[View], axis: usize, whole: &ViewMut) -> Result {
    assert!(parts.iter().try_fold(whole.len(), |rest, part| rest.checked_sub(part.len())) == Some(0));
    if whole.is_empty() {
        return Ok(());
    }
    let at_risk = |part: &View| overlap::may_overlap(part, whole.as_input());
    if parts.iter().any(at_risk) {
        return isolating(&collected(parts.iter().map(Ok))?, at_risk, |parts| {
            join(&collected(parts.iter().map(|&part| Ok(part.clone())))?, axis, whole)
        });
    }
    if let Some(strips) = [Order::C, Order::F].into_iter().find_map(|order| Strips::new(parts, axis, whole, order)) {
        return strips.run();
    }
    let (section, mut start) = (whole.len() / whole.dims()[axis], 0);
    for part in parts.iter().filter(|part| !part.is_empty()) {
        let end = start + part.len() / section;
        copy(part, &whole.narrow(axis, start..end).with_unit_axes(part.dims()))?;
        start = end;
    }
    Ok(())
}

/// A dense output as a matrix, in which each part is a range of columns.
struct Strips {
    to: Strided,
    whole: Tile,
    size: usize,
    /// Where each part lies, and the column that follows its last.
    parts: SmallVec<[(Strided, usize); 8]>,
}

impl Strips {
    /// `None` unless all the operands have one dtype, and are evenly spaced in this order.
    fn new(parts: &[View], axis: usize, whole: &ViewMut, order: Order) -> Option<Self> {
        whole.even_stride(order).filter(|&stride| stride == 1 && !whole.dtype.is_string())?;
        let outer = if order == Order::C { &whole.dims()[..axis] } else { &whole.dims()[axis + 1..] };
        let (rows, size) = (outer.iter().product::<usize>(), whole.dtype.size());
        let matrix = |view: &View, cols: usize, stride: isize| {
            let col_stride = stride * size as isize;
            Strided { start: view.data(), row_stride: cols as isize * col_stride, col_stride }
        };
        let (mut places, mut end) = (SmallVec::new(), 0);
        places.try_reserve(parts.len()).ok()?;
        for part in parts.iter().filter(|part| !part.is_empty()) {
            let (cols, stride) = (part.len() / rows, part.even_stride(order).filter(|_| part.dtype == whole.dtype)?);
            assert!(cols * rows == part.len());
            end += cols;
            places.push((matrix(part, cols, stride), end));
        }
        Some(Self { to: matrix(whole.as_input(), end, 1), whole: Tile { rows, cols: end }, size, parts: places })
    }

    fn run(self) -> Result {
        let (Tile { rows, cols }, size) = (self.whole, self.size);
        // Wide parts are taken a row at a time, so that the output is written in order.
        let (row_bytes, runs) = (cols * size, RUN_BYTES * self.parts.len());
        let row_pieces = Pieces::new(rows, if row_bytes >= 2 * runs { 1 } else { TILE_BYTES.max(runs) / row_bytes });
        let tile_bytes = if row_pieces.len == 1 { ROW_TILE_BYTES } else { TILE_BYTES };
        let col_pieces = Pieces::new(cols, tile_bytes / size / row_pieces.len);
        let bytes = rows * cols * size;
        let streams = outgrows_cache(bytes, std::iter::once(bytes));
        let nanos = pool::memory_nanos(2 * bytes) + rows * self.parts.len() / 2;
        // SAFETY: each tile has its part of the output to itself, and no input overlaps the output.
        let strips = unsafe { Shared::new(self) };
        pool::for_each(row_pieces.count * col_pieces.count, nanos, |tiles| {
            for tile in tiles {
                let (rows, cols) = (row_pieces.get(tile / col_pieces.count), col_pieces.get(tile % col_pieces.count));
                // SAFETY: the pieces lie within the output.
                unsafe { strips.copy_tile(rows, cols, streams) };
            }
            if streams {
                simd::finish_streaming();
            }
            Ok(())
        })
    }

    /// Takes the start and length of the tile along each axis.
    ///
    /// # Safety
    /// The tile must lie within the output, and no other thread may have any of it.
    unsafe fn copy_tile(&self, (row, rows): (usize, usize), (first, cols): (usize, usize), streams: bool) {
        let size = self.size as isize;
        if (2..=MAX_WAYS).contains(&cols)
            && cols == self.whole.cols
            && cols == self.parts.len()
            && self.parts.iter().all(|(part, _)| part.row_stride == size)
        {
            let runs = std::array::from_fn(|part| self.parts[part.min(cols - 1)].0.at(row, 0));
            // SAFETY: each part is one contiguous column.
            return unsafe { moves::interleave(runs, self.to.at(row, 0), Tile { rows: cols, cols: rows }, self.size) };
        }
        if (2 * CACHE_LINE..CACHE_LINE * self.parts.len()).contains(&(self.whole.cols * self.size)) {
            // The parts write in strides, which the hardware would follow badly.
            let lines = (0..cols * self.size).step_by(CACHE_LINE);
            (row..row + rows).for_each(|row| {
                lines.clone().for_each(|byte| simd::prefetch(self.to.at(row, first).wrapping_add(byte)))
            });
        }
        let skipped = self.parts.partition_point(|&(_, end)| end <= first);
        let mut start = skipped.checked_sub(1).map_or(0, |previous| self.parts[previous].1);
        for &(part, end) in &self.parts[skipped..] {
            if start >= first + cols {
                break;
            }
            let col = start.max(first);
            let (from, to) = (part.from(row, col - start), self.to.from(row, col));
            let tile = Tile { rows, cols: end.min(first + cols) - col };
            // SAFETY: these columns lie in both the part and the tile.
            unsafe {
                if streams && from.col_stride == to.col_stride && tile.cols * self.size >= RUN_BYTES {
                    moves::stream(from, to, Tile { cols: tile.cols * self.size, ..tile });
                } else {
                    moves::copy(from, to, tile, self.size);
                }
            }
            start = end;
        }
    }
}
