//! Reorders axes.

use super::prelude::*;

const ORDER: Argument = Argument::ints("order", &[Source::Input(1), Source::Int(0)]);

const fn op(name: &'static str) -> Op {
    Op::new(name, "x with its axes in the given order, or reversed if none is given.", &Viewing(Permute))
        .inputs(const { &[X, shaping("order").optional()] })
        .outputs(VIEW_OF_X)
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
            return Ok((Dims::new(), like_x(request)));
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
