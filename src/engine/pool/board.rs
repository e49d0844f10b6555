//! Where a caller posts its job, and workers that are awake look for one.
//!
//! The job lives on the caller's stack. A worker may touch it only between entering, which succeeds
//! only while the board is open, and leaving; the caller closes the board and waits for those inside.

use super::job::Job;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU64};

const INSIDE: u64 = 0xFFFF;
const OPEN: u64 = 1 << 16;
const SERIAL: u64 = 1 << 17;

#[repr(align(128))]
struct Board {
    /// The job's serial number, whether it is open, and how many workers are inside.
    state: AtomicU64,
    job: AtomicPtr<Job<'static>>,
}

static BOARD: Board = Board { state: AtomicU64::new(0), job: AtomicPtr::new(ptr::null_mut()) };

/// Offers `job` to the workers while `meanwhile` runs. Only the holder of the workers may call this.
pub fn post(job: &Job, meanwhile: impl FnOnce()) {
    struct Close;

    impl Drop for Close {
        fn drop(&mut self) {
            BOARD.state.fetch_and(!OPEN, Relaxed);
            let mut spins = 0u32;
            while BOARD.state.load(Acquire) & INSIDE != 0 {
                // A worker that is slow to leave may be waiting for this very core.
                if spins < 2000 {
                    std::hint::spin_loop()
                } else {
                    std::thread::yield_now()
                }
                spins = spins.saturating_add(1);
            }
        }
    }

    BOARD.job.store(ptr::from_ref(job).cast_mut().cast(), Relaxed);
    BOARD.state.fetch_add(SERIAL | OPEN, SeqCst);
    let _close = Close;
    meanwhile();
}

/// Remembers the last job that a worker saw, so that it enters each only once.
#[derive(Default)]
pub struct Visitor {
    last_serial: u64,
}

impl Visitor {
    pub fn sees_new_job(&self) -> bool {
        self.is_new(BOARD.state.load(SeqCst))
    }

    fn is_new(&self, state: u64) -> bool {
        state & OPEN != 0 && state / SERIAL != self.last_serial
    }

    /// Helps with the posted job, if there is a new one that wants more threads.
    pub fn help(&mut self, thread: usize) -> bool {
        let Ok(state) = BOARD.state.fetch_update(Acquire, Relaxed, |state| self.is_new(state).then_some(state + 1))
        else {
            return false;
        };
        self.last_serial = state / SERIAL;
        // SAFETY: this worker is inside, so the caller is still in `post`, borrowing the job.
        let job = unsafe { &*BOARD.job.load(Relaxed) };
        let wanted = (state & INSIDE) + 1 < job.threads() as u64;
        if wanted {
            job.work(thread);
        }
        BOARD.state.fetch_sub(1, Release);
        wanted
    }
}

/// Forgets the threads of the parent process.
pub fn reset() {
    BOARD.state.store(0, Relaxed);
}
