//! Chooses where each step's results lie. A convolution is quickest with contiguous channels, so its result has them,
//! whatever the order of its axes, and the steps after it keep them so.

use crate::array::{ArrayType, Dims, Layout, Order};
use crate::error::Result;
use crate::graph::value::Value;
use crate::ops::custom::{Nature, Op, Output};

/// `buffers` are those of the earlier steps.
pub fn choose_layout(op: &Op, inputs: &[Value], output: &Output, buffers: &[ArrayType]) -> Result<Layout> {
    let dims = output.dims();
    let passes_on = |input: &Value| {
        input.rank() == dims.len()
            && input.buffer().is_some_and(|buffer| !buffers[buffer].is_dense())
            && with_contiguous_channels(input.dims()).is_ok_and(|layout| layout.matches(input))
    };
    // A random op's stream follows memory order, and a product wants its last axis contiguous.
    let follows = op.nature == Nature::Plain && inputs.iter().any(passes_on);
    if output.prefers_contiguous_channels || follows {
        with_contiguous_channels(dims)
    } else {
        Layout::dense(dims, output.order)
    }
}

/// The channels are axis 1.
fn with_contiguous_channels(dims: &[usize]) -> Result<Layout> {
    let &[batch, channels, ref spatial @ ..] = dims else { return Layout::dense(dims, Order::C) };
    let in_memory: Dims = [batch].into_iter().chain(spatial.iter().copied()).chain([channels]).collect();
    Ok(Layout::dense(&in_memory, Order::C)?.pick([0, dims.len() - 1].into_iter().chain(1..dims.len() - 1)))
}
