//! One parallel call, cut into chunks that threads claim from counters.

use crate::error::{Error, Result};
use crate::simd::FloatMode;
use smallvec::SmallVec;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Chunks are about this long, so that a late or slow thread leaves the others little to wait for.
const CHUNK_NANOS: usize = 10_000;
const MAX_CHUNKS_PER_THREAD: usize = 32;

#[repr(align(128))]
struct Counter(AtomicUsize);

pub struct Job<'a> {
    body: &'a (dyn Fn(Range<usize>) -> Result + Sync),
    units: usize,
    chunks_per_thread: usize,
    /// Chunks claimed from each thread's share. A thread starts on its own, so that a series of calls
    /// finds its part of the data still in its own cache.
    claimed: SmallVec<[Counter; 8]>,
    failure: OnceLock<Error>,
    /// The caller's, which the workers take on so that the bits do not depend on who computes them.
    float_mode: FloatMode,
}

impl<'a> Job<'a> {
    pub fn new(units: usize, nanos: usize, threads: usize, body: &'a (dyn Fn(Range<usize>) -> Result + Sync)) -> Self {
        let chunks_per_thread = (nanos / CHUNK_NANOS).min(units).div_ceil(threads).clamp(1, MAX_CHUNKS_PER_THREAD);
        let claimed = (0..threads).map(|_| Counter(AtomicUsize::new(0))).collect();
        Self { body, units, chunks_per_thread, claimed, failure: OnceLock::new(), float_mode: FloatMode::current() }
    }

    pub fn threads(&self) -> usize {
        self.claimed.len()
    }

    /// Runs chunks until none is left to claim. Never unwinds.
    pub fn work(&self, thread: usize) {
        self.float_mode.adopt();
        let chunks = self.threads() * self.chunks_per_thread;
        let boundary = |chunk: usize| self.units / chunks * chunk + self.units % chunks * chunk / chunks;
        let claim_all = || {
            for share in (0..self.threads()).map(|step| (thread + step) % self.threads()) {
                let counter = &self.claimed[share].0;
                while counter.load(Relaxed) < self.chunks_per_thread {
                    let claim = counter.fetch_add(1, Relaxed);
                    let chunk = share * self.chunks_per_thread + claim;
                    if claim < self.chunks_per_thread && boundary(chunk) < boundary(chunk + 1) {
                        (self.body)(boundary(chunk)..boundary(chunk + 1))?;
                    }
                }
            }
            Ok(())
        };
        if let Err(error) =
            catch_unwind(AssertUnwindSafe(claim_all)).unwrap_or_else(|panic| Err(Error::from_panic(panic)))
        {
            let _ = self.failure.set(error);
        }
    }

    pub fn outcome(self) -> Result {
        self.failure.into_inner().map_or(Ok(()), Err)
    }
}
