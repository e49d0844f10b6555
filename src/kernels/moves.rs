//! Moves a tile between any two layouts. Only the size of an element matters here.

use super::element::Unaligned;
use super::{Strided, Tile};
use crate::array::Primitive;
use crate::simd::{self, Baseline, CACHE_LINE, Isa, Routine, Zip};
use std::marker::PhantomData;
use std::slice;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

/// The hardware does not foresee reads of short runs that lie this far apart.
const SCATTERED_BYTES: usize = 2048;
/// How far ahead a row's destination is asked for.
const PREFETCH_BYTES: usize = 1024;

/// Copies a tile of elements of `size` bytes.
///
/// # Safety
/// Both places must be valid for `tile`, and must not overlap. `to` must not overlap itself.
#[inline]
pub unsafe fn copy(from: Strided, to: Strided, tile: Tile, size: usize) {
    // SAFETY: as the caller promises.
    unsafe { run_sized(&Job { from, to, tile }, size) }
}

/// Writes the elements of the first `tile.rows` contiguous runs alternately to `to`. There must be 2 to [`MAX_WAYS`].
///
/// # Safety
/// Each run must hold `tile.cols` elements of `size` bytes, and `to` the whole tile. It must overlap none of them.
#[inline]
pub unsafe fn interleave(runs: [*mut u8; MAX_WAYS], to: *mut u8, tile: Tile, size: usize) {
    // SAFETY: as the caller promises.
    unsafe { run_sized(&Zipping { together: to, apart: runs, tile }, size) }
}

#[inline(always)]
unsafe fn run_sized<A>(job: &A, size: usize)
where
    Move<u8>: Routine<A>,
    Move<u16>: Routine<A>,
    Move<u32>: Routine<A>,
    Move<u64>: Routine<A>,
{
    let routine = match size {
        1 => simd::compile::<Move<u8>, A>(),
        2 => simd::compile::<Move<u16>, A>(),
        4 => simd::compile::<Move<u32>, A>(),
        _ => simd::compile::<Move<u64>, A>(),
    };
    // SAFETY: as the caller promises.
    unsafe { routine(job) }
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

    /// The same moves, from the last column to the first.
    #[inline(always)]
    fn mirrored(self) -> Self {
        let mirror = |side: Strided| Strided { col_stride: -side.col_stride, ..side.from(0, self.tile.cols - 1) };
        Self { from: mirror(self.from), to: mirror(self.to), ..self }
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

/// The most runs that are interleaved by shuffles.
pub const MAX_WAYS: usize = 4;

/// Contiguous rows, and the one run where they alternate. All must be valid for the tile, which has at least 2 rows.
struct Zipping {
    together: *mut u8,
    apart: [*mut u8; MAX_WAYS],
    tile: Tile,
}

impl Zipping {
    #[inline(always)]
    unsafe fn run<W: Primitive, const JOIN: bool>(&self) {
        // A constant number of ways lets the compiler use shuffles.
        // SAFETY: the tile has from 2 to `MAX_WAYS` rows.
        unsafe {
            match self.tile.rows {
                2 => self.ways::<W, JOIN, 2>(),
                3 => self.ways::<W, JOIN, 3>(),
                _ => self.ways::<W, JOIN, 4>(),
            }
        }
    }

    #[inline(always)]
    unsafe fn ways<W: Primitive, const JOIN: bool, const WAYS: usize>(&self) {
        let &Self { together, apart, tile } = self;
        for col in 0..tile.cols {
            for (row, apart) in apart[..WAYS].iter().enumerate() {
                // SAFETY: an element of the tile, on each side.
                unsafe {
                    let (joined, split) = (together.cast::<W>().add(col * WAYS + row), apart.cast::<W>().add(col));
                    if JOIN {
                        joined.write_unaligned(split.read_unaligned())
                    } else {
                        split.write_unaligned(joined.read_unaligned())
                    }
                }
            }
        }
    }
}

struct Move<W>(PhantomData<W>);

impl<W: Primitive> Routine<Zipping> for Move<W> {
    #[inline(always)]
    unsafe fn run<I: Isa>(zipping: &Zipping) {
        // SAFETY: as the job promises.
        unsafe { zipping.run::<W, true>() }
    }
}

impl<W: Primitive> Routine<Job> for Move<W> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        let size = size_of::<W>() as isize;
        let writes_down_columns = job.tile.cols == 1 || job.tile.rows > 1 && job.to.row_stride == size;
        let job = if writes_down_columns { job.transposed() } else { *job };
        let job = if job.to.col_stride == -size && job.tile.cols > 0 { job.mirrored() } else { job };
        let Job { from, to, tile } = job;
        let interleaved =
            |side: Strided, ways: usize| (2..=MAX_WAYS).contains(&ways) && side.col_stride == ways as isize * size;

        // SAFETY: each branch has checked the strides that its loop assumes.
        unsafe {
            if to.col_stride != size {
                Self::one_by_one(job);
            } else if from.col_stride == size && tile.cols > 1 {
                copy_rows(Job { tile: Tile { cols: tile.cols * size_of::<W>(), ..tile }, ..job });
            } else if from.col_stride == 0 && tile.cols >= 8 {
                Self::repeat(job);
            } else if from.row_stride != size || tile.rows == 1 {
                match from.col_stride / size {
                    _ if tile.cols < 16 || from.col_stride % size != 0 => Self::one_by_one(job),
                    -2 => Self::spaced::<-2>(job),
                    -1 => Self::spaced::<-1>(job),
                    2 => Self::spaced::<2>(job),
                    3 => Self::spaced::<3>(job),
                    4 => Self::spaced::<4>(job),
                    _ => Self::one_by_one(job),
                }
            } else if interleaved(from, tile.rows) {
                Self::zip_few::<false>(from.start, to, tile);
            } else if interleaved(to.transposed(), tile.cols) {
                Self::zip_few::<true>(to.start, from.transposed(), tile.transposed());
            } else if !Self::transpose_in::<I>(job) && !Self::transpose_in::<Baseline>(job) {
                Self::one_by_one(job);
            }
        }
    }
}

/// Contiguous rows of at least 2 bytes, which `tile.cols` counts. Moves of a known size, which may overlap, are
/// quicker than `memcpy` for all but the longest.
#[inline(always)]
unsafe fn copy_rows(job: Job) {
    #[inline(always)]
    unsafe fn by_ends(Job { from, to, tile }: Job, piece: usize) {
        for row in 0..tile.rows {
            for start in [0, tile.cols - piece] {
                // SAFETY: the piece lies within the row.
                unsafe { to.at(row, 0).add(start).copy_from_nonoverlapping(from.at(row, 0).add(start), piece) };
            }
        }
    }
    #[inline(always)]
    unsafe fn by_lines(Job { from, to, tile }: Job) {
        for row in 0..tile.rows {
            let (from, to) = (from.at(row, 0), to.at(row, 0));
            // SAFETY: used for lines within the row.
            let line = |start: usize| unsafe { to.add(start).copy_from_nonoverlapping(from.add(start), 64) };
            line(0);
            let mut start = 64 - to.addr() % 64;
            while start < tile.cols - 64 {
                simd::prefetch(to.wrapping_add(start + PREFETCH_BYTES));
                line(start);
                start += 64;
                // Keeps the loop from being turned back into a call.
                compiler_fence(SeqCst);
            }
            line(tile.cols - 64);
        }
    }
    let Job { from, to, tile } = job;
    // SAFETY: no piece is longer than a row.
    unsafe {
        match tile.cols {
            ..=4 => by_ends(job, 2),
            5..=8 => by_ends(job, 4),
            9..=16 => by_ends(job, 8),
            17..=32 => by_ends(job, 16),
            33..=64 => by_ends(job, 32),
            65..=128 => by_ends(job, 64),
            129..=256 => by_ends(job, 128),
            257..=8192 => by_lines(job),
            len => (0..tile.rows).for_each(|row| to.at(row, 0).copy_from_nonoverlapping(from.at(row, 0), len)),
        }
    }
}

/// Each loop requires what [`copy`] does, and the strides that its comment names.
impl<W: Primitive> Move<W> {
    /// Into contiguous rows, each from one element.
    #[inline(always)]
    unsafe fn repeat(Job { from, to, tile }: Job) {
        /// From this length `memset`, which does not read the lines that it overwrites, beats a loop.
        const MEMSET_BYTES: usize = 2048;
        let bytes = tile.cols * size_of::<W>();
        for row in 0..tile.rows {
            // SAFETY: a row of the destination, which overlaps nothing else, and its element.
            unsafe {
                let value = from.at(row, 0).cast::<Unaligned<W>>().read();
                if bytes >= MEMSET_BYTES && { value.0 } == W::ZERO {
                    to.at(row, 0).write_bytes(0, bytes);
                } else {
                    slice::from_raw_parts_mut(to.at(row, 0).cast(), tile.cols).fill(value);
                }
            }
        }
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

    /// Into contiguous rows, from elements that are `STEP` apart. A constant step lets the compiler use shuffles.
    #[inline(always)]
    unsafe fn spaced<const STEP: isize>(Job { from, to, tile }: Job) {
        for row in 0..tile.rows {
            let (from, to) = (from.at(row, 0).cast::<W>(), to.at(row, 0).cast::<W>());
            for col in 0..tile.cols {
                // SAFETY: an element of the tile, on each side.
                unsafe { to.add(col).write_unaligned(from.offset(col as isize * STEP).read_unaligned()) };
            }
        }
    }

    /// Between the 2 to 4 contiguous rows of `apart`, and the one run at `together` where they alternate.
    #[inline(always)]
    unsafe fn zip_few<const JOIN: bool>(together: *mut u8, apart: Strided, tile: Tile) {
        let apart = std::array::from_fn(|row| apart.at(row, 0));
        // SAFETY: as the caller promises.
        unsafe { Zipping { together, apart, tile }.run::<W, JOIN>() }
    }

    /// The source's columns and the destination's rows are contiguous.
    #[inline(always)]
    unsafe fn transpose_in<I: Isa>(job: Job) -> bool {
        // SAFETY: each register type holds elements of this size.
        unsafe {
            match size_of::<W>() {
                1 => Self::transpose::<I::Zip1>(job),
                2 => Self::transpose::<I::Zip2>(job),
                4 => Self::transpose::<I::Zip4>(job),
                _ => Self::transpose::<I::Zip8>(job),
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
        let is_scattered = from.col_stride.unsigned_abs() >= SCATTERED_BYTES;
        for col in starts(tile.cols) {
            for row in starts(tile.rows) {
                if is_scattered && (row * size_of::<W>()) % CACHE_LINE < size_of::<Z>() {
                    (0..side).for_each(|line| simd::prefetch(from.at(row, col + side + line)));
                }
                // Stores that miss the cache wait in turn, and these requests wait together.
                (0..side).for_each(|line| simd::prefetch(to.at(row + line, col + side - 1)));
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
