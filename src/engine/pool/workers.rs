//! The private rayon pool: when its threads are worth waking, and what becomes of them after `fork`.

use super::board::{self, Visitor};
use crate::array::try_vec;
use parking_lot::{Mutex, MutexGuard};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

/// Waking a thread costs the caller a system call, and the thread tens of microseconds.
const WAKE_TIME: Duration = Duration::from_micros(50);
/// How long a worker looks for another job before it goes back to sleep.
const LINGER: Duration = Duration::from_micros(100);

const STACK_BYTES: usize = 2 << 20;

/// Only ever tried, never waited for.
static WORKERS: Mutex<State> = Mutex::new(State { pool: None, streak: None });
/// Workers that are watching the board, or on their way to it.
static AWAKE: AtomicUsize = AtomicUsize::new(0);

/// Calls in progress that are large enough to share.
static CALLERS: AtomicUsize = AtomicUsize::new(0);

pub struct Caller {
    pub others: usize,
}

impl Caller {
    pub fn enter() -> Self {
        survive_forks();
        Self { others: CALLERS.fetch_add(1, Relaxed) }
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        CALLERS.fetch_sub(1, Relaxed);
    }
}

struct State {
    pool: Option<ThreadPool>,
    /// When the last of a run of mid-sized calls ended, and their time so far.
    streak: Option<(Instant, Duration)>,
}

pub struct Workers(MutexGuard<'static, State>);

/// The workers, unless another call has them.
pub fn reserve() -> Option<Workers> {
    WORKERS.try_lock().map(Workers)
}

impl Workers {
    /// Whether a call of about `nanos` should share its work. No short call repays a wake-up, but a stream
    /// of them does.
    pub fn are_worth_asking(&self, nanos: usize) -> bool {
        AWAKE.load(Relaxed) > 0 || Duration::from_nanos(nanos as u64) + self.streak() >= WAKE_TIME
    }

    /// Runs a call on this thread, and counts its time towards a wake-up.
    pub fn work_alone<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (earlier, start) = (self.streak(), Instant::now());
        let result = work();
        let end = Instant::now();
        self.0.streak = Some((end, earlier + (end - start)));
        result
    }

    fn streak(&self) -> Duration {
        self.0.streak.filter(|(end, _)| end.elapsed() < LINGER).map_or(Duration::ZERO, |(_, work)| work)
    }

    /// Sends for workers until `count` are awake. If threads cannot be started, the caller works alone.
    pub fn wake(&mut self, count: usize) {
        let missing = count.saturating_sub(AWAKE.load(SeqCst));
        if missing == 0 {
            return;
        }
        let state = &mut *self.0;
        state.streak = None;
        if state.pool.as_ref().is_none_or(|pool| pool.current_num_threads() < count) {
            state.pool = start(count.max(super::threads() - 1));
        }
        if let Some(pool) = &state.pool {
            AWAKE.fetch_add(missing, SeqCst);
            (0..missing).for_each(|_| pool.spawn(watch));
        }
    }
}

#[cold]
fn start(count: usize) -> Option<ThreadPool> {
    // A thread that gets its stack but not its thread-local storage ends the process, so there must be room to spare.
    try_vec::<u8>(count * 2 * STACK_BYTES).map(std::hint::black_box).ok()?;
    let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES);
    builder.thread_name(|index| format!("ndops-{index}")).build().ok()
}

fn watch() {
    let thread = rayon::current_thread_index().map_or(1, |index| index + 1);
    let mut visitor = Visitor::default();
    loop {
        let mut idle_since = Instant::now();
        while idle_since.elapsed() < LINGER {
            for _ in 0..64 {
                if visitor.help(thread) {
                    idle_since = Instant::now();
                }
                std::hint::spin_loop();
            }
        }
        // A caller posts and then counts; a worker uncounts and then looks. One of them sees the other.
        AWAKE.fetch_sub(1, SeqCst);
        if !visitor.sees_new_job() {
            return;
        }
        AWAKE.fetch_add(1, SeqCst);
    }
}

/// A child process has none of its parent's threads, so it starts afresh.
fn survive_forks() {
    static REGISTERED: AtomicBool = AtomicBool::new(false);

    extern "C" fn in_child() {
        // SAFETY: the child has one thread, which is in `fork` and so holds no guard. The old pool is
        // leaked, because dropping it would take locks that threads of the parent may have held.
        unsafe { std::ptr::write(WORKERS.data_ptr(), State { pool: None, streak: None }) };
        if WORKERS.is_locked() {
            // SAFETY: its holder does not exist here, and nothing ever parks on this lock.
            unsafe { WORKERS.force_unlock() };
        }
        AWAKE.store(0, Relaxed);
        CALLERS.store(0, Relaxed);
        board::reset();
    }

    if !REGISTERED.load(SeqCst) {
        // SAFETY: the handler only writes statics. Racing threads may register it twice, which is harmless.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
        REGISTERED.store(true, SeqCst);
    }
}
