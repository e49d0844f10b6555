//! The ten machine types that arithmetic happens in, behind one interface that never traps.

use super::DType;
use std::ops::{BitAnd, BitOr, BitXor};

/// Integers wrap, and their division by zero gives 0. Floats follow IEEE 754.
pub trait Primitive: Copy + Default + PartialOrd + Send + Sync + 'static {
    const DTYPE: DType;
    const IS_FLOAT: bool = Self::DTYPE.is_float();
    const ZERO: Self;
    const ONE: Self;
    const LOWEST: Self;
    const HIGHEST: Self;

    fn from_i64(value: i64) -> Self;
    fn from_u64(value: u64) -> Self;
    /// Integers truncate and saturate; NaN gives 0.
    fn from_f32(value: f32) -> Self;
    fn from_f64(value: f64) -> Self;
    fn convert<U: Primitive>(self) -> U;

    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    /// The remainder with the sign of `self`.
    fn rem(self, other: Self) -> Self;
    fn neg(self) -> Self;
    fn abs(self) -> Self;
    fn pow(self, exponent: Self) -> Self;
    /// `self * factor + addend`, rounded once. Slow without a hardware instruction.
    fn fused_mul_add(self, factor: Self, addend: Self) -> Self;

    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn trunc(self) -> Self;
    fn round(self) -> Self;
    fn round_ties_even(self) -> Self;

    #[inline(always)]
    fn is_nan(self) -> bool {
        #[expect(clippy::eq_op, reason = "the definition of NaN")]
        let unordered = self != self;
        unordered
    }
}

pub trait Integer: Primitive + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> {}

/// The bit-level steps that the maths kernels share between `f32` and `f64`.
pub trait Float: Primitive {
    const IS_DOUBLE: bool = size_of::<Self>() == 8;
    const MIN_POSITIVE: Self;
    const MANTISSA_BITS: u32;
    const BIAS: u32;

    fn sqrt(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    /// The float whose sign and exponent fields are the bits of `self` from `lowest` upwards.
    fn low_bits_as_exponent(self, lowest: u32) -> Self;
    /// The floats whose bits are the sum and the difference of the operands' bits.
    fn add_bits(self, other: Self) -> Self;
    fn sub_bits(self, other: Self) -> Self;
    /// `(m, e)` with `self = m·2^e` and `√½ ≤ m < √2`, for a positive normal number.
    fn split_exponent(self) -> (Self, Self);
}

/// Rust's saturating cast, in a form that vectorises.
macro_rules! saturating_cast {
    ($value:ident: $float:ty => $integer:ty) => {{
        let (low, limit) = (<$integer>::MIN as $float, (<$integer>::MAX / 2 + 1) as $float * 2.0);
        let raised = if $value < low { low } else { $value };
        let inside = if raised < limit { raised } else { 0.0 };
        // SAFETY: `inside` is not NaN, and lies from the type's minimum to below its maximum plus one.
        let truncated = unsafe { inside.to_int_unchecked::<$integer>() };
        if $value >= limit { <$integer>::MAX } else { truncated }
    }};
}

/// Defines one-expression methods that must inline into the kernels' loops.
macro_rules! inline {
    ($(fn $name:ident $(<$generic:ident>)? ($($parameters:tt)*) -> $result:ty = $body:expr;)+) => {
        $(#[inline(always)] fn $name $(<$generic: Primitive>)? ($($parameters)*) -> $result { $body })+
    };
}

macro_rules! integers {
    ($($t:ident $dtype:ident $from_wide:ident,)+) => {$(
        impl Integer for $t {}

        impl Primitive for $t {
            const DTYPE: DType = DType::$dtype;
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const LOWEST: Self = $t::MIN;
            const HIGHEST: Self = $t::MAX;

            inline! {
                fn from_i64(value: i64) -> Self = value as $t;
                fn from_u64(value: u64) -> Self = value as $t;
                fn from_f32(value: f32) -> Self = saturating_cast!(value: f32 => $t);
                fn from_f64(value: f64) -> Self = saturating_cast!(value: f64 => $t);
                fn convert<U>(self) -> U = U::$from_wide(self.into());
                fn add(self, other: Self) -> Self = self.wrapping_add(other);
                fn sub(self, other: Self) -> Self = self.wrapping_sub(other);
                fn mul(self, other: Self) -> Self = self.wrapping_mul(other);
                fn div(self, other: Self) -> Self = if other == 0 { 0 } else { self.wrapping_div(other) };
                fn rem(self, other: Self) -> Self = self.checked_rem(other).unwrap_or(0);
                fn neg(self) -> Self = self.wrapping_neg();
                fn abs(self) -> Self = self.abs_diff(0) as $t;
                fn pow(self, exponent: Self) -> Self = integer_power(self, exponent);
                fn fused_mul_add(self, factor: Self, addend: Self) -> Self = self.mul(factor).add(addend);
                fn floor(self) -> Self = self;
                fn ceil(self) -> Self = self;
                fn trunc(self) -> Self = self;
                fn round(self) -> Self = self;
                fn round_ties_even(self) -> Self = self;
            }
        }
    )+};
}

integers! {
    i8 I8 from_i64, i16 I16 from_i64, i32 I32 from_i64, i64 I64 from_i64,
    u8 U8 from_u64, u16 U16 from_u64, u32 U32 from_u64, u64 U64 from_u64,
}

fn integer_power<P: Primitive>(mut base: P, exponent: P) -> P {
    if exponent < P::ZERO && base.abs() != P::ONE {
        return P::ZERO;
    }
    let (mut bits, mut power) = (exponent.convert::<u64>(), P::ONE);
    while bits != 0 {
        if bits & 1 == 1 {
            power = power.mul(base);
        }
        base = base.mul(base);
        bits >>= 1;
    }
    power
}

macro_rules! floats {
    ($($t:ident $dtype:ident $from_self:ident $bits:ident,)+) => {$(
        impl Primitive for $t {
            const DTYPE: DType = DType::$dtype;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const LOWEST: Self = $t::NEG_INFINITY;
            const HIGHEST: Self = $t::INFINITY;

            inline! {
                fn from_i64(value: i64) -> Self = value as $t;
                fn from_u64(value: u64) -> Self = value as $t;
                fn from_f32(value: f32) -> Self = value as $t;
                fn from_f64(value: f64) -> Self = value as $t;
                fn convert<U>(self) -> U = U::$from_self(self);
                fn add(self, other: Self) -> Self = self + other;
                fn sub(self, other: Self) -> Self = self - other;
                fn mul(self, other: Self) -> Self = self * other;
                fn div(self, other: Self) -> Self = self / other;
                fn rem(self, other: Self) -> Self = self % other;
                fn neg(self) -> Self = -self;
                fn abs(self) -> Self = $t::abs(self);
                fn pow(self, exponent: Self) -> Self = if exponent == 2.0 { self * self } else { self.powf(exponent) };
                fn fused_mul_add(self, factor: Self, addend: Self) -> Self = self.mul_add(factor, addend);
                fn floor(self) -> Self = $t::floor(self);
                fn ceil(self) -> Self = $t::ceil(self);
                fn trunc(self) -> Self = $t::trunc(self);
                fn round(self) -> Self = $t::round(self);
                fn round_ties_even(self) -> Self = $t::round_ties_even(self);
            }
        }

        impl Float for $t {
            const MIN_POSITIVE: Self = $t::MIN_POSITIVE;
            const MANTISSA_BITS: u32 = $t::MANTISSA_DIGITS - 1;
            const BIAS: u32 = $t::MAX_EXP as u32 - 1;

            inline! {
                fn sqrt(self) -> Self = $t::sqrt(self);
                fn copysign(self, sign: Self) -> Self = $t::copysign(self, sign);
                fn low_bits_as_exponent(self, lowest: u32) -> Self =
                    $t::from_bits(self.to_bits() >> lowest << Self::MANTISSA_BITS);
                fn add_bits(self, other: Self) -> Self = $t::from_bits(self.to_bits().wrapping_add(other.to_bits()));
                fn sub_bits(self, other: Self) -> Self = $t::from_bits(self.to_bits().wrapping_sub(other.to_bits()));
            }

            #[inline(always)]
            fn split_exponent(self) -> (Self, Self) {
                let (low, unit) = (std::$t::consts::FRAC_1_SQRT_2.to_bits(), (1 as $bits) << Self::MANTISSA_BITS);
                // Moves the step of the exponent field from 1 down to √½.
                let shifted = self.to_bits().wrapping_add($t::to_bits(1.0) - low);
                // Or-ing the field into a power of two converts it without an integer conversion.
                let exponent = $t::from_bits((unit as $t).to_bits() | shifted >> Self::MANTISSA_BITS);
                ($t::from_bits(shifted % unit + low), exponent - (unit as $t + Self::BIAS as $t))
            }
        }
    )+};
}

floats! { f32 F32 from_f32 u32, f64 F64 from_f64 u64, }

/// The greatest number that divides both.
#[inline(never)]
pub fn common_divisor<N: Copy + Default + PartialEq + std::ops::Rem<Output = N>>(mut divisor: N, mut rest: N) -> N {
    while rest != N::default() {
        (divisor, rest) = (rest, divisor % rest);
    }
    divisor
}
