//! Statistics for debugging.

use crate::ffi::error::guard_op;
use crate::ffi::raw;
use crate::ops::utilities::{self, Statistics};
use std::ffi::c_void;

/// Writes nine words to `statistics`. Four doubles: the minimum, maximum, mean and population standard deviation
/// (0, -1, 0 and 1 for an empty array). Five int64 counts: of magnitudes up to 1e-5, and of positive, negative,
/// infinite and NaN elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inspectArray(
    _extra_pointers: *mut *mut c_void,
    x: *const c_void,
    x_shape: *const i64,
    _x_device: *mut c_void,
    _x_device_shape: *const i64,
    statistics: *mut c_void,
) {
    // SAFETY: the exports' contract.
    guard_op("inspectArray", || unsafe {
        ensure!(!statistics.is_null(), "the place for the statistics is null");
        let x = raw::input("x", x, &raw::described("x", x_shape)?)?;
        statistics.cast::<Statistics>().write_unaligned(utilities::inspect(&x)?);
        Ok(())
    });
}
