//! Ops that pass their inputs on unchanged.

use crate::engine;
use crate::error::Result;
use crate::ops::checks::check_dz;
use crate::ops::custom::{Call, Listing, Op, Operator, Outputs, Request};
use crate::ops::isolation::sparing_each;
use crate::ops::operands::{floats, values};
use crate::ops::results::{like_inputs, real_like};
use crate::ops::views::aligned;

pub const OPS: &[Op] = &[
    identity("identity", "x, unchanged.").synonyms(&["linear"]),
    identity("stop_gradient", "x, unchanged. It marks where a gradient ends.").synonyms(&["StopGradient"]),
    Op::new("identity_n", "Each array, unchanged.", &Pass(usize::MAX))
        .inputs(&[values("arrays").variadic()])
        .outputs(&[values("copies").variadic()])
        .overlap_safe()
        .listed(Listing { inputs: Some(1), outputs: Some(1), ..Listing::IN_PLACE }),
    Op::new("identity_bp", "The gradient of identity, which is dz.", &PassBack)
        .synonyms(&["LinearGrad"])
        .inputs(&[values("x"), floats("dz")])
        .outputs(&[floats("dx")])
        .overlap_safe()
        .listed(Listing::IN_PLACE),
];

const fn identity(name: &'static str, doc: &'static str) -> Op {
    let op = Op::new(name, doc, &Pass(1)).inputs(const { &[values("x")] }).outputs(const { &[values("z")] });
    op.overlap_safe().listed(Listing::IN_PLACE)
}

/// Copies up to this many inputs.
struct Pass(usize);

impl Operator for Pass {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        like_inputs(request, request.input_count().min(self.0), outputs)
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        sparing_each(call.inputs, call.outputs, engine::copy)
    }
}

struct PassBack;

impl Operator for PassBack {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(real_like(request.input(0)));
        check_dz(request.input(1), request.input(0).dims())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        engine::copy(&aligned(&call.inputs[1], call.inputs[0].dims()), &call.outputs[0])
    }
}
