//! libnd4j's npy and npz functions. An "image" is the bytes of an npy file in memory.

// Spaced out so that formatting keeps this order, which is the header's.
mod image;

mod arrays;

use crate::error::Result;
use crate::io::Header;
use std::ffi::c_void;
use std::{io, ptr, slice};

/// Reads memory whose size only its contents give.
struct Unbounded(*const u8);

impl io::Read for Unbounded {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        // SAFETY: an image holds its header, and a header is read no further than it says it reaches.
        unsafe { ptr::copy_nonoverlapping(self.0, bytes.as_mut_ptr(), bytes.len()) };
        self.0 = self.0.wrapping_add(bytes.len());
        Ok(bytes.len())
    }
}

unsafe fn header_of(image: *const c_void) -> Result<Header> {
    ensure!(!image.is_null(), "the npy image is null");
    Header::read(&mut Unbounded(image.cast()))
}

/// The header, and the address of the elements.
unsafe fn contents_of(image: *mut c_void) -> Result<(Header, *mut c_void)> {
    // SAFETY: the caller's promise is passed on.
    let header = unsafe { header_of(image) }?;
    ensure!(!header.is_swapped, "the data is not in this machine's byte order; numpyFromFile converts it");
    let data = image.wrapping_byte_add(header.size);
    Ok((header, data))
}

/// New memory from `calloc`, for a caller who frees it: `size` bytes that `fill` writes, and then a NUL.
fn allocate(size: usize, fill: impl FnOnce(&mut [u8]) -> Result) -> Result<*mut c_void> {
    // SAFETY: any size may be requested.
    let memory = unsafe { libc::calloc(size.saturating_add(1), 1) };
    ensure!(!memory.is_null(), "cannot allocate {size} bytes");
    // SAFETY: the memory is new and zeroed, and on failure nothing else has seen it.
    unsafe { fill(slice::from_raw_parts_mut(memory.cast(), size)).inspect_err(|_| libc::free(memory)) }?;
    Ok(memory)
}

fn allocate_words(words: &[i64]) -> Result<*mut i64> {
    let memory = allocate(size_of_val(words), |bytes| {
        bytes.as_chunks_mut().0.iter_mut().zip(words).for_each(|(bytes, word)| *bytes = word.to_ne_bytes());
        Ok(())
    });
    Ok(memory?.cast())
}
