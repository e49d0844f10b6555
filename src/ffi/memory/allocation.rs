//! Allocating and freeing.

use crate::ffi::error::guard;
use crate::simd::CACHE_LINE;
use std::ffi::{c_int, c_void};
use std::ptr;

/// Uninitialised memory, aligned to 64 bytes; null on error. Free it with freeHost().
#[unsafe(no_mangle)]
pub extern "C" fn mallocHost(bytes: i64, _flags: c_int) -> *mut c_void {
    guard("mallocHost", || {
        ensure!(bytes >= 0, "the size is {bytes}; it must not be negative");
        let mut memory = ptr::null_mut();
        // SAFETY: any size may be requested, and the alignment is a power of two.
        let status = unsafe { libc::posix_memalign(&mut memory, CACHE_LINE, bytes.max(1) as usize) };
        ensure!(status == 0, "cannot allocate {bytes} bytes");
        Ok(memory)
    })
}

/// Frees what mallocHost() returned, and returns 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn freeHost(memory: *mut c_void) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { libc::free(memory) };
    1
}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn mallocDevice(_bytes: i64, _device: c_int, _flags: c_int) -> *mut c_void {
    ptr::null_mut()
}

/// Does nothing, and returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn freeDevice(_memory: *mut c_void, _device: c_int) -> c_int {
    0
}

/// Frees an array whose function names this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteCharArray(array: *mut c_void) {
    // SAFETY: such arrays come from `malloc`.
    unsafe { libc::free(array) }
}

/// The same as deleteCharArray().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteIntArray(array: *mut c_void) {
    // SAFETY: such arrays come from `malloc`.
    unsafe { libc::free(array) }
}

/// The same as deleteCharArray().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteLongArray(array: *mut c_void) {
    // SAFETY: such arrays come from `malloc`.
    unsafe { libc::free(array) }
}

/// The same as deleteCharArray().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deletePointerArray(array: *mut c_void) {
    // SAFETY: such arrays come from `malloc`.
    unsafe { libc::free(array) }
}
