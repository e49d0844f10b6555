//! Threads, the CPU level, and libnd4j's process-wide settings.

use super::error::guard;
use super::pointers::lasting_text;
use crate::engine::pool;
use crate::simd::Level;
use once_cell::race::OnceBox;
use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

static ELEMENT_THRESHOLD: AtomicI32 = AtomicI32::new(1024);
static TAD_THRESHOLD: AtomicI32 = AtomicI32::new(1);

/// The library's version, such as "1.2.3". The library owns the text.
#[unsafe(no_mangle)]
pub extern "C" fn ndops_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The instruction set in use: "baseline", "avx2", "avx512" or "neon". The environment variable NDOPS_CPU,
/// read once, caps it. The library owns the text.
#[unsafe(no_mangle)]
pub extern "C" fn ndops_cpu_level() -> *const c_char {
    Level::current().name().as_ptr()
}

/// A line about this build. The library owns the text.
#[unsafe(no_mangle)]
pub extern "C" fn buildInfo() -> *const c_char {
    static TEXT: OnceBox<CString> = OnceBox::new();
    lasting_text(&TEXT, || {
        format!(
            "ndops {} for {}, using {}",
            env!("CARGO_PKG_VERSION"),
            std::env::consts::ARCH,
            Level::current().name().to_string_lossy()
        )
    })
}

/// How many threads a large op uses, the caller's included. The default is NDOPS_NUM_THREADS, else
/// OMP_NUM_THREADS, else the CPUs that the process's affinity and quota allow.
#[unsafe(no_mangle)]
pub extern "C" fn ompGetMaxThreads() -> c_int {
    pool::threads() as c_int
}

/// Sets that number for the whole process. It must be positive, and is capped at 256.
#[unsafe(no_mangle)]
pub extern "C" fn setOmpNumThreads(threads: c_int) {
    guard("setOmpNumThreads", || {
        ensure!(threads > 0, "the number of threads is {threads}; it must be positive");
        pool::set_threads(threads as usize);
        Ok(())
    });
}

/// 1: a caller is never inside a parallel region.
#[unsafe(no_mangle)]
pub extern "C" fn ompGetNumThreads() -> c_int {
    1
}

/// Does nothing, as in libnd4j.
#[unsafe(no_mangle)]
pub extern "C" fn setOmpMinThreads(_threads: c_int) {}

/// Records a positive hint, and ignores others. ndops decides on threads from each op's own cost.
#[unsafe(no_mangle)]
pub extern "C" fn setElementThreshold(elements: c_int) {
    if elements > 0 {
        ELEMENT_THRESHOLD.store(elements, Relaxed);
    }
}

/// What setElementThreshold() recorded, or 1024.
#[unsafe(no_mangle)]
pub extern "C" fn ndops_element_threshold() -> c_int {
    ELEMENT_THRESHOLD.load(Relaxed)
}

/// As setElementThreshold().
#[unsafe(no_mangle)]
pub extern "C" fn setTADThreshold(tads: c_int) {
    if tads > 0 {
        TAD_THRESHOLD.store(tads, Relaxed);
    }
}

/// What setTADThreshold() recorded, or 1.
#[unsafe(no_mangle)]
pub extern "C" fn ndops_tad_threshold() -> c_int {
    TAD_THRESHOLD.load(Relaxed)
}

/// The instruction set in use: 1 baseline, 2 AVX2, 3 AVX-512.
#[unsafe(no_mangle)]
pub extern "C" fn binaryLevel() -> c_int {
    Level::current() as c_int
}

/// The best that this CPU has, on the same scale.
#[unsafe(no_mangle)]
pub extern "C" fn optimalLevel() -> c_int {
    Level::detect() as c_int
}

/// True: the library runs on every CPU of its architecture.
#[unsafe(no_mangle)]
pub extern "C" fn isMinimalRequirementsMet() -> bool {
    true
}

/// True unless NDOPS_CPU holds the library back.
#[unsafe(no_mangle)]
pub extern "C" fn isOptimalRequirementsMet() -> bool {
    Level::current() == Level::detect()
}

/// False, so that ND4J keeps to the dtype rules of libnd4j's released builds.
#[unsafe(no_mangle)]
pub extern "C" fn isExperimentalEnabled() -> bool {
    false
}

/// True: no BLAS is needed.
#[unsafe(no_mangle)]
pub extern "C" fn isBlasVersionMatches(_major: c_int, _minor: c_int, _build: c_int) -> bool {
    true
}

/// Does nothing: ndops has its own matrix kernels.
#[unsafe(no_mangle)]
pub extern "C" fn initializeFunctions(_functions: *mut *mut c_void) {}

/// 0: there is no cache of constant buffers.
#[unsafe(no_mangle)]
pub extern "C" fn getCachedMemory(_device: c_int) -> i64 {
    0
}

/// Does nothing: every check is always on.
#[unsafe(no_mangle)]
pub extern "C" fn enableDebugMode(_enable: bool) {}

/// Does nothing: ndops never prints.
#[unsafe(no_mangle)]
pub extern "C" fn enableVerboseMode(_enable: bool) {}

/// Does nothing: only NEC's builds of libnd4j use it.
#[unsafe(no_mangle)]
pub extern "C" fn setVedaDeviceLibFolder(_path: *const c_char) {}
