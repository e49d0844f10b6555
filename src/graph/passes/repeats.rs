//! Lets the readers of a step that repeats an earlier one read that instead.

use crate::array::{DType, Dims};
use crate::graph::specialise::{Step, Steps};
use crate::graph::value::{Pending, Storage, Value};
use crate::ops::custom::Nature;
use foldhash::HashMap;

/// Constants up to this length are compared by value, since each mention of a number is a constant of its own.
const SHORT: usize = 8;

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Pending(Storage, isize),
    Address(usize),
    Elements(Vec<(u64, u64)>),
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: &'static str,
    inputs: Vec<(Identity, DType, Dims, Vec<isize>)>,
    arguments: (Vec<u64>, Vec<i64>, Vec<u8>, Vec<i32>),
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

fn key(Step { op, arguments, inputs, .. }: &Step) -> Key {
    let floats = arguments.floats.iter().map(|float| float.to_bits()).collect();
    Key {
        op: op.name,
        inputs: inputs
            .iter()
            .map(|each| (identity(each), each.dtype, each.dims().into(), each.strides().into()))
            .collect(),
        arguments: (floats, arguments.ints.to_vec(), arguments.bools.to_vec(), arguments.dtypes.to_vec()),
    }
}

/// The repeats are left in place, dead.
pub fn merge_repeats(Steps { list, buffers }: &mut Steps, results: &mut [Value]) {
    let (mut originals, mut seen) = (Vec::from_iter(0..buffers.len()), HashMap::default());
    let redirect = |values: &mut [Value], originals: &[usize]| {
        for value in values {
            if let Value::Pending(Pending { storage: Storage::Buffer(buffer), .. }) = value {
                *buffer = originals[*buffer];
            }
        }
    };
    for step in list {
        redirect(&mut step.inputs, &originals);
        if step.op.nature != Nature::Unrepeatable {
            let first = *seen.entry(key(step)).or_insert(step.buffers.start);
            step.buffers.clone().zip(first..).for_each(|(buffer, original)| originals[buffer] = original);
        }
    }
    redirect(results, &originals);
}
