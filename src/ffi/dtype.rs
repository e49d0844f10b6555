//! dtypes, by their codes.

use super::error::guard;
use crate::array::{DType, DTypes, InternTable};
use std::ffi::{CString, c_char, c_int};

/// dtype codes.
pub const NDOPS_BOOL: c_int = 1;
pub const NDOPS_FLOAT16: c_int = 3;
pub const NDOPS_FLOAT32: c_int = 5;
pub const NDOPS_FLOAT64: c_int = 6;
pub const NDOPS_INT8: c_int = 7;
pub const NDOPS_INT16: c_int = 8;
pub const NDOPS_INT32: c_int = 9;
pub const NDOPS_INT64: c_int = 10;
pub const NDOPS_UINT8: c_int = 11;
pub const NDOPS_UINT16: c_int = 12;
pub const NDOPS_UINT32: c_int = 13;
pub const NDOPS_UINT64: c_int = 14;
pub const NDOPS_BFLOAT16: c_int = 17;
pub const NDOPS_UTF8: c_int = 50;
pub const NDOPS_UTF16: c_int = 51;
pub const NDOPS_UTF32: c_int = 52;

// cbindgen copies only literals, so the codes stand here a second time.
const _: () = {
    use DType::*;
    assert!(NDOPS_BOOL == Bool.code() && NDOPS_FLOAT16 == F16.code() && NDOPS_BFLOAT16 == BF16.code());
    assert!(NDOPS_FLOAT32 == F32.code() && NDOPS_FLOAT64 == F64.code());
    assert!(NDOPS_INT8 == I8.code() && NDOPS_INT16 == I16.code());
    assert!(NDOPS_INT32 == I32.code() && NDOPS_INT64 == I64.code());
    assert!(NDOPS_UINT8 == U8.code() && NDOPS_UINT16 == U16.code());
    assert!(NDOPS_UINT32 == U32.code() && NDOPS_UINT64 == U64.code());
    assert!(NDOPS_UTF8 == Utf8.code() && NDOPS_UTF16 == Utf16.code() && NDOPS_UTF32 == Utf32.code());
};

/// The name that messages and the schema use, such as "float32"; null on error. The library owns the text.
#[unsafe(no_mangle)]
pub extern "C" fn ndops_dtype_name(dtype: c_int) -> *const c_char {
    static NAMES: InternTable<DType, CString> = InternTable::new();
    guard("ndops_dtype_name", || {
        let dtype = DType::from_code(dtype.into())?;
        Ok(NAMES.get_or_insert(&dtype, || CString::new(dtype.name()).unwrap_or_default()).1.as_ptr())
    })
}

/// The dtype in which an op computes on operands of these two, by NumPy's rules; 0 on error.
#[unsafe(no_mangle)]
pub extern "C" fn ndops_dtype_promote(first: c_int, second: c_int) -> c_int {
    guard("ndops_dtype_promote", || {
        let (first, second) = (DType::from_code(first.into())?, DType::from_code(second.into())?);
        DTypes::VALUES.check("the first operand", first)?;
        DTypes::VALUES.check("the second operand", second)?;
        Ok(first.promote(second).code())
    })
}
