//! Reorders axes.

use crate::array::{DTypes, Dims, View, resolve_axis};
use crate::error::Result;
use crate::ops::custom::{Argument, Listing, Op, Operand, Output, Request, Source, Viewer, Viewing};

const ORDER: Argument = Argument::ints("order", &[Source::Input(1), Source::Int(0)]);

const fn op(name: &'static str) -> Op {
    Op::new(name, "x with its axes in the given order, or reversed if none is given.", &Viewing(Permute))
        .inputs(
            const {
                &[Operand::new("x", DTypes::VALUES), Operand::new("order", DTypes::NUMBERS).optional().decides_shapes()]
            },
        )
        .outputs(const { &[Operand::new("z", DTypes::VALUES).like_first().view_of(0)] })
        .arguments(&[ORDER])
        .overlap_safe()
}

pub const OPS: &[Op] = &[op("transpose"), op("permute").listed(Listing { in_place: true, ..Listing::ANY_INTS })];

struct Permute;

impl Viewer for Permute {
    type Plan = Dims;

    fn plan(&self, request: &Request) -> Result<(Dims, Output)> {
        let (x, listed) = (request.input(0), request.axis_list(&ORDER)?);
        if x.is_shapeless() {
            return Ok((Dims::new(), Output::like(x, x.dtype)));
        }
        let order: Dims = match listed[..] {
            [] => (0..x.rank()).rev().collect(),
            _ => listed.iter().map(|&axis| resolve_axis(axis, x.rank())).collect::<Result<_>>()?,
        };
        let is_permutation = order.len() == x.rank() && (0..x.rank()).all(|axis| order.contains(&axis));
        ensure!(is_permutation, "the order is {listed:?}; it must list each of the {} axes once", x.rank());
        let dims = order.iter().map(|&axis| x.dims()[axis]).collect();
        Ok((order, Output::new(x.dtype, dims, x.order())))
    }

    fn view<'a>(&self, order: &Dims, x: &View<'a>) -> View<'a> {
        x.permute(order)
    }
}
