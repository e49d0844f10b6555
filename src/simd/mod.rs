//! One binary for every CPU: a routine is written once, compiled per instruction set, and picked at run time.

pub mod dot;
mod float_mode;
pub mod keys;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use crate::array::Primitive;
pub use float_mode::FloatMode;
use half::f16;
pub use portable::Portable;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub const CACHE_LINE: usize = 64;

/// An instruction set. Its implementors are private, and only [`compile`] names them, after checking the CPU.
pub trait Isa: Copy + 'static {
    /// Whether multiply-add rounds once. All the sets where it does give the same bits.
    const FMA: bool;
    const REGISTERS: usize;

    type F32: Vector<f32>;
    type F64: Vector<f64>;
    type Zip1: Zip;
    type Zip2: Zip;
    type Zip4: Zip;
    type Zip8: Zip;

    #[inline(always)]
    fn widen_f16(halves: [f16; 16]) -> [f32; 16] {
        halves.map(f16::to_f32)
    }

    #[inline(always)]
    fn narrow_f16(values: [f32; 16]) -> [f16; 16] {
        values.map(f16::from_f32)
    }

    /// Copies a cache line, bypassing the cache where the CPU can. Call [`finish_streaming`] afterwards.
    ///
    /// # Safety
    /// Both pointers must be valid for 64 bytes, and `to` must be aligned to 64.
    #[inline(always)]
    unsafe fn stream_line(from: *const u8, to: *mut u8) {
        // SAFETY: as the caller promises.
        unsafe { to.copy_from_nonoverlapping(from, 64) }
    }
}

/// The instruction set that every other includes.
#[cfg(target_arch = "x86_64")]
pub type Baseline = x86::Sse2;
#[cfg(not(target_arch = "x86_64"))]
pub type Baseline = portable::Generic;

/// One register of numbers, for the kernels that must decide what stays in registers.
///
/// Pointers must be valid for the lanes that they cover, but need not be aligned.
pub trait Vector<P: Primitive>: Copy {
    const LANES: usize;

    fn splat(value: P) -> Self;
    fn add(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    /// `other` unless `self` is greater, and NaN if either is.
    fn max(self, other: Self) -> Self;
    /// `then` where `challenger` is greater than `self`, or is NaN while `self` is not. The chosen bits are kept.
    fn if_beaten(self, challenger: Self, then: Self, otherwise: Self) -> Self;
    /// Every other lane of `self` from lane `first`, and then of `other` from `other_first`. Each is 0 or 1.
    fn alternate(self, first: usize, other: Self, other_first: usize) -> Self;
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    unsafe fn load(from: *const P) -> Self;
    unsafe fn store(self, to: *mut P);
    /// Touches only the first `count` lanes, at most `LANES`; the rest are zero.
    unsafe fn load_first(from: *const P, count: usize) -> Self;
    unsafe fn store_first(self, to: *mut P, count: usize);
}

/// A primitive, and its register on each instruction set.
pub trait Vectored: Primitive {
    type Register<I: Isa>: Vector<Self>;
}

macro_rules! registers {
    ($($($primitive:ty),+ => $register:ty;)+) => {$($(
        impl Vectored for $primitive {
            type Register<I: Isa> = $register;
        }
    )+)+};
}

registers! {
    f32 => I::F32;
    f64 => I::F64;
    i8, u8, i16, u16 => Portable<Self, 16>;
    i32, u32 => Portable<Self, 8>;
    i64, u64 => Portable<Self, 4>;
}

/// One register of opaque elements that can be interleaved with another. Any bits are a valid value.
pub trait Zip: Copy {
    /// The elements of the operands alternately: their first halves, then their second halves.
    fn zip(self, other: Self) -> (Self, Self);
}

/// A loop to compile for each instruction set. `run` and all that it calls must be `#[inline(always)]`.
pub trait Routine<Args: ?Sized> {
    /// # Safety
    /// As the type of the arguments documents.
    unsafe fn run<I: Isa>(args: &Args);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// SSE2 on x86-64, NEON on AArch64.
    Baseline = 1,
    Avx2 = 2,
    Avx512 = 3,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Baseline, Self::Avx2, Self::Avx512];

    /// The best level that this CPU has.
    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        return x86::detect();
        #[cfg(not(target_arch = "x86_64"))]
        Self::Baseline
    }

    /// The level in use: the CPU's best, capped by `NDOPS_CPU`.
    #[inline]
    pub fn current() -> Self {
        static CHOSEN: AtomicU8 = AtomicU8::new(0);

        #[cold]
        fn choose() -> Level {
            let wanted = std::env::var("NDOPS_CPU").unwrap_or_default();
            let cap =
                Level::ALL.into_iter().find(|level| level.name().to_bytes().eq_ignore_ascii_case(wanted.as_bytes()));
            let level = Level::detect().min(cap.unwrap_or(Level::Avx512));
            CHOSEN.store(level as u8, Relaxed);
            level
        }

        match CHOSEN.load(Relaxed) {
            0 => choose(),
            1 => Self::Baseline,
            2 => Self::Avx2,
            _ => Self::Avx512,
        }
    }

    pub fn name(self) -> &'static std::ffi::CStr {
        match self {
            Self::Baseline if cfg!(target_arch = "aarch64") => c"neon",
            Self::Baseline => c"baseline",
            Self::Avx2 => c"avx2",
            Self::Avx512 => c"avx512",
        }
    }
}

/// `R` as compiled for the level in use.
#[inline]
pub fn compile<R: Routine<Args>, Args: ?Sized>() -> unsafe fn(&Args) {
    #[cfg(target_arch = "x86_64")]
    return x86::compile::<R, Args>(Level::current());
    #[cfg(not(target_arch = "x86_64"))]
    R::run::<portable::Generic>
}

/// For a routine that gains nothing from wider registers, and so need be built only once.
#[inline]
pub fn compile_for_baseline<R: Routine<Args>, Args: ?Sized>() -> unsafe fn(&Args) {
    #[cfg(target_arch = "x86_64")]
    return x86::compile_for_baseline::<R, Args>();
    #[cfg(not(target_arch = "x86_64"))]
    R::run::<Baseline>
}

/// Makes this thread's streamed lines visible before its later writes.
#[inline]
pub fn finish_streaming() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}

/// Hints that a cache line will be read soon. Any address is harmless.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}
