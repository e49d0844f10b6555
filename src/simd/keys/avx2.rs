//! Keys in AVX2 registers. A 64-bit key moves as two 32-bit words, so both widths share their shuffles.

use super::{Key, Keys, intrinsic_methods};
use std::arch::x86_64::*;
use std::marker::PhantomData;

#[derive(Clone, Copy)]
pub struct Ymm<K>(__m256i, PhantomData<K>);

/// For each set of lanes, the order that puts them first, and the others last in reverse.
/// A lane is `8 / LANES` entries.
const fn partitions<const SETS: usize>() -> [[u8; 8]; SETS] {
    let lanes = SETS.ilog2() as usize;
    let words = 8 / lanes;
    let mut table = [[0; 8]; SETS];
    let mut entry = 0;
    while entry < SETS * 8 {
        let (set, word) = (entry / 8, entry % 8);
        let lane = word / words;
        let members_before = (set & ((1 << lane) - 1)).count_ones() as usize;
        let place = if set >> lane & 1 == 1 { members_before } else { lanes - 1 - (lane - members_before) };
        table[set][place * words + word % words] = word as u8;
        entry += 1;
    }
    table
}

pub(super) static EIGHT_LANE_PARTITIONS: [[u8; 8]; 256] = partitions();
static FOUR_LANE_PARTITIONS: [[u8; 8]; 16] = partitions();

impl<K: Key> Ymm<K> {
    const WORDS: usize = size_of::<K>() / 4;
    const IS_WIDE: bool = Self::WORDS == 2;

    #[inline(always)]
    fn new(register: __m256i) -> Self {
        Self(register, PhantomData)
    }

    intrinsic_methods! {
        fn word_numbers() -> __m256i { _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7) }
        fn words_in(lanes: usize) -> __m256i { _mm256_set1_epi32((lanes * Self::WORDS) as i32) }
        fn first_lanes(count: usize) -> __m256i { _mm256_cmpgt_epi32(Self::words_in(count), Self::word_numbers()) }
    }
}

impl<K: Key> Keys<K> for Ymm<K> {
    const LANES: usize = 8 / Self::WORDS;

    intrinsic_methods! {
        fn splat(key: K) -> Self {
            Self::new(if Self::IS_WIDE { _mm256_set1_epi64x(key.convert()) } else { _mm256_set1_epi32(key.convert()) })
        }

        unsafe fn load(from: *const K) -> Self { Self::new(_mm256_loadu_si256(from.cast())) }
        unsafe fn store(self, to: *mut K) { _mm256_storeu_si256(to.cast(), self.0) }

        unsafe fn load_first(from: *const K, count: usize) -> Self {
            let wanted = Self::first_lanes(count);
            let padding = _mm256_andnot_si256(wanted, Self::splat(K::HIGHEST).0);
            Self::new(_mm256_or_si256(_mm256_maskload_epi32(from.cast(), wanted), padding))
        }

        unsafe fn store_first(self, to: *mut K, count: usize) {
            _mm256_maskstore_epi32(to.cast(), Self::first_lanes(count), self.0)
        }

        fn order(self, other: Self) -> (Self, Self) {
            let (a, b) = (self.0, other.0);
            if Self::IS_WIDE {
                let reversed = _mm256_cmpgt_epi64(a, b);
                (Self::new(_mm256_blendv_epi8(a, b, reversed)), Self::new(_mm256_blendv_epi8(b, a, reversed)))
            } else {
                (Self::new(_mm256_min_epi32(a, b)), Self::new(_mm256_max_epi32(a, b)))
            }
        }

        fn swap_lanes(self, pattern: usize) -> Self {
            let sources = _mm256_xor_si256(Self::word_numbers(), Self::words_in(pattern));
            Self::new(_mm256_permutevar8x32_epi32(self.0, sources))
        }

        fn blend(self, other: Self, bit: usize) -> Self {
            let bit = Self::words_in(bit);
            let has_bit = _mm256_cmpeq_epi32(_mm256_and_si256(Self::word_numbers(), bit), bit);
            Self::new(_mm256_blendv_epi8(self.0, other.0, has_bit))
        }

        fn zip(self, other: Self) -> (Self, Self) {
            let (low, high) = if Self::IS_WIDE {
                (_mm256_unpacklo_epi64(self.0, other.0), _mm256_unpackhi_epi64(self.0, other.0))
            } else {
                (_mm256_unpacklo_epi32(self.0, other.0), _mm256_unpackhi_epi32(self.0, other.0))
            };
            let halves = (_mm256_permute2x128_si256::<0x20>(low, high), _mm256_permute2x128_si256::<0x31>(low, high));
            (Self::new(halves.0), Self::new(halves.1))
        }

        fn partition(self, pivot: Self) -> (Self, usize) {
            let (below, table): (_, &[_]) = if Self::IS_WIDE {
                (_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpgt_epi64(pivot.0, self.0))), &FOUR_LANE_PARTITIONS)
            } else {
                (_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(pivot.0, self.0))), &EIGHT_LANE_PARTITIONS)
            };
            let sources = _mm256_cvtepu8_epi32(_mm_loadl_epi64(table[below as usize].as_ptr().cast()));
            (Self::new(_mm256_permutevar8x32_epi32(self.0, sources)), below.count_ones() as usize)
        }
    }
}
