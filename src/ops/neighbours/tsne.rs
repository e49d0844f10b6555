//! t-SNE's similarities, which are a sparse matrix in compressed rows, and its steps.

use crate::array::{Dims, Order, View, try_vec};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::select;
use crate::ops::arguments::length;
use crate::ops::checks::{check_alike, check_holds};
use crate::ops::custom::{Argument, Call, Cost, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, integers, numbers, values};
use std::ops::Range;

const COUNT: Argument = Argument::int("row_count", &[Source::Int(0)]);
const ROWS: Operand = integers("row_starts");
const COLUMNS: Operand = integers("columns");
const VALUES: Operand = numbers("similarities");

pub const OPS: &[Op] = &[
    Op::new(
        "barnes_edge_forces",
        "The pull on each of the first points: the sum over its neighbours of the similarity times the difference, \
         over 1 plus the squared distance.",
        &EdgeForces,
    ).cost(Cost::Quadratic)
    .inputs(&[ROWS, COLUMNS, VALUES, floats("points")])
    .outputs(&[floats("forces")])
    .arguments(&[COUNT])
    .overlap_safe()
    .listed(Listing::ints(1)),
    Op::new("barnes_symmetrized", "The mean of a sparse matrix and its transpose. Each result is a single row.", &Symmetrise)
        .inputs(&[ROWS.decides_shapes(), COLUMNS.decides_shapes(), VALUES])
        .outputs(&[ROWS, COLUMNS, VALUES])
        .arguments(&[COUNT])
        .overlap_safe()
        .listed(Listing::ints(-1)),
    Op::new(
        "barnes_gains",
        "Adds 0.2 to each gain where the gradient and the last step differ in sign, and else scales it by 0.8. None falls \
         below 0.01.",
        &Gains,
    )
    .inputs(&[values("gains"), values("gradient"), values("step")])
    .outputs(&[values("updated")])
    .overlap_safe()
    .listed(Listing::IN_PLACE),
];

formulas! {
    GAIN: reals = |gain, gradient, step| {
        let agree = ((gradient > 0.0) == (step > 0.0)) & ((gradient < 0.0) == (step < 0.0));
        select(agree, gain * 0.8, gain + 0.2).at_least(0.01)
    };
}

/// Which entries a sparse matrix has.
struct Pattern {
    starts: Vec<i64>,
    columns: Vec<i64>,
}

impl Pattern {
    /// The first `rows` rows, whose entries must have a value each, and a column below `width`.
    fn read(starts: &View, columns: &View, values: usize, [rows, width]: [usize; 2]) -> Result<Self> {
        ensure!(
            rows < starts.len(),
            "row_count is {rows}; it must be less than {}, the length of row_starts",
            starts.len()
        );
        let (mut starts, columns) = (engine::to_vec::<i64>(starts)?, engine::to_vec::<i64>(columns)?);
        starts.truncate(rows + 1);
        let (mut least, entries) = (0, columns.len().min(values) as i64);
        for &start in &starts {
            ensure!(
                (least..=entries).contains(&start),
                "a row starts at {start}; it must be from {least} to {entries}, the number of entries"
            );
            least = start;
        }
        match columns[starts[0] as usize..least as usize].iter().find(|column| !(0..width as i64).contains(column)) {
            Some(column) => bail!("a column is {column}; it must be at least 0 and less than {width}"),
            None => Ok(Self { starts, columns }),
        }
    }

    fn entries(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }
}

struct EdgeForces;

impl Operator for EdgeForces {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let (points, rows) = (request.input(3), length("row_count", request.int(&COUNT)?)?);
        let dims = points.dims();
        ensure!(
            matches!(*dims, [count, _] if count >= rows),
            "the points have shape {dims:?}; they must be a matrix of at least {rows} rows"
        );
        outputs.push(Output::like(points, points.dtype));
        Ok(rows)
    }

    fn run(&self, &rows: &usize, call: &Call) -> Result {
        let (inputs, dims) = (call.inputs, call.inputs[3].dims());
        let (pattern, width) = (Pattern::read(&inputs[0], &inputs[1], inputs[2].len(), [rows, dims[0]])?, dims[1]);
        let (similarities, points) = (engine::to_vec::<f64>(&inputs[2])?, engine::to_vec::<f64>(&inputs[3])?);
        let (point, mut forces) = (|row: usize| &points[row * width..][..width], engine::filled(0.0, points.len())?);
        engine::for_each_mut(&mut forces[..rows * width], width, similarities.len() * (width + 2), |first, forces| {
            for (row, force) in (first / width..).zip(forces.chunks_mut(width)) {
                for entry in pattern.entries(row) {
                    let gaps =
                        point(row).iter().zip(point(pattern.columns[entry] as usize)).map(|(own, other)| own - other);
                    let pull = similarities[entry] / gaps.clone().fold(1.0, |sum, gap| sum + gap * gap);
                    force.iter_mut().zip(gaps).for_each(|(force, gap)| *force += pull * gap);
                }
            }
            Ok(())
        })?;
        engine::deliver(&forces, &call.outputs[0])
    }
}

struct Symmetrise;

/// An entry of the result, and those of the input that it is the mean of.
struct Pair {
    row: usize,
    column: usize,
    entry: usize,
    mirror: Option<usize>,
}

impl Operator for Symmetrise {
    /// By row, and within one in the order in which the input first names them.
    type Plan = Vec<Pair>;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Vec<Pair>> {
        let rows = match request.given(&COUNT)? {
            Some(_) => length("row_count", request.int(&COUNT)?)?,
            None => request.input(0).len().saturating_sub(1),
        };
        let pattern = Pattern::read(request.values(0)?, request.values(1)?, request.input(2).len(), [rows; 2])?;
        let mut places = try_vec(pattern.columns.len())?;
        for row in 0..rows {
            places.extend(pattern.entries(row).map(|entry| ([row, pattern.columns[entry] as usize], entry)));
        }
        places.sort_unstable();
        let mut pairs = try_vec(2 * places.len())?;
        for &([row, column], entry) in &places {
            let first = places.get(places.partition_point(|&(place, _)| place < [column, row]));
            let mirror = first.filter(|&&(place, _)| place == [column, row]).map(|&(_, entry)| entry);
            if mirror.is_none() || row <= column {
                pairs.push(Pair { row, column, entry, mirror });
                pairs.extend((row != column).then_some(Pair { row: column, column: row, entry, mirror }));
            }
        }
        pairs.sort_unstable_by_key(|pair| (pair.row, pair.entry));
        check_holds("row_starts", request.input(0).dtype, pairs.len().max(rows.saturating_sub(1)))?;
        let results = [(0, rows + 1), (0, pairs.len()), (2, pairs.len())];
        outputs.extend(
            results.map(|(input, len)| Output::new(request.input(input).dtype, Dims::from_slice(&[1, len]), Order::C)),
        );
        Ok(pairs)
    }

    fn run(&self, pairs: &Vec<Pair>, call: &Call) -> Result {
        let given = engine::to_vec::<f64>(&call.inputs[2])?;
        let (mut starts, mut columns, mut means) =
            (try_vec(call.outputs[0].len())?, try_vec(pairs.len())?, try_vec(pairs.len())?);
        starts.extend((0..call.outputs[0].len()).map(|row| pairs.partition_point(|pair| pair.row < row) as u64));
        columns.extend(pairs.iter().map(|pair| pair.column as u64));
        means.extend(
            pairs.iter().map(|pair| (given[pair.entry] + pair.mirror.map_or(0.0, |mirror| given[mirror])) / 2.0),
        );
        let results = [View::of_slice(&starts), View::of_slice(&columns), View::of_slice(&means)];
        results.iter().zip(call.outputs).try_for_each(|(result, output)| engine::copy(result, output))
    }
}

struct Gains;

impl Operator for Gains {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let gains = request.input(0);
        check_alike(("the gradient", request.input(1)), ("input 0", gains))?;
        check_alike(("the step", request.input(2)), ("input 0", gains))?;
        outputs.push(Output::like(gains, gains.dtype));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        apply(GAIN, &[], &[0, 1, 2].map(|input| &call.inputs[input]), &[&call.outputs[0]])
    }
}
