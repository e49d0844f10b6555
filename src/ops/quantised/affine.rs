//! An operand's scale and offset: where a call gives them, and what they may be.

use crate::array::{DType, DTypes, View};
use crate::engine::indices::first_outside;
use crate::engine::to_vec;
use crate::error::Result;
use crate::ops::arguments::{DTYPE, dtype_or};
use crate::ops::custom::{Argument, Operand, Request};
use std::ops::RangeInclusive;

pub const CODES: DTypes = DTypes::of(&[DType::I8, DType::U8, DType::I16, DType::U16, DType::I32]);

pub const fn codes(name: &'static str) -> Operand {
    Operand::new(name, CODES)
}

/// A scale and an offset, which are neighbours in `tArgs`.
pub type Parameters = [Argument; 2];

/// The parameters of the operand that comes `$place` in turn.
macro_rules! parameters {
    ($prefix:literal, $place:literal) => {{
        use $crate::ops::custom::{Argument, Source};
        [
            Argument::float(concat!($prefix, "scale"), &[Source::Float(2 * $place)]).or(1.0),
            Argument::int(concat!($prefix, "offset"), &[Source::Float(2 * $place + 1)]).or(0.0),
        ]
    }};
}

/// Lists of arguments, end to end.
macro_rules! joined {
    ($($list:expr),+) => {
        const { &$crate::ops::quantised::affine::join::<{ 0 $(+ $list.len())+ }>(&[$($list.split_at(0).1),+]) }
    };
}

pub(super) use {joined, parameters};

pub const fn join<const N: usize>(mut lists: &[&[Argument]]) -> [Argument; N] {
    let (mut all, mut count) = ([DTYPE; N], 0);
    while let [list, rest @ ..] = lists {
        all.split_at_mut(count).1.split_at_mut(list.len()).0.copy_from_slice(list);
        (count, lists) = (count + list.len(), rest);
    }
    all
}

pub const X: Parameters = parameters!("x_", 0);
/// Of the result of an op with one quantised input, and with two.
pub const UNARY_Z: Parameters = parameters!("z_", 1);
pub const BINARY_Z: Parameters = parameters!("z_", 2);

#[derive(Clone, Copy)]
pub struct Affine {
    /// Rounded to `f32`.
    pub scale: f64,
    pub offset: f64,
}

impl Affine {
    pub const IDENTITY: Self = Self { scale: 1.0, offset: 0.0 };

    pub fn read(request: &Request, [scale, offset]: &Parameters, dtype: DType) -> Result<Self> {
        let (given, zero, range) = (request.float(scale)?, request.int(offset)?, range_of(dtype));
        ensure!(is_scale(given as f32), "{} is {given}; it must be positive and finite in float32", scale.name);
        ensure!(range.contains(&zero), "{} is {zero}; it must be a code of {dtype}, in {range:?}", offset.name);
        Ok(Self { scale: f64::from(given as f32), offset: zero as f64 })
    }

    pub fn params(self) -> [f64; 2] {
        [self.scale, self.offset]
    }
}

pub fn range_of(codes: DType) -> RangeInclusive<i64> {
    let count = 1 << (8 * codes.size());
    if codes.is_signed_integer() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
}

fn is_scale(scale: f32) -> bool {
    scale > 0.0 && scale.is_finite()
}

/// The scales in an array, in c order.
pub fn check_scales(name: &str, scales: &View) -> Result<Vec<f32>> {
    let rounded = to_vec::<f32>(scales)?;
    if let Some(at) = rounded.iter().position(|&scale| !is_scale(scale)) {
        let scale = to_vec::<f64>(&scales.element(at))?[0];
        bail!("{name} has the entry {scale}; each must be positive and finite in float32");
    }
    Ok(rounded)
}

/// The offsets in a vector, for codes of `dtype`.
pub fn check_offsets(name: &str, offsets: &View, dtype: DType) -> Result<Vec<i32>> {
    let range = range_of(dtype);
    if let Some(offset) = first_outside(offsets, *range.start()..range.end() + 1)? {
        bail!("{name} has the entry {offset}; each must be a code of {dtype}, in {range:?}");
    }
    to_vec(offsets)
}

/// The dtype of a result in codes.
pub fn code_dtype(request: &Request, inferred: DType) -> Result<DType> {
    let dtype = dtype_or(request, &DTYPE, inferred)?;
    CODES.check("the result", dtype)?;
    Ok(dtype)
}

/// Refuses an input that is not a vector with one element for each channel.
pub fn check_per_channel(request: &Request, input: usize, name: &str, channels: usize) -> Result {
    let dims = request.input(input).dims();
    ensure!(dims == [channels], "{name} has shape {dims:?}; it must be [{channels}], one for each channel");
    Ok(())
}
