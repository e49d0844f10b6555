//! The rows, and the lookup by family and number.

use super::Family;
use crate::array::{DType, Scalar};
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::kernels::{CONDITION_MODES, MAX_PARAMS};
use crate::ops::reduce::Reducer;
use crate::ops::{LEGACY_OPS, random};
use smallvec::SmallVec;
use std::fmt::Write;

const NUMBERS: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Action {
    Map(Formula),
    /// Converts the last input.
    Copy,
    Reduce(&'static Reducer),
}

#[derive(Clone, Copy)]
pub struct Row {
    pub name: &'static str,
    numbers: &'static [(Family, usize)],
    pub(super) action: Action,
    /// Where in `extraParams` each of the formula's parameters is.
    positions: &'static [usize],
    zeros_if_null: bool,
}

impl Row {
    pub const fn copy(name: &'static str, numbers: &'static [(Family, usize)]) -> Self {
        Self { name, numbers, action: Action::Copy, positions: &[0, 1, 2, 3], zeros_if_null: false }
    }

    pub const fn map(name: &'static str, formula: Formula, numbers: &'static [(Family, usize)]) -> Self {
        Self { action: Action::Map(formula), ..Self::copy(name, numbers) }
    }

    pub(in crate::ops) const fn reduce(
        name: &'static str,
        reducer: &'static Reducer,
        numbers: &'static [(Family, usize)],
    ) -> Self {
        Self { action: Action::Reduce(reducer), ..Self::copy(name, numbers) }
    }

    /// For parameters that are not the first entries of `extraParams`.
    pub const fn reading(self, positions: &'static [usize]) -> Self {
        Self { positions, ..self }
    }

    /// Lets `extraParams` be null.
    pub const fn or_zeros(self) -> Self {
        Self { zeros_if_null: true, ..self }
    }
}

/// A `for` loop over a slice, which constants cannot yet have.
macro_rules! for_each {
    ($item:pat in $items:expr => $body:expr) => {{
        let mut rest: &[_] = $items;
        while let [$item, later @ ..] = rest {
            $body;
            rest = later;
        }
    }};
}

static TABLE: [[Option<&Row>; NUMBERS]; Family::COUNT] = {
    let mut table = [[None; NUMBERS]; Family::COUNT];
    for_each!(files in LEGACY_OPS => for_each!(rows in files => for_each!(row in rows => {
        for_each!((family, number) in row.numbers => {
            assert!(table[*family as usize][*number].replace(row).is_none(), "two rows claim one number")
        })
    })));
    table
};

#[inline]
pub fn find(family: Family, number: i32) -> Result<&'static Row> {
    let row = usize::try_from(number).ok().and_then(|number| *TABLE[family as usize].get(number)?);
    row.ok_or_else(|| error!("op number {number} does not exist in the {family:?} family"))
}

/// A row, as one entry point calls it.
pub struct Invocation<'a> {
    pub family: Family,
    pub row: &'static Row,
    /// Reads an entry of `extraParams` as a dtype; `None` if the caller passed null.
    pub extras: &'a dyn Fn(usize, DType) -> Option<Scalar>,
}

impl Invocation<'_> {
    /// For the library's own calls, without `extraParams`.
    pub(in crate::ops) fn named(family: Family, name: &str) -> Self {
        let row = TABLE[family as usize].iter().flatten().find(|row| row.name == name);
        Self { family, row: row.expect("the library names only ops that it has"), extras: &|_, _| None }
    }

    /// Reads the parameters with these names, and no other entry: `extraParams` has no length.
    pub(super) fn params(&self, names: &[&str], x: DType, z: DType) -> Result<SmallVec<[Scalar; MAX_PARAMS]>> {
        let mut values = SmallVec::new();
        for (&name, &position) in names.iter().zip(self.row.positions) {
            let value = (self.extras)(position, self.family.extras_dtype(x, z))
                .or(self.row.zeros_if_null.then_some(Scalar::Signed(0)));
            let Some(value) = value else { bail!("extraParams is null, but entry {position} must give the {name}") };
            ensure!(
                name != "mode" || (0.0..CONDITION_MODES as f64).contains(&value.to::<f64>()),
                "the condition's mode is {value}; it must be from 0 to {}",
                CONDITION_MODES - 1
            );
            values.push(value);
        }
        Ok(values)
    }
}

/// The text of `getAllOperations`, in libnd4j's groups. Where families share one, the first claims a number.
pub fn listing() -> String {
    use Family::*;
    let groups: [(u8, &[Family]); 10] = [
        (1, &[TransformFloat, TransformSame, TransformBool]),
        (5, &[ReduceFloat]),
        (6, &[ReduceSame]),
        (8, &[ReduceBool]),
        (9, &[IndexReduce]),
        (10, &[Scalar]),
        (12, &[Broadcast]),
        (14, &[Pairwise]),
        (16, &[Reduce3]),
        (17, &[SummaryStats]),
    ];
    let mut text = String::new();
    let mut list = |group: u8, name_of: &dyn Fn(usize) -> Option<&'static str>| {
        let _ = write!(text, "{group} ");
        for (number, name) in (0..NUMBERS).filter_map(|number| Some((number, name_of(number)?))) {
            let _ = write!(text, "-1:{number}:{name}<<");
        }
        text.push_str(">>");
    };
    for (group, families) in groups {
        list(group, &|number| Some(families.iter().find_map(|&family| TABLE[family as usize][number])?.name));
    }
    list(20, &|number| Some(random::ROWS.get(number)?.name));
    text
}
