//! The sum of exponentials, without overflow. The state is the maximum `m` and the sum of `e^(x - m)`.

use super::lanes::{Columns, fold_row};
use super::monoid::{Max, MonoidFold};
use super::{Fold, Folding, Positions, max_of};
use crate::array::{DType, Float};
use crate::kernels::element::{Unaligned, with_float};
use crate::kernels::formula::formulas;
use crate::kernels::{Lane, select};
use crate::simd::Isa;
use std::marker::PhantomData;

pub fn log_sum_exp(dtype: DType) -> Fold {
    with_float!(dtype, F => Fold::of::<LogSumExp<F>, 2>((MERGE.kernel)(dtype)))
}

formulas! {
    MERGE: reals, Polynomial -> 2 = |max, sum, other_max, other_sum| {
        let top = max.max(other_max);
        [top, sum * exp_below(max, top) + other_sum * exp_below(other_max, top)]
    };
}

/// An infinite maximum is not subtracted, so that it comes out as itself rather than NaN.
#[inline(always)]
fn exp_below<F: Float, I: Isa>(x: Lane<F, I>, max: Lane<F, I>) -> Lane<F, I> {
    (x - select(max.is_finite(), max, 0.0)).exp()
}

#[inline(always)]
fn step<I: Isa, F: Float>([sum]: [F; 1], element: F, max: F) -> [F; 1] {
    [sum.add(exp_below::<F, I>(Lane::new(element), Lane::new(max)).0)]
}

struct LogSumExp<F>(PhantomData<F>);

impl<F: Float> Folding<2> for LogSumExp<F> {
    type In = F;
    type State = F;

    #[inline(always)]
    fn along<I: Isa>(row: &[Unaligned<F>], _: Positions) -> [F; 2] {
        let max = max_of::<I, F>(row);
        [
            max,
            fold_row::<I, F, F, 1, 32>(
                row,
                [F::ZERO],
                #[inline(always)]
                |sum, x| step::<I, F>(sum, x, max),
                F::add,
            )[0],
        ]
    }

    #[inline(always)]
    fn across<I: Isa, const N: usize>(columns: Columns<F, N>, positions: Positions) -> [[F; N]; 2] {
        let [max] = MonoidFold::<Max, F, F>::across::<I, N>(columns, positions);
        [
            max,
            columns.fold::<I, F, 1>(
                [F::ZERO],
                #[inline(always)]
                |sum, x, lane| step::<I, F>(sum, x, max[lane]),
            )[0],
        ]
    }
}
