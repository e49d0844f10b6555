//! Sorts a block's points by which of their taps lie in the image.

use super::blocks::{Block, BlockAxis};
use crate::array::{View, try_vec};
use crate::error::Result;
use crate::kernels::window::{Point, Tap, Zone};
use smallvec::SmallVec;
use std::ops::Range;

/// Consecutive outputs along one axis, and the taps that each has in the image.
struct Band {
    outputs: Range<usize>,
    taps: Range<usize>,
}

/// A block's zones, on its parts of the input and the output.
pub struct Zones<'a> {
    block: &'a Block,
    x: &'a View<'a>,
    z: &'a View<'a>,
    /// A zone is one band from each axis.
    bands: SmallVec<[SmallVec<[Band; 3]>; 4]>,
    points: Vec<Point>,
    taps: Vec<Tap>,
}

impl<'a> Zones<'a> {
    pub fn new(block: &'a Block, x: &'a View, z: &'a View) -> Result<Self> {
        let product = |len: fn(&BlockAxis) -> usize| block.axes.iter().map(len).product();
        Ok(Self {
            block,
            x,
            z,
            bands: block.axes.iter().map(bands).collect(),
            points: try_vec(product(|axis| axis.outputs.len()))?,
            taps: try_vec(product(|axis| axis.slide.size.min(axis.inputs.len())))?,
        })
    }

    /// Both the points and the taps of a zone are in c order.
    pub fn for_each(&mut self, mut visit: impl FnMut(Zone)) {
        let Self { block, x, z, bands, points, taps } = self;
        for mut zone in 0..bands.iter().map(|bands| bands.len()).product() {
            points.clear();
            points.push(Point { input: x.data(), output: z.data() });
            taps.clear();
            taps.push(Tap { offset: 0, index: 0 });
            let mut inner_taps = 1usize;
            for (axis, bands) in bands.iter().enumerate().rev() {
                let (band, slide) = (&bands[zone % bands.len()], block.axes[axis].slide);
                zone /= bands.len();
                let [x_stride, z_stride] = [*x, *z].map(|view| view.strides()[axis] * view.dtype.size() as isize);
                // A point without taps may lie anywhere, so its arithmetic wraps.
                spread(points, band.outputs.clone(), |point, output| Point {
                    input: point.input.wrapping_offset(slide.position(output, band.taps.start).wrapping_mul(x_stride)),
                    output: point.output.wrapping_offset(output as isize * z_stride),
                });
                spread(taps, band.taps.clone(), |inner, tap| Tap {
                    offset: inner.offset + ((tap - band.taps.start) * slide.dilation) as isize * x_stride,
                    index: inner.index + tap * inner_taps,
                });
                inner_taps *= slide.size;
            }
            visit(Zone { points, taps });
        }
    }
}

fn bands(axis: &BlockAxis) -> SmallVec<[Band; 3]> {
    let mut bands = SmallVec::<[Band; 3]>::new();
    for output in 0..axis.outputs.len() {
        let taps = axis.slide.taps_within(axis.inputs.len(), output);
        match bands.last_mut() {
            Some(band) if band.taps == taps => band.outputs.end += 1,
            _ => bands.push(Band { outputs: output..output + 1, taps }),
        }
    }
    bands
}

/// Replaces the items by a moved copy of them for each step along a new outer axis.
#[inline]
fn spread<T: Copy>(items: &mut Vec<T>, steps: Range<usize>, moved: impl Fn(T, usize) -> T) {
    let Some(&filler) = items.first() else { return };
    let count = items.len();
    items.resize(count * steps.len(), filler);
    let Some((originals, copies)) = items.split_at_mut_checked(count) else { return };
    for (copy, step) in copies.chunks_exact_mut(count).zip(steps.start + 1..) {
        copy.iter_mut().zip(&*originals).for_each(|(item, &original)| *item = moved(original, step));
    }
    originals.iter_mut().for_each(|item| *item = moved(*item, steps.start));
}
