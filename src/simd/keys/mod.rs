//! Registers of integer sort keys, on the instruction sets that can shuffle them at will.
//!
//! Only [`compile`], which has checked the CPU, may name the register types that [`Key`] lists.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;

use crate::array::Integer;
use std::ops::{Shl, Shr};

/// A signed integer whose order is that of the element it stands for.
pub trait Key: Integer + Ord + Shl<Output = Self> + Shr<Output = Self> {
    #[cfg(target_arch = "x86_64")]
    type Avx2: Keys<Self>;
    #[cfg(target_arch = "x86_64")]
    type Avx512: Keys<Self>;
}

impl Key for i32 {
    #[cfg(target_arch = "x86_64")]
    type Avx2 = avx2::Ymm<i32>;
    #[cfg(target_arch = "x86_64")]
    type Avx512 = avx512::I32x16;
}

impl Key for i64 {
    #[cfg(target_arch = "x86_64")]
    type Avx2 = avx2::Ymm<i64>;
    #[cfg(target_arch = "x86_64")]
    type Avx512 = avx512::I64x8;
}

/// One register of keys. Pointers must be valid for the lanes that they cover.
pub trait Keys<K>: Copy {
    const LANES: usize;

    fn splat(key: K) -> Self;
    unsafe fn load(from: *const K) -> Self;
    unsafe fn store(self, to: *mut K);
    /// Touches only the first `count` lanes, at most `LANES`; the rest hold the highest key.
    unsafe fn load_first(from: *const K, count: usize) -> Self;
    unsafe fn store_first(self, to: *mut K, count: usize);

    /// The lesser and the greater key of each lane.
    fn order(self, other: Self) -> (Self, Self);
    /// Lane `i` of the result is lane `i ^ pattern`.
    fn swap_lanes(self, pattern: usize) -> Self;
    /// `other` in the lanes whose number has this `bit` set.
    fn blend(self, other: Self, bit: usize) -> Self;
    /// The keys of the operands alternately: their first halves, then their second halves.
    fn zip(self, other: Self) -> (Self, Self);
    /// The keys below the pivot and then, in reverse order, the others; and how many are below.
    fn partition(self, pivot: Self) -> (Self, usize);
}

/// A function of some keys and one more, to compile for each kind of register.
pub trait KeyRoutine<K> {
    type Outcome;

    /// It and all that it calls must be `#[inline(always)]`.
    fn run<V: Keys<K>>(keys: &mut [K], key: K) -> Self::Outcome;
}

type Compiled<K, R> = fn(&mut [K], K) -> <R as KeyRoutine<K>>::Outcome;

/// `R` as compiled for the level in use, with its number of lanes. `None` at the baseline.
pub fn compile<K: Key, R: KeyRoutine<K>>() -> Option<(Compiled<K, R>, usize)> {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi2,popcnt")]
        fn avx2<K: Key, R: KeyRoutine<K>>(keys: &mut [K], key: K) -> R::Outcome {
            R::run::<K::Avx2>(keys, key)
        }

        #[target_feature(enable = "avx2,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
        fn avx512<K: Key, R: KeyRoutine<K>>(keys: &mut [K], key: K) -> R::Outcome {
            R::run::<K::Avx512>(keys, key)
        }

        match super::Level::current() {
            super::Level::Baseline => {}
            // SAFETY: the CPU has this level, and none has it without `popcnt`.
            super::Level::Avx2 => return Some((|keys, key| unsafe { avx2::<K, R>(keys, key) }, K::Avx2::LANES)),
            // SAFETY: as above.
            super::Level::Avx512 => return Some((|keys, key| unsafe { avx512::<K, R>(keys, key) }, K::Avx512::LANES)),
        }
    }
    None
}

/// Defines methods that are calls of intrinsics, for the instruction set that the enclosing type stands for.
#[cfg(target_arch = "x86_64")]
macro_rules! intrinsic_methods {
    ($($($qualifier:ident)+ ($($parameters:tt)*) $(-> $result:ty)? $body:block)+) => {$(
        #[inline(always)]
        $($qualifier)+ ($($parameters)*) $(-> $result)? {
            // SAFETY: the CPU was checked before this type was named, and pointers are the caller's to vouch for.
            unsafe { $body }
        }
    )+};
}

#[cfg(target_arch = "x86_64")]
use intrinsic_methods;
