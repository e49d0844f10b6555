//! The dtype codes, for the header.

#![allow(dead_code)]

use std::ffi::c_int;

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
