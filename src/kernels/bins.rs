//! Which of some bins of equal width a value falls in.

use super::element::Unaligned;
use crate::simd::{self, Isa, Routine};

/// Values beyond the range go in the bin at that end.
#[derive(Clone, Copy)]
pub struct Bins {
    pub count: usize,
    /// A power of two that keeps the arithmetic from overflowing. The range is already multiplied by it.
    scale: f64,
    low: f64,
    width: f64,
}

impl Bins {
    pub const MOST: usize = i32::MAX as usize;

    /// For a finite range. If it is empty, its one value goes in the first bin.
    pub fn new(count: usize, low: f64, high: f64) -> Self {
        assert!((1..=Self::MOST).contains(&count));
        let scale = if ((high - low) * count as f64).is_finite() { 1.0 } else { 0.5f64.powi(33) };
        Self { count, scale, low: low * scale, width: if low == high { 1.0 } else { high * scale - low * scale } }
    }

    /// The bin of each value, or `count` for a NaN.
    pub fn locate<'a>(&self, values: &[Unaligned<f64>], places: &'a mut [u32]) -> &'a [u32] {
        let places = &mut places[..values.len()];
        // SAFETY: both lists are borrowed for the call.
        unsafe { simd::compile::<Locate, Locate>()(&Locate { bins: *self, values, places }) };
        places
    }
}

struct Locate {
    bins: Bins,
    values: *const [Unaligned<f64>],
    places: *mut [u32],
}

impl Routine<Self> for Locate {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Self) {
        let Bins { count, scale, low, width } = job.bins;
        let (count, last) = (count as f64, count as f64 - 1.0);
        // SAFETY: the job was made from references.
        for (value, place) in unsafe { (*job.values).iter().zip(&mut *job.places) } {
            // Dividing last puts an integer that lies on an edge exactly there.
            let exact = (value.0 * scale - low) * count / width;
            let raised = if exact < 0.0 { 0.0 } else { exact };
            let lowered = if raised > last { last } else { raised };
            // SAFETY: the number is from 0 to `count`, which fits.
            *place = unsafe { (if lowered < count { lowered } else { count }).to_int_unchecked::<i32>() } as u32;
        }
    }
}
