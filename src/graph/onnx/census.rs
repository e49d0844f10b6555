//! Counts what a model's bytes hold before they are decoded, since two bytes can decode to a few hundred.

use crate::error::Result;
use prost::DecodeError;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

/// Protocol Buffers' own limit.
const MOST_BYTES: u64 = i32::MAX as u64;
const MOST_PARTS: usize = 1 << 22;
const MOST_NUMBERS: usize = 1 << 28;

/// The fields of `proto` that have others within them. None contains its own kind, so nesting has a fixed depth.
#[derive(Clone, Copy)]
enum Part {
    Model,
    Graph,
    Node,
    Attribute,
    Tensor,
    ValueInfo,
    Type,
    TensorType,
    Shape,
    Integers,
}

impl Part {
    fn field(self, tag: u32) -> Option<Self> {
        use Part::*;
        Some(match (self, tag) {
            (Model, 7) => Graph,
            (Graph, 1) => Node,
            (Graph | Attribute, 5) => Tensor,
            (Graph, 11..=13) => ValueInfo,
            (Node, 5) => Attribute,
            (Attribute, 8) | (Tensor, 1 | 5 | 7 | 11) => Integers,
            (ValueInfo, 2) => Type,
            (Type, 1) => TensorType,
            (TensorType, 2) => Shape,
            _ => return None,
        })
    }
}

#[derive(Default)]
struct Census {
    parts: usize,
    numbers: usize,
}

impl Census {
    fn count(&mut self, part: Part, mut bytes: &[u8]) -> Result<(), DecodeError> {
        if let Part::Integers = part {
            // Only the last byte of each has its top bit clear.
            self.numbers += bytes.iter().filter(|byte| byte.is_ascii()).count();
            return Ok(());
        }
        while !bytes.is_empty() && self.parts <= MOST_PARTS && self.numbers <= MOST_NUMBERS {
            let (tag, wire_type) = decode_key(&mut bytes)?;
            let field = bytes;
            skip_field(wire_type, tag, &mut bytes, DecodeContext::default())?;
            if wire_type != WireType::LengthDelimited {
                self.numbers += 1;
                continue;
            }
            self.parts += 1;
            if let Some(inner) = part.field(tag) {
                let mut contents = &field[..field.len() - bytes.len()];
                decode_varint(&mut contents)?;
                self.count(inner, contents)?;
            }
        }
        Ok(())
    }
}

pub fn check_size(bytes: u64) -> Result {
    ensure!(bytes <= MOST_BYTES, "the model has {bytes} bytes; the limit is {MOST_BYTES}, without external data");
    Ok(())
}

pub fn check_contents(bytes: &[u8]) -> Result {
    let mut census = Census::default();
    census.count(Part::Model, bytes).map_err(|error| error!("it is not an ONNX model: {error}"))?;
    ensure!(census.parts <= MOST_PARTS, "the model passes the limit of {MOST_PARTS} messages and names");
    ensure!(census.numbers <= MOST_NUMBERS, "the model passes the limit of {MOST_NUMBERS} numbers outside raw data");
    Ok(())
}
