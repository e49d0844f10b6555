//! The state of libnd4j's random generator, which ND4J copies into and out of every context.

use super::error::guard;
use super::pointers::{borrow, borrow_mut};
use std::time::SystemTime;

/// The two words of a random generator's state.
pub struct OpaqueRandomGenerator {
    root: i64,
    node: i64,
}

impl OpaqueRandomGenerator {
    /// As in libnd4j, a zero root becomes the time in milliseconds, and a zero node a fixed value.
    pub(super) fn new(root: i64, node: i64) -> Self {
        let now = || SystemTime::UNIX_EPOCH.elapsed().map_or(1, |time| time.as_millis() as i64);
        Self { root: if root == 0 { now() } else { root }, node: if node == 0 { 1298567341 } else { node } }
    }
}

/// The first word of the state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorRootState(generator: *mut OpaqueRandomGenerator) -> i64 {
    // SAFETY: the exports' contract.
    guard("getRandomGeneratorRootState", || Ok(unsafe { borrow(generator, "the generator") }?.root))
}

/// The second word of the state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorNodeState(generator: *mut OpaqueRandomGenerator) -> i64 {
    // SAFETY: the exports' contract.
    guard("getRandomGeneratorNodeState", || Ok(unsafe { borrow(generator, "the generator") }?.node))
}

/// Sets the state. A zero root is replaced by the time, and a zero node by a fixed value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setRandomGeneratorStates(generator: *mut OpaqueRandomGenerator, root: i64, node: i64) {
    guard("setRandomGeneratorStates", || {
        // SAFETY: the exports' contract.
        *unsafe { borrow_mut(generator, "the generator") }? = OpaqueRandomGenerator::new(root, node);
        Ok(())
    });
}
