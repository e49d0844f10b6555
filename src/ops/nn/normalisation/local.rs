//! Local response normalisation: each element against its neighbours along the last axis.

use crate::array::{Array, DType, Order, View, ViewMut};
use crate::engine::window::{self, Pooling, Slide};
use crate::engine::{pool, read_as, write_as};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::arguments::length;
use crate::ops::checks::check_gradient;
use crate::ops::convolution::summing_dtype;
use crate::ops::custom::{Argument, Call, Cost, Listing, Op, Operator, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::SQUARE;
use crate::ops::mapping::{apply, working_dtype};
use crate::ops::operands::{floats, values};
use crate::ops::results::real_like;
use crate::ops::views::expanded;

const RADIUS: Argument = Argument::int("radius", &[Source::Int(0)]).or(5.0);
const BIAS: Argument = Argument::float("bias", &[Source::Float(0)]).or(1.0);
const ALPHA: Argument = Argument::float("alpha", &[Source::Float(1)]).or(1.0);
const BETA: Argument = Argument::float("beta", &[Source::Float(2)]).or(0.5);
const ARGUMENTS: &[Argument] = &[RADIUS, BIAS, ALPHA, BETA];
const LISTING: Listing = Listing { in_place: true, floats: 3, ..Listing::ints(1) };

/// Elements taken at a time, so that all the steps but the first and last stay in the cache.
const SLAB: usize = 8192;

pub const OPS: &[Op] = &[
    Op::new(
        "lrn",
        "x / (bias + alpha·s)^beta, where s sums the squares within the radius along the last axis.",
        &Response { is_gradient: false },
    )
    .cost(Cost::Quadratic)
    .synonyms(&["local_response_normalization"])
    .inputs(&[values("x")])
    .outputs(&[floats("z")])
    .arguments(ARGUMENTS)
    .listed(LISTING),
    Op::new("lrn_bp", "The gradient of lrn.", &Response { is_gradient: true })
        .cost(Cost::Quadratic)
        .inputs(&[values("x"), values("dz")])
        .outputs(&[floats("dx")])
        .arguments(ARGUMENTS)
        .listed(LISTING),
];

formulas! {
    DAMP: reals, Polynomial = |x, squares; bias, alpha, beta| x * squares.mul_add(alpha, bias).pow(-beta);
    /// What passes straight back to an element, and what it passes to each neighbour.
    SHARES: reals, Polynomial -> 2 = |x, dz, squares; bias, alpha, beta| {
        let base = squares.mul_add(alpha, bias);
        let own = dz * base.pow(-beta);
        [own, -2.0 * alpha * beta * own * x / base]
    };
    SLOPE: reals = |x, own, from_neighbours| x.mul_add(from_neighbours, own);
}

struct Response {
    is_gradient: bool,
}

struct Plan {
    slide: Slide,
    constants: [f64; 3],
}

impl Operator for Response {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let x = request.input(0);
        let Some(&channels) = x.dims().last() else { bail!("x has shape []; it must have an axis of channels") };
        if self.is_gradient {
            check_gradient(request, 1, x.dims())?;
        }
        let radius = length(RADIUS.name, request.int(&RADIUS)?)?.min(channels.saturating_sub(1));
        outputs.push(real_like(x));
        Ok(Plan {
            slide: Slide { size: 2 * radius + 1, before: radius as isize, ..Slide::ONE_BY_ONE },
            constants: [request.float(&BIAS)?, request.float(&ALPHA)?, request.float(&BETA)?],
        })
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let (x, output) = (&call.inputs[0], &call.outputs[0]);
        let channels = x.dims()[x.rank() - 1];
        // Each line is an image with one axis and one channel.
        let dims = [x.len() / channels, channels, 1];
        write_as(output, &dims, |output| {
            read_as(x, &dims, |lines| {
                if !self.is_gradient {
                    return plan.run(lines, None, output);
                }
                read_as(&expanded(&call.inputs[1], x.dims())?, &dims, |dz| plan.run(lines, Some(dz), output))
            })
        })
    }
}

impl Plan {
    fn run(&self, x: &View, dz: Option<&View>, output: &ViewMut) -> Result {
        let (lines, channels) = (x.dims()[0], x.dims()[1]);
        let dtype = summing_dtype(working_dtype(&[x, dz.unwrap_or(x), output.as_input()]), self.slide.size);
        let (step, constants) = ((SLAB / channels).clamp(1, lines), &self.constants);
        pool::for_each(lines.div_ceil(step), x.len() * 2, |slabs| {
            let mut rooms = Array::recycled(dtype, &[3, step, channels, 1], Order::C)?;
            for slab in slabs.map(|slab| slab * step..lines.min((slab + 1) * step)) {
                let rooms = rooms.view_mut().narrow(1, 0..slab.len());
                let [terms, sums, own] = &[0, 1, 2].map(|room| rooms.index(0, room));
                let (x, output) = (&x.narrow(0, slab.clone()), &output.narrow(0, slab.clone()));
                apply(SQUARE, &[], &[x], &[terms])?;
                self.add_neighbours(dtype, terms, sums)?;
                let Some(dz) = dz else {
                    apply(DAMP, constants, &[x, sums.as_input()], &[output])?;
                    continue;
                };
                apply(SHARES, constants, &[x, &dz.narrow(0, slab), sums.as_input()], &[own, terms])?;
                self.add_neighbours(dtype, terms, sums)?;
                apply(SLOPE, &[], &[x, own.as_input(), sums.as_input()], &[output])?;
            }
            Ok(())
        })
    }

    fn add_neighbours(&self, dtype: DType, terms: &ViewMut, sums: &ViewMut) -> Result {
        window::pool(Pooling::Mean { divisor: Some(1.0) }, dtype, &[self.slide], terms.as_input(), sums)
    }
}
