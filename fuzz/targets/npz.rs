//! Any bytes as an npz file, and each array in it.

#![no_main]

use ndops_fuzz::{Owned, abi::*, with_file};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| with_file(bytes, |path| unsafe {
    let Some(archive) = Owned::new(ndops_npz_open(path.as_ptr()), ndops_npz_close) else { return };
    for index in 0..ndops_npz_count(archive.0) {
        Owned::new(ndops_npz_load(archive.0, ndops_npz_name(archive.0, index)), ndops_array_delete);
    }
}));
