//! Runs a routine on each matrix of a batch.

use crate::array::{DType, Dims, Order, View, ViewMut};
use crate::engine::{self, filled};
use crate::error::Result;
use crate::ops::custom::{Call, Cost, Op, Operand, Operator, Output, Outputs, Request};
use crate::ops::linalg::matrices;
use crate::ops::operands::{floats, numbers};
use crate::ops::results::{joined, stacked};
use faer::MatMut;
use smallvec::SmallVec;

/// Small matrices are converted in groups of about this many elements.
const GROUP: usize = 4096;

/// Takes copies of the operands, which it may overwrite, and results that start as zeros. A result of another rank
/// than 2 has a row for each place on its first axis, and its other axes in f order.
pub type Routine = Box<dyn Fn(&mut [MatMut<f64>], &mut [MatMut<f64>]) -> Result + Send + Sync>;

pub const A: Operand = numbers("a");
pub const B: Operand = numbers("b");

/// The first input, and the results so far.
pub struct Matrices<'a> {
    pub rows: usize,
    pub cols: usize,
    /// That of the results to come.
    pub dtype: DType,
    batch: &'a [usize],
    request: &'a Request<'a>,
    outputs: &'a mut Outputs,
}

impl Matrices<'_> {
    /// The number of rows, if there are as many columns.
    pub fn square(&self) -> Result<usize> {
        ensure!(self.rows == self.cols, "a has shape {:?}; its matrices must be square", self.request.input(0).dims());
        Ok(self.rows)
    }

    /// Declares the solution of an equation whose right sides are the second input.
    pub fn give_solution(&mut self) -> Result {
        let (a, b) = (self.request.input(0), self.request.input(1));
        let (batch, rows, sides) = matrices("b", b)?;
        ensure!(
            (batch, rows) == (self.batch, self.rows),
            "a has shape {:?} and b {:?}; they must agree in all but the last axis",
            a.dims(),
            b.dims()
        );
        self.give(&[self.cols, sides])
    }

    /// Declares the next result, by its shape for one matrix.
    pub fn give(&mut self, dims: &[usize]) -> Result {
        self.outputs.push(Output::new(self.dtype, joined(self.batch, dims)?, self.request.input(0).order()));
        Ok(())
    }
}

pub struct PerMatrix {
    /// How the routine likes its operands.
    order: Order,
    operands: usize,
    plan: fn(&Request, &mut Matrices) -> Result<Routine>,
}

impl PerMatrix {
    pub const fn unary(order: Order, plan: fn(&Request, &mut Matrices) -> Result<Routine>) -> Self {
        Self { order, operands: 1, plan }
    }

    pub const fn binary(order: Order, plan: fn(&Request, &mut Matrices) -> Result<Routine>) -> Self {
        Self { order, operands: 2, plan }
    }

    pub const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).cost(Cost::Matrix).overlap_safe();
        match self.operands {
            1 => op.inputs(&[A]).outputs(const { &[floats("z")] }),
            _ => op.inputs(&[A, B]).outputs(const { &[floats("x")] }),
        }
    }

    /// Fills the results for consecutive matrices from `first` on.
    fn run_part(
        &self,
        routine: &Routine,
        stacks: &[View],
        first: usize,
        shapes: &[[usize; 2]],
        results: &mut [f64],
    ) -> Result {
        let size = |stack: &View| stack.dims()[1] * stack.dims()[2];
        let (record, each) =
            (shapes.iter().map(|[rows, cols]| rows * cols).sum::<usize>(), stacks.iter().map(size).sum::<usize>());
        let group = (GROUP / each.max(1)).clamp(1, results.len() / record);
        let mut copies = stacks.iter().map(|stack| filled(0.0, group * size(stack))).collect::<Result<Vec<_>>>()?;
        for (first, results) in (first..).step_by(group).zip(results.chunks_mut(group * record)) {
            for (stack, copies) in stacks.iter().zip(&mut copies) {
                let part = stack.narrow(0, first..first + results.len() / record);
                let part = if self.order == Order::F { part.swap_axes(1, 2) } else { part };
                engine::write_as(&ViewMut::of_mut_slice(&mut copies[..part.len()]), part.dims(), |copies| {
                    engine::copy(&part, copies)
                })?;
            }
            for (index, mut rest) in results.chunks_mut(record).enumerate() {
                let operands = stacks.iter().zip(&mut copies).map(|(stack, copies)| {
                    let (items, rows, cols) =
                        (&mut copies[index * size(stack)..][..size(stack)], stack.dims()[1], stack.dims()[2]);
                    match self.order {
                        Order::C => MatMut::from_row_major_slice_mut(items, rows, cols),
                        Order::F => MatMut::from_column_major_slice_mut(items, rows, cols),
                    }
                });
                let results = shapes.iter().filter_map(|&[rows, cols]| {
                    Some(MatMut::from_column_major_slice_mut(rest.split_off_mut(..rows * cols)?, rows, cols))
                });
                let outcome =
                    routine(&mut operands.collect::<SmallVec<[_; 2]>>(), &mut results.collect::<SmallVec<[_; 3]>>());
                outcome.map_err(|error| {
                    if stacks[0].dims()[0] > 1 { error.within(format_args!("matrix {}", first + index)) } else { error }
                })?;
            }
        }
        Ok(())
    }
}

impl Operator for PerMatrix {
    type Plan = Routine;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Routine> {
        let a = request.input(0);
        let (batch, rows, cols) = matrices("a", a)?;
        (self.plan)(request, &mut Matrices { rows, cols, dtype: a.dtype.or_float(), batch, request, outputs })
    }

    /// No output is written until every matrix has succeeded.
    fn run(&self, routine: &Routine, call: &Call) -> Result {
        let (batch, rows, cols) = matrices("a", &call.inputs[0])?;
        let count = batch.iter().product::<usize>();
        let tail = |output: &ViewMut| Dims::from_slice(&output.dims()[batch.len()..]);
        let shape = |dims: Dims| [dims.first().map_or(1, |&rows| rows), dims.iter().skip(1).product()];
        let shapes: Vec<_> = call.outputs.iter().map(tail).map(shape).collect();
        let record = shapes.iter().map(|[rows, cols]| rows * cols).sum::<usize>();
        let mut results = filled(0.0, count * record)?;

        let nanos =
            (rows * cols + record).saturating_mul(rows.min(cols) / 16 + 2).saturating_add(200).saturating_mul(count);
        let mut run = |stacks: &[View]| {
            engine::for_each_mut(&mut results, record, nanos, |first, results| {
                self.run_part(routine, stacks, first / record, &shapes, results)
            })
        };
        let stack_dims = |input: &View| stacked(count, &input.dims()[batch.len()..]);
        engine::read_as(&call.inputs[0], &stack_dims(&call.inputs[0]), |a| match &call.inputs[..self.operands] {
            [_, b] => engine::read_as(b, &stack_dims(b), |b| run(&[a.clone(), b.clone()])),
            _ => run(std::slice::from_ref(a)),
        })?;

        engine::read_as(&View::of_slice(&results), &[count, record], |records| {
            let mut start = 0;
            for (output, [rows, cols]) in call.outputs.iter().zip(&shapes) {
                let output =
                    output.permute(&(0..batch.len()).chain((batch.len()..output.rank()).rev()).collect::<Dims>());
                let own = records.narrow(1, start..start + rows * cols);
                engine::read_as(&own, output.dims(), |own| engine::copy(own, &output))?;
                start += rows * cols;
            }
            Ok(())
        })
    }
}
