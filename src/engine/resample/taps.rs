//! Which sources along an axis make each output, and with what weights.

use crate::array::try_vec;
use crate::error::Result;
use std::f64::consts::PI;

/// The weight of a source, by its distance from the point that is sampled.
#[derive(Clone, Copy)]
pub enum Filter {
    Triangle,
    /// Keys's, with this slope at distance 1.
    Cubic(f64),
    Mitchell,
    Gaussian,
    /// With this radius.
    Lanczos(f64),
    /// The part of a source's cell that an interval of this length covers.
    Area(f64),
}

impl Filter {
    fn radius(self) -> f64 {
        match self {
            Self::Triangle => 1.0,
            Self::Cubic(_) | Self::Mitchell => 2.0,
            Self::Gaussian => 1.5,
            Self::Lanczos(radius) => radius,
            Self::Area(len) => (len + 1.0) / 2.0,
        }
    }

    fn weight(self, x: f64) -> f64 {
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { libm::sin(PI * x) / (PI * x) };
        match self {
            _ if x >= self.radius() => 0.0,
            Self::Triangle => 1.0 - x,
            Self::Cubic(a) if x < 1.0 => ((a + 2.0) * x - (a + 3.0)) * x * x + 1.0,
            Self::Cubic(a) => a * (x - 1.0) * (x - 2.0) * (x - 2.0),
            Self::Mitchell if x < 1.0 => ((21.0 * x - 36.0) * x * x + 16.0) / 18.0,
            Self::Mitchell => (8.0 - 7.0 * x) * (x - 2.0) * (x - 2.0) / 18.0,
            Self::Gaussian => libm::exp(-2.0 * x * x),
            Self::Lanczos(radius) => sinc(x) * sinc(x / radius),
            Self::Area(len) => (self.radius() - x).min(len).min(1.0),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Rounding {
    Down,
    HalfDown,
    HalfUp,
    Up,
}

#[derive(Clone, Copy)]
pub enum Sampling {
    Nearest(Rounding),
    Filtered {
        filter: Filter,
        /// Widens the filter, so that shrinking does not alias.
        stretch: f64,
        /// Points beyond the ends have no weight, rather than the value at the end.
        excludes_outside: bool,
    },
}

impl Sampling {
    pub const fn plain(filter: Filter) -> Self {
        Self::Filtered { filter, stretch: 1.0, excludes_outside: false }
    }
}

/// Each output has `width` terms. Their sources lie on the axis, within `width` consecutive places.
pub struct Taps {
    pub(super) len: usize,
    pub(super) width: usize,
    pub(super) sources: Vec<usize>,
    pub(super) weights: Vec<f64>,
}

impl Taps {
    /// Samples an axis of length `len`, which is not 0, at these positions. Source `i` lies at position `i`.
    pub fn new(len: usize, sampling: Sampling, positions: impl ExactSizeIterator<Item = f64>) -> Result<Self> {
        let width = match sampling {
            Sampling::Nearest(_) => 1,
            Sampling::Filtered { filter, stretch, .. } => (2.0 * filter.radius() * stretch).ceil() as usize,
        };
        let terms = positions.len().saturating_mul(width);
        let mut taps = Self { len, width, sources: try_vec(terms)?, weights: try_vec(terms)? };
        positions.for_each(|position| taps.push(sampling, position));
        Ok(taps)
    }

    pub(super) fn identity(len: usize) -> Result<Self> {
        Self::new(len, Sampling::Nearest(Rounding::Down), (0..len).map(|position| position as f64))
    }

    fn push(&mut self, sampling: Sampling, position: f64) {
        let on_axis = |place: f64| (place as usize).min(self.len - 1);
        let (filter, stretch, excludes_outside) = match sampling {
            Sampling::Filtered { filter, stretch, excludes_outside } => (filter, stretch, excludes_outside),
            Sampling::Nearest(rounding) => {
                self.sources.push(on_axis(match rounding {
                    Rounding::Down => position.floor(),
                    Rounding::HalfDown => (position - 0.5).ceil(),
                    Rounding::HalfUp => (position + 0.5).floor(),
                    Rounding::Up => position.ceil(),
                }));
                return self.weights.push(1.0);
            }
        };
        let (first, start) = ((position - filter.radius() * stretch).floor() + 1.0, self.weights.len());
        let nearest = on_axis(position.round().max(first).min(first + (self.width - 1) as f64));
        for place in (0..self.width).map(|term| first + term as f64) {
            let counts = !excludes_outside || (0.0..self.len as f64).contains(&place);
            let weight = if counts { filter.weight((place - position).abs() / stretch) } else { 0.0 };
            // A source without weight must not lend its NaN.
            self.sources.push(if weight == 0.0 { nearest } else { on_axis(place) });
            self.weights.push(weight);
        }
        let weights = &mut self.weights[start..];
        match weights.iter().sum::<f64>() {
            0.0 => weights[0] += 1.0,
            sum => weights.iter_mut().for_each(|weight| *weight /= sum),
        }
    }

    /// The number of outputs.
    pub fn count(&self) -> usize {
        self.sources.len() / self.width
    }

    pub(super) fn is_identity(&self) -> bool {
        let is_own = |(output, sources): (usize, &[usize])| sources.iter().all(|&source| source == output);
        self.count() == self.len && self.sources.chunks(self.width).enumerate().all(is_own)
    }
}
