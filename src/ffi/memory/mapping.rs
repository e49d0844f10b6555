//! Files mapped into memory.

use crate::error::Result;
use crate::ffi::error::guard;
use crate::ffi::pointers::{delete, into_handle, with_path};
use std::ffi::{c_char, c_void};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::{io, ptr};

/// The caller sees the first two words.
#[repr(C)]
struct Mapping {
    address: *mut c_void,
    descriptor: i64,
    bytes: usize,
    _file: File,
}

impl Mapping {
    fn new(path: &Path, bytes: i64) -> Result<Self> {
        let file =
            File::options().read(true).write(true).open(path).map_err(|cause| error!("cannot open it: {cause}"))?;
        let size = file.metadata().map_err(|cause| error!("cannot find its size: {cause}"))?.len();
        // Touching a page beyond the end of the file would raise a signal.
        ensure!(
            bytes > 0 && bytes as u64 <= size,
            "the length is {bytes}; it must be from 1 to the file's {size} bytes"
        );
        let (bytes, descriptor, access) = (bytes as usize, file.as_raw_fd(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the kernel chooses an address that nothing else uses.
        let address = unsafe { libc::mmap(ptr::null_mut(), bytes, access, libc::MAP_SHARED, descriptor, 0) };
        ensure!(address != libc::MAP_FAILED, "cannot map {bytes} bytes: {}", io::Error::last_os_error());
        Ok(Self { address, descriptor: descriptor.into(), bytes, _file: file })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that was mapped, and the caller has given it up.
        unsafe { libc::munmap(self.address, self.bytes) };
    }
}

/// Maps the first `bytes` of an existing file, so that writes reach the file. Returns two words, the address and
/// the file's descriptor, or null on error. Release them with munmapFile(), and do not shorten the file before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mmapFile(_extra_pointers: *mut *mut c_void, path: *const c_char, bytes: i64) -> *mut i64 {
    // SAFETY: the exports' contract.
    guard("mmapFile", || Ok(into_handle(unsafe { with_path(path, |path| Mapping::new(path, bytes)) }?).cast()))
}

/// Unmaps all that mmapFile() mapped, closes the file and frees the two words. Accepts null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn munmapFile(_extra_pointers: *mut *mut c_void, mapping: *mut i64, _bytes: i64) {
    // SAFETY: the exports' contract.
    unsafe { delete::<Mapping>(mapping.cast()) }
}
