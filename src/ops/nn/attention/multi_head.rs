//! Attention by several heads, each on projections of its own.

use super::{MASK, RETURN_WEIGHTS, SCALED, attention, check_mask};
use crate::array::{View, ViewMut};
use crate::engine::{self, Attention, Packed, Workspace};
use crate::error::Result;
use crate::kernels::gemm::Scaling;
use crate::ops::checks::{check_gradient, check_shapes, dims_of};
use crate::ops::custom::{Call, Cost, Listing, Op, Operator, Outputs, Request};
use crate::ops::operands::floats;
use crate::ops::results::{real_like, result_like};
use crate::ops::views::{expanded, transposed};

pub const OPS: &[Op] = &[
    Op::new(
        "multi_head_dot_product_attention",
        "dot_product_attention on each head's projections of operands that are [batch, features, time]. The first \
         three weights are [heads, projected features, features]; the output weights have a row for each projected \
         value feature of each head.",
        &MultiHead,
    )
    .cost(Cost::Quadratic)
    .inputs(&[
        floats("queries"),
        floats("keys"),
        floats("values"),
        floats("query_weights"),
        floats("key_weights"),
        floats("value_weights"),
        floats("output_weights"),
        MASK,
    ])
    .outputs(&[floats("z"), floats("weights").optional()])
    .arguments(&[SCALED, RETURN_WEIGHTS])
    .listed(Listing { outputs: Some(-1), ..Listing::ints(2) }),
    Op::new("multi_head_dot_product_attention_bp", "The gradients of multi_head_dot_product_attention.", &Gradient)
        .cost(Cost::Quadratic)
        .inputs(&[
            floats("queries"),
            floats("keys"),
            floats("values"),
            floats("query_weights"),
            floats("key_weights"),
            floats("value_weights"),
            floats("output_weights"),
            floats("dz"),
            MASK,
        ])
        .outputs(&[
            floats("dqueries"),
            floats("dkeys"),
            floats("dvalues"),
            floats("dquery_weights"),
            floats("dkey_weights"),
            floats("dvalue_weights"),
            floats("doutput_weights"),
        ])
        .arguments(&[SCALED])
        .listed(Listing::ints(1)),
];

/// The shapes of the result and of the weights.
fn result_dims(request: &Request, mask: usize) -> Result<([usize; 3], [usize; 4])> {
    let [batch, query_features, queries] = dims_of("queries", request.input(0))?;
    let ([_, key_features, keys], [_, value_features, _]) =
        (dims_of("keys", request.input(1))?, dims_of("values", request.input(2))?);
    let ([heads, width, _], [_, value_width, _]) =
        (dims_of("query_weights", request.input(3))?, dims_of("value_weights", request.input(5))?);
    let [_, outputs] = dims_of("output_weights", request.input(6))?;
    let shapes: [(_, &[usize]); 6] = [
        ("keys", &[batch, key_features, keys]),
        ("values", &[batch, value_features, keys]),
        ("query_weights", &[heads, width, query_features]),
        ("key_weights", &[heads, width, key_features]),
        ("value_weights", &[heads, value_width, value_features]),
        ("output_weights", &[heads.saturating_mul(value_width), outputs]),
    ];
    check_shapes(request, 1, &shapes)?;
    check_mask(request, mask)?;
    Ok(([batch, outputs, queries], [batch, heads, keys, queries]))
}

/// A dense `[batch, time, heads, features]` array with its heads before time, as attention takes it.
fn by_head<'a, Access>(array: &View<'a, Access>) -> View<'a, Access> {
    array.swap_axes(1, 2)
}

/// A dense array with axis `axis` merged into the one before.
fn merged<'a, Access>(array: &View<'a, Access>, axis: usize) -> View<'a, Access> {
    let mut dims = array.dims().to_vec();
    dims[axis - 1] *= dims.remove(axis);
    array.reshape(&dims).expect("the array is dense")
}

/// A dense `[batch, time, heads, features]` array with a row for each step of each example.
fn rows<'a, Access>(array: &View<'a, Access>) -> View<'a, Access> {
    merged(&merged(array, 3), 1)
}

/// Multiplies each example, which is `[time, features]`, by one matrix.
fn multiply_each(work: &Workspace, x: &View, matrix: &View, z: &ViewMut) -> Result {
    let (gemm, &[batch, steps, _]) = (work.gemm(), x.dims()) else { unreachable!("sequences have rank 3") };
    if steps == 1 {
        return engine::matmul(&gemm, &x.index(1, 0), matrix, None, &z.index(1, 0), Scaling::sum(0));
    }
    let packed = (batch > 1 && z.strides()[2] == 1).then(|| Packed::new(&gemm, matrix)).transpose()?;
    engine::matmul(&gemm, x, matrix, packed.as_ref(), z, Scaling::sum(0))
}

/// Projects the operands and attends. The heads' results are `[batch, time, heads, features]`.
fn attend<'a>(
    work: &'a Workspace,
    call: &Call<'a>,
    mask: usize,
    weights: Option<&ViewMut>,
) -> Result<(Attention<'a>, ViewMut<'a>)> {
    let project = |operand: usize| -> Result<View> {
        let (x, weights) = (transposed(&call.inputs[operand]), work.dense(&call.inputs[operand + 3])?);
        let projected = work.blank(&[x.dims()[0], x.dims()[1], weights.dims()[0], weights.dims()[1]])?;
        multiply_each(work, &x, &transposed(&merged(&weights, 1)), &merged(&projected, 3))?;
        Ok(by_head(projected.as_input()))
    };
    let attention = attention(work, [project(0)?, project(1)?, project(2)?], call, mask)?;
    let (queries, values) = (attention.queries.dims(), attention.values.dims());
    let results = work.blank(&[queries[0], queries[2], queries[1], values[3]])?;
    attention.run(&by_head(&results), weights)?;
    Ok((attention, results))
}

struct MultiHead;

impl Operator for MultiHead {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (dims, weights) = result_dims(request, 7)?;
        outputs.push(result_like(request.input(2), &dims)?);
        if request.flag(&RETURN_WEIGHTS)? {
            outputs.push(result_like(request.input(2), &weights)?);
        }
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let work = Workspace::for_floats(&call.inputs[..7]);
        let (_, results) = attend(&work, call, 7, call.outputs.get(1).map(transposed).as_ref())?;
        multiply_each(&work, &merged(results.as_input(), 3), &call.inputs[6], &transposed(&call.outputs[0]))
    }
}

struct Gradient;

impl Operator for Gradient {
    /// The shape of the result.
    type Plan = [usize; 3];

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<[usize; 3]> {
        let (dims, _) = result_dims(request, 8)?;
        check_gradient(request, 7, &dims)?;
        outputs.extend((0..7).map(|input| real_like(request.input(input))));
        Ok(dims)
    }

    fn run(&self, dims: &[usize; 3], call: &Call) -> Result {
        let work = Workspace::for_floats(&call.inputs[..8]);
        let multiply = |a: &View, b: &View, c: &ViewMut| engine::matmul(&work.gemm(), a, b, None, c, Scaling::sum(0));
        let (attention, results) = attend(&work, call, 8, None)?;
        let dz = merged(&work.dense(&transposed(&expanded(&call.inputs[7], dims)?))?, 1);
        multiply(&transposed(&rows(results.as_input())), &dz, &call.outputs[6])?;
        let dresults = results;
        multiply(&dz, &transposed(&call.inputs[6]), &rows(&dresults))?;

        let [dqueries, dkeys, dvalues] =
            [&attention.queries, &attention.keys, &attention.values].map(|own| work.blank(by_head(own).dims()));
        let dprojections = [dqueries?, dkeys?, dvalues?];
        attention.gradients(&by_head(dresults.as_input()), dprojections.each_ref().map(by_head).each_ref())?;
        for (operand, dprojected) in dprojections.iter().map(View::as_input).enumerate() {
            let x = merged(&work.dense(&transposed(&call.inputs[operand]))?, 1);
            let weights = merged(&work.dense(&call.inputs[operand + 3])?, 1);
            multiply_each(&work, &merged(dprojected, 3), &weights, &transposed(&call.outputs[operand]))?;
            engine::write_as(&call.outputs[operand + 3], weights.dims(), |dweights| {
                multiply(&transposed(&rows(dprojected)), &x, dweights)
            })?;
        }
        Ok(())
    }
}
