//! Keys in AVX-512 registers. They are compressed there, never by a store, which is very slow on Zen 4.

use super::avx2::EIGHT_LANE_PARTITIONS;
use super::{Keys, intrinsic_methods};
use std::arch::x86_64::*;

/// The lanes whose number has each bit set.
const LANES_WITH_BIT: [u16; 4] = [0xAAAA, 0xCCCC, 0xF0F0, 0xFF00];

#[derive(Clone, Copy)]
pub struct I32x16(__m512i);

impl Keys<i32> for I32x16 {
    const LANES: usize = 16;

    intrinsic_methods! {
        fn splat(key: i32) -> Self { Self(_mm512_set1_epi32(key)) }
        unsafe fn load(from: *const i32) -> Self { Self(_mm512_loadu_epi32(from)) }
        unsafe fn store(self, to: *mut i32) { _mm512_storeu_epi32(to, self.0) }

        unsafe fn load_first(from: *const i32, count: usize) -> Self {
            Self(_mm512_mask_loadu_epi32(Self::splat(i32::MAX).0, ((1u32 << count) - 1) as u16, from))
        }

        unsafe fn store_first(self, to: *mut i32, count: usize) {
            _mm512_mask_storeu_epi32(to, ((1u32 << count) - 1) as u16, self.0)
        }

        fn order(self, other: Self) -> (Self, Self) {
            (Self(_mm512_min_epi32(self.0, other.0)), Self(_mm512_max_epi32(self.0, other.0)))
        }

        fn swap_lanes(self, pattern: usize) -> Self {
            let numbers = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            Self(_mm512_permutexvar_epi32(_mm512_xor_si512(numbers, Self::splat(pattern as i32).0), self.0))
        }

        fn blend(self, other: Self, bit: usize) -> Self {
            Self(_mm512_mask_blend_epi32(LANES_WITH_BIT[bit.ilog2() as usize], self.0, other.0))
        }

        fn zip(self, other: Self) -> (Self, Self) {
            let first = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let second = _mm512_add_epi32(first, Self::splat(8).0);
            (
                Self(_mm512_permutex2var_epi32(self.0, first, other.0)),
                Self(_mm512_permutex2var_epi32(self.0, second, other.0)),
            )
        }

        fn partition(self, pivot: Self) -> (Self, usize) {
            let below = _mm512_cmplt_epi32_mask(self.0, pivot.0);
            // Merging with the source, unlike zeroing, does not wait for the register's last value on Zen 4.
            let others = Self(_mm512_mask_compress_epi32(self.0, !below, self.0)).swap_lanes(15);
            (Self(_mm512_mask_compress_epi32(others.0, below, self.0)), below.count_ones() as usize)
        }
    }
}

#[derive(Clone, Copy)]
pub struct I64x8(__m512i);

impl Keys<i64> for I64x8 {
    const LANES: usize = 8;

    intrinsic_methods! {
        fn splat(key: i64) -> Self { Self(_mm512_set1_epi64(key)) }
        unsafe fn load(from: *const i64) -> Self { Self(_mm512_loadu_epi64(from)) }
        unsafe fn store(self, to: *mut i64) { _mm512_storeu_epi64(to, self.0) }

        unsafe fn load_first(from: *const i64, count: usize) -> Self {
            Self(_mm512_mask_loadu_epi64(Self::splat(i64::MAX).0, ((1u32 << count) - 1) as u8, from))
        }

        unsafe fn store_first(self, to: *mut i64, count: usize) {
            _mm512_mask_storeu_epi64(to, ((1u32 << count) - 1) as u8, self.0)
        }

        fn order(self, other: Self) -> (Self, Self) {
            (Self(_mm512_min_epi64(self.0, other.0)), Self(_mm512_max_epi64(self.0, other.0)))
        }

        fn swap_lanes(self, pattern: usize) -> Self {
            let numbers = _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7);
            Self(_mm512_permutexvar_epi64(_mm512_xor_si512(numbers, Self::splat(pattern as i64).0), self.0))
        }

        fn blend(self, other: Self, bit: usize) -> Self {
            Self(_mm512_mask_blend_epi64(LANES_WITH_BIT[bit.ilog2() as usize] as u8, self.0, other.0))
        }

        fn zip(self, other: Self) -> (Self, Self) {
            let first = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
            let second = _mm512_add_epi64(first, Self::splat(4).0);
            (
                Self(_mm512_permutex2var_epi64(self.0, first, other.0)),
                Self(_mm512_permutex2var_epi64(self.0, second, other.0)),
            )
        }

        fn partition(self, pivot: Self) -> (Self, usize) {
            let below = _mm512_cmplt_epi64_mask(self.0, pivot.0);
            let sources = _mm512_cvtepu8_epi64(_mm_loadl_epi64(EIGHT_LANE_PARTITIONS[usize::from(below)].as_ptr().cast()));
            (Self(_mm512_permutexvar_epi64(sources, self.0)), below.count_ones() as usize)
        }
    }
}
