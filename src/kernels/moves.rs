//! Moves a tile between any two layouts. Only the size of an element matters here.

use super::element::Unaligned;
use super::{Strided, Tile};
use crate::array::Primitive;
use crate::simd::{self, Isa, Routine, Zip};
use std::marker::PhantomData;
use std::slice;

/// Copies a tile of elements of `size` bytes.
///
/// # Safety
/// Both places must be valid for `tile`, and must not overlap. `to` must not overlap itself.
#[inline]
pub unsafe fn copy(from: Strided, to: Strided, tile: Tile, size: usize) {
    let routine = match size {
        1 => simd::compile::<Move<u8>, Job>(),
        2 => simd::compile::<Move<u16>, Job>(),
        4 => simd::compile::<Move<u32>, Job>(),
        _ => simd::compile::<Move<u64>, Job>(),
    };
    // SAFETY: as the caller promises.
    unsafe { routine(&Job { from, to, tile }) }
}

/// Copies contiguous rows of bytes past the cache. Call [`simd::finish_streaming`] afterwards.
///
/// # Safety
/// As for [`copy`], with `tile.cols` counting bytes.
#[inline]
pub unsafe fn stream(from: Strided, to: Strided, tile: Tile) {
    // SAFETY: as the caller promises.
    unsafe { simd::compile::<Stream, Job>()(&Job { from, to, tile }) }
}

/// As [`copy`] requires.
#[derive(Clone, Copy)]
struct Job {
    from: Strided,
    to: Strided,
    tile: Tile,
}

impl Job {
    #[inline(always)]
    fn transposed(self) -> Self {
        Self { from: self.from.transposed(), to: self.to.transposed(), tile: self.tile.transposed() }
    }
}

struct Stream;

impl Routine<Job> for Stream {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Job { from, to, tile }: &Job) {
        for row in 0..tile.rows {
            let (from, to) = (from.at(row, 0), to.at(row, 0));
            let head = (to.addr().wrapping_neg() % 64).min(tile.cols);
            let tail = head + (tile.cols - head) / 64 * 64;
            // SAFETY: the three parts make up the row, and the middle one is whole, aligned lines.
            unsafe {
                if head > 0 {
                    to.copy_from_nonoverlapping(from, head);
                }
                for line in (head..tail).step_by(64) {
                    I::stream_line(from.add(line), to.add(line));
                }
                if tail < tile.cols {
                    to.add(tail).copy_from_nonoverlapping(from.add(tail), tile.cols - tail);
                }
            }
        }
    }
}

struct Move<W>(PhantomData<W>);

impl<W: Primitive> Routine<Job> for Move<W> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        let size = size_of::<W>() as isize;
        let writes_down_columns = job.tile.cols == 1 || job.tile.rows > 1 && job.to.row_stride == size;
        let job = if writes_down_columns { job.transposed() } else { *job };
        let Job { from, to, tile } = job;
        let interleaved =
            |side: Strided, ways: usize| (2..=4).contains(&ways) && side.col_stride == ways as isize * size;

        // SAFETY: each branch has checked the strides that its loop assumes.
        unsafe {
            if to.col_stride != size {
                Self::one_by_one(job);
            } else if from.col_stride == size && tile.cols * size_of::<W>() >= 16 {
                for row in 0..tile.rows {
                    copy_bytes(from.at(row, 0), to.at(row, 0), tile.cols * size_of::<W>());
                }
            } else if from.col_stride == 0 && tile.cols >= 8 {
                for row in 0..tile.rows {
                    Self::run_mut(to.at(row, 0), tile.cols).fill(from.at(row, 0).cast::<Unaligned<W>>().read());
                }
            } else if from.row_stride != size {
                Self::one_by_one(job);
            } else if interleaved(from, tile.rows) {
                Self::zip_few::<false>(from.start, to, tile);
            } else if interleaved(to.transposed(), tile.cols) {
                Self::zip_few::<true>(to.start, from.transposed(), tile.transposed());
            } else {
                Self::transpose_widest::<I>(job);
            }
        }
    }
}

/// `memcpy` of at least 16 bytes, without the call where rows are short.
#[inline(always)]
unsafe fn copy_bytes(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: each piece lies within the first `len` bytes.
    unsafe {
        let ends = |piece: usize| {
            to.copy_from_nonoverlapping(from, piece);
            to.add(len - piece).copy_from_nonoverlapping(from.add(len - piece), piece);
        };
        match len {
            ..=32 => ends(16),
            33..=64 => ends(32),
            65..=128 => ends(64),
            129..=256 => ends(128),
            _ => to.copy_from_nonoverlapping(from, len),
        }
    }
}

/// Each loop requires what [`copy`] does, and the strides that its comment names.
impl<W: Primitive> Move<W> {
    #[inline(always)]
    unsafe fn run_mut<'a>(start: *mut u8, len: usize) -> &'a mut [Unaligned<W>] {
        // SAFETY: callers pass part of the destination, which overlaps nothing else.
        unsafe { slice::from_raw_parts_mut(start.cast(), len) }
    }

    /// Any strides.
    #[inline(always)]
    unsafe fn one_by_one(job: Job) {
        let Job { from, to, tile } = if job.tile.cols < job.tile.rows.min(16) { job.transposed() } else { job };
        for row in 0..tile.rows {
            for col in 0..tile.cols {
                // SAFETY: an element of the tile.
                unsafe { to.at(row, col).cast::<W>().write_unaligned(from.at(row, col).cast::<W>().read_unaligned()) };
            }
        }
    }

    /// Between the 2 to 4 contiguous rows of `apart`, and the one run at `together` where they alternate.
    #[inline(always)]
    unsafe fn zip_few<const JOIN: bool>(together: *mut u8, apart: Strided, tile: Tile) {
        #[inline(always)]
        unsafe fn ways<W: Primitive, const JOIN: bool, const WAYS: usize>(
            together: *mut u8,
            apart: Strided,
            cols: usize,
        ) {
            for col in 0..cols {
                for row in 0..WAYS {
                    // SAFETY: an element of the tile, on each side.
                    unsafe {
                        let (joined, split) =
                            (together.cast::<W>().add(col * WAYS + row), apart.at(row, 0).cast::<W>().add(col));
                        if JOIN {
                            joined.write_unaligned(split.read_unaligned())
                        } else {
                            split.write_unaligned(joined.read_unaligned())
                        }
                    }
                }
            }
        }
        // SAFETY: a constant number of ways lets the compiler use shuffles.
        unsafe {
            match tile.rows {
                2 => ways::<W, JOIN, 2>(together, apart, tile.cols),
                3 => ways::<W, JOIN, 3>(together, apart, tile.cols),
                _ => ways::<W, JOIN, 4>(together, apart, tile.cols),
            }
        }
    }

    /// The source's columns and the destination's rows are contiguous.
    #[inline(always)]
    unsafe fn transpose_widest<I: Isa>(job: Job) {
        // SAFETY: each register type holds elements of this size.
        unsafe {
            let done = match size_of::<W>() {
                1 => Self::transpose::<I::Zip1>(job),
                2 => Self::transpose::<I::Zip2>(job),
                4 => Self::transpose::<I::Zip4>(job),
                _ => Self::transpose::<I::Zip8>(job),
            };
            if !done {
                Self::one_by_one(job);
            }
        }
    }

    /// Transposes square blocks in registers, unless the tile is too small for one.
    #[inline(always)]
    unsafe fn transpose<Z: Zip>(Job { from, to, tile }: Job) -> bool {
        let side = size_of::<Z>() / size_of::<W>();
        if tile.rows < side || tile.cols < side {
            return false;
        }
        // Blocks at the edges reach back over their neighbours.
        let starts = |len: usize| (0..len.div_ceil(side)).map(move |block| (block * side).min(len - side));
        for col in starts(tile.cols) {
            for row in starts(tile.rows) {
                // SAFETY: the block lies in the tile, and each of its lines is one register long.
                unsafe {
                    let mut lines = [from.at(row, col).cast::<Z>().read_unaligned(); 16];
                    for (line, register) in lines.iter_mut().enumerate().take(side) {
                        *register = from.at(row, col + line).cast::<Z>().read_unaligned();
                    }
                    // Each perfect shuffle rotates the bits of an element's index by one.
                    for _ in 0..side.ilog2() {
                        let before = lines;
                        for line in 0..side / 2 {
                            (lines[2 * line], lines[2 * line + 1]) = before[line].zip(before[line + side / 2]);
                        }
                    }
                    for (line, register) in lines.into_iter().enumerate().take(side) {
                        to.at(row + line, col).cast::<Z>().write_unaligned(register);
                    }
                }
            }
        }
        true
    }
}
