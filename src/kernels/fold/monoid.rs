//! Folds whose state is one number: sum, product, maximum and minimum.

use super::lanes::{Columns, fold_row};
use super::{Fold, Folding, Positions};
use crate::array::{DType, Primitive};
use crate::kernels::element::{Bool, Element, Unaligned, bf16, f16, with_primitive};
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
    Combine::<Sum, P, P>::row::<I>(row)
}

#[inline(always)]
pub fn max_of<I: Isa, P: Primitive>(row: &[Unaligned<P>]) -> P {
    Combine::<Max, P, P>::row::<I>(row)
}

fn fold<M: Monoid, S: Element, P: Primitive>() -> Fold {
    Fold::of::<Combine<M, S, P>, 1>(Kernel::of::<Combine<M, P, P>, 2, 1>())
}

pub(super) trait Monoid: 'static {
    fn identity<P: Primitive>() -> P;
    fn combine<I: Isa, P: Primitive>(a: P, b: P) -> P;
}

macro_rules! monoids {
    ($($name:ident = $identity:ident, |$a:ident, $b:ident| $body:expr;)+) => {$(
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
        }
    )+};
}

monoids! {
    Sum = ZERO, |a, b| a + b;
    Product = ONE, |a, b| a * b;
    Max = LOWEST, |a, b| a.max(b);
    Min = HIGHEST, |a, b| a.min(b);
}

/// Combines elements stored as `S`, in `P`.
pub(super) struct Combine<M, S, P>(PhantomData<(M, S, P)>);

impl<M: Monoid, S: Element, P: Primitive> Combine<M, S, P> {
    #[inline(always)]
    pub(super) fn row<I: Isa>(row: &[Unaligned<S>]) -> P {
        let step = |[total]: [P; 1], element: S::Compute| [M::combine::<I, P>(total, element.convert())];
        if size_of::<P>() == 8 {
            fold_row::<I, S, P, 1, 32>(row, M::identity(), step, M::combine::<I, P>)[0]
        } else {
            fold_row::<I, S, P, 1, 64>(row, M::identity(), step, M::combine::<I, P>)[0]
        }
    }
}

impl<M: Monoid, S: Element, P: Primitive> Folding<1> for Combine<M, S, P> {
    type In = S;
    type State = P;

    #[inline(always)]
    fn along<I: Isa>(row: &[Unaligned<S>], _: Positions) -> [P; 1] {
        [Self::row::<I>(row)]
    }

    #[inline(always)]
    fn across<I: Isa, const N: usize>(columns: Columns<S, N>, _: Positions) -> [[P; N]; 1] {
        // Folding in bands keeps every chain of roundings short.
        const BAND: usize = 16;
        let step = |[total]: [P; 1], element: S::Compute, _| [M::combine::<I, P>(total, element.convert())];
        let [mut totals] = columns.band(0, BAND).fold::<I, P, 1>(M::identity(), step);
        for first in (BAND..columns.rows()).step_by(BAND) {
            let [band] = columns.band(first, BAND).fold::<I, P, 1>(M::identity(), step);
            for lane in 0..N {
                totals[lane] = M::combine::<I, P>(totals[lane], band[lane]);
            }
        }
        [totals]
    }
}

impl<M: Monoid, P: Primitive> Lanewise<2, 1> for Combine<M, P, P> {
    type In = P;
    type Out = P;
    type Param = P;

    #[inline(always)]
    fn apply<I: Isa>([a, b]: [P; 2], _: [P; MAX_PARAMS]) -> [P; 1] {
        [M::combine::<I, P>(a, b)]
    }
}
