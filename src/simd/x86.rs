//! SSE2, AVX2 and AVX-512.
//!
//! The types here are reachable only through [`compile`], which has checked the CPU. That is what
//! makes each intrinsic below sound; pointer arguments are the callers' to vouch for.

use super::{Isa, Level, Portable, Routine, Vector, Zip};
use half::f16;
use std::arch::x86_64::*;
use std::mem::transmute;

/// Calls intrinsics of the instruction set that the enclosing type stands for.
macro_rules! intrinsics {
    ($body:expr) => {
        // SAFETY: see the module's comment.
        unsafe { $body }
    };
}

pub(super) fn detect() -> Level {
    macro_rules! has {
        ($($feature:tt),+) => { $(is_x86_feature_detected!($feature))&&+ };
    }
    if !has!("avx2", "fma", "f16c", "bmi2") {
        Level::Baseline
    } else if has!("avx512f", "avx512bw", "avx512dq", "avx512vl") {
        Level::Avx512
    } else {
        Level::Avx2
    }
}

/// Methods, unlike functions, are compiled with the module of their `Self`. That spreads the library's thousands
/// of loops over many codegen units, which build in parallel.
trait Compiled<Args: ?Sized>: Routine<Args> {
    unsafe fn sse2(args: &Args) {
        // SAFETY: the caller's promise is passed on.
        unsafe { Self::run::<Sse2>(args) }
    }

    #[target_feature(enable = "avx2,fma,f16c,bmi2")]
    unsafe fn avx2(args: &Args) {
        // SAFETY: as above.
        unsafe { Self::run::<Avx2>(args) }
    }

    #[target_feature(enable = "avx2,fma,f16c,bmi2,avx512f,avx512bw,avx512dq,avx512vl")]
    unsafe fn avx512(args: &Args) {
        // SAFETY: as above.
        unsafe { Self::run::<Avx512>(args) }
    }
}

impl<R: Routine<Args>, Args: ?Sized> Compiled<Args> for R {}

#[inline]
pub(super) fn compile<R: Routine<Args>, Args: ?Sized>(level: Level) -> unsafe fn(&Args) {
    // Instrumented kernels take long to build, and the fuzz targets are about the code above them.
    if cfg!(fuzzing) {
        return R::sse2;
    }
    match level {
        Level::Baseline => R::sse2,
        Level::Avx2 => R::avx2,
        Level::Avx512 => R::avx512,
    }
}

#[inline]
pub(super) fn compile_for_baseline<R: Routine<Args>, Args: ?Sized>() -> unsafe fn(&Args) {
    R::sse2
}

#[derive(Clone, Copy)]
pub struct Sse2;

impl Isa for Sse2 {
    const FMA: bool = false;
    const REGISTERS: usize = 16;

    type F32 = Portable<f32, 4>;
    type F64 = Portable<f64, 2>;
    type Zip1 = Xmm<1>;
    type Zip2 = Xmm<2>;
    type Zip4 = Xmm<4>;
    type Zip8 = Xmm<8>;

    #[inline(always)]
    unsafe fn stream_line(from: *const u8, to: *mut u8) {
        for at in [0, 16, 32, 48] {
            intrinsics!(_mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast())));
        }
    }
}

#[derive(Clone, Copy)]
struct Avx2;

impl Isa for Avx2 {
    const FMA: bool = true;
    const REGISTERS: usize = 16;

    type F32 = F32x8;
    type F64 = F64x4;
    type Zip1 = Xmm<1>;
    type Zip2 = Xmm<2>;
    type Zip4 = Ymm<4>;
    type Zip8 = Ymm<8>;

    #[inline(always)]
    fn widen_f16(halves: [f16; 16]) -> [f32; 16] {
        intrinsics!({
            let [low, high] = transmute::<[f16; 16], [__m128i; 2]>(halves);
            transmute::<[__m256; 2], [f32; 16]>([_mm256_cvtph_ps(low), _mm256_cvtph_ps(high)])
        })
    }

    #[inline(always)]
    fn narrow_f16(values: [f32; 16]) -> [f16; 16] {
        intrinsics!({
            let [low, high] = transmute::<[f32; 16], [__m256; 2]>(values);
            transmute::<[__m128i; 2], [f16; 16]>([_mm256_cvtps_ph::<NEAREST>(low), _mm256_cvtps_ph::<NEAREST>(high)])
        })
    }

    #[inline(always)]
    unsafe fn stream_line(from: *const u8, to: *mut u8) {
        for at in [0, 32] {
            intrinsics!(_mm256_stream_si256(to.add(at).cast(), _mm256_loadu_si256(from.add(at).cast())));
        }
    }
}

#[derive(Clone, Copy)]
struct Avx512;

impl Isa for Avx512 {
    const FMA: bool = true;
    const REGISTERS: usize = 32;

    type F32 = F32x16;
    type F64 = F64x8;
    type Zip1 = Xmm<1>;
    type Zip2 = Xmm<2>;
    type Zip4 = Zmm<4>;
    type Zip8 = Zmm<8>;

    #[inline(always)]
    fn widen_f16(halves: [f16; 16]) -> [f32; 16] {
        intrinsics!(transmute::<__m512, [f32; 16]>(_mm512_cvtph_ps(transmute::<[f16; 16], __m256i>(halves))))
    }

    #[inline(always)]
    fn narrow_f16(values: [f32; 16]) -> [f16; 16] {
        intrinsics!(transmute::<__m256i, [f16; 16]>(_mm512_cvtps_ph::<NEAREST>(transmute::<[f32; 16], __m512>(values))))
    }

    #[inline(always)]
    unsafe fn stream_line(from: *const u8, to: *mut u8) {
        intrinsics!(_mm512_stream_si512(to.cast(), _mm512_loadu_si512(from.cast())));
    }
}

const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT;

macro_rules! vector {
    ($name:ident($register:ty) of $lanes:literal x $p:ty: $splat:ident $add:ident $mul:ident $div:ident $mul_add:ident
     $load:ident $store:ident, |$a:ident, $b:ident| $max:expr, |$then:ident, $otherwise:ident| $if_beaten:expr,
     |$indices:ident: [$index:ty]| $permute:expr,
     |$from:ident, $to:ident, $value:ident, $count:ident| $load_first:expr, $store_first:expr) => {
        #[derive(Clone, Copy)]
        struct $name($register);

        impl Vector<$p> for $name {
            const LANES: usize = $lanes;

            #[inline(always)]
            fn splat(value: $p) -> Self {
                Self(intrinsics!($splat(value)))
            }

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self(intrinsics!($add(self.0, other.0)))
            }

            #[inline(always)]
            fn div(self, other: Self) -> Self {
                Self(intrinsics!($div(self.0, other.0)))
            }

            #[inline(always)]
            fn max(self, Self($b): Self) -> Self {
                let $a = self.0;
                Self(intrinsics!($max))
            }

            #[inline(always)]
            fn if_beaten(self, Self($b): Self, Self($then): Self, Self($otherwise): Self) -> Self {
                let $a = self.0;
                Self(intrinsics!($if_beaten))
            }

            #[inline(always)]
            fn alternate(self, first: usize, Self($b): Self, other_first: usize) -> Self {
                let source = |lane: usize| 2 * lane + if 2 * lane < $lanes { first } else { other_first };
                let ($a, $indices): (_, [$index; $lanes]) =
                    (self.0, std::array::from_fn(|lane| source(lane) as $index));
                Self(intrinsics!($permute))
            }

            #[inline(always)]
            fn mul(self, other: Self) -> Self {
                Self(intrinsics!($mul(self.0, other.0)))
            }

            #[inline(always)]
            fn mul_add(self, factor: Self, addend: Self) -> Self {
                Self(intrinsics!($mul_add(self.0, factor.0, addend.0)))
            }

            #[inline(always)]
            unsafe fn load(from: *const $p) -> Self {
                Self(intrinsics!($load(from)))
            }

            #[inline(always)]
            unsafe fn store(self, to: *mut $p) {
                intrinsics!($store(to, self.0))
            }

            #[inline(always)]
            unsafe fn load_first($from: *const $p, $count: usize) -> Self {
                Self(intrinsics!($load_first))
            }

            #[inline(always)]
            unsafe fn store_first(self, $to: *mut $p, $count: usize) {
                let $value = self.0;
                intrinsics!($store_first)
            }
        }
    };
}

/// A mask of the first `count` 32-bit lanes.
#[inline(always)]
fn first_words(count: usize) -> __m256i {
    intrinsics!(_mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)))
}

vector!(F32x8(__m256) of 8 x f32: _mm256_set1_ps _mm256_add_ps _mm256_mul_ps _mm256_div_ps _mm256_fmadd_ps
    _mm256_loadu_ps _mm256_storeu_ps,
    |a, b| _mm256_or_ps(_mm256_max_ps(a, b), _mm256_cmp_ps::<_CMP_UNORD_Q>(a, a)),
    |then, otherwise| {
        let beaten = _mm256_andnot_ps(_mm256_cmp_ps::<_CMP_UNORD_Q>(a, a), _mm256_cmp_ps::<_CMP_NLE_UQ>(b, a));
        _mm256_blendv_ps(otherwise, then, beaten)
    },
    |indices: [i32]| {
        let indices = transmute::<[i32; 8], __m256i>(indices);
        _mm256_blend_ps::<0xF0>(_mm256_permutevar8x32_ps(a, indices), _mm256_permutevar8x32_ps(b, indices))
    },
    |from, to, value, count| _mm256_maskload_ps(from, first_words(count)),
    _mm256_maskstore_ps(to, first_words(count), value));
vector!(F64x4(__m256d) of 4 x f64: _mm256_set1_pd _mm256_add_pd _mm256_mul_pd _mm256_div_pd _mm256_fmadd_pd
    _mm256_loadu_pd _mm256_storeu_pd,
    |a, b| _mm256_or_pd(_mm256_max_pd(a, b), _mm256_cmp_pd::<_CMP_UNORD_Q>(a, a)),
    |then, otherwise| {
        let beaten = _mm256_andnot_pd(_mm256_cmp_pd::<_CMP_UNORD_Q>(a, a), _mm256_cmp_pd::<_CMP_NLE_UQ>(b, a));
        _mm256_blendv_pd(otherwise, then, beaten)
    },
    |indices: [i64]| {
        // Each half takes one lane of each operand, and then the two middle lanes change places.
        let within = _mm256_setr_epi64x(indices[0] << 1, indices[2] << 1, indices[0] << 1, indices[2] << 1);
        let mixed = _mm256_blend_pd::<0b1010>(_mm256_permutevar_pd(a, within), _mm256_permutevar_pd(b, within));
        _mm256_permute4x64_pd::<0b11_01_10_00>(mixed)
    },
    |from, to, value, count| _mm256_maskload_pd(from, first_words(2 * count)),
    _mm256_maskstore_pd(to, first_words(2 * count), value));
vector!(F32x16(__m512) of 16 x f32: _mm512_set1_ps _mm512_add_ps _mm512_mul_ps _mm512_div_ps _mm512_fmadd_ps
    _mm512_loadu_ps _mm512_storeu_ps,
    |a, b| _mm512_mask_max_ps(a, _mm512_cmp_ps_mask::<_CMP_ORD_Q>(a, a), a, b),
    |then, otherwise| {
        let beaten = _mm512_mask_cmp_ps_mask::<_CMP_NLE_UQ>(_mm512_cmp_ps_mask::<_CMP_ORD_Q>(a, a), b, a);
        _mm512_mask_blend_ps(beaten, otherwise, then)
    },
    |indices: [i32]| _mm512_permutex2var_ps(a, transmute::<[i32; 16], __m512i>(indices), b),
    |from, to, value, count| _mm512_maskz_loadu_ps(((1u32 << count) - 1) as u16, from),
    _mm512_mask_storeu_ps(to, ((1u32 << count) - 1) as u16, value));
vector!(F64x8(__m512d) of 8 x f64: _mm512_set1_pd _mm512_add_pd _mm512_mul_pd _mm512_div_pd _mm512_fmadd_pd
    _mm512_loadu_pd _mm512_storeu_pd,
    |a, b| _mm512_mask_max_pd(a, _mm512_cmp_pd_mask::<_CMP_ORD_Q>(a, a), a, b),
    |then, otherwise| {
        let beaten = _mm512_mask_cmp_pd_mask::<_CMP_NLE_UQ>(_mm512_cmp_pd_mask::<_CMP_ORD_Q>(a, a), b, a);
        _mm512_mask_blend_pd(beaten, otherwise, then)
    },
    |indices: [i64]| _mm512_permutex2var_pd(a, transmute::<[i64; 8], __m512i>(indices), b),
    |from, to, value, count| _mm512_maskz_loadu_pd(((1u32 << count) - 1) as u8, from),
    _mm512_mask_storeu_pd(to, ((1u32 << count) - 1) as u8, value));

/// Registers of elements of `SIZE` bytes.
#[derive(Clone, Copy)]
pub struct Xmm<const SIZE: usize>(__m128i);
#[derive(Clone, Copy)]
struct Ymm<const SIZE: usize>(__m256i);
#[derive(Clone, Copy)]
struct Zmm<const SIZE: usize>(__m512i);

impl<const SIZE: usize> Zip for Xmm<SIZE> {
    #[inline(always)]
    fn zip(self, Self(b): Self) -> (Self, Self) {
        let a = self.0;
        let (low, high) = intrinsics!(match SIZE {
            1 => (_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)),
            2 => (_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)),
            4 => (_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b)),
            _ => (_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b)),
        });
        (Self(low), Self(high))
    }
}

impl<const SIZE: usize> Zip for Ymm<SIZE> {
    #[inline(always)]
    fn zip(self, Self(b): Self) -> (Self, Self) {
        let a = self.0;
        intrinsics!({
            // Unpacking works within each 128-bit half.
            let (low, high) = match SIZE {
                4 => (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)),
                _ => (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)),
            };
            (Self(_mm256_permute2x128_si256::<0x20>(low, high)), Self(_mm256_permute2x128_si256::<0x31>(low, high)))
        })
    }
}

impl<const SIZE: usize> Zip for Zmm<SIZE> {
    #[inline(always)]
    fn zip(self, Self(b): Self) -> (Self, Self) {
        intrinsics!({
            let low = match SIZE {
                4 => _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23),
                _ => _mm512_setr_epi32(0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23),
            };
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            (Self(_mm512_permutex2var_epi32(self.0, low, b)), Self(_mm512_permutex2var_epi32(self.0, high, b)))
        })
    }
}
