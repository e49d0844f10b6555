//! Ops called by hash.

use super::context::OpaqueContext;
use super::error::{guard, guard_or};
use super::operands::{Data, Operands, Slot, Slots};
use super::pointers::{borrow, c_string, delete, into_handle, lasting_text, list};
use crate::array::InternTable;
use crate::error::{Error, Result};
use crate::ops::custom::{self, Arguments, Mode, Op, registry, schema, tally};
use crate::ops::legacy;
use once_cell::race::OnceBox;
use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr;

pub(super) const OK: c_int = 0;
const BAD_INPUT: c_int = 1;
pub(super) const VALIDATION: c_int = 20;

/// The shape infos of an op's outputs.
pub struct OpaqueShapeList(Vec<Vec<i64>>);

/// Runs `body` with its errors labelled by the op's name.
#[inline]
pub(super) fn with_op<T>(hash: i64, body: impl FnOnce(&'static Op) -> Result<T>) -> Result<T> {
    let op = registry::find(hash)?;
    body(op).map_err(|error| error.within(op.name))
}

/// Parallel arrays of data and shape infos. Null `data` stands for arrays whose values are unknown.
unsafe fn raw_slots(side: &str, data: *mut *mut c_void, shapes: *mut *mut c_void, count: c_int) -> Result<Slots> {
    let mut slots = Slots::default();
    // SAFETY: the exports' contract.
    unsafe {
        let data = if data.is_null() { &[] } else { list(data, count, "the array of data pointers")? };
        for (index, &shape) in list(shapes, count, "the array of shape infos")?.iter().enumerate() {
            let data = data.get(index).map_or(ptr::null_mut(), |data| data.cast());
            slots.set(side, index as c_int, Slot::new(Data::Raw(data), shape.cast()))?;
        }
    }
    Ok(slots)
}

unsafe fn arguments<'a>(
    floats: (*const f64, c_int),
    ints: (*const i64, c_int),
    bools: (*const bool, c_int),
    dtypes: (*const c_int, c_int),
) -> Result<Arguments<'a>> {
    // SAFETY: the exports' contract.
    unsafe {
        Ok(Arguments {
            floats: list(floats.0, floats.1, "tArgs")?.into(),
            ints: list(ints.0, ints.1, "iArgs")?.into(),
            bools: list(bools.0.cast::<u8>(), bools.1, "bArgs")?.into(),
            dtypes: list(dtypes.0, dtypes.1, "dArgs")?.into(),
        })
    }
}

fn output_shapes(op: &Op, inputs: &Slots, arguments: &Arguments) -> Result<*mut OpaqueShapeList> {
    let shapes = inputs.ahead(|_| true, |inputs| custom::infer(op, inputs, arguments))?;
    Ok(into_handle(OpaqueShapeList(shapes)))
}

/// Text about the ops that exist now. What was returned before a registration stays valid after it.
fn registry_text(texts: &'static InternTable<usize, CString>, make: fn() -> String) -> *const c_char {
    texts.get_or_insert(&registry::generation(), || CString::new(make()).unwrap_or_default()).1.as_ptr()
}

/// The hash of an op's name, whether or not the op exists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_op_hash(name: *const c_char) -> i64 {
    // SAFETY: the exports' contract.
    guard("ndops_op_hash", || Ok(custom::hash(unsafe { c_string(name, "the name") }?)))
}

/// Runs an op on a context's arrays and arguments. Returns 0, or 20 with the error set.
///
/// Outputs must have the inferred shapes, axes of length 1 aside. They may have any order and strides, and
/// any dtype that the op allows. Surplus inputs, outputs and arguments are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execCustomOp2(_extra_pointers: *mut *mut c_void, hash: i64, context: *mut c_void) -> c_int {
    guard_or(
        "execCustomOp2",
        |_| VALIDATION,
        || {
            with_op(hash, |op| {
                // SAFETY: the exports' contract.
                let context = unsafe { borrow(context.cast::<OpaqueContext>(), "the context") }?;
                context.operands.call(op, &context.arguments, context.mode, |call| custom::execute(op, call))?;
                Ok(OK)
            })
        },
    )
}

/// Runs an op on parallel arrays of raw data and shape infos. If `in_place`, the results go into the inputs
/// and the outputs are not read. Returns 0; or, with the error set, 20 for a wrong count or dtype of
/// operands or arguments and 1 for anything else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execCustomOp(
    _extra_pointers: *mut *mut c_void,
    hash: i64,
    inputs: *mut *mut c_void,
    input_shapes: *mut *mut c_void,
    input_count: c_int,
    outputs: *mut *mut c_void,
    output_shapes: *mut *mut c_void,
    output_count: c_int,
    t_args: *const f64,
    t_count: c_int,
    i_args: *const i64,
    i_count: c_int,
    b_args: *const bool,
    b_count: c_int,
    in_place: bool,
) -> c_int {
    // SAFETY: the exports' contract.
    let run = |op: &Op| unsafe {
        let arguments = arguments((t_args, t_count), (i_args, i_count), (b_args, b_count), (ptr::null(), 0))?;
        let inputs = raw_slots("input", inputs, input_shapes, input_count)?;
        let outputs = raw_slots("output", outputs, output_shapes, if in_place { 0 } else { output_count })?;
        let mode = Mode { zeroed: true, ..Mode::default() };
        Operands { inputs, outputs, in_place }.call(op, &arguments, mode, |call| custom::execute(op, call)).map(|()| OK)
    };
    guard_or(
        "execCustomOp",
        |error| if error.is_some_and(Error::breaks_signature) { VALIDATION } else { BAD_INPUT },
        || with_op(hash, run),
    )
}

/// The outputs' shape infos, from the inputs' alone; an op that needs their values fails.
/// Null on error. Free the list with deleteShapeList().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn calculateOutputShapes(
    _extra_pointers: *mut *mut c_void,
    hash: i64,
    input_shapes: *mut *mut c_void,
    input_count: c_int,
    t_args: *const f64,
    t_count: c_int,
    i_args: *const i64,
    i_count: c_int,
) -> *mut OpaqueShapeList {
    // SAFETY: the exports' contract.
    let infer = |op: &Op| unsafe {
        let arguments = arguments((t_args, t_count), (i_args, i_count), (ptr::null(), 0), (ptr::null(), 0))?;
        output_shapes(op, &raw_slots("input", ptr::null_mut(), input_shapes, input_count)?, &arguments)
    };
    guard("calculateOutputShapes", || with_op(hash, infer))
}

/// As calculateOutputShapes(), with all the arguments and the inputs' raw data. Data is read only by an op
/// whose shapes depend on it, and may otherwise be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn calculateOutputShapes2(
    _extra_pointers: *mut *mut c_void,
    hash: i64,
    inputs: *mut *mut c_void,
    input_shapes: *mut *mut c_void,
    input_count: c_int,
    t_args: *const f64,
    t_count: c_int,
    i_args: *const i64,
    i_count: c_int,
    b_args: *const bool,
    b_count: c_int,
    d_args: *const c_int,
    d_count: c_int,
) -> *mut OpaqueShapeList {
    // SAFETY: the exports' contract.
    let infer = |op: &Op| unsafe {
        let arguments = arguments((t_args, t_count), (i_args, i_count), (b_args, b_count), (d_args, d_count))?;
        output_shapes(op, &raw_slots("input", inputs, input_shapes, input_count)?, &arguments)
    };
    guard("calculateOutputShapes2", || with_op(hash, infer))
}

/// The number of shape infos in the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getShapeListSize(shapes: *mut OpaqueShapeList) -> i64 {
    // SAFETY: the exports' contract.
    guard("getShapeListSize", || Ok(unsafe { borrow(shapes, "the shape list") }?.0.len() as i64))
}

/// One shape info, which lasts as long as the list; null on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getShape(shapes: *mut OpaqueShapeList, index: i64) -> *const i64 {
    guard("getShape", || {
        // SAFETY: the exports' contract.
        let shapes = &unsafe { borrow(shapes, "the shape list") }?.0;
        let shape = usize::try_from(index).ok().and_then(|index| shapes.get(index));
        Ok(shape.ok_or_else(|| error!("the index is {index}, but the list holds {} shapes", shapes.len()))?.as_ptr())
    })
}

/// Frees the list and its shape infos.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteShapeList(shapes: *mut c_void) {
    // SAFETY: the exports' contract.
    unsafe { delete(shapes.cast::<OpaqueShapeList>()) }
}

/// "name:hash:inputs:outputs:inplace:tArgs:iArgs:;" for each custom op and synonym. The library owns the text,
/// which lasts as long as the process; call again to see ops that were registered since.
#[unsafe(no_mangle)]
pub extern "C" fn getAllCustomOps() -> *const c_char {
    static TEXTS: InternTable<usize, CString> = InternTable::new();
    registry_text(&TEXTS, registry::listing)
}

/// The legacy ops that libnd4j lists, in its format. The library owns the text.
#[unsafe(no_mangle)]
pub extern "C" fn getAllOperations() -> *const c_char {
    static TEXT: OnceBox<CString> = OnceBox::new();
    lasting_text(&TEXT, legacy::listing)
}

/// Every custom op's name, hash, operands and arguments, as a JSON list. The library owns the text, which
/// lasts as long as the process; call again to see ops that were registered since.
#[unsafe(no_mangle)]
pub extern "C" fn ndops_schema() -> *const c_char {
    static TEXTS: InternTable<usize, CString> = InternTable::new();
    registry_text(&TEXTS, schema::all_ops)
}

/// How many ops the process has run without error, on all its threads: custom ops, plan runs, legacy ops, and
/// functions such as sort() that compute on arrays.
#[unsafe(no_mangle)]
pub extern "C" fn ndops_ops_executed() -> u64 {
    tally::total()
}
