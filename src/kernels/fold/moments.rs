//! The sum of squared deviations from the mean, without cancellation.
//!
//! The state, in `f64`, is that sum, the count, and the mean as a pivot plus an offset. Splitting the
//! mean keeps the differences between means exact enough when the data sit far from zero.

use super::lanes::{Columns, fold_row};
use super::monoid::{MonoidFold, Sum};
use super::{Fold, Folding, GROUP, Positions};
use crate::array::{DType, Float};
use crate::kernels::Lane;
use crate::kernels::element::{Element, Unaligned, map_lanes, with_float};
use crate::kernels::formula::formulas;
use crate::kernels::span::sum_lanes;
use crate::simd::Isa;
use std::marker::PhantomData;
use std::ops::Range;

pub fn moments(dtype: DType) -> Fold {
    with_float!(dtype, F => Fold::of::<Moments<F>, 4>((MERGE.kernel)(DType::F64)))
}

/// The state of one row, which must have a [`GROUP`] of elements, to the precision of `F`.
///
/// A short row is tried in that type, about the mean of its start. That stands unless it cancelled or left the range.
#[inline(always)]
pub fn moments_of<I: Isa, F: Float>(row: &[Unaligned<F>]) -> [f64; 4] {
    const LONGEST: usize = 4096;
    const SAFE_SQUARES: Range<f64> = 1e-25..1e35;
    if row.len() <= LONGEST {
        let start = F::load::<I, GROUP>(row.first_chunk().expect("the row has a group"));
        let pivot = sum_lanes(&start).mul(F::from_f64(1.0 / GROUP as f64));
        let step = {
            #[inline(always)]
            |[sum, squares]: [F; 2], x: F| {
                let deviation = Lane::<F, I>::new(x.sub(pivot));
                [sum.add(deviation.0), deviation.mul_add(deviation, Lane::new(squares)).0]
            }
        };
        let [sum, squares] = fold_row::<I, F, F, 2, 32>(row, [F::ZERO; 2], step, F::add);
        let (count, sum, squares) = (row.len() as f64, sum.convert::<f64>(), squares.convert::<f64>());
        let centred = centred(squares, sum, sum / count);
        if SAFE_SQUARES.contains(&squares) && 2.0 * centred > squares {
            return [centred, count, pivot.convert(), sum / count];
        }
    }
    Moments::<F>::along::<I>(row, Positions { first: 0, step: 0 })
}

formulas! {
    /// The update of Chan, Golub and LeVeque.
    MERGE: doubles -> 4 = |squares, count, pivot, offset, other_squares, other_count, other_pivot, other_offset| {
        let gap = (other_pivot - pivot) + (other_offset - offset);
        let shift = gap * (other_count / (count + other_count));
        [(gap * shift).mul_add(count, squares + other_squares), count + other_count, pivot, offset + shift]
    };
}

/// `f32` data takes one pass, about its first element: `f64` has digits to spare for a tile's worth of
/// cancellation. `f64` data takes two, about its rounded mean.
struct Moments<F>(PhantomData<F>);

#[inline(always)]
fn step<I: Isa, F: Float>([sum, squares]: [f64; 2], element: F, pivot: f64) -> [f64; 2] {
    let deviation = Lane::<f64, I>::new(element.convert::<f64>() - pivot);
    [sum + deviation.0, deviation.mul_add(deviation, squares).0]
}

/// Squared deviations from the mean, given those from a pivot.
#[inline(always)]
fn centred(squares: f64, sum: f64, offset: f64) -> f64 {
    let centred = squares - sum * offset;
    if centred < 0.0 { 0.0 } else { centred }
}

impl<F: Float> Folding<4> for Moments<F> {
    type In = F;
    type State = f64;
    const SINGLE_PASS: bool = !F::IS_DOUBLE;

    #[inline(always)]
    fn along<I: Isa>(row: &[Unaligned<F>], _: Positions) -> [f64; 4] {
        let count = row.len() as f64;
        let pivot =
            if F::IS_DOUBLE { MonoidFold::<Sum, F, f64>::row::<I>(row) / count } else { { row[0].0 }.convert() };
        let [sum, squares] =
            fold_row::<I, F, f64, 2, 32>(row, [0.0; 2], |sums, x| step::<I, F>(sums, x, pivot), |a, b| a + b);
        [centred(squares, sum, sum / count), count, pivot, sum / count]
    }

    #[inline(always)]
    fn across<I: Isa, const N: usize>(columns: Columns<F, N>, positions: Positions) -> [[f64; N]; 4] {
        let count = columns.rows() as f64;
        let pivots = if F::IS_DOUBLE {
            map_lanes(MonoidFold::<Sum, F, f64>::across::<I, N>(columns, positions)[0], 0.0, |sum| sum / count)
        } else {
            map_lanes(columns.row::<I>(0), 0.0, F::convert)
        };
        let [sums, mut squares] =
            columns.fold::<I, f64, 2>([0.0; 2], |sums, x, lane| step::<I, F>(sums, x, pivots[lane]));
        let offsets = map_lanes(sums, 0.0, |sum| sum / count);
        for lane in 0..N {
            squares[lane] = centred(squares[lane], sums[lane], offsets[lane]);
        }
        [squares, [count; N], pivots, offsets]
    }
}
