//! What `run` sees.

use super::{Arguments, Request};
use crate::array::{Buffer, View, ViewMut};
use crate::engine::Epilogue;
use crate::kernels::random::Randomness;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub inputs: &'a [View<'a>],
    pub outputs: &'a [ViewMut<'a>],
    /// The buffer behind each output that has one.
    pub output_buffers: &'a [Option<&'a Buffer>],
    pub arguments: &'a Arguments<'a>,
    pub mode: Mode,
    /// Only a blockwise op is given one.
    pub epilogue: Option<&'a Epilogue<'a>>,
}

/// How the entry point treats the caller's outputs, and where it has a random op draw from.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// An output needs only the right length.
    pub any_shape: bool,
    /// An output that the op reads counts as zeros, unless it is also an input.
    pub zeroed: bool,
    pub randomness: Randomness,
}

impl<'a> Call<'a> {
    /// For reading arguments that do not affect the plan.
    #[inline]
    pub fn request(&self) -> Request<'a> {
        Request::eager(self.inputs, self.arguments)
    }

    /// The buffer of an output declared to grow.
    pub fn growing(&self, output: usize) -> &'a Buffer {
        self.output_buffers[output].expect("outputs that grow are checked to have a buffer")
    }
}
