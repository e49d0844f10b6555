//! Turns arguments given by name into libnd4j's positional lists, so that no binding has to.

use super::{Argument, Arguments, Kind, Op, Source, try_list};
use crate::array::Scalar;
use crate::error::Result;
use smallvec::SmallVec;

/// The arguments of one call, as they are collected.
pub struct Named<'a> {
    op: &'a Op,
    input_count: usize,
    given: SmallVec<[&'static str; 8]>,
    /// Floats, ints, bools and dtypes, with gaps where nothing was given.
    lists: [Vec<Option<Scalar>>; 4],
}

/// The list and the position of a source that is not an input.
fn place(source: &Source) -> Option<(usize, usize)> {
    match *source {
        Source::Float(at) => Some((0, at)),
        Source::Int(at) => Some((1, at)),
        Source::Bool(at) => Some((2, at)),
        Source::DType(at) => Some((3, at)),
        _ => None,
    }
}

impl<'a> Named<'a> {
    pub fn new(op: &'a Op, input_count: usize) -> Self {
        Self { op, input_count, given: SmallVec::new(), lists: Default::default() }
    }

    pub fn find(&self, name: &str) -> Result<&'static Argument> {
        self.op.arguments.iter().find(|argument| argument.name == name).ok_or_else(|| {
            let names: Vec<_> = self.op.arguments.iter().map(|argument| argument.name).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            error!("there is no argument named {name:?}; the op takes {known}")
        })
    }

    /// Gives an argument its value, or a list its values.
    pub fn set(&mut self, argument: &Argument, values: impl ExactSizeIterator<Item = Scalar>) -> Result {
        let name = argument.name;
        ensure!(!self.given.contains(&name), "argument {name} is given twice");
        self.given.push(name);
        let is_input = argument.sources.iter().any(|source| place(source).is_none() && self.is_supplied(source));
        let Some((list, at)) = argument.sources.iter().find_map(place).filter(|_| !is_input) else {
            bail!("argument {name} is given by name, but this call takes it from an input")
        };
        let (list, end) = (&mut self.lists[list], at + values.len());
        if values.len() > 0 && end > list.len() {
            list.try_reserve(end - list.len()).map_err(|_| error!("cannot allocate {end} arguments"))?;
            list.resize(end, None);
        }
        list.iter_mut().skip(at).zip(values).for_each(|(slot, value)| *slot = Some(value));
        Ok(())
    }

    fn is_supplied(&self, source: &Source) -> bool {
        matches!(*source, Source::Input(at) if at < self.input_count)
            || place(source).is_some_and(|(list, at)| at < self.lists[list].len())
    }

    /// The op will read a gap as if it were given, so it gets the value that the op would otherwise have found.
    fn fill_gap(&mut self, argument: &Argument) -> Result {
        let supplied = || argument.sources.iter().filter(|source| self.is_supplied(source)).map(place);
        let Some(Some((list, at))) = supplied().next() else { return Ok(()) };
        let given = supplied().map_while(|place| place).find_map(|(list, at)| self.lists[list][at]);
        // A default must not hide a value that is in an input.
        let default = argument.default.filter(|_| supplied().all(|place| place.is_some()));
        let value = given.or(default).ok_or_else(|| error!("argument {} must be given by name", argument.name))?;
        self.lists[list][at] = Some(value);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Arguments<'static>> {
        let ints = &mut self.lists[1];
        ints.resize(ints.len().max(self.op.listing.least_ints()), None);
        let mut single = self.op.arguments.iter().filter(|argument| argument.kind != Kind::Ints);
        single.try_for_each(|argument| self.fill_gap(argument))?;
        let [floats, ints, bools, dtypes] =
            self.lists.map(|list| list.into_iter().map(|slot| slot.unwrap_or(Scalar::Signed(0))));
        Ok(Arguments {
            floats: try_list(floats.map(Scalar::to))?.into(),
            ints: try_list(ints.map(Scalar::to))?.into(),
            bools: try_list(bools.map(|value| u8::from(value.to::<f64>() != 0.0)))?.into(),
            dtypes: try_list(dtypes.map(Scalar::to))?.into(),
        })
    }
}
