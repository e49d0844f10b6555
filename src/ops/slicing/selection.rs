//! What every kind of slice comes down to, and its gradient.

use crate::ops::checks::check_gradient;
use crate::ops::shape::prelude::*;
use smallvec::SmallVec;
use std::ops::Range;

/// `count` positions on an axis, from `first` and `step` apart.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub first: usize,
    pub step: i64,
    pub count: usize,
}

/// A stretch of each axis, and the dimensions that they are read under. It is built an axis at a time.
pub struct Selection {
    whole: Dims,
    stretches: SmallVec<[Stretch; 6]>,
    dims: Dims,
}

impl Selection {
    pub fn new(whole: &[usize]) -> Self {
        Self { whole: whole.into(), stretches: SmallVec::new(), dims: Dims::new() }
    }

    /// The number and the length of the next axis.
    pub fn next_axis(&self) -> Result<(usize, usize)> {
        let (axis, rank) = (self.stretches.len(), self.whole.len());
        ensure!(axis < rank, "x has rank {rank}; no more than that many axes can be sliced");
        Ok((axis, self.whole[axis]))
    }

    /// The stretch must lie on the next axis.
    pub fn take(&mut self, stretch: Stretch) {
        self.stretches.push(stretch);
        self.dims.push(stretch.count);
    }

    /// Takes one position, from either end, and drops the axis.
    pub fn take_point(&mut self, index: i64) -> Result {
        let (axis, len) = self.next_axis()?;
        let len = len as i64;
        ensure!((-len..len).contains(&index), "index {index} is out of range for axis {axis}, of length {len}");
        self.stretches.push(Stretch { first: index.rem_euclid(len) as usize, step: 1, count: 1 });
        Ok(())
    }

    /// Takes whole axes, until at most `left` remain.
    pub fn take_all_but(&mut self, left: usize) {
        while self.stretches.len() + left < self.whole.len() {
            self.take(Stretch { first: 0, step: 1, count: self.whole[self.stretches.len()] });
        }
    }

    pub fn add_axis(&mut self) {
        self.dims.push(1);
    }

    fn of<'a, A: Clone>(&self, whole: &View<'a, A>) -> View<'a, A> {
        let cut = |view: View<'a, A>, (axis, &Stretch { first, step, count }): (usize, &Stretch)| match count {
            0 => view.narrow(axis, 0..0),
            _ if step == 1 && count == view.dims()[axis] => view,
            1 => view.narrow(axis, first..first + 1),
            _ if step > 0 => view.step(axis, first, step as usize, count),
            _ => view.narrow(axis, 0..first + 1).reverse(Axes::one(axis)).step(axis, 0, -step as usize, count),
        };
        self.stretches.iter().enumerate().fold(whole.clone(), cut).with_unit_axes(&self.dims)
    }
}

/// Reads a selection of input 0 from the given inputs or, if there are none, from the arguments. Axes that it does not
/// reach are taken whole.
pub type Select = fn(&Request, Range<usize>) -> Result<Selection>;

fn select(select: Select, request: &Request, inputs: Range<usize>) -> Result<Selection> {
    let mut selection = select(request, inputs)?;
    selection.take_all_but(0);
    Ok(selection)
}

pub struct Slice {
    pub select: Select,
    /// The argument that gives the result's dtype, if the op has one.
    pub dtype: Option<Argument>,
}

impl Viewer for Slice {
    type Plan = Selection;

    fn plan(&self, request: &Request) -> Result<(Selection, Output)> {
        let (selection, own) = (select(self.select, request, 1..request.input_count())?, request.input(0).dtype);
        let dtype = self.dtype.map_or(Ok(own), |dtype| arguments::dtype_or(request, &dtype, own))?;
        let output = checked_output(dtype, selection.dims.clone(), Order::C)?;
        Ok((selection, output))
    }

    fn view<'a>(&self, selection: &Selection, x: &View<'a>) -> View<'a> {
        selection.of(x)
    }
}

pub struct SliceGradient {
    pub select: Select,
    /// The gradient follows any inputs that describe the slice. Otherwise it is input 1.
    pub comes_last: bool,
}

impl Operator for SliceGradient {
    /// The input that holds the gradient, and where it goes.
    type Plan = (usize, Selection);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(usize, Selection)> {
        let count = request.input_count();
        let (input, others) = if self.comes_last { (count - 1, 1..count - 1) } else { (1, 2..count) };
        let selection = select(self.select, request, others)?;
        check_gradient(request, input, &selection.dims)?;
        outputs.push(like_x(request));
        Ok((input, selection))
    }

    fn run(&self, (input, selection): &(usize, Selection), call: &Call) -> Result {
        engine::fill(ZERO, &call.outputs[0])?;
        engine::copy(&expanded(&call.inputs[*input], &selection.dims)?, &selection.of(&call.outputs[0]))
    }
}
