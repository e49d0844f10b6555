//! Turns foreign pointers into checked values. The safety contract is that of the exports.

use crate::array::{ArrayType, shape_info};
use crate::error::Result;
use once_cell::race::OnceBox;
use std::ffi::{CString, c_char, c_int};
use std::fmt::Display;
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
