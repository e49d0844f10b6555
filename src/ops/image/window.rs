//! Resamples an array an axis at a time, into the part of an output that it covers.

use crate::array::{Scalar, View, ViewMut};
use crate::engine;
use crate::engine::resample::{Sampling, Taps, resample};
use crate::error::Result;

/// Refuses to make something of nothing.
pub fn check_sources(from: &[usize], to: &[usize]) -> Result {
    ensure!(
        !from.contains(&0) || to.contains(&0),
        "the input has shape {from:?}, and so no elements to make shape {to:?} from"
    );
    Ok(())
}

/// The part of an output whose positions lie on the input, with its taps.
pub struct Window<'a> {
    input: &'a View<'a>,
    output: &'a ViewMut<'a>,
    inside: ViewMut<'a>,
    taps: Vec<(usize, Taps)>,
}

impl<'a> Window<'a> {
    pub fn new(input: &'a View<'a>, output: &'a ViewMut<'a>) -> Self {
        Self { input, output, inside: output.clone(), taps: Vec::new() }
    }

    /// Positions must move one way. If it `crops`, the window leaves out those beyond the ends.
    pub fn sample(&mut self, axis: usize, sampling: Sampling, crops: bool, position: impl Fn(usize) -> f64) -> Result {
        let (len, count) = (self.input.dims()[axis], self.output.dims()[axis]);
        let is_inside = |&output: &usize| !crops || (0.0..=(len - 1) as f64).contains(&position(output));
        let first = (0..count).find(is_inside).unwrap_or(count);
        let range = first..(first..count).rfind(is_inside).map_or(first, |last| last + 1);
        self.inside = self.inside.narrow(axis, range.clone());
        self.taps.push((axis, Taps::new(len, sampling, range.map(position))?));
        Ok(())
    }

    pub fn write(self, outside: f64) -> Result {
        if self.inside.len() < self.output.len() {
            engine::fill(Scalar::Float(outside), self.output)?;
        }
        resample(self.input, &self.taps.iter().map(|(axis, taps)| (*axis, taps)).collect::<Vec<_>>(), &self.inside)
    }
}
