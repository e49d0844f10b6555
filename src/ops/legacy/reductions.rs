//! How the reducing entry points read their axes. `z` needs only the right length, and one of a single
//! element means the whole array, whatever axes are listed.

use super::table::Action;
use super::{Family, Invocation};
use crate::array::{Axes, Dims, Scalar, View, ViewMut, common_dims};
use crate::engine;
use crate::error::Result;
use crate::ops::views::axes_last;
use smallvec::smallvec;
use std::iter::repeat_n;

impl Invocation<'_> {
    /// Reduces `inputs` of one shape.
    fn reduce(&self, inputs: &[&View], axes: Axes, bias_corrected: bool, z: &ViewMut) -> Result {
        let (x, Action::Reduce(reducer)) = (inputs[0], self.row.action) else {
            unreachable!("the family holds only reductions")
        };
        if x.is_empty() && z.is_empty() {
            return Ok(());
        }
        let results = axes.others(x.rank()).len_in(x.dims());
        ensure!(
            z.len() == results,
            "z has shape {:?}; it must have {results} elements, for shape {:?} reduced along axes {axes}",
            z.dims(),
            x.dims()
        );
        let params = match self.family {
            Family::SummaryStats => smallvec![Scalar::Unsigned(bias_corrected.into())],
            _ => self.params(reducer.param_names(), x.dtype, z.dtype)?,
        };
        reducer.run(inputs, axes, &params, z)
    }
}

/// `listed` is `None` for the entry points that take no axes.
fn parse(listed: Option<&[i64]>, x: &View, z: &ViewMut) -> Result<Axes> {
    Axes::parse(listed.filter(|_| z.len() != 1).unwrap_or_default().iter().copied(), x.rank())
}

pub fn reduce(op: &Invocation, x: &View, listed: Option<&[i64]>, bias_corrected: bool, z: &ViewMut) -> Result {
    op.family.check_dtypes(x.dtype, None, z.dtype)?;
    op.reduce(&[x], parse(listed, x, z)?, bias_corrected, z)
}

/// A view with the TADs' axes moved last, and how many axes come before them.
fn tads_last<'a>(view: &View<'a>, axes: Axes) -> (View<'a>, usize) {
    (axes_last(view, axes), axes.others(view.rank()).iter().count())
}

/// Pairs the TADs of arrays of equal length; otherwise the shorter meets each TAD of the longer.
pub fn reduce_pairs(op: &Invocation, x: &View, y: &View, listed: Option<&[i64]>, z: &ViewMut) -> Result {
    op.family.check_dtypes(x.dtype, Some(y.dtype), z.dtype)?;
    // Every op of this family is symmetric.
    let (long, short) = if x.len() >= y.len() || x.is_empty() { (x, y) } else { (y, x) };
    let axes = parse(listed, long, z)?;
    let tad_len = axes.len_in(long.dims());
    if short.has_dims(long.dims()) {
        return op.reduce(&[long, short], axes, false, z);
    }
    if short.len() == long.len()
        && z.len() == 1
        && !long.is_empty()
        && let Some(dims) = common_dims([&long.layout, &short.layout])
        && let (Some(long), Some(short)) = (long.reshape(&dims), short.reshape(&dims))
    {
        return op.reduce(&[&long, &short], Axes::all(dims.len()), false, z);
    }
    if short.len() == tad_len {
        let dims = axes.others(long.rank()).collapse(long.dims());
        return engine::read_as(short, &dims, |short| {
            op.reduce(&[long, &short.broadcast(long.dims())?], axes, false, z)
        });
    }
    let mismatch = || {
        error!(
            "x has shape {:?} and y {:?}; along axes {axes} they must have equal TADs, or one must be a single TAD",
            x.dims(),
            y.dims()
        )
    };
    let short_axes = parse(listed, short, z).map_err(|_| mismatch())?;
    if short.len() != long.len() || short_axes.len_in(short.dims()) != tad_len {
        return Err(mismatch());
    }
    let ((long, outer), (short, _)) = (tads_last(long, axes), tads_last(short, short_axes));
    engine::read_as(&short, long.dims(), |short| {
        op.reduce(&[&long, short], Axes::all(outer).others(long.rank()), false, z)
    })
}

/// Reduces every TAD of `x` with every TAD of `y`.
pub fn all_pairs(op: &Invocation, x: &View, y: &View, listed: &[i64], z: &ViewMut) -> Result {
    op.family.check_dtypes(x.dtype, Some(y.dtype), z.dtype)?;
    let (x_axes, y_axes) = (parse(Some(listed), x, z)?, parse(Some(listed), y, z)?);
    let (x_len, y_len) = (x_axes.len_in(x.dims()), y_axes.len_in(y.dims()));
    ensure!(
        x_len == y_len,
        "x of shape {:?} has TADs of {x_len} elements and y of shape {:?} of {y_len}; they must be equal",
        x.dims(),
        y.dims()
    );

    let ((x, x_outer), (y, y_outer)) = (tads_last(x, x_axes), tads_last(y, y_axes));
    let ((x_dims, tad_dims), y_dims) = (x.dims().split_at(x_outer), &y.dims()[..y_outer]);
    let long = |dims: &[usize]| dims.iter().copied().filter(|&len| len != 1).collect::<Dims>();
    let (x_dims, y_dims, tad_dims) = (long(x_dims), long(y_dims), long(tad_dims));
    let spaced: Dims =
        x_dims.iter().copied().chain(repeat_n(1, y_dims.len())).chain(tad_dims.iter().copied()).collect();
    let dims: Dims = [&x_dims[..], &y_dims, &tad_dims].into_iter().flatten().copied().collect();

    let x = x.with_unit_axes(&spaced).broadcast(&dims)?;
    let axes = Axes::all(x_dims.len() + y_dims.len()).others(dims.len());
    engine::read_as(&y, &dims[x_dims.len()..], |y| op.reduce(&[&x, &y.broadcast(&dims)?], axes, false, z))
}
