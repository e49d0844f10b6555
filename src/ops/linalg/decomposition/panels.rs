//! The memory in which faer packs the operands of its products.
//!
//! Each thread takes it on its first product, keeps it, and aborts if it cannot have it. It is twice the size of the
//! machine's last-level caches, however small the matrices.

use super::Matrix;
use crate::error::Result;
use crate::ops::room::check_room;
use faer::{Accum, Par};
use once_cell::race::OnceNonZeroUsize;
use parking_lot::Mutex;
use std::cell::Cell;
use std::collections::HashMap;
use std::fs;
use std::num::NonZero;
use std::time::Duration;

/// faer multiplies matrices of up to 16 rows and columns without panels.
const PACKED_LEN: usize = 17;
const LEAST_CACHE_BYTES: NonZero<usize> = NonZero::new(16 << 20).unwrap();

thread_local! {
    static ARE_RESERVED: Cell<bool> = const { Cell::new(false) };
}

/// Has faer take this thread's panels now, if there is room for them.
pub fn reserve_panels() -> Result {
    static CACHE_BYTES: OnceNonZeroUsize = OnceNonZeroUsize::new();
    static RESERVING: Mutex<()> = Mutex::new(());
    if ARE_RESERVED.get() {
        return Ok(());
    }
    let (factor, mut square) = (Matrix::zeros(PACKED_LEN, PACKED_LEN)?, Matrix::zeros(PACKED_LEN, PACKED_LEN)?);
    let cache_bytes =
        CACHE_BYTES.get_or_init(|| last_level_bytes().map_or(LEAST_CACHE_BYTES, |bytes| bytes.max(LEAST_CACHE_BYTES)));
    // Two threads must not count on the same room. The wait has an end, since a forked child may inherit the lock.
    let _alone = RESERVING.try_lock_for(Duration::from_secs(1));
    // faer's estimate of the caches is up to a half too high where cores differ.
    check_room(3 * cache_bytes.get())?;
    faer::linalg::matmul::matmul(square.view_mut(), Accum::Replace, factor.view(), factor.view(), 1.0, Par::Seq);
    ARE_RESERVED.set(true);
    Ok(())
}

/// The total size of the third-level caches, as Linux lists them.
fn last_level_bytes() -> Option<NonZero<usize>> {
    let caches = fs::read_dir("/sys/devices/system/cpu").ok()?.flatten().filter_map(|cpu| {
        let read = |name: &str| fs::read_to_string(cpu.path().join("cache/index3").join(name)).ok();
        Some((read("shared_cpu_list")?, read("size")?.trim().strip_suffix('K')?.parse::<usize>().ok()? << 10))
    });
    NonZero::new(caches.collect::<HashMap<_, _>>().values().sum())
}
