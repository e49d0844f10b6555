//! What the fuzz targets share. They reach the library through its C ABI alone, and any panic in it is a finding.

extern crate ndops;

pub mod abi;
mod input;

pub use input::{DTYPES, Input, Operand};

use abi::Handle;
use std::ffi::{CStr, CString};
use std::os::unix::ffi::OsStrExt;

/// Larger calls are valid, but slow.
pub const MAX_ELEMENTS: u64 = 1 << 16;

/// A handle that is not null, and what frees it.
pub struct Owned(pub Handle, unsafe extern "C" fn(Handle));

impl Owned {
    /// A null handle must come with a message.
    pub fn new(handle: Handle, delete: unsafe extern "C" fn(Handle)) -> Option<Self> {
        // SAFETY: the message is a C string.
        let message = unsafe { CStr::from_ptr(abi::lastErrorMessage()) };
        assert!(!handle.is_null() || !message.is_empty());
        (!handle.is_null()).then(|| Self(handle, delete))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and this is its deleter.
        unsafe { self.1(self.0) }
    }
}

/// Calls `read` with the path of a file that holds `bytes`, alone in its folder.
pub fn with_file<T>(bytes: &[u8], read: impl FnOnce(&CStr) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    std::fs::write(&path, bytes).unwrap();
    read(&CString::new(path.as_os_str().as_bytes()).unwrap())
}
