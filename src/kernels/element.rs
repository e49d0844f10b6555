//! How each dtype is stored, and how it turns into the type that arithmetic uses.

use crate::array::{DType, Primitive};
use crate::simd::Isa;
pub use half::{bf16, f16};

/// A value at any address. Callers' arrays need not be aligned, and vector loads do not care.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Unaligned<S>(pub S);

/// A foreign bool: any non-zero byte is true.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Bool(u8);

pub trait Element: Copy + 'static {
    const STORED: DType;
    type Compute: Primitive;

    fn widen<I: Isa, const N: usize>(stored: [Self; N]) -> [Self::Compute; N];
    fn narrow<I: Isa, const N: usize>(values: [Self::Compute; N]) -> [Self; N];

    /// A value that narrows to the element nearest to `value`.
    #[inline(always)]
    fn approach<P: Primitive>(value: P) -> Self::Compute {
        value.convert()
    }

    #[inline(always)]
    fn load<I: Isa, const N: usize>(stored: &[Unaligned<Self>; N]) -> [Self::Compute; N] {
        // SAFETY: `Unaligned<S>` has the size of `S`.
        Self::widen::<I, N>(unsafe { stored.as_ptr().cast::<[Self; N]>().read_unaligned() })
    }
}

/// `array::map`, certain to be inlined into a vectorised loop.
#[inline(always)]
pub fn map_lanes<A: Copy, B: Copy, const N: usize>(from: [A; N], blank: B, convert: impl Fn(A) -> B) -> [B; N] {
    let mut to = [blank; N];
    for lane in 0..N {
        to[lane] = convert(from[lane]);
    }
    to
}

impl<P: Primitive> Element for P {
    const STORED: DType = P::DTYPE;
    type Compute = P;

    #[inline(always)]
    fn widen<I: Isa, const N: usize>(stored: [P; N]) -> [P; N] {
        stored
    }

    #[inline(always)]
    fn narrow<I: Isa, const N: usize>(values: [P; N]) -> [P; N] {
        values
    }
}

impl Element for Bool {
    const STORED: DType = DType::Bool;
    type Compute = u8;

    #[inline(always)]
    fn widen<I: Isa, const N: usize>(stored: [Self; N]) -> [u8; N] {
        map_lanes(stored, 0, |byte| u8::from(byte.0 != 0))
    }

    #[inline(always)]
    fn narrow<I: Isa, const N: usize>(values: [u8; N]) -> [Self; N] {
        map_lanes(values, Self(0), Self)
    }

    #[inline(always)]
    fn approach<P: Primitive>(value: P) -> u8 {
        u8::from(value != P::ZERO)
    }
}

impl Element for f16 {
    const STORED: DType = DType::F16;
    type Compute = f32;

    #[inline(always)]
    fn widen<I: Isa, const N: usize>(stored: [Self; N]) -> [f32; N] {
        in_sixteens(stored, I::widen_f16)
    }

    #[inline(always)]
    fn narrow<I: Isa, const N: usize>(values: [f32; N]) -> [Self; N] {
        in_sixteens(values, I::narrow_f16)
    }

    #[inline(always)]
    fn approach<P: Primitive>(value: P) -> f32 {
        round_to_odd(value)
    }
}

#[inline(always)]
fn in_sixteens<A: Copy + Default, B: Copy + Default, const N: usize>(
    from: [A; N],
    convert: fn([A; 16]) -> [B; 16],
) -> [B; N] {
    let mut to = [B::default(); N];
    for start in 0..N.div_ceil(16) {
        let (start, len, mut group) = (start * 16, (N - start * 16).min(16), [A::default(); 16]);
        group[..len].copy_from_slice(&from[start..start + len]);
        to[start..start + len].copy_from_slice(&convert(group)[..len]);
    }
    to
}

impl Element for bf16 {
    const STORED: DType = DType::BF16;
    type Compute = f32;

    #[inline(always)]
    fn widen<I: Isa, const N: usize>(stored: [Self; N]) -> [f32; N] {
        map_lanes(stored, 0.0, |value| f32::from_bits(u32::from(value.to_bits()) << 16))
    }

    #[inline(always)]
    fn narrow<I: Isa, const N: usize>(values: [f32; N]) -> [Self; N] {
        const QUIET: u32 = 1 << 22;
        map_lanes(values, Self::ZERO, |value| {
            let bits = value.to_bits();
            let nearest_even = bits.wrapping_add(0x7FFF + (bits >> 16 & 1));
            Self::from_bits((if value.is_nan() { bits | QUIET } else { nearest_even } >> 16) as u16)
        })
    }

    #[inline(always)]
    fn approach<P: Primitive>(value: P) -> f32 {
        round_to_odd(value)
    }
}

/// Truncates to `f32` and sets the last bit if anything was lost, so that a second rounding is exact.
#[inline(always)]
fn round_to_odd<P: Primitive>(value: P) -> f32 {
    let nearest: f32 = value.convert();
    if size_of::<P>() <= 2 || P::DTYPE == DType::F32 {
        return nearest;
    }
    let (exact, rounded) = (value.convert::<f64>().abs(), f64::from(nearest).abs());
    f32::from_bits((nearest.to_bits() - u32::from(rounded > exact)) | u32::from(rounded != exact))
}

/// Evaluates `$body` with `$S` naming the [`Element`] type of a dtype.
macro_rules! with_element {
    ($dtype:expr, $S:ident => $body:expr) => {
        $crate::kernels::element::with_types!($dtype, $S => $body;
            Bool: $crate::kernels::element::Bool, F16: half::f16, BF16: half::bf16, F32: f32, F64: f64,
            I8: i8, I16: i16, I32: i32, I64: i64, U8: u8, U16: u16, U32: u32, U64: u64)
    };
}

/// Evaluates `$body` with `$P` naming the type that a dtype computes in.
macro_rules! with_primitive {
    ($dtype:expr, $P:ident => $body:expr) => {
        $crate::kernels::element::with_types!($dtype, $P => $body;
            F16 | BF16 | F32: f32, F64: f64,
            I8: i8, I16: i16, I32: i32, I64: i64, Bool | U8: u8, U16: u16, U32: u32, U64: u64)
    };
}

/// Evaluates `$body` with `$F` naming the float type that holds a dtype.
macro_rules! with_float {
    ($dtype:expr, $F:ident => $body:expr) => {
        $crate::kernels::element::with_types!($dtype, $F => $body;
            F16 | BF16 | F32: f32, Bool | I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64 | F64: f64)
    };
}

macro_rules! with_types {
    ($dtype:expr, $T:ident => $body:expr; $($($variant:ident)|+: $type:ty),+) => {
        match $dtype {
            $($($crate::array::DType::$variant)|+ => {
                type $T = $type;
                $body
            })+
            other => unreachable!("no kernel computes on {other}"),
        }
    };
}

pub(crate) use {with_element, with_float, with_primitive, with_types};
