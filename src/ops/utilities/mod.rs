//! libnd4j's array functions that have an entry point each.

mod combine;
mod inspect;
mod ravel;
mod rows;
mod scatter;
mod tads;
pub mod threshold;

pub use combine::{accumulate, average};
pub use inspect::{Statistics, inspect};
pub use ravel::{ravel, unravel};
pub use rows::{pull_rows, shuffle, tear};
pub use scatter::scatter_update;
pub use tads::Tads;

use crate::array::{DType, View, ViewMut};
use crate::error::Result;
use crate::ops::custom::{self, Arguments, Call, Mode, registry};
use half::{bf16, f16};

/// The `concat` op.
pub fn concat(parts: &[View], axis: i64, z: ViewMut) -> Result {
    let arguments = &Arguments { ints: vec![axis].into(), ..Arguments::default() };
    let call = Call {
        inputs: parts,
        outputs: &[z],
        output_buffers: &[None],
        arguments,
        mode: Mode::default(),
        epilogue: None,
    };
    custom::execute(registry::find(custom::hash(b"concat"))?, &call)
}

/// The result of one arithmetic step in a float dtype, from its result in `f64`.
pub(super) fn rounded(value: f64, dtype: DType) -> f64 {
    match dtype {
        DType::F16 => f16::from_f32(value as f32).into(),
        DType::BF16 => bf16::from_f32(value as f32).into(),
        DType::F32 => (value as f32).into(),
        _ => value,
    }
}
