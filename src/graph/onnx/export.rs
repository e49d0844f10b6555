//! Writes a graph as an ONNX model, node for node.

use super::tensor::{element_type, encode};
use super::{MOST_BYTES, Stored, domain, proto};
use crate::array::{ArrayType, DType, Order, View};
use crate::engine::duplicate;
use crate::error::Result;
use crate::graph::specialise::{Specialiser, bind, specialise};
use crate::graph::{Graph, Id, Node, Operation, Value};
use crate::io::{failure, file};
use foldhash::HashSet;
use prost::Message;
use std::io::Write;
use std::path::Path;

/// Of a graph that was not itself imported.
const OPSET: i64 = 21;
const IR_VERSION: i64 = 10;

pub fn save(source: &Graph, examples: &[View], path: &Path) -> Result {
    ensure!(!source.outputs.is_empty(), "the graph has no outputs");
    let mut graph = source.clone();
    graph.keep_only_for(source.outputs.iter().map(|&(_, id)| id));
    let model = Exporter::new(&graph, examples)?.model()?;
    let size = model.encoded_len() as u64;
    ensure!(size <= MOST_BYTES, "the model would have {size} bytes; the limit is {MOST_BYTES}");
    let mut bytes = crate::array::try_vec(size as usize)?;
    model.encode(&mut bytes).map_err(failure)?;
    file::replace(path, |mut file| file.write_all(&bytes).map_err(failure))
}

struct Exporter<'a> {
    graph: &'a Graph,
    /// By number, as they are with the examples. Only their dtypes and ranks hold for all inputs.
    values: Vec<Option<Value>>,
    has_fixed_shapes: bool,
    /// By number.
    names: Vec<String>,
    taken: HashSet<String>,
    written: proto::Graph,
}

impl<'a> Exporter<'a> {
    fn new(graph: &'a Graph, examples: &[View]) -> Result<Self> {
        let (values, has_fixed_shapes) = probe(graph, examples)?;
        let (mut names, mut taken) = (vec![String::new(); graph.value_count], HashSet::default());
        let (inputs, outputs) = (graph.inputs.iter().map(|input| (&input.name, input.id)), graph.outputs.iter());
        for (name, id) in inputs.chain(outputs.map(|(name, id)| (name, *id))) {
            let is_usable = !name.is_empty() && (taken.insert(name.clone()) || names[id] == *name);
            ensure!(is_usable, "an input or output is named {name:?}; in ONNX each needs a name of its own");
            if names[id].is_empty() {
                names[id] = name.clone();
            }
        }
        let written = proto::Graph { name: "graph".into(), ..Default::default() };
        Ok(Self { graph, values, has_fixed_shapes, names, taken, written })
    }

    fn model(mut self) -> Result<proto::Model> {
        let graph = self.graph;
        self.written.inputs =
            graph.inputs.iter().map(|input| declare(&input.name, input.dtype, input.dims.clone())).collect();
        for (id, tensor) in &graph.constants {
            let name = self.name(*id);
            self.written.initializers.push(encode(name, &tensor.view()?)?);
        }
        graph.nodes.iter().try_for_each(|node| self.add_node(node))?;
        graph.outputs.iter().for_each(|(name, id)| self.add_output(name, *id));

        let imported = graph.nodes.iter().find_map(|node| match &node.operation {
            Operation::Onnx(stored) => Some(stored.opset),
            Operation::Op(..) => None,
        });
        let mut opsets = vec![proto::Opset { domain: String::new(), version: imported.unwrap_or(OPSET) }];
        if self.written.nodes.iter().any(|node| node.domain == domain::NAME) {
            opsets.push(proto::Opset { domain: domain::NAME.into(), version: domain::VERSION });
        }
        Ok(proto::Model { ir_version: IR_VERSION, producer: "ndops".into(), graph: Some(self.written), opsets })
    }

    fn new_name(&mut self) -> String {
        let mut candidates = (self.taken.len()..).map(|number| format!("v{number}"));
        candidates.find(|name| self.taken.insert(name.clone())).expect("there is no end of them")
    }

    fn name(&mut self, id: Id) -> String {
        if self.names[id].is_empty() {
            self.names[id] = self.new_name();
        }
        self.names[id].clone()
    }

    fn add_node(&mut self, node: &Node) -> Result {
        let inputs = node.inputs.iter().map(|id| id.map_or_else(String::new, |id| self.name(id))).collect();
        let outputs = node.results.clone().map(|id| self.name(id)).collect();
        let (operator, domain, attributes) = match &node.operation {
            Operation::Onnx(stored) => (stored.operator.name, "", attributes_of(stored)?),
            Operation::Op(op, arguments) => (op.name, domain::NAME, domain::write(arguments)?),
        };
        self.written.nodes.push(proto::Node {
            inputs,
            outputs,
            operator: operator.into(),
            domain: domain.into(),
            attributes,
            ..Default::default()
        });
        Ok(())
    }

    fn add_output(&mut self, name: &str, id: Id) {
        if self.names[id] != name {
            let (inputs, outputs) = (vec![self.name(id)], vec![name.into()]);
            self.written.nodes.push(proto::Node { inputs, outputs, operator: "Identity".into(), ..Default::default() });
        }
        let value = self.values[id].as_ref().expect("every value was kept");
        let dims = value.dims().iter().map(|&len| self.has_fixed_shapes.then_some(len)).collect();
        self.written.outputs.push(declare(name, value.dtype, Some(dims)));
    }
}

/// Every value, and whether its shape is the same for all inputs.
fn probe(graph: &Graph, examples: &[View]) -> Result<(Vec<Option<Value>>, bool)> {
    let every = Graph { outputs: (0..graph.value_count).map(|id| (String::new(), id)).collect(), ..graph.clone() };
    let fixed = graph.fixed_types().transpose()?;
    let (is_fixed, has_examples) = (fixed.is_some(), examples.len() == graph.inputs.len());
    let types = match fixed {
        Some(types) if examples.is_empty() => types,
        None if examples.is_empty() => bail!("an input's shape is not fixed, so an example of each input is needed"),
        _ => examples.iter().map(|example| ArrayType::clone(example)).collect(),
    };
    graph.check_inputs(types.iter())?;
    let (_, values, stop) = specialise(&every, &types)?;
    if stop == graph.nodes.len() {
        return Ok((values, is_fixed));
    }
    ensure!(has_examples, "some shapes depend on the inputs' values, so an example of each input is needed");
    let own = examples.iter().map(|example| Ok(Value::Known(duplicate(example, example.dtype, Order::C)?.into())));
    let mut values = bind(&every, own.collect::<Result<Vec<_>>>()?.into_iter());
    Specialiser::interpreter().walk(&every, 0, &mut values)?;
    Ok((values, false))
}

fn attributes_of(stored: &Stored) -> Result<Vec<proto::Attribute>> {
    let mut attributes = stored.attributes.clone();
    if let Some((attribute, tensor)) =
        attributes.iter_mut().find(|each| each.kind == proto::kind::TENSOR).zip(stored.tensor.as_ref())
    {
        attribute.tensor = Some(encode(String::new(), &tensor.view()?)?.into());
    }
    Ok(attributes)
}

fn declare(name: &str, dtype: DType, dims: Option<Vec<Option<usize>>>) -> proto::ValueInfo {
    let dimension = |len: Option<usize>| proto::Dimension { length: len.map(|len| len as i64) };
    let shape = dims.map(|dims| proto::Shape { dims: dims.into_iter().map(dimension).collect() });
    let tensor = Some(proto::TensorType { element_type: element_type(dtype), shape });
    proto::ValueInfo { name: name.into(), ty: Some(proto::Type { tensor }) }
}
