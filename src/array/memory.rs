//! The one source of memory whose size a caller controls. Running out is an error, never an abort.

use super::recycling;
use crate::error::Result;
use std::ffi::c_void;
use std::ptr::{self, NonNull};

const CACHE_LINE: usize = 64;
#[cfg(target_os = "linux")]
const HUGE_PAGE: usize = 2 << 20;

/// A run of initialised bytes, either owned or borrowed from the caller.
pub struct Block {
    start: *mut u8,
    len: usize,
    /// What frees the memory, and its argument.
    release: Option<(Release, *mut c_void)>,
    /// The size under which the memory goes to the pool, instead of being freed.
    size_class: Option<usize>,
}

type Release = unsafe extern "C" fn(*mut c_void);

// SAFETY: a block only hands out a raw pointer, and its release may run on any thread.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    pub const EMPTY: Self = Self { start: ptr::null_mut(), len: 0, release: None, size_class: None };

    /// Zeroed bytes that start on a cache line.
    pub fn zeroed(len: usize) -> Result<Self> {
        if len == 0 {
            return Ok(Self::EMPTY);
        }
        ensure!(len <= isize::MAX as usize - CACHE_LINE, "cannot allocate {len} bytes");
        // `calloc` gets large blocks zeroed by the kernel on first touch; aligned allocators would write them.
        // SAFETY: any size may be requested.
        let allocation = recycling::retrying(|| NonNull::new(unsafe { libc::calloc(len + CACHE_LINE, 1) }));
        let allocation = allocation.ok_or_else(|| error!("cannot allocate {len} bytes"))?.as_ptr();
        let start = allocation.cast::<u8>().map_addr(|address| address.next_multiple_of(CACHE_LINE));
        #[cfg(target_os = "linux")]
        if len >= 2 * HUGE_PAGE {
            let first = start.map_addr(|address| address.next_multiple_of(HUGE_PAGE));
            // SAFETY: the range lies inside the allocation, and advice changes no contents.
            unsafe { libc::madvise(first.cast(), len - (first.addr() - start.addr()), libc::MADV_HUGEPAGE) };
        }
        Ok(Self { start, len, release: Some((libc::free, allocation)), size_class: None })
    }

    /// As [`Self::zeroed`], except that the bytes may be those that an earlier block left.
    #[inline]
    pub fn recycled(len: usize) -> Result<Self> {
        let Some(size) = recycling::size_class(len) else { return Self::zeroed(len) };
        let mut block = recycling::take(size).map_or_else(|| Self::zeroed(size), Ok)?;
        (block.len, block.size_class) = (len, Some(size));
        Ok(block)
    }

    /// # Safety
    /// `start` must address `len` readable and writable bytes for as long as the block is used.
    pub unsafe fn borrowed(start: *mut u8, len: usize) -> Self {
        Self { start, len, release: None, size_class: None }
    }

    /// The bytes of an owner, which the block keeps. They may not be written.
    pub fn read_only<T: AsRef<[u8]> + Send + 'static>(owner: T) -> Self {
        unsafe extern "C" fn release<T>(owner: *mut c_void) {
            // SAFETY: it is the box below, and a block is released once.
            drop(unsafe { Box::from_raw(owner.cast::<T>()) });
        }
        let owner = Box::into_raw(Box::new(owner));
        // SAFETY: the box lives until the release, and nothing else touches it.
        let bytes = unsafe { &*owner }.as_ref();
        Self {
            start: bytes.as_ptr().cast_mut(),
            len: bytes.len(),
            release: Some((release::<T>, owner.cast())),
            size_class: None,
        }
    }

    /// Borrowed memory that is handed back, when the block goes, by calling `release` with `owner`.
    ///
    /// # Safety
    /// As for [`Self::borrowed`], and that call must be sound on any thread.
    pub unsafe fn lent(start: *mut u8, len: usize, release: Option<Release>, owner: *mut c_void) -> Self {
        Self { start, len, release: release.map(|release| (release, owner)), size_class: None }
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.start
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some(size) = self.size_class {
            recycling::keep(Self { len: size, size_class: None, ..*self });
        } else if let Some((release, owner)) = self.release {
            // SAFETY: the pair was made for this one call.
            unsafe { release(owner) }
        }
    }
}

/// An empty vector with room for `capacity` items.
pub fn try_vec<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    recycling::retrying(|| items.try_reserve_exact(capacity).ok())
        .ok_or_else(|| error!("cannot allocate {capacity} items of {} bytes", size_of::<T>()))?;
    Ok(items)
}
