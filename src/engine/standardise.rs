//! Layer normalisation of a matrix's rows, in one pass over memory.

use super::copy::{fill, isolating};
use super::nest::{Axis, Pieces, SHORT, place};
use super::port::{Blocks, Port, Stage};
use super::{MAX_LINE, Reduction, pool, reduce};
use crate::array::{Array, Axes, DType, Order, Scalar, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::standardise::{Job, backward, forward};
use crate::kernels::{Rows, Tile, fold};
use std::ops::{Range, RangeInclusive};

/// The lengths of row that suit the kernels.
pub const LENGTHS: RangeInclusive<usize> = SHORT..=MAX_LINE;
/// Elements in a staged tile, unless [`SHORT`] rows have more.
const TILE: usize = 4096;
/// The rows whose gradients for the parameters make one running sum.
const SHARE_ROWS: RangeInclusive<usize> = 8..=64;

/// Each row of `z` is the standard scores of that of `x`, times the gains, plus the biases.
///
/// `parameters` has those as two contiguous rows, in the float type to compute in, and overlaps no output.
pub fn rows(x: &View, parameters: &View, epsilon: f64, z: &ViewMut) -> Result {
    if overlap::may_overlap_in_part(x, z.as_input()) {
        return isolating(&[x], |_| true, |x| rows(x[0], parameters, epsilon, z));
    }
    let inputs = [x];
    let pass = Pass::new(&inputs, parameters, epsilon, z);
    pool::for_each(x.dims()[0], pass.nanos(), |rows| pass.run(rows, None))
}

/// The gradients of [`rows`]. Those of the parameters go to `sums`.
pub fn gradient(x: &View, dz: &View, parameters: &View, epsilon: f64, dx: &ViewMut, sums: &ViewMut) -> Result {
    let at_risk = |input: &View| overlap::may_overlap_in_part(input, dx.as_input());
    if at_risk(x) || at_risk(dz) {
        return isolating(&[x, dz], at_risk, |safe| gradient(safe[0], safe[1], parameters, epsilon, dx, sums));
    }
    let (inputs, count, len) = ([x, dz], x.dims()[0], x.dims()[1]);
    let pass = Pass::new(&inputs, parameters, epsilon, dx);
    let shares = Pieces::even(count, (count / 8).clamp(*SHARE_ROWS.start(), *SHARE_ROWS.end()));
    let mut tables = Array::recycled(parameters.dtype, &[shares.count, 2, len], Order::C)?;
    let tables = tables.view_mut();
    pool::for_each(shares.count, pass.nanos(), |mut indices| {
        indices.try_for_each(|index| {
            let (first, count) = shares.get(index);
            pass.run(first..first + count, Some(&tables.index(0, index)))
        })
    })?;
    let sum = Reduction { terms: None, fold: fold::sum(parameters.dtype), finish: None };
    reduce(&sum, &[tables.as_input()], Axes::one(0), &[&sums.with_unit_axes(&[1, 2, len])])
}

struct Pass<'a> {
    inputs: &'a [&'a View<'a>],
    parameters: &'a View<'a>,
    epsilon: f64,
    output: &'a ViewMut<'a>,
}

impl<'a> Pass<'a> {
    fn new(inputs: &'a [&View], parameters: &'a View, epsilon: f64, output: &'a ViewMut) -> Self {
        assert!(output.rank() == 2 && inputs.iter().all(|input| input.has_dims(output.dims())));
        assert!(LENGTHS.contains(&output.dims()[1]) && parameters.has_dims(&[2, output.dims()[1]]));
        assert!(parameters.strides()[1] == 1 && matches!(parameters.dtype, DType::F32 | DType::F64));
        Self { inputs, parameters, epsilon, output }
    }

    fn nanos(&self) -> usize {
        self.output.len() / 16 * self.parameters.dtype.size() * self.inputs.len()
    }

    /// With `sums`, which are like the parameters, this is the gradient.
    fn run(&self, range: Range<usize>, sums: Option<&ViewMut>) -> Result {
        let (dtype, epsilon) = (self.parameters.dtype, self.epsilon);
        let views = [self.inputs[0], self.inputs[self.inputs.len() - 1], self.output.as_input()];
        let [rows, cols] = [0, 1].map(|axis| Axis::<3>::of(&views, axis));
        let [x, dz] = [0, 1].map(|operand| Port::input(views[operand].dtype, dtype));
        let ports = [x, dz, Port::output(dtype, self.output.dtype)];
        let places = [0, 1, 2].map(|operand| place(views[operand].data(), operand, &rows, &cols));

        let is_direct = ports.iter().zip(places).all(|(port, place)| port.is_direct(place, Tile::row(cols.len)));
        let most_rows = if is_direct { range.len() } else { (TILE / cols.len).max(SHORT).min(MAX_LINE / cols.len) };
        let element_size = if is_direct { 0 } else { ports.iter().map(Port::element_size).fold(0, usize::max) };
        let blocks = Blocks::new(4, most_rows.min(range.len()) * cols.len * element_size, 0)?;
        let mut stages = [0, 1, 2].map(|operand| Stage::new(&blocks, operand));

        let rows_of = |view: &View| Rows::new(view.data(), view.strides()[0] * dtype.size() as isize);
        sums.map_or(Ok(()), |sums| fill(Scalar::Signed(0), sums))?;
        let (routine, sums) =
            sums.map_or((forward(dtype), Rows::NONE), |sums| (backward(dtype), rows_of(sums.as_input())));
        for first in range.clone().step_by(most_rows) {
            let tile = Tile { rows: most_rows.min(range.end - first), cols: cols.len };
            let [x, dz, destination] = places.map(|place| place.from(first, 0));
            // SAFETY: the tile lies within every operand, and the blocks hold one if any is staged. No other range has
            // its rows, and an input that overlaps the output coincides with it.
            unsafe {
                let x = ports[0].load(x, tile, &mut stages[0]);
                let dz = if self.inputs.len() > 1 { ports[1].load(dz, tile, &mut stages[1]) } else { x };
                let output = ports[2].target(destination, tile, &stages[2]);
                routine(&Job { x, dz, output, tile, epsilon, parameters: rows_of(self.parameters), sums });
                ports[2].store(output, destination, tile, &stages[2]);
            }
        }
        Ok(())
    }
}
