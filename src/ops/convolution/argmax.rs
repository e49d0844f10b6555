//! Max pooling that also says where each maximum is.

use super::sliding::{CHANNELS_LAST, Geometry, Sliding, window_arguments};
use crate::array::{Array, DType, DTypes, Order};
use crate::engine::{self, Workspace, window, window::Pooling};
use crate::error::Result;
use crate::kernels::window::Channelwise;
use crate::ops::arguments::{DTYPE, dtype_or};
use crate::ops::custom::{Argument, Call, Cost, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::dtypes::holding;
use crate::ops::operands::{integers, values};

const COUNTS_BATCH: Argument = Argument::flag("counts_batch", &[Source::Bool(0)]);
const TAKES_LAST: Argument = Argument::flag("takes_last", &[Source::Bool(1)]);
const SLIDING: Sliding = Sliding {
    axes: 2,
    arguments: window_arguments!("height", "width"; Argument::int("kernel", &[]);
        Argument { sources: &[Source::Int(10)], ..CHANNELS_LAST }, DTYPE, COUNTS_BATCH, TAKES_LAST),
};

pub const OPS: &[Op] = &[Op::new(
    "max_pool_with_argmax",
    "maxpool2d, and the position of each window's first maximum, or with takes_last its last. Positions count in c \
     order through one image of x, or with counts_batch through all of x. A window wholly in the padding has -1.",
    &MaxWithPositions,
)
.cost(Cost::Quadratic)
.inputs(&[values("x")])
.outputs(&[values("z"), integers("positions")])
.arguments(SLIDING.arguments)
.listed(Listing::ints(9))];

struct MaxWithPositions;

impl Operator for MaxWithPositions {
    type Plan = Geometry;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Geometry> {
        let geometry = SLIDING.geometry(request, SLIDING.acausal_padding(request)?, None, None)?;
        let (x, position_dtype) = (request.input(0), dtype_or(request, &DTYPE, DType::I64)?);
        DTypes::INTEGERS.check("the positions", position_dtype)?;
        let dims = geometry.output_dims(geometry.channels(x));
        outputs.extend([x.dtype, position_dtype].map(|dtype| Output::new(dtype, dims.clone(), x.order())));
        Ok(geometry)
    }

    fn run(&self, geometry: &Geometry, call: &Call) -> Result {
        let (x, positions, request) = (&call.inputs[0], &call.outputs[1], call.request());
        let period = (x.len() / if request.flag(&COUNTS_BATCH)? { 1 } else { x.dims()[0] }).max(1);
        ensure!(
            period - 1 <= holding(positions.dtype),
            "positions run up to {}, which the output's dtype {} cannot hold",
            period - 1,
            positions.dtype
        );

        // In c order, an element's place in memory is its position.
        let work = Workspace::new(Channelwise::max(x.dtype).dtype);
        let x = geometry.images(&work.dense(x)?);
        let mut found = Array::recycled(DType::I64, positions.dims(), Order::C)?;
        let takes_last = request.flag(&TAKES_LAST)?;
        window::max_positions(&geometry.window, &x, period, takes_last, &geometry.images(&found.view_mut()))?;
        window::pool(Pooling::Max, work.dtype, &geometry.window, &x, &geometry.images(&call.outputs[0]))?;
        engine::copy(&found.view(), positions)
    }
}
