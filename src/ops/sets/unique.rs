//! The distinct values of an array.

use crate::array::{DType, DTypes, View, try_vec};
use crate::engine;
use crate::error::Result;
use crate::ops::custom::{Call, Op, Operand, Operator, Output, Outputs, Request};

pub const OPS: &[Op] = &[Op::new(
    "unique",
    "The distinct values in order of first appearance, and each element's index among them.",
    &Unique,
)
.inputs(&[Operand::new("x", DTypes::VALUES).decides_shapes()])
.outputs(&[Operand::new("values", DTypes::VALUES).like_first(), Operand::new("indices", DTypes::INDICES)])
.overlap_safe()];

struct Unique;

/// Counting the values is all the work, so the plan keeps the answer.
struct Plan {
    /// The bits of the distinct values, as `wide`.
    values: Vec<u64>,
    wide: DType,
    indices: Vec<u64>,
}

/// The same for all NaNs, and for both zeros.
fn float_key(bits: u64) -> u64 {
    let value = f64::from_bits(bits);
    (if value.is_nan() { f64::NAN } else { value + 0.0 }).to_bits()
}

impl Operator for Unique {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let x = request.values(0)?;
        let (wide, mut elements) = match x.dtype.is_float() {
            true => (DType::F64, engine::to_vec::<f64>(x)?.into_iter().map(f64::to_bits).collect()),
            false => (DType::U64, engine::to_vec::<u64>(x)?),
        };
        let (mut seen, mut values) = (foldhash::HashMap::default(), try_vec(x.len())?);
        for element in &mut elements {
            seen.try_reserve(1).map_err(|_| error!("cannot allocate a table of {} distinct values", values.len()))?;
            *element =
                *seen.entry(if wide == DType::F64 { float_key(*element) } else { *element }).or_insert_with(|| {
                    values.push(*element);
                    values.len() as u64 - 1
                });
        }
        outputs.extend([Output::vector(x.dtype, values.len()), Output::vector(DType::I64, x.len())]);
        Ok(Plan { values, wide, indices: elements })
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        engine::copy(&View::of_slice(&plan.values).reinterpret(plan.wide), &call.outputs[0])?;
        engine::copy(&View::of_slice(&plan.indices), &call.outputs[1])
    }
}
