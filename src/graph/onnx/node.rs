//! What an operator's definition works with: its node's attributes and inputs, and short ways to call ops.

use super::hints::{self, Hints};
use super::operators::Operator;
use super::proto::{self, Attribute, kind};
use super::tensor::encode;
use crate::array::{Array, DType, Dims, MAX_RANK, Order, Primitive, Scalar, View, broadcast_dims, resolve_axis};
use crate::engine::{duplicate, fill, to_vec};
use crate::error::Result;
use crate::graph::specialise::Specialiser;
use crate::graph::{Tensor, Value};
use crate::ops::custom::named::Named;
use crate::ops::custom::registry;

/// The first result of an op: `call!(node, "softmax", [x], axis = -1)`.
macro_rules! call {
    ($node:expr, $op:expr, [$($input:expr),*] $(, $name:ident = $value:expr)*) => {
        $node.result($op, &[$($input.as_ref()),*], &[$((stringify!($name), $value.into())),*])
    };
}

/// A standard operator's node, as a graph keeps it.
pub struct Stored {
    pub operator: &'static Operator,
    pub label: String,
    pub opset: i64,
    pub attributes: Vec<Attribute>,
    /// No operator has more than one among its attributes.
    pub tensor: Option<Tensor>,
    pub hints: Hints,
    pub output_count: usize,
}

impl Stored {
    pub fn expand(&self, specialiser: &Specialiser, inputs: &[Option<Value>]) -> Result<Vec<Value>> {
        let node = Node { stored: self, specialiser, inputs };
        let results = self.operator.expand(&node)?;
        if !self.hints.has(hints::COPY) {
            return Ok(results);
        }
        results.iter().map(|result| call!(node, "identity", [result])).collect()
    }

    pub fn write(&self, inputs: Vec<String>, outputs: Vec<String>) -> Result<proto::Node> {
        let mut attributes = self.attributes.clone();
        let place = attributes.iter_mut().find(|attribute| attribute.kind == kind::TENSOR);
        if let Some((attribute, tensor)) = place.zip(self.tensor.as_ref()) {
            attribute.tensor = Some(encode(String::new(), &tensor.view()?)?.into());
        }
        let (operator, documentation) = (self.operator.name.into(), self.hints.write());
        Ok(proto::Node { inputs, outputs, operator, attributes, documentation, ..Default::default() })
    }
}

/// The value of an op's argument; a list's has any length.
pub struct Setting(Vec<Scalar>);

macro_rules! settings {
    ($($type:ty => |$value:ident| $scalars:expr;)+) => {$(
        impl From<$type> for Setting {
            fn from($value: $type) -> Self {
                Self($scalars.into_iter().collect())
            }
        }
    )+};
}

settings! {
    f64 => |value| [Scalar::Float(value)];
    i64 => |value| [Scalar::Signed(value)];
    i32 => |value| [Scalar::Signed(value.into())];
    usize => |value| [Scalar::Signed(value as i64)];
    bool => |value| [Scalar::Signed(value.into())];
    DType => |value| [Scalar::Signed(value.code().into())];
    Vec<i64> => |values| values.into_iter().map(Scalar::Signed);
    &[usize] => |values| values.iter().map(|&value| Scalar::Signed(value as i64));
    std::ops::Range<usize> => |values| values.map(|value| Scalar::Signed(value as i64));
}

pub struct Node<'a> {
    pub stored: &'a Stored,
    specialiser: &'a Specialiser,
    inputs: &'a [Option<Value>],
}

/// The inputs and the attributes.
impl<'a> Node<'a> {
    pub fn optional(&self, index: usize) -> Option<&'a Value> {
        self.inputs.get(index)?.as_ref()
    }

    pub fn input(&self, index: usize) -> Result<&'a Value> {
        self.optional(index).ok_or_else(|| error!("input {index} is missing"))
    }

    pub fn all_inputs(&self) -> Result<Vec<&'a Value>> {
        (0..self.inputs.len().max(1)).map(|index| self.input(index)).collect()
    }

    /// A list that decides shapes has at most two entries for each axis, or one for each result.
    fn longest_list(&self) -> usize {
        self.stored.output_count.max(2 * MAX_RANK)
    }

    /// The elements of an input that decides shapes.
    pub fn elements<P: Primitive>(&self, index: usize) -> Result<Vec<P>> {
        let (input, most) = (self.input(index)?, self.longest_list());
        ensure!(input.len() <= most, "input {index} has {} elements; the limit is {most}", input.len());
        to_vec(&self.specialiser.known(input)?)
    }

    /// The one element of such an input.
    pub fn element<P: Primitive>(&self, index: usize) -> Result<P> {
        let dims = self.input(index)?.dims();
        ensure!(dims.iter().all(|&len| len == 1), "input {index} has shape {dims:?}; it must have one element");
        Ok(self.elements(index)?[0])
    }

    pub fn optional_elements(&self, index: usize) -> Result<Option<Vec<i64>>> {
        self.optional(index).map(|_| self.elements(index)).transpose()
    }

    /// A list that is an input, or in older opsets an attribute.
    pub fn list(&self, index: usize, name: &str) -> Result<Option<Vec<i64>>> {
        self.optional_elements(index)?.map_or_else(|| self.ints(name), |list| Ok(Some(list)))
    }

    /// The lengths of an input that must have this rank.
    pub fn dims<const RANK: usize>(&self, index: usize) -> Result<[usize; RANK]> {
        let dims = self.input(index)?.dims();
        dims.try_into().map_err(|_| error!("input {index} has shape {dims:?}; it must have rank {RANK}"))
    }

    pub fn has_hint(&self, word: &str) -> bool {
        self.stored.hints.has(word)
    }

    pub fn attribute(&self, name: &str) -> Option<&'a Attribute> {
        self.stored.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn int(&self, name: &str, default: i64) -> i64 {
        self.attribute(name).map_or(default, Attribute::int)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.int(name, 0) != 0
    }

    pub fn float(&self, name: &str, default: f32) -> f64 {
        self.stored.hints.refine(name, self.attribute(name).map_or(default, Attribute::float))
    }

    pub fn ints(&self, name: &str) -> Result<Option<Vec<i64>>> {
        let (Some(Attribute { ints, .. }), most) = (self.attribute(name), self.longest_list()) else { return Ok(None) };
        ensure!(ints.len() <= most, "{name} has {} entries; the limit is {most}", ints.len());
        Ok(Some(ints.clone()))
    }

    /// The place of a text among the choices. The first is the default.
    pub fn choice(&self, name: &str, choices: &[&str]) -> Result<usize> {
        let Some(text) = self.attribute(name).map(Attribute::text) else { return Ok(0) };
        choices.iter().position(|choice| choice.as_bytes() == text).ok_or_else(|| {
            error!("{name} is {:?}; it must be one of {}", String::from_utf8_lossy(text), choices.join(", "))
        })
    }

    /// The attribute `axis`, among those of the first input.
    pub fn axis(&self, default: i64) -> Result<usize> {
        resolve_axis(self.int("axis", default), self.input(0)?.rank())
    }
}

/// Ops and constants.
impl Node<'_> {
    pub fn results(&self, op: &str, inputs: &[&Value], settings: &[(&str, Setting)]) -> Result<Vec<Value>> {
        let op = registry::find_named(op)?;
        let mut named = Named::new(op, inputs.len());
        for (name, Setting(values)) in settings {
            named.set(named.find(name)?, values.iter().copied())?;
        }
        self.specialiser.apply(op, inputs.iter().copied().cloned().collect(), named.finish()?.into())
    }

    pub fn result(&self, op: &str, inputs: &[&Value], settings: &[(&str, Setting)]) -> Result<Value> {
        self.results(op, inputs, settings)?.into_iter().next().ok_or_else(|| error!("{op} gave no result"))
    }

    pub fn number(&self, value: f64, dtype: DType) -> Result<Value> {
        let mut array = Array::zeros(dtype, &[], Order::C)?;
        fill(Scalar::Float(value), &array.view_mut())?;
        Ok(Value::Known(array.into()))
    }

    pub fn vector<P: Primitive>(&self, elements: &[P]) -> Result<Value> {
        Ok(Value::Known(duplicate(&View::of_slice(elements), P::DTYPE, Order::C)?.into()))
    }

    pub fn shape(&self, dims: &[usize]) -> Result<Value> {
        self.vector(&Vec::from_iter(dims.iter().map(|&len| len as i64)))
    }

    /// A binary op whose second operand is a number.
    pub fn with_number(&self, op: &str, x: &Value, number: f64) -> Result<Value> {
        call!(self, op, [x, self.number(number, x.dtype)?])
    }

    pub fn cast(&self, x: &Value, dtype: DType) -> Result<Value> {
        if x.dtype == dtype { Ok(x.clone()) } else { call!(self, "cast", [x], dtype = dtype) }
    }

    pub fn reshape(&self, x: &Value, dims: &[usize]) -> Result<Value> {
        call!(self, "reshape", [x, self.shape(dims)?])
    }

    pub fn broadcast(&self, x: &Value, dims: &[usize]) -> Result<Value> {
        if x.has_dims(dims) { Ok(x.clone()) } else { call!(self, "broadcast_to", [x, self.shape(dims)?]) }
    }

    pub fn permute(&self, x: &Value, order: &[usize]) -> Result<Value> {
        call!(self, "permute", [x], order = order)
    }

    pub fn swap_axes(&self, x: &Value, a: usize, b: usize) -> Result<Value> {
        let mut order: Dims = (0..x.rank()).collect();
        order.swap(a, b);
        self.permute(x, &order)
    }

    pub fn concat(&self, parts: &[Value], axis: usize) -> Result<Value> {
        self.result("concat", &Vec::from_iter(parts), &[("axis", axis.into())])
    }

    pub fn narrow(&self, x: &Value, axis: usize, start: usize, len: usize) -> Result<Value> {
        let mut bounds: Vec<_> = std::iter::repeat_n(0, x.rank()).chain(x.dims().iter().copied()).collect();
        (bounds[axis], bounds[x.rank() + axis]) = (start, len);
        call!(self, "slice", [x], starts_then_sizes = &bounds[..])
    }

    /// A vector, with axes of length 1 after it so that it lies along `axis` of an array of this rank.
    pub fn along(&self, vector: &Value, axis: usize, rank: usize) -> Result<Value> {
        self.reshape(vector, &Dims::from_iter((axis..rank).map(|at| if at == axis { vector.len() } else { 1 })))
    }

    /// 0, 1, ... up to `len`, in int64.
    pub fn counting(&self, len: usize) -> Result<Value> {
        call!(self, "range", [], start = 0.0, limit = len as f64, dtype = DType::I64)
    }

    /// For each element of an array of this shape, its position along an axis.
    pub fn positions(&self, axis: usize, dims: &[usize]) -> Result<Value> {
        self.broadcast(&self.along(&self.counting(dims[axis])?, axis, dims.len())?, dims)
    }

    /// x where the condition holds and y elsewhere, all broadcast.
    pub fn select(&self, condition: &Value, x: &Value, y: &Value) -> Result<Value> {
        let dims = broadcast_dims(&broadcast_dims(x.dims(), y.dims())?, condition.dims())?;
        call!(self, "select", [self.broadcast(condition, &dims)?, self.broadcast(x, &dims)?, self.broadcast(y, &dims)?])
    }
}

pub fn lengths(name: &str, listed: &[i64]) -> Result<Dims> {
    ensure!(listed.len() <= MAX_RANK, "{name} has {} entries; the highest rank is {MAX_RANK}", listed.len());
    listed
        .iter()
        .map(|&len| usize::try_from(len).map_err(|_| error!("{name} is {listed:?}; no entry may be negative")))
        .collect()
}
