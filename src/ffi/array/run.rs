//! Ops called by name, on arrays.

use super::argument::positional;
use super::{NdopsArgument, NdopsArray};
use crate::array::{Array, ArrayType, Block, Buffer, Layout, Pinned, View};
use crate::error::Result;
use crate::ffi::error::{guard_count, guard_status};
use crate::ffi::operands::make_room;
use crate::ffi::pointers::{borrow, into_handle, list, list_mut, utf8};
use crate::ops::custom::{self, Arguments, Op, Output, registry};
use smallvec::{SmallVec, smallvec};
use std::ffi::{c_char, c_int};

type Few<T> = SmallVec<[T; 3]>;

/// Runs `body` on the op, with its errors labelled by the op's name.
#[inline(always)]
unsafe fn with_op<T>(name: *const c_char, body: impl FnOnce(&Op) -> Result<T>) -> Result<T> {
    // SAFETY: the exports' contract.
    let op = registry::find_named(unsafe { utf8(name, "the op's name") }?)?;
    body(op).map_err(|error| error.within(op.name))
}

#[inline(always)]
unsafe fn borrow_inputs<'a>(op: &Op, handles: &'a [*const NdopsArray]) -> Result<Few<&'a NdopsArray>> {
    ensure!(op.has_room_for(handles.len()), "{} inputs were given; it takes {}", handles.len(), op.inputs.len());
    // SAFETY: the exports' contract.
    each("input", handles, |&input| unsafe { borrow(input, "the array") })
}

/// Converts each operand, and labels an error with its place.
#[inline(always)]
fn each<'a, T, U>(side: &str, operands: &'a [T], convert: impl Fn(&'a T) -> Result<U>) -> Result<Few<U>> {
    let mut converted = Few::new();
    make_room(&mut converted, operands.len())?;
    for (index, operand) in operands.iter().enumerate() {
        converted.push(convert(operand).map_err(|error| error.within(format_args!("{side} {index}")))?);
    }
    Ok(converted)
}

/// Runs the commonest small calls, which need no views. `None`, with nothing done, for any other.
#[inline(always)]
unsafe fn run_flat(op: &Op, inputs: &[*const NdopsArray], outputs: &[*mut NdopsArray]) -> Option<Result> {
    // SAFETY: the exports' contract.
    let array = |handle: *const NdopsArray| unsafe { handle.as_ref() };
    let &[z] = outputs else { return None };
    let z = array(z)?;
    match *inputs {
        [x] => custom::execute_flat(op, &[array(x)?.flat_like(z)?], z.flat_mut()?),
        [x, y] => custom::execute_flat(op, &[array(x)?.flat_like(z)?, array(y)?.flat_like(z)?], z.flat_mut()?),
        _ => None,
    }
}

/// A result under construction. Strings get a buffer, which the op grows.
struct Draft {
    array: NdopsArray,
    buffer: Option<Buffer>,
}

impl Draft {
    fn new(output: &Output, zeroed: bool) -> Result<Self> {
        let (dtype, dims) = (output.dtype, output.dims());
        if !dtype.is_string() {
            let mut array = Array::recycled(dtype, dims, output.order)?;
            if zeroed {
                array.bytes_mut().fill(0);
            }
            return Ok(Self { array: NdopsArray::owning(array)?, buffer: None });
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
        drafts = each("output", planned, |output| Draft::new(output, op.reads_outputs()))?;
        let buffers = each("output", &drafts, |draft| Ok(draft.buffer.as_ref()))?;
        run(&each("output", &drafts, |draft| draft.array.view_mut())?, &buffers)
    })?;
    let mut results = Few::new();
    make_room(&mut results, drafts.len())?;
    results.extend(drafts.into_iter().map(Draft::finish));
    Ok(results)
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
    let run = |op: &Op| {
        // SAFETY: the exports' contract.
        let inputs = &unsafe { borrow_inputs(op, list(inputs, input_count, "the inputs")?) }?;
        // SAFETY: the exports' contract.
        let arguments = &unsafe { positional(op, inputs.len(), arguments, argument_count) }?;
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
        Ok(unsafe { with_op(op, run) }? as c_int)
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
    let run = |op: &Op| {
        // SAFETY: the exports' contract.
        let (inputs, arguments, outputs) = unsafe {
            let (inputs, outputs) =
                (list(inputs, input_count, "the inputs")?, list(outputs, output_count, "the outputs")?);
            if argument_count == 0
                && let Some(outcome) = run_flat(op, inputs, outputs)
            {
                return outcome;
            }
            (
                &borrow_inputs(op, inputs)?,
                &positional(op, inputs.len(), arguments, argument_count)?,
                each("output", outputs, |&array| borrow(array, "the array")?.view_mut())?,
            )
        };
        custom::execute_with(op, &each("input", inputs, |input| input.view())?, arguments, |planned, run| {
            ensure!(outputs.len() == planned.len(), "{output_count} outputs were given; it has {}", planned.len());
            run(&outputs, &each("output", &outputs, |_| Ok(None))?)
        })
    };
    // SAFETY: the exports' contract.
    guard_status("ndops_run_into", || unsafe { with_op(op, run) })
}
