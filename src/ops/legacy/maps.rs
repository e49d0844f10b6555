//! How the elementwise entry points pair up their operands.

use super::table::Action;
use super::{Family, Invocation};
use crate::array::{Axes, DType, Flat, FlatMut, View, ViewMut, broadcast_dims, common_dims};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::kernels::{Kernel, Params};

impl Invocation<'_> {
    /// Checks the dtypes, and says whether there is anything to do.
    #[inline]
    fn has_work(&self, x: &View, y: Option<&View>, z: &ViewMut) -> Result<bool> {
        self.family.check_dtypes(x.dtype, y.map(|y| y.dtype), z.dtype)?;
        // An empty array of rank 0 has no shape to disagree with.
        if x.is_shapeless() || y.is_some_and(|y| y.is_shapeless()) {
            return Ok(false);
        }
        let is_empty = x.is_empty() || z.is_empty() && y.is_some_and(|y| y.is_empty());
        if x.is_empty() {
            same_length("z", z.as_input(), x)?;
        }
        Ok(!is_empty)
    }

    #[inline(always)]
    fn bind(&self, formula: &Formula, x: DType, last: DType, z: DType) -> Result<(Kernel, Params)> {
        let kernel = (formula.kernel)(x.promote(if self.family == Family::TransformFloat { z } else { last }));
        let params = match formula.params {
            [] => Params::NONE,
            names => Params::new(&kernel, self.params(names, x, z)?),
        };
        Ok((kernel, params))
    }

    /// Runs on inputs that broadcast to `z`.
    #[inline]
    fn map(&self, inputs: &[&View], z: &ViewMut) -> Result {
        let (x, last) = (inputs[0], inputs[inputs.len() - 1]);
        let Action::Map(formula) = &self.row.action else { return engine::copy(last, z) };
        let (kernel, params) = self.bind(formula, x.dtype, last.dtype, z.dtype)?;
        engine::map(&kernel, &params, inputs, &[z])
    }

    /// Pairs elements by position. `None`, with nothing done, for a call that is wrong or needs more than that.
    #[inline(always)]
    pub fn map_flat<const N: usize>(&self, inputs: [Flat; N], z: FlatMut) -> Option<Result> {
        let Action::Map(formula) = &self.row.action else { return None };
        let (x, last) = (inputs[0].dtype(), inputs[N - 1].dtype());
        self.family.check_dtypes(x, (N > 1).then_some(last), z.dtype()).ok().filter(|()| inputs[0].len() == z.len())?;
        let (kernel, params) = self.bind(formula, x, last, z.dtype()).ok()?;
        engine::map_flat(&kernel, &params, &inputs, z)
    }

    /// Pairs elements by their c-order position, whatever the shapes. A `y` of one element is repeated.
    #[inline]
    fn map_by_position(&self, x: &View, y: Option<&View>, z: &ViewMut) -> Result {
        same_length("z", z.as_input(), x)?;
        if let Some(y) = y.filter(|y| y.len() != 1) {
            same_length("y", y, x)?;
        }
        let as_is = |view: &View| view.has_dims(z.dims()) || view.rank() == 0;
        match y {
            None if as_is(x) => self.map(&[x], z),
            Some(y) if as_is(x) && as_is(y) => self.map(&[x, y], z),
            _ => self.map_reshaped(x, y, z),
        }
    }

    fn map_reshaped(&self, x: &View, y: Option<&View>, z: &ViewMut) -> Result {
        let operands = [Some(z.as_input()), Some(x), y.filter(|y| y.len() != 1)];
        let common = common_dims(operands.into_iter().flatten().map(|view| &view.layout));
        let dims = common.as_deref().unwrap_or(z.dims());
        engine::write_as(z, dims, |z| {
            engine::read_as(x, dims, |x| match y {
                None => self.map(&[x], z),
                Some(y) => engine::read_as(y, if y.len() == 1 { &[] } else { dims }, |y| self.map(&[x, y], z)),
            })
        })
    }

    /// Repeats `y`, which spans `spanned` of `x`'s axes, along the others.
    fn map_along(&self, x: &View, y: &View, spanned: Axes, z: &ViewMut) -> Result {
        same_length("z", z.as_input(), x)?;
        let dims = spanned.others(x.rank()).collapse(x.dims());
        engine::write_as(z, x.dims(), |z| engine::read_as(y, &dims, |y| self.map(&[x, y], z)))
    }
}

#[inline]
pub(super) fn same_length(name: &str, view: &View, x: &View) -> Result {
    let (dims, len) = (view.dims(), view.len());
    ensure!(
        len == x.len(),
        "{name} has shape {dims:?} ({len} elements); it must have {}, as x of shape {:?} does",
        x.len(),
        x.dims()
    );
    Ok(())
}

pub fn transform(op: &Invocation, x: &View, z: &ViewMut) -> Result {
    if op.has_work(x, None, z)? { op.map_by_position(x, None, z) } else { Ok(()) }
}

pub fn pairwise(op: &Invocation, x: &View, y: &View, z: &ViewMut) -> Result {
    if op.has_work(x, Some(y), z)? { op.map_by_position(x, Some(y), z) } else { Ok(()) }
}

pub fn scalar(op: &Invocation, x: &View, y: &View, z: &ViewMut) -> Result {
    ensure!(y.len() <= 1, "the scalar has shape {:?}; it must have one element", y.dims());
    pairwise(op, x, y, z)
}

/// Combines each TAD of `x` with its own element of `y`.
pub fn scalar_per_tad(op: &Invocation, x: &View, y: &View, listed: &[i64], z: &ViewMut) -> Result {
    if !op.has_work(x, Some(y), z)? {
        return Ok(());
    }
    let axes = Axes::parse(listed.iter().copied(), x.rank())?;
    let tads = x.len() / axes.len_in(x.dims());
    ensure!(
        y.len() == tads,
        "there are {} scalars; shape {:?} has {tads} TADs along axes {axes}, and each needs one",
        y.len(),
        x.dims()
    );
    op.map_along(x, y, axes.others(x.rank()), z)
}

/// Combines each TAD of `x` with all of `y`.
pub fn broadcast(op: &Invocation, x: &View, y: &View, listed: &[i64], z: &ViewMut) -> Result {
    if !op.has_work(x, Some(y), z)? {
        return Ok(());
    }
    let axes = Axes::parse(listed.iter().copied(), x.rank())?;
    let tad_len = axes.len_in(x.dims());
    // ND4J passes row and column vectors for any axis, so a vector's own position says nothing.
    let is_vector = y.dims().iter().filter(|&&len| len != 1).count() <= 1;
    let spans_axes = y.len() == tad_len && z.len() == x.len();
    let fits_as_it_is = y.rank() == x.rank() && broadcast_dims(x.dims(), y.dims()).is_ok_and(|dims| z.has_dims(&dims));
    if fits_as_it_is && !(spans_axes && is_vector) {
        return op.map(&[x, y], z);
    }
    ensure!(
        y.len() == tad_len,
        "y has shape {:?}; it must have {tad_len} elements, to span axes {axes} of shape {:?}",
        y.dims(),
        x.dims()
    );
    op.map_along(x, y, axes, z)
}
