//! Large blocks that were freed, kept for the next results: fresh pages cost more than most arithmetic on them.
//!
//! Nothing here waits for the lock. So a child that was forked while another thread held it merely has no pool.

use super::Block;
use parking_lot::{Mutex, MutexGuard};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The system's allocator recycles smaller blocks well.
const SMALLEST: usize = 64 << 10;
/// Sizes round up to one of this many classes between two powers of two.
const CLASSES: usize = 8;

static LIMIT: AtomicUsize = AtomicUsize::new(256 << 20);
static POOL: Mutex<Pool> = Mutex::new(Pool { oldest_first: VecDeque::new(), bytes: 0 });

struct Pool {
    oldest_first: VecDeque<Block>,
    bytes: usize,
}

/// The size of the pool's blocks for `len` bytes, if it keeps such.
#[inline]
pub(super) fn size_class(len: usize) -> Option<usize> {
    let size = || len.checked_next_multiple_of((1 << len.ilog2()) / CLASSES);
    (len >= SMALLEST).then(size)?.filter(|&size| size <= LIMIT.load(Relaxed))
}

/// The block of this size class that was freed last, and so is the likeliest to be in the cache.
pub(super) fn take(size: usize) -> Option<Block> {
    let mut pool = POOL.try_lock()?;
    let place = pool.oldest_first.iter().rposition(|block| block.len() == size)?;
    pool.bytes -= size;
    pool.oldest_first.remove(place)
}

pub(super) fn keep(block: Block) {
    if let Some(mut pool) = POOL.try_lock()
        && pool.oldest_first.try_reserve(1).is_ok()
    {
        pool.bytes += block.len();
        pool.oldest_first.push_back(block);
        pool.shrink_to(LIMIT.load(Relaxed));
    }
}

/// Sets the most bytes that are kept, and gives back any beyond that.
pub fn set_limit(bytes: usize) {
    LIMIT.store(bytes, Relaxed);
    give_back(bytes);
}

/// Runs an allocation, and once more with the pool drained if it fails.
#[inline]
pub(super) fn retrying<T>(mut allocate: impl FnMut() -> Option<T>) -> Option<T> {
    allocate().or_else(|| {
        give_back(0);
        allocate()
    })
}

#[cold]
fn give_back(kept: usize) {
    if let Some(mut pool) = lock_soon() {
        pool.shrink_to(kept);
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only returns free pages to the system.
    unsafe {
        libc::malloc_trim(0)
    };
}

fn lock_soon() -> Option<MutexGuard<'static, Pool>> {
    const TRIES: usize = 200;
    (0..TRIES).find_map(|_| {
        POOL.try_lock().or_else(|| {
            std::thread::sleep(std::time::Duration::from_micros(100));
            None
        })
    })
}

impl Pool {
    fn shrink_to(&mut self, bytes: usize) {
        while self.bytes > bytes
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= oldest.len();
        }
    }
}
