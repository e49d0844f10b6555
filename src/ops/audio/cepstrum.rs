//! Mel-frequency cepstral coefficients: two constant matrices, with a logarithm between them.

use crate::array::{Array, DType, Dims, Order, View};
use crate::engine::{self, filled, matmul};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::gemm::{Gemm, Scaling};
use crate::kernels::select;
use crate::ops::arguments::bounded;
use crate::ops::custom::{Argument, Call, Cost, Op, Operator, Outputs, Request, Source};
use crate::ops::elementwise::exponential::SQRT;
use crate::ops::mapping::apply;
use crate::ops::operands::floats;
use crate::ops::results::checked_output;
use std::f64::consts::PI;
use std::ops::Range;

const SAMPLE_RATE: Argument = Argument::float("sample_rate", &[Source::Float(0)]);
const LOWER_FREQUENCY: Argument = Argument::float("lower_frequency", &[Source::Float(1)]).or(20.0);
const UPPER_FREQUENCY: Argument = Argument::float("upper_frequency", &[Source::Float(2)]).or(4000.0);
const FILTERS: Argument = Argument::int("filters", &[Source::Int(0)]).or(40.0);
const COEFFICIENTS: Argument = Argument::int("coefficients", &[Source::Int(1)]).or(13.0);

const MOST_FILTERS: usize = 1024;
const MOST_FREQUENCIES: usize = (1 << 19) + 1;
/// The filters are a dense matrix, with a row for each frequency in their band.
const MOST_WEIGHTS: usize = 1 << 24;

formulas! {
    LOGARITHM: doubles, Polynomial = |energy| select(energy == 0.0, f32::MIN_POSITIVE as f64, energy).ln();
}

pub const OPS: &[Op] = &[Op::new(
    "mfcc",
    "Mel-frequency cepstral coefficients of a squared spectrogram, along its last axis: the cosine transform of the \
     logarithms of triangular filters' sums of magnitudes. A sum of 0 counts as the least normal float32.",
    &Cepstrum,
)
.cost(Cost::Matrix)
.inputs(&[floats("spectrogram")])
.outputs(&[floats("z")])
.arguments(&[SAMPLE_RATE, LOWER_FREQUENCY, UPPER_FREQUENCY, FILTERS, COEFFICIENTS])
.overlap_safe()];

struct Cepstrum;

struct Plan {
    /// The frequencies that the filters see.
    band: Range<usize>,
    filters: Table,
    cosines: Table,
}

struct Table {
    entries: Vec<f64>,
    dims: [usize; 2],
}

impl Table {
    fn new<Row: Fn(f64) -> f64>(rows: Range<usize>, cols: usize, row: impl Fn(f64) -> Row) -> Result<Self> {
        let mut entries = filled(0.0, rows.len() * cols)?;
        for (entries, entry) in entries.chunks_exact_mut(cols).zip(rows.clone().map(|at| row(at as f64))) {
            entries.iter_mut().enumerate().for_each(|(col, place)| *place = entry(col as f64));
        }
        Ok(Self { entries, dims: [rows.len(), cols] })
    }

    /// `rows` times the table.
    fn after(&self, rows: &View) -> Result<Array> {
        let mut product = Array::zeros(DType::F64, &[rows.dims()[0], self.dims[1]], Order::C)?;
        engine::read_as(&View::of_slice(&self.entries), &self.dims, |table| {
            matmul(&Gemm::for_dtype(DType::F64), rows, table, None, &product.view_mut(), Scaling::sum(0))
        })?;
        Ok(product)
    }
}

fn mel(hertz: f64) -> f64 {
    1127.0 * libm::log1p(hertz / 700.0)
}

impl Operator for Cepstrum {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let x = request.input(0);
        let &[ref batch @ .., frequencies @ 2..=MOST_FREQUENCIES] = x.dims() else {
            bail!("the spectrogram has shape {:?}; its last axis must have 2 to {MOST_FREQUENCIES} elements", x.dims())
        };
        let rate = request.float(&SAMPLE_RATE)?;
        let (lower, upper) = (request.float(&LOWER_FREQUENCY)?, request.float(&UPPER_FREQUENCY)?);
        ensure!(rate > 0.0 && rate.is_finite(), "sample_rate is {rate}; it must be positive and finite");
        ensure!(
            0.0 <= lower && lower < upper && upper.is_finite(),
            "the frequencies are from {lower} to {upper}; they must be finite, in order and not negative"
        );
        let filters = bounded(request, &FILTERS, 1..=MOST_FILTERS)?;
        let coefficients = bounded(request, &COEFFICIENTS, 1..=filters)?;
        let dims: Dims = batch.iter().copied().chain([coefficients]).collect();
        outputs.push(checked_output(x.dtype, dims, Order::C)?);

        // As in HTK and TensorFlow, the band starts one past the frequency nearest to its lower end.
        let hertz_each = rate / (2 * (frequencies - 1)) as f64;
        let end = ((upper / hertz_each) as usize).min(frequencies - 1) + 1;
        let band = ((lower / hertz_each + 1.5) as usize).min(end)..end;
        ensure!(
            band.len() * filters <= MOST_WEIGHTS,
            "there are {filters} filters over {} frequencies; the product must be at most {MOST_WEIGHTS}",
            band.len()
        );
        let (spacing, count) = ((mel(upper) - mel(lower)) / (filters + 1) as f64, filters as f64);
        Ok(Plan {
            filters: Table::new(band.clone(), filters, |frequency| {
                let place = (mel(frequency * hertz_each) - mel(lower)) / spacing;
                move |filter: f64| (1.0 - (place - (filter + 1.0)).abs()).max(0.0)
            })?,
            cosines: Table::new(0..filters, coefficients, |filter| {
                move |order: f64| (2.0 / count).sqrt() * libm::cos(PI / count * (filter + 0.5) * order)
            })?,
            band,
        })
    }

    fn run(&self, Plan { band, filters, cosines }: &Plan, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let windows = z.len() / cosines.dims[1];
        let mut magnitudes = Array::recycled(DType::F64, &[windows, band.len()], Order::C)?;
        engine::read_as(x, &[windows, x.len() / windows], |powers| {
            apply(SQRT, &[], &[&powers.narrow(1, band.clone())], &[&magnitudes.view_mut()])
        })?;
        let mut energies = filters.after(&magnitudes.view())?;
        let energies = energies.view_mut();
        apply(LOGARITHM, &[], &[energies.as_input()], &[&energies])?;
        let coefficients = cosines.after(energies.as_input())?;
        engine::read_as(&coefficients.view(), z.dims(), |coefficients| engine::copy(coefficients, z))
    }
}
