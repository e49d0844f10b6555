//! Reads the arguments that many ops take: dtypes, orders, lengths, axes and numbered options.

use super::custom::{Argument, Request, Source};
use crate::array::{Axes, DType, DTypes, Dims, Order, Scalar, resolve_axis};
use crate::error::Result;
use smallvec::SmallVec;
use std::ops::RangeInclusive;

/// The default of a dtype that the op works out: libnd4j's code for "inherit".
pub const INFERRED: f64 = 0.0;
pub const DTYPE: Argument = Argument::dtype("dtype", &[Source::DType(0)]).or(INFERRED);
pub const FLOAT_DTYPE: Argument = DTYPE.or(DType::F32.code() as f64);
/// 99 for c order, or 102 for f order.
pub const ORDER: Argument = Argument::int("order", &[Source::Int(0)]).or(b'c' as f64);

/// A result's dtype, which must be numeric or bool.
pub fn dtype_or(request: &Request, argument: &Argument, inferred: DType) -> Result<DType> {
    let dtype = match request.int(argument)? {
        0 => inferred,
        code => DType::from_code(code)?,
    };
    DTypes::VALUES.check("the result", dtype)?;
    Ok(dtype)
}

fn order_of(code: i64) -> Option<Order> {
    [(b'c', Order::C), (b'f', Order::F)]
        .into_iter()
        .find_map(|(letter, order)| (code == i64::from(letter)).then_some(order))
}

pub fn order(request: &Request) -> Result<Order> {
    let code = request.int(&ORDER)?;
    order_of(code).ok_or_else(|| error!("the order is {code}; it must be 99 for c or 102 for f"))
}

/// The order that libnd4j lets a list of lengths open with, as -99 or -102.
pub fn leading_order(request: &Request) -> Result<Option<Order>> {
    Ok(order_of(request.int(&ORDER)?.saturating_neg()))
}

/// The integers in one of the first five inputs, which has at most one for each axis.
pub fn input_list(request: &Request, input: usize, name: &'static str) -> Result<SmallVec<[i64; 6]>> {
    const INPUTS: &[Source] =
        &[Source::Input(0), Source::Input(1), Source::Input(2), Source::Input(3), Source::Input(4)];
    request.axis_list(&Argument::ints(name, &INPUTS[input..=input]))
}

/// The option that an argument numbers.
pub fn choice<T: Copy>(request: &Request, argument: &Argument, options: &[T]) -> Result<T> {
    let number = request.int(argument)?;
    let option = usize::try_from(number).ok().and_then(|number| options.get(number));
    option.copied().ok_or_else(|| error!("{} is {number}; it must be from 0 to {}", argument.name, options.len() - 1))
}

pub fn length(name: &str, value: i64) -> Result<usize> {
    value.try_into().map_err(|_| error!("{name} is {value}; it must not be negative"))
}

pub fn bounded(request: &Request, argument: &Argument, range: RangeInclusive<usize>) -> Result<usize> {
    let (name, value) = (argument.name, request.int(argument)?);
    let within = usize::try_from(value).ok().filter(|value| range.contains(value));
    within.ok_or_else(|| error!("{name} is {value}; it must be from {} to {}", range.start(), range.end()))
}

pub fn lengths(name: &str, values: &[i64]) -> Result<Dims> {
    ensure!(values.iter().all(|&value| value >= 0), "{name} is {values:?}; no entry may be negative");
    Ok(values.iter().map(|&value| value as usize).collect())
}

pub fn dims(request: &Request, argument: &Argument) -> Result<Dims> {
    lengths(argument.name, &request.axis_list(argument)?)
}

/// The lengths in an input of shape `[axes, 2]`: what comes before, and what after, on each axis.
pub fn margins(request: &Request, input: usize, name: &'static str, axes: usize) -> Result<Vec<[usize; 2]>> {
    let ty = request.input(input);
    ensure!(
        ty.has_dims(&[axes, 2]) || axes < 2 && ty.len() == 2 * axes,
        "input {input} ({name}) has shape {:?}; it must be [{axes}, 2]",
        ty.dims()
    );
    let margin = |value: Scalar| {
        let margin = value.to_integer().and_then(|value| usize::try_from(value).ok());
        margin.ok_or_else(|| error!("{name} has the entry {value}; each must be an integer from 0 to 2^63 - 1"))
    };
    let flat = request.values(input)?.scalars().map(margin).collect::<Result<Dims>>()?;
    Ok(flat.as_chunks().0.to_vec())
}

/// Where a new axis goes among `dims`, and the dimensions with it.
pub fn with_new_axis(dims: &[usize], axis: i64, len: usize) -> Result<(usize, Dims)> {
    let (axis, mut dims) = (resolve_axis(axis, dims.len() + 1)?, Dims::from_slice(dims));
    dims.insert(axis, len);
    Ok((axis, dims))
}

/// The listed axes of the first input, or all of them if none is listed.
#[inline]
pub fn axes_of(request: &Request, list: &Argument) -> Result<Axes> {
    Axes::parse(request.axis_list(list)?, request.input(0).rank())
}

/// A result's dtype, which must be among those allowed.
pub fn dtype_among(request: &Request, argument: &Argument, allowed: DTypes) -> Result<DType> {
    let dtype = request.dtype(argument)?;
    allowed.check("the result", dtype)?;
    Ok(dtype)
}
