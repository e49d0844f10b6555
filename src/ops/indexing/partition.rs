//! Sub-arrays dealt out to several arrays, and brought together again.

use super::scatter::scatter_rows;
use crate::array::{ArrayType, DType, DTypes, Dims, View, ViewMut, try_vec};
use crate::engine::sort::{Direction, argsort};
use crate::engine::{self, gather::gather};
use crate::error::Result;
use crate::kernels::Combine;
use crate::ops::arguments::bounded;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::{numbers, values};
use crate::ops::results::{MOST_RESULTS, joined, like_inputs, reserve, stacked};
use crate::ops::scan::counting::{check_ids, span, tally};
use crate::ops::views::constant;
use std::ops::Range;

const PARTITIONS: Argument = Argument::int("num_partitions", &[Source::Int(0)]);

const X: Operand = values("x");
const IDS: Operand = numbers("partitions").decides_shapes();

pub const OPS: &[Op] = &[
    Op::new("dynamic_partition", "For each partition, the sub-arrays of x that have its number, in order.", &Partition)
        .inputs(&[X, IDS])
        .outputs(&[values("parts").variadic()])
        .arguments(&[PARTITIONS])
        .listed(Listing { outputs: Some(1), ..Listing::ints(1) }),
    Op::new("dynamic_partition_bp", "The gradient of dynamic_partition, and the partitions.", &PartitionGradient)
        .inputs(&[X, IDS, values("dparts").variadic()])
        .outputs(&[values("dx"), numbers("ids")])
        .arguments(&[PARTITIONS])
        .listed(Listing { inputs: Some(3), ints: 1, ..Listing::PLAIN }),
    Op::new(
        "dynamic_stitch",
        "Rows put at their indices. The arrays are those of indices, and then as many of rows. The last of a repeated \
         index wins, and a missing one gives zeros.",
        &Stitch,
    )
    .inputs(&[values("arrays").variadic().decides_shapes()])
    .outputs(&[values("z")])
    .listed(Listing { inputs: Some(2), ..Listing::PLAIN }),
];

/// The shape of the sub-array that goes with each id.
fn row_dims<'a>(array: &'a ArrayType, ids: &ArrayType) -> Result<&'a [usize]> {
    let row = array.dims().strip_prefix(ids.dims());
    row.ok_or_else(|| error!("shape {:?} must start with that of its indices, {:?}", array.dims(), ids.dims()))
}

struct Parts {
    /// The positions of the ids, grouped by partition.
    order: Vec<i64>,
    groups: Vec<Range<usize>>,
    /// The shape of x, with a row for each id.
    dims: Dims,
}

impl Parts {
    fn of(request: &Request) -> Result<Self> {
        let (count, ids) = (bounded(request, &PARTITIONS, 1..=MOST_RESULTS)?, request.values(1)?);
        let dims = joined(&[ids.len()], row_dims(request.input(0), ids)?)?;
        check_ids("partition", ids, Some(count))?;

        let (mut order, mut groups, mut end) = (engine::filled(0, ids.len())?, try_vec(count)?, 0);
        engine::read_as(ids, &dims[..1], |ids| {
            argsort(ids, 0, Direction::Ascending, &ViewMut::of_mut_slice(&mut order))
        })?;
        for len in engine::to_vec::<u64>(&tally(ids, None, count, DType::I64)?.view())? {
            groups.push(end..end + len as usize);
            end += len as usize;
        }
        Ok(Self { order, groups, dims })
    }

    /// The positions in each partition.
    fn iter(&self) -> impl Iterator<Item = View<'_>> {
        self.groups.iter().map(|group| View::of_slice(&self.order[group.clone()]))
    }
}

struct Partition;

impl Operator for Partition {
    type Plan = Parts;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Parts> {
        let (parts, x) = (Parts::of(request)?, request.input(0));
        reserve(outputs, parts.groups.len())?;
        outputs.extend(
            parts.groups.iter().map(|group| Output::new(x.dtype, stacked(group.len(), &parts.dims[1..]), x.order())),
        );
        Ok(parts)
    }

    fn run(&self, parts: &Parts, call: &Call) -> Result {
        engine::read_as(&call.inputs[0], &parts.dims, |x| {
            parts.iter().zip(call.outputs).try_for_each(|(rows, part)| gather(x, 0, &rows, part))
        })
    }
}

struct PartitionGradient;

impl Operator for PartitionGradient {
    type Plan = Parts;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Parts> {
        let (parts, given) = (Parts::of(request)?, request.input_count() - 2);
        ensure!(
            given == parts.groups.len(),
            "{given} gradients were given; it needs one for each of {} partitions",
            parts.groups.len()
        );
        for (input, group) in (2..).zip(&parts.groups) {
            let (own, dims) = (request.input(input), stacked(group.len(), &parts.dims[1..]));
            ensure!(
                own.has_long_axes_of(&dims) || own.is_empty() && group.is_empty(),
                "input {input} has shape {:?}; it must be {dims:?}, as its part's is",
                own.dims()
            );
        }
        like_inputs(request, 2, outputs)?;
        Ok(parts)
    }

    fn run(&self, parts: &Parts, call: &Call) -> Result {
        engine::write_as(&call.outputs[0], &parts.dims, |dx| {
            parts
                .iter()
                .zip(&call.inputs[2..])
                .try_for_each(|(rows, part)| scatter_rows(Combine::Replace, dx.as_input(), &rows, part, dx))
        })?;
        engine::copy(&call.inputs[1], &call.outputs[1])
    }
}

struct Stitch;

impl Operator for Stitch {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (given, count) = (request.input_count(), request.input_count() / 2);
        ensure!(given.is_multiple_of(2), "{given} inputs were given; it needs as many arrays of rows as of indices");
        // An empty array of rank 0 has no shape to disagree with.
        let pairs = || {
            (0..count).filter(|&pair| !request.input(pair).is_empty() || !request.input(count + pair).is_shapeless())
        };
        let model = pairs().next().unwrap_or(0);
        let (row, mut rows) = (row_dims(request.input(count + model), request.input(model))?, 0);
        for pair in pairs() {
            let (indices, own) = (request.values(pair)?, request.input(count + pair));
            DTypes::INTEGERS.check(format_args!("input {pair}"), indices.dtype)?;
            ensure!(
                row_dims(own, indices)? == row,
                "input {} has shape {:?}; its rows must have shape {row:?}",
                count + pair,
                own.dims()
            );
            rows = span("index", indices)?.max(rows);
        }
        outputs.push(Output::new(
            request.input(count + model).dtype,
            joined(&[rows], row)?,
            request.input(model).order(),
        ));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let ((indices, rows), z) = (call.inputs.split_at(call.inputs.len() / 2), &call.outputs[0]);
        engine::copy(&constant(&0u8), z)?;
        indices
            .iter()
            .zip(rows)
            .try_for_each(|(indices, rows)| scatter_rows(Combine::Replace, z.as_input(), indices, rows, z))
    }
}
