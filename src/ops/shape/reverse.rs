//! Reverses axes, or the start of each sequence in a batch.

use super::prelude::*;
use crate::engine::pool;
use crate::ops::checks::check_gradient;
use crate::ops::operands::integers;

const AXES: Argument = Argument::ints("axes", &[Source::Input(1), Source::Int(0)]);
const LISTED_AXES: Argument = Argument::ints("axes", &[Source::Int(0)]);
const SEQUENCE_AXIS: Argument = Argument::int("sequence_axis", &[Source::Int(0)]);
const BATCH_AXIS: Argument = Argument::int("batch_axis", &[Source::Int(1)]).or(0.0);

pub const OPS: &[Op] = &[
    Op::new("reverse", "x reversed along the axes; unchanged if there are none.", &Viewing(Reverse))
        .synonyms(&["reverse_v2"])
        .inputs(&[X, shaping("axes").optional()])
        .outputs(VIEW_OF_X)
        .arguments(&[AXES])
        .overlap_safe()
        .listed(Listing { in_place: true, ..Listing::ANY_INTS }),
    Op::new(
        "reverse_bp",
        "The gradient of reverse. ND4J may pass the axes as an input before the gradient.",
        &ReverseGradient,
    )
    .inputs(&[X, DZ])
    .outputs(&[DX])
    .arguments(&[LISTED_AXES])
    .overlap_safe()
    .listed(Listing::ANY_INTS),
    Op::new(
        "reverse_sequence",
        "x with the start of each sequence in a batch reversed, up to that one's length.",
        &Sequences,
    )
    .inputs(&[X, integers("lengths")])
    .outputs(LIKE_X)
    .arguments(&[SEQUENCE_AXIS, BATCH_AXIS])
    .listed(Listing::ints(2)),
];

fn axes(request: &Request, argument: &Argument) -> Result<Axes> {
    let listed = request.axis_list(argument)?;
    if listed.is_empty() { Ok(Axes::all(0)) } else { Axes::parse(listed, request.input(0).rank()) }
}

struct Reverse;

impl Viewer for Reverse {
    type Plan = Axes;

    fn plan(&self, request: &Request) -> Result<(Axes, Output)> {
        Ok((axes(request, &AXES)?, like_x(request)))
    }

    fn view<'a>(&self, &axes: &Axes, x: &View<'a>) -> View<'a> {
        x.reverse(axes)
    }
}

struct ReverseGradient;

impl Operator for ReverseGradient {
    /// The input that holds the gradient, and the axes.
    type Plan = (usize, Axes);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(usize, Axes)> {
        let (input, argument) = if request.input_count() > 2 { (2, &AXES) } else { (1, &LISTED_AXES) };
        check_gradient(request, input, request.input(0).dims())?;
        outputs.push(like_x(request));
        Ok((input, axes(request, argument)?))
    }

    fn run(&self, &(input, axes): &(usize, Axes), call: &Call) -> Result {
        let dx = &call.outputs[0];
        engine::copy(&expanded(&call.inputs[input], dx.dims())?.reverse(axes), dx)
    }
}

struct Sequences;

impl Operator for Sequences {
    /// The sequence axis and the batch axis.
    type Plan = (usize, usize);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(usize, usize)> {
        let (x, lengths) = (request.input(0), request.input(1));
        let axis = resolve_axis(request.int(&SEQUENCE_AXIS)?, x.rank())?;
        let batch = resolve_axis(request.int(&BATCH_AXIS)?, x.rank())?;
        ensure!(axis != batch, "sequence_axis and batch_axis are both {axis}; they must differ");
        let count = x.dims()[batch];
        ensure!(lengths.has_long_axes_of(&[count]), "lengths has shape {:?}; it must be [{count}]", lengths.dims());
        outputs.push(like_x(request));
        Ok((axis, batch))
    }

    fn run(&self, &(axis, batch): &(usize, usize), call: &Call) -> Result {
        /// The time that it takes to set up a sequence's two copies.
        const SEQUENCE_NANOS: usize = 300;
        let (x, z, lengths) = (&call.inputs[0], &call.outputs[0], engine::to_vec::<u64>(&call.inputs[1])?);
        let longest = x.dims()[axis];
        if let Some(position) = lengths.iter().position(|&len| len > longest as u64) {
            let len = call.inputs[1].element(position).scalars().next().unwrap_or(ZERO);
            bail!("length {position} is {len}; it must be from 0 to {longest}, the length of axis {axis}");
        }
        let nanos = pool::memory_nanos(2 * z.len() * z.dtype.size()) + lengths.len().saturating_mul(SEQUENCE_NANOS);
        pool::for_each(lengths.len(), nanos, |mut sequences| {
            sequences.try_for_each(|sequence| {
                let (x, z) = (x.narrow(batch, sequence..sequence + 1), z.narrow(batch, sequence..sequence + 1));
                let len = lengths[sequence] as usize;
                engine::copy(&x.narrow(axis, 0..len).reverse(Axes::one(axis)), &z.narrow(axis, 0..len))?;
                engine::copy(&x.narrow(axis, len..longest), &z.narrow(axis, len..longest))
            })
        })
    }
}
