//! Attention on queries, keys and values as they are given.

use super::{MASK, RETURN_WEIGHTS, SCALED, attention, check_mask};
use crate::array::Dims;
use crate::engine::Workspace;
use crate::error::Result;
use crate::ops::checks::{check_gradient, check_shapes};
use crate::ops::custom::{Call, Cost, Listing, Op, Operator, Outputs, Request};
use crate::ops::operands::floats;
use crate::ops::results::{real_like, result_like};
use crate::ops::views::{expanded, transposed};

pub const OPS: &[Op] = &[
    Op::new(
        "dot_product_attention",
        "For each query, the mean of the values under the softmax of its dot products with the keys. Each operand is \
         [batch, features, time] or [batch, heads, features, time]. If scaled, the products are divided by the root \
         of the number of features. The mask is [batch, keys], and 0 for a key to skip. The weights have a row for \
         each key.",
        &Plain,
    )
    .cost(Cost::Quadratic)
    .inputs(&[floats("queries"), floats("keys"), floats("values"), MASK])
    .outputs(&[floats("z"), floats("weights").optional()])
    .arguments(&[SCALED, RETURN_WEIGHTS])
    .listed(Listing { outputs: Some(-1), ..Listing::ints(2) }),
    Op::new("dot_product_attention_bp", "The gradients of dot_product_attention.", &PlainGradient)
        .cost(Cost::Quadratic)
        .inputs(&[floats("queries"), floats("keys"), floats("values"), floats("dz"), MASK])
        .outputs(&[floats("dqueries"), floats("dkeys"), floats("dvalues")])
        .arguments(&[SCALED])
        .listed(Listing::ints(1)),
];

/// The shapes of the result and of the weights.
fn result_dims(request: &Request, mask: usize) -> Result<[Dims; 2]> {
    let [queries, keys, values] = [0, 1, 2].map(|input| request.input(input).dims());
    ensure!(
        matches!(queries.len(), 3 | 4) && keys.len() == queries.len() && values.len() == queries.len(),
        "the queries have shape {queries:?}, the keys {keys:?} and the values {values:?}; all must have rank 3, or all 4"
    );
    let axis = queries.len() - 2;
    let shape = |rows: usize, cols: usize| queries[..axis].iter().copied().chain([rows, cols]).collect::<Dims>();
    let (query_count, key_count) = (queries[axis + 1], keys[axis + 1]);
    check_shapes(
        request,
        1,
        &[("keys", &shape(queries[axis], key_count)), ("values", &shape(values[axis], key_count))],
    )?;
    check_mask(request, mask)?;
    Ok([shape(values[axis], query_count), shape(key_count, query_count)])
}

struct Plain;

impl Operator for Plain {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        for dims in &result_dims(request, 3)?[..=request.flag(&RETURN_WEIGHTS)?.into()] {
            outputs.push(result_like(request.input(2), dims)?);
        }
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let work = Workspace::for_floats(&call.inputs[..3]);
        let attention = attention(&work, [0, 1, 2].map(|input| transposed(&call.inputs[input])), call, 3)?;
        attention.run(&transposed(&call.outputs[0]), call.outputs.get(1).map(transposed).as_ref())
    }
}

struct PlainGradient;

impl Operator for PlainGradient {
    /// The shape of the result.
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        let [dims, _] = result_dims(request, 4)?;
        check_gradient(request, 3, &dims)?;
        outputs.extend([0, 1, 2].map(|input| real_like(request.input(input))));
        Ok(dims)
    }

    fn run(&self, dims: &Dims, call: &Call) -> Result {
        let work = Workspace::for_floats(&call.inputs[..4]);
        let attention = attention(&work, [0, 1, 2].map(|input| transposed(&call.inputs[input])), call, 4)?;
        let gradients = [0, 1, 2].map(|output| transposed(&call.outputs[output]));
        attention.gradients(&transposed(&expanded(&call.inputs[3], dims)?), gradients.each_ref())
    }
}
