//! Lists that are cut into consecutive segments by their lengths.

use super::bounds::{self, owners};
use crate::array::{Dims, Order, Scalar, View, try_vec};
use crate::engine::{self, fill, gather::gather, indices::first_outside, to_vec};
use crate::error::Result;
use crate::ops::checks::check_vector;
use crate::ops::custom::{Argument, Call, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::dtypes::holding;
use crate::ops::operands::{integers, numbers, values};
use crate::ops::results::{checked_output, stacked};
use crate::ops::scan::segment::sum_segments;

const SIZE: Argument = Argument::int("size", &[Source::Int(0)]).or(-1.0);

const LENGTHS: Operand = integers("lengths");
const INTEGER_Z: &[Operand] = &[integers("z").like_first()];

pub const OPS: &[Op] = &[
    Op::new("lengths_sum", "Cuts the first axis into segments of the given lengths, and sums each.", &Sum)
        .inputs(&[numbers("x"), LENGTHS])
        .outputs(&[numbers("z")]),
    Op::new("lengths_to_ranges", "The start and the length of each of consecutive segments.", &Ranges)
        .inputs(&[LENGTHS])
        .outputs(INTEGER_Z),
    Op::new(
        "lengths_range_fill",
        "0, 1, ... up to each length in turn. A size other than -1 fixes the result's length, and zeros fill the rest.",
        &RangeFill,
    )
    .inputs(&[LENGTHS.decides_shapes()])
    .outputs(INTEGER_Z)
    .arguments(&[SIZE]),
    Op::new(
        "gather_ranges",
        "Joins the parts of x's first axis that ranges names: for each example, some pairs of a start and a length. \
         Also gives each example's total length. size is as in lengths_range_fill.",
        &GatherRanges,
    )
    .inputs(&[values("x"), integers("ranges").decides_shapes()])
    .outputs(&[values("z").like_first(), LENGTHS])
    .arguments(&[SIZE]),
];

/// The length of a result that has an element for each of those that the lengths count.
fn room(request: &Request, total: impl FnOnce() -> Result<usize>) -> Result<usize> {
    match request.int(&SIZE)? {
        -1 => total(),
        size => size.try_into().map_err(|_| error!("size is {size}; it must be -1 or more")),
    }
}

struct Sum;

impl Operator for Sum {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, segments) = (request.input(0), check_vector("lengths", request.input(1))?);
        ensure!(x.rank() > 0, "x has shape []; it must have an axis of rows");
        outputs.push(checked_output(x.dtype, stacked(segments, &x.dims()[1..]), Order::C)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let x = &call.inputs[0];
        let owners = owners(&bounds::of_lengths(&call.inputs[1], x.dims()[0], false)?)?;
        sum_segments(x, &View::of_slice(&owners), &call.outputs[0])
    }
}

struct Ranges;

impl Operator for Ranges {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let lengths = request.input(0);
        outputs.push(checked_output(lengths.dtype, stacked(check_vector("lengths", lengths)?, &[2]), Order::C)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let lengths = &call.inputs[0];
        let bounds = bounds::of_lengths(lengths, holding(lengths.dtype), true)?;
        let mut ranges = try_vec(2 * lengths.len())?;
        ranges.extend(bounds.windows(2).flat_map(|ends| [ends[0] as u64, (ends[1] - ends[0]) as u64]));
        engine::deliver(&ranges, &call.outputs[0])
    }
}

struct RangeFill;

impl Operator for RangeFill {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let lengths = request.input(0);
        let count = check_vector("lengths", lengths)?;
        let size = room(request, || Ok(bounds::of_lengths(request.values(0)?, i64::MAX as usize, true)?[count]))?;
        outputs.push(checked_output(lengths.dtype, stacked(size, &[]), Order::C)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let z = &call.outputs[0];
        let (bounds, mut counts) = (bounds::of_lengths(&call.inputs[0], z.len(), true)?, try_vec(z.len())?);
        counts.extend(bounds.windows(2).flat_map(|ends| 0..(ends[1] - ends[0]) as u64));
        counts.resize(z.len(), 0);
        engine::deliver(&counts, z)
    }
}

struct GatherRanges;

/// The starts and lengths in turn, once each pair is known to lie within `len`, and the sum of the lengths.
fn checked_ranges(ranges: &View, len: usize) -> Result<(Vec<u64>, usize)> {
    if let Some(entry) = engine::read_as(ranges, &[ranges.len()], |flat| first_outside(flat, 0..len as i64 + 1))? {
        bail!("ranges has the entry {entry}; each must be from 0 to {len}");
    }
    let (entries, mut total) = (to_vec::<u64>(ranges)?, 0usize);
    for &[start, count] in entries.as_chunks().0 {
        ensure!(start + count <= len as u64, "a range has start {start} and length {count}; it must end by {len}");
        total = total.saturating_add(count as usize);
    }
    Ok((entries, total))
}

impl Operator for GatherRanges {
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        let (x, ranges) = (request.input(0), request.input(1));
        let [rows, each @ ..] = x.dims() else { bail!("x has shape []; it must have an axis of rows") };
        let &[examples, _, 2] = ranges.dims() else {
            bail!("ranges has shape {:?}; it must be [examples, ranges, 2]", ranges.dims())
        };
        let dims = stacked(room(request, || Ok(checked_ranges(request.values(1)?, *rows)?.1))?, each);
        outputs.extend([checked_output(x.dtype, dims.clone(), Order::C)?, Output::vector(ranges.dtype, examples)]);
        Ok(dims)
    }

    fn run(&self, dims: &Dims, call: &Call) -> Result {
        let (x, ranges, lengths) = (&call.inputs[0], &call.inputs[1], &call.outputs[1]);
        let ((entries, total), most) = (checked_ranges(ranges, x.dims()[0])?, dims[0].min(holding(lengths.dtype)));
        ensure!(total <= most, "the lengths add up to {total}; they must add up to at most {most}");
        let (mut positions, mut totals) = (try_vec(total)?, engine::filled(0, lengths.len())?);
        for (number, &[start, count]) in entries.as_chunks().0.iter().enumerate() {
            positions.extend(start..start + count);
            totals[number / ranges.dims()[1]] += count;
        }
        engine::write_as(&call.outputs[0], dims, |z| {
            gather(x, 0, &View::of_slice(&positions), &z.narrow(0, 0..total))?;
            fill(Scalar::Signed(0), &z.narrow(0, total..dims[0]))
        })?;
        engine::deliver(&totals, lengths)
    }
}
