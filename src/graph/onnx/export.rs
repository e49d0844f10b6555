//! Writes a graph as an ONNX model. An op becomes standard operators if it has a form, and else a node of the domain.

use super::forms::{self, Call, Term};
use super::tensor::{element_type, encode};
use super::{census, domain, proto};
use crate::array::{ArrayType, DType, Layout, Order, View, try_vec};
use crate::engine::duplicate;
use crate::error::Result;
use crate::graph::specialise::{Specialiser, bind, specialise};
use crate::graph::{Graph, Id, Node, Operation, Value};
use crate::io::{failure, file};
use foldhash::{HashMap, HashSet};
use prost::Message;
use std::io::Write;
use std::path::Path;

/// Of a graph that was not itself imported.
const OPSET: i64 = 21;

pub fn save(source: &Graph, examples: &[View], path: &Path) -> Result {
    ensure!(!source.outputs.is_empty(), "the graph has no outputs");
    let mut graph = source.clone();
    graph.keep_only_for(source.outputs.iter().map(|&(_, id)| id));
    let model = Exporter::new(&graph, examples)?.model()?;
    census::check_size(model.encoded_len() as u64)?;
    let mut bytes = try_vec(model.encoded_len())?;
    model.encode(&mut bytes).map_err(failure)?;
    census::check_contents(&bytes)?;
    file::replace(path, |mut file| file.write_all(&bytes).map_err(failure))
}

/// The oldest version of the format that has this opset, and lets weights be other than inputs.
fn ir_version(opset: i64) -> i64 {
    const FIRST_OPSETS: [i64; 10] = [10, 11, 12, 15, 19, 21, 23, 24, 25, 28];
    4 + FIRST_OPSETS.partition_point(|&first| first <= opset) as i64
}

/// Every value as it is with the examples. Unless the shapes are fixed, only its dtype and rank hold for all inputs.
struct Probe {
    specialiser: Specialiser,
    values: Vec<Option<Value>>,
    has_fixed_shapes: bool,
}

impl Probe {
    fn new(graph: &Graph, examples: &[View]) -> Result<Self> {
        let every = Graph { outputs: (0..graph.value_count).map(|id| (String::new(), id)).collect(), ..graph.clone() };
        let in_c_order =
            |example: &View| Ok(ArrayType { dtype: example.dtype, layout: Layout::dense(example.dims(), Order::C)? });
        let fixed = graph.fixed_types().transpose()?;
        let has_fixed_shapes = fixed.is_some();
        let types = if examples.is_empty() {
            fixed.ok_or_else(|| error!("an input's shape is not fixed, so an example of each input is needed"))?
        } else {
            examples.iter().map(in_c_order).collect::<Result<_>>()?
        };
        graph.check_inputs(types.iter())?;
        let (specialiser, values, stop) = specialise(&every, &types)?;
        if stop == graph.nodes.len() {
            return Ok(Self { specialiser, values, has_fixed_shapes });
        }

        ensure!(
            examples.len() == graph.inputs.len(),
            "some shapes depend on the inputs' values, so an example of each input is needed"
        );
        let known = |example: &View| Ok(Value::Known(duplicate(example, example.dtype, Order::C)?.into()));
        let mut values = bind(&every, examples.iter().map(known).collect::<Result<Vec<_>>>()?.into_iter());
        let specialiser = Specialiser::interpreter();
        specialiser.walk(&every, 0, &mut values)?;
        Ok(Self { specialiser, values, has_fixed_shapes: false })
    }

    fn value(&self, id: Id) -> &Value {
        self.values[id].as_ref().expect("every value was kept")
    }
}

/// Inputs and outputs keep their names. The other values are numbered, after a prefix that none of those has.
struct Names<'a> {
    given: HashMap<Id, &'a str>,
    prefix: String,
}

impl<'a> Names<'a> {
    fn new(graph: &'a Graph) -> Result<Self> {
        let (mut given, mut owners) = (HashMap::default(), HashMap::default());
        let inputs = graph.inputs.iter().map(|input| (input.name.as_str(), input.id));
        for (name, id) in inputs.chain(graph.outputs.iter().map(|(name, id)| (name.as_str(), *id))) {
            let is_usable = !name.is_empty() && *owners.entry(name).or_insert(id) == id;
            ensure!(is_usable, "an input or output is named {name:?}; in ONNX each needs a name of its own");
            given.entry(id).or_insert(name);
        }
        let underscores = owners.keys().map(|name| name.len() - name.trim_start_matches('_').len()).max();
        Ok(Self { given, prefix: "_".repeat(underscores.unwrap_or(0) + 1) })
    }

    fn numbered(&self, id: Id) -> String {
        format!("{}{id}", self.prefix)
    }

    fn of(&self, id: Id) -> String {
        self.given.get(&id).map_or_else(|| self.numbered(id), |&name| name.into())
    }
}

struct Exporter<'a> {
    graph: &'a Graph,
    probe: Probe,
    names: Names<'a>,
    constants: HashSet<Id>,
    opset: i64,
}

impl<'a> Exporter<'a> {
    fn new(graph: &'a Graph, examples: &[View]) -> Result<Self> {
        let imported = graph.nodes.iter().find_map(|node| match &node.operation {
            Operation::Onnx(stored) => Some(stored.opset),
            Operation::Op(..) => None,
        });
        Ok(Self {
            graph,
            names: Names::new(graph)?,
            probe: Probe::new(graph, examples)?,
            constants: graph.constants.iter().map(|&(id, _)| id).collect(),
            opset: imported.unwrap_or(OPSET),
        })
    }

    fn model(&self) -> Result<proto::Model> {
        let mut graph = self.body()?;
        for input in &self.graph.inputs {
            let dims = input.dims.clone().unwrap_or_else(|| vec![None; self.probe.value(input.id).rank()]);
            graph.inputs.push(declare(input.name.clone(), input.dtype, dims));
        }
        let mut copied = HashSet::default();
        for (name, id) in &self.graph.outputs {
            if self.names.of(*id) != *name && copied.insert(name) {
                let (inputs, outputs) = (vec![self.names.of(*id)], vec![name.clone()]);
                graph.nodes.push(proto::Node { inputs, outputs, operator: "Identity".into(), ..Default::default() });
            }
            graph.outputs.push(self.describe(name.clone(), *id));
        }

        let mut opsets = vec![proto::Opset { domain: String::new(), version: self.opset }];
        if graph.nodes.iter().any(|node| node.domain == domain::NAME) {
            opsets.push(proto::Opset { domain: domain::NAME.into(), version: domain::VERSION });
        }
        Ok(proto::Model { ir_version: ir_version(self.opset), producer: "ndops".into(), graph: Some(graph), opsets })
    }

    /// The nodes and constants. A form may absorb an input such as the axes, so going backwards finds what is read.
    fn body(&self) -> Result<proto::Graph> {
        let mut body = proto::Graph { name: "graph".into(), ..Default::default() };
        let mut read: HashSet<_> = self.graph.outputs.iter().map(|&(_, id)| self.names.of(id)).collect();
        for node in self.graph.nodes.iter().rev() {
            if node.results.clone().any(|id| read.contains(&self.names.of(id))) {
                let proto::Graph { nodes, initializers, values, .. } = self.write(node)?;
                read.extend(nodes.iter().flat_map(|node| node.inputs.clone()));
                body.nodes.extend(nodes.into_iter().rev());
                body.initializers.extend(initializers);
                body.values.extend(values);
            }
        }
        body.nodes.reverse();
        for (id, tensor) in self.graph.constants.iter().filter(|&&(id, _)| read.contains(&self.names.of(id))) {
            body.initializers.push(encode(self.names.of(*id), &tensor.view()?)?);
        }
        Ok(body)
    }

    fn write(&self, node: &Node) -> Result<proto::Graph> {
        let inputs = node.inputs.iter().map(|id| id.map_or_else(String::new, |id| self.names.of(id))).collect();
        let outputs = node.results.clone().map(|id| self.names.of(id)).collect();
        let (op, arguments) = match &node.operation {
            Operation::Op(op, arguments) => (*op, arguments),
            Operation::Onnx(stored) => {
                return Ok(proto::Graph { nodes: vec![stored.write(inputs, outputs)?], ..Default::default() });
            }
        };
        let call = Call {
            op,
            arguments,
            inputs: node.inputs.iter().flatten().map(|&id| self.term(id)).collect(),
            results: node.results.clone().map(|id| self.term(id)).collect(),
            prefix: self.names.numbered(node.results.start),
        };
        if let Some(standard) = forms::write(&call, self.opset, &self.probe.specialiser) {
            return Ok(standard);
        }
        let (operator, attributes) = (op.name.into(), domain::write(arguments)?);
        let own =
            proto::Node { inputs, outputs, operator, attributes, domain: domain::NAME.into(), ..Default::default() };
        // Other readers cannot work out these types.
        let values = node.results.clone().map(|id| self.describe(self.names.of(id), id)).collect();
        Ok(proto::Graph { nodes: vec![own], values, ..Default::default() })
    }

    fn term(&self, id: Id) -> Term {
        let is_fixed = self.probe.has_fixed_shapes || self.constants.contains(&id);
        Term { name: self.names.of(id), example: self.probe.value(id).clone(), is_fixed }
    }

    fn describe(&self, name: String, id: Id) -> proto::ValueInfo {
        let value = self.probe.value(id);
        declare(name, value.dtype, value.dims().iter().map(|&len| self.probe.has_fixed_shapes.then_some(len)).collect())
    }
}

fn declare(name: String, dtype: DType, dims: Vec<Option<usize>>) -> proto::ValueInfo {
    let dims = dims.into_iter().map(|len| proto::Dimension { length: len.map(|len| len as i64) }).collect();
    let tensor = Some(proto::TensorType { element_type: element_type(dtype), shape: Some(proto::Shape { dims }) });
    proto::ValueInfo { name, ty: Some(proto::Type { tensor }) }
}
