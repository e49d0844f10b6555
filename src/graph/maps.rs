//! Elementwise steps, as one chain of the engine's.

use super::passes::{Group, Home};
use super::steps::Steps;
use super::value::Value;
use crate::array::ArrayType;
use crate::engine::chain::{Chain, Link, Source};

pub struct Maps {
    pub chain: Chain,
    pub inputs: Vec<Value>,
    /// The buffers of the chain's outputs.
    pub kept: Vec<usize>,
}

impl Maps {
    /// Unless the group has no links.
    pub fn of(group: &Group, steps: &Steps, homes: &[Home]) -> Option<Self> {
        let (own, mut inputs, mut kept) = (&steps.list[group.links.clone()], Vec::<Value>::new(), Vec::new());
        let layout = &steps.result_of(own.first()?).layout;
        let mut source_of = |value: &Value| {
            let link = own.iter().position(|step| value.buffer() == Some(step.buffers.start));
            link.map(Source::Link).unwrap_or_else(|| {
                Source::Input(inputs.iter().position(|input| input.is_same_as(value)).unwrap_or_else(|| {
                    inputs.push(value.clone());
                    inputs.len() - 1
                }))
            })
        };
        let links = own.iter().map(|step| {
            let (kernel, buffer) = (step.kernel.expect("a link has one"), step.buffers.start);
            let is_kept = !matches!(homes[buffer], Home::Chain);
            kept.extend(is_kept.then_some(buffer));
            let sources = step.inputs[..kernel.input_count()].iter().map(&mut source_of).collect();
            Link { kernel, sources, dtype: steps.buffers[buffer].dtype, is_kept }
        });
        let links: Vec<_> = links.collect();
        let types = inputs.iter().map(|input| ArrayType::clone(input)).collect();
        Some(Self { chain: Chain::new(layout, types, &links, group.head.is_some()), inputs, kept })
    }
}
