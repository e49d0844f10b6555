//! Shape infos.

use super::error::guard;
use super::pointers::{borrow, delete, into_handle, list, shape_words};
use crate::array::{DType, Order, shape_info};
use crate::error::Result;
use std::ffi::{c_char, c_int, c_void};

/// A handle to a shape info that the library keeps for the life of the process.
pub struct OpaqueConstantShapeBuffer(&'static [i64]);

pub(super) fn decode_order(order: c_char) -> Result<Order> {
    match order as u8 {
        b'c' => Ok(Order::C),
        b'f' => Ok(Order::F),
        other => bail!("the order is {:?} ({other}); it must be 'c' or 'f'", char::from(other)),
    }
}

unsafe fn intern(
    rank: c_int,
    dims: *const i64,
    strides: *const i64,
    dtype: c_int,
    order: c_char,
    element_stride: i64,
    extras: i64,
) -> Result<*mut OpaqueConstantShapeBuffer> {
    shape_info::word_count(rank.into())?;
    // SAFETY: the exports' contract.
    let (dims, strides) = unsafe { (list(dims, rank, "the shape")?, list(strides, rank, "the strides")?) };
    // ND4J asks for "any" order when it makes a scalar view.
    let order = if order as u8 == b'a' { Order::C } else { decode_order(order)? };
    // As in libnd4j, a zero dimension makes the array empty and its strides zero.
    let filled = i64::from(!dims.contains(&0));
    let flags = shape_info::dtype_bits(DType::from_code(dtype.into())?) | extras | ((1 - filled) * shape_info::EMPTY);
    let strides = strides.iter().map(|stride| stride * filled);
    let words = shape_info::assemble(dims.iter().copied(), strides, flags, element_stride * filled, order);
    shape_info::decode(&words)?;
    Ok(into_handle(OpaqueConstantShapeBuffer(shape_info::intern(&words))))
}

/// A new handle to the shape info with these fields; null on error. Strides count elements. `empty` with
/// rank 0 makes an array of no elements. Free the handle with deleteConstantShapeBuffer().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shapeBuffer(
    rank: c_int,
    shape: *const i64,
    strides: *const i64,
    dtype: c_int,
    order: c_char,
    element_stride: i64,
    empty: bool,
) -> *mut OpaqueConstantShapeBuffer {
    let extras = if empty { shape_info::EMPTY } else { 0 };
    // SAFETY: the exports' contract.
    guard("shapeBuffer", || unsafe { intern(rank, shape, strides, dtype, order, element_stride, extras) })
}

/// As shapeBuffer(), with `extras` or-ed into the flags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shapeBufferEx(
    rank: c_int,
    shape: *const i64,
    strides: *const i64,
    dtype: c_int,
    order: c_char,
    element_stride: i64,
    extras: i64,
) -> *mut OpaqueConstantShapeBuffer {
    // SAFETY: the exports' contract.
    guard("shapeBufferEx", || unsafe { intern(rank, shape, strides, dtype, order, element_stride, extras) })
}

/// The shape info's words. They are shared, must not be changed, and outlive the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getConstantShapeBufferPrimary(shape: *mut OpaqueConstantShapeBuffer) -> *mut c_void {
    guard("getConstantShapeBufferPrimary", || {
        // SAFETY: the exports' contract.
        Ok(unsafe { borrow(shape, "the shape buffer") }?.0.as_ptr().cast_mut().cast())
    })
}

/// Null: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn getConstantShapeBufferSpecial(_shape: *mut OpaqueConstantShapeBuffer) -> *mut c_void {
    std::ptr::null_mut()
}

/// Frees the handle only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteConstantShapeBuffer(shape: *mut OpaqueConstantShapeBuffer) {
    // SAFETY: the exports' contract.
    unsafe { delete(shape) }
}

/// The number of words in a shape info; 0 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lengthForShapeBufferPointer(shape_info: *const c_void) -> c_int {
    // SAFETY: the exports' contract.
    guard("lengthForShapeBufferPointer", || Ok(unsafe { shape_words(shape_info.cast()) }?.len() as c_int))
}
