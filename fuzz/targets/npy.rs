//! Any bytes are refused as an npy file, or give an array that survives being saved and read again.

#![no_main]

use ndops_fuzz::{Owned, abi::*};

fn decode(bytes: &[u8]) -> Option<Owned> {
    Owned::new(unsafe { ndops_npy_decode(bytes.as_ptr(), bytes.len() as i64) }, ndops_array_delete)
}

fn encode(array: &Owned) -> Vec<u8> {
    let size = unsafe { ndops_npy_encode(array.0, std::ptr::null_mut(), 0) };
    let mut bytes = vec![0; size.try_into().unwrap()];
    assert_eq!(unsafe { ndops_npy_encode(array.0, bytes.as_mut_ptr(), size) }, size);
    bytes
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(array) = decode(bytes) {
        let saved = encode(&array);
        assert_eq!(encode(&decode(&saved).unwrap()), saved);
    }
});
