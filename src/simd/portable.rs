//! Registers as plain arrays, which the compiler maps to whatever the target has.

use super::{Vector, Zip};
use crate::array::Primitive;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Portable<P, const N: usize>([P; N]);

impl<P: Primitive, const N: usize> Vector<P> for Portable<P, N> {
    const LANES: usize = N;

    #[inline(always)]
    fn splat(value: P) -> Self {
        Self([value; N])
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].add(other.0[lane])))
    }

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].div(other.0[lane])))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        let max = |own: P, other: P| if (own > other) | own.is_nan() { own } else { other };
        Self(std::array::from_fn(|lane| max(self.0[lane], other.0[lane])))
    }

    #[inline(always)]
    fn if_beaten(self, challenger: Self, then: Self, mut otherwise: Self) -> Self {
        for lane in 0..N {
            let holds = (challenger.0[lane] <= self.0[lane]) | self.0[lane].is_nan();
            otherwise.0[lane] = if holds { otherwise.0[lane] } else { then.0[lane] };
        }
        otherwise
    }

    #[inline(always)]
    fn alternate(self, first: usize, other: Self, other_first: usize) -> Self {
        let pick =
            |lane: usize| if 2 * lane < N { self.0[2 * lane + first] } else { other.0[2 * lane + other_first - N] };
        Self(std::array::from_fn(pick))
    }

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].mul(other.0[lane])))
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(std::array::from_fn(|lane| {
            let (a, b, c) = (self.0[lane], factor.0[lane], addend.0[lane]);
            if cfg!(target_arch = "aarch64") { a.fused_mul_add(b, c) } else { a.mul(b).add(c) }
        }))
    }

    #[inline(always)]
    unsafe fn load(from: *const P) -> Self {
        // SAFETY: the caller vouches for `N` elements.
        unsafe { from.cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut P) {
        // SAFETY: the caller vouches for `N` elements.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }

    #[inline(always)]
    unsafe fn load_first(from: *const P, count: usize) -> Self {
        // SAFETY: the caller vouches for `count` elements.
        let read = |lane: usize| unsafe { from.add(lane).read_unaligned() };
        Self(std::array::from_fn(|lane| if lane < count { read(lane) } else { P::ZERO }))
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut P, count: usize) {
        for (lane, value) in self.0.into_iter().enumerate().take(count) {
            // SAFETY: the caller vouches for `count` elements.
            unsafe { to.add(lane).write_unaligned(value) }
        }
    }
}

impl<P: Primitive, const N: usize> Zip for Portable<P, N> {
    #[inline(always)]
    fn zip(self, other: Self) -> (Self, Self) {
        let half = |first: usize| Self(std::array::from_fn(|lane| [self, other][lane % 2].0[first + lane / 2]));
        (half(0), half(N / 2))
    }
}

/// Any target without a module of its own; NEON on AArch64.
#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy)]
pub struct Generic;

#[cfg(not(target_arch = "x86_64"))]
impl super::Isa for Generic {
    const FMA: bool = cfg!(target_arch = "aarch64");
    const REGISTERS: usize = 32;

    type F32 = Portable<f32, 4>;
    type F64 = Portable<f64, 2>;
    type Zip1 = Portable<u8, 16>;
    type Zip2 = Portable<u16, 8>;
    type Zip4 = Portable<u32, 4>;
    type Zip8 = Portable<u64, 2>;
}
