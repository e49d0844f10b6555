//! libnd4j's aggregates and FlatBuffers graphs. They are exported so that programs link, and each sets an error.

use super::error::guard_or;
use std::ffi::{c_char, c_int, c_void};
use std::ptr;

/// Not supported: no function makes one.
pub enum OpaqueResultWrapper {}

/// Not supported: no function makes one.
pub enum OpaqueVariablesSet {}

/// Not supported: no function makes one.
pub enum OpaqueVariable {}

const AGGREGATES: &str = "aggregate ops";
const GRAPHS: &str = "FlatBuffers graphs";
const FAILED: c_int = 1;

fn refuse<T>(function: &str, feature: &str, result: T) -> T {
    guard_or(function, |_| result, || bail!("{feature} are not supported"))
}

/// Not supported: sets an error.
#[unsafe(no_mangle)]
pub extern "C" fn execAggregate(
    _extra_pointers: *mut *mut c_void,
    _op: c_int,
    _arguments: *mut *mut c_void,
    _argument_count: c_int,
    _shape_arguments: *mut *mut i64,
    _shape_argument_count: c_int,
    _index_arguments: *mut c_int,
    _index_argument_count: c_int,
    _int_arrays: *mut *mut c_int,
    _int_array_count: c_int,
    _real_arguments: *mut c_void,
    _real_argument_count: c_int,
    _dtype: c_int,
) {
    refuse("execAggregate", AGGREGATES, ());
}

/// Not supported: sets an error.
#[unsafe(no_mangle)]
pub extern "C" fn batchExecutor(
    _extra_pointers: *mut *mut c_void,
    _aggregate_count: c_int,
    _op: c_int,
    _max_args: c_int,
    _max_shapes: c_int,
    _max_int_arrays: c_int,
    _max_int_array_size: c_int,
    _max_indices: c_int,
    _max_reals: c_int,
    _arguments: *mut c_void,
    _dtype: c_int,
) {
    refuse("batchExecutor", AGGREGATES, ());
}

/// Not supported: sets an error.
#[unsafe(no_mangle)]
pub extern "C" fn execAggregateBatch(
    _extra_pointers: *mut *mut c_void,
    _aggregate_count: c_int,
    _op: c_int,
    _max_args: c_int,
    _max_shapes: c_int,
    _max_int_arrays: c_int,
    _max_int_array_size: c_int,
    _max_indices: c_int,
    _max_reals: c_int,
    _arguments: *mut c_void,
    _dtype: c_int,
) {
    refuse("execAggregateBatch", AGGREGATES, ());
}

/// Not supported: sets an error and returns null.
#[unsafe(no_mangle)]
pub extern "C" fn executeFlatGraph(_extra_pointers: *mut *mut c_void, _graph: *mut c_void) -> *mut OpaqueResultWrapper {
    refuse("executeFlatGraph", GRAPHS, ptr::null_mut())
}

/// Not supported: sets an error and returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn getResultWrapperSize(_result: *mut OpaqueResultWrapper) -> i64 {
    refuse("getResultWrapperSize", GRAPHS, 0)
}

/// Not supported: sets an error and returns null.
#[unsafe(no_mangle)]
pub extern "C" fn getResultWrapperPointer(_result: *mut OpaqueResultWrapper) -> *mut c_void {
    refuse("getResultWrapperPointer", GRAPHS, ptr::null_mut())
}

/// Not supported: sets an error and returns 1.
#[unsafe(no_mangle)]
pub extern "C" fn registerGraph(_extra_pointers: *mut *mut c_void, _graph_id: i64, _graph: *mut c_void) -> c_int {
    refuse("registerGraph", GRAPHS, FAILED)
}

/// Not supported: sets an error and returns null.
#[unsafe(no_mangle)]
pub extern "C" fn executeStoredGraph(
    _extra_pointers: *mut *mut c_void,
    _graph_id: i64,
    _input_buffers: *mut *mut c_void,
    _input_shapes: *mut *mut c_void,
    _input_indices: *mut c_int,
    _input_count: c_int,
) -> *mut OpaqueVariablesSet {
    refuse("executeStoredGraph", GRAPHS, ptr::null_mut())
}

/// Not supported: sets an error and returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn getVariablesSetSize(_set: *mut OpaqueVariablesSet) -> i64 {
    refuse("getVariablesSetSize", GRAPHS, 0)
}

/// Not supported: sets an error and returns 1.
#[unsafe(no_mangle)]
pub extern "C" fn getVariablesSetStatus(_set: *mut OpaqueVariablesSet) -> c_int {
    refuse("getVariablesSetStatus", GRAPHS, FAILED)
}

/// Not supported: sets an error and returns null.
#[unsafe(no_mangle)]
pub extern "C" fn getVariable(_set: *mut OpaqueVariablesSet, _index: i64) -> *mut OpaqueVariable {
    refuse("getVariable", GRAPHS, ptr::null_mut())
}

/// Not supported: sets an error and returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn getVariableId(_variable: *mut OpaqueVariable) -> c_int {
    refuse("getVariableId", GRAPHS, 0)
}

/// Not supported: sets an error and returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn getVariableIndex(_variable: *mut OpaqueVariable) -> c_int {
    refuse("getVariableIndex", GRAPHS, 0)
}

/// Not supported: sets an error and returns null.
#[unsafe(no_mangle)]
pub extern "C" fn getVariableName(_variable: *mut OpaqueVariable) -> *const c_char {
    refuse("getVariableName", GRAPHS, ptr::null())
}

/// Not supported: sets an error and returns null.
#[unsafe(no_mangle)]
pub extern "C" fn getVariableShape(_variable: *mut OpaqueVariable) -> *const i64 {
    refuse("getVariableShape", GRAPHS, ptr::null())
}

/// Not supported: sets an error and returns null.
#[unsafe(no_mangle)]
pub extern "C" fn getVariableBuffer(_variable: *mut OpaqueVariable) -> *mut c_void {
    refuse("getVariableBuffer", GRAPHS, ptr::null_mut())
}

/// Not supported: sets an error and returns 1.
#[unsafe(no_mangle)]
pub extern "C" fn unregisterGraph(_extra_pointers: *mut *mut c_void, _graph_id: i64) -> c_int {
    refuse("unregisterGraph", GRAPHS, FAILED)
}

/// Accepts null. Anything else sets an error.
#[unsafe(no_mangle)]
pub extern "C" fn deleteVariablesSet(set: *mut OpaqueVariablesSet) {
    if !set.is_null() {
        refuse("deleteVariablesSet", GRAPHS, ());
    }
}

/// Not supported: sets an error and returns null.
#[unsafe(no_mangle)]
pub extern "C" fn getGraphState(_id: i64) -> *mut c_void {
    refuse("getGraphState", GRAPHS, ptr::null_mut())
}

/// Accepts null. Anything else sets an error.
#[unsafe(no_mangle)]
pub extern "C" fn deleteGraphState(state: *mut c_void) {
    if !state.is_null() {
        refuse("deleteGraphState", GRAPHS, ());
    }
}

/// Accepts null. Anything else sets an error.
#[unsafe(no_mangle)]
pub extern "C" fn deleteResultWrapper(result: *mut c_void) {
    if !result.is_null() {
        refuse("deleteResultWrapper", GRAPHS, ());
    }
}

/// Not supported: sets an error and returns 1.
#[unsafe(no_mangle)]
pub extern "C" fn execCustomOpWithScope(
    _extra_pointers: *mut *mut c_void,
    _state: *mut c_void,
    _hash: i64,
    _scopes: *mut i64,
    _scope_count: c_int,
    _input_buffers: *mut *mut c_void,
    _input_shapes: *mut *mut c_void,
    _input_count: c_int,
    _output_buffers: *mut *mut c_void,
    _output_shapes: *mut *mut c_void,
    _output_count: c_int,
) -> c_int {
    refuse("execCustomOpWithScope", GRAPHS, FAILED)
}
