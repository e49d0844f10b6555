//! Copying, setting and probing runs of bytes.

use crate::array::{DType, Scalar};
use crate::engine;
use crate::error::Result;
use crate::ffi::error::{guard, guard_or};
use crate::ffi::raw;
use std::ffi::{c_int, c_void};
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::ptr;

/// No system has smaller pages.
const PAGE: usize = 4096;

fn status(function: &str, body: impl FnOnce() -> Result) -> c_int {
    guard_or(function, |_| 1, || body().map(|()| 0))
}

unsafe fn copy(function: &str, to: *mut c_void, from: *const c_void, bytes: i64) -> c_int {
    status(function, || {
        let ty = raw::vector(DType::U8, "the size", bytes)?;
        // SAFETY: the exports' contract.
        unsafe { engine::copy(&raw::input("the source", from, &ty)?, &raw::output("the destination", to, &ty)?) }
    })
}

unsafe fn set(function: &str, to: *mut c_void, value: c_int, bytes: i64) -> c_int {
    status(function, || {
        let ty = raw::vector(DType::U8, "the size", bytes)?;
        // SAFETY: the exports' contract.
        engine::fill(Scalar::Signed(value.into()), &unsafe { raw::output("the destination", to, &ty) }?)
    })
}

/// Copies bytes between places that may overlap. Returns 0, or 1 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memcpySync(
    to: *mut c_void,
    from: *const c_void,
    bytes: i64,
    _flags: c_int,
    _stream: *mut c_void,
) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { copy("memcpySync", to, from, bytes) }
}

/// The same as memcpySync(): the copy is complete on return.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memcpyAsync(
    to: *mut c_void,
    from: *const c_void,
    bytes: i64,
    _flags: c_int,
    _stream: *mut c_void,
) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { copy("memcpyAsync", to, from, bytes) }
}

/// Sets bytes to the low byte of `value`. Returns 0, or 1 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsetSync(
    to: *mut c_void,
    value: c_int,
    bytes: i64,
    _flags: c_int,
    _stream: *mut c_void,
) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { set("memsetSync", to, value, bytes) }
}

/// The same as memsetSync(): the bytes are set on return.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsetAsync(
    to: *mut c_void,
    value: c_int,
    bytes: i64,
    _flags: c_int,
    _stream: *mut c_void,
) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { set("memsetAsync", to, value, bytes) }
}

/// Does nothing, and returns 0: there is no device, and so no constant memory.
#[unsafe(no_mangle)]
pub extern "C" fn memcpyConstantAsync(
    _offset: i64,
    _from: *const c_void,
    _bytes: i64,
    _flags: c_int,
    _stream: *mut c_void,
) -> c_int {
    0
}

/// The address as a pointer.
#[unsafe(no_mangle)]
pub extern "C" fn pointerForAddress(address: i64) -> *mut c_void {
    ptr::with_exposed_provenance_mut(address as usize)
}

/// Sets an error unless all the bytes can be read. Any address is safe to try.
#[unsafe(no_mangle)]
pub extern "C" fn tryPointer(_extra: *mut c_void, start: *const c_void, bytes: c_int) {
    guard("tryPointer", || {
        ensure!(bytes >= 0, "the size is {bytes}; it must not be negative");
        let cannot_probe = |cause: io::Error| error!("cannot probe memory: {cause}");
        // The kernel reports a bad address where reading it here would raise a signal.
        let (mut reader, writer) = io::pipe().map_err(cannot_probe)?;
        let mut offset = 0;
        while offset < bytes as usize {
            let byte = start.wrapping_byte_add(offset);
            // SAFETY: the kernel checks the address.
            let written = unsafe { libc::write(writer.as_raw_fd(), byte, 1) };
            ensure!(written == 1, "byte {offset} of {bytes} at {start:p} cannot be read");
            reader.read_exact(&mut [0]).map_err(cannot_probe)?;
            offset += PAGE - byte.addr() % PAGE;
        }
        Ok(())
    });
}
