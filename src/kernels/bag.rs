//! Weighted sums of rows that are picked from a table.
//!
//! Tables are far larger than the caches, so a row is asked for long before its turn, whichever bag it is in.

use super::Lane;
use super::element::{Element, Unaligned, bf16, f16, map_lanes};
use crate::array::{DType, Primitive};
use crate::simd::{self, CACHE_LINE, Isa, Routine};

/// How far ahead rows are asked for.
const LINES_AHEAD: usize = 192;
const INDICES_AHEAD: usize = 128;

/// Each index must name a row of the table. The bounds must not decrease, nor exceed the number of indices.
pub struct Bags<'a> {
    pub table: *const u8,
    pub row_stride: isize,
    pub row_bytes: usize,
    /// The dtype of the scale and the minimum that end each row, if it has them.
    pub trailer: Option<DType>,
    pub indices: &'a [Unaligned<i64>],
    /// One for each index, in the dtype of the sums; or null.
    pub weights: *const u8,
    /// Where each bag starts among the indices, and where the last one ends.
    pub bounds: &'a [usize],
    /// A row of `width` sums for each bag.
    pub sums: *mut u8,
    pub sums_stride: isize,
    pub width: usize,
}

#[derive(Clone, Copy)]
pub struct BagKernel {
    pub sum: unsafe fn(&Bags),
    pub dtype: DType,
}

impl BagKernel {
    /// For rows of floats or of bytes.
    pub fn of_elements(dtype: DType) -> Self {
        match dtype {
            DType::F16 => Self::of::<Elements<f16, f32>>(),
            DType::BF16 => Self::of::<Elements<bf16, f32>>(),
            DType::F32 => Self::of::<Elements<f32, f32>>(),
            DType::F64 => Self::of::<Elements<f64, f64>>(),
            DType::I8 => Self::of::<Elements<i8, f32>>(),
            DType::U8 => Self::of::<Elements<u8, f32>>(),
            other => unreachable!("no table has rows of {other}"),
        }
    }

    /// For rows with two codes in each byte, the low half first.
    pub fn of_nibbles() -> Self {
        Self::of::<Nibbles>()
    }

    fn of<R: Row>() -> Self {
        // SAFETY: the caller's promises are passed on.
        Self { sum: |bags| unsafe { simd::compile::<Summing<R>, _>()(bags) }, dtype: R::Sum::DTYPE }
    }
}

trait Row: 'static {
    type Sum: Primitive;
    const BITS: usize;

    /// `N` columns, in an order that [`Self::in_order`] undoes.
    unsafe fn load<I: Isa, const N: usize>(from: *const u8) -> [Self::Sum; N];

    #[inline(always)]
    fn in_order<const N: usize>(sums: [Self::Sum; N]) -> [Self::Sum; N] {
        sums
    }
}

struct Elements<Stored, Sum>(Stored, Sum);

impl<Stored: Element, Sum: Primitive> Row for Elements<Stored, Sum> {
    type Sum = Sum;
    const BITS: usize = 8 * size_of::<Stored>();

    #[inline(always)]
    unsafe fn load<I: Isa, const N: usize>(from: *const u8) -> [Sum; N] {
        // SAFETY: the caller vouches for the columns.
        map_lanes(Stored::load::<I, N>(unsafe { &*from.cast() }), Sum::ZERO, Primitive::convert)
    }
}

struct Nibbles;

impl Row for Nibbles {
    type Sum = f32;
    const BITS: usize = 4;

    /// The even columns, and then the odd ones.
    #[inline(always)]
    unsafe fn load<I: Isa, const N: usize>(from: *const u8) -> [f32; N] {
        let mut codes = [0.0; N];
        for at in 0..N / 2 {
            // SAFETY: the caller vouches for the columns.
            let byte = i32::from(unsafe { from.add(at).read() });
            (codes[at], codes[N / 2 + at]) = ((byte & 15) as f32, (byte >> 4) as f32);
        }
        codes
    }

    #[inline(always)]
    fn in_order<const N: usize>(sums: [f32; N]) -> [f32; N] {
        // Otherwise the compiler keeps the sums in this order, and shuffles every row to suit.
        let sums = std::hint::black_box(sums);
        std::array::from_fn(|col| sums[col % 2 * (N / 2) + col / 2])
    }
}

struct Summing<R>(R);

impl<R: Row> Routine<Bags<'_>> for Summing<R> {
    #[inline(always)]
    unsafe fn run<I: Isa>(bags: &Bags) {
        let ahead = (LINES_AHEAD / (bags.row_bytes / CACHE_LINE + 1)).max(1);
        (bags.bounds[0]..bags.bounds[0] + ahead).for_each(|position| prefetch(bags, position));
        for bag in 0..bags.bounds.len() - 1 {
            // SAFETY: each call takes only whole chunks of the columns that are left.
            unsafe {
                let done = sum_chunks::<R, I, 64>(bags, bag, 0, ahead);
                let done = sum_chunks::<R, I, 16>(bags, bag, done, ahead);
                let done = sum_chunks::<R, I, 4>(bags, bag, done, ahead);
                let done = sum_chunks::<R, I, 2>(bags, bag, done, ahead);
                sum_chunks::<R, I, 1>(bags, bag, done, ahead);
            }
        }
    }
}

#[inline(always)]
fn row_at(bags: &Bags, index: Unaligned<i64>) -> *const u8 {
    bags.table.wrapping_offset(index.0 as isize * bags.row_stride)
}

#[inline(always)]
fn prefetch(bags: &Bags, position: usize) {
    if let Some(&index) = bags.indices.get(position) {
        // With the rows keeping memory busy, the hardware does not fetch the indices in time.
        simd::prefetch(bags.indices.as_ptr().wrapping_add(position + INDICES_AHEAD));
        let row = row_at(bags, index);
        let mut line = row.map_addr(|address| address / CACHE_LINE * CACHE_LINE);
        while line < row.wrapping_add(bags.row_bytes) {
            simd::prefetch(line);
            line = line.wrapping_add(CACHE_LINE);
        }
    }
}

/// Sums `N` columns at a time in registers, from column `first`, and tells which column is next.
#[inline(always)]
unsafe fn sum_chunks<R: Row, I: Isa, const N: usize>(bags: &Bags, bag: usize, mut first: usize, ahead: usize) -> usize {
    let start = bags.bounds[bag];
    while first + N <= bags.width {
        let (mut sums, mut minima) = ([R::Sum::ZERO; N], R::Sum::ZERO);
        for (position, &index) in (start..).zip(&bags.indices[start..bags.bounds[bag + 1]]) {
            if first == 0 {
                prefetch(bags, position + ahead);
            }
            let (row, mut weight) = (row_at(bags, index), R::Sum::ONE);
            if !bags.weights.is_null() {
                // SAFETY: there is a weight for each index.
                weight = unsafe { bags.weights.cast::<R::Sum>().add(position).read_unaligned() };
            }
            if let Some(dtype) = bags.trailer.filter(|_| R::BITS <= 8) {
                // SAFETY: the row ends in its trailer.
                let [scale, minimum] = unsafe { read_trailer::<I>(row.add(bags.row_bytes), dtype) };
                minima = minima.add(weight.mul(minimum.convert()));
                weight = weight.mul(scale.convert());
            }
            // SAFETY: the row has these columns.
            let values = unsafe { R::load::<I, N>(row.add(first * R::BITS / 8)) };
            for col in 0..N {
                sums[col] = Lane::<_, I>::new(values[col]).mul_add(Lane::new(weight), Lane::new(sums[col])).0;
            }
            super::end_of_chunk();
        }
        let sums = R::in_order(map_lanes(sums, R::Sum::ZERO, |sum| sum.add(minima)));
        // SAFETY: the bag's row of the sums has these columns.
        unsafe {
            let row = bags.sums.offset(bag as isize * bags.sums_stride).cast::<R::Sum>();
            row.add(first).cast::<[R::Sum; N]>().write_unaligned(sums);
        }
        first += N;
    }
    first
}

/// The two numbers before `end`.
#[inline(always)]
unsafe fn read_trailer<I: Isa>(end: *const u8, dtype: DType) -> [f32; 2] {
    // SAFETY: the caller vouches for them.
    unsafe {
        match dtype {
            DType::F16 => f16::load::<I, 2>(&*end.cast::<[Unaligned<f16>; 2]>().sub(1)),
            _ => end.cast::<[f32; 2]>().sub(1).read_unaligned(),
        }
    }
}
