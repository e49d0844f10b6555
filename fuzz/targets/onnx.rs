//! Any bytes as an ONNX model: loaded, compiled and, if it needs no input, run.

#![no_main]

use ndops_fuzz::{Owned, abi::*, with_file};
use std::ptr;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| with_file(bytes, |path| unsafe {
    let Some(graph) = Owned::new(ndops_graph_load_onnx(path.as_ptr()), ndops_graph_delete) else { return };
    let Some(compiled) = Owned::new(ndops_graph_compile(graph.0), ndops_graph_delete_compiled) else { return };
    let mut results = [ptr::null_mut(); 8];
    ndops_graph_run(compiled.0, ptr::null(), 0, results.as_mut_ptr(), results.len() as i32);
    results.into_iter().for_each(|result| ndops_array_delete(result));
}));
