//! TAD packs.

use super::error::guard;
use super::pointers::{borrow, delete, into_handle, list, shape_words};
use crate::array::tad::{self, TadPack};
use std::ffi::c_int;
use std::ptr;

/// A handle to the TADs of an array: the sub-arrays that span some of its axes, numbered in c order over
/// the others. The library keeps the tables for the life of the process.
pub struct OpaqueTadPack(TadPack);

unsafe fn read<T: Default>(function: &str, pack: *const OpaqueTadPack, get: impl FnOnce(&TadPack) -> T) -> T {
    // SAFETY: the exports' contract.
    guard(function, || Ok(get(&unsafe { borrow(pack, "the TAD pack") }?.0)))
}

fn address(words: &[i64]) -> *const i64 {
    if words.is_empty() { ptr::null() } else { words.as_ptr() }
}

/// A new handle to the TADs that span `axes`. Negative axes count from the end; none, or INT_MAX, means
/// all. On error the handle holds no TADs, or is null if memory has run out. Free it with deleteTadPack().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tadOnlyShapeInfo(
    shape_info: *const i64,
    axes: *const c_int,
    axis_count: c_int,
) -> *mut OpaqueTadPack {
    let pack = || {
        // SAFETY: the exports' contract.
        let (words, axes) = unsafe { (shape_words(shape_info)?, list(axes, axis_count, "the axes")?) };
        tad::pack(words, axes.iter().map(|&axis| axis.into()))
    };
    guard("tadOnlyShapeInfo", || Ok(into_handle(OpaqueTadPack(guard("tadOnlyShapeInfo", pack)))))
}

/// The shape info that all the TADs share. It outlives the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getPrimaryShapeInfo(pack: *mut OpaqueTadPack) -> *const i64 {
    // SAFETY: the exports' contract.
    unsafe { read("getPrimaryShapeInfo", pack, |pack| address(pack.shape_info)) }
}

/// Where each TAD starts, in elements; null if there are none. The table outlives the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getPrimaryOffsets(pack: *mut OpaqueTadPack) -> *const i64 {
    // SAFETY: the exports' contract.
    unsafe { read("getPrimaryOffsets", pack, |pack| address(pack.offsets)) }
}

/// Null: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn getSpecialShapeInfo(_pack: *mut OpaqueTadPack) -> *const i64 {
    ptr::null()
}

/// Null: there is no device copy.
#[unsafe(no_mangle)]
pub extern "C" fn getSpecialOffsets(_pack: *mut OpaqueTadPack) -> *const i64 {
    ptr::null()
}

/// The number of offsets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getNumberOfTads(pack: *mut OpaqueTadPack) -> i64 {
    // SAFETY: the exports' contract.
    unsafe { read("getNumberOfTads", pack, |pack| pack.offsets.len() as i64) }
}

/// The number of words in the TADs' shape info.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getShapeInfoLength(pack: *mut OpaqueTadPack) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { read("getShapeInfoLength", pack, |pack| pack.shape_info.len() as c_int) }
}

/// Frees the handle only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteTadPack(pack: *mut OpaqueTadPack) {
    // SAFETY: the exports' contract.
    unsafe { delete(pack) }
}
