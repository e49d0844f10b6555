//! Calls of ops on arrays of known layout, in the order in which they run.

use super::passes::choose_layout;
use super::value::{Pending, Storage, Value};
use crate::array::{ArrayType, DType, DTypes, Dims};
use crate::engine::BlockKernel;
use crate::error::Result;
use crate::ops::custom::{Arguments, Input, Op, Output};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

pub struct Step {
    pub op: &'static Op,
    pub arguments: Arc<Arguments<'static>>,
    pub inputs: Vec<Value>,
    pub buffers: Range<usize>,
    /// Set for the steps that are worth chaining.
    pub kernel: Option<BlockKernel>,
}

#[derive(Default)]
pub struct Steps {
    pub list: Vec<Step>,
    /// The steps' results. None has gaps.
    pub buffers: Vec<ArrayType>,
}

impl Steps {
    pub fn add(
        &mut self,
        op: &'static Op,
        inputs: Vec<Value>,
        arguments: Arc<Arguments<'static>>,
        planned: &[Output],
    ) -> Result<Vec<Value>> {
        let mut types = Vec::new();
        for output in planned {
            DTypes::VALUES.check("a result in a graph", output.dtype)?;
            types.push(ArrayType { dtype: output.dtype, layout: choose_layout(op, &inputs, output, &self.buffers)? });
        }
        Ok(self.add_exactly(op, inputs, arguments, types))
    }

    pub fn add_exactly(
        &mut self,
        op: &'static Op,
        inputs: Vec<Value>,
        arguments: Arc<Arguments<'static>>,
        types: Vec<ArrayType>,
    ) -> Vec<Value> {
        let buffers = self.buffers.len()..self.buffers.len() + types.len();
        self.list.push(Step { op, arguments, inputs, buffers: buffers.clone(), kernel: None });
        self.buffers.extend_from_slice(&types);
        buffers
            .zip(types)
            .map(|(at, ty)| Value::Pending(Pending { storage: Storage::Buffer(at), offset: 0, ty }))
            .collect()
    }

    /// The first.
    pub fn result_of(&self, step: &Step) -> &ArrayType {
        &self.buffers[step.buffers.start]
    }
}

/// The inputs as an op's `plan` sees them, with the values of constants up to some length.
pub fn described(inputs: &[Value], longest: usize) -> Result<Vec<Input<'_>>> {
    let described = inputs.iter().map(|input| match input {
        Value::Known(tensor) if input.len() <= longest => {
            Ok(Input { ty: tensor.ty.clone(), values: Some(tensor.view()?) })
        }
        _ => Ok(Input { ty: ArrayType::clone(input), values: None }),
    });
    described.collect()
}

/// Constants up to this length are compared by value, since each mention of a number is a constant of its own.
const SHORT: usize = 8;

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Pending(Storage, isize),
    Address(usize),
    Elements(Vec<(u64, u64)>),
}

/// Arguments that are equal if their bits are, so that a NaN equals itself and -0 differs from 0.
struct ByBits(Arc<Arguments<'static>>);

impl ByBits {
    fn floats(&self) -> impl Iterator<Item = u64> {
        self.0.floats.iter().map(|float| float.to_bits())
    }

    fn others(&self) -> (&[i64], &[u8], &[i32]) {
        (&self.0.ints, &self.0.bools, &self.0.dtypes)
    }
}

impl PartialEq for ByBits {
    fn eq(&self, other: &Self) -> bool {
        self.others() == other.others() && self.floats().eq(other.floats())
    }
}

impl Eq for ByBits {}

impl Hash for ByBits {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.floats().for_each(|bits| bits.hash(state));
        self.others().hash(state);
    }
}

/// With its lengths and strides.
type Operand = (Identity, Dims, Vec<isize>);

/// Steps with equal keys are alike, as long as their constants live.
#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    op: &'static str,
    arguments: ByBits,
    inputs: Vec<(DType, Option<Operand>)>,
}

impl Step {
    /// An input that does not count is known by its dtype alone.
    pub fn key(&self, counts: fn(&Value) -> bool) -> Key {
        let in_full = |input: &Value| (identity(input), input.dims().into(), input.strides().into());
        Key {
            op: self.op.name,
            arguments: ByBits(self.arguments.clone()),
            inputs: self.inputs.iter().map(|input| (input.dtype, counts(input).then(|| in_full(input)))).collect(),
        }
    }
}

fn identity(value: &Value) -> Identity {
    match value {
        Value::Pending(pending) => Identity::Pending(pending.storage, pending.offset),
        Value::Known(tensor) => match tensor.view() {
            Ok(view) if view.len() <= SHORT => {
                Identity::Elements(view.scalars().map(|each| (each.to::<f64>().to_bits(), each.to::<u64>())).collect())
            }
            _ => Identity::Address(tensor.memory.address().addr()),
        },
    }
}
