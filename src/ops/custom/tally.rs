//! Counts the ops that the process has run.
//!
//! Each thread adds to a counter of its own with a plain store, so counting costs no locked instruction and
//! shares no cache line. A counter keeps its total when its thread exits, and passes to the next.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

#[repr(align(128))]
struct Counter {
    total: AtomicU64,
    is_claimed: AtomicBool,
}

static COUNTERS: [Counter; 512] =
    [const { Counter { total: AtomicU64::new(0), is_claimed: AtomicBool::new(false) } }; _];

/// For threads that found every counter claimed, or are exiting.
static SHARED: AtomicU64 = AtomicU64::new(0);

struct Claim(Option<&'static Counter>);

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some(counter) = self.0 {
            counter.is_claimed.store(false, Release);
        }
    }
}

thread_local! {
    static OWN: Claim = Claim(COUNTERS.iter().find(|counter| !counter.is_claimed.swap(true, Acquire)));
}

/// Counts one op that has succeeded.
#[inline]
pub fn record() {
    match OWN.try_with(|claim| claim.0) {
        Ok(Some(Counter { total, .. })) => total.store(total.load(Relaxed) + 1, Relaxed),
        _ => _ = SHARED.fetch_add(1, Relaxed),
    }
}

pub fn total() -> u64 {
    COUNTERS.iter().map(|counter| &counter.total).chain([&SHARED]).map(|total| total.load(Relaxed)).sum()
}
