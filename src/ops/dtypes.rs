//! What each dtype can hold.

use crate::array::{DType, Scalar};
use half::{bf16, f16};

/// The largest count that an integer dtype holds.
pub fn holding(dtype: DType) -> usize {
    usize::MAX >> (64 - 8 * dtype.size() + usize::from(dtype.is_signed_integer()))
}

/// The lowest finite value and the highest.
pub fn finite_range(dtype: DType) -> [Scalar; 2] {
    let floats = |highest: f64| [Scalar::Float(-highest), Scalar::Float(highest)];
    match dtype {
        DType::F16 => floats(f16::MAX.into()),
        DType::BF16 => floats(bf16::MAX.into()),
        DType::F32 => floats(f32::MAX.into()),
        DType::F64 => floats(f64::MAX),
        DType::Bool => [0, 1].map(Scalar::Unsigned),
        _ if dtype.is_signed_integer() => [!holding(dtype) as i64, holding(dtype) as i64].map(Scalar::Signed),
        _ => [0, holding(dtype) as u64].map(Scalar::Unsigned),
    }
}

/// The dtype in which to total terms for a result. Unlike their common type, it is never a float for two integers.
pub fn totalling_dtype(terms: DType, result: DType) -> DType {
    match terms.promote(result) {
        DType::F64 if !terms.is_float() && !result.is_float() => DType::I64,
        promoted => promoted,
    }
}

/// The result of one arithmetic step in a float dtype, from its result in `f64`.
pub fn rounded(value: f64, dtype: DType) -> f64 {
    match dtype {
        DType::F16 => f16::from_f32(value as f32).into(),
        DType::BF16 => bf16::from_f32(value as f32).into(),
        DType::F32 => (value as f32).into(),
        _ => value,
    }
}
