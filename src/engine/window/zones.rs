//! Sorts a block's points by which of their taps lie in the image.

use super::blocks::{Block, BlockAxis};
use crate::array::{View, try_vec};
use crate::error::Result;
use crate::kernels::window::{Point, Tap, WIDTH, Zone};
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
    /// Whether a long band of the last axis is one point with a run.
    in_runs: bool,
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
            in_runs: false,
            points: try_vec(product(|axis| axis.outputs.len()))?,
            taps: try_vec(product(|axis| axis.slide.size.min(axis.inputs.len())))?,
        })
    }

    pub fn in_runs(self, in_runs: bool) -> Self {
        Self { in_runs, ..self }
    }

    /// Both the points and the taps of a zone are in c order.
    pub fn for_each(&mut self, mut visit: impl FnMut(Zone)) {
        let Self { block, x, z, bands, in_runs, points, taps } = self;
        let strides = |axis: usize| [*x, *z].map(|view| view.strides()[axis] * view.dtype.size() as isize);
        for mut number in 0..bands.iter().map(|bands| bands.len()).product() {
            let mut zone = SmallVec::<[_; 4]>::new();
            for (axis, bands) in bands.iter().enumerate().rev() {
                zone.push((axis, &bands[number % bands.len()]));
                number /= bands.len();
            }

            // A point without taps may lie anywhere, so its arithmetic wraps.
            let mut corner = Point { input: x.data(), output: z.data() };
            let (mut first_tap, mut inner_taps) = (0, 1);
            for &(axis, band) in &zone {
                let (slide, [x_stride, z_stride]) = (block.axes[axis].slide, strides(axis));
                let input = slide.position(band.outputs.start, band.taps.start).wrapping_mul(x_stride);
                corner = corner.moved(input, band.outputs.start as isize * z_stride);
                (first_tap, inner_taps) = (first_tap + band.taps.start * inner_taps, inner_taps * slide.size);
            }
            points.clear();
            points.push(corner);
            taps.clear();
            taps.push(Tap { offset: 0, index: first_tap });

            let run = Some(zone[0].1.outputs.len()).filter(|&len| *in_runs && len >= WIDTH).unwrap_or(1);
            inner_taps = 1;
            for &(axis, band) in &zone {
                let (slide, [x_stride, z_stride]) = (block.axes[axis].slide, strides(axis));
                let count = if axis == zone[0].0 { band.outputs.len() / run } else { band.outputs.len() };
                spread(points, count, |point| point.moved(x_stride.wrapping_mul(slide.stride as isize), z_stride));
                spread(taps, band.taps.len(), |tap| Tap {
                    offset: tap.offset + slide.dilation as isize * x_stride,
                    index: tap.index + inner_taps,
                });
                inner_taps *= slide.size;
            }
            visit(Zone { points, taps, run });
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
    // The inside goes first. It reads memory in order, and leaves in the cache what the edges need.
    if let Some(widest) = (0..bands.len()).max_by_key(|&band| bands[band].outputs.len()) {
        bands.swap(0, widest);
    }
    bands
}

/// Makes `count` copies of the items along a new outer axis, each one step from the last.
#[inline]
pub fn spread<T: Copy>(items: &mut Vec<T>, count: usize, step: impl Fn(T) -> T) {
    let len = items.len();
    items.truncate(len * count);
    for earlier in 0..len * count.saturating_sub(1) {
        items.push(step(items[earlier]));
    }
}
