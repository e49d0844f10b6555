//! The register-tiled kernel of integer matrix products and convolutions.
//!
//! The depth is counted in words: the 32 bits that hold the [`Factors`] of one lane.

use crate::kernels::Rows;
use crate::kernels::window::Point;
use crate::simd::dot::{self, DOT_LANES, Dot, DotRoutine, Factors};
use std::cell::Cell;
use std::slice;

pub const STRIP_ROWS: usize = 6;
pub const WORD: usize = size_of::<i32>();

/// Consecutive words of a row of the left operand.
#[derive(Clone, Copy)]
pub struct Run {
    /// Bytes from the row's start.
    pub offset: isize,
    pub words: usize,
}

/// What turns the sums of [`DOT_LANES`] columns into results.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Columns {
    /// A sum first gains its constant, and loses its offset times its row's total.
    pub constants: [i32; DOT_LANES],
    pub offsets: [i32; DOT_LANES],
    /// A byte is then `sum·factor + addend`, with halves rounded away from zero.
    pub factors: [f32; DOT_LANES],
    pub addends: [f32; DOT_LANES],
}

/// Some rows of the left operand times one panel of the right.
///
/// Each point's input must be valid for the runs, and its output for `cols` results from `output_offset`. The panel has
/// a word for each word of the runs and each of its columns, of which `columns` has as many.
pub struct Product<'a> {
    pub points: &'a [Point],
    /// For each point; or empty if no column has an offset.
    pub totals: &'a [i32],
    pub runs: &'a [Run],
    pub panel: *const u8,
    pub columns: &'a [Columns],
    pub cols: usize,
    pub output_offset: usize,
    /// The lowest and highest result, if the results are bytes. Otherwise they are the sums, as `i32`.
    pub bytes: Option<[f32; 2]>,
}

/// The sum of the bytes under each point's runs, which must be valid.
pub struct Totals<'a> {
    pub points: &'a [Point],
    pub runs: &'a [Run],
    pub totals: &'a [Cell<i32>],
}

/// Fills a panel from a matrix of factors, and sums each column.
///
/// The matrix must have the rows of `depth` words, and be valid for [`DOT_LANES`] columns for each of `sums`. The panel
/// must have room for those.
pub struct Packing<'a> {
    pub matrix: Rows,
    pub depth: usize,
    pub panel: *mut u8,
    pub sums: &'a [Cell<[i32; DOT_LANES]>],
}

#[derive(Clone, Copy)]
pub struct Products {
    pub factors: Factors,
    /// A panel has this many columns, or [`DOT_LANES`].
    pub panel_cols: usize,
    pub pack: unsafe fn(&Packing),
    pub multiply: unsafe fn(&Product),
    pub total: unsafe fn(&Totals),
}

impl Products {
    pub fn new() -> Self {
        let form = Cell::new((Factors::Shorts, 0));
        // SAFETY: the routine only reports constants.
        unsafe { dot::compile::<Kernel, _>()(&form) };
        let (factors, across) = form.get();
        Self {
            factors,
            panel_cols: across * DOT_LANES,
            // SAFETY: the caller's promises are passed on.
            pack: |job| unsafe { dot::compile::<Kernel, _>()(job) },
            // SAFETY: as above.
            multiply: |job| unsafe { dot::compile::<Kernel, _>()(job) },
            // SAFETY: as above.
            total: |job| unsafe { dot::compile::<Kernel, _>()(job) },
        }
    }
}

struct Kernel;

impl DotRoutine<Cell<(Factors, usize)>> for Kernel {
    #[inline(always)]
    unsafe fn run<D: Dot>(form: &Cell<(Factors, usize)>) {
        form.set((D::FACTORS, D::ACROSS));
    }
}

impl DotRoutine<Packing<'_>> for Kernel {
    #[inline(always)]
    unsafe fn run<D: Dot>(job: &Packing) {
        // SAFETY: as the caller promises.
        unsafe {
            match D::FACTORS {
                Factors::Bytes => pack::<D, u8>(job),
                Factors::Shorts => pack::<D, u16>(job),
            }
        }
    }
}

#[inline(always)]
unsafe fn pack<D: Dot, Bits: Copy + Into<i32>>(&Packing { matrix, depth, panel, sums }: &Packing) {
    let (per_word, bits) = (WORD / size_of::<Bits>(), 8 * size_of::<Bits>());
    let ones = D::from_lanes([(0..per_word).map(|place| 1 << (place * bits)).sum(); DOT_LANES]);
    for word in 0..depth {
        for (register, sum) in sums.iter().enumerate() {
            let mut words = [0; DOT_LANES];
            for place in 0..per_word {
                let row = matrix.row(word * per_word + place).cast::<[Bits; DOT_LANES]>();
                // SAFETY: the matrix has this row, and these columns.
                let factors = unsafe { row.add(register).read_unaligned() };
                for lane in 0..DOT_LANES {
                    words[lane] |= factors[lane].into() << (place * bits);
                }
            }
            // SAFETY: the panel has a row of registers for each word of the depth.
            unsafe { panel.cast::<[i32; DOT_LANES]>().add(word * sums.len() + register).write_unaligned(words) };
            sum.set(D::from_lanes(sum.get()).add_products(ones, D::from_lanes(words)).to_lanes());
            crate::kernels::end_of_chunk();
        }
    }
}

impl DotRoutine<Totals<'_>> for Kernel {
    #[inline(always)]
    unsafe fn run<D: Dot>(job: &Totals) {
        let ones = D::from_lanes([i32::from_ne_bytes([1; WORD]); DOT_LANES]);
        for (point, total) in job.points.iter().zip(job.totals) {
            let (mut sums, mut rest) = (D::from_lanes([0; DOT_LANES]), 0);
            for run in job.runs {
                // SAFETY: the run lies in the point's input.
                let bytes = unsafe { slice::from_raw_parts(point.input.offset(run.offset), run.words * WORD) };
                let (registers, end) = bytes.as_chunks::<{ DOT_LANES * WORD }>();
                for register in registers {
                    // SAFETY: the chunk is as large as the lanes.
                    sums = sums.add_products(unsafe { load(register.as_ptr()) }, ones);
                }
                rest += end.iter().map(|&byte| i32::from(byte)).sum::<i32>();
            }
            total.set(sums.to_lanes().iter().sum::<i32>() + rest);
        }
    }
}

impl DotRoutine<Product<'_>> for Kernel {
    #[inline(always)]
    unsafe fn run<D: Dot>(job: &Product) {
        // SAFETY: as the caller promises.
        unsafe { if D::ACROSS == 4 && job.columns.len() == 4 { strips::<D, 4>(job) } else { strips::<D, 1>(job) } }
    }
}

#[inline(always)]
unsafe fn load<D: Dot>(from: *const u8) -> D {
    // SAFETY: the caller vouches for the lanes.
    D::from_lanes(unsafe { from.cast::<[i32; DOT_LANES]>().read_unaligned() })
}

#[inline(always)]
unsafe fn strips<D: Dot, const ACROSS: usize>(job: &Product) {
    let mut sums = [[[0; DOT_LANES]; ACROSS]; STRIP_ROWS];
    for (strip, points) in job.points.chunks(STRIP_ROWS).enumerate() {
        // SAFETY: as the caller promises.
        unsafe {
            match points.len() {
                1..=2 => multiply::<D, 2, ACROSS>(job, points, &mut sums),
                3..=4 => multiply::<D, 4, ACROSS>(job, points, &mut sums),
                _ => multiply::<D, STRIP_ROWS, ACROSS>(job, points, &mut sums),
            }
            for (row, (point, sums)) in points.iter().zip(&sums).enumerate() {
                let total = job.totals.get(strip * STRIP_ROWS + row).copied();
                finish(job, sums, total, point.output.add(job.output_offset));
            }
        }
    }
}

/// Rows beyond the points repeat the last one.
#[inline(always)]
unsafe fn multiply<D: Dot, const ROWS: usize, const ACROSS: usize>(
    job: &Product,
    points: &[Point],
    results: &mut [[[i32; DOT_LANES]; ACROSS]; STRIP_ROWS],
) {
    let zero = D::from_lanes([0; DOT_LANES]);
    let (mut sums, mut panel) = ([[zero; ACROSS]; ROWS], job.panel);
    let starts: [_; ROWS] = std::array::from_fn(|row| points[row.min(points.len() - 1)].input);
    for run in job.runs {
        for word in 0..run.words {
            let mut right = [zero; ACROSS];
            for register in &mut right {
                // SAFETY: the panel has a row for this word.
                *register = unsafe { load(panel) };
                panel = panel.wrapping_add(DOT_LANES * WORD);
            }
            for row in 0..ROWS {
                // SAFETY: the word lies in a run.
                let left = unsafe { starts[row].offset(run.offset).cast::<i32>().add(word).read_unaligned() };
                for across in 0..ACROSS {
                    sums[row][across] = sums[row][across].add_products(D::from_lanes([left; _]), right[across]);
                }
            }
        }
    }
    for row in 0..ROWS {
        for across in 0..ACROSS {
            results[row][across] = sums[row][across].to_lanes();
        }
    }
}

#[inline(always)]
unsafe fn finish(job: &Product, sums: &[[i32; DOT_LANES]], total: Option<i32>, output: *mut u8) {
    for (across, (&sums, columns)) in sums.iter().zip(job.columns).enumerate() {
        let mut sums = sums;
        for (sum, constant) in sums.iter_mut().zip(columns.constants) {
            *sum = sum.wrapping_add(constant);
        }
        if let Some(total) = total {
            for (sum, offset) in sums.iter_mut().zip(columns.offsets) {
                *sum = sum.wrapping_sub(offset.wrapping_mul(total));
            }
        }
        let (first, cols) = (across * DOT_LANES, job.cols.saturating_sub(across * DOT_LANES));
        // SAFETY: the output has room for the job's columns.
        unsafe {
            match job.bytes {
                Some(range) => store(rescale(sums, columns, range), output.wrapping_add(first), cols),
                None => store(sums, output.wrapping_add(first * WORD), cols),
            }
        }
        crate::kernels::end_of_chunk();
    }
}

#[inline(always)]
fn rescale(sums: [i32; DOT_LANES], columns: &Columns, [low, high]: [f32; 2]) -> [u8; DOT_LANES] {
    let mut codes = [0; DOT_LANES];
    for lane in 0..DOT_LANES {
        let place = sums[lane] as f32 * columns.factors[lane] + columns.addends[lane];
        let raised = if place > low { place } else { low };
        let within = if raised < high { raised } else { high };
        // SAFETY: the number is not NaN, and is within the range of a byte.
        codes[lane] = unsafe { (within + 0.5f32.next_down().copysign(within)).to_int_unchecked::<i32>() } as u8;
    }
    codes
}

/// Writes at most `count` of the lanes.
#[inline(always)]
unsafe fn store<T>(lanes: [T; DOT_LANES], to: *mut u8, count: usize) {
    // SAFETY: the caller vouches for `count` elements.
    unsafe {
        if count >= DOT_LANES {
            to.cast::<[T; DOT_LANES]>().write_unaligned(lanes);
        } else {
            to.copy_from_nonoverlapping(lanes.as_ptr().cast(), count * size_of::<T>());
        }
    }
}
