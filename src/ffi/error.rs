//! The per-thread error, and the guard that every fallible export runs in.

use crate::array::reserve;
use crate::error::{Error, Result};
use crate::ops::custom::tally;
use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    static CODE: Cell<c_int> = const { Cell::new(0) };
    static MESSAGE: RefCell<CString> = RefCell::default();
    /// The last error is that a call could not start, and there was no memory for a message either.
    static STARVED: Cell<bool> = const { Cell::new(false) };
}

/// Runs an export's body. If it fails, panics or has no memory to start with, sets the error and returns
/// `on_failure`'s value.
#[inline]
pub(super) fn guard_or<T>(
    function: &str,
    on_failure: impl FnOnce(Option<&Error>) -> T,
    body: impl FnOnce() -> Result<T>,
) -> T {
    if !reserve::is_ready() {
        CODE.set(1);
        STARVED.set(true);
        return on_failure(None);
    }
    reporting(function, on_failure, body)
}

/// As [`guard`], for a function that frees memory, and so must run when there is none.
pub(super) fn guard_release(function: &str, body: impl FnOnce() -> Result) {
    reporting(function, |_| (), body)
}

#[inline(always)]
fn reporting<T>(function: &str, on_failure: impl FnOnce(Option<&Error>) -> T, body: impl FnOnce() -> Result<T>) -> T {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(Error::from_panic(panic))).unwrap_or_else(|error| {
        let value = on_failure(Some(&error));
        report(error.within(function));
        value
    })
}

/// As [`guard_or`], returning nothing, zero or null on failure.
#[inline]
pub(super) fn guard<T: Default>(function: &str, body: impl FnOnce() -> Result<T>) -> T {
    guard_or(function, |_| T::default(), body)
}

/// As [`guard_or`], returning -1 on failure.
#[inline]
pub(super) fn guard_count<T: From<i8>>(function: &str, body: impl FnOnce() -> Result<T>) -> T {
    guard_or(function, |_| T::from(-1), body)
}

/// As [`guard_or`], returning 0 on success and -1 on failure.
#[inline]
pub(super) fn guard_status(function: &str, body: impl FnOnce() -> Result) -> c_int {
    guard_count(function, || body().map(|()| 0))
}

/// As [`guard`], for a function that counts as one op.
#[inline]
pub(super) fn guard_op<T: Default>(function: &str, body: impl FnOnce() -> Result<T>) -> T {
    guard(function, || body().inspect(|_| tally::record()))
}

#[cold]
fn report(error: Error) {
    CODE.set(1);
    STARVED.set(false);
    // This fails only while the thread is exiting.
    let _ = MESSAGE
        .try_with(|message| message.replace(CString::new(error.to_string().replace('\0', " ")).unwrap_or_default()));
}

/// 1 if a call on this thread has failed since lastErrorMessage() was last called, otherwise 0.
/// Neither reading it nor a later success clears it.
#[unsafe(no_mangle)]
pub extern "C" fn lastErrorCode() -> c_int {
    CODE.get()
}

/// This thread's last error, or "". Clears the code.
/// The library owns the text, which lasts until this thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn lastErrorMessage() -> *const c_char {
    CODE.set(0);
    if STARVED.get() {
        return c"cannot allocate the 2 MiB that a call needs in reserve".as_ptr();
    }
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
