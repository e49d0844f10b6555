//! Ops called by name, on arrays.

use super::argument::positional;
use super::{NdopsArgument, NdopsArray};
use crate::array::{Array, ArrayType, Block, Buffer, Layout, Pinned, View};
use crate::error::Result;
use crate::ffi::error::{guard_count, guard_status};
use crate::ffi::pointers::{borrow, into_handle, list, list_mut, utf8};
use crate::ops::custom::{self, Arguments, Op, Output, registry};
use smallvec::{SmallVec, smallvec};
use std::ffi::{c_char, c_int};

type Few<T> = SmallVec<[T; 3]>;

/// Runs `body` on a decoded call, with its errors labelled by the op's name.
unsafe fn with_call<T>(
    op: *const c_char,
    (inputs, input_count): (*const *const NdopsArray, c_int),
    (arguments, argument_count): (*const NdopsArgument, c_int),
    body: impl FnOnce(&Op, &[&NdopsArray], &Arguments) -> Result<T>,
) -> Result<T> {
    // SAFETY: the exports' contract.
    let op = registry::find_named(unsafe { utf8(op, "the op's name") }?)?;
    // SAFETY: the exports' contract.
    let call = || unsafe {
        let inputs = each("input", list(inputs, input_count, "the inputs")?, |&input| borrow(input, "the array"))?;
        ensure!(op.has_room_for(inputs.len()), "{input_count} inputs were given; it takes {}", op.inputs.len());
        body(op, &inputs, &positional(op, inputs.len(), arguments, argument_count)?)
    };
    call().map_err(|error| error.within(op.name))
}

/// Converts each operand, and labels an error with its place.
fn each<'a, T, U>(side: &str, operands: &'a [T], convert: impl Fn(&'a T) -> Result<U>) -> Result<Few<U>> {
    let label = |(index, operand)| convert(operand).map_err(|error| error.within(format_args!("{side} {index}")));
    operands.iter().enumerate().map(label).collect()
}

/// A result under construction. Strings get a buffer, which the op grows.
struct Draft {
    array: NdopsArray,
    buffer: Option<Buffer>,
}

impl Draft {
    fn new(output: &Output) -> Result<Self> {
        let (dtype, dims) = (output.dtype, output.dims());
        if !dtype.is_string() {
            return Ok(Self { array: NdopsArray::owning(Array::zeros(dtype, dims, output.order)?)?, buffer: None });
        }
        let ty = ArrayType { dtype, layout: Layout::dense(dims, output.order)? };
        let offsets = Pinned::new(Block::zeroed((ty.len() + 1) * size_of::<i64>())?, 0);
        Ok(Self { buffer: Some(offsets.to_buffer(dtype)?), array: NdopsArray::new(offsets, &ty, false)? })
    }

    fn finish(self) -> NdopsArray {
        match self.buffer {
            Some(buffer) => NdopsArray { memory: buffer.pin().clone(), ..self.array },
            None => self.array,
        }
    }
}

fn count_results(op: &Op, inputs: &[View], arguments: &Arguments) -> Result<usize> {
    let mut count = 0;
    custom::execute_with(op, inputs, arguments, |planned, _| {
        count = planned.len();
        Ok(())
    })?;
    Ok(count)
}

fn evaluate(op: &Op, inputs: &[&NdopsArray], arguments: &Arguments, capacity: usize) -> Result<Few<NdopsArray>> {
    let views = each("input", inputs, |input| input.view())?;
    if let Some(view) = custom::execute_as_view(op, &views, arguments)? {
        return Ok(smallvec![inputs[0].sharing(&view)?]);
    }
    let mut drafts = Few::new();
    custom::execute_with(op, &views, arguments, |planned, run| {
        ensure!(planned.len() <= capacity, "there are {} results, but room for only {capacity}", planned.len());
        drafts = each("output", planned, Draft::new)?;
        let buffers: Few<_> = drafts.iter().map(|draft| draft.buffer.as_ref()).collect();
        run(&each("output", &drafts, |draft| draft.array.view_mut())?, &buffers)
    })?;
    Ok(drafts.into_iter().map(Draft::finish).collect())
}

/// Runs the op with this name or synonym, and stores a new array for each result in `results`, which has room
/// for `capacity`. Returns how many there are; or -1 on error, with nothing stored. Free each with
/// ndops_array_delete().
///
/// Arguments that are left out take their defaults. A result that the schema marks `view_of` shares its input's
/// memory where it can. If `capacity` is 0, the call is checked and its results are counted, but nothing runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_run(
    op: *const c_char,
    inputs: *const *const NdopsArray,
    input_count: c_int,
    arguments: *const NdopsArgument,
    argument_count: c_int,
    results: *mut *mut NdopsArray,
    capacity: c_int,
) -> c_int {
    let run = |op: &Op, inputs: &[&NdopsArray], arguments: &Arguments| {
        // SAFETY: the exports' contract. The inputs' handles have been read, so their table may be the same.
        let places = unsafe { list_mut(results, capacity.into(), "the results") }?;
        if places.is_empty() {
            return count_results(op, &each("input", inputs, |input| input.view())?, arguments);
        }
        let arrays = evaluate(op, inputs, arguments, places.len())?;
        Ok(places.iter_mut().zip(arrays).map(|(place, array)| place.write(into_handle(array))).count())
    };
    guard_count("ndops_run", || {
        // SAFETY: the exports' contract.
        Ok(unsafe { with_call(op, (inputs, input_count), (arguments, argument_count), run) }? as c_int)
    })
}

/// As ndops_run(), into the caller's own arrays, one for each result. Returns 0, or -1 on error.
///
/// An output must have the result's shape, axes of length 1 aside, and may have any strides and any dtype that
/// the op allows. It may be an input. An array of strings cannot grow, so string results need ndops_run().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_run_into(
    op: *const c_char,
    inputs: *const *const NdopsArray,
    input_count: c_int,
    arguments: *const NdopsArgument,
    argument_count: c_int,
    outputs: *const *mut NdopsArray,
    output_count: c_int,
) -> c_int {
    let run = |op: &Op, inputs: &[&NdopsArray], arguments: &Arguments| {
        // SAFETY: the exports' contract.
        let outputs = unsafe {
            each("output", list(outputs, output_count, "the outputs")?, |&array| borrow(array, "the array")?.view_mut())
        }?;
        custom::execute_with(op, &each("input", inputs, |input| input.view())?, arguments, |planned, run| {
            ensure!(outputs.len() == planned.len(), "{output_count} outputs were given; it has {}", planned.len());
            run(&outputs, &Few::from_elem(None, outputs.len()))
        })
    };
    // SAFETY: the exports' contract.
    guard_status("ndops_run_into", || unsafe { with_call(op, (inputs, input_count), (arguments, argument_count), run) })
}
