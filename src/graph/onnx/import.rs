//! Reads ONNX models. Each of a model's nodes stays one node, and becomes ops once its inputs' types are known.

use super::hints::Hints;
use super::tensor::{Reader, dtype_of};
use super::{Stored, census, domain, operators, proto};
use crate::array::{MAX_RANK, try_vec};
use crate::error::Result;
use crate::graph::{Graph, Id, Operation};
use crate::io::{failure, file};
use crate::ops::custom::registry;
use foldhash::HashMap;
use prost::Message;
use prost::bytes::Bytes;
use std::collections::BTreeSet;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

const OPSETS: RangeInclusive<i64> = 7..=29;

pub fn load(path: &Path) -> Result<Graph> {
    let model = decode(path)?;
    let source = model.graph.ok_or_else(|| error!("it is not an ONNX model: it has no graph"))?;
    domain::check_version(&model.opsets, &source.nodes)?;
    check_operators(&source.nodes)?;
    let opset = model.opsets.iter().find(|opset| is_standard(&opset.domain)).map_or(0, |opset| opset.version);
    ensure!(
        OPSETS.contains(&opset) || source.nodes.iter().all(|node| node.domain == domain::NAME),
        "the opset is {opset}; it must be from {} to {}",
        OPSETS.start(),
        OPSETS.end()
    );
    Importer { graph: Graph::default(), values: HashMap::default(), reader: Reader::beside(path), opset }.import(source)
}

fn decode(path: &Path) -> Result<proto::Model> {
    let (file, size) = file::open(path)?;
    census::check_size(size)?;
    let mut bytes = try_vec(size as usize)?;
    file.take(size).read_to_end(&mut bytes).map_err(failure)?;
    census::check_contents(&bytes)?;
    proto::Model::decode(Bytes::from(bytes)).map_err(|error| error!("it is not an ONNX model: {error}"))
}

fn is_standard(domain: &str) -> bool {
    matches!(domain, "" | "ai.onnx")
}

/// Names all that is lacking at once.
fn check_operators(nodes: &[proto::Node]) -> Result {
    let mut lacking = BTreeSet::new();
    for proto::Node { operator: name, domain, attributes, .. } in nodes {
        match operators::find(name) {
            _ if domain == domain::NAME && registry::find_named(name).is_ok() => {}
            _ if !is_standard(domain) => lacking.extend([format!("{domain}.{name}")]),
            None => lacking.extend([name.clone()]),
            Some(operator) => {
                let unknown = attributes.iter().filter(|attribute| !operator.reads(&attribute.name));
                lacking.extend(unknown.map(|attribute| format!("{name} with {}", attribute.name)));
            }
        }
    }
    ensure!(lacking.is_empty(), "these operators are not supported: {}", Vec::from_iter(lacking).join(", "));
    Ok(())
}

struct Importer<'a> {
    graph: Graph,
    values: HashMap<String, Id>,
    reader: Reader<'a>,
    opset: i64,
}

impl Importer<'_> {
    fn import(mut self, source: proto::Graph) -> Result<Graph> {
        for tensor in source.initializers {
            let id = self.graph.add_constant(self.reader.read(&tensor)?)?;
            self.define(&tensor.name, id)?;
        }
        // Older models list their weights among the inputs too.
        let inputs: Vec<_> = source.inputs.iter().filter(|input| !self.values.contains_key(&input.name)).collect();
        for input in inputs {
            self.add_input(input).map_err(|error| error.within(format_args!("input {:?}", input.name)))?;
        }
        for node in source.nodes {
            let name = [&node.name].into_iter().chain(&node.outputs).find(|name| !name.is_empty());
            let label = format!("{} {:?}", node.operator, name.map_or("", String::as_str));
            self.add_node(node, label.clone()).map_err(|error| error.within(label))?;
        }
        for output in &source.outputs {
            self.graph.add_output(&output.name, self.find(&output.name)?)?;
        }
        Ok(self.graph)
    }

    fn define(&mut self, name: &str, id: Id) -> Result {
        ensure!(self.values.insert(name.to_owned(), id).is_none(), "the value {name:?} is defined twice");
        Ok(())
    }

    fn find(&self, name: &str) -> Result<Id> {
        self.values.get(name).copied().ok_or_else(|| {
            error!("the value {name:?} is used before it is defined; the nodes must be in order, and without cycles")
        })
    }

    fn add_input(&mut self, input: &proto::ValueInfo) -> Result {
        let ty = input.ty.as_ref().and_then(|ty| ty.tensor.as_ref());
        let ty = ty.ok_or_else(|| error!("it is not a tensor, and only those are supported"))?;
        // Some exporters write -1 for a symbolic length.
        let length = |dimension: &proto::Dimension| usize::try_from(dimension.length?).ok();
        let dims: Option<Vec<_>> = ty.shape.as_ref().map(|shape| shape.dims.iter().map(length).collect());
        let rank = dims.as_ref().map_or(0, Vec::len);
        ensure!(rank <= MAX_RANK, "it has rank {rank}; the limit is {MAX_RANK}");
        let id = self.graph.add_input(&input.name, dtype_of(ty.element_type.into())?, dims)?;
        self.define(&input.name, id)
    }

    fn add_node(&mut self, mut node: proto::Node, label: String) -> Result {
        let inputs = node.inputs.iter().map(|name| (!name.is_empty()).then(|| self.find(name)).transpose());
        let inputs = inputs.collect::<Result<_>>()?;
        let output_count = node.outputs.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let operation = if node.domain == domain::NAME {
            domain::read(&node, &mut self.reader)?
        } else {
            let tensor = node.attributes.iter_mut().find_map(|attribute| attribute.tensor.take());
            Operation::Onnx(Arc::new(Stored {
                operator: operators::find(&node.operator).expect("the operators were checked"),
                label,
                opset: self.opset,
                attributes: node.attributes,
                tensor: tensor.map(|tensor| self.reader.read(&tensor)).transpose()?,
                hints: Hints::read(&node.documentation),
                output_count,
            }))
        };
        let first = self.graph.add_node(operation, inputs, output_count)?;
        let mut named = node.outputs.iter().zip(first..).filter(|(name, _)| !name.is_empty());
        named.try_for_each(|(name, id)| self.define(name, id))
    }
}
