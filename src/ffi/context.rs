//! Contexts, which collect the arrays and arguments of a custom op.

use super::data_buffer::OpaqueDataBuffer;
use super::error::guard;
use super::operands::{Data, Operands, Slot};
use super::pointers::{borrow, borrow_mut, delete, into_handle, list};
use super::random::OpaqueRandomGenerator;
use crate::error::Result;
use crate::kernels::random::Randomness;
use crate::ops::custom::{Arguments, Mode};
use std::borrow::Cow;
use std::ffi::{c_int, c_void};

/// The arrays and arguments of a custom op. A context can be run again and again, and such a run
/// allocates nothing for a small op.
pub struct OpaqueContext {
    pub(super) operands: Operands,
    pub(super) arguments: Arguments<'static>,
    pub(super) mode: Mode,
    /// Boxed, because the caller holds its address while the context is borrowed.
    generator: *mut OpaqueRandomGenerator,
}

impl Drop for OpaqueContext {
    fn drop(&mut self) {
        // SAFETY: the context owns it.
        unsafe { delete(self.generator) }
    }
}

unsafe fn change(function: &str, context: *mut OpaqueContext, body: impl FnOnce(&mut OpaqueContext) -> Result) {
    // SAFETY: the exports' contract.
    guard(function, || body(unsafe { borrow_mut(context, "the context") }?));
}

unsafe fn set(function: &str, context: *mut OpaqueContext, body: impl FnOnce(&mut OpaqueContext)) {
    // SAFETY: the exports' contract.
    guard(function, || unsafe { borrow_mut(context, "the context") }.map(body));
}

/// A null buffer is null data, which suits an empty array.
unsafe fn buffer_slot(buffer: *const OpaqueDataBuffer, shape: *const c_void) -> Result<Slot> {
    // SAFETY: the exports' contract.
    unsafe {
        let data = borrow(buffer, "the buffer")
            .map_or(Data::Raw(std::ptr::null_mut()), |buffer| Data::Buffer(buffer.0.clone()));
        Slot::new(data, shape.cast())
    }
}

/// Reuses the list's memory.
fn replace<T: Copy>(held: &mut Cow<[T]>, items: &[T]) -> Result {
    let held = held.to_mut();
    held.clear();
    held.try_reserve(items.len()).map_err(|_| error!("cannot allocate {} arguments", items.len()))?;
    held.extend_from_slice(items);
    Ok(())
}

/// A new, empty context; null on error. Free it with deleteGraphContext().
#[unsafe(no_mangle)]
pub extern "C" fn createGraphContext(_node_id: c_int) -> *mut OpaqueContext {
    guard("createGraphContext", || {
        let generator = into_handle(OpaqueRandomGenerator::new(0, 0));
        // SAFETY: the context owns the generator, and by the exports' contract no two calls advance it at once.
        let randomness = unsafe { Randomness::lent(&raw mut (*generator).0) };
        Ok(into_handle(OpaqueContext {
            operands: Operands::default(),
            arguments: Arguments::default(),
            mode: Mode { randomness, ..Mode::default() },
            generator,
        }))
    })
}

/// Frees the context and its generator, and lets go of its buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteGraphContext(context: *mut OpaqueContext) {
    // SAFETY: the exports' contract.
    unsafe { delete(context) }
}

/// Sets an input, in any order. The shape info is copied; the context shares the buffer's storage and keeps
/// it alive. The buffer may be null for an empty array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setGraphContextInputBuffer(
    context: *mut OpaqueContext,
    index: c_int,
    buffer: *mut OpaqueDataBuffer,
    shape: *const c_void,
    _device_shape: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        change("setGraphContextInputBuffer", context, |context| {
            context.operands.inputs.set("input", index, buffer_slot(buffer, shape))
        })
    }
}

/// As setGraphContextInputBuffer(), for an output. An op with a string result grows the buffer to fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setGraphContextOutputBuffer(
    context: *mut OpaqueContext,
    index: c_int,
    buffer: *mut OpaqueDataBuffer,
    shape: *const c_void,
    _device_shape: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        change("setGraphContextOutputBuffer", context, |context| {
            context.operands.outputs.set("output", index, buffer_slot(buffer, shape))
        })
    }
}

/// Sets an input, in any order. The shape info is copied; the context keeps the pointer to the data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setGraphContextInputArray(
    context: *mut OpaqueContext,
    index: c_int,
    data: *const c_void,
    shape: *const c_void,
    _device_data: *const c_void,
    _device_shape: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        change("setGraphContextInputArray", context, |context| {
            context.operands.inputs.set("input", index, Slot::new(Data::Raw(data.cast_mut().cast()), shape.cast()))
        })
    }
}

/// As setGraphContextInputArray(), for an output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setGraphContextOutputArray(
    context: *mut OpaqueContext,
    index: c_int,
    data: *mut c_void,
    shape: *const c_void,
    _device_data: *const c_void,
    _device_shape: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        change("setGraphContextOutputArray", context, |context| {
            context.operands.outputs.set("output", index, Slot::new(Data::Raw(data.cast()), shape.cast()))
        })
    }
}

/// Replaces the floating-point arguments (tArgs) with a copy of these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setGraphContextTArguments(context: *mut OpaqueContext, arguments: *const f64, count: c_int) {
    // SAFETY: the exports' contract.
    unsafe {
        change("setGraphContextTArguments", context, |context| {
            replace(&mut context.arguments.floats, list(arguments, count, "tArgs")?)
        })
    }
}

/// Replaces the integer arguments (iArgs) with a copy of these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setGraphContextIArguments(context: *mut OpaqueContext, arguments: *const i64, count: c_int) {
    // SAFETY: the exports' contract.
    unsafe {
        change("setGraphContextIArguments", context, |context| {
            replace(&mut context.arguments.ints, list(arguments, count, "iArgs")?)
        })
    }
}

/// Replaces the bool arguments (bArgs) with a copy of these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setGraphContextBArguments(context: *mut OpaqueContext, arguments: *const bool, count: c_int) {
    // SAFETY: the exports' contract.
    unsafe {
        change("setGraphContextBArguments", context, |context| {
            replace(&mut context.arguments.bools, list(arguments.cast(), count, "bArgs")?)
        })
    }
}

/// Replaces the dtype arguments (dArgs) with a copy of these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setGraphContextDArguments(context: *mut OpaqueContext, arguments: *const c_int, count: c_int) {
    // SAFETY: the exports' contract.
    unsafe {
        change("setGraphContextDArguments", context, |context| {
            replace(&mut context.arguments.dtypes, list(arguments, count, "dArgs")?)
        })
    }
}

/// If true, input i stands in for a missing output i, and an output needs only the right length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn markGraphContextInplace(context: *mut OpaqueContext, in_place: bool) {
    // SAFETY: the exports' contract.
    unsafe { set("markGraphContextInplace", context, |context| context.operands.in_place = in_place) }
}

/// If true, an output needs only the right length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ctxShapeFunctionOverride(context: *mut OpaqueContext, any_shape: bool) {
    // SAFETY: the exports' contract.
    unsafe { set("ctxShapeFunctionOverride", context, |context| context.mode.any_shape = any_shape) }
}

/// Forgets the inputs and outputs. The arguments, flags and generator stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ctxPurge(context: *mut OpaqueContext) {
    // SAFETY: the exports' contract.
    unsafe { set("ctxPurge", context, |context| context.operands.clear()) }
}

/// The context's own generator, seeded from the clock. It lasts as long as the context. Random ops that run on the
/// context draw from it and advance it, so two must not run on one context at once. Those called without a context use
/// a generator of the calling thread, which the op set_seed seeds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getGraphContextRandomGenerator(context: *mut OpaqueContext) -> *mut OpaqueRandomGenerator {
    // SAFETY: the exports' contract.
    guard("getGraphContextRandomGenerator", || Ok(unsafe { borrow(context, "the context") }?.generator))
}

/// One more than the highest index of any input that has been set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_context_input_count(context: *mut OpaqueContext) -> c_int {
    // SAFETY: the exports' contract.
    guard("ndops_context_input_count", || Ok(unsafe { borrow(context, "the context") }?.operands.inputs.len() as c_int))
}

/// Does nothing: ndops has no vendor kernels to choose between.
#[unsafe(no_mangle)]
pub extern "C" fn ctxAllowHelpers(_context: *mut OpaqueContext, _allow: bool) {}

/// Does nothing: no op differs between training and inference.
#[unsafe(no_mangle)]
pub extern "C" fn ctxSetExecutionMode(_context: *mut OpaqueContext, _mode: c_int) {}

/// Does nothing: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn setGraphContextCudaContext(
    _context: *mut OpaqueContext,
    _stream: *mut c_void,
    _reduction: *mut c_void,
    _allocation: *mut c_void,
) {
}
