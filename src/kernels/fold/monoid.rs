//! Folds whose state is one number: sum, product, maximum and minimum.

use super::lanes::{Columns, fold_row};
use super::{Fold, Folding, Positions};
use crate::array::{DType, Primitive};
use crate::kernels::element::{Bool, Element, Unaligned, bf16, f16, with_float, with_primitive};
use crate::kernels::map::Lanewise;
use crate::kernels::{Kernel, Lane, MAX_PARAMS};
use crate::simd::Isa;
use std::marker::PhantomData;

/// Bools are counted, in `int64`.
pub fn sum(dtype: DType) -> Fold {
    match dtype {
        DType::Bool => fold::<Sum, Bool, i64>(),
        DType::F16 => fold::<Sum, f16, f32>(),
        DType::BF16 => fold::<Sum, bf16, f32>(),
        _ => with_primitive!(dtype, P => fold::<Sum, P, P>()),
    }
}

pub fn sum_of_squares(dtype: DType) -> Fold {
    Fold { regroups: false, ..with_float!(dtype, F => fold::<Squares, F, F>()) }
}

pub fn product(dtype: DType) -> Fold {
    with_primitive!(dtype, P => fold::<Product, P, P>())
}

pub fn max(dtype: DType) -> Fold {
    with_primitive!(dtype, P => fold::<Max, P, P>())
}

pub fn min(dtype: DType) -> Fold {
    with_primitive!(dtype, P => fold::<Min, P, P>())
}

#[inline(always)]
pub fn sum_of<I: Isa, P: Primitive>(row: &[Unaligned<P>]) -> P {
    MonoidFold::<Sum, P, P>::row::<I>(row)
}

#[inline(always)]
pub fn max_of<I: Isa, P: Primitive>(row: &[Unaligned<P>]) -> P {
    MonoidFold::<Max, P, P>::row::<I>(row)
}

fn fold<M: Monoid, S: Element, P: Primitive>() -> Fold {
    let fold = Fold::of::<MonoidFold<M, S, P>, 1>(Kernel::of::<MonoidFold<M, P, P>, 2, 1>());
    Fold { regroups: S::STORED == P::DTYPE, ..fold }
}

pub(super) trait Monoid: 'static {
    /// Whether `combine` picks one operand, and takes extra steps so that a NaN wins.
    const PICKS: bool = false;

    fn identity<P: Primitive>() -> P;
    fn combine<I: Isa, P: Primitive>(a: P, b: P) -> P;

    #[inline(always)]
    fn absorb<I: Isa, P: Primitive>(total: P, element: P) -> P {
        Self::combine::<I, P>(total, element)
    }

    /// For a monoid that picks: whether `a` wins, if neither is NaN.
    fn prefers<P: Primitive>(_a: P, _b: P) -> bool {
        false
    }
}

macro_rules! monoids {
    ($($name:ident = $identity:ident, |$a:ident, $b:ident| $body:expr $(, prefers $prefers:expr)?;)+) => {$(
        pub(super) struct $name;

        impl Monoid for $name {
            #[inline(always)]
            fn identity<P: Primitive>() -> P {
                P::$identity
            }

            #[inline(always)]
            fn combine<I: Isa, P: Primitive>(a: P, b: P) -> P {
                let ($a, $b) = (Lane::<P, I>::new(a), Lane::<P, I>::new(b));
                $body.0
            }

            $(
                const PICKS: bool = true;

                #[inline(always)]
                fn prefers<P: Primitive>($a: P, $b: P) -> bool {
                    $prefers
                }
            )?
        }
    )+};
}

monoids! {
    Sum = ZERO, |a, b| a + b;
    Product = ONE, |a, b| a * b;
    Max = LOWEST, |a, b| a.max(b), prefers a > b;
    Min = HIGHEST, |a, b| a.min(b), prefers a < b;
}

struct Squares;

impl Monoid for Squares {
    #[inline(always)]
    fn identity<P: Primitive>() -> P {
        P::ZERO
    }

    #[inline(always)]
    fn combine<I: Isa, P: Primitive>(a: P, b: P) -> P {
        a.add(b)
    }

    #[inline(always)]
    fn absorb<I: Isa, P: Primitive>(total: P, element: P) -> P {
        Lane::<P, I>::new(element).mul_add(Lane::new(element), Lane::new(total)).0
    }
}

/// Folding in blocks of a row, and bands of rows, keeps every chain of roundings short.
const BLOCK: usize = 4096;
const BAND: usize = 16;

/// Combines elements stored as `S`, in `P`.
pub(super) struct MonoidFold<M, S, P>(PhantomData<(M, S, P)>);

impl<M: Monoid, S: Element, P: Primitive> MonoidFold<M, S, P> {
    const WATCHES_NAN: bool = M::PICKS && P::IS_FLOAT;

    #[inline(always)]
    fn step<I: Isa>([total]: [P; 1], element: S::Compute) -> [P; 1] {
        [M::absorb::<I, P>(total, element.convert())]
    }

    /// Picks in one instruction, which may lose a NaN. The sum beside it cannot, though infinities may also
    /// make it NaN; either way the fold is then done again with care.
    #[inline(always)]
    fn hasty_step([best, sum]: [P; 2], element: S::Compute) -> [P; 2] {
        let element = element.convert();
        [if M::prefers(best, element) { best } else { element }, sum.add(element)]
    }

    #[inline(always)]
    fn fold_block<I: Isa, const K: usize>(
        block: &[Unaligned<S>],
        start: [P; K],
        step: impl Fn([P; K], S::Compute) -> [P; K],
    ) -> [P; K] {
        if size_of::<P>() == 8 {
            fold_row::<I, S, P, K, 32>(block, start, step, M::combine::<I, P>)
        } else {
            fold_row::<I, S, P, K, 64>(block, start, step, M::combine::<I, P>)
        }
    }

    #[inline(always)]
    fn block<I: Isa>(block: &[Unaligned<S>]) -> P {
        if Self::WATCHES_NAN {
            let [best, sum] = Self::fold_block::<I, 2>(block, [M::identity(), P::ZERO], Self::hasty_step);
            if !sum.is_nan() {
                return best;
            }
        }
        Self::fold_block::<I, 1>(block, [M::identity()], Self::step::<I>)[0]
    }

    #[inline(always)]
    pub(super) fn row<I: Isa>(row: &[Unaligned<S>]) -> P {
        let mut total = M::identity();
        for block in row.chunks(BLOCK) {
            total = M::combine::<I, P>(total, Self::block::<I>(block));
        }
        total
    }

    #[inline(always)]
    fn band<I: Isa, const N: usize>(band: Columns<S, N>) -> [P; N] {
        if Self::WATCHES_NAN {
            let [best, sums] =
                band.fold::<I, P, 2>([M::identity(), P::ZERO], |state, element, _| Self::hasty_step(state, element));
            if !sums.iter().fold(false, |found, sum| found | sum.is_nan()) {
                return best;
            }
        }
        band.fold::<I, P, 1>([M::identity()], |state, element, _| Self::step::<I>(state, element))[0]
    }
}

impl<M: Monoid, S: Element, P: Primitive> Folding<1> for MonoidFold<M, S, P> {
    type In = S;
    type State = P;
    const SINGLE_PASS: bool = true;

    #[inline(always)]
    fn along<I: Isa>(row: &[Unaligned<S>], _: Positions) -> [P; 1] {
        [Self::row::<I>(row)]
    }

    #[inline(always)]
    fn across<I: Isa, const N: usize>(columns: Columns<S, N>, _: Positions) -> [[P; N]; 1] {
        let mut totals = [M::identity(); N];
        for first in (0..columns.rows()).step_by(BAND) {
            let band = Self::band::<I, N>(columns.band(first, BAND));
            for lane in 0..N {
                totals[lane] = M::combine::<I, P>(totals[lane], band[lane]);
            }
        }
        [totals]
    }
}

impl<M: Monoid, P: Primitive> Lanewise<2, 1> for MonoidFold<M, P, P> {
    type In = P;
    type Out = P;
    type Param = P;

    #[inline(always)]
    fn apply<I: Isa>([a, b]: [P; 2], _: [P; MAX_PARAMS]) -> [P; 1] {
        [M::combine::<I, P>(a, b)]
    }
}
