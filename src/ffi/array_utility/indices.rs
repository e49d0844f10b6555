//! Between coordinates and flat indices.

use crate::array::{ArrayType, DType};
use crate::error::Result;
use crate::ffi::error::guard_op;
use crate::ffi::raw;
use crate::ops::utilities;
use std::ffi::{c_int, c_void};

/// The types of the array, of `count` rows of coordinates in it, and of as many flat indices.
unsafe fn types(shape: *const i64, count: i64) -> Result<[ArrayType; 3]> {
    // SAFETY: the exports' contract.
    let array = unsafe { raw::described("the array", shape) }?;
    let flat = raw::vector(DType::I64, "the count", count)?;
    let rows = raw::dense(DType::I64, &[flat.len(), array.rank()])?;
    Ok([array, rows, flat])
}

/// Turns `count` rows of coordinates into offsets, by the strides of `shape`. An index outside its axis is an
/// error in mode 0, wraps in mode 1, and is clipped in mode 2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ravelMultiIndex(
    _extra_pointers: *mut *mut c_void,
    coordinates: *const i64,
    offsets: *mut i64,
    count: i64,
    shape: *const i64,
    mode: c_int,
) {
    // SAFETY: the exports' contract.
    guard_op("ravelMultiIndex", || unsafe {
        let [array, rows, flat] = types(shape, count)?;
        let coordinates = raw::input("the coordinates", coordinates.cast(), &rows)?;
        utilities::ravel(&coordinates, &array, mode, &raw::output("the offsets", offsets.cast(), &flat)?)
    });
}

/// The inverse of ravelMultiIndex(). Each offset must be that of an element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn unravelIndex(
    _extra_pointers: *mut *mut c_void,
    coordinates: *mut i64,
    offsets: *const i64,
    count: i64,
    shape: *const i64,
) {
    // SAFETY: the exports' contract.
    guard_op("unravelIndex", || unsafe {
        let [array, rows, flat] = types(shape, count)?;
        let offsets = raw::input("the offsets", offsets.cast(), &flat)?;
        utilities::unravel(&offsets, &array, &raw::output("the coordinates", coordinates.cast(), &rows)?)
    });
}
