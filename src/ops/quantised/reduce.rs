//! Sums and means of codes.

use super::affine::{Affine, UNARY_Z, X, code_dtype, codes, joined};
use crate::array::{Axes, Scalar};
use crate::engine::fill;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::arguments::{DTYPE, axes_of};
use crate::ops::custom::{Argument, Call, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::reduce::Reducer;
use crate::ops::reduce::totals::SUM;
use crate::ops::results::reduced_dims;

const AXES: Argument = Argument::ints("axes", &[Source::Int(0)]);
const KEEP_DIMS: Argument = Argument::flag("keep_dims", &[Source::Bool(0)]);

formulas! {
    CENTRED: doubles = |x; _scale, offset| x - offset;
    OF_SUM: doubles = |sum; _count, x_scale, _x_offset, z_scale, z_offset| (sum * x_scale / z_scale + z_offset).round();
    OF_MEAN: doubles = |sum; count, x_scale, _x_offset, z_scale, z_offset|
        (sum * x_scale / (z_scale * count) + z_offset).round();
}

pub const OPS: &[Op] = &[
    Total(SUM.of(CENTRED).then(OF_SUM)).op("quantized_reduce_sum", "The sum along the axes, in codes."),
    Total(SUM.of(CENTRED).then(OF_MEAN))
        .op("quantized_reduce_mean", "The mean along the axes, in codes; zero if there are no elements."),
];

struct Total(Reducer);

impl Total {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .inputs(const { &[codes("x")] })
            .outputs(const { &[codes("z")] })
            .arguments(joined!(X, UNARY_Z, [AXES, KEEP_DIMS, DTYPE]))
            .overlap_safe()
    }
}

impl Operator for Total {
    type Plan = (Axes, Affine, Affine);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (x, axes) = (request.input(0), axes_of(request, &AXES)?);
        let dtype = code_dtype(request, x.dtype)?;
        outputs.push(Output::new(dtype, reduced_dims(x.dims(), axes, request.flag(&KEEP_DIMS)?), x.order()));
        Ok((axes, Affine::read(request, &X, x.dtype)?, Affine::read(request, &UNARY_Z, dtype)?))
    }

    fn run(&self, &(axes, from, to): &Self::Plan, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        if x.is_empty() {
            return fill(Scalar::Float(to.offset), z);
        }
        self.0.run(&[x], axes, &[from.scale, from.offset, to.scale, to.offset].map(Scalar::Float), z)
    }
}
