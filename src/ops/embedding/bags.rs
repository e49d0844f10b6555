//! Weighted sums of a table's rows, for each way to store the table and to mark out the bags.

use super::bounds;
use super::tables::{BITS, SCALE_DTYPE, fused_format, fused_width};
use crate::array::{Array, DType, DTypes, Dims, Order, View, ViewMut};
use crate::engine::bag::{Fused, Table, sum_bags};
use crate::engine::gather::gather;
use crate::engine::{copy, write_as};
use crate::error::Result;
use crate::ops::checks::{check_alike, check_vector};
use crate::ops::custom::{Argument, Call, Cost, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::{ADD, MULTIPLY};
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, integers};
use crate::ops::quantised::check_scales;

const PADDED: Argument = Argument::flag("padded", &[Source::Bool(0)]);
const HAS_END_OFFSET: Argument = Argument::flag("has_end_offset", &[Source::Bool(0)]);

const BYTES: Operand = Operand::new("table", DTypes::of(&[DType::U8]));
const INDICES: Operand = integers("indices");
const LENGTHS: Operand = integers("lengths");
const OFFSETS: Operand = integers("offsets");
const WEIGHTS: Operand = floats("weights").optional();

pub const OPS: &[Op] = &[
    Bags(Storage::Plain, Marks::Lengths)
        .op(
            "sparse_lengths_sum",
            "Cuts the indices into bags of the given lengths, and sums the rows that each names, times their weights. \
             If padded, indices may be left over, and are not read.",
        )
        .inputs(&[floats("table"), INDICES, LENGTHS, WEIGHTS])
        .arguments(&[PADDED]),
    Bags(Storage::Plain, Marks::Offsets)
        .op(
            "embedding_bag",
            "As sparse_lengths_sum, for bags that start at the offsets. The last ends with the indices, or at one more \
             offset if has_end_offset.",
        )
        .inputs(&[floats("table"), INDICES, OFFSETS, WEIGHTS])
        .arguments(&[HAS_END_OFFSET]),
    Bags(Storage::Rowwise, Marks::Lengths)
        .op(
            "rowwise_sparse_lengths_sum",
            "As sparse_lengths_sum, where a code stands for code * scale + minimum. There is a scale and a minimum for \
             each row, as quantize_rows gives, or one for all.",
        )
        .inputs(&[
            Operand::new("table", DTypes::of(&[DType::U8, DType::I8])),
            floats("scales"),
            floats("minima"),
            INDICES,
            LENGTHS,
            WEIGHTS,
        ])
        .arguments(&[PADDED]),
    Bags(Storage::Fused, Marks::Lengths)
        .op("fused_sparse_lengths_sum", "As sparse_lengths_sum, on a table from pack_fused_rows.")
        .inputs(&[BYTES, INDICES, LENGTHS, WEIGHTS])
        .arguments(&[BITS, SCALE_DTYPE, PADDED]),
    Bags(Storage::Fused, Marks::Offsets)
        .op("fused_embedding_bag", "As embedding_bag, on a table from pack_fused_rows.")
        .inputs(&[BYTES, INDICES, OFFSETS, WEIGHTS])
        .arguments(&[BITS, SCALE_DTYPE, HAS_END_OFFSET]),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    Plain,
    Rowwise,
    Fused,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Marks {
    Lengths,
    Offsets,
}

struct Bags(Storage, Marks);

impl Bags {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self).cost(Cost::Quadratic).outputs(const { &[floats("z")] })
    }

    /// The number of the input that has the indices. The marks and the weights follow it.
    fn indices(&self) -> usize {
        if self.0 == Storage::Rowwise { 3 } else { 1 }
    }
}

impl Operator for Bags {
    type Plan = Option<Fused>;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Option<Fused>> {
        let (table, indices, marks) =
            (request.input(0), request.input(self.indices()), request.input(self.indices() + 1));
        ensure!(table.rank() > 0, "the table has shape []; it must have an axis of rows");
        check_vector("indices", indices)?;
        check_vector(if self.1 == Marks::Lengths { "lengths" } else { "offsets" }, marks)?;
        if request.input_count() > self.indices() + 2 {
            check_alike(("weights", request.input(self.indices() + 2)), ("indices", indices))?;
        }
        let has_end = self.1 == Marks::Offsets && request.flag(&HAS_END_OFFSET)?;
        ensure!(marks.len() >= has_end.into(), "there are 0 offsets; with has_end_offset there must be at least one");

        let mut dims = Dims::from_slice(table.dims());
        dims[0] = marks.len() - usize::from(has_end);
        let (dtype, fused) = match self.0 {
            Storage::Plain => (table.dtype, None),
            Storage::Rowwise => {
                let (scales, rows) = (request.input(1), table.dims()[0]);
                ensure!(
                    scales.has_dims(&[rows]) || scales.len() == 1,
                    "scales has shape {:?}; it must have one element, or be [{rows}]",
                    scales.dims()
                );
                check_alike(("minima", request.input(2)), ("scales", scales))?;
                (scales.dtype, None)
            }
            Storage::Fused => {
                let format = fused_format(request)?;
                let width = fused_width(format, table)?;
                dims[1] = width;
                (format.trailer, Some(format))
            }
        };
        outputs.push(Output::new(dtype, dims, Order::C));
        Ok(fused)
    }

    fn run(&self, &fused: &Option<Fused>, call: &Call) -> Result {
        let [indices, marks, weights @ ..] = &call.inputs[self.indices()..] else { unreachable!("they were counted") };
        let bounds = match self.1 {
            Marks::Lengths => bounds::of_lengths(marks, indices.len(), call.request().flag(&PADDED)?)?,
            Marks::Offsets => bounds::of_offsets(marks, indices.len(), call.request().flag(&HAS_END_OFFSET)?)?,
        };
        let used = 0..bounds[bounds.len() - 1];
        let (indices, weights) = (indices.narrow(0, used.clone()), weights.first().map(|all| all.narrow(0, used)));
        match self.0 {
            Storage::Rowwise => sum_rowwise(call.inputs, &indices, weights.as_ref(), &bounds, &call.outputs[0]),
            _ => {
                sum_bags(Table { rows: &call.inputs[0], fused }, &indices, weights.as_ref(), &bounds, &call.outputs[0])
            }
        }
    }
}

/// The sum of the codes, weighted by the scales too, plus the sum of the minima.
fn sum_rowwise(inputs: &[View], indices: &View, weights: Option<&View>, bounds: &[usize], z: &ViewMut) -> Result {
    let (codes, bags) = (&inputs[0], bounds.len() - 1);
    let [scales, minima] = [&inputs[1], &inputs[2]]
        .map(|each| if each.len() == 1 { each.element(0) } else { each.clone() }.broadcast(&codes.dims()[..1]));
    let mut shifts = Array::zeros(DType::F32, &[bags, 1], Order::C)?;
    sum_bags(Table { rows: &minima?, fused: None }, indices, weights, bounds, &shifts.view_mut())?;

    let mut factors = Array::recycled(DType::F32, indices.dims(), Order::C)?;
    let factors = factors.view_mut();
    gather(&scales?, 0, indices, &factors)?;
    check_scales("scales", factors.as_input())?;
    weights.map_or(Ok(()), |weights| apply(MULTIPLY, &[], &[factors.as_input(), weights], &[&factors]))?;

    let mut sums = Array::recycled(DType::F32, &[bags, z.len() / bags], Order::C)?;
    let sums = sums.view_mut();
    sum_bags(Table { rows: codes, fused: None }, indices, Some(factors.as_input()), bounds, &sums)?;
    apply(ADD, &[], &[sums.as_input(), &shifts.view()], &[&sums])?;
    write_as(z, sums.dims(), |z| copy(sums.as_input(), z))
}
