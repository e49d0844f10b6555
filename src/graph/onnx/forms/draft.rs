//! What a form works with: the call's inputs and arguments, and short ways to write nodes.

use super::support::is_supported;
use super::{Call, require};
use crate::array::{Array, ArrayType, DType, Order, Scalar, View};
use crate::engine::{duplicate, fill};
use crate::graph::onnx::hints::Hints;
use crate::graph::onnx::proto::{self, Attribute, kind};
use crate::graph::onnx::tensor::{element_type, encode};
use crate::graph::onnx::{Stored, operators};
use crate::graph::specialise::Specialiser;
use crate::graph::{Tensor, Value};
use crate::ops::custom::{Argument, Request};
use foldhash::HashMap;
use std::cell::{Cell, RefCell};
use std::ops::Deref;

/// Writes a node with one result: `node!(draft, "Softmax", [x], axis = -1)`.
macro_rules! node {
    ($draft:expr, $operator:expr, [$($input:expr),*] $(, $name:ident = $value:expr)*) => {
        $draft.node($operator, &[$($input.as_ref()),*], vec![$((stringify!($name), $value.into())),*])
    };
}

/// A named value of the model.
#[derive(Clone)]
pub struct Term {
    pub name: String,
    pub example: Value,
    /// Whether it has the example's shape whatever the graph's inputs, and its elements too if those are known.
    pub is_fixed: bool,
}

impl Term {
    pub fn fixed_dims(&self) -> Option<&[usize]> {
        self.is_fixed.then(|| self.dims())
    }

    pub fn constant(&self) -> Option<View<'_>> {
        match &self.example {
            Value::Known(tensor) if self.is_fixed => tensor.view().ok(),
            _ => None,
        }
    }
}

impl AsRef<Self> for Term {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Deref for Term {
    type Target = ArrayType;

    fn deref(&self) -> &ArrayType {
        &self.example
    }
}

/// The value of an attribute.
pub enum Setting {
    Int(i64),
    Float(f64),
    Ints(Vec<i64>),
    Text(&'static str),
    Tensor(Tensor),
}

macro_rules! settings {
    ($($type:ty => |$value:ident| $setting:expr;)+) => {$(
        impl From<$type> for Setting {
            fn from($value: $type) -> Self {
                $setting
            }
        }
    )+};
}

settings! {
    i64 => |value| Self::Int(value);
    usize => |value| Self::Int(value as i64);
    bool => |value| Self::Int(value.into());
    DType => |value| Self::Int(element_type(value).into());
    f64 => |value| Self::Float(value);
    Vec<i64> => |values| Self::Ints(values);
    &'static str => |text| Self::Text(text);
    Tensor => |tensor| Self::Tensor(tensor);
}

pub type Settings = Vec<(&'static str, Setting)>;

pub struct Draft<'a> {
    pub call: &'a Call<'a>,
    pub opset: i64,
    request: Request<'a>,
    specialiser: &'a Specialiser,
    written: RefCell<proto::Graph>,
    /// For the next node.
    hints: RefCell<Hints>,
    name_count: Cell<usize>,
}

/// The call's inputs and arguments. An argument is `None` unless it is constant.
impl<'a> Draft<'a> {
    pub fn new(call: &'a Call<'a>, request: Request<'a>, opset: i64, specialiser: &'a Specialiser) -> Self {
        let (written, hints, name_count) = Default::default();
        Self { call, opset, request, specialiser, written, hints, name_count }
    }

    pub fn input(&self, index: usize) -> Option<&'a Term> {
        self.call.inputs.get(index)
    }

    /// The dtype of the op's first result.
    pub fn dtype(&self) -> DType {
        self.call.results[0].dtype
    }

    fn argument(&self, name: &str) -> Option<&'static Argument> {
        self.call.op.arguments.iter().find(|argument| argument.name == name)
    }

    pub fn scalar(&self, name: &str) -> Option<Scalar> {
        self.request.scalar(self.argument(name)?).ok()
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        self.scalar(name)?.to_integer()
    }

    /// For an argument that only some of a form's ops have.
    pub fn int_or(&self, name: &str, default: i64) -> Option<i64> {
        self.argument(name).map_or(Some(default), |_| self.int(name))
    }

    pub fn float(&self, name: &str) -> Option<f64> {
        self.scalar(name).map(Scalar::to)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        Some(self.float(name)? != 0.0)
    }

    pub fn list(&self, name: &str) -> Option<Vec<i64>> {
        self.request.list(self.argument(name)?).ok()
    }
}

/// Nodes and constants.
impl Draft<'_> {
    /// Gives the next node a hint.
    pub fn hint(&self, word: &str) {
        self.hints.borrow_mut().add(word);
    }

    /// Asks that the next node be imported as this very op, where the operator would round otherwise.
    pub fn hint_op(&self) {
        self.hint(self.call.op.name);
    }

    pub fn node(&self, operator: &str, inputs: &[&Term], settings: Settings) -> Option<Term> {
        self.node_with_results(operator, inputs, settings, 1)?.pop()
    }

    pub fn node_with_results(
        &self,
        operator: &str,
        inputs: &[&Term],
        settings: Settings,
        count: usize,
    ) -> Option<Vec<Term>> {
        let dtype = inputs.get(usize::from(operator == "Where"))?.dtype;
        require(is_supported(operator, self.opset, dtype))?;
        let mut stored = Stored {
            operator: operators::find(operator)?,
            label: String::new(),
            opset: self.opset,
            attributes: Vec::new(),
            tensor: None,
            hints: self.hints.take(),
            output_count: count,
        };
        settings.into_iter().try_for_each(|(name, setting)| set(&mut stored, name, setting, dtype))?;

        let examples: Vec<_> = inputs.iter().map(|input| Some(input.example.clone())).collect();
        let is_fixed = inputs.iter().all(|input| input.is_fixed);
        let results = stored.expand(self.specialiser, &examples).ok()?.into_iter().take(count);
        let results: Vec<_> = results.map(|example| Term { name: self.new_name(), example, is_fixed }).collect();
        let [inputs, outputs] =
            [inputs, &Vec::from_iter(&results)].map(|terms| terms.iter().map(|term| term.name.clone()).collect());
        self.written.borrow_mut().nodes.push(stored.write(inputs, outputs).ok()?);
        Some(results)
    }

    /// A node whose list is an input from some opset on, and an attribute before that.
    pub fn node_with_list(
        &self,
        operator: &str,
        x: &Term,
        (name, list, since): (&'static str, Vec<i64>, i64),
        mut settings: Settings,
        count: usize,
    ) -> Option<Vec<Term>> {
        if self.opset >= since {
            return self.node_with_results(operator, &[x, &self.vector(&list)?], settings, count);
        }
        settings.push((name, list.into()));
        self.node_with_results(operator, &[x], settings, count)
    }

    pub fn constant(&self, tensor: Tensor) -> Option<Term> {
        let name = self.new_name();
        self.written.borrow_mut().initializers.push(encode(name.clone(), &tensor.view().ok()?).ok()?);
        Some(Term { name, example: Value::Known(tensor), is_fixed: true })
    }

    pub fn vector(&self, elements: &[i64]) -> Option<Term> {
        self.constant(duplicate(&View::of_slice(elements), DType::I64, Order::C).ok()?.into())
    }

    pub fn number(&self, value: impl Into<Scalar>, dtype: DType) -> Option<Term> {
        self.constant(filled(value.into(), dtype, &[])?)
    }

    /// An array of the given shape, with one value throughout.
    pub fn fill(&self, shape: &Term, value: impl Into<Scalar>, dtype: DType) -> Option<Term> {
        require(is_supported("Expand", self.opset, dtype))?;
        node!(self, "ConstantOfShape", [shape], value = filled(value.into(), dtype, &[1])?)
    }

    pub fn cast(&self, x: &Term, dtype: DType) -> Option<Term> {
        require(is_supported("Cast", self.opset, dtype))?;
        if x.dtype == dtype { Some(x.clone()) } else { node!(self, "Cast", [x], to = dtype) }
    }

    pub fn transpose(&self, x: &Term, order: impl IntoIterator<Item = usize>) -> Option<Term> {
        let order: Vec<_> = order.into_iter().map(|axis| axis as i64).collect();
        if order.is_sorted() { Some(x.clone()) } else { node!(self, "Transpose", [x], perm = order) }
    }

    /// `operator` is Squeeze or Unsqueeze.
    pub fn with_unit_axes(&self, operator: &str, x: &Term, axes: Vec<i64>) -> Option<Term> {
        if axes.is_empty() {
            return Some(x.clone());
        }
        self.node_with_list(operator, x, ("axes", axes, 13), Vec::new(), 1)?.pop()
    }

    fn new_name(&self) -> String {
        format!("{}.{}", self.call.prefix, self.name_count.replace(self.name_count.get() + 1))
    }

    /// What was written, with these as the call's results, if they are like them.
    pub fn finish(self, results: &[Term]) -> Option<proto::Graph> {
        require(results.len() >= self.call.results.len())?;
        let mut written = self.written.take();
        let mut made: HashMap<_, _> =
            written.nodes.iter_mut().flat_map(|node| &mut node.outputs).map(|name| (name.clone(), name)).collect();
        let mut copies = Vec::new();
        for (result, wanted) in results.iter().zip(&self.call.results) {
            require(result.dtype == wanted.dtype && lie_alike(result, wanted))?;
            match made.remove(&result.name) {
                Some(name) => name.clone_from(&wanted.name),
                None => copies.push(proto::Node {
                    inputs: vec![result.name.clone()],
                    outputs: vec![wanted.name.clone()],
                    operator: "Identity".into(),
                    ..Default::default()
                }),
            }
        }
        drop(made);
        written.nodes.extend(copies);
        Some(written)
    }
}

fn lie_alike(a: &ArrayType, b: &ArrayType) -> bool {
    let has_same_strides = a.axes().zip(b.strides()).all(|((len, stride), &other)| len == 1 || stride == other);
    a.has_dims(b.dims()) && a.is_shapeless() == b.is_shapeless() && (a.is_empty() || has_same_strides)
}

fn filled(value: Scalar, dtype: DType, dims: &[usize]) -> Option<Tensor> {
    let mut array = Array::zeros(dtype, dims, Order::C).ok()?;
    fill(value, &array.view_mut()).ok()?;
    Some(array.into())
}

/// Adds an attribute to a node whose data has this dtype.
fn set(stored: &mut Stored, name: &str, setting: Setting, dtype: DType) -> Option<()> {
    let blank = Attribute { name: name.into(), ..Default::default() };
    let attribute = match setting {
        Setting::Int(int) => Attribute { kind: kind::INT, int: Some(int), ..blank },
        Setting::Ints(ints) => Attribute { kind: kind::INTS, ints, ..blank },
        Setting::Text(text) => Attribute { kind: kind::TEXT, text: Some(text.into()), ..blank },
        Setting::Float(exact) => {
            // Other readers see only the rounded number, which must be as good as the dtype.
            let rounded = exact as f32;
            require(f64::from(rounded) == exact || dtype != DType::F64 && rounded.is_normal())?;
            stored.hints.add_float(name, exact);
            Attribute { kind: kind::FLOAT, float: Some(rounded), ..blank }
        }
        Setting::Tensor(tensor) => {
            stored.tensor = Some(tensor);
            Attribute { kind: kind::TENSOR, ..blank }
        }
    };
    stored.attributes.push(attribute);
    Some(())
}
