//! An array's shape, length and kind, as arrays.

use super::ANY_X;
use crate::array::Layout;
use crate::ops::arguments::dtype_among;
use crate::ops::dtypes::holding;
use crate::ops::operands::{anything, integers, numbers};
use crate::ops::shape::prelude::*;
use smallvec::SmallVec;

const DTYPE: Argument = Argument::dtype("dtype", &[Source::Int(0), Source::DType(0)]).or(DType::I64.code() as f64);
const AXIS: Argument = Argument::int("axis", &[Source::Int(0)]);
const NUMBER: &[Operand] = &[numbers("z")];

pub const OPS: &[Op] = &[
    Measure(shape)
        .op("shape_of", "The length of each axis.")
        .synonyms(&["shape"])
        .nature(Nature::Measuring)
        .outputs(&[integers("z")])
        .arguments(&[DTYPE]),
    Measure(shapes)
        .op("shapes_of", "The shape of each array.")
        .synonyms(&["shape_n"])
        .nature(Nature::Measuring)
        .inputs(&[anything("arrays").variadic()])
        .outputs(&[integers("shapes").variadic()]),
    Measure(|request, report| report.scalar(DType::I64, request.input(0).len()))
        .op("size", "The number of elements.")
        .nature(Nature::Measuring)
        .outputs(NUMBER),
    Measure(size_at)
        .op("size_at", "The length of an axis.")
        .nature(Nature::Measuring)
        .outputs(NUMBER)
        .arguments(&[AXIS])
        .listed(Listing::ints(1)),
    Measure(|request, report| report.scalar(DType::I32, dims_of(request.input(0)).len()))
        .op("rank", "The number of axes.")
        .nature(Nature::Measuring)
        .outputs(NUMBER),
    Measure(|request, report| report.scalar(DType::Bool, DTypes::NUMBERS.contains(request.input(0).dtype).into()))
        .op("is_numeric_tensor", "Whether x holds integers or floats.")
        .nature(Nature::Measuring)
        .outputs(&[Z])
        .listed(Listing::IN_PLACE),
];

fn dims_of(x: &Layout) -> &[usize] {
    if x.is_shapeless() { &[] } else { x.dims() }
}

fn shape(request: &Request, report: &mut Report) -> Result {
    let dtype = dtype_among(request, &DTYPE, DTypes::INTEGERS)?;
    report.vector(dtype, dims_of(request.input(0)))
}

fn shapes(request: &Request, report: &mut Report) -> Result {
    (0..request.input_count()).try_for_each(|input| report.vector(DType::I64, dims_of(request.input(input))))
}

fn size_at(request: &Request, report: &mut Report) -> Result {
    let dims = dims_of(request.input(0));
    report.scalar(DType::I64, dims[resolve_axis(request.int(&AXIS)?, dims.len())?])
}

/// The values of all the outputs, one after another.
type Figures = SmallVec<[u64; 6]>;

/// Outputs whose values are known as soon as their shapes are.
pub(super) struct Report<'a> {
    outputs: &'a mut Outputs,
    figures: Figures,
}

impl Report<'_> {
    fn add(&mut self, output: Output, values: &[usize]) -> Result {
        let room = self.outputs.try_reserve(1).and(self.figures.try_reserve(values.len()));
        room.map_err(|_| error!("cannot allocate {} results", self.outputs.len() + 1))?;
        self.outputs.push(output);
        self.figures.extend(values.iter().map(|&value| value as u64));
        Ok(())
    }

    fn scalar(&mut self, dtype: DType, value: usize) -> Result {
        self.add(Output::scalar(dtype), &[value])
    }

    pub fn vector(&mut self, dtype: DType, values: &[usize]) -> Result {
        self.add(Output::vector(dtype, values.len()), values)
    }
}

pub(super) struct Measure(pub fn(&Request, &mut Report) -> Result);

impl Measure {
    pub const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self).inputs(&[ANY_X]).overlap_safe()
    }
}

impl Operator for Measure {
    type Plan = Figures;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Figures> {
        let mut report = Report { outputs, figures: Figures::new() };
        self.0(request, &mut report)?;
        Ok(report.figures)
    }

    fn run(&self, figures: &Figures, call: &Call) -> Result {
        let pairs = || {
            let mut rest = &figures[..];
            call.outputs.iter().map_while(move |z| Some((rest.split_off(..z.len())?, z)))
        };
        for (figures, z) in pairs() {
            let largest = figures.iter().copied().max().unwrap_or(0);

            ensure!(
                z.dtype.is_float() || largest <= holding(z.dtype) as u64,
                "a length is {largest}, which the output's dtype {} cannot hold",
                z.dtype
            );
        }
        pairs().try_for_each(|(figures, z)| engine::copy(&View::of_slice(figures).with_unit_axes(z.dims()), z))
    }
}
