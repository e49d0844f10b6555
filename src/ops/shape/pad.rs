//! Surrounds an array with a constant, or with its mirror image.

use super::prelude::*;
use crate::array::Layout;
use crate::ops::operands::values;

/// Where padded rows are shorter than this, filling the whole output is quicker than filling its margins.
const SHORT_ROW_BYTES: usize = 512;

const MODE: Argument = Argument::int("mode", &[Source::Int(0)]).or(0.0);
const VALUE: Argument = Argument::float("value", &[Source::Input(2), Source::Float(0)]).or(0.0);
const SYMMETRIC: Argument = Argument::flag("symmetric", &[Source::Int(0)]);

pub const OPS: &[Op] = &[
    Op::new(
        "pad",
        "x with margins around each axis: a value (mode 0), or its mirror image without (1) or with (2) the edge.",
        &Pad(mode),
    )
    .inputs(&[X, shaping("margins"), values("value").optional()])
    .outputs(LIKE_X)
    .arguments(&[MODE, VALUE])
    .listed(Listing::ints(1)),
    Op::new(
        "mirror_pad",
        "x with its mirror image in margins before and after each axis. If symmetric, the edge is repeated.",
        &Pad(|request| Ok(Filling::Mirror { skipped: usize::from(!request.flag(&SYMMETRIC)?) })),
    )
    .inputs(&[X, shaping("margins")])
    .outputs(LIKE_X)
    .arguments(&[SYMMETRIC])
    .listed(Listing::ints(1)),
];

#[derive(Clone, Copy)]
enum Filling {
    Value,
    /// The image leaves out this many elements at the edge.
    Mirror {
        skipped: usize,
    },
}

fn mode(request: &Request) -> Result<Filling> {
    match request.int(&MODE)? {
        0 => Ok(Filling::Value),
        1 => Ok(Filling::Mirror { skipped: 1 }),
        2 => Ok(Filling::Mirror { skipped: 0 }),
        mode => bail!("the mode is {mode}; it must be 0 for a value, 1 to reflect or 2 for symmetry"),
    }
}

/// How many elements come before and after an array, on each axis.
pub(super) struct Margins(pub Vec<[usize; 2]>);

impl Margins {
    pub fn around(&self, dims: &[usize]) -> Dims {
        dims.iter()
            .zip(&self.0)
            .map(|(len, &[before, after])| len.saturating_add(before).saturating_add(after))
            .collect()
    }

    pub fn are_none(&self) -> bool {
        self.0.iter().all(|margins| *margins == [0, 0])
    }

    /// `padded` without the margins of its first `axes` axes.
    pub fn inside<'a, A: Clone>(&self, padded: &View<'a, A>, axes: usize) -> View<'a, A> {
        self.0[..axes]
            .iter()
            .enumerate()
            .fold(padded.clone(), |view, (axis, &[before, after])| view.narrow(axis, before..view.dims()[axis] - after))
    }

    /// Copies x into the middle of z, and widens that an axis at a time: `extend` gets the part of z to complete along
    /// an axis and the margin that it starts with, and then the same backwards.
    fn pad(&self, x: &View, z: &ViewMut, extend: impl Fn(&ViewMut, usize, usize) -> Result) -> Result {
        let middle = self.inside(z, z.rank());
        engine::copy(&x.with_unit_axes(middle.dims()), &middle)?;
        for (axis, &[before, after]) in self.0.iter().enumerate().rev().filter(|(_, margins)| **margins != [0, 0]) {
            let part = self.inside(z, axis);
            extend(&part, axis, before)?;
            extend(&part.reverse(Axes::one(axis)), axis, after)?;
        }
        Ok(())
    }

    fn pad_with(&self, value: Scalar, x: &View, z: &ViewMut) -> Result {
        let is_short = |((len, stride), margins): ((usize, isize), &[usize; 2])| {
            *margins != [0, 0] && len * stride.unsigned_abs() * z.dtype.size() < SHORT_ROW_BYTES
        };
        if z.axes().zip(&self.0).any(is_short) {
            engine::fill(value, z)?;
            return self.pad(x, z, |_, _, _| Ok(()));
        }
        self.pad(x, z, |part, axis, margin| engine::fill(value, &part.narrow(axis, 0..margin)))
    }
}

struct Pad(fn(&Request) -> Result<Filling>);

/// A scalar with margins counts as a vector.
fn dims_of<'a>(x: &'a Layout, margins: &Layout) -> &'a [usize] {
    if x.rank() == 0 && !margins.is_empty() { &[1] } else { x.dims() }
}

impl Operator for Pad {
    type Plan = (Filling, Margins);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(Filling, Margins)> {
        let (x, filling) = (request.input(0), self.0(request)?);
        let dims = dims_of(x, request.input(1));
        let margins = Margins(arguments::margins(request, 1, "margins", dims.len())?);
        if let Filling::Mirror { skipped } = filling {
            for (axis, (len, margins)) in dims.iter().zip(&margins.0).enumerate() {
                let most = len.saturating_sub(skipped);
                ensure!(
                    margins.iter().all(|&margin| margin <= most),
                    "axis {axis} has margins {margins:?}; its mirror image has only {most} elements"
                );
            }
        }
        outputs.push(checked_output(x.dtype, margins.around(dims), x.order())?);
        Ok((filling, margins))
    }

    fn run(&self, (filling, margins): &(Filling, Margins), call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        match *filling {
            Filling::Value => margins.pad_with(call.request().scalar(&VALUE)?, x, z),
            Filling::Mirror { skipped } => margins.pad(x, z, |part, axis, margin| {
                if margin == 0 || part.is_empty() {
                    return Ok(());
                }
                let image = part.narrow(axis, margin + skipped..2 * margin + skipped).reverse(Axes::one(axis));
                engine::copy(image.as_input(), &part.narrow(axis, 0..margin))
            }),
        }
    }
}
