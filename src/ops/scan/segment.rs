//! Totals of the rows that share an id, and their gradients.

use super::counting::{check_ids, span, tally};
use crate::array::{Array, Axes, DType, Dims, Order, Scalar, View, ViewMut};
use crate::engine::{self, gather::gather};
use crate::error::Result;
use crate::kernels::formula::{Formula, formulas};
use crate::kernels::{Combine, Params, select};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::dtypes::finite_range;
use crate::ops::elementwise::comparison::{GREATER, IS_ZERO};
use crate::ops::indexing::scatter::scatter_rows;
use crate::ops::operands::{floats, integers, numbers};
use crate::ops::reduce::gradient::ONE_IF_ZERO;
use crate::ops::reduce::truth::NONE;
use crate::ops::results::stacked;
use crate::ops::views::constant;

formulas! {
    PER_ROW: doubles = |total, count| total / count.at_least(1.0);
    PER_ROOT: doubles = |total, count| total / count.at_least(1.0).sqrt();
    IF_EXTREME: reals = |x, extreme, dz| select((x == extreme) | x.is_nan(), dz, 0.0);
    /// From the product of a segment's elements that are not zero, and the count of those that are.
    TIMES_OTHERS: doubles = |x, product, zeros, dz| select(zeros == 0.0, dz * (product / x), select((zeros == 1.0) & (x == 0.0), dz * product, 0.0));
}

const SEGMENTS: Argument = Argument::int("num_segments", &[Source::Input(2), Source::Int(0)]);
const LISTED_SEGMENTS: Argument = Argument::int("num_segments", &[Source::Int(0)]);

pub const OPS: &[Op] = &[
    Sorted(Fold::Sum)
        .op("segment_sum", "The sum of the rows with each id. The ids must ascend; a missing one gives 0."),
    Sorted(Fold::Mean)
        .op("segment_mean", "The mean of the rows with each id. The ids must ascend; a missing one gives 0."),
    Sorted(Fold::Product)
        .op("segment_prod", "The product of the rows with each id. The ids must ascend; a missing one gives 1."),
    Sorted(Fold::Max)
        .op("segment_max", "The maximum of the rows with each id. The ids must ascend; a missing one gives 0."),
    Sorted(Fold::Min)
        .op("segment_min", "The minimum of the rows with each id. The ids must ascend; a missing one gives 0."),
    Unsorted(Fold::Sum).op("unsorted_segment_sum", "The sum of the rows with each id. A missing id gives 0."),
    Unsorted(Fold::Mean).op("unsorted_segment_mean", "The mean of the rows with each id. A missing id gives 0."),
    Unsorted(Fold::PerRoot).op(
        "unsorted_segment_sqrt_n",
        "The sum of the rows with each id, over the root of their count. A missing id gives 0.",
    ),
    Unsorted(Fold::Product).op("unsorted_segment_prod", "The product of the rows with each id. A missing id gives 1."),
    Unsorted(Fold::Max).op(
        "unsorted_segment_max",
        "The maximum of the rows with each id. A missing id gives minus the largest finite value, or 0 if unsigned.",
    ),
    Unsorted(Fold::Min).op(
        "unsorted_segment_min",
        "The minimum of the rows with each id. A missing id gives the largest finite value.",
    ),
    Gradient(Fold::Sum).op("segment_sum_bp", "The gradient of segment_sum, and the ids."),
    Gradient(Fold::Mean).op("segment_mean_bp", "The gradient of segment_mean, and the ids."),
    Gradient(Fold::Product).op("segment_prod_bp", "The gradient of segment_prod, also where x has zeros, and the ids."),
    Gradient(Fold::Max).op("segment_max_bp", "The gradient of segment_max, in full at each maximum, and the ids."),
    Gradient(Fold::Min).op("segment_min_bp", "The gradient of segment_min, in full at each minimum, and the ids."),
    Gradient(Fold::Sum).counted("unsorted_segment_sum_bp", "The gradient of unsorted_segment_sum, and the ids."),
    Gradient(Fold::Mean).counted("unsorted_segment_mean_bp", "The gradient of unsorted_segment_mean, and the ids."),
    Gradient(Fold::PerRoot)
        .counted("unsorted_segment_sqrt_n_bp", "The gradient of unsorted_segment_sqrt_n, and the ids."),
    Gradient(Fold::Product).counted(
        "unsorted_segment_prod_bp",
        "The gradient of unsorted_segment_prod, also where x has zeros, and the ids.",
    ),
    Gradient(Fold::Max).counted(
        "unsorted_segment_max_bp",
        "The gradient of unsorted_segment_max, in full at each maximum, and the ids.",
    ),
    Gradient(Fold::Min).counted(
        "unsorted_segment_min_bp",
        "The gradient of unsorted_segment_min, in full at each minimum, and the ids.",
    ),
];

const X: Operand = numbers("x");
const IDS: Operand = integers("segment_ids");

#[derive(Clone, Copy)]
enum Fold {
    Sum,
    Mean,
    PerRoot,
    Product,
    Max,
    Min,
}

impl Fold {
    /// What turns a sum and its count into the result.
    const fn scaling(self) -> Option<Formula> {
        match self {
            Self::Mean => Some(PER_ROW),
            Self::PerRoot => Some(PER_ROOT),
            _ => None,
        }
    }

    const fn outputs(self) -> &'static [Operand] {
        match self.scaling() {
            Some(_) => const { &[floats("z")] },
            None => const { &[numbers("z")] },
        }
    }

    fn output(self, request: &Request, segments: usize) -> Result<Output> {
        let (x, dims) = (request.input(0), result_dims(request, segments)?);
        Ok(Output::new(if self.scaling().is_some() { x.dtype.or_float() } else { x.dtype }, dims, x.order()))
    }

    /// For checked ids. An extreme of no rows is `missing`. Sums and products of floats are kept in `f64`.
    fn run(self, x: &View, ids: &View, missing: Scalar, z: &ViewMut) -> Result {
        let (combine, start) = match self {
            Self::Product => (Combine::Multiply, 1u8),
            Self::Max | Self::Min => {
                engine::fill(missing, z)?;
                // Any of a segment's rows will do to start from.
                let steps = [Combine::Replace, if matches!(self, Self::Max) { Combine::Max } else { Combine::Min }];
                return steps.into_iter().try_for_each(|combine| scatter_rows(combine, z.as_input(), ids, x, z));
            }
            _ => (Combine::Add, 0),
        };
        if self.scaling().is_none() && (z.dtype == DType::F64 || !x.dtype.is_float() && !z.dtype.is_float()) {
            return scatter_rows(combine, &constant(&start), ids, x, z);
        }
        let mut totals = Array::zeros(DType::F64, z.dims(), Order::C)?;
        scatter_rows(combine, &constant(&start), ids, x, &totals.view_mut())?;
        self.scale(&totals.view(), ids, z)
    }

    /// Divides each segment's row by its count or the root of that, if this fold does.
    fn scale(self, rows: &View, ids: &View, scaled: &ViewMut) -> Result {
        let Some(formula) = self.scaling() else { return engine::copy(rows, scaled) };
        let counts = tally(ids, None, rows.dims()[0], DType::I64)?;
        apply(
            formula,
            &[rows, &counts.view().with_unit_axes(&Axes::one(0).others(rows.rank()).collapse(rows.dims()))],
            scaled,
        )
    }
}

/// Sets each row of `z` to the sum of those of `x` that have its number among the checked ids.
pub fn sum_segments(x: &View, ids: &View, z: &ViewMut) -> Result {
    Fold::Sum.run(x, ids, Scalar::Signed(0), z)
}

fn apply(formula: Formula, inputs: &[&View], output: &ViewMut) -> Result {
    engine::map(&(formula.kernel)(inputs[0].dtype.promote(output.dtype)), &Params::NONE, inputs, &[output])
}

/// The shape of the totals, if there is an id for each row. A scalar counts as one row.
fn result_dims(request: &Request, segments: usize) -> Result<Dims> {
    let (x, ids) = (request.input(0), request.input(1));
    let (&rows, row) = x.dims().split_first().unwrap_or((&1, &[]));
    ensure!(
        ids.len() == rows,
        "the ids have shape {:?}; there must be one for each row of x {:?}",
        ids.dims(),
        x.dims()
    );
    Ok(stacked(segments, row))
}

struct Sorted(Fold);

impl Sorted {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self).inputs(const { &[X, IDS.decides_shapes()] }).outputs(self.0.outputs())
    }
}

impl Operator for Sorted {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let ids = request.values(1)?;
        outputs.push(self.0.output(request, engine::read_as(ids, &[ids.len()], ascending_span)?)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        self.0.run(&call.inputs[0], &call.inputs[1], Scalar::Signed(0), &call.outputs[0])
    }
}

/// One more than the last of a vector of ids, which must ascend from 0 or above.
fn ascending_span(ids: &View) -> Result<usize> {
    let Some(pairs) = ids.len().checked_sub(1) else { return Ok(0) };
    let (earlier, later, mut ascend) = (ids.narrow(0, 0..pairs), ids.narrow(0, 1..pairs + 1), [0u8]);
    NONE.of(GREATER).run(&[&earlier, &later], Axes::one(0), &[], &ViewMut::of_mut_slice(&mut ascend))?;
    if ascend == [0] {
        check_ids("segment id", ids, None)?;
        for (earlier, later) in earlier.scalars().zip(later.scalars()) {
            ensure!(earlier.to::<i64>() <= later.to(), "segment id {later} follows {earlier}; the ids must ascend");
        }
    }
    span("segment id", &ids.step(0, 0, pairs.max(1), ids.len().min(2)))
}

struct Unsorted(Fold);

impl Unsorted {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let inputs = const { &[X, IDS, integers("num_segments").optional().decides_shapes()] };
        Op::new(name, doc, self).inputs(inputs).outputs(self.0.outputs()).arguments(&[SEGMENTS])
    }
}

impl Operator for Unsorted {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let segments = request.int(&SEGMENTS)?;
        ensure!(segments >= 0, "num_segments is {segments}; it must be at least 0");
        outputs.push(self.0.output(request, segments as usize)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (ids, z) = (&call.inputs[1], &call.outputs[0]);
        check_ids("segment id", ids, Some(z.dims()[0]))?;
        self.0.run(&call.inputs[0], ids, farthest_finite(z.dtype, matches!(self.0, Fold::Max)), z)
    }
}

/// As in libnd4j, the lowest signed integer is one above the dtype's.
fn farthest_finite(dtype: DType, below: bool) -> Scalar {
    match (finite_range(dtype), below) {
        ([_, Scalar::Signed(highest)], true) => Scalar::Signed(-highest),
        ([lowest, _], true) => lowest,
        ([_, highest], false) => highest,
    }
}

/// The same for sorted ids and others. The rows of dz say how many segments there are.
struct Gradient(Fold);

impl Gradient {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .inputs(const { &[X, IDS, numbers("dz")] })
            .outputs(const { &[floats("dx"), numbers("ids")] })
    }

    const fn counted(&'static self, name: &'static str, doc: &'static str) -> Op {
        self.op(name, doc).arguments(&[LISTED_SEGMENTS]).listed(Listing { ints: 1, ..Listing::PLAIN })
    }
}

impl Operator for Gradient {
    /// The shape of the totals.
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        let (x, ids, dz) = (request.input(0), request.input(1), request.input(2));
        let dims = result_dims(request, dz.dims().first().map_or(1, |&rows| rows))?;
        ensure!(
            dz.has_long_axes_of(&dims),
            "dz has shape {:?}; its rows must be like those of x {:?}",
            dz.dims(),
            x.dims()
        );
        outputs.extend([Output::like(x, x.dtype.or_float()), Output::like(ids, ids.dtype)]);
        Ok(dims)
    }

    fn run(&self, dims: &Dims, call: &Call) -> Result {
        let (ids, rows) = (&call.inputs[1], stacked(call.inputs[1].len(), &dims[1..]));
        check_ids("segment id", ids, Some(dims[0]))?;
        let (x, dz, dx) = (
            call.inputs[0].with_unit_axes(&rows),
            call.inputs[2].with_unit_axes(dims),
            call.outputs[0].with_unit_axes(&rows),
        );
        engine::read_as(ids, &rows[..1], |ids| self.slopes(&x, ids, &dz, &dx))?;
        engine::copy(ids, &call.outputs[1])
    }
}

impl Gradient {
    fn slopes(&self, x: &View, ids: &View, dz: &View, dx: &ViewMut) -> Result {
        let made = |dtype: DType, dims: &[usize], fill: &dyn Fn(&ViewMut) -> Result| {
            let mut array = Array::zeros(dtype, dims, Order::C)?;
            fill(&array.view_mut()).map(|()| array)
        };
        let spread = |totals: &View| made(totals.dtype, x.dims(), &|rows| gather(totals, 0, ids, rows));
        let spread_totals = |fold: Fold, terms: &View, dtype: DType| {
            spread(&made(dtype, dz.dims(), &|totals| fold.run(terms, ids, Scalar::Signed(0), totals))?.view())
        };
        match self.0 {
            Fold::Sum => gather(dz, 0, ids, dx),
            Fold::Mean | Fold::PerRoot => {
                gather(&made(dx.dtype, dz.dims(), &|scaled| self.0.scale(dz, ids, scaled))?.view(), 0, ids, dx)
            }
            Fold::Max | Fold::Min => {
                apply(IF_EXTREME, &[x, &spread_totals(self.0, x, x.dtype)?.view(), &spread(dz)?.view()], dx)
            }
            Fold::Product => {
                let terms =
                    |formula: Formula, dtype: DType| made(dtype, x.dims(), &|terms| apply(formula, &[x], terms));
                let products = spread_totals(Fold::Product, &terms(ONE_IF_ZERO, DType::F64)?.view(), DType::F64)?;
                let zeros = spread_totals(Fold::Sum, &terms(IS_ZERO, DType::Bool)?.view(), DType::I64)?;
                apply(TIMES_OTHERS, &[x, &products.view(), &zeros.view(), &spread(dz)?.view()], dx)
            }
        }
    }
}
