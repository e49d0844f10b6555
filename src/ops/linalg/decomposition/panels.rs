//! The memory in which faer packs the operands of its products.
//!
//! Each thread takes it on its first product, keeps it, and aborts if it cannot have it.

use super::Matrix;
use crate::error::Result;
use crate::ops::room::check_room;
use faer::{Accum, Par};
use parking_lot::Mutex;
use std::cell::Cell;
use std::time::Duration;

/// Whatever the matrices. With faer's `rayon` feature it would follow the machine's caches.
const PANEL_BYTES: usize = 4 << 20;
/// faer multiplies matrices of up to 16 rows and columns without panels.
const PACKED_LEN: usize = 17;

thread_local! {
    static ARE_RESERVED: Cell<bool> = const { Cell::new(false) };
}

/// Has faer take this thread's panels now, if there is room for them.
pub fn reserve_panels() -> Result {
    static RESERVING: Mutex<()> = Mutex::new(());
    if ARE_RESERVED.get() {
        return Ok(());
    }
    let (factor, mut square) = (Matrix::zeros(PACKED_LEN, PACKED_LEN)?, Matrix::zeros(PACKED_LEN, PACKED_LEN)?);
    // Two threads must not count on the same room. The wait has an end, since a forked child may inherit the lock.
    let _alone = RESERVING.try_lock_for(Duration::from_secs(1));
    check_room(PANEL_BYTES)?;
    faer::linalg::matmul::matmul(square.view_mut(), Accum::Replace, factor.view(), factor.view(), 1.0, Par::Seq);
    ARE_RESERVED.set(true);
    Ok(())
}
