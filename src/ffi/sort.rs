//! Sorting in place.

use super::error::guard_op;
use super::pointers::{list, shape_words};
use super::raw;
use crate::array::{DType, MAX_RANK, ViewMut, shape_info};
use crate::engine::sort::Direction;
use crate::error::Result;
use crate::ops::ordering::in_place;
use std::ffi::{c_int, c_void};

unsafe fn array<'a>(name: &str, data: *mut c_void, shape: *const i64) -> Result<ViewMut<'a>> {
    // SAFETY: the exports' contract.
    unsafe { raw::output(name, data, &raw::described(name, shape)?) }
}

unsafe fn axis_list(axes: *const c_int, count: c_int) -> Result<Vec<i64>> {
    ensure!(count <= MAX_RANK as c_int, "{count} axes are listed; there can be at most {MAX_RANK}");
    // SAFETY: the exports' contract.
    Ok(unsafe { list(axes, count, "the axes") }?.iter().map(|&axis| axis.into()).collect())
}

/// Sorts all of x in place: in f order if that spaces its elements evenly, otherwise in c order.
/// In all these functions x and y point at the elements themselves, and NaN comes last in either direction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sort(
    _extra_pointers: *mut *mut c_void,
    x: *mut c_void,
    x_shape: *const i64,
    _x_device: *mut c_void,
    _x_device_shape: *const i64,
    descending: bool,
) {
    // SAFETY: the exports' contract.
    guard_op("sort", || in_place::sort(&unsafe { array("x", x, x_shape) }?, &[], Direction::descending_if(descending)))
}

/// Sorts each TAD of x that spans `axes`, as sort() does. The TADs follow from the axes; their tables are not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sortTad(
    _extra_pointers: *mut *mut c_void,
    x: *mut c_void,
    x_shape: *const i64,
    _x_device: *mut c_void,
    _x_device_shape: *const i64,
    axes: *const c_int,
    axis_count: c_int,
    _tad_shape: *const i64,
    _tad_offsets: *const i64,
    descending: bool,
) {
    guard_op("sortTad", || {
        // SAFETY: the exports' contract.
        let (x, axes) = unsafe { (array("x", x, x_shape)?, axis_list(axes, axis_count)?) };
        in_place::sort(&x, &axes, Direction::descending_if(descending))
    })
}

/// Sorts all of x in place, in c order, and moves the elements of y along with it. Equal keys keep their
/// order. y has any dtype and shape, but as many elements as x, and must not overlap it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sortByKey(
    _extra_pointers: *mut *mut c_void,
    x: *mut c_void,
    x_shape: *const i64,
    _x_device: *mut c_void,
    _x_device_shape: *const i64,
    y: *mut c_void,
    y_shape: *const i64,
    _y_device: *mut c_void,
    _y_device_shape: *const i64,
    descending: bool,
) {
    guard_op("sortByKey", || {
        // SAFETY: the exports' contract.
        let (x, y) = unsafe { (array("x", x, x_shape)?, array("y", y, y_shape)?) };
        in_place::sort_by(&x, &y, &[], Direction::descending_if(descending))
    })
}

/// As sortByKey(), but sorts y and moves x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sortByValue(
    _extra_pointers: *mut *mut c_void,
    x: *mut c_void,
    x_shape: *const i64,
    _x_device: *mut c_void,
    _x_device_shape: *const i64,
    y: *mut c_void,
    y_shape: *const i64,
    _y_device: *mut c_void,
    _y_device_shape: *const i64,
    descending: bool,
) {
    guard_op("sortByValue", || {
        // SAFETY: the exports' contract.
        let (x, y) = unsafe { (array("x", x, x_shape)?, array("y", y, y_shape)?) };
        in_place::sort_by(&y, &x, &[], Direction::descending_if(descending))
    })
}

/// As sortByKey(), within each pair of TADs that span `axes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sortTadByKey(
    _extra_pointers: *mut *mut c_void,
    x: *mut c_void,
    x_shape: *const i64,
    _x_device: *mut c_void,
    _x_device_shape: *const i64,
    y: *mut c_void,
    y_shape: *const i64,
    _y_device: *mut c_void,
    _y_device_shape: *const i64,
    axes: *const c_int,
    axis_count: c_int,
    descending: bool,
) {
    guard_op("sortTadByKey", || {
        // SAFETY: the exports' contract.
        let (x, y, axes) = unsafe { (array("x", x, x_shape)?, array("y", y, y_shape)?, axis_list(axes, axis_count)?) };
        in_place::sort_by(&x, &y, &axes, Direction::descending_if(descending))
    })
}

/// As sortByValue(), within each pair of TADs that span `axes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sortTadByValue(
    _extra_pointers: *mut *mut c_void,
    x: *mut c_void,
    x_shape: *const i64,
    _x_device: *mut c_void,
    _x_device_shape: *const i64,
    y: *mut c_void,
    y_shape: *const i64,
    _y_device: *mut c_void,
    _y_device_shape: *const i64,
    axes: *const c_int,
    axis_count: c_int,
    descending: bool,
) {
    guard_op("sortTadByValue", || {
        // SAFETY: the exports' contract.
        let (x, y, axes) = unsafe { (array("x", x, x_shape)?, array("y", y, y_shape)?, axis_list(axes, axis_count)?) };
        in_place::sort_by(&y, &x, &axes, Direction::descending_if(descending))
    })
}

/// Sorts the `length` entries of a sparse array by their coordinates. `indices` has a row of coordinates for
/// each, and x a value. x_shape gives only the values' dtype and, by its rank, the length of a row.
/// Entries with the same coordinates keep their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sortCooIndices(
    _extra_pointers: *mut *mut c_void,
    indices: *mut i64,
    x: *mut c_void,
    length: i64,
    x_shape: *const i64,
) {
    guard_op("sortCooIndices", || {
        let length = raw::count("the length", length)?;
        let dense = |name, dtype, dims: &[usize]| raw::dense(dtype, dims).map_err(|error| error.within(name));
        // SAFETY: the exports' contract.
        unsafe {
            let words = shape_words(x_shape)?;
            let values = raw::output("x", x, &dense("x", shape_info::decode(words)?.dtype, &[length])?)?;
            let rows = dense("the indices", DType::I64, &[length, words[0] as usize])?;
            let indices = raw::output("the indices", indices.cast(), &rows)?;
            in_place::sort_coordinates(&indices, &values)
        }
    })
}
