//! Views of memory that comes without a data buffer. The safety contract is that of the exports.

use super::operands::MAX_OPERANDS;
use super::pointers::{array_type, borrow, list};
use crate::array::{ArrayType, DType, DTypes, Layout, Order, View, ViewMut};
use crate::engine::collected;
use crate::error::Result;
use std::ffi::{c_int, c_void};
use std::fmt::Display;
use std::slice;

pub fn count(name: &str, count: i64) -> Result<usize> {
    usize::try_from(count).map_err(|_| error!("{name} is {count}; it must not be negative"))
}

pub fn dense(dtype: DType, dims: &[usize]) -> Result<ArrayType> {
    Ok(ArrayType { dtype, layout: Layout::dense(dims, Order::C)? })
}

/// `name` is that of the length.
pub fn vector(dtype: DType, name: &str, len: i64) -> Result<ArrayType> {
    dense(dtype, &[count(name, len)?])
}

/// The type of the first `length` elements in the memory of a gapless array.
pub fn leading(x: &ArrayType, length: i64) -> Result<ArrayType> {
    DTypes::VALUES.check("x", x.dtype)?;
    ensure!(x.is_dense(), "x has shape {:?} and strides {:?}; it must be gapless", x.dims(), x.strides());
    let part = vector(x.dtype, "the length", length)?;
    ensure!(part.len() <= x.len(), "the length is {length}; x of shape {:?} has only {}", x.dims(), x.len());
    Ok(part)
}

pub unsafe fn described(name: impl Display, shape: *const i64) -> Result<ArrayType> {
    // SAFETY: the caller's promise is passed on.
    unsafe { array_type(shape) }.map_err(|error| error.within(name))
}

pub unsafe fn input<'a>(name: impl Display, data: *const c_void, ty: &ArrayType) -> Result<View<'a>> {
    // SAFETY: the caller passes the memory that it describes.
    unsafe { View::from_raw(data.cast_mut().cast(), ty.clone()) }.map_err(|error| error.within(name))
}

pub unsafe fn output<'a>(name: impl Display, data: *mut c_void, ty: &ArrayType) -> Result<ViewMut<'a>> {
    // SAFETY: the caller passes the memory that it describes, to be written.
    unsafe { View::from_raw(data.cast(), ty.clone()).and_then(|view| view.writable()) }
        .map_err(|error| error.within(name))
}

/// As [`list`], for a length that may be beyond an `int`.
pub unsafe fn items<'a, T>(items: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    Layout::dense(&[len], Order::C).map_err(|error| error.within(name))?;
    // SAFETY: the caller passes as many items as it counts.
    unsafe { borrow(items, name).map(|_| slice::from_raw_parts(items, len)) }
}

/// A pointer for each of `count` arrays.
pub unsafe fn pointers<'a>(pointers: *mut *mut c_void, count: c_int, name: &str) -> Result<&'a [*mut c_void]> {
    ensure!(count <= MAX_OPERANDS as c_int, "the count of {name} is {count}; it must be at most {MAX_OPERANDS}");
    // SAFETY: the caller's promise is passed on.
    unsafe { list(pointers, count, name) }
}

/// What `decode` makes of each pointer and its number.
pub fn each<T>(pointers: &[*mut c_void], decode: impl Fn(usize, *mut c_void) -> Result<T>) -> Result<Vec<T>> {
    collected(pointers.iter().enumerate().map(|(index, &pointer)| decode(index, pointer)))
}
