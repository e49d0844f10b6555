//! Threads. The caller always works, and never waits for a worker to wake.
//!
//! One call at a time has the workers; others, nested calls included, run on their own thread. So
//! many callers never oversubscribe the machine, and nothing here blocks on a lock.

mod board;
mod job;
mod workers;

use crate::error::Result;
use job::Job;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub const MAX_THREADS: usize = 256;

/// Work that takes less than this on one thread gains nothing from a second, even one that is awake.
const SHARE_NANOS: usize = 5_000;

static THREADS: AtomicUsize = AtomicUsize::new(0);

/// How many threads a large call uses, the caller's included.
#[inline]
pub fn threads() -> usize {
    #[cold]
    fn default() -> usize {
        let from_environment = ["NDOPS_NUM_THREADS", "OMP_NUM_THREADS"].into_iter().find_map(|name| {
            // OpenMP allows a list, one count for each level of nesting.
            std::env::var(name).ok()?.split(',').next()?.trim().parse().ok()
        });
        // This heeds the affinity mask and the cgroup's quota.
        let count = from_environment.or_else(|| std::thread::available_parallelism().ok());
        let count = count.map_or(1, |count| count.get().min(MAX_THREADS));
        THREADS.compare_exchange(0, count, Relaxed, Relaxed).err().unwrap_or(count)
    }
    match THREADS.load(Relaxed) {
        0 => default(),
        count => count,
    }
}

pub fn set_threads(count: usize) {
    THREADS.store(count.clamp(1, MAX_THREADS), Relaxed);
}

/// A rough time for one thread to read or write this many bytes, which beyond a point are not in its cache.
#[inline]
pub fn memory_nanos(bytes: usize) -> usize {
    if bytes < 2 << 20 { bytes / 128 } else { bytes / 48 }
}

/// How many threads are worth using on about `nanos` of work.
#[inline]
pub fn threads_for(nanos: usize) -> usize {
    if nanos < SHARE_NANOS { 1 } else { threads().min(nanos / (SHARE_NANOS / 2)) }
}

/// Calls `body` on disjoint ranges that cover `0..units`, which take about `nanos` on one thread.
///
/// How the ranges fall varies, so results must not depend on it.
#[inline(always)]
pub fn for_each(units: usize, nanos: usize, body: impl Fn(Range<usize>) -> Result + Sync) -> Result {
    match threads_for(nanos).min(units) {
        0 => Ok(()),
        1 => body(0..units),
        threads => share(units, nanos, threads, &body),
    }
}

fn share(units: usize, nanos: usize, threads: usize, body: &(dyn Fn(Range<usize>) -> Result + Sync)) -> Result {
    // Other callers have cores of their own, which workers would only take from them.
    let caller = workers::Caller::enter();
    let threads = threads.min(self::threads().saturating_sub(caller.others));
    let Some(mut workers) = (threads > 1).then(workers::reserve).flatten() else { return body(0..units) };
    if !workers.are_worth_asking(nanos) {
        return workers.work_alone(|| body(0..units));
    }
    let job = Job::new(units, nanos, threads, body);
    board::post(&job, || {
        workers.wake(threads - 1);
        job.work(0);
    });
    job.outcome()
}

/// Lets a plan that holds raw pointers be read from the workers.
pub struct Shared<T>(T);

impl<T> Shared<T> {
    /// # Safety
    /// Distinct units of work must write distinct memory through the pointers, which no other unit reads.
    pub unsafe fn new(plan: T) -> Self {
        Self(plan)
    }
}

// SAFETY: as promised to `new`.
unsafe impl<T> Sync for Shared<T> {}

impl<T> std::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG: usize = 10_000_000;

    #[test]
    fn every_unit_runs_once_whatever_the_callers_and_threads() {
        std::thread::scope(|scope| {
            for caller in 0..4 {
                scope.spawn(move || {
                    for units in 0..300 {
                        set_threads(1 + (units + caller) % 9);
                        let runs: Vec<_> = (0..units).map(|_| AtomicUsize::new(0)).collect();
                        let count = |unit: usize| {
                            for_each(2, LONG, |part| {
                                runs[unit].fetch_add(part.len(), Relaxed);
                                Ok(())
                            })
                        };
                        for_each(units, LONG, |mut range| range.try_for_each(count)).unwrap();
                        assert!(runs.iter().all(|runs| runs.load(Relaxed) == 2));
                    }
                });
            }
        });
    }

    #[test]
    fn a_failure_in_any_range_fails_the_call() {
        for bad in [0, 500, 999] {
            let outcome =
                for_each(1000, LONG, |range| if range.contains(&bad) { Err(error!("unit {bad}")) } else { Ok(()) });
            assert_eq!(outcome.unwrap_err().to_string(), format!("unit {bad}"));
        }
    }
}
