//! Ops that describe an array, or compute on shapes.

mod hash;
mod measure;
mod print;
mod shapes;

use super::operands::anything;
use crate::ops::custom::{Op, Operand};

pub const OPS: &[&[Op]] = &[hash::OPS, measure::OPS, print::OPS, shapes::OPS];

const ANY_X: Operand = anything("x");
