//! Keeps a band of diagonals, and zeroes the rest.

use super::matrix_dims;
use crate::array::Array;
use crate::kernels::Params;
use crate::ops::checks::check_gradient;
use crate::ops::elementwise::arithmetic::BITS_AND;
use crate::ops::operands::{floats, integers};
use crate::ops::reduce::totals::SUM;
use crate::ops::shape::prelude::*;
use std::ops::RangeInclusive;

const DIAGONAL: Argument = Argument::int("diagonal", &[Source::Int(0)]).or(0.0);
const BELOW: Argument = Argument::int("below", &[Source::Input(1), Source::Int(0)]);
const ABOVE: Argument = Argument::int("above", &[Source::Input(2), Source::Int(1)]);

pub const OPS: &[Op] = &[
    Op::new("triu", "Each matrix with zeros below a diagonal. A vector stands for every row of a square one.", &Upper)
        .inputs(&[X])
        .outputs(LIKE_X)
        .arguments(&[DIAGONAL])
        .overlap_safe(),
    Op::new("triu_bp", "The gradient of triu.", &UpperGradient)
        .inputs(&[floats("x"), floats("dz")])
        .outputs(&[floats("dx")])
        .arguments(&[DIAGONAL])
        .overlap_safe(),
    Op::new(
        "matrix_band_part",
        "Each matrix with zeros outside so many diagonals below and above the main one. A negative number keeps all.",
        &Band,
    )
    .synonyms(&["band_part"])
    .inputs(&[X, integers("below").optional(), integers("above").optional()])
    .outputs(LIKE_X)
    .arguments(&[BELOW, ABOVE])
    .overlap_safe()
    .listed(Listing::IN_PLACE),
];

/// Broadcasts x into z, with zeros on all but these diagonals, which are numbered upwards from the main one.
fn keep(x: &View, diagonals: RangeInclusive<i64>, z: &ViewMut) -> Result {
    if x.dtype != z.dtype {
        return keep(&engine::duplicate(x, z.dtype, z.order())?.view(), diagonals, z);
    }
    let bits = [DType::U8, DType::U16, DType::U32, DType::U64][z.dtype.size().ilog2() as usize];
    let [rows, columns] = matrix_dims(z)?;
    let mut by_diagonal = Array::zeros(bits, &[rows + columns - 1], Order::C)?;
    let place = |diagonal: i64, extra: usize| {
        diagonal.saturating_add((rows - 1 + extra) as i64).clamp(0, (rows + columns - 1) as i64)
    };
    let kept = place(*diagonals.start(), 0) as usize..place(*diagonals.end(), 1) as usize;
    engine::fill(Scalar::Unsigned(u64::MAX), &by_diagonal.view_mut().narrow(0, kept))?;
    let mask = by_diagonal.view().windows(columns)?.reverse(Axes::one(0));
    engine::map(&(BITS_AND.kernel)(bits), &Params::NONE, &[&x.reinterpret(bits), &mask], &[&z.reinterpret(bits)])
}

fn upper_diagonals(call: &Call) -> Result<RangeInclusive<i64>> {
    Ok(call.request().int(&DIAGONAL)?..=i64::MAX)
}

fn upper_output(request: &Request) -> Result<Output> {
    let x = request.input(0);
    ensure!(x.rank() > 0, "x has rank 0; it must have at least 1 axis");
    checked_output(x.dtype, x.dims().repeat(if x.rank() == 1 { 2 } else { 1 }).into(), x.order())
}

struct Upper;

impl Operator for Upper {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(upper_output(request)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        keep(&call.inputs[0], upper_diagonals(call)?, &call.outputs[0])
    }
}

struct UpperGradient;

impl Operator for UpperGradient {
    type Plan = Output;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Output> {
        let upper = upper_output(request)?;
        check_gradient(request, 1, upper.dims())?;
        outputs.push(like_x(request));
        Ok(upper)
    }

    fn run(&self, upper: &Output, call: &Call) -> Result {
        let (gradient, dx) = (expanded(&call.inputs[1], upper.dims())?, &call.outputs[0]);
        if dx.rank() > 1 {
            return keep(&gradient, upper_diagonals(call)?, dx);
        }
        let mut kept = Array::zeros(gradient.dtype, upper.dims(), Order::C)?;
        keep(&gradient, upper_diagonals(call)?, &kept.view_mut())?;
        SUM.run(&[&kept.view()], Axes::one(0), &[], dx)
    }
}

struct Band;

impl Operator for Band {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        matrix_dims(request.input(0))?;
        outputs.push(like_x(request));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let reach = |side| call.request().int(side).map(|count| if count < 0 { i64::MAX } else { count });
        keep(&call.inputs[0], -reach(&BELOW)?..=reach(&ABOVE)?, &call.outputs[0])
    }
}
