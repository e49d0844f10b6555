//! A reduction for all dtypes.

use crate::array::{Array, Axes, DType, Scalar, View, ViewMut};
use crate::engine::{self, Reduction};
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::fold::Fold;
use crate::kernels::formula::Formula;
use crate::ops::dtypes::holding;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Of the input's dtype, or accumulated in a wider output's.
    Same,
    Real,
    /// For these two, the input is tested in its own dtype.
    Truth,
    Count,
    Position,
}

/// The result over no elements.
#[derive(Clone, Copy)]
pub(super) enum Empty {
    Value(f64),
    /// Minus infinity; for signed integers, minus the largest value, as in libnd4j.
    Lowest,
}

#[derive(Clone, Copy)]
pub struct Reducer {
    pub(super) kind: Kind,
    /// Takes the op's parameters.
    terms: Option<Formula>,
    fold: fn(DType) -> Fold,
    /// Takes the number of elements, and then the op's parameters.
    finish: Option<Formula>,
    empty: Empty,
    backwards: bool,
}

impl Reducer {
    pub(super) const fn same(fold: fn(DType) -> Fold) -> Self {
        Self { kind: Kind::Same, terms: None, fold, finish: None, empty: Empty::Value(0.0), backwards: false }
    }

    pub(super) const fn real(fold: fn(DType) -> Fold) -> Self {
        Self { kind: Kind::Real, ..Self::same(fold) }
    }

    pub(super) const fn truth(fold: fn(DType) -> Fold) -> Self {
        Self { kind: Kind::Truth, ..Self::same(fold) }
    }

    pub(super) const fn count(fold: fn(DType) -> Fold) -> Self {
        Self { kind: Kind::Count, ..Self::same(fold) }
    }

    pub(super) const fn position(fold: fn(DType) -> Fold) -> Self {
        Self { kind: Kind::Position, ..Self::same(fold) }
    }

    pub const fn of(self, terms: Formula) -> Self {
        Self { terms: Some(terms), ..self }
    }

    pub const fn then(self, finish: Formula) -> Self {
        Self { finish: Some(finish), ..self }
    }

    pub(super) const fn if_empty(self, empty: Empty) -> Self {
        Self { empty, ..self }
    }

    /// Counts positions from the last element.
    pub(super) const fn backwards(self) -> Self {
        Self { backwards: true, ..self }
    }

    pub fn param_names(&self) -> &'static [&'static str] {
        self.terms.map_or(&[], |terms| terms.params)
    }

    /// Reduces up to three inputs of one shape into `z`, which has an element for each result, in c order.
    pub fn run(&self, inputs: &[&View], axes: Axes, params: &[Scalar], z: &ViewMut) -> Result {
        let (x, count) = (inputs[0], axes.len_in(inputs[0].dims()));
        if x.is_empty() {
            return engine::fill(self.empty_value(x.dtype), z);
        }
        let positions_fit = self.kind != Kind::Position || count - 1 <= holding(z.dtype);
        ensure!(positions_fit, "positions run up to {}, which the output's dtype {} cannot hold", count - 1, z.dtype);

        let reduction = self.reduction(inputs, count, params, z.dtype);
        engine::write_as(z, &axes.collapse(x.dims()), |z| {
            if self.backwards {
                engine::reduce(&reduction, &[&x.reverse(axes)], axes, &[z])
            } else {
                engine::reduce(&reduction, inputs, axes, &[z])
            }
        })
    }

    /// For `count` elements to each result.
    #[inline]
    fn reduction(&self, inputs: &[&View], count: usize, params: &[Scalar], result: DType) -> Reduction {
        let given = inputs[1..].iter().fold(inputs[0].dtype, |dtype, input| dtype.promote(input.dtype));
        let dtype = if matches!(self.kind, Kind::Same | Kind::Real) { given.promote(result) } else { given };
        let terms = self.terms.map(|terms| (terms.kernel)(dtype));
        // Terms of bools come back as bytes, but are still 0 or 1, and must be counted rather than wrap.
        let fold = (self.fold)(
            terms
                .map(|terms| terms.output)
                .filter(|&terms| (dtype, terms) != (DType::Bool, DType::U8))
                .unwrap_or(dtype),
        );
        let finish = self.finish.map(|finish| (finish.kernel)(fold.state()));
        Reduction {
            terms: terms.map(|kernel| (kernel, Params::new(&kernel, params.iter().copied()))),
            fold,
            finish: finish.map(|kernel| {
                (
                    kernel,
                    Params::new(&kernel, [Scalar::Unsigned(count as u64)].into_iter().chain(params.iter().copied())),
                )
            }),
        }
    }

    fn empty_value(&self, dtype: DType) -> Scalar {
        match self.empty {
            Empty::Value(value) => Scalar::Float(value),
            Empty::Lowest if dtype.is_float() => Scalar::Float(f64::NEG_INFINITY),
            Empty::Lowest if dtype.is_signed_integer() => Scalar::Signed(-(holding(dtype) as i64)),
            Empty::Lowest => Scalar::Signed(0),
        }
    }

    /// Reduces into a new array, which keeps the reduced axes at length 1.
    pub fn to_array(self, inputs: &[&View], axes: Axes, dtype: DType) -> Result<Array> {
        self.to_array_with(inputs, axes, &[], dtype)
    }

    pub fn to_array_with(self, inputs: &[&View], axes: Axes, params: &[Scalar], dtype: DType) -> Result<Array> {
        let mut result = Array::zeros(dtype, &axes.collapse(inputs[0].dims()), inputs[0].order())?;
        self.run(inputs, axes, params, &result.view_mut())?;
        Ok(result)
    }

    /// The same for a reducer with several results, which take one pass. Over no elements they are 0.
    pub fn to_arrays<const N: usize>(
        self,
        inputs: &[&View],
        axes: Axes,
        params: &[f64],
        dtype: DType,
    ) -> Result<[Array; N]> {
        let (x, params): (_, Vec<_>) = (inputs[0], params.iter().copied().map(Scalar::Float).collect());
        let results = (0..N).map(|_| Array::zeros(dtype, &axes.collapse(x.dims()), x.order()));
        let Ok(mut results) = <[_; N]>::try_from(results.collect::<Result<Vec<_>>>()?) else {
            unreachable!("there are N")
        };
        if !x.is_empty() {
            let reduction = self.reduction(inputs, axes.len_in(x.dims()), &params, dtype);
            engine::reduce(&reduction, inputs, axes, &results.each_mut().map(Array::view_mut).each_ref())?;
        }
        Ok(results)
    }

    /// Reduces all the elements.
    pub fn to_number(self, inputs: &[&View]) -> Result<f64> {
        let mut result = [0.0];
        self.run(inputs, Axes::all(inputs[0].rank()), &[], &ViewMut::of_mut_slice(&mut result))?;
        Ok(result[0])
    }
}
