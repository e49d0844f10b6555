//! Tables whose every row has codes of its own range.

use crate::array::{Array, ArrayType, Axes, DType, DTypes, Dims, Order, View};
use crate::engine::bag::{Fused, Table, decode_rows};
use crate::engine::{copy, duplicate, to_vec};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::select;
use crate::ops::arguments::{INFERRED, dtype_or};
use crate::ops::checks::dims_of;
use crate::ops::custom::{Argument, Call, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::mapping::apply;
use crate::ops::operands::floats;
use crate::ops::reduce::totals::{MAX, MIN};

pub const BITS: Argument = Argument::int("bits", &[Source::Int(0)]).or(8.0);
pub const SCALE_DTYPE: Argument = Argument::dtype("scale_dtype", &[Source::DType(0)]).or(INFERRED);

const BYTES: DTypes = DTypes::of(&[DType::U8]);
/// A row of a narrower range counts as constant.
const NARROWEST_RANGE: f64 = 1e-10;

formulas! {
    SCALE: doubles = |low, high; steps| select(high - low < NARROWEST_RANGE, 1.0, (high - low) / steps);
    CODE: reals = |x, scale, minimum| ((x - minimum) / scale).round();
    TWO_CODES: reals = |even, odd, scale, minimum|
        ((even - minimum) / scale).round().at_most(15.0) + ((odd - minimum) / scale).round().at_most(15.0) * 16.0;
}

pub const OPS: &[Op] = &[
    Op::new(
        "quantize_rows",
        "Codes from 0 to 255 for each sub-array along the first axis, such that x is near code * scale + minimum.",
        &QuantiseRows,
    )
    .inputs(&[floats("x")])
    .outputs(&[Operand::new("codes", BYTES), floats("scales"), floats("minima")])
    .arguments(&[SCALE_DTYPE]),
    Op::new(
        "pack_fused_rows",
        "As quantize_rows for a matrix, with each row's codes, scale and minimum in one row of bytes. bits is 8, or 4 \
         with the even columns in the low halves. scale_dtype is float32 or float16; by default the first for 8 bits.",
        &Pack,
    )
    .inputs(&[floats("x")])
    .outputs(&[Operand::new("table", BYTES)])
    .arguments(&[BITS, SCALE_DTYPE]),
    Op::new("unpack_fused_rows", "The numbers that a table from pack_fused_rows stands for.", &Unpack)
        .inputs(&[Operand::new("table", BYTES)])
        .outputs(&[floats("z")])
        .arguments(&[BITS, SCALE_DTYPE]),
];

pub fn fused_format(request: &Request) -> Result<Fused> {
    let bits = request.int(&BITS)?;
    ensure!(bits == 8 || bits == 4, "bits is {bits}; it must be 8 or 4");
    let trailer = dtype_or(request, &SCALE_DTYPE, if bits == 8 { DType::F32 } else { DType::F16 })?;
    DTypes::of(&[DType::F16, DType::F32]).check("the scale", trailer)?;
    Ok(Fused { bits: bits as usize, trailer })
}

/// How many numbers a row of the table stands for.
pub fn fused_width(format: Fused, table: &ArrayType) -> Result<usize> {
    match *table.dims() {
        [_, bytes] if bytes >= format.trailer_bytes() => Ok((bytes - format.trailer_bytes()) * 8 / format.bits),
        _ => bail!(
            "the table has shape {:?}; it must be a matrix whose rows have the {} bytes of a scale and a minimum",
            table.dims(),
            format.trailer_bytes()
        ),
    }
}

/// Each row's scale and minimum, in `f32`, with the other axes at length 1. Both must be finite in `stored` too.
fn ranges(x: &View, bits: usize, stored: DType) -> Result<[Array; 2]> {
    let within_row = Axes::one(0).others(x.rank());
    let blank = || Array::zeros(DType::F32, &within_row.collapse(x.dims()), Order::C);
    let (mut scales, mut minima, mut maxima) = (blank()?, blank()?, blank()?);
    if !x.is_empty() {
        MIN.run(&[x], within_row, &[], &minima.view_mut())?;
        MAX.run(&[x], within_row, &[], &maxima.view_mut())?;
    }
    apply(SCALE, &[((1 << bits) - 1).into()], &[&minima.view(), &maxima.view()], &[&scales.view_mut()])?;
    for each in [&minima, &scales] {
        let rounded = to_vec::<f32>(&duplicate(&each.view(), stored, Order::C)?.view())?;
        if let Some(row) = rounded.iter().position(|value| !value.is_finite()) {
            let [low, high] = [&minima, &maxima].map(|ends| to_vec::<f32>(&ends.view().element(row)));
            bail!(
                "row {row} ranges from {} to {}; its minimum and scale must be finite in {stored}",
                low?[0],
                high?[0]
            );
        }
    }
    Ok([scales, minima])
}

struct QuantiseRows;

impl Operator for QuantiseRows {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, dtype) = (request.input(0), dtype_or(request, &SCALE_DTYPE, DType::F32)?);
        ensure!(x.rank() > 0, "x has shape []; it must have an axis of rows");
        DTypes::FLOATS.check("the scale", dtype)?;
        outputs.push(Output::like(x, DType::U8));
        outputs.extend([(); 2].map(|()| Output::vector(dtype, x.dims()[0])));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let x = &call.inputs[0];
        let ranges = ranges(x, 8, call.outputs[1].dtype)?;
        let [scales, minima] = ranges.each_ref().map(Array::view);
        apply(CODE, &[], &[x, &scales, &minima], &[&call.outputs[0]])?;
        copy(&scales.with_unit_axes(&x.dims()[..1]), &call.outputs[1])?;
        copy(&minima.with_unit_axes(&x.dims()[..1]), &call.outputs[2])
    }
}

struct Pack;

impl Operator for Pack {
    type Plan = Fused;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Fused> {
        let (x, format) = (request.input(0), fused_format(request)?);
        let [rows, width] = dims_of("x", x)?;
        ensure!(format.bits == 8 || width % 2 == 0, "x has {width} columns; for 4 bits there must be an even number");
        let bytes = width * format.bits / 8 + format.trailer_bytes();
        outputs.push(Output::new(DType::U8, Dims::from_slice(&[rows, bytes]), Order::C));
        Ok(format)
    }

    fn run(&self, format: &Fused, call: &Call) -> Result {
        let (x, table) = (&call.inputs[0], &call.outputs[0]);
        let (ranges, code_bytes) = (ranges(x, format.bits, format.trailer)?, x.dims()[1] * format.bits / 8);
        let ([scales, minima], codes) = (ranges.each_ref().map(Array::view), table.narrow(1, 0..code_bytes));
        if format.bits == 8 {
            apply(CODE, &[], &[x, &scales, &minima], &[&codes])?;
        } else if code_bytes > 0 {
            let [even, odd] = [0, 1].map(|first| x.step(1, first, 2, code_bytes));
            apply(TWO_CODES, &[], &[&even, &odd, &scales, &minima], &[&codes])?;
        }
        let size = format.trailer.size();
        (code_bytes..).step_by(size).zip([scales, minima]).try_for_each(|(start, numbers)| {
            let stored = duplicate(&numbers.index(1, 0), format.trailer, Order::C)?;
            copy(&stored.view().split_elements(DType::U8)?, &table.narrow(1, start..start + size))
        })
    }
}

struct Unpack;

impl Operator for Unpack {
    type Plan = Fused;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Fused> {
        let (table, format) = (request.input(0), fused_format(request)?);
        let width = fused_width(format, table)?;
        outputs.push(Output::new(format.trailer, Dims::from_slice(&[table.dims()[0], width]), Order::C));
        Ok(format)
    }

    fn run(&self, &format: &Fused, call: &Call) -> Result {
        decode_rows(Table { rows: &call.inputs[0], fused: Some(format) }, &call.outputs[0])
    }
}
