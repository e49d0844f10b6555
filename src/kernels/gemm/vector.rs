//! Products of a matrix and a vector. Each reads the matrix once, in memory order, without packing it.

use super::Scaling;
use crate::array::Primitive;
use crate::kernels::element::{Element, Unaligned};
use crate::kernels::{Lane, Rows, Strided, Tile};
use crate::simd::{Isa, Routine};
use std::marker::PhantomData;
use std::slice;

/// `matrix` must be valid for `tile`. The contiguous `vector` and the aligned `sums` must be as long as
/// the axes that they stand for, and `sums` must overlap nothing else.
pub struct MatVec {
    pub matrix: Rows,
    pub tile: Tile,
    pub vector: *const u8,
    pub sums: *mut u8,
}

impl MatVec {
    #[inline(always)]
    unsafe fn row<P>(&self, row: usize) -> &[Unaligned<P>] {
        // SAFETY: callers pass a row of the tile.
        unsafe { slice::from_raw_parts(self.matrix.row(row).cast(), self.tile.cols) }
    }

    #[inline(always)]
    unsafe fn vectors<'a, P>(&self, vector_len: usize, sums_len: usize) -> (&'a [Unaligned<P>], &'a mut [P]) {
        // SAFETY: callers pass the lengths of the two axes.
        unsafe {
            (
                slice::from_raw_parts(self.vector.cast(), vector_len),
                slice::from_raw_parts_mut(self.sums.cast(), sums_len),
            )
        }
    }
}

#[inline(always)]
fn mul_add<I: Isa, P: Primitive>(a: P, b: P, sum: P) -> P {
    Lane::<P, I>::new(a).mul_add(Lane::new(b), Lane::new(sum)).0
}

pub(super) struct DotRows<P>(PhantomData<P>);

impl<P: Primitive> Routine<MatVec> for DotRows<P> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &MatVec) {
        const WIDE: usize = 32;
        // SAFETY: the vector runs along the rows, and there is a sum for each.
        let (vector, sums) = unsafe { job.vectors::<P>(job.tile.cols, job.tile.rows) };
        let (vector_chunks, vector_rest) = vector.as_chunks::<WIDE>();
        for (row, sum) in sums.iter_mut().enumerate() {
            // SAFETY: a row of the tile.
            let (chunks, rest) = unsafe { job.row::<P>(row) }.as_chunks::<WIDE>();
            let mut total = P::ZERO;
            if !chunks.is_empty() {
                let mut lanes = [P::ZERO; WIDE];
                for (a, b) in chunks.iter().zip(vector_chunks) {
                    let (a, b) = (P::load::<I, WIDE>(a), P::load::<I, WIDE>(b));
                    for lane in 0..WIDE {
                        lanes[lane] = mul_add::<I, P>(a[lane], b[lane], lanes[lane]);
                    }
                }
                total = crate::kernels::fold::sum_of::<I, P>(&std::hint::black_box(lanes).map(Unaligned));
            }
            for (a, b) in rest.iter().zip(vector_rest) {
                total = mul_add::<I, P>(a.0, b.0, total);
            }
            *sum = total;
        }
    }
}

pub(super) struct CombineRows<P>(PhantomData<P>);

impl<P: Primitive> CombineRows<P> {
    #[inline(always)]
    fn add<I: Isa, const N: usize>(sums: &mut [P], weights: [P; N], rows: [&[Unaligned<P>]; N]) {
        let done = Self::add_chunks::<I, N, 16>(sums, 0, weights, rows);
        let done = Self::add_chunks::<I, N, 4>(sums, done, weights, rows);
        Self::add_chunks::<I, N, 1>(sums, done, weights, rows);
    }

    /// Takes whole chunks of columns from `first`, and returns where they end.
    #[inline(always)]
    fn add_chunks<I: Isa, const N: usize, const WIDTH: usize>(
        sums: &mut [P],
        mut first: usize,
        weights: [P; N],
        rows: [&[Unaligned<P>]; N],
    ) -> usize {
        for chunk in sums[first..].as_chunks_mut::<WIDTH>().0 {
            let mut totals = *chunk;
            for row in 0..N {
                let values = P::load::<I, WIDTH>(rows[row][first..].first_chunk().expect("rows are as long as sums"));
                for lane in 0..WIDTH {
                    totals[lane] = mul_add::<I, P>(weights[row], values[lane], totals[lane]);
                }
            }
            *chunk = totals;
            first += WIDTH;
        }
        first
    }
}

impl<P: Primitive> Routine<MatVec> for CombineRows<P> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &MatVec) {
        const AT_ONCE: usize = 8;
        // SAFETY: the vector has a weight for each row, and there is a sum for each column.
        let (vector, sums) = unsafe { job.vectors::<P>(job.tile.rows, job.tile.cols) };
        // SAFETY: called with the index of a weight.
        let row = |row: usize| unsafe { job.row::<P>(row) };
        let (groups, rest) = vector.as_chunks::<AT_ONCE>();
        sums.fill(P::ZERO);
        for (group, weights) in groups.iter().enumerate() {
            Self::add::<I, AT_ONCE>(
                sums,
                P::load::<I, AT_ONCE>(weights),
                std::array::from_fn(|i| row(group * AT_ONCE + i)),
            );
        }
        for (index, weight) in rest.iter().enumerate() {
            Self::add::<I, 1>(sums, [weight.0], [row(groups.len() * AT_ONCE + index)]);
        }
    }
}

/// `partial_sums` must be aligned and valid for `tile`, and the first row of `result` for its columns.
pub struct Finish {
    pub partial_sums: Rows,
    pub tile: Tile,
    pub result: Strided,
    pub scaling: Scaling,
}

/// Adds up the rows of partial sums pairwise, and scales them into the result.
pub(super) unsafe fn finish<P: Primitive>(&Finish { partial_sums, tile, result, scaling }: &Finish) {
    // SAFETY: called with rows of the tile, and never twice with the same one while a slice lives.
    let row = |row: usize| unsafe { slice::from_raw_parts_mut(partial_sums.row(row).cast::<P>(), tile.cols) };
    let mut rows = tile.rows;
    while rows > 1 {
        let kept = rows.div_ceil(2);
        for upper in kept..rows {
            row(upper - kept).iter_mut().zip(row(upper)).for_each(|(sum, other)| *sum = sum.add(*other));
        }
        rows = kept;
    }
    let (alpha, beta) = (scaling.alpha.to::<P>(), scaling.beta.to::<P>());
    for (col, sum) in row(0).iter().enumerate() {
        let at = result.at(0, col).cast::<P>();
        // SAFETY: an element of the result.
        unsafe {
            at.write_unaligned(if beta == P::ZERO {
                sum.mul(alpha)
            } else {
                sum.mul(alpha).add(at.read_unaligned().mul(beta))
            })
        };
    }
}
