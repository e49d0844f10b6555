//! Handles to single strings.

use super::error::guard;
use super::pointers::{borrow, delete, into_handle, list};
use crate::array::try_vec;
use std::ffi::{c_char, c_int, c_void};

/// The bytes, and then a NUL.
struct Utf8String(Vec<c_char>);

/// A new handle to a copy of `length` bytes, which may include NULs; null on error. Free it with
/// deleteUtf8String().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn createUtf8String(
    _extra_pointers: *mut *mut c_void,
    text: *const c_char,
    length: c_int,
) -> *mut c_void {
    guard("createUtf8String", || {
        // SAFETY: the exports' contract.
        let text = unsafe { list(text, length, "the text") }?;
        let mut bytes = try_vec(text.len() + 1)?;
        bytes.extend_from_slice(text);
        bytes.push(0);
        Ok(into_handle(Utf8String(bytes)).cast())
    })
}

/// The length in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getUtf8StringLength(_extra_pointers: *mut *mut c_void, string: *mut c_void) -> i64 {
    // SAFETY: the exports' contract.
    guard(
        "getUtf8StringLength",
        || Ok(unsafe { borrow::<Utf8String>(string.cast(), "the string") }?.0.len() as i64 - 1),
    )
}

/// The bytes, followed by a NUL. They last as long as the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getUtf8StringBuffer(_extra_pointers: *mut *mut c_void, string: *mut c_void) -> *mut c_char {
    guard("getUtf8StringBuffer", || {
        // SAFETY: the exports' contract.
        Ok(unsafe { borrow::<Utf8String>(string.cast(), "the string") }?.0.as_ptr().cast_mut())
    })
}

/// Frees the handle and its bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteUtf8String(_extra_pointers: *mut *mut c_void, string: *mut c_void) {
    // SAFETY: the exports' contract.
    unsafe { delete::<Utf8String>(string.cast()) }
}
