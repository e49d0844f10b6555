//! Ops that describe an array, or compute on shapes.

mod hash;
mod measure;
mod print;
mod shapes;

use crate::array::{DType::*, DTypes};
use crate::ops::custom::{Op, Operand};

pub const OPS: &[&[Op]] = &[hash::OPS, measure::OPS, print::OPS, shapes::OPS];

/// An input that may hold strings too.
const ANY_X: Operand = Operand::new(
    "x",
    DTypes::of(&[Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64, Utf8, Utf16, Utf32]),
);
