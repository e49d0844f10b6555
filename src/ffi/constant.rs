//! Buffers of constants.

use super::error::guard;
use super::pointers::{borrow, delete, into_handle, list};
use crate::array::{Array, DType, DTypes, Order, Primitive, View};
use crate::engine;
use crate::error::Result;
use std::ffi::{c_int, c_void};
use std::ptr;

/// A handle that owns some values.
pub struct OpaqueConstantDataBuffer(Array);

/// Not supported: only libnd4j's C++ classes can make one.
pub enum OpaqueConstantDescriptor {}

unsafe fn convert<P: Primitive>(dtype: c_int, values: *const P, count: c_int) -> Result<*mut OpaqueConstantDataBuffer> {
    let dtype = DType::from_code(dtype.into())?;
    DTypes::VALUES.check("the buffer", dtype)?;
    // SAFETY: the exports' contract.
    let values = View::of_slice(unsafe { list(values, count, "the values") }?);
    let mut array = Array::zeros(dtype, values.dims(), Order::C)?;
    engine::copy(&values, &array.view_mut())?;
    Ok(into_handle(OpaqueConstantDataBuffer(array)))
}

/// A new buffer of the values, converted to `dtype`; null on error. Free it with deleteConstantDataBuffer().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn constantBufferLong(
    dtype: c_int,
    values: *const i64,
    count: c_int,
) -> *mut OpaqueConstantDataBuffer {
    // SAFETY: the exports' contract.
    guard("constantBufferLong", || unsafe { convert(dtype, values, count) })
}

/// As constantBufferLong().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn constantBufferDouble(
    dtype: c_int,
    values: *const f64,
    count: c_int,
) -> *mut OpaqueConstantDataBuffer {
    // SAFETY: the exports' contract.
    guard("constantBufferDouble", || unsafe { convert(dtype, values, count) })
}

/// Not supported: sets an error and returns null.
#[unsafe(no_mangle)]
pub extern "C" fn constantBuffer(
    _dtype: c_int,
    _descriptor: *mut OpaqueConstantDescriptor,
) -> *mut OpaqueConstantDataBuffer {
    guard("constantBuffer", || {
        bail!("C++ descriptors are not supported; use constantBufferLong or constantBufferDouble")
    })
}

/// The values, which last as long as the handle; null if there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getConstantDataBufferPrimary(buffer: *mut OpaqueConstantDataBuffer) -> *mut c_void {
    // SAFETY: the exports' contract.
    guard("getConstantDataBufferPrimary", || Ok(unsafe { borrow(buffer, "the buffer") }?.0.view().data().cast()))
}

/// Null: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn getConstantDataBufferSpecial(_buffer: *mut OpaqueConstantDataBuffer) -> *mut c_void {
    ptr::null_mut()
}

/// The number of values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getConstantDataBufferLength(buffer: *mut OpaqueConstantDataBuffer) -> i64 {
    // SAFETY: the exports' contract.
    guard("getConstantDataBufferLength", || Ok(unsafe { borrow(buffer, "the buffer") }?.0.view().len() as i64))
}

/// Frees the handle and its values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteConstantDataBuffer(buffer: *mut OpaqueConstantDataBuffer) {
    // SAFETY: the exports' contract.
    unsafe { delete(buffer) }
}
