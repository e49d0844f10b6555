//! Named arguments, and where in libnd4j's positional lists each is found.

use crate::array::{Scalar, try_vec};
use crate::error::Result;
use std::borrow::Cow;
use std::fmt;

/// The four lists that a caller supplies.
#[derive(Clone, Default)]
pub struct Arguments<'a> {
    pub floats: Cow<'a, [f64]>,
    pub ints: Cow<'a, [i64]>,
    /// Foreign bools, read as bytes.
    pub bools: Cow<'a, [u8]>,
    pub dtypes: Cow<'a, [i32]>,
}

impl Arguments<'_> {
    pub fn to_static(&self) -> Result<Arguments<'static>> {
        Ok(Arguments {
            floats: try_list(self.floats.iter().copied())?.into(),
            ints: try_list(self.ints.iter().copied())?.into(),
            bools: try_list(self.bools.iter().copied())?.into(),
            dtypes: try_list(self.dtypes.iter().copied())?.into(),
        })
    }
}

/// Collects a list of arguments, which is as long as the caller likes.
pub fn try_list<T>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut list = try_vec(values.len())?;
    list.extend(values);
    Ok(list)
}

#[derive(Clone, Copy)]
pub enum Source {
    /// For a list, this integer and all after it.
    Int(usize),
    Float(usize),
    Bool(usize),
    DType(usize),
    /// The values of an input.
    Input(usize),
    /// The values of the last input, if this flag is set.
    LastInputIf(&'static Argument),
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(index) => write!(f, "iArgs[{index}]"),
            Self::Float(index) => write!(f, "tArgs[{index}]"),
            Self::Bool(index) => write!(f, "bArgs[{index}]"),
            Self::DType(index) => write!(f, "dArgs[{index}]"),
            Self::Input(index) => write!(f, "inputs[{index}]"),
            Self::LastInputIf(flag) => write!(f, "inputs[-1] if {}", flag.name),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Int,
    /// A list, empty by default.
    Ints,
    Float,
    Bool,
    DType,
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub name: &'static str,
    pub kind: Kind,
    /// The first that the caller supplied counts.
    pub sources: &'static [Source],
    pub default: Option<Scalar>,
}

impl Argument {
    pub const fn int(name: &'static str, sources: &'static [Source]) -> Self {
        Self { name, kind: Kind::Int, sources, default: None }
    }

    pub const fn ints(name: &'static str, sources: &'static [Source]) -> Self {
        Self { kind: Kind::Ints, ..Self::int(name, sources) }
    }

    pub const fn float(name: &'static str, sources: &'static [Source]) -> Self {
        Self { kind: Kind::Float, ..Self::int(name, sources) }
    }

    /// A bool that is false by default.
    pub const fn flag(name: &'static str, sources: &'static [Source]) -> Self {
        Self { kind: Kind::Bool, ..Self::int(name, sources).or(0.0) }
    }

    pub const fn dtype(name: &'static str, sources: &'static [Source]) -> Self {
        Self { kind: Kind::DType, ..Self::int(name, sources) }
    }

    /// Gives the argument a default, without which it is required.
    pub const fn or(self, default: f64) -> Self {
        Self { default: Some(Scalar::Float(default)), ..self }
    }
}
