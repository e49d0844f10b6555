//! One direction of an LSTM layer, and its gradient.

use crate::array::{View, ViewMut};
use crate::engine::Workspace;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::select;
use crate::ops::elementwise::arithmetic::REAL_PRODUCT;
use crate::ops::elementwise::selection::CLIP;
use crate::ops::mapping::{apply, sum_back};
use crate::ops::nn::recurrent::activation::Activation;
use crate::ops::nn::recurrent::course::{Course, States, choose};
use crate::ops::nn::recurrent::weights::{Recurrence, Weights, correlate};
use crate::ops::nn::recurrent::{MULTIPLY_ADD, parts};

formulas! {
    NEXT_CELL: reals, Polynomial = |input, forget, candidate, cell; bound| {
        let next = forget.sigmoid().mul_add(cell, input.sigmoid() * candidate.tanh());
        select(next.abs() > bound, bound.copysign(next), next)
    };
    NEXT_OUTPUT: reals, Polynomial = |output, cell| output.sigmoid() * cell.tanh();

    THROUGH_OUTPUT: reals -> 2 = |dh, dy, dc, to_gate, to_cell| [(dh + dy) * to_gate, (dh + dy).mul_add(to_cell, dc)];
    UNLESS_CLIPPED: reals = |cell, slope; bound| select(cell.abs() >= bound, 0.0, slope);
}

/// The order of the weights' four groups of columns. The input gate is first, and the output gate last.
#[derive(Clone, Copy)]
pub enum GateOrder {
    ForgetSecond,
    CandidateSecond,
}

impl GateOrder {
    /// The columns for the input gate, the forget gate, the candidate and the output gate.
    pub fn split<'a>(self, columns: &ViewMut<'a>) -> [ViewMut<'a>; 4] {
        let mut parts = parts(columns);
        if matches!(self, Self::CandidateSecond) {
            parts.swap(1, 2);
        }
        parts
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Activations {
    pub gate: Activation,
    pub candidate: Activation,
    pub output: Activation,
}

impl Activations {
    pub const USUAL: Self = Self { gate: Activation::SIGMOID, candidate: Activation::TANH, output: Activation::TANH };
}

pub struct Lstm<'a> {
    pub weights: Weights<View<'a>>,
    pub order: GateOrder,
    /// The weights of the cell in the input, forget and output gates.
    pub peepholes: Option<[View<'a>; 3]>,
    /// A matrix that the output goes through, and a bound on the product.
    pub projection: Option<(View<'a>, f64)>,
    pub activations: Activations,
    pub cell_bound: f64,
}

/// All that a run computed.
pub struct Trace<'a> {
    /// What the gates' and the candidate's activations were applied to.
    pub sums: ViewMut<'a>,
    pub outputs: States<'a>,
    pub cells: States<'a>,
}

/// The gradients of one direction.
pub struct Gradients<'a> {
    /// Dense, and added to.
    pub x: ViewMut<'a>,
    pub weights: Weights<ViewMut<'a>>,
    pub peepholes: Option<[ViewMut<'a>; 3]>,
    /// These start as the gradients of the last output and cell, and end as those of the initial ones.
    pub states: [ViewMut<'a>; 2],
}

fn add_product(x: &ViewMut, y: &View, sum: &ViewMut) -> Result {
    apply(MULTIPLY_ADD, &[], &[x.as_input(), y, sum.as_input()], &[sum])
}

fn multiply(x: &ViewMut, y: &ViewMut, product: &ViewMut) -> Result {
    apply(REAL_PRODUCT, &[], &[x.as_input(), y.as_input()], &[product])
}

fn clip(x: &ViewMut, bound: f64) -> Result {
    if bound.is_finite() { apply(CLIP, &[-bound, bound], &[x.as_input()], &[x]) } else { Ok(()) }
}

impl<'a> Lstm<'a> {
    /// Runs over a dense `x`, from an initial output and cell.
    pub fn run(
        &self,
        work: &'a Workspace,
        course: &Course<'a>,
        x: &View,
        [output, cell]: [Option<&View>; 2],
    ) -> Result<Trace<'a>> {
        let (width, units) = (self.weights.recurrent.dims()[0], self.weights.recurrent.dims()[1] / 4);
        let (outputs, cells) = (course.states(work, width, output)?, course.states(work, units, cell)?);
        let (sums, spare) = (self.weights.project(work, x)?, work.blank(&[course.batch, units])?);
        let recurrence = Recurrence::new(work, course, &self.weights.recurrent)?;
        let projection = match &self.projection {
            Some((matrix, bound)) => Some((Recurrence::new(work, course, matrix)?, *bound, work.blank(spare.dims())?)),
            None => None,
        };
        course.follow(recurrence.bytes(), |step| {
            let (sums, cell, output) = (step.of(&sums), step.of(&cells.after), step.of(&outputs.after));
            recurrence.multiply(&step.of(&outputs.before), &sums, true)?;
            let gated = projection.as_ref().map_or_else(|| output.clone(), |(.., gated)| step.of(gated));
            self.advance(&sums, &step.of(&cells.before), &cell, &gated, &step.of(&spare))?;
            if let Some((matrix, bound, _)) = &projection {
                matrix.multiply(&gated, &output, false)?;
                clip(&output, *bound)?;
            }
            step.hold(&cells)?;
            step.hold(&outputs)
        })?;
        Ok(Trace { sums, outputs, cells })
    }

    /// Turns one step's sums into the next cell and output.
    fn advance(&self, sums: &ViewMut, previous: &ViewMut, cell: &ViewMut, gated: &ViewMut, spare: &ViewMut) -> Result {
        let [input, forget, candidate, output] = &self.order.split(sums);
        let peep = |gate: usize, cell: &ViewMut, sum: &ViewMut| {
            self.peepholes.as_ref().map_or(Ok(()), |weights| add_product(cell, &weights[gate], sum))
        };
        peep(0, previous, input)?;
        peep(1, previous, forget)?;
        if self.activations == Activations::USUAL {
            let operands = [input, forget, candidate, previous].map(View::as_input);
            apply(NEXT_CELL, &[self.cell_bound], &operands, &[cell])?;
            peep(2, cell, output)?;
            return apply(NEXT_OUTPUT, &[], &[output.as_input(), cell.as_input()], &[gated]);
        }
        let functions = self.activations;
        functions.gate.apply(input, spare)?;
        functions.candidate.apply(candidate, cell)?;
        multiply(spare, cell, cell)?;
        functions.gate.apply(forget, spare)?;
        add_product(spare, previous.as_input(), cell)?;
        clip(cell, self.cell_bound)?;
        peep(2, cell, output)?;
        functions.gate.apply(output, spare)?;
        functions.output.apply(cell, gated)?;
        multiply(spare, gated, gated)
    }

    /// Goes back over a run without a projection. `dy` is the gradient of its outputs, and 0 at the idle steps.
    pub fn unwind(
        &self,
        work: &'a Workspace,
        course: &Course<'a>,
        (x, trace): (&View, Trace<'a>),
        dy: &View,
        gradients: &Gradients,
    ) -> Result {
        let [to_cell, to_previous] = self.take_slopes(work, course, &trace)?;
        let (dsums, cells) = (&trace.sums, &trace.cells);
        let recurrence = Recurrence::new(work, course, &self.weights.recurrent.swap_axes(0, 1))?;
        course.turned().follow(recurrence.bytes(), |step| {
            let ([dh, dc], dsums) = (&gradients.states.each_ref().map(|state| step.of(state)), step.of(dsums));
            let [input, forget, candidate, output] = &self.order.split(&dsums);
            let (dy, to_cell) = (step.of(dy), step.of(&to_cell));
            let operands = [dh.as_input(), &dy, dc.as_input(), output.as_input(), to_cell.as_input()];
            apply(THROUGH_OUTPUT, &[], &operands, &[output, dc])?;
            [input, forget, candidate].into_iter().try_for_each(|slope| multiply(slope, dc, slope))?;
            multiply(&step.of(&to_previous), dc, dc)?;
            recurrence.multiply(&dsums, dh, step.keep_idle(dh)?)
        })?;

        self.weights.unproject(x, dsums.as_input(), &gradients.x, &gradients.weights)?;
        correlate(trace.outputs.before.as_input(), dsums.as_input(), &gradients.weights.recurrent)?;
        let [input, forget, _, output] = &self.order.split(dsums);
        let seen = [(input, &cells.before), (forget, &cells.before), (output, &cells.after)];
        gradients.peepholes.iter().flatten().zip(seen).try_for_each(|(total, (dsum, cell))| {
            sum_back(Some(REAL_PRODUCT), &[], &[dsum.as_input(), cell.as_input()], dsum.dims(), total)
        })
    }

    /// The slopes within each step do not depend on the gradient, so they are taken for all steps at once.
    ///
    /// The sums become the slopes against them: of the output for the output gate, and of the cell for the others.
    /// Returns the slopes of the output against the cell, and of the cell against the one before.
    fn take_slopes(&self, work: &'a Workspace, course: &Course, trace: &Trace) -> Result<[ViewMut<'a>; 2]> {
        let ([input, forget, candidate, output], cells) = (&self.order.split(&trace.sums), &trace.cells);
        let (functions, first, second) = (self.activations, work.blank(input.dims())?, work.blank(input.dims())?);
        functions.gate.apply(input, &first)?;
        functions.candidate.apply(candidate, &second)?;
        functions.gate.slope_times(input, &second, input)?;
        functions.candidate.slope_times(candidate, &first, candidate)?;

        functions.gate.apply(output, &first)?;
        functions.output.apply(&cells.after, &second)?;
        functions.gate.slope_times(output, &second, output)?;
        let (to_cell, to_previous) = (first, second);
        functions.output.slope_times(&cells.after, &to_cell, &to_cell)?;
        functions.gate.apply(forget, &to_previous)?;
        functions.gate.slope_times(forget, &cells.before, forget)?;

        let paths = [(input, &to_previous), (forget, &to_previous), (output, &to_cell)];
        for (weights, (slope, total)) in self.peepholes.iter().flatten().zip(paths) {
            add_product(slope, weights, total)?;
        }
        for slope in [input, forget, candidate, &to_previous].into_iter().filter(|_| self.cell_bound.is_finite()) {
            apply(UNLESS_CLIPPED, &[self.cell_bound], &[cells.after.as_input(), slope.as_input()], &[slope])?;
        }
        if let Some(active) = &course.active {
            for (slope, idle) in [(&trace.sums, 0.0), (&to_cell, 0.0), (&to_previous, 1.0)] {
                choose(active, slope.as_input(), idle, slope)?;
            }
        }
        Ok([to_cell, to_previous])
    }
}
