//! The number that formulas are written in: one lane of a vector.
//!
//! A formula is scalar, branch-free code. The compiler vectorises the loop around it.

use crate::array::{Float, Integer, Primitive};
use crate::simd::{Isa, Vector};
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Rem, Sub};

/// A `P` on instruction set `I`. It mixes with `f64` literals, which convert to `P` first.
#[derive(Clone, Copy)]
pub struct Lane<P, I>(pub P, PhantomData<I>);

/// Either value, both already computed, so that the choice becomes a vector blend.
#[inline(always)]
pub fn select<P, I>(condition: bool, yes: impl Into<Lane<P, I>>, no: impl Into<Lane<P, I>>) -> Lane<P, I> {
    let (yes, no) = (yes.into(), no.into());
    if condition { yes } else { no }
}

/// Defines one-expression methods that must inline into the kernels' loops.
macro_rules! methods {
    ($($(#[$meta:meta])* $visibility:vis fn $name:ident($($parameters:tt)*) -> $result:ty = $body:expr;)+) => {
        $($(#[$meta])* #[inline(always)] $visibility fn $name($($parameters)*) -> $result { $body })+
    };
}

impl<P: Primitive, I: Isa> Lane<P, I> {
    methods! {
        pub fn new(value: P) -> Self = Self(value, PhantomData);
        pub fn abs(self) -> Self = Self::new(self.0.abs());
        pub fn floor(self) -> Self = Self::new(self.0.floor());
        pub fn ceil(self) -> Self = Self::new(self.0.ceil());
        pub fn trunc(self) -> Self = Self::new(self.0.trunc());
        /// Halves go away from zero.
        pub fn round(self) -> Self = Self::new(self.0.round());
        pub fn round_ties_even(self) -> Self = Self::new(self.0.round_ties_even());
        pub fn square(self) -> Self = self * self;
        pub fn is_nan(self) -> bool = self.0.is_nan();
        pub fn is_infinite(self) -> bool = P::IS_FLOAT && self.0.abs() == P::HIGHEST;
        pub fn is_finite(self) -> bool = !P::IS_FLOAT || self.0.abs() < P::HIGHEST;
        /// NaN if either is.
        pub fn max(self, other: impl Into<Self>) -> Self = {
            let other = other.into();
            select((self > other) | self.is_nan(), self, other)
        };
        /// NaN if either is.
        pub fn min(self, other: impl Into<Self>) -> Self = {
            let other = other.into();
            select((self < other) | self.is_nan(), self, other)
        };
        /// One instruction, where `max` takes three. A NaN `self` stays.
        pub fn at_least(self, low: f64) -> Self = select(self < low, low, self);
        pub fn at_most(self, high: f64) -> Self = select(self > high, high, self);
        /// `|self - other|`, which for unsigned types is not `(self - other).abs()`.
        pub fn distance(self, other: Self) -> Self =
            if P::IS_FLOAT { (self - other).abs() } else { select(self > other, self - other, other - self) };
        /// `self * factor + addend`, rounded once on the instruction sets that can.
        pub fn mul_add(self, factor: impl Into<Self>, addend: impl Into<Self>) -> Self = {
            let (factor, addend) = (factor.into(), addend.into());
            if I::FMA { Self::new(self.0.fused_mul_add(factor.0, addend.0)) } else { self * factor + addend }
        };
    }

    #[inline(always)]
    pub fn convert<U: Primitive>(self) -> Lane<U, I> {
        Lane::new(self.0.convert())
    }

    /// The quotient, rounded down.
    #[inline(always)]
    pub fn floor_div(self, divisor: Self) -> Self {
        if P::IS_FLOAT {
            (self / divisor).floor()
        } else {
            self / divisor - Self::from(signs_differ(self % divisor, divisor))
        }
    }

    /// The remainder with the sign of the divisor.
    #[inline(always)]
    pub fn floor_mod(self, divisor: Self) -> Self {
        let rest = self % divisor;
        let signed_zero = select(divisor < 0.0, -0.0, 0.0);
        select(signs_differ(rest, divisor), rest + divisor, select(rest == 0.0, signed_zero, rest))
    }

    /// IEEE 754's remainder, of the quotient rounded to nearest and to even.
    #[inline(always)]
    pub fn nearest_remainder(self, divisor: Self) -> Self {
        if P::IS_FLOAT {
            return Self::from(libm::remainder(self.0.convert(), divisor.0.convert()));
        }
        let rest = self % divisor;
        let (below, above) = (rest.abs(), divisor.abs() - rest.abs());
        let odd = (self / divisor) % 2.0 != 0.0;
        // `above` is negative only if it is the magnitude of the lowest integer.
        let rounds_away = (above > 0.0) & ((below > above) | ((below == above) & odd));
        select(rounds_away, select(rest < 0.0, above, -above), rest)
    }
}

#[inline(always)]
fn signs_differ<P: Primitive, I: Isa>(rest: Lane<P, I>, divisor: Lane<P, I>) -> bool {
    (rest != 0.0) & ((rest < 0.0) != (divisor < 0.0))
}

/// Shifts by a count that is negative, or not below the width, move every bit out.
impl<P: Integer, I: Isa> Lane<P, I> {
    const BITS: u64 = 8 * size_of::<P>() as u64;

    #[inline(always)]
    pub fn shift_left(self, count: Self) -> Self {
        let count = count.0.convert::<u64>();
        let within = (count % Self::BITS) as u32;
        let shifted = if Self::BITS < 64 {
            (self.0.convert::<u32>() << within).convert()
        } else {
            (self.0.convert::<u64>() << within).convert()
        };
        select(count < Self::BITS, Self::new(shifted), 0.0)
    }

    /// The sign bit of a signed type repeats.
    #[inline(always)]
    pub fn shift_right(self, count: Self) -> Self {
        let count = count.0.convert::<u64>();
        let (within, sign) = ((count % Self::BITS) as u32, -Self::from(self < 0.0));
        let shifted = if Self::BITS < 64 {
            ((self ^ sign).0.convert::<u32>() >> within).convert()
        } else {
            ((self ^ sign).0.convert::<u64>() >> within).convert()
        };
        select(count < Self::BITS, Self::new(shifted), 0.0) ^ sign
    }

    /// For unsigned types, by any count.
    #[inline(always)]
    pub fn rotate_left(self, count: Self) -> Self {
        let last_bit = (Self::BITS - 1) as f64;
        self.shift_left(count & last_bit) | self.shift_right(-count & last_bit)
    }
}

impl<F: Float, I: Isa> Lane<F, I> {
    methods! {
        pub fn sqrt(self) -> Self = Self::new(self.0.sqrt());
        pub fn copysign(self, sign: Self) -> Self = Self::new(self.0.copysign(sign.0));
        /// `-self` if the sign bit of `sign` is set.
        pub fn times_sign_of(self, sign: Self) -> Self = self * Self::from(1.0).copysign(sign);
        /// Calls a function that cannot be vectorised, in `f64`.
        pub fn scalar(self, function: impl Fn(f64) -> f64) -> Self = Self::from(function(self.0.convert()));
    }
}

/// A register of one lane.
impl<P: Primitive, I: Isa> Vector<P> for Lane<P, I> {
    const LANES: usize = 1;

    methods! {
        fn splat(value: P) -> Self = Self::new(value);
        fn add(self, other: Self) -> Self = self + other;
        fn mul(self, other: Self) -> Self = self * other;
        fn div(self, other: Self) -> Self = self / other;
        fn max(self, other: Self) -> Self = Lane::max(self, other);
        fn if_beaten(self, challenger: Self, then: Self, otherwise: Self) -> Self =
            select((challenger <= self) | self.is_nan(), otherwise, then);
        fn alternate(self, _first: usize, _other: Self, _other_first: usize) -> Self = self;
        fn mul_add(self, factor: Self, addend: Self) -> Self = Lane::mul_add(self, factor, addend);
    }

    #[inline(always)]
    unsafe fn load(from: *const P) -> Self {
        // SAFETY: the caller vouches for the element.
        Self::new(unsafe { from.read_unaligned() })
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut P) {
        // SAFETY: as above.
        unsafe { to.write_unaligned(self.0) }
    }

    unsafe fn load_first(from: *const P, count: usize) -> Self {
        // SAFETY: as above, if the lane counts.
        if count > 0 { unsafe { Self::load(from) } } else { Self::new(P::ZERO) }
    }

    unsafe fn store_first(self, to: *mut P, count: usize) {
        if count > 0 {
            // SAFETY: as above.
            unsafe { self.store(to) }
        }
    }
}

impl<P: Primitive, I: Isa> From<f64> for Lane<P, I> {
    methods! { fn from(value: f64) -> Self = Self::new(P::from_f64(value)); }
}

impl<P: Primitive, I: Isa> From<bool> for Lane<P, I> {
    methods! { fn from(value: bool) -> Self = Self::new(if value { P::ONE } else { P::ZERO }); }
}

impl<P: Primitive, I: Isa> Neg for Lane<P, I> {
    type Output = Self;
    methods! { fn neg(self) -> Self = Self::new(self.0.neg()); }
}

macro_rules! operators {
    ($bound:ident: $($operator:ident $method:ident),+) => {$(
        impl<P: $bound, I: Isa, Right: Into<Lane<P, I>>> $operator<Right> for Lane<P, I> {
            type Output = Self;
            methods! { fn $method(self, right: Right) -> Self = Self::new(self.0.$method(right.into().0)); }
        }

        impl<P: $bound, I: Isa> $operator<Lane<P, I>> for f64 {
            type Output = Lane<P, I>;
            methods! { fn $method(self, right: Lane<P, I>) -> Lane<P, I> = $operator::$method(Lane::from(self), right); }
        }
    )+};
}

operators!(Primitive: Add add, Sub sub, Mul mul, Div div, Rem rem);
operators!(Integer: BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<P: Primitive, I: Isa, Right: Into<Self> + Copy> PartialEq<Right> for Lane<P, I> {
    methods! { fn eq(&self, right: &Right) -> bool = self.0 == (*right).into().0; }
}

impl<P: Primitive, I: Isa, Right: Into<Self> + Copy> PartialOrd<Right> for Lane<P, I> {
    methods! {
        fn partial_cmp(&self, right: &Right) -> Option<Ordering> = self.0.partial_cmp(&(*right).into().0);
        fn lt(&self, right: &Right) -> bool = self.0 < (*right).into().0;
        fn le(&self, right: &Right) -> bool = self.0 <= (*right).into().0;
        fn gt(&self, right: &Right) -> bool = self.0 > (*right).into().0;
        fn ge(&self, right: &Right) -> bool = self.0 >= (*right).into().0;
    }
}
