//! The distinct values of an array.

use crate::array::{DType, DTypes};
use crate::engine::{self, sort::Distinct};
use crate::error::Result;
use crate::ops::custom::{Call, Op, Operand, Operator, Output, Outputs, Request};
use crate::ops::indexing::take;
use crate::ops::operands::values;

const INPUTS: &[Operand] = &[values("x").decides_shapes()];
const VALUES: Operand = values("values").like_first();
const INDICES: Operand = Operand::new("indices", DTypes::INDICES);

pub const OPS: &[Op] = &[
    Op::new(
        "unique",
        "The distinct values in order of first appearance, and each element's index among them.",
        &Unique { counts: false },
    )
    .inputs(INPUTS)
    .outputs(&[VALUES, INDICES])
    .overlap_safe(),
    Op::new("unique_with_counts", "As unique, and how often each value appears.", &Unique { counts: true })
        .inputs(INPUTS)
        .outputs(&[VALUES, INDICES, Operand::new("counts", DTypes::INDICES)])
        .overlap_safe(),
];

struct Unique {
    counts: bool,
}

impl Operator for Unique {
    /// Counting the values is all the work, so the plan keeps the answer.
    type Plan = Distinct;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Distinct> {
        let x = request.values(0)?;
        let distinct = Distinct::of(x)?;
        outputs.extend([Output::vector(x.dtype, distinct.firsts.len()), Output::vector(DType::I64, x.len())]);
        outputs.extend(self.counts.then(|| Output::vector(DType::I64, distinct.firsts.len())));
        Ok(distinct)
    }

    fn run(&self, Distinct { firsts, numbers }: &Distinct, call: &Call) -> Result {
        take(&call.inputs[0], firsts, &call.outputs[0])?;
        engine::deliver(numbers, &call.outputs[1])?;
        if !self.counts {
            return Ok(());
        }
        let mut counts = engine::filled(0i64, firsts.len())?;
        numbers.iter().for_each(|&number| counts[number as usize] += 1);
        engine::deliver(&counts, &call.outputs[2])
    }
}
