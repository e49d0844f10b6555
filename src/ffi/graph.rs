//! Stored graphs.

use super::array::{NdopsArgument, NdopsArray, positional};
use super::error::{guard, guard_count, guard_status};
use super::pointers::{borrow, borrow_mut, delete, into_handle, lasting_text, list, list_mut, utf8, with_path};
use crate::array::{DType, DTypes, Order, View, shape_info};
use crate::engine::{collected, duplicate};
use crate::error::Result;
use crate::graph::{Compiled, Graph, Id, Value, onnx};
use crate::ops::custom::registry;
use once_cell::race::OnceBox;
use serde_json::json;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::{CString, c_char, c_int};

/// A graph under construction. Its inputs, constants and nodes' results are values, numbered from 0 as they are added.
/// One thread at a time may change it.
pub struct NdopsGraph(Graph);

/// A graph that is ready to run. It needs nothing of the NdopsGraph, and many threads may run it at once.
pub struct NdopsCompiledGraph(Compiled);

fn value_id(value: c_int) -> Result<Id> {
    value.try_into().map_err(|_| error!("the value is {value}; values are numbered from 0"))
}

/// Runs an export that adds to a graph, and returns a number or -1.
unsafe fn adding(function: &str, graph: *mut NdopsGraph, add: impl FnOnce(&mut Graph) -> Result<Id>) -> c_int {
    // SAFETY: the exports' contract.
    guard_count(function, || Ok(add(&mut unsafe { borrow_mut(graph, "the graph") }?.0)? as c_int))
}

unsafe fn arrays<'a>(side: &str, handles: *const *const NdopsArray, count: c_int) -> Result<Vec<&'a NdopsArray>> {
    // SAFETY: the exports' contract.
    let handles = unsafe { list(handles, count, if side == "input" { "the inputs" } else { "the outputs" }) }?;
    let borrowed = handles.iter().enumerate().map(|(index, &array)| {
        // SAFETY: the exports' contract.
        unsafe { borrow(array, "the array") }.map_err(|error| error.within(format_args!("{side} {index}")))
    });
    collected(borrowed)
}

unsafe fn input_views<'a>(handles: *const *const NdopsArray, count: c_int) -> Result<Vec<View<'a>>> {
    // SAFETY: the exports' contract.
    collected(unsafe { arrays("input", handles, count) }?.into_iter().map(NdopsArray::view))
}

/// An empty graph; null on error. Free it with ndops_graph_delete().
#[unsafe(no_mangle)]
pub extern "C" fn ndops_graph_create() -> *mut NdopsGraph {
    guard("ndops_graph_create", || Ok(into_handle(NdopsGraph(Graph::default()))))
}

/// The graph of an ONNX model; null on error. Free it with ndops_graph_delete().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_load_onnx(path: *const c_char) -> *mut NdopsGraph {
    // SAFETY: the exports' contract.
    guard("ndops_graph_load_onnx", || Ok(into_handle(NdopsGraph(unsafe { with_path(path, onnx::load) }?))))
}

/// Writes a graph as an ONNX model. Returns 0; or -1 on error, with any old file as it was.
///
/// ONNX states every value's dtype. So unless the inputs' shapes are all fixed and decide the others, give an example
/// of each input. Otherwise `example_count` may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_save_onnx(
    graph: *const NdopsGraph,
    path: *const c_char,
    examples: *const *const NdopsArray,
    example_count: c_int,
) -> c_int {
    guard_status("ndops_graph_save_onnx", || {
        // SAFETY: the exports' contract.
        unsafe {
            let (NdopsGraph(graph), examples) = (borrow(graph, "the graph")?, input_views(examples, example_count)?);
            with_path(path, |path| onnx::save(graph, &examples, path))
        }
    })
}

/// Frees a graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_delete(graph: *mut NdopsGraph) {
    // SAFETY: the exports' contract.
    unsafe { delete(graph) }
}

/// Adds an input, and returns its value; or -1 on error. A length of -1 allows any, and a rank of -1 any shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_input(
    graph: *mut NdopsGraph,
    name: *const c_char,
    dtype: c_int,
    rank: c_int,
    dims: *const i64,
) -> c_int {
    let add = |graph: &mut Graph| {
        let lengths = || {
            shape_info::word_count(rank.into())?;
            // SAFETY: the exports' contract.
            let dims = unsafe { list(dims, rank, "the dimensions") }?;
            ensure!(dims.iter().all(|&len| len >= -1), "the shape is {dims:?}; a length must be -1 or more");
            Ok(dims.iter().map(|&len| len.try_into().ok()).collect())
        };
        // SAFETY: the exports' contract.
        graph.add_input(
            unsafe { utf8(name, "the name") }?,
            DType::from_code(dtype.into())?,
            (rank != -1).then(lengths).transpose()?,
        )
    };
    // SAFETY: the exports' contract.
    unsafe { adding("ndops_graph_input", graph, add) }
}

/// Adds a copy of an array, and returns its value; or -1 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_constant(graph: *mut NdopsGraph, array: *const NdopsArray) -> c_int {
    let add = |graph: &mut Graph| {
        // SAFETY: the exports' contract.
        let view = unsafe { borrow(array, "the array") }?.view()?;
        DTypes::VALUES.check("the constant", view.dtype)?;
        graph.add_constant(duplicate(&view, view.dtype, Order::C)?.into())
    };
    // SAFETY: the exports' contract.
    unsafe { adding("ndops_graph_constant", graph, add) }
}

/// Adds a call of an op, as ndops_run() takes it but on values. Its first `result_count` results become consecutive
/// values, and the first of those is returned; or -1 on error. Shapes and dtypes are checked when they are known.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_node(
    graph: *mut NdopsGraph,
    op: *const c_char,
    inputs: *const c_int,
    input_count: c_int,
    arguments: *const NdopsArgument,
    argument_count: c_int,
    result_count: c_int,
) -> c_int {
    let add = |graph: &mut Graph| {
        // SAFETY: the exports' contract.
        let (op, inputs) =
            unsafe { (registry::find_named(utf8(op, "the op's name")?)?, list(inputs, input_count, "the inputs")?) };
        let mut add = || {
            ensure!(op.has_room_for(inputs.len()), "{input_count} inputs were given; it takes {}", op.inputs.len());
            ensure!(result_count > 0, "result_count is {result_count}; it must be at least 1");
            // SAFETY: the exports' contract.
            let arguments = unsafe { positional(op, inputs.len(), arguments, argument_count) }?;
            graph.add_op(op, &collected(inputs.iter().copied().map(value_id))?, arguments, result_count as usize)
        };
        add().map_err(|error| error.within(op.name))
    };
    // SAFETY: the exports' contract.
    unsafe { adding("ndops_graph_node", graph, add) }
}

/// Makes a value the next output, and returns its place among them; or -1 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_output(graph: *mut NdopsGraph, name: *const c_char, value: c_int) -> c_int {
    let add = |graph: &mut Graph| {
        // SAFETY: the exports' contract.
        graph.add_output(unsafe { utf8(name, "the name") }?, value_id(value)?)?;
        Ok(graph.outputs.len() - 1)
    };
    // SAFETY: the exports' contract.
    unsafe { adding("ndops_graph_output", graph, add) }
}

/// The graph as it now is, ready to run; null on error. Free it with ndops_graph_delete_compiled().
///
/// If every input's shape is fixed, it is planned now. Otherwise each new set of shapes is planned by its first run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_compile(graph: *const NdopsGraph) -> *mut NdopsCompiledGraph {
    guard("ndops_graph_compile", || {
        // SAFETY: the exports' contract.
        Ok(into_handle(NdopsCompiledGraph(Compiled::new(&unsafe { borrow(graph, "the graph") }?.0)?)))
    })
}

/// Frees a compiled graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_delete_compiled(compiled: *mut NdopsCompiledGraph) {
    // SAFETY: the exports' contract.
    unsafe { delete(compiled) }
}

/// Runs a graph on an array for each input, and stores a new array for each output in `results`, which has room for
/// `capacity`. Returns how many there are; or -1 on error, with nothing stored. Free each with ndops_array_delete().
///
/// If `capacity` is 0, the outputs are only counted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_run(
    compiled: *const NdopsCompiledGraph,
    inputs: *const *const NdopsArray,
    input_count: c_int,
    results: *mut *mut NdopsArray,
    capacity: c_int,
) -> c_int {
    guard_count("ndops_graph_run", || {
        // SAFETY: the exports' contract.
        let (NdopsCompiledGraph(compiled), inputs) =
            unsafe { (borrow(compiled, "the graph")?, input_views(inputs, input_count)?) };
        // SAFETY: the exports' contract. The inputs' handles have been read, so their table may be the same.
        let (places, count) =
            (unsafe { list_mut(results, capacity.into(), "the results") }?, compiled.source.outputs.len());
        if !places.is_empty() {
            ensure!(count <= places.len(), "there are {count} results, but room for only {capacity}");
            let arrays = collected(compiled.run(&inputs)?.into_iter().map(NdopsArray::owning))?;
            places.iter_mut().zip(arrays).for_each(|(place, array)| _ = place.write(into_handle(array)));
        }
        Ok(count as c_int)
    })
}

/// As ndops_graph_run(), into the caller's own arrays. Returns 0, or -1 on error.
///
/// An output must have its result's shape and dtype. It may have any strides, and may be an input. A node that fails
/// on the values that it meets leaves the outputs unspecified.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_run_into(
    compiled: *const NdopsCompiledGraph,
    inputs: *const *const NdopsArray,
    input_count: c_int,
    outputs: *const *mut NdopsArray,
    output_count: c_int,
) -> c_int {
    guard_status("ndops_graph_run_into", || {
        // SAFETY: the exports' contract.
        let (compiled, inputs, outputs) = unsafe {
            (
                borrow(compiled, "the graph")?,
                input_views(inputs, input_count)?,
                arrays("output", outputs.cast(), output_count)?,
            )
        };
        compiled.0.run_into(&inputs, &collected(outputs.into_iter().map(NdopsArray::view_mut))?)
    })
}

/// Stores a value's dtype, and its lengths in `dims`, which has room for `capacity`. Returns its rank; or -1 on error,
/// as when an input's shape is not fixed or this one depends on the inputs' values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_value_type(
    compiled: *const NdopsCompiledGraph,
    value: c_int,
    dtype: *mut c_int,
    dims: *mut i64,
    capacity: c_int,
) -> c_int {
    guard_count("ndops_graph_value_type", || {
        // SAFETY: the exports' contract.
        let (compiled, code, places) = unsafe {
            (
                borrow(compiled, "the graph")?,
                list_mut(dtype, 1, "the dtype")?,
                list_mut(dims, capacity.into(), "the dimensions")?,
            )
        };
        let ty = compiled.0.inspect(value_id(value)?)?;
        ensure!(ty.rank() <= places.len(), "the rank is {}, but there is room for only {capacity}", ty.rank());
        code[0].write(ty.dtype.code());
        Ok(places.iter_mut().zip(ty.dims()).map(|(place, &len)| place.write(len as i64)).count() as c_int)
    })
}

/// A new array with a value's elements, if constants and fixed shapes decide them; otherwise null, with an error.
/// Free it with ndops_array_delete().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_constant_value(
    compiled: *const NdopsCompiledGraph,
    value: c_int,
) -> *mut NdopsArray {
    guard("ndops_graph_constant_value", || {
        // SAFETY: the exports' contract.
        let Value::Known(tensor) = unsafe { borrow(compiled, "the graph") }?.0.inspect(value_id(value)?)? else {
            bail!("value {value} is not constant; it is known only in a run")
        };
        Ok(into_handle(NdopsArray::owning(duplicate(&tensor.view()?, tensor.ty.dtype, tensor.ty.order())?)?))
    })
}

/// JSON with the graph's `inputs` (each with a `name`, a `dtype` and a `shape`, where null allows anything), the names
/// of its `outputs`, and their `output_values`; null on error. The library owns the text, which lasts until this
/// thread's next call.
///
/// Once there is a plan, `plan` shows the one that was used last. It is for people, and may change between releases.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_graph_describe(compiled: *const NdopsCompiledGraph) -> *const c_char {
    thread_local!(static TEXT: RefCell<CString> = RefCell::default());
    guard("ndops_graph_describe", || {
        // SAFETY: the exports' contract.
        let NdopsCompiledGraph(compiled) = unsafe { borrow(compiled, "the graph") }?;
        let Graph { inputs, outputs, .. } = &compiled.source;
        let text = json!({
            "inputs": Vec::from_iter(inputs.iter().map(|each| json!({"name": each.name, "dtype": each.dtype.to_string(), "shape": each.dims}))),
            "outputs": Vec::from_iter(outputs.iter().map(|(name, _)| name)),
            "output_values": Vec::from_iter(outputs.iter().map(|(_, id)| id)),
            "plan": compiled.last_plan().map(|(steps, bytes)| json!({"steps": steps, "arena_bytes": bytes})),
        });
        TEXT.set(CString::new(text.to_string()).expect("JSON escapes NUL"));
        Ok(TEXT.with_borrow(|text| text.as_ptr()))
    })
}

/// The names of the ONNX operators that ndops_graph_load_onnx() takes, in order, with a space between them.
/// The library owns the text.
#[unsafe(no_mangle)]
pub extern "C" fn ndops_onnx_operators() -> *const c_char {
    static TEXT: OnceBox<CString> = OnceBox::new();
    lasting_text(&TEXT, || Vec::from_iter(BTreeSet::from_iter(onnx::operator_names())).join(" "))
}
