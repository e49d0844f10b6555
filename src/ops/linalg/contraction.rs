//! The tensor product summed over pairs of axes, and its gradient.

use crate::array::{ArrayType, Axes, Dims, MAX_RANK, Order, View, ViewMut, resolve_axis};
use crate::engine;
use crate::error::Result;
use crate::kernels::gemm::{Gemm, Scaling};
use crate::ops::checks::check_dz;
use crate::ops::custom::{Argument, Call, Cost, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::indexing::scatter::counted;
use crate::ops::operands::{floats, numbers};
use crate::ops::results::{joined, like_inputs};

const AXES: Argument = Argument::ints("axes", &[Source::Int(0)]);
const LISTING: Listing = Listing { ints: -1, ..Listing::PLAIN };

pub const OPS: &[Op] = &[
    Op::new(
        "tensormmul",
        "The products of x and y, summed over pairs of axes. axes holds a count and x's axes, then a count and y's.",
        &Contract,
    )
    .cost(Cost::Matrix)
    .synonyms(&["tensordot"])
    .inputs(&[numbers("x"), numbers("y")])
    .outputs(&[numbers("z")])
    .arguments(&[AXES])
    .overlap_safe()
    .listed(LISTING),
    Op::new(
        "tensormmul_bp",
        "The gradients of tensormmul. A dz of one element stands for that value throughout.",
        &ContractGradient,
    )
    .cost(Cost::Matrix)
    .inputs(&[floats("x"), floats("y"), floats("dz")])
    .outputs(&[floats("dx"), floats("dy")])
    .arguments(&[AXES])
    .listed(LISTING),
];

/// One operand as a matrix, with a row for each place on the axes that it keeps.
struct Side {
    order: Dims,
    kept: Dims,
    summed: Dims,
}

impl Side {
    fn of(name: &str, array: &ArrayType, listed: &[i64]) -> Result<Self> {
        let axes = listed.iter().map(|&axis| resolve_axis(axis, array.rank())).collect::<Result<Dims>>()?;
        let kept = Axes::from_iter(axes.iter().copied()).others(array.rank());
        let order: Dims = kept.iter().chain(axes.iter().copied()).collect();
        ensure!(order.len() == array.rank(), "the axes of {name} are {listed:?}; none may be repeated");
        Ok(Self {
            order,
            kept: kept.select(array.dims()),
            summed: axes.iter().map(|&axis| array.dims()[axis]).collect(),
        })
    }

    /// Both sides, and the shape of their product.
    fn pair(request: &Request) -> Result<([Self; 2], Dims)> {
        let mut listed = request.list(&AXES)?;
        // Two counts and their axes are never more, and what follows them is ignored.
        listed.truncate(2 * (1 + MAX_RANK));
        let Some((x_axes, (y_axes, _))) = counted(&listed).and_then(|(first, rest)| Some((first, counted(rest)?)))
        else {
            bail!("axes is {listed:?}; it must hold a count and x's axes, then a count and y's")
        };
        let (x, y) = (Self::of("x", request.input(0), x_axes)?, Self::of("y", request.input(1), y_axes)?);
        ensure!(
            x.summed == y.summed,
            "the axes summed over have lengths {:?} in x and {:?} in y, which must be equal",
            x.summed,
            y.summed
        );
        let dims = joined(&x.kept, &y.kept)?;
        Ok(([x, y], dims))
    }

    fn dims(&self) -> [usize; 2] {
        [&self.kept, &self.summed].map(|dims| dims.iter().product())
    }

    fn read(&self, array: &View, read: impl FnOnce(&View) -> Result) -> Result {
        engine::read_as(&array.permute(&self.order), &self.dims(), read)
    }
}

/// `c = a·b`.
fn multiply(a: &View, b: &View, c: &ViewMut) -> Result {
    let scaling = Scaling { alpha: 1.0.into(), beta: 0.0.into() };
    engine::matmul(&Gemm::for_dtype(a.dtype.promote(b.dtype).promote(c.dtype)), a, b, None, c, scaling)
}

struct Contract;

impl Operator for Contract {
    type Plan = [Side; 2];

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<[Side; 2]> {
        let (sides, dims) = Side::pair(request)?;
        outputs.push(Output::new(request.input(0).dtype.promote(request.input(1).dtype), dims, Order::C));
        Ok(sides)
    }

    fn run(&self, [left, right]: &[Side; 2], call: &Call) -> Result {
        left.read(&call.inputs[0], |x| {
            right.read(&call.inputs[1], |y| {
                engine::write_as(&call.outputs[0], &[x.dims()[0], y.dims()[0]], |z| multiply(x, &y.swap_axes(0, 1), z))
            })
        })
    }
}

struct ContractGradient;

impl Operator for ContractGradient {
    type Plan = [Side; 2];

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<[Side; 2]> {
        let (sides, dims) = Side::pair(request)?;
        check_dz(request.input(2), &dims)?;
        like_inputs(request, 2, outputs)?;
        Ok(sides)
    }

    fn run(&self, sides: &[Side; 2], call: &Call) -> Result {
        let (dims, dz) = (sides.each_ref().map(|side| side.dims()[0]), &call.inputs[2]);
        let dz = if dz.len() == 1 { dz.element(0).broadcast(&dims)? } else { dz.clone() };
        engine::read_as(&dz, &dims, |dz| {
            [(0, 1), (1, 0)].into_iter().try_for_each(|(own, other)| {
                let gradient = call.outputs[own].permute(&sides[own].order);
                sides[other].read(&call.inputs[other], |other| {
                    engine::write_as(&gradient, &sides[own].dims(), |gradient| {
                        multiply(&dz.swap_axes(0, own), other, gradient)
                    })
                })
            })
        })
    }
}
