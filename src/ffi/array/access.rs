//! What an array is.

use super::NdopsArray;
use crate::ffi::error::guard;
use crate::ffi::pointers::borrow;
use std::ffi::{c_int, c_void};

unsafe fn get<T: Default>(function: &str, array: *const NdopsArray, read: impl FnOnce(&NdopsArray) -> T) -> T {
    // SAFETY: the exports' contract.
    guard(function, || unsafe { borrow(array, "the array") }.map(read))
}

/// The dtype's code, such as NDOPS_FLOAT32; 0 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_dtype(array: *const NdopsArray) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { get("ndops_array_dtype", array, |array| array.ty.dtype.code()) }
}

/// The number of axes; 0 for a scalar, and on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_rank(array: *const NdopsArray) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { get("ndops_array_rank", array, |array| array.ty.rank() as c_int) }
}

/// The number of elements; 0 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_length(array: *const NdopsArray) -> i64 {
    // SAFETY: the exports' contract.
    unsafe { get("ndops_array_length", array, |array| array.ty.len() as i64) }
}

/// The length of each axis, which lasts as long as the handle; null on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_dims(array: *const NdopsArray) -> *const i64 {
    // SAFETY: the exports' contract.
    unsafe { get("ndops_array_dims", array, |array| array.dims().as_ptr()) }
}

/// The step along each axis in elements, which lasts as long as the handle; null on error.
/// Where an axis has length 1 or the array is empty, no step is ever taken, and any value may be given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_strides(array: *const NdopsArray) -> *const i64 {
    // SAFETY: the exports' contract.
    unsafe { get("ndops_array_strides", array, |array| array.strides().as_ptr()) }
}

/// The address of the first element, which lasts as long as the handle. It may be null for an empty array.
/// The others lie as ndops_array_strides() says: a result or a loaded array need not be in c order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_data(array: *const NdopsArray) -> *mut c_void {
    // SAFETY: the exports' contract.
    unsafe { get("ndops_array_data", array, |array| array.memory.address().cast()) }
}

/// The array's shape info, which lasts as long as the handle; null on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_shape_info(array: *const NdopsArray) -> *const i64 {
    // SAFETY: the exports' contract.
    unsafe { get("ndops_array_shape_info", array, |array| array.shape_info.as_ptr()) }
}

/// Whether the array's memory must not be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_is_read_only(array: *const NdopsArray) -> bool {
    // SAFETY: the exports' contract.
    unsafe { get("ndops_array_is_read_only", array, |array| array.is_read_only) }
}
