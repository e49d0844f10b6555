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

use crate::array::{View, ViewMut};
use crate::error::Result;
use crate::ops::custom::{self, Arguments, Call, Mode, registry};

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
