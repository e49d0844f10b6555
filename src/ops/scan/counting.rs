//! How often each id, or pair of ids, appears.

use crate::array::{Array, ArrayType, Axes, DType, DTypes, Dims, Order, Scalar, View, ViewMut};
use crate::engine::{self, indices};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{Combine, Params};
use crate::ops::arguments::dtype_among;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::indexing::scatter::scatter_rows;
use crate::ops::operands::{integers, numbers};
use crate::ops::reduce::totals::MAX;
use crate::ops::views::constant;

formulas! {
    CELL: longs = |row, col; cols| row * cols + col;
}

const MIN_LENGTH: Argument = Argument::int("min_length", &[Source::Int(0)]).or(0.0);
const MAX_LENGTH: Argument = Argument::int("max_length", &[Source::Int(1)]).or(i32::MAX as f64);
const COUNT_DTYPE: Argument = Argument::dtype("dtype", &[Source::Int(2)]).or(DType::I32.code() as f64);
const CLASSES: Argument = Argument::int("num_classes", &[Source::Int(0)]).or(-1.0);
const CELL_DTYPE: Argument = Argument::dtype("dtype", &[Source::DType(0)]).or(DType::I64.code() as f64);

const WEIGHTS: Operand = numbers("weights").optional();

pub const OPS: &[Op] = &[
    Op::new(
        "bincount",
        "How often each number from 0 appears, or the sum of its weights. Numbers from max_length up are left out. \
         With three inputs, the last two are the lengths.",
        &Bincount,
    )
    .inputs(&[
        integers("x").decides_shapes(),
        WEIGHTS,
        numbers("min_length").optional().decides_shapes(),
        numbers("max_length").optional().decides_shapes(),
    ])
    .outputs(&[numbers("z")])
    .arguments(&[MIN_LENGTH, MAX_LENGTH, COUNT_DTYPE])
    .overlap_safe(),
    Op::new(
        "confusion_matrix",
        "How often each label, by row, meets each prediction, or the sum of their weights. A negative num_classes means as many as appear.",
        &Confusion,
    )
    .inputs(&[numbers("labels").decides_shapes(), numbers("predictions").decides_shapes(), WEIGHTS])
    .outputs(&[numbers("z")])
    .arguments(&[CLASSES, CELL_DTYPE])
    .overlap_safe()
    .listed(Listing::ANY_INTS),
];

/// Refuses an id that is not an integer, is negative, or is not below the limit.
pub fn check_ids(name: &str, ids: &View, limit: Option<usize>) -> Result {
    let end = limit.map_or(i64::MAX, |limit| limit as i64);
    match engine::read_as(ids, &[ids.len()], |ids| indices::first_outside(ids, 0..end))? {
        Some(id) => bail!("{name} {id} is out of range; it must be an integer, at least 0 and below {end}"),
        None => Ok(()),
    }
}

/// One more than the largest id, or 0 if there is none.
pub fn span(name: &str, ids: &View) -> Result<usize> {
    check_ids(name, ids, None)?;
    let largest = MAX.to_array(&[ids], Axes::all(ids.rank()), ids.dtype)?;
    Ok(largest.view().scalars().next().filter(|_| !ids.is_empty()).map_or(0, |id| id.to::<u64>() as usize + 1))
}

/// The count of each checked id below `len`, or the sum of its weights, of which there may be a single one.
pub fn tally(ids: &View, weights: Option<&View>, len: usize, dtype: DType) -> Result<Array> {
    let weights = match weights {
        Some(weights) if weights.len() == ids.len() => weights.clone(),
        Some(weights) if !weights.is_empty() => weights.element(0).broadcast(ids.dims())?,
        _ => constant(&1i64).broadcast(ids.dims())?,
    };
    let mut totals = Array::zeros(dtype, &[len], Order::C)?;
    let view = totals.view_mut();
    scatter_rows(Combine::Add, view.as_input(), ids, &weights, &view)?;
    Ok(totals)
}

/// As [`tally`] in a dtype with room to spare, into the elements of `z` in c order. There may be one id beyond them.
fn tally_into(ids: &View, weights: Option<&View>, z: &ViewMut) -> Result {
    let dtype = if weights.is_some_and(|weights| weights.dtype.is_float()) { DType::F64 } else { DType::I64 };
    let totals = tally(ids, weights, z.len() + 1, dtype)?;
    engine::read_as(&totals.view().narrow(0, 0..z.len()), z.dims(), |totals| engine::copy(totals, z))
}

fn check_weights(weights: &ArrayType, ids: &ArrayType) -> Result {
    ensure!(
        weights.len() <= 1 || weights.has_long_axes_of(ids.dims()),
        "the weights have shape {:?}; there must be one, or they must have shape {:?}",
        weights.dims(),
        ids.dims()
    );
    Ok(())
}

struct Bincount;

impl Operator for Bincount {
    /// Whether there are weights, and whether some numbers are left out.
    type Plan = (bool, bool);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(bool, bool)> {
        const fn input(sources: &'static [Source]) -> Argument {
            Argument::int("length", sources)
        }
        const INPUTS: [Argument; 3] =
            [input(&[Source::Input(1)]), input(&[Source::Input(2)]), input(&[Source::Input(3)])];

        let given = request.input_count().min(4);
        let (least, most) = match given {
            ..3 => (&MIN_LENGTH, &MAX_LENGTH),
            // Importers pass an empty array for a greatest length that equals the least.
            _ => (&INPUTS[given - 3], &INPUTS[given - 2 - usize::from(request.input(given - 1).is_empty())]),
        };
        let (least, most) = (request.int(least)?, request.int(most)?);
        ensure!(most >= 0, "max_length is {most}; it must be at least 0");
        let span = span("element", request.values(0)?)? as i64;
        let len = span.max(least).min(most);
        let dtype = if given > 1 { request.input(1).dtype } else { request.dtype(&COUNT_DTYPE)? };
        DTypes::NUMBERS.check("the result", dtype)?;
        outputs.push(Output::vector(dtype, len as usize));
        let is_weighted = matches!(given, 2 | 4);
        if is_weighted {
            check_weights(request.input(1), request.input(0))?;
        }
        Ok((is_weighted, span > len))
    }

    fn run(&self, &(is_weighted, leaves_out): &(bool, bool), call: &Call) -> Result {
        let (x, weights, z) = (&call.inputs[0], call.inputs.get(1).filter(|_| is_weighted), &call.outputs[0]);
        if !leaves_out {
            return engine::read_as(x, &[x.len()], |ids| tally_into(ids, weights, z));
        }
        let mut ids = engine::to_vec::<i64>(x)?;
        ids.iter_mut().for_each(|id| *id = (*id).min(z.len() as i64));
        tally_into(&View::of_slice(&ids), weights, z)
    }
}

struct Confusion;

impl Operator for Confusion {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let (labels, predictions) = (request.input(0), request.input(1));
        ensure!(
            predictions.has_long_axes_of(labels.dims()),
            "the predictions have shape {:?}; it must be {:?}, as the labels' is",
            predictions.dims(),
            labels.dims()
        );
        if request.input_count() > 2 {
            check_weights(request.input(2), labels)?;
        }
        let classes = match usize::try_from(request.int(&CLASSES)?) {
            Ok(classes) => classes,
            Err(_) => span("label", request.values(0)?)?.max(span("prediction", request.values(1)?)?),
        };
        let dtype = dtype_among(request, &CELL_DTYPE, DTypes::NUMBERS)?;
        outputs.push(Output::new(dtype, Dims::from_slice(&[classes; 2]), Order::C));
        Ok(classes)
    }

    fn run(&self, &classes: &usize, call: &Call) -> Result {
        let (labels, predictions) = (&call.inputs[0], call.inputs[1].with_unit_axes(call.inputs[0].dims()));
        check_ids("label", labels, Some(classes))?;
        check_ids("prediction", &predictions, Some(classes))?;
        let (mut cells, kernel) = (engine::filled(0i64, labels.len())?, (CELL.kernel)(DType::I64));
        engine::write_as(&ViewMut::of_mut_slice(&mut cells), labels.dims(), |cells| {
            engine::map(
                &kernel,
                &Params::new(&kernel, [Scalar::Unsigned(classes as u64)]),
                &[labels, &predictions],
                &[cells],
            )
        })?;
        tally_into(&View::of_slice(&cells), call.inputs.get(2), &call.outputs[0])
    }
}
