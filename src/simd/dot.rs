//! Sums of products of small integers, sixteen sums at a time.
//!
//! Each 32-bit lane of an operand holds several numbers, and a step adds their products to that lane's sum. Nothing
//! saturates, so every instruction set gives the same integers.

pub const DOT_LANES: usize = 16;
/// The greatest [`Dot::ACROSS`].
pub const MOST_ACROSS: usize = 4;

/// What a lane of each operand holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Factors {
    /// Four `u8` on the left, and four `i8` on the right.
    Bytes,
    /// Two `i16` on each side.
    Shorts,
}

/// Its implementors are private, and only [`compile`] names them, after checking the CPU.
pub trait Dot: Copy {
    const FACTORS: Factors;
    /// How many of these fit side by side in the registers, for each of six rows.
    const ACROSS: usize;

    fn from_lanes(lanes: [i32; DOT_LANES]) -> Self;
    fn to_lanes(self) -> [i32; DOT_LANES];
    /// The sums wrap.
    fn add_products(self, left: Self, right: Self) -> Self;
}

/// As [`Routine`](super::Routine), for a loop over [`Dot`]s.
pub trait DotRoutine<Args> {
    /// # Safety
    /// As the type of the arguments documents.
    unsafe fn run<D: Dot>(args: &Args);
}

/// `R` as compiled for the level in use.
pub fn compile<R: DotRoutine<Args>, Args>() -> unsafe fn(&Args) {
    #[cfg(target_arch = "x86_64")]
    match super::Level::current() {
        super::Level::Avx512 if is_x86_feature_detected!("avx512vnni") => return x86::vnni::<R, Args>,
        super::Level::Avx512 | super::Level::Avx2 => return x86::avx2::<R, Args>,
        super::Level::Baseline => {}
    }
    R::run::<Plain>
}

#[derive(Clone, Copy)]
struct Plain([i32; DOT_LANES]);

impl Dot for Plain {
    const FACTORS: Factors = Factors::Shorts;
    const ACROSS: usize = 1;

    #[inline(always)]
    fn from_lanes(lanes: [i32; DOT_LANES]) -> Self {
        Self(lanes)
    }

    #[inline(always)]
    fn to_lanes(self) -> [i32; DOT_LANES] {
        self.0
    }

    #[inline(always)]
    fn add_products(mut self, left: Self, right: Self) -> Self {
        for lane in 0..DOT_LANES {
            let (left, right) = (left.0[lane], right.0[lane]);
            let (low, high) = (i32::from(left as i16) * i32::from(right as i16), (left >> 16) * (right >> 16));
            self.0[lane] = self.0[lane].wrapping_add(low).wrapping_add(high);
        }
        self
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{DOT_LANES, Dot, DotRoutine, Factors};
    use std::arch::x86_64::*;
    use std::mem::transmute;

    #[target_feature(enable = "avx2,bmi2,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")]
    pub unsafe fn vnni<R: DotRoutine<Args>, Args>(args: &Args) {
        // SAFETY: the caller's promise is passed on.
        unsafe { R::run::<Vnni>(args) }
    }

    #[target_feature(enable = "avx2,bmi2")]
    pub unsafe fn avx2<R: DotRoutine<Args>, Args>(args: &Args) {
        // SAFETY: as above.
        unsafe { R::run::<Avx2>(args) }
    }

    macro_rules! dot {
        ($name:ident($registers:ty): $factors:ident, $across:expr, |$sums:ident, $left:ident, $right:ident| $step:expr) => {
            #[derive(Clone, Copy)]
            struct $name($registers);

            impl Dot for $name {
                const FACTORS: Factors = Factors::$factors;
                const ACROSS: usize = $across;

                #[inline(always)]
                fn from_lanes(lanes: [i32; DOT_LANES]) -> Self {
                    // SAFETY: any bits are valid in both types.
                    Self(unsafe { transmute::<[i32; DOT_LANES], $registers>(lanes) })
                }

                #[inline(always)]
                fn to_lanes(self) -> [i32; DOT_LANES] {
                    // SAFETY: as above.
                    unsafe { transmute::<$registers, [i32; DOT_LANES]>(self.0) }
                }

                #[inline(always)]
                fn add_products(self, Self($left): Self, Self($right): Self) -> Self {
                    let $sums = self.0;
                    // SAFETY: `compile` has checked the CPU.
                    Self(unsafe { $step })
                }
            }
        };
    }

    dot!(Vnni(__m512i): Bytes, super::MOST_ACROSS, |sums, left, right| _mm512_dpbusd_epi32(sums, left, right));
    // AVX2's own product of bytes saturates, so its factors are twice as wide.
    dot!(Avx2([__m256i; 2]): Shorts, 1, |sums, left, right| [
        _mm256_add_epi32(sums[0], _mm256_madd_epi16(left[0], right[0])),
        _mm256_add_epi32(sums[1], _mm256_madd_epi16(left[1], right[1])),
    ]);
}
