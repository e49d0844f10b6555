//! Resamples the rows and the columns of gapless images in one pass, through a few rows of scratch.

use super::{Steps, Taps};
use crate::array::{Float, Scratch, View, ViewMut, try_vec};
use crate::engine::filled;
use crate::engine::pool::{self, Shared};
use crate::error::Result;
use crate::kernels::element::with_float;
use crate::kernels::resample::{Blend, Gather, Terms};
use crate::simd::Vectored;

/// Pixels of fewer elements than this do not pay for a vector each.
const WIDE_PIXEL: usize = 3;
/// Along one axis, sources of this many elements count as rows.
const ROW_LIKE_PIXEL: usize = 256;

/// One step, or two on neighbouring axes. The arrays are gapless, in c order, of one float dtype, and apart.
pub(super) fn resample(input: &View, steps: &Steps, output: &ViewMut) -> Result {
    let (axis, last) = steps[steps.len() - 1];
    let (channels, single) = (input.dims()[axis + 1..].iter().product(), Taps::identity(1)?);
    let [down, across] = match steps {
        [(_, first), _] => [*first, last],
        _ if channels >= ROW_LIKE_PIXEL => [last, &single],
        _ => [&single, last],
    };
    with_float!(input.dtype, F => Planes::<F>::new(down, across, channels)?.run(input, output))
}

struct Planes<'a, F> {
    down: &'a Taps,
    across: &'a Taps,
    channels: usize,
    down_weights: Vec<F>,
    across_weights: Vec<F>,
    /// For narrow pixels: the terms of each element of a row, as [`Gather`] takes them.
    elements: Option<Vec<i32>>,
}

impl<'a, F: Float + Vectored> Planes<'a, F> {
    fn new(down: &'a Taps, across: &'a Taps, channels: usize) -> Result<Self> {
        let narrowed = |taps: &Taps| {
            let mut weights = try_vec(taps.weights.len())?;
            weights.extend(taps.weights.iter().copied().map(F::from_f64));
            Ok::<_, crate::error::Error>(weights)
        };
        let (across_weights, elements) = if channels < WIDE_PIXEL && across.len * channels <= i32::MAX as usize {
            let terms = across.sources.len() * channels;
            let (mut weights, mut sources) = (try_vec(terms)?, try_vec(terms)?);
            for term in (0..across.width).flat_map(|first| (first..across.sources.len()).step_by(across.width)) {
                sources.extend((0..channels).map(|channel| (across.sources[term] * channels + channel) as i32));
                weights.resize(sources.len(), F::from_f64(across.weights[term]));
            }
            (weights, Some(sources))
        } else {
            (narrowed(across)?, None)
        };
        Ok(Self { down, across, channels, down_weights: narrowed(down)?, across_weights, elements })
    }

    fn run(&self, input: &View, output: &ViewMut) -> Result {
        let Self { down, across, channels, .. } = *self;
        let (from_len, to_len, height) = (across.len * channels, across.count() * channels, down.count());
        // Going across costs more, so it is done on whichever side has the fewer rows.
        let grows = height > down.len;
        let nanos = pool::memory_nanos((input.len() + output.len()) * size_of::<F>())
            + output.len() / channels * across.width / 4;
        // SAFETY: each unit is a row of the output.
        let starts = unsafe { Shared::new((input.data().cast::<F>(), output.data().cast::<F>())) };
        pool::for_each(output.len() / to_len, nanos, |rows| {
            let scratch = Scratch::new(if grows { down.width * to_len } else { from_len } * size_of::<F>())?;
            let (spare, (images, results)) = (scratch.start().cast::<F>(), *starts);
            // A source row that has been resampled across is kept in the slot of its number modulo the width.
            let (mut kept, mut slots) = (filled(usize::MAX, down.width)?, filled(0, down.width)?);
            for row in rows {
                let (first_row, terms) =
                    (row / height * down.len, row % height * down.width..(row % height + 1) * down.width);
                let terms = Terms {
                    width: down.width,
                    sources: &down.sources[terms.clone()],
                    weights: &self.down_weights[terms],
                };
                // SAFETY: the taps keep to the image, and the scratch holds the rows.
                unsafe {
                    let (image, to) = (images.add(first_row * from_len), results.add(row * to_len));
                    if down.width == 1 {
                        self.go_across(image.add(terms.sources[0] * from_len), to);
                    } else if grows {
                        for (slot, &source) in slots.iter_mut().zip(terms.sources) {
                            *slot = source % down.width;
                            if std::mem::replace(&mut kept[*slot], first_row + source) != first_row + source {
                                self.go_across(image.add(source * from_len), spare.add(*slot * to_len));
                            }
                        }
                        Blend {
                            terms: Terms { sources: &slots, ..terms },
                            len: to_len,
                            source_count: down.width,
                            from: spare,
                            to,
                        }
                        .run();
                    } else {
                        Blend { terms, len: from_len, source_count: down.len, from: image, to: spare }.run();
                        self.go_across(spare, to);
                    }
                }
            }
            Ok(())
        })
    }

    /// # Safety
    /// `from` must hold a row of the input, and `to`, apart from it, one of the output.
    unsafe fn go_across(&self, from: *const F, to: *mut F) {
        let (Taps { width, sources, .. }, weights) = (self.across, &self.across_weights[..]);
        // SAFETY: the taps keep to the row.
        unsafe {
            match &self.elements {
                Some(sources) => Gather { sources, weights, len: sources.len() / width, from, to }.run(),
                None => Blend {
                    terms: Terms { width: *width, sources, weights },
                    len: self.channels,
                    source_count: self.across.len,
                    from,
                    to,
                }
                .run(),
            }
        }
    }
}
