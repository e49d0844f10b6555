//! Between real numbers and codes. A float that is stored as an integer saturates, so no formula here has to.

use crate::array::{DType, Float, Primitive};
use crate::kernels::formula::formulas;
use crate::kernels::map::Lanewise;
use crate::kernels::{Kernel, Lane, MAX_PARAMS, select};
use crate::simd::Isa;

/// Where a real number lies among the codes, before rounding. NaN counts as zero.
#[inline(always)]
pub fn place<F: Float, I: Isa>(real: Lane<F, I>, scale: Lane<F, I>, offset: Lane<F, I>) -> Lane<F, I> {
    select(real.is_nan(), offset, real / scale + offset)
}

#[inline(always)]
pub fn real<F: Float, I: Isa>(code: Lane<F, I>, scale: Lane<F, I>, offset: Lane<F, I>) -> Lane<F, I> {
    (code - offset) * scale
}

formulas! {
    pub QUANTISE: reals = |x, scale, offset| place(x, scale, offset).round_ties_even();
    pub DEQUANTISE: reals = |code, scale, offset| real(code, scale, offset);
    pub CENTRE: reals = |code, offset| code - offset;
}

/// [`QUANTISE`] from `f32` straight to bytes, with the scale and the offset as parameters.
pub fn quantise_to_bytes(codes: DType) -> Option<Kernel> {
    match codes {
        DType::I8 => Some(Kernel::of::<Quantise<i8>, 1, 1>()),
        DType::U8 => Some(Kernel::of::<Quantise<u8>, 1, 1>()),
        _ => None,
    }
}

/// The same for [`DEQUANTISE`].
pub fn dequantise_from_bytes(codes: DType) -> Option<Kernel> {
    match codes {
        DType::I8 => Some(Kernel::of::<Dequantise<i8>, 1, 1>()),
        DType::U8 => Some(Kernel::of::<Dequantise<u8>, 1, 1>()),
        _ => None,
    }
}

struct Quantise<Code>(Code);

impl<Code: Primitive> Lanewise<1, 1> for Quantise<Code> {
    type In = f32;
    type Out = Code;
    type Param = f32;

    #[inline(always)]
    fn apply<I: Isa>([x]: [f32; 1], [scale, offset, ..]: [f32; MAX_PARAMS]) -> [Code; 1] {
        /// Adding this rounds to even, and leaves the integer in the low bits.
        const SHIFTER: f32 = (3 << 22) as f32;
        let place = place::<f32, I>(Lane::new(x), Lane::new(scale), Lane::new(offset));
        let within = place.at_least(Code::LOWEST.convert()).at_most(Code::HIGHEST.convert());
        [(within.0 + SHIFTER).to_bits().convert()]
    }
}

struct Dequantise<Code>(Code);

impl<Code: Primitive> Lanewise<1, 1> for Dequantise<Code> {
    type In = Code;
    type Out = f32;
    type Param = f32;

    #[inline(always)]
    fn apply<I: Isa>([code]: [Code; 1], [scale, offset, ..]: [f32; MAX_PARAMS]) -> [f32; 1] {
        [real::<f32, I>(Lane::new(code.convert()), Lane::new(scale), Lane::new(offset)).0]
    }
}

/// `code - origin`, wrapping, in `P`.
pub fn shift<P: Primitive>() -> Kernel {
    Kernel::of::<Shift<P>, 2, 1>()
}

struct Shift<P>(P);

impl<P: Primitive> Lanewise<2, 1> for Shift<P> {
    type In = P;
    type Out = P;
    type Param = P;

    #[inline(always)]
    fn apply<I: Isa>([code, origin]: [P; 2], _: [P; MAX_PARAMS]) -> [P; 1] {
        [code.sub(origin)]
    }
}
