//! Turns foreign pointers into checked values. The safety contract is that of the exports.

use crate::array::{ArrayType, shape_info};
use crate::error::Result;
use once_cell::race::OnceBox;
use std::ffi::{CStr, CString, OsStr, c_char, c_int};
use std::fmt::Display;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::slice;

#[inline]
fn check<T>(pointer: *const T, name: impl Display) -> Result {
    ensure!(!pointer.is_null(), "{name} is null");
    ensure!(pointer.is_aligned(), "{name} is at {pointer:p}; it must be aligned to {} bytes", align_of::<T>());
    Ok(())
}

#[inline]
pub(super) unsafe fn borrow<'a, T>(handle: *const T, name: &str) -> Result<&'a T> {
    check(handle, name)?;
    // SAFETY: a handle that is not null is live.
    Ok(unsafe { &*handle })
}

#[inline]
pub(super) unsafe fn borrow_mut<'a, T>(handle: *mut T, name: &str) -> Result<&'a mut T> {
    check(handle, name)?;
    // SAFETY: a handle that is not null is live, and no other call is using one that is being changed.
    Ok(unsafe { &mut *handle })
}

pub(super) fn into_handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

pub(super) unsafe fn delete<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: it came from `into_handle`, and the caller gives it up.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// A counted array, which may be null if it is empty.
#[inline]
pub(super) unsafe fn list<'a, T>(items: *const T, count: c_int, name: &str) -> Result<&'a [T]> {
    ensure!(count >= 0, "the count of {name} is {count}; it must not be negative");
    if count == 0 {
        return Ok(&[]);
    }
    check(items, name)?;
    // SAFETY: the caller passes as many items as it counts.
    Ok(unsafe { slice::from_raw_parts(items, count as usize) })
}

/// A counted array that the call fills. It may be null if it is empty.
pub(super) unsafe fn list_mut<'a, T>(items: *mut T, count: i64, name: &str) -> Result<&'a mut [MaybeUninit<T>]> {
    let len = checked_len(items, count, name)?;
    // SAFETY: the caller passes room for as many items as it counts.
    Ok(if len == 0 { &mut [] } else { unsafe { slice::from_raw_parts_mut(items.cast(), len) } })
}

/// As [`list`], for bytes that an `int` could not count.
pub(super) unsafe fn byte_list<'a>(bytes: *const u8, count: i64, name: &str) -> Result<&'a [u8]> {
    let len = checked_len(bytes, count, name)?;
    // SAFETY: the caller passes as many bytes as it counts.
    Ok(if len == 0 { &[] } else { unsafe { slice::from_raw_parts(bytes, len) } })
}

fn checked_len<T>(items: *const T, count: i64, name: &str) -> Result<usize> {
    ensure!((0..=1 << 56).contains(&count), "the size of {name} is {count}; it must be from 0 to 2^56");
    if count > 0 {
        check(items, name)?;
    }
    Ok(count as usize)
}

/// The bytes before the NUL.
pub(super) unsafe fn c_string<'a>(text: *const c_char, name: &str) -> Result<&'a [u8]> {
    check(text, name)?;
    // SAFETY: a string that is not null ends in a NUL.
    Ok(unsafe { CStr::from_ptr(text) }.to_bytes())
}

pub(super) unsafe fn utf8<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller's promise is passed on.
    str::from_utf8(unsafe { c_string(text, name) }?).map_err(|error| error!("{name} must be UTF-8: {error}"))
}

/// Runs `body` on a path, with its errors labelled by that path.
pub(super) unsafe fn with_path<T>(path: *const c_char, body: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    // SAFETY: the caller's promise is passed on.
    let path = Path::new(OsStr::from_bytes(unsafe { c_string(path, "the path") }?));
    ensure!(!path.as_os_str().is_empty(), "the path is empty");
    body(path).map_err(|error| error.within(path.display()))
}

#[inline]
pub(super) unsafe fn shape_words<'a>(shape: *const i64) -> Result<&'a [i64]> {
    check(shape, "the shape info")?;
    // SAFETY: a shape info starts with its rank, which gives its length.
    Ok(unsafe { slice::from_raw_parts(shape, shape_info::word_count(*shape)?) })
}

#[inline(always)]
pub(super) unsafe fn array_type(shape: *const i64) -> Result<ArrayType> {
    // SAFETY: the caller's promise is passed on.
    shape_info::decode(unsafe { shape_words(shape) }?)
}

/// Text that is made on first use, and lasts as long as the process.
pub(super) fn lasting_text(cell: &'static OnceBox<CString>, make: impl FnOnce() -> String) -> *const c_char {
    cell.get_or_init(|| Box::new(CString::new(make()).unwrap_or_default())).as_ptr()
}
