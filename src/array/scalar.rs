//! One value of any dtype, held without loss.

use super::{DType, Primitive};
use half::{bf16, f16};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Signed(i64),
    Unsigned(u64),
    Float(f64),
}

impl Scalar {
    /// # Safety
    /// `at` must address a readable element of `dtype`, which is not a string type. It may be misaligned.
    pub unsafe fn read(at: *const u8, dtype: DType) -> Self {
        macro_rules! read {
            ($t:ty) => {
                // SAFETY: the caller vouches for an element of this type.
                unsafe { at.cast::<$t>().read_unaligned() }
            };
        }
        match dtype {
            DType::Bool => Self::Unsigned((read!(u8) != 0).into()),
            DType::I8 => Self::Signed(read!(i8).into()),
            DType::I16 => Self::Signed(read!(i16).into()),
            DType::I32 => Self::Signed(read!(i32).into()),
            DType::I64 => Self::Signed(read!(i64)),
            DType::U8 => Self::Unsigned(read!(u8).into()),
            DType::U16 => Self::Unsigned(read!(u16).into()),
            DType::U32 => Self::Unsigned(read!(u32).into()),
            DType::U64 => Self::Unsigned(read!(u64)),
            DType::F16 => Self::Float(read!(f16).into()),
            DType::BF16 => Self::Float(read!(bf16).into()),
            DType::F32 => Self::Float(read!(f32).into()),
            DType::F64 => Self::Float(read!(f64)),
            DType::Utf8 | DType::Utf16 | DType::Utf32 => unreachable!("a string is not a scalar"),
        }
    }

    pub fn to<P: Primitive>(self) -> P {
        match self {
            Self::Signed(value) => value.convert(),
            Self::Unsigned(value) => value.convert(),
            Self::Float(value) => value.convert(),
        }
    }

    /// The value as an integer, if it is exactly one that fits.
    pub fn to_integer(self) -> Option<i64> {
        match self {
            Self::Signed(value) => Some(value),
            Self::Unsigned(value) => value.try_into().ok(),
            Self::Float(value) => (value.fract() == 0.0).then(|| (value as i128).try_into().ok())?,
        }
    }
}

impl From<f64> for Scalar {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Signed(value) => value.fmt(f),
            Self::Unsigned(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_is_an_integer_only_if_it_fits() {
        let bound = 2f64.powi(63);
        assert_eq!(Scalar::Float(-bound).to_integer(), Some(i64::MIN));
        assert_eq!(Scalar::Float(bound.next_down()).to_integer(), Some(i64::MAX - 1023));
        for value in [bound, (-bound).next_down(), 0.5, 1e300, f64::INFINITY, f64::NAN] {
            assert_eq!(Scalar::Float(value).to_integer(), None, "{value}");
        }
    }
}
