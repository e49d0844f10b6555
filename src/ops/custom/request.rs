//! What `plan` sees.

use super::argument::Kind;
use super::{Argument, Arguments, Shelf, Source};
use crate::array::{ArrayType, DType, DTypes, MAX_RANK, Scalar, View};
use crate::error::Result;
use smallvec::SmallVec;
use std::cell::Cell;
use std::sync::Arc;

/// An input before a call, when its values may not be known.
pub struct Input<'a> {
    pub ty: ArrayType,
    pub values: Option<View<'a>>,
}

enum Inputs<'a> {
    Known(&'a [View<'a>]),
    Partly(&'a [Input<'a>]),
}

pub struct Request<'a> {
    inputs: Inputs<'a>,
    arguments: &'a Arguments<'a>,
    /// There is one if the plan will run many times, on the values that it can see now.
    shelf: Option<&'a Shelf>,
    missed_values: Cell<bool>,
}

impl<'a> Request<'a> {
    #[inline]
    pub(super) fn eager(inputs: &'a [View<'a>], arguments: &'a Arguments<'a>) -> Self {
        Self { inputs: Inputs::Known(inputs), arguments, shelf: None, missed_values: Cell::new(false) }
    }

    pub(super) fn ahead(inputs: &'a [Input<'a>], arguments: &'a Arguments<'a>, shelf: Option<&'a Shelf>) -> Self {
        Self { inputs: Inputs::Partly(inputs), arguments, shelf, missed_values: Cell::new(false) }
    }

    /// For reading a call's arguments, without planning it.
    pub fn of(inputs: &'a [Input<'a>], arguments: &'a Arguments<'a>) -> Self {
        Self::ahead(inputs, arguments, None)
    }

    #[inline]
    pub fn input_count(&self) -> usize {
        match self.inputs {
            Inputs::Known(views) => views.len(),
            Inputs::Partly(inputs) => inputs.len(),
        }
    }

    #[inline]
    pub(super) fn int_count(&self) -> usize {
        self.arguments.ints.len()
    }

    #[inline]
    pub fn input(&self, index: usize) -> &'a ArrayType {
        match self.inputs {
            Inputs::Known(views) => &views[index],
            Inputs::Partly(inputs) => &inputs[index].ty,
        }
    }

    fn known(&self, index: usize) -> Option<&'a View<'a>> {
        match self.inputs {
            Inputs::Known(views) => Some(&views[index]),
            Inputs::Partly(inputs) => inputs[index].values.as_ref(),
        }
    }

    /// The values of an input that the plan cannot do without.
    pub fn values(&self, index: usize) -> Result<&'a View<'a>> {
        self.known(index).ok_or_else(|| {
            self.missed_values.set(true);
            error!("the output's shape depends on the values of input {index}, which were not given")
        })
    }

    pub(super) fn missed_values(&self) -> bool {
        self.missed_values.get()
    }

    /// The values of an input, if they will be the same in many runs and so are worth preparing.
    pub fn constant(&self, index: usize) -> Option<&'a View<'a>> {
        self.known(index).filter(|_| self.shelf.is_some())
    }

    /// What `prepare` makes of a constant. It is shared, so it must not depend on the shapes of inputs that vary.
    pub fn prepared<T: Send + Sync + 'static>(
        &self,
        index: usize,
        prepare: impl FnOnce(&View) -> Result<T>,
    ) -> Result<Option<Arc<T>>> {
        self.shelf
            .zip(self.known(index))
            .map(|(shelf, values)| shelf.get_or_make(index, || prepare(values)))
            .transpose()
    }

    /// Calls `take` with each value of the first source that the caller supplied.
    fn find(&self, argument: &Argument, mut take: impl FnMut(Scalar) -> Result) -> Result {
        let Arguments { floats, ints, bools, dtypes } = self.arguments;
        let most = if argument.kind == Kind::Ints { usize::MAX } else { 1 };
        for source in argument.sources {
            let input = match *source {
                Source::Int(at) if at < ints.len() => {
                    return ints[at..].iter().take(most).try_for_each(|&int| take(Scalar::Signed(int)));
                }
                Source::Float(at) if at < floats.len() => return take(Scalar::Float(floats[at])),
                Source::Bool(at) if at < bools.len() => return take(Scalar::Unsigned(bools[at].into())),
                Source::DType(at) if at < dtypes.len() => return take(Scalar::Signed(dtypes[at].into())),
                Source::Input(at) if at < self.input_count() => at,
                Source::LastInputIf(flag) if self.flag(flag)? => self.input_count() - 1,
                _ => continue,
            };
            let (name, ty) = (argument.name, self.input(input));
            DTypes::VALUES.check(format_args!("input {input} ({name})"), ty.dtype)?;
            ensure!(
                most > 1 || ty.len() == 1,
                "input {input} ({name}) has shape {:?}; it must have one element",
                ty.dims()
            );
            return self.values(input)?.scalars().try_for_each(take);
        }
        Ok(())
    }

    /// A number, as exactly as the caller gave it, unless it was left out.
    pub fn given(&self, argument: &Argument) -> Result<Option<Scalar>> {
        let mut found = None;
        self.find(argument, |value| {
            found = Some(value);
            Ok(())
        })?;
        Ok(found)
    }

    pub fn scalar(&self, argument: &Argument) -> Result<Scalar> {
        self.given(argument)?.or(argument.default).ok_or_else(|| {
            let places: Vec<_> = argument.sources.iter().map(Source::to_string).collect();
            error!("argument {} is missing; pass it as {}", argument.name, places.join(" or ")).in_signature()
        })
    }

    pub fn float(&self, argument: &Argument) -> Result<f64> {
        Ok(self.scalar(argument)?.to())
    }

    pub fn flag(&self, argument: &Argument) -> Result<bool> {
        Ok(self.float(argument)? != 0.0)
    }

    pub fn int(&self, argument: &Argument) -> Result<i64> {
        integer(argument, self.scalar(argument)?)
    }

    pub fn dtype(&self, argument: &Argument) -> Result<DType> {
        DType::from_code(self.int(argument)?)
    }

    /// A list with an entry for each of some axes.
    pub fn axis_list(&self, argument: &Argument) -> Result<SmallVec<[i64; 6]>> {
        let mut list = SmallVec::new();
        self.find(argument, |value| {
            ensure!(list.len() < MAX_RANK, "{} has more than {MAX_RANK} entries, the highest rank", argument.name);
            list.push(integer(argument, value)?);
            Ok(())
        })?;
        Ok(list)
    }

    /// A list of any length. If it may come from an input, bound that input's length first.
    pub fn list(&self, argument: &Argument) -> Result<Vec<i64>> {
        let mut list = Vec::new();
        self.find(argument, |value| {
            list.try_reserve(1).map_err(|_| error!("cannot allocate {} entries of {}", list.len(), argument.name))?;
            list.push(integer(argument, value)?);
            Ok(())
        })?;
        Ok(list)
    }
}

fn integer(argument: &Argument, value: Scalar) -> Result<i64> {
    value.to_integer().ok_or_else(|| error!("{} is {value}; it must be an integer", argument.name))
}
