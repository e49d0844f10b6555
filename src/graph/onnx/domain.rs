//! The `org.ndops` domain: a node names a registered op, and holds libnd4j's four lists of arguments.

use super::proto::{self, Attribute, Opset, kind};
use super::tensor::{Reader, encode};
use crate::array::{DType, View};
use crate::engine::to_vec;
use crate::error::Result;
use crate::graph::Operation;
use crate::ops::custom::{Arguments, registry, try_list};

pub const NAME: &str = "org.ndops";
pub const VERSION: i64 = 1;

pub fn check_version(opsets: &[Opset], nodes: &[proto::Node]) -> Result {
    match opsets.iter().find(|opset| opset.domain == NAME).map(|opset| opset.version) {
        Some(VERSION) => Ok(()),
        Some(version) => bail!("it uses version {version} of {NAME}; this library reads version {VERSION}"),
        None if nodes.iter().any(|node| node.domain == NAME) => bail!("it uses {NAME}, but states no version of it"),
        None => Ok(()),
    }
}

pub fn write(Arguments { floats, ints, bools, dtypes }: &Arguments) -> Result<Vec<Attribute>> {
    let lists = [
        ("ints", try_list(ints.iter().copied())?),
        ("bools", try_list(bools.iter().map(|&flag| flag.into()))?),
        ("dtypes", try_list(dtypes.iter().map(|&code| code.into()))?),
    ];
    let given = lists.into_iter().filter(|(_, list)| !list.is_empty());
    let mut attributes: Vec<_> = given
        .map(|(name, ints)| Attribute { name: name.into(), kind: kind::INTS, ints, ..Default::default() })
        .collect();
    // ONNX's lists of floats have only 32 bits.
    if !floats.is_empty() {
        let tensor = Some(encode(String::new(), &View::of_slice(floats))?.into());
        attributes.push(Attribute { name: "floats".into(), kind: kind::TENSOR, tensor, ..Default::default() });
    }
    Ok(attributes)
}

pub(super) fn read(node: &proto::Node, reader: &mut Reader) -> Result<Operation> {
    let (op, count) = (registry::find_named(&node.operator)?, node.inputs.len());
    ensure!(op.has_room_for(count), "it has {count} inputs; the op takes {}", op.inputs.len());
    ensure!(!node.inputs.contains(&String::new()), "an input has no name; an op's may be left out only at the end");
    let mut arguments = Arguments::default();
    for attribute in &node.attributes {
        let ints = attribute.ints.iter();
        match (attribute.name.as_str(), attribute.kind, &attribute.tensor) {
            ("ints", kind::INTS, _) => arguments.ints = try_list(ints.copied())?.into(),
            ("bools", kind::INTS, _) => arguments.bools = try_list(ints.map(|&flag| u8::from(flag != 0)))?.into(),
            ("dtypes", kind::INTS, _) => {
                ints.clone().try_for_each(|&code| DType::from_code(code).map(drop))?;
                arguments.dtypes = try_list(ints.map(|&code| code as i32))?.into();
            }
            ("floats", kind::TENSOR, Some(tensor)) => arguments.floats = to_vec(&reader.read(tensor)?.view()?)?.into(),
            (name, ..) => bail!(
                "it has the attribute {name:?}; it may have the lists ints, bools and dtypes, and the tensor floats"
            ),
        }
    }
    Ok(Operation::Op(op, arguments.into()))
}
