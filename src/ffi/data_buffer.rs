//! Data buffers.

use super::error::{guard, guard_release};
use super::pointers::{borrow, delete, into_handle};
use crate::array::{Block, Buffer, DType};
use crate::error::Result;
use std::ffi::{c_int, c_void};

/// A handle to reference-counted storage, seen from a byte offset. Ops check an array against the size of
/// its storage, and keep that memory alive while they run. The shape info decides the dtype of the data;
/// the buffer's own only sets the unit in which its size is counted.
pub struct OpaqueDataBuffer(pub(super) Buffer);

/// Runs a body on the buffer behind a handle.
unsafe fn with_buffer<T: Default>(
    function: &str,
    handle: *const OpaqueDataBuffer,
    body: impl FnOnce(&Buffer) -> Result<T>,
) -> T {
    // SAFETY: the exports' contract.
    guard(function, || body(&unsafe { borrow(handle, "the buffer") }?.0))
}

fn allocate(function: &str, elements: i64, dtype: c_int) -> *mut OpaqueDataBuffer {
    guard(function, || {
        let buffer = Buffer::unallocated(DType::from_code(dtype.into())?, elements)?;
        buffer.allocate()?;
        Ok(into_handle(OpaqueDataBuffer(buffer)))
    })
}

/// Null data leaves the buffer with a size but no memory.
unsafe fn point_at(buffer: &Buffer, data: *mut c_void, elements: i64) -> Result {
    let bytes = buffer.bytes_for(elements)?;
    // SAFETY: the caller lends that many elements for as long as the buffer is used.
    buffer.replace(if data.is_null() { Block::EMPTY } else { unsafe { Block::borrowed(data.cast(), bytes) } });
    buffer.declare(elements)
}

/// A new buffer of zeros, aligned to 64 bytes; null on error. Free it with deleteDataBuffer().
#[unsafe(no_mangle)]
pub extern "C" fn allocateDataBuffer(elements: i64, dtype: c_int, _allocate_both: bool) -> *mut OpaqueDataBuffer {
    allocate("allocateDataBuffer", elements, dtype)
}

/// The same as allocateDataBuffer().
#[unsafe(no_mangle)]
pub extern "C" fn dbAllocateDataBuffer(elements: i64, dtype: c_int, _allocate_both: bool) -> *mut OpaqueDataBuffer {
    allocate("dbAllocateDataBuffer", elements, dtype)
}

/// A new buffer over the caller's memory, which must outlive its use and is never freed by the library.
/// Null on error. Free the handle with deleteDataBuffer().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbCreateExternalDataBuffer(
    elements: i64,
    dtype: c_int,
    data: *mut c_void,
    _device_data: *mut c_void,
) -> *mut OpaqueDataBuffer {
    guard("dbCreateExternalDataBuffer", || {
        let buffer = Buffer::unallocated(DType::from_code(dtype.into())?, 0)?;
        // SAFETY: the exports' contract.
        unsafe { point_at(&buffer, data, elements) }?;
        Ok(into_handle(OpaqueDataBuffer(buffer)))
    })
}

/// A new handle to the same storage, `offset` bytes from the start of the storage (not of `buffer`).
/// It may outlive `buffer`. Null on error. Free it with deleteDataBuffer().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbCreateView(buffer: *mut OpaqueDataBuffer, bytes: i64, offset: i64) -> *mut OpaqueDataBuffer {
    let view = |buffer: &Buffer| {
        let size = buffer.storage_bytes();
        ensure!(bytes >= 0 && offset >= 0, "the length is {bytes} and the offset {offset}; neither may be negative");
        ensure!(
            offset as usize <= size || bytes == 0,
            "the offset is {offset}; it must lie within the storage's {size} bytes"
        );
        Ok(into_handle(OpaqueDataBuffer(buffer.view(offset as usize))))
    };
    // SAFETY: the exports' contract.
    unsafe { with_buffer("dbCreateView", buffer, view) }
}

/// How many handles and context slots share the storage; 0 for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbUseCount(buffer: *mut OpaqueDataBuffer) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { borrow(buffer, "the buffer") }.map_or(0, |buffer| buffer.0.use_count().try_into().unwrap_or(c_int::MAX))
}

/// The address of the data, or null if there is none. It lasts until the storage is expanded, replaced,
/// closed or deleted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbPrimaryBuffer(buffer: *mut OpaqueDataBuffer) -> *mut c_void {
    // SAFETY: the exports' contract.
    unsafe { with_buffer("dbPrimaryBuffer", buffer, |buffer| Ok(buffer.pin().address().cast())) }
}

/// Grows the storage to `elements`, for all its views. It keeps its contents, is zero after them, and is
/// then owned by the library. It never shrinks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbExpandBuffer(buffer: *mut OpaqueDataBuffer, elements: i64) {
    // SAFETY: the exports' contract.
    unsafe { with_buffer("dbExpandBuffer", buffer, |buffer| buffer.grow_storage(buffer.bytes_for(elements)?)) }
}

/// The same as dbExpandBuffer().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbExpand(buffer: *mut OpaqueDataBuffer, elements: i64) {
    // SAFETY: the exports' contract.
    unsafe { with_buffer("dbExpand", buffer, |buffer| buffer.grow_storage(buffer.bytes_for(elements)?)) }
}

/// Gives zeroed memory to a buffer that has a size but none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbAllocatePrimaryBuffer(buffer: *mut OpaqueDataBuffer) {
    // SAFETY: the exports' contract.
    unsafe { with_buffer("dbAllocatePrimaryBuffer", buffer, Buffer::allocate) }
}

/// Frees any owned storage, and makes all its views use the caller's memory instead, as
/// dbCreateExternalDataBuffer() does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbSetPrimaryBuffer(buffer: *mut OpaqueDataBuffer, data: *mut c_void, elements: i64) {
    // SAFETY: the exports' contract.
    unsafe { with_buffer("dbSetPrimaryBuffer", buffer, |buffer| point_at(buffer, data, elements)) }
}

/// Sets the size that dbAllocatePrimaryBuffer() gives a buffer without memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbSetSpecialBuffer(buffer: *mut OpaqueDataBuffer, _device_data: *mut c_void, elements: i64) {
    // SAFETY: the exports' contract.
    unsafe { with_buffer("dbSetSpecialBuffer", buffer, |buffer| buffer.declare(elements)) }
}

/// Frees owned storage for all its views, as soon as no op is running on it. The handles remain, empty,
/// and still need deleteDataBuffer().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbClose(buffer: *mut OpaqueDataBuffer) {
    // SAFETY: the exports' contract.
    guard_release("dbClose", || unsafe { borrow(buffer, "the buffer") }.map(|buffer| buffer.0.replace(Block::EMPTY)));
}

/// Frees the handle. Owned storage goes with its last handle or context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteDataBuffer(buffer: *mut OpaqueDataBuffer) {
    // SAFETY: the exports' contract.
    unsafe { delete(buffer) }
}

/// What dbSetDeviceId() last set for the storage, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbDeviceId(buffer: *mut OpaqueDataBuffer) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { with_buffer("dbDeviceId", buffer, |buffer| Ok(buffer.device())) }
}

/// Records a device number, which has no other effect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbSetDeviceId(buffer: *mut OpaqueDataBuffer, device: c_int) {
    // SAFETY: the exports' contract.
    guard("dbSetDeviceId", || unsafe { borrow(buffer, "the buffer") }.map(|buffer| buffer.0.set_device(device)));
}

/// Null: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn dbSpecialBuffer(_buffer: *mut OpaqueDataBuffer) -> *mut c_void {
    std::ptr::null_mut()
}

/// 0: the host's copy is always current.
#[unsafe(no_mangle)]
pub extern "C" fn dbLocality(_buffer: *mut OpaqueDataBuffer) -> c_int {
    0
}

/// Does nothing: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn dbAllocateSpecialBuffer(_buffer: *mut OpaqueDataBuffer) {}

/// Does nothing: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn dbSyncToSpecial(_buffer: *mut OpaqueDataBuffer) {}

/// Does nothing: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn dbSyncToPrimary(_buffer: *mut OpaqueDataBuffer) {}

/// Does nothing: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn dbTickHostRead(_buffer: *mut OpaqueDataBuffer) {}

/// Does nothing: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn dbTickHostWrite(_buffer: *mut OpaqueDataBuffer) {}

/// Does nothing: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn dbTickDeviceRead(_buffer: *mut OpaqueDataBuffer) {}

/// Does nothing: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn dbTickDeviceWrite(_buffer: *mut OpaqueDataBuffer) {}
