//! Declares elementwise functions: the arithmetic, once, and the types to compile it for.

use super::Kernel;
use crate::array::DType;

/// An elementwise function for all dtypes.
#[derive(Clone, Copy)]
pub struct Formula {
    /// The kernel for operands of a numeric or bool dtype. It may compute in another.
    pub kernel: fn(DType) -> Kernel,
    /// The names of the constants that it takes, in order.
    pub params: &'static [&'static str],
}

/// Declares [`Formula`] constants, each as
///
/// ```text
/// NAME: types[, cost][ -> results] = |inputs[; parameters]| body[, else fallback][, within bound => |x| shortcut];
/// ```
///
/// The body is written in [`Lane`](super::Lane)s, whose primitive type is `P`.
///
/// | `types` | Computes in |
/// |---|---|
/// | `numbers` | the operands' own type; `f32` for half types, `u8` for bool |
/// | `commonest` | the same, with the conversion of half types fused into the loop |
/// | `truths` | as `numbers`, with the conversion of bools fused into the loop |
/// | `integers` | the operands' own type, or `i64` for floats |
/// | `bits` | the unsigned type of the operands' size, as which the caller should view them |
/// | `reals` | `f32` for it and the half types, otherwise `f64` |
/// | `doubles`, `longs` | always `f64`, always `i64` |
///
/// `cost` is a [`Cost`](super::Cost), `Trivial` by default. `results` is `bool`; or `f64`, which the
/// parameters then are too; or a count, for a body that gives an array.
/// A `fallback` is a scalar function that redoes the lanes where the body gave NaN. A `shortcut` gives the
/// body's bits in fewer steps, and is taken where a whole chunk has `|x| ≤ bound`.
macro_rules! formulas {
    ($($(#[$doc:meta])* $visibility:vis $name:ident: $types:ident $(, $cost:ident)? $(-> $results:tt)? =
        |$($input:ident),+ $(; $($param:ident),+)?| $body:expr $(, else $fallback:expr)?
        $(, within $bound:expr => |$near:ident| $shortcut:expr)?;)+) => {$(
        $(#[$doc])*
        $visibility const $name: $crate::kernels::formula::Formula = {
            use $crate::kernels::{Kernel, Lane, MAX_PARAMS, element::*, formula::formulas, map::Lanewise};
            use $crate::{array::*, simd::Isa};

            const IN: usize = [$(stringify!($input)),+].len();
            const OUT: usize = formulas!(@count $($results)?);
            struct Body<S>(S);

            formulas!(@bound $types, Bound);
            impl<S: Element<Compute = P>, P: Bound> Lanewise<IN, OUT> for Body<S> {
                type In = S;
                type Out = formulas!(@element S $($results)?);
                type Param = formulas!(@param P $($results)?);
                $(const COST: $crate::kernels::Cost = $crate::kernels::Cost::$cost;)?
                $(const FALLBACK: Option<fn(f64) -> f64> = Some($fallback);)?

                #[inline(always)]
                fn apply<I: Isa>([$($input),+]: [P; IN], [$($($param,)+)? ..]: [Self::Param; MAX_PARAMS]) -> [<Self::Out as Element>::Compute; OUT] {
                    $(let $input = Lane::<P, I>::new($input);)+
                    $($(let $param = Lane::<Self::Param, I>::new($param);)+)?
                    formulas!(@unwrap $body, P, I $(, $results)?)
                }

                $(
                    const SHORTCUT_BOUND: Option<f64> = Some($bound);

                    #[inline(always)]
                    fn shortcut<I: Isa>([$near]: [P; 1], _: [P; MAX_PARAMS]) -> [P; 1] {
                        let $near = Lane::<P, I>::new($near);
                        [$shortcut.0]
                    }
                )?
            }

            $crate::kernels::formula::Formula {
                kernel: |_dtype| formulas!(@compile $types, _dtype, S => Kernel::of::<Body<S>, IN, OUT>()),
                params: &[$($(stringify!($param)),+)?],
            }
        };
    )+};

    (@count $(bool)?) => { 1 };
    (@count f64) => { 1 };
    (@count $count:literal) => { $count };

    (@element $S:ident bool) => { Bool };
    (@element $S:ident f64) => { f64 };
    (@element $S:ident $($count:literal)?) => { $S };

    (@param $P:ident f64) => { f64 };
    (@param $P:ident $($results:tt)?) => { $P };

    (@unwrap $body:expr, $P:ident, $I:ident, f64) => { formulas!(@unwrap $body, f64, $I) };
    (@unwrap $body:expr, $P:ident, $I:ident) => {{ let result: Lane<$P, $I> = $body; [result.0] }};
    (@unwrap $body:expr, $P:ident, $I:ident, bool) => {{ let result: bool = $body; [u8::from(result)] }};
    (@unwrap $body:expr, $P:ident, $I:ident, $count:literal) => {{
        let results: [Lane<$P, $I>; $count] = $body;
        map_lanes(results, $P::ZERO, |result| result.0)
    }};

    (@bound numbers, $Bound:ident) => { use Primitive as $Bound; };
    (@bound commonest, $Bound:ident) => { use Primitive as $Bound; };
    (@bound truths, $Bound:ident) => { use Primitive as $Bound; };
    (@bound integers, $Bound:ident) => { use Integer as $Bound; };
    (@bound bits, $Bound:ident) => { use Integer as $Bound; };
    (@bound longs, $Bound:ident) => { use Integer as $Bound; };
    (@bound reals, $Bound:ident) => { use Float as $Bound; };
    (@bound doubles, $Bound:ident) => { use Float as $Bound; };

    (@compile numbers, $dtype:ident, $S:ident => $kernel:expr) => { with_primitive!($dtype, $S => $kernel) };
    (@compile reals, $dtype:ident, $S:ident => $kernel:expr) => { with_float!($dtype, $S => $kernel) };
    (@compile doubles, $dtype:ident, $S:ident => $kernel:expr) => {{ type $S = f64; $kernel }};
    (@compile longs, $dtype:ident, $S:ident => $kernel:expr) => {{ type $S = i64; $kernel }};
    (@compile commonest, $dtype:ident, $S:ident => $kernel:expr) => {
        with_types!($dtype, $S => $kernel; F16: f16, BF16: bf16, F32: f32, F64: f64,
            I8: i8, I16: i16, I32: i32, I64: i64, Bool | U8: u8, U16: u16, U32: u32, U64: u64)
    };
    (@compile truths, $dtype:ident, $S:ident => $kernel:expr) => {
        with_types!($dtype, $S => $kernel; Bool: Bool, F16 | BF16 | F32: f32, F64: f64,
            I8: i8, I16: i16, I32: i32, I64: i64, U8: u8, U16: u16, U32: u32, U64: u64)
    };
    (@compile bits, $dtype:ident, $S:ident => $kernel:expr) => {
        with_types!($dtype, $S => $kernel;
            Bool | I8 | U8: u8, F16 | BF16 | I16 | U16: u16, F32 | I32 | U32: u32, F64 | I64 | U64: u64)
    };
    (@compile integers, $dtype:ident, $S:ident => $kernel:expr) => {
        with_types!($dtype, $S => $kernel; F16 | BF16 | F32 | F64 | I64: i64,
            I8: i8, I16: i16, I32: i32, Bool | U8: u8, U16: u16, U32: u32, U64: u64)
    };
}

pub(crate) use formulas;
