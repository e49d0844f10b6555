//! Making arrays and views.

use super::{NdopsArray, array_type};
use crate::array::{Array, DType, DTypes, Dims, Order, recycling, shape_info};
use crate::engine;
use crate::error::Result;
use crate::ffi::data_buffer::OpaqueDataBuffer;
use crate::ffi::error::{guard, guard_release};
use crate::ffi::pointers::{self, borrow, delete, into_handle, list};
use crate::ffi::shape::decode_order;
use std::ffi::{c_char, c_int, c_void};
use std::ptr;

/// Hands memory back to its owner. It may be called on any thread.
pub type NdopsRelease = Option<unsafe extern "C" fn(owner: *mut c_void)>;

/// Runs a body that makes an array.
pub(super) fn make(function: &str, body: impl FnOnce() -> Result<NdopsArray>) -> *mut NdopsArray {
    guard(function, || body().map(into_handle))
}

/// A new array of zeros, gapless in order 'c' or 'f' and aligned to 64 bytes; null on error.
/// Free it with ndops_array_delete().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_zeros(
    dtype: c_int,
    rank: c_int,
    dims: *const i64,
    order: c_char,
) -> *mut NdopsArray {
    make("ndops_array_zeros", || {
        // SAFETY: the exports' contract.
        let ty = unsafe { array_type(DType::from_code(dtype.into())?, rank, dims, ptr::null(), decode_order(order)?) }?;
        NdopsArray::owning(Array::zeros(ty.dtype, ty.dims(), ty.order())?)
    })
}

/// As ndops_array_zeros(), with unspecified contents. A large array is much quicker to make this way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_empty(
    dtype: c_int,
    rank: c_int,
    dims: *const i64,
    order: c_char,
) -> *mut NdopsArray {
    make("ndops_array_empty", || {
        // SAFETY: the exports' contract.
        let ty = unsafe { array_type(DType::from_code(dtype.into())?, rank, dims, ptr::null(), decode_order(order)?) }?;
        NdopsArray::owning(Array::recycled(ty.dtype, ty.dims(), ty.order())?)
    })
}

/// Sets how many bytes of freed arrays are kept for reuse, at first 256 MiB, and returns any excess to the system,
/// oldest first. Only arrays of 64 KiB or more from ndops_array_empty() and ndops_run() are kept. A negative limit is
/// an error.
#[unsafe(no_mangle)]
pub extern "C" fn ndops_set_pool_limit(bytes: i64) {
    guard_release("ndops_set_pool_limit", || {
        ensure!(bytes >= 0, "the limit is {bytes}; it must not be negative");
        recycling::set_limit(bytes as usize);
        Ok(())
    })
}

/// A new array over the caller's memory, without a copy; null on error. Free it with ndops_array_delete().
///
/// `data` is the first element. `strides` count elements; null means gapless in c order. No op writes to an
/// array that is `read_only`, or to its views. When nothing shares the memory any more, the library calls
/// `release(owner)`, unless `release` is null. It never does so if this call fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_wrap(
    data: *mut c_void,
    dtype: c_int,
    rank: c_int,
    dims: *const i64,
    strides: *const i64,
    read_only: bool,
    release: NdopsRelease,
    owner: *mut c_void,
) -> *mut NdopsArray {
    // SAFETY: the exports' contract.
    make("ndops_array_wrap", || unsafe {
        let ty = array_type(DType::from_code(dtype.into())?, rank, dims, strides, Order::C)?;
        NdopsArray::lent(data.cast(), &ty, read_only, release, owner)
    })
}

/// A new array in the same memory, which it keeps alive; null on error. Free it with ndops_array_delete().
///
/// Its first element is `offset` elements from that of `array`. `strides` count elements, and may be zero or
/// negative; null means gapless in c order. A view that would reach outside the memory is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_view(
    array: *const NdopsArray,
    rank: c_int,
    dims: *const i64,
    strides: *const i64,
    offset: i64,
) -> *mut NdopsArray {
    // SAFETY: the exports' contract.
    make("ndops_array_view", || unsafe {
        let array = borrow(array, "the array")?;
        array.rearranged(offset, &array_type(array.ty.dtype, rank, dims, strides, Order::C)?)
    })
}

/// The same elements, counted in c order, under other dimensions, of which one may be -1 to have it worked out.
/// The result is a view if strides can make it, and otherwise a copy. Null on error. Free it with
/// ndops_array_delete().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_reshape(
    array: *const NdopsArray,
    rank: c_int,
    dims: *const i64,
) -> *mut NdopsArray {
    make("ndops_array_reshape", || {
        shape_info::word_count(rank.into())?;
        // SAFETY: the exports' contract.
        let (array, wanted) = unsafe { (borrow(array, "the array")?, list(dims, rank, "the dimensions")?) };
        let view = array.view()?;
        DTypes::VALUES.check("the array", view.dtype)?;
        let dims = resolve_dims(wanted, view.len()).ok_or_else(|| {
            error!("shape {:?} has {} elements, and cannot become shape {wanted:?}", view.dims(), view.len())
        })?;
        if let Some(reshaped) = view.reshape(&dims) {
            return array.sharing(&reshaped);
        }
        let mut copy = Array::zeros(view.dtype, &dims, Order::C)?;
        engine::write_as(&copy.view_mut(), view.dims(), |to| engine::copy(&view, to))?;
        NdopsArray::owning(copy)
    })
}

/// Dimensions for `len` elements, with any one -1 filled in.
fn resolve_dims(wanted: &[i64], len: usize) -> Option<Dims> {
    let open = wanted.iter().position(|&dim| dim == -1);
    let fixed = |(axis, &dim): (usize, &i64)| if open == Some(axis) { Some(1) } else { usize::try_from(dim).ok() };
    let mut dims: Dims = wanted.iter().enumerate().map(fixed).collect::<Option<_>>()?;
    let product = |dims: &Dims| dims.iter().fold(1usize, |product, &dim| product.saturating_mul(dim));
    if let Some(axis) = open {
        dims[axis] = len.checked_div(product(&dims))?;
    }
    (product(&dims) == len).then_some(dims)
}

/// A new array that shares a buffer's present memory; null on error. It is the way to make an array of strings.
/// Expanding or closing the buffer later does not affect it. Free it with ndops_array_delete().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_from_buffer(
    buffer: *const OpaqueDataBuffer,
    shape_info: *const i64,
) -> *mut NdopsArray {
    make("ndops_array_from_buffer", || {
        // SAFETY: the exports' contract.
        let (buffer, ty) = unsafe { (borrow(buffer, "the buffer")?, pointers::array_type(shape_info)?) };
        let array = NdopsArray::new(buffer.0.pin().clone(), &ty, false)?;
        array.view()?;
        Ok(array)
    })
}

/// A new buffer that shares the array's memory and keeps it alive; null on error. With ndops_array_shape_info(),
/// it passes the array to libnd4j's functions, which do not know whether it is read-only. Free it with
/// deleteDataBuffer().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_to_buffer(array: *const NdopsArray) -> *mut OpaqueDataBuffer {
    guard("ndops_array_to_buffer", || {
        // SAFETY: the exports' contract.
        let array = unsafe { borrow(array, "the array") }?;
        Ok(into_handle(OpaqueDataBuffer(array.memory.to_buffer(array.ty.dtype)?)))
    })
}

/// Frees the handle, and the memory if nothing else shares it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_delete(array: *mut NdopsArray) {
    // SAFETY: the exports' contract.
    unsafe { delete(array) }
}
