//! The short-time Fourier transform's magnitudes.

use crate::array::{Dims, Order, View, ViewMut, try_vec};
use crate::engine::{self, copy, filled, for_each_mut};
use crate::error::Result;
use crate::ops::arguments::bounded;
use crate::ops::custom::{Argument, Call, Op, Operator, Outputs, Request, Source};
use crate::ops::operands::{floats, numbers};
use crate::ops::results::checked_output;
use crate::ops::room::check_room;
use rustfft::algorithm::Radix4;
use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftDirection, Length};
use std::f64::consts::TAU;

const WINDOW_SIZE: Argument = Argument::int("window_size", &[Source::Int(0)]);
const STRIDE: Argument = Argument::int("stride", &[Source::Int(1)]);
const SQUARED: Argument = Argument::flag("squared", &[Source::Bool(0)]);

/// The transform's tables do not come from the fallible allocator, so they must stay small.
const LONGEST_WINDOW: usize = 1 << 20;

pub const OPS: &[Op] = &[Op::new(
    "audio_spectrogram",
    "For each whole window along the last axis, the magnitudes of the non-negative frequencies, or their squares. \
     A window is tapered by Hann's periodic function, and padded with zeros to a power of two.",
    &Spectrogram,
)
.inputs(&[numbers("samples")])
.outputs(&[floats("z")])
.arguments(&[WINDOW_SIZE, STRIDE, SQUARED])
.overlap_safe()];

struct Spectrogram;

struct Plan {
    taper: Vec<f64>,
    transform: Radix4<f64>,
    stride: usize,
    squared: bool,
}

impl Plan {
    fn frequencies(&self) -> usize {
        self.transform.len() / 2 + 1
    }

    /// Fills each row of `rows` from the next of the windows.
    fn analyse<'a>(&self, windows: impl Iterator<Item = View<'a>>, rows: &mut [f64]) -> Result {
        let mut samples = filled(0.0, self.taper.len())?;
        let mut spectrum = filled(Complex64::ZERO, self.transform.len())?;
        let mut scratch = filled(Complex64::ZERO, self.transform.get_inplace_scratch_len())?;
        for (row, window) in rows.chunks_exact_mut(self.frequencies()).zip(windows) {
            copy(&window, &ViewMut::of_mut_slice(&mut samples))?;
            let mut tapered = samples.iter().zip(&self.taper).map(|(sample, weight)| sample * weight);
            spectrum.fill_with(|| tapered.next().unwrap_or(0.0).into());
            self.transform.process_with_scratch(&mut spectrum, &mut scratch);
            for (size, term) in row.iter_mut().zip(&spectrum) {
                *size = if self.squared { term.norm_sqr() } else { term.norm_sqr().sqrt() };
            }
        }
        Ok(())
    }
}

fn hann(size: usize) -> Result<Vec<f64>> {
    let mut taper = try_vec(size)?;
    taper.extend((0..size).map(|at| 0.5 - 0.5 * libm::cos(TAU * at as f64 / size as f64)));
    Ok(taper)
}

fn transform(len: usize) -> Result<Radix4<f64>> {
    // rustfft aborts unless it has room for twice as many factors as points.
    check_room(2 * len * size_of::<Complex64>())?;
    Ok(Radix4::new(len, FftDirection::Forward))
}

impl Operator for Spectrogram {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let x = request.input(0);
        let [batch @ .., len] = x.dims() else { bail!("samples has shape []; it must have rank 1 or more") };
        let (size, stride) =
            (bounded(request, &WINDOW_SIZE, 1..=LONGEST_WINDOW)?, bounded(request, &STRIDE, 1..=1 << 56)?);
        let plan = Plan {
            taper: hann(size)?,
            transform: transform(size.next_power_of_two())?,
            stride,
            squared: request.flag(&SQUARED)?,
        };
        let windows = len.checked_sub(size).map_or(0, |spare| spare / stride + 1);
        let dims: Dims = batch.iter().copied().chain([windows, plan.frequencies()]).collect();
        outputs.push(checked_output(x.dtype.or_float(), dims, Order::C)?);
        Ok(plan)
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let (len, size, frequencies) = (x.dims()[x.rank() - 1], plan.taper.len(), plan.frequencies());
        let (per_signal, mut sizes) = ((len - size) / plan.stride + 1, filled(0.0, z.len())?);
        engine::read_as(x, &[x.len() / len, len], |signals| {
            let window = |number: usize| {
                let start = number % per_signal * plan.stride;
                signals.index(0, number / per_signal).narrow(0, start..start + size)
            };
            for_each_mut(&mut sizes, frequencies, 20 * z.len(), |start, rows| {
                plan.analyse((start / frequencies..).map(window), rows)
            })
        })?;
        engine::deliver(&sizes, z)
    }
}
