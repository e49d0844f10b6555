//! Reads the declaration of a user's op from JSON, in the schema's own terms.

use super::declaration::{Count, Role, place, places, required};
use super::{Argument, Kind, Listing, Nature, Op, Operand, Operator, Output, Source};
use crate::array::{DType, DTypes, Scalar};
use crate::error::Result;
use serde_json::{Map, Value};

/// A checked declaration. It owns its text, so that one that is refused leaves nothing behind.
pub struct Description {
    pub name: String,
    doc: String,
    inputs: Vec<(String, Operand)>,
    outputs: Vec<(String, Operand)>,
    arguments: Vec<(String, Argument)>,
}

impl Description {
    pub fn parse(json: &str) -> Result<Self> {
        let value = serde_json::from_str(json).map_err(|error| error!("the declaration is not JSON: {error}"))?;
        let op = Object::new(&value, &["name", "doc", "inputs", "outputs", "arguments"])?;
        let description = Self {
            name: op.name()?,
            doc: op.get("doc", "a string", Value::as_str)?.unwrap_or_default().to_owned(),
            inputs: op.entries(
                "inputs",
                &["name", "dtypes", "like_first_input", "count", "decides_shapes"],
                operand,
            )?,
            outputs: op.entries("outputs", &["name", "dtypes", "like_first_input", "count"], operand)?,
            arguments: op.entries("arguments", &["name", "type", "default"], argument)?,
        };
        description.check()?;
        Ok(description)
    }

    fn check(&self) -> Result {
        ensure!(!self.outputs.is_empty(), "there are no outputs; an op must have at least one");
        for operands in [&self.inputs, &self.outputs] {
            for ((name, operand), (next_name, next)) in operands.iter().zip(operands.iter().skip(1)) {
                ensure!(
                    operand.count == Count::One || (operand.count, next.count) == (Count::Optional, Count::Optional),
                    "{next_name} follows {name}; optional operands, or one variadic operand, must come last"
                );
            }
            for (name, operand) in operands {
                ensure!(
                    self.needs_input() || !operand.like_first,
                    "{name} is like the first input, which may be absent"
                );
            }
        }
        let lists = self.arguments.iter().filter(|(_, argument)| argument.kind == Kind::Ints).count();
        ensure!(lists <= 1, "{lists} arguments have type ints; at most one may, since it takes the rest of iArgs");
        Ok(())
    }

    /// Whether every call has a first input.
    pub fn needs_input(&self) -> bool {
        self.inputs.first().is_some_and(|(_, operand)| operand.count != Count::Optional)
    }

    /// The op, which lasts as long as the process. `operator` is given its inputs, outputs and arguments.
    pub fn into_op<O: Operator>(self, operator: impl FnOnce(Signature) -> O) -> &'static Op {
        let operands = |named: Vec<(String, Operand)>| -> &'static [Operand] {
            Vec::from_iter(named.into_iter().map(|(name, operand)| Operand { name: name.leak(), ..operand })).leak()
        };
        let kinds: Vec<_> = self.arguments.iter().map(|(_, argument)| argument.kind).collect();
        let arguments = self.arguments.into_iter().enumerate().map(|(index, (name, argument))| Argument {
            name: name.leak(),
            sources: vec![source(&kinds, index)].leak(),
            ..argument
        });
        let (inputs, outputs) = (operands(self.inputs), operands(self.outputs));
        let arguments = &*Vec::from_iter(arguments).leak();
        let steps = Box::leak(Box::new(operator(Signature { inputs, outputs, arguments })));
        let op = Op::new(self.name.leak(), self.doc.leak(), steps)
            .nature(Nature::Unrepeatable)
            .inputs(inputs)
            .outputs(outputs)
            .arguments(arguments);
        Box::leak(Box::new(op.listed(Listing { floats: -2, ..Listing::ANY_INTS })))
    }
}

/// What the steps of an op that is declared at run time need to know about it.
pub struct Signature {
    inputs: &'static [Operand],
    outputs: &'static [Operand],
    pub arguments: &'static [Argument],
}

impl Signature {
    /// Whether this input is declared. libnd4j's entry points allow more.
    pub fn has_input(&self, input: usize) -> bool {
        place(self.inputs, input).is_some()
    }

    /// Whether planning reads the values of this input.
    pub fn decides_shapes(&self, input: usize) -> bool {
        place(self.inputs, input).is_some_and(|operand| operand.role == Role::DecidesShapes)
    }

    pub fn required_outputs(&self) -> usize {
        required(self.outputs)
    }

    /// Refuses outputs that the declaration does not allow.
    pub fn check(&self, outputs: &[Output]) -> Result {
        let (count, allowed) = (outputs.len(), places(self.outputs).take(outputs.len()).count());
        ensure!(count >= self.required_outputs(), "{count} outputs were inferred; it has {}", self.required_outputs());
        ensure!(count == allowed, "{count} outputs were inferred; it has at most {allowed}");
        let mut pairs = outputs.iter().zip(places(self.outputs));
        pairs.try_for_each(|(output, operand)| operand.dtypes.check(operand.name, output.dtype))
    }
}

/// Each argument takes the next place in the list for its type, and a list of ints follows all the single ones.
fn source(kinds: &[Kind], index: usize) -> Source {
    let count = |kinds: &[Kind], kind: Kind| kinds.iter().filter(|&&other| other == kind).count();
    let at = count(&kinds[..index], kinds[index]);
    match kinds[index] {
        Kind::Int => Source::Int(at),
        Kind::Ints => Source::Int(count(kinds, Kind::Int)),
        Kind::Float => Source::Float(at),
        Kind::Bool => Source::Bool(at),
        Kind::DType => Source::DType(at),
    }
}

fn operand(entry: &Object) -> Result<Operand> {
    let dtypes = entry.get("dtypes", "a list of the names of numeric or bool dtypes", |value| {
        let dtypes: Vec<_> = value.as_array()?.iter().map(dtype).collect::<Option<_>>()?;
        let distinct: Vec<_> = DTypes::VALUES.iter().filter(|dtype| dtypes.contains(dtype)).collect();
        (!distinct.is_empty()).then(|| DTypes::of(&distinct))
    })?;
    let count = entry.get("count", "one, optional or variadic", |value| match value.as_str()? {
        "one" => Some(Count::One),
        "optional" => Some(Count::Optional),
        "variadic" => Some(Count::Variadic),
        _ => None,
    })?;
    Ok(Operand {
        count: count.unwrap_or(Count::One),
        role: if entry.flag("decides_shapes")? { Role::DecidesShapes } else { Role::Plain },
        like_first: entry.flag("like_first_input")?,
        ..Operand::new("", dtypes.unwrap_or(DTypes::VALUES))
    })
}

fn argument(entry: &Object) -> Result<Argument> {
    let kind = entry.get("type", "int, ints, float, bool or dtype", |value| match value.as_str()? {
        "int" => Some(Kind::Int),
        "ints" => Some(Kind::Ints),
        "float" => Some(Kind::Float),
        "bool" => Some(Kind::Bool),
        "dtype" => Some(Kind::DType),
        _ => None,
    })?;
    let kind = kind.ok_or_else(|| error!("type is missing"))?;
    let default = match kind {
        Kind::Int => entry.get("default", "an integer", Value::as_i64)?.map(Scalar::Signed),
        Kind::Ints => entry.get("default", "[]", |value| value.as_array()?.is_empty().then_some(()))?.and(None),
        Kind::Float => entry.get("default", "a number", Value::as_f64)?.map(Scalar::Float),
        Kind::Bool => entry.get("default", "true or false", Value::as_bool)?.map(|flag| Scalar::Signed(flag.into())),
        Kind::DType => entry.get("default", "a dtype's name", dtype)?.map(|dtype| Scalar::Signed(dtype.code().into())),
    };
    Ok(Argument { kind, default, ..Argument::int("", &[]) })
}

fn dtype(name: &Value) -> Option<DType> {
    DTypes::VALUES.iter().find(|dtype| name == dtype.name())
}

/// A JSON object that has only known keys. A null value counts as absent.
struct Object<'a>(&'a Map<String, Value>);

impl<'a> Object<'a> {
    fn new(value: &'a Value, keys: &[&str]) -> Result<Self> {
        let map = value.as_object().ok_or_else(|| error!("{value} is not a JSON object"))?;
        if let Some(key) = map.keys().find(|key| !keys.contains(&key.as_str())) {
            bail!("{key:?} is not a known key; those are {}", keys.join(", "));
        }
        Ok(Self(map))
    }

    fn get<T>(&self, key: &str, rule: &str, read: impl FnOnce(&'a Value) -> Option<T>) -> Result<Option<T>> {
        let value = self.0.get(key).filter(|value| !value.is_null());
        value.map(|value| read(value).ok_or_else(|| error!("{key} is {value}; it must be {rule}"))).transpose()
    }

    fn flag(&self, key: &str) -> Result<bool> {
        Ok(self.get(key, "true or false", Value::as_bool)?.unwrap_or(false))
    }

    /// Names become identifiers in bindings, and fields of `getAllCustomOps`.
    fn name(&self) -> Result<String> {
        let is_identifier = |name: &&str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let name = self.get("name", "a C identifier", |value| value.as_str().filter(is_identifier))?;
        Ok(name.ok_or_else(|| error!("name is missing"))?.to_owned())
    }

    /// The objects listed under a key, each with its name.
    fn entries<T>(&self, key: &str, keys: &[&str], read: fn(&Object) -> Result<T>) -> Result<Vec<(String, T)>> {
        let mut entries: Vec<(String, T)> = Vec::new();
        for (index, value) in self.get(key, "a list", Value::as_array)?.into_iter().flatten().enumerate() {
            let entry = Object::new(value, keys).and_then(|entry| Ok((entry.name()?, read(&entry)?)));
            let entry = entry.map_err(|error| error.within(format_args!("{key}[{index}]")))?;
            ensure!(entries.iter().all(|(name, _)| *name != entry.0), "two {key} are named {}", entry.0);
            entries.push(entry);
        }
        Ok(entries)
    }
}
