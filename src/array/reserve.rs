//! Lets a call finish when even a small allocation fails, which would otherwise end the process.
//!
//! The library holds some untouched memory, and frees it at that moment. No call starts until it is held again.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::AcqRel, Ordering::Relaxed};

/// More than glibc's allocator ever asks of the system for a small block.
const BYTES: usize = 2 << 20;

static RESERVE: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

/// Whether the reserve is held, or can be had now.
#[inline]
pub fn is_ready() -> bool {
    !RESERVE.load(Relaxed).is_null() || refill()
}

#[cold]
fn refill() -> bool {
    // SAFETY: any size may be requested.
    let block = super::recycling::retrying(|| ptr::NonNull::new(unsafe { libc::malloc(BYTES) }));
    block.map(|block| hold(block.as_ptr())).is_some()
}

fn hold(block: *mut c_void) {
    // SAFETY: what was held is null or came from `malloc`, and the swap gives it to this thread alone.
    unsafe { libc::free(RESERVE.swap(block, AcqRel)) }
}

#[inline]
fn spending(size: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let block = allocate();
    if !block.is_null() || size > BYTES / 4 {
        return block;
    }
    hold(ptr::null_mut());
    allocate()
}

struct WithReserve;

#[global_allocator]
static ALLOCATOR: WithReserve = WithReserve;

// SAFETY: every request goes to the system's allocator, and one that failed has changed nothing.
unsafe impl GlobalAlloc for WithReserve {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is passed on.
        spending(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        spending(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        spending(size, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
