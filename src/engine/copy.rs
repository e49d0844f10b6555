//! Copies and conversions between any two layouts.

use super::map::{self, Step};
use super::slices::{collected, filled};
use crate::array::{Array, DType, Order, Primitive, Scalar, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::{LANES, Params, cast};

/// Converts `from` into `to`, broadcasting it as NumPy does.
pub fn copy(from: &View, to: &ViewMut) -> Result {
    ensure!(!from.dtype.is_string() && !to.dtype.is_string(), "cannot copy {} to {}", from.dtype, to.dtype);
    match cast::kernel(from.dtype, to.dtype) {
        Some(cast) => map::map(&cast, &Params::NONE, &[from], &[to]),
        None if overlap::coincide(from, to.as_input()) => Ok(()),
        None => map::apply(Step::Copy(to.dtype), &[from], &[to]),
    }
}

pub fn fill(value: Scalar, to: &ViewMut) -> Result {
    fn repeat<P: Primitive>(value: P, to: &ViewMut) -> Result {
        copy(&View::of_slice(&[value]).with_unit_axes(&[]), to)
    }
    // Converted once, the value need only be moved.
    if to.len() > LANES && !to.dtype.is_string() {
        let mut bits = [0u64];
        let converted = ViewMut::of_mut_slice(&mut bits).split_elements(to.dtype)?.element(0);
        fill(value, &converted)?;
        return copy(converted.as_input(), to);
    }
    match value {
        Scalar::Signed(value) => repeat(value, to),
        Scalar::Unsigned(value) => repeat(value, to),
        Scalar::Float(value) => repeat(value, to),
    }
}

/// A dense copy in `dtype`.
pub fn duplicate(from: &View, dtype: DType, order: Order) -> Result<Array> {
    let mut array = Array::zeros(dtype, from.dims(), order)?;
    copy(from, &array.view_mut())?;
    Ok(array)
}

/// The elements in c order, converted to `P`.
pub fn to_vec<P: Primitive>(from: &View) -> Result<Vec<P>> {
    let mut items = filled(P::ZERO, from.len())?;
    write_as(&ViewMut::of_mut_slice(&mut items), from.dims(), |to| copy(from, to))?;
    Ok(items)
}

/// Sets `to` to `items`, in c order: the reverse of `to_vec`.
pub fn deliver<P: Primitive>(items: &[P], to: &ViewMut) -> Result {
    read_as(&View::of_slice(items), to.dims(), |items| copy(items, to))
}

/// Lets `read` see `input` under other dimensions of the same length, pairing elements in c order.
#[inline]
pub fn read_as<T>(input: &View, dims: &[usize], read: impl FnOnce(&View) -> Result<T>) -> Result<T> {
    if input.has_dims(dims) {
        return read(input);
    }
    if let Some(reshaped) = input.reshape(dims) {
        return read(&reshaped);
    }
    let dense = duplicate(input, input.dtype, Order::C)?;
    read(&dense.view().reshape(dims).ok_or_else(|| error!("shape {:?} cannot be read as {dims:?}", input.dims()))?)
}

/// Lets `write` see `output` under other dimensions of the same length, pairing elements in c order.
#[inline]
pub fn write_as(output: &ViewMut, dims: &[usize], write: impl FnOnce(&ViewMut) -> Result) -> Result {
    if output.has_dims(dims) {
        return write(output);
    }
    if let Some(reshaped) = output.reshape(dims) {
        return write(&reshaped);
    }
    let mut dense = duplicate(output.as_input(), output.dtype, Order::C)?;
    let Some(reshaped) = dense.view_mut().reshape(dims) else {
        bail!("shape {:?} cannot hold shape {dims:?}", output.dims())
    };
    write(&reshaped)?;
    copy(&dense.view(), output)
}

/// Calls `run` with copies in place of the inputs that are `at_risk` from its writes.
#[cold]
pub fn isolating(inputs: &[&View], at_risk: impl Fn(&View) -> bool, run: impl FnOnce(&[&View]) -> Result) -> Result {
    let copies =
        inputs.iter().map(|input| at_risk(input).then(|| duplicate(input, input.dtype, input.order())).transpose());
    let copies = collected(copies)?;
    let views =
        copies.iter().zip(inputs).map(|(copy, &input)| copy.as_ref().map_or_else(|| input.clone(), Array::view));
    run(&collected(collected(views.map(Ok))?.iter().map(Ok))?)
}
