//! Computes the nodes that depend on constants alone, once for all shapes.

use crate::error::Result;
use crate::graph::budget::Budget;
use crate::graph::specialise::{Specialiser, bind};
use crate::graph::{Graph, Value};

pub fn fold_constants(graph: &mut Graph) -> Result {
    let (mut bindings, mut kept) = (bind(graph, std::iter::empty()), Vec::new());
    // Those that a node which is kept has read, and the outputs.
    let mut is_needed = vec![false; graph.value_count];
    graph.outputs.iter().for_each(|&(_, id)| is_needed[id] = true);
    let (last_use, specialiser) = (graph.last_uses(), Specialiser::new(Budget::of(graph)));

    for (number, node) in std::mem::take(&mut graph.nodes).into_iter().enumerate() {
        let inputs = || node.inputs.iter().flatten().copied();
        let is_constant = inputs().all(|id| bindings[id].is_some());
        let results = if is_constant { specialiser.expand(&node, &bindings)? } else { None };
        let results = results.filter(|results| results.iter().all(|result| matches!(result, Value::Known(_))));
        inputs().for_each(|id| is_needed[id] |= results.is_none());
        inputs().filter(|&id| last_use[id] == number && !is_needed[id]).for_each(|id| bindings[id] = None);
        match results {
            Some(results) => node.results.zip(results).for_each(|(id, result)| bindings[id] = Some(result)),
            None => kept.push(node),
        }
    }
    let needed = bindings.into_iter().enumerate().filter(|&(id, _)| is_needed[id]);
    graph.constants = needed.filter_map(|(id, value)| Some((id, value?.into_known()?))).collect();
    graph.nodes = kept;
    Ok(())
}
