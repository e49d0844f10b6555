//! Ops registered at run time.

mod operator;

use super::array::{NdopsArgument, NdopsArray, array_type};
use super::error::guard_status;
use super::pointers::{borrow_mut, utf8};
use crate::array::{DType, Dims, Order};
use crate::ops::custom::{Description, Output, Outputs, registry};
use operator::Callbacks;
use std::ffi::{c_char, c_int, c_void};
use std::ptr;

/// Where an `infer` callback lists an op's outputs, with ndops_shapes_add().
pub struct NdopsShapes(Outputs);

/// One call of a user's op. All that it points to is lent until the callback returns, and so is the memory of
/// any view that the callback makes.
#[repr(C)]
pub struct NdopsCall {
    /// What ndops_register_op() was given.
    pub state: *mut c_void,
    /// Read-only, aligned and gapless in c order. In `infer` they have no data, unless declared `decides_shapes`.
    pub inputs: *const *const NdopsArray,
    pub input_count: c_int,
    /// Every declared argument, in that order, with its default if the caller gave none.
    pub arguments: *const NdopsArgument,
    pub argument_count: c_int,
}

/// Checks a call, and adds the dtype and shape of each output to `shapes`. Returns null, or a message that says
/// what is wrong; the library copies that at once.
pub type NdopsInfer = Option<unsafe extern "C" fn(call: *const NdopsCall, shapes: *mut NdopsShapes) -> *const c_char>;

/// Writes every element of the outputs. They are as inferred, aligned and gapless in c order, and overlap no
/// input. It is not called if all are empty. Returns null, or a message that says what is wrong.
pub type NdopsCompute = Option<
    unsafe extern "C" fn(call: *const NdopsCall, outputs: *const *mut NdopsArray, output_count: c_int) -> *const c_char,
>;

/// Adds an op for the life of the process. It then runs by name or hash, and is listed, like any other.
/// Returns 0; or -1 on error, as when its name is taken.
///
/// `declaration` is a JSON object like those of ndops_schema(), with these keys:
///   name       a C identifier that starts with user_, as no built-in op ever will
///   doc        optional
///   inputs     a list of {name, dtypes, like_first_input, count, decides_shapes}, where only name is required
///   outputs    the same, without decides_shapes
///   arguments  a list of {name, type, default}; each takes the next place in libnd4j's list for its type
///
/// If `infer` is null, each output has the first input's dtype and shape. The callbacks may run on many threads
/// at once, and may call the library. They must return: no exception or longjmp may leave them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_register_op(
    declaration: *const c_char,
    infer: NdopsInfer,
    compute: NdopsCompute,
    state: *mut c_void,
) -> c_int {
    guard_status("ndops_register_op", || {
        // SAFETY: the exports' contract.
        let description = Description::parse(unsafe { utf8(declaration, "the declaration") }?)?;
        ensure!(compute.is_some(), "the compute callback is null");
        ensure!(infer.is_some() || description.needs_input(), "an op that may have no input needs an infer callback");
        let name = description.name.clone();
        registry::register(&name, || description.into_op(|signature| Callbacks::new(signature, infer, compute, state)))
    })
}

/// Says that the next output has this dtype and shape. Returns 0, or -1 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_shapes_add(
    shapes: *mut NdopsShapes,
    dtype: c_int,
    rank: c_int,
    dims: *const i64,
) -> c_int {
    // SAFETY: the exports' contract.
    guard_status("ndops_shapes_add", || unsafe {
        let ty = array_type(DType::from_code(dtype.into())?, rank, dims, ptr::null(), Order::C)?;
        borrow_mut(shapes, "the shapes")?.0.push(Output::new(ty.dtype, Dims::from_slice(ty.dims()), Order::C));
        Ok(())
    })
}
