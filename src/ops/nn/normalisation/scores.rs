//! Standard scores along any axes, under a gain and a bias, and their gradients.
//!
//! Where the axes make rows, and the parameters are the same for each, the engine takes one pass over memory. Anything
//! else is reductions and maps.

use crate::array::{Array, Axes, DType, Dims, Order, ScratchArray, View, ViewMut};
use crate::engine::{self, standardise};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::select;
use crate::ops::elementwise::arithmetic::MULTIPLY;
use crate::ops::mapping::{apply, sum_back, working_dtype};
use crate::ops::reduce::statistics::{MEAN, VARIANCE};
use crate::ops::views::axes_last;

formulas! {
    CENTRE_AND_SCALE: doubles -> 2 = |squares, count, pivot, offset; _count, epsilon| {
        let variance = squares / count + epsilon;
        [pivot + offset, select(variance == 0.0, 0.0, 1.0 / variance.sqrt())]
    };
    SCORE: reals = |x, mean, scale, gain, bias| ((x - mean) * scale).mul_add(gain, bias);
    SCORE_SLOPES: reals -> 2 = |scores, dz, gain| [dz * gain, dz * gain * scores];
    BOTH_PER_ELEMENT: reals -> 2 = |sum, other; count| [sum / count, other / count];
    SLOPE: reals = |scores, dz, gain, scale, mean, along_scores| (dz * gain - scores.mul_add(along_scores, mean)) * scale;
}

pub struct Scores {
    pub axes: Axes,
    pub epsilon: f64,
    /// Of the gain and the bias, with the rank of x.
    pub parameter_dims: Dims,
}

impl Scores {
    /// `given` may have a gain, and then a bias.
    pub fn forward(&self, x: &View, given: &[View], z: &ViewMut) -> Result {
        if let (Some(x_rows), Some(z_rows)) = (self.as_rows(x), self.as_rows(z)) {
            let parameters = self.parameters(given, &self.row_dims(x), &[x, z.as_input()])?;
            return standardise::rows(&x_rows, &parameters.view(), self.epsilon, &z_rows);
        }
        let parameters = self.parameters(given, &self.parameter_dims, &[x, z.as_input()])?;
        let [gain, bias] = each(&parameters.view(), &self.parameter_dims);
        let [mean, scale] = self.centre_and_scale(x, gain.dtype)?;
        apply(SCORE, &[], &[x, &mean.view(), &scale.view(), &gain, &bias], &[z])
    }

    /// `dz` has the shape of x. The outputs are the gradients of x and of each that is given.
    pub fn backward(&self, x: &View, given: &[View], dz: &View, outputs: &[ViewMut]) -> Result {
        let dx = &outputs[0];
        let rows = self.as_rows(x).zip(self.as_rows(dz)).zip(self.as_rows(dx));
        let dims = if rows.is_some() { self.row_dims(x) } else { self.parameter_dims.clone() };
        let parameters = self.parameters(given, &dims, &[x, dz, dx.as_input()])?;
        let parameters = parameters.view();
        // The parameters' gradients are written last, since they too may overlap an input.
        let mut sums = Array::recycled(parameters.dtype, parameters.dims(), Order::C)?;
        let sums = sums.view_mut();
        match rows {
            Some(((x, dz), dx)) => standardise::gradient(&x, &dz, &parameters, self.epsilon, &dx, &sums),
            None => {
                self.backward_in_passes(x, &each(&parameters, &dims)[0], dz, dx, &each(&sums, &dims)[..given.len()])
            }
        }?;
        outputs[1..].iter().zip(each(sums.as_input(), &dims)).try_for_each(|(output, sums)| {
            sum_back(None, &[], &[&sums], &dims, &output.with_unit_axes(&self.parameter_dims))
        })
    }

    fn backward_in_passes(&self, x: &View, gain: &View, dz: &View, dx: &ViewMut, sums: &[ViewMut]) -> Result {
        let [mean, scale] = self.centre_and_scale(x, gain.dtype)?;
        let mut scores = Array::recycled(gain.dtype, x.dims(), x.order())?;
        let [one, zero] = neutral_parameters();
        apply(SCORE, &[], &[x, &mean.view(), &scale.view(), &one, &zero], &[&scores.view_mut()])?;
        let (scores, gain) = (&scores.view(), &gain.broadcast(x.dims())?);
        sums.first().map_or(Ok(()), |sums| sum_back(Some(MULTIPLY), &[], &[scores, dz], x.dims(), sums))?;
        sums.get(1).map_or(Ok(()), |sums| sum_back(None, &[], &[dz], x.dims(), sums))?;
        let means = MEAN.of(SCORE_SLOPES).then(BOTH_PER_ELEMENT);
        let [mean, along_scores] = means.to_arrays(&[scores, dz, gain], self.axes, &[], gain.dtype)?;
        apply(SLOPE, &[], &[scores, dz, gain, &scale.view(), &mean.view(), &along_scores.view()], &[dx])
    }

    fn centre_and_scale(&self, x: &View, dtype: DType) -> Result<[Array; 2]> {
        VARIANCE.then(CENTRE_AND_SCALE).to_arrays(&[x], self.axes, &[self.epsilon], dtype)
    }

    /// The operand as a matrix, if that suits the engine.
    fn as_rows<'a, Access>(&self, operand: &View<'a, Access>) -> Option<View<'a, Access>> {
        let (others, len) = (self.axes.others(operand.rank()), self.axes.len_in(operand.dims()));
        if operand.is_empty() || !standardise::LENGTHS.contains(&len) || others.len_in(&self.parameter_dims) > 1 {
            return None;
        }
        axes_last(operand, self.axes).reshape(&[operand.len() / len, len])
    }

    fn row_dims(&self, x: &View) -> Dims {
        self.axes.others(x.rank()).collapse(x.dims())
    }

    /// The gain and the bias, broadcast to `dims`, as two rows in a type that holds the data too.
    fn parameters(&self, given: &[View], dims: &[usize], data: &[&View]) -> Result<ScratchArray> {
        let dtype = given.iter().fold(working_dtype(data), |dtype, given| dtype.promote(given.dtype));
        let mut parameters = ScratchArray::new(dtype, &[2, dims.iter().product()])?;
        for (index, (to, neutral)) in each(&parameters.view_mut(), dims).iter().zip(neutral_parameters()).enumerate() {
            engine::copy(&given.get(index).map_or(neutral, |given| given.with_unit_axes(&self.parameter_dims)), to)?;
        }
        Ok(parameters)
    }
}

/// A gain and a bias that change nothing.
pub fn neutral_parameters() -> [View<'static>; 2] {
    [&[1f32], &[0f32]].map(|value| View::of_slice(value).element(0))
}

fn each<'a, Access>(rows: &View<'a, Access>, dims: &[usize]) -> [View<'a, Access>; 2] {
    [0, 1].map(|row| rows.index(0, row).reshape(dims).expect("a row is dense"))
}
