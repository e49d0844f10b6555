//! Repeats whole arrays.

use super::prelude::*;
use crate::array::MAX_RANK;
use crate::ops::checks::{check_broadcast, check_gradient};
use crate::ops::operands::{floats, values};
use crate::ops::reduce::totals::SUM;

/// A run of this many bytes is copied at full speed.
const LONG_RUN_BYTES: usize = 512;

const REPEATS: Argument = Argument::ints("repeats", &[Source::Input(1), Source::Int(0)]);
const LISTED_REPEATS: Argument = Argument::ints("repeats", &[Source::Int(0)]);
const LISTED_SHAPE: Argument = Argument::ints("shape", &[Source::Int(0)]);
const SHAPE: Argument = Argument::ints("shape", &[Source::Input(1)]);
const CARTESIAN: Argument = Argument::flag("cartesian", &[Source::Int(0)]).or(1.0);
const GRADIENT_INPUTS: &[Operand] = &[floats("x"), DZ];
const GRADIENT_OUTPUTS: &[Operand] = &[floats("dx")];

pub const OPS: &[Op] = &[
    Op::new("tile", "x, repeated as a whole a given number of times along each axis.", &Tiling::ByRepeats)
        .inputs(&[X, shaping("repeats").optional()])
        .outputs(&[Z])
        .arguments(&[REPEATS])
        .overlap_safe()
        .listed(Listing::ANY_INTS),
    Op::new(
        "tile_bp",
        "The gradient of tile. ND4J may pass the repeats as an input before the gradient.",
        &Untiling(Tiling::ByRepeats),
    )
    .inputs(GRADIENT_INPUTS)
    .outputs(GRADIENT_OUTPUTS)
    .arguments(&[LISTED_REPEATS])
    .listed(Listing::ANY_INTS),
    Op::new("tile_to_shape", "x, repeated as a whole until it has the shape.", &Tiling::ToShape)
        .inputs(&[X])
        .outputs(LIKE_X)
        .arguments(&[LISTED_SHAPE])
        .overlap_safe()
        .listed(Listing::ints(-1)),
    Op::new("tile_to_shape_bp", "The gradient of tile_to_shape.", &Untiling(Tiling::ToShape))
        .inputs(GRADIENT_INPUTS)
        .outputs(GRADIENT_OUTPUTS)
        .arguments(&[LISTED_SHAPE])
        .listed(Listing { ints: -1, ..Listing::IN_PLACE }),
    Op::new(
        "broadcast_to",
        "x, repeated along new leading axes and axes of length 1 to the shape.",
        &Viewing(Broadcast),
    )
    .inputs(&[X, shaping("shape")])
    .outputs(VIEW_OF_X)
    .overlap_safe(),
    Op::new(
        "meshgrid",
        "Each array's elements along one axis of a grid. In a cartesian grid the first two axes swap.",
        &Grid,
    )
    .inputs(&[values("arrays").variadic()])
    .outputs(&[values("grids").variadic()])
    .arguments(&[CARTESIAN]),
];

enum Tiling {
    ByRepeats,
    ToShape,
}

impl Tiling {
    fn result(&self, request: &Request, repeats: &Argument) -> Result<Output> {
        let x = request.input(0);
        let dims = match self {
            Self::ByRepeats => {
                let repeats = arguments::dims(request, repeats)?;
                ensure!(repeats.len() == x.rank(), "repeats is {repeats:?}; its length must be {}, the rank", x.rank());
                x.dims().iter().zip(repeats).map(|(len, repeats)| len.saturating_mul(repeats)).collect()
            }
            Self::ToShape => {
                let dims = arguments::dims(request, &LISTED_SHAPE)?;
                let divides = dims.iter().rev().zip(x.dims().iter().rev()).all(|(len, &own)| len.is_multiple_of(own));
                ensure!(
                    divides && dims.len() >= x.rank(),
                    "the shape is {dims:?}; it must end in multiples of {:?}, the shape of x",
                    x.dims()
                );
                dims
            }
        };
        checked_output(x.dtype, dims, x.order())
    }
}

/// Splits each axis of a tiled array that is not empty into the repeats and the tile. Gives the tile's dimensions
/// under that split, and the whole array's.
fn split_axes(tile: &[usize], whole: &[usize]) -> (Dims, Dims) {
    let tile = std::iter::repeat_n(&1, whole.len() - tile.len()).chain(tile);
    tile.zip(whole).flat_map(|(&own, &len)| [(1, len / own), (own, own)]).filter(|&(_, len)| len > 1).unzip()
}

impl Operator for Tiling {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(self.result(request, &REPEATS)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let (tile, whole) = split_axes(x.dims(), z.dims());
        engine::write_as(z, &whole, |z| spread(&x.with_unit_axes(&tile), z))
    }
}

/// Broadcasts a tile. If its rows are short, it is laid out once along the outermost repeats, and copied from there in
/// long runs.
fn spread(tile: &View, z: &ViewMut) -> Result {
    let bytes = |axis: usize| z.strides()[axis].unsigned_abs() * z.dtype.size();
    let repeats = || Axes::broadcast_along(tile.dims(), z.dims()).iter();
    match (repeats().map(bytes).min(), repeats().max_by_key(|&axis| bytes(axis))) {
        (Some(..LONG_RUN_BYTES), Some(outermost)) if bytes(outermost) >= LONG_RUN_BYTES => {
            let first = z.narrow(outermost, 0..1);
            spread(tile, &first)?;
            engine::copy(first.as_input(), &z.narrow(outermost, 1..z.dims()[outermost]))
        }
        _ => engine::copy(tile, z),
    }
}

struct Untiling(Tiling);

impl Operator for Untiling {
    /// The input that holds the gradient, and what it is the gradient of.
    type Plan = (usize, Output);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(usize, Output)> {
        let repeats_are_input = matches!(self.0, Tiling::ByRepeats) && request.input_count() > 2;
        let (input, repeats) = if repeats_are_input { (2, &REPEATS) } else { (1, &LISTED_REPEATS) };
        let tiled = self.0.result(request, repeats)?;
        check_gradient(request, input, tiled.dims())?;
        outputs.push(like_x(request));
        Ok((input, tiled))
    }

    fn run(&self, (input, tiled): &(usize, Output), call: &Call) -> Result {
        let (gradient, dx) = (&expanded(&call.inputs[*input], tiled.dims())?, &call.outputs[0]);
        if gradient.is_empty() {
            return engine::fill(ZERO, dx);
        }
        let (tile, whole) = split_axes(dx.dims(), tiled.dims());
        engine::read_as(gradient, &whole, |gradient| {
            SUM.run(&[gradient], Axes::broadcast_along(&tile, &whole), &[], dx)
        })
    }
}

struct Broadcast;

impl Viewer for Broadcast {
    type Plan = Dims;

    fn plan(&self, request: &Request) -> Result<(Dims, Output)> {
        let (x, dims) = (request.input(0), arguments::dims(request, &SHAPE)?);
        check_broadcast("x", x.dims(), &dims)?;
        Ok((dims.clone(), checked_output(x.dtype, dims, x.order())?))
    }

    fn view<'a>(&self, dims: &Dims, x: &View<'a>) -> View<'a> {
        x.broadcast(dims).expect("the plan has checked the shape")
    }
}

struct Grid;

impl Operator for Grid {
    /// The axis that each input runs along.
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        let rank = request.input_count();
        ensure!(rank <= MAX_RANK, "{rank} inputs were given; the limit is {MAX_RANK}, the highest rank");
        let mut axes: Dims = (0..rank).collect();
        if request.flag(&CARTESIAN)? && rank > 1 {
            axes.swap(0, 1);
        }
        let dims: Dims = axes.iter().map(|&input| request.input(input).len()).collect();
        for input in 0..rank {
            outputs.push(checked_output(request.input(input).dtype, dims.clone(), request.input(0).order())?);
        }
        Ok(axes)
    }

    fn run(&self, axes: &Dims, call: &Call) -> Result {
        call.inputs.iter().zip(call.outputs).zip(axes).try_for_each(|((x, grid), &axis)| {
            engine::read_as(x, &Axes::one(axis).others(grid.rank()).collapse(grid.dims()), |x| engine::copy(x, grid))
        })
    }
}
