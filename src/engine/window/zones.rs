//! Sorts a block's points by which of their taps lie in the image.

use super::blocks::{Block, BlockAxis};
use crate::array::{View, common_divisor, try_vec};
use crate::error::Result;
use crate::kernels::window::{Point, Tap, WIDTH, Zone};
use smallvec::SmallVec;
use std::cell::Cell;
use std::mem;

/// A thread keeps the tables of its last block, up to this many entries.
const MOST_KEPT: usize = 1 << 14;

thread_local!(static TABLES: Cell<(Vec<Point>, Vec<Tap>)> = Cell::default());

/// Evenly spaced outputs along one axis, and the taps that each has in the image.
struct Band {
    first_output: usize,
    outputs: usize,
    first_tap: usize,
    taps: usize,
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
        let (points, taps) = TABLES.try_with(Cell::take).unwrap_or_default();
        Ok(Self {
            block,
            x,
            z,
            bands: block.axes.iter().map(bands).collect(),
            in_runs: false,
            points: with_room(points, product(|axis| axis.outputs.len()))?,
            taps: with_room(taps, product(|axis| axis.slide.size.min(axis.inputs.len())))?,
        })
    }

    pub fn in_runs(mut self, in_runs: bool) -> Self {
        self.in_runs = in_runs;
        self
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
                let (BlockAxis { slide, spacing, .. }, [x_stride, z_stride]) = (&block.axes[axis], strides(axis));
                let input =
                    (slide.position(band.first_output, band.first_tap) / *spacing as isize).wrapping_mul(x_stride);
                corner = corner.moved(input, band.first_output as isize * z_stride);
                (first_tap, inner_taps) = (first_tap + band.first_tap * inner_taps, inner_taps * slide.size);
            }
            points.clear();
            points.push(corner);
            taps.clear();
            taps.push(Tap { offset: 0, index: first_tap });

            let run = Some(zone[0].1.outputs).filter(|&len| *in_runs && len >= WIDTH).unwrap_or(1);
            inner_taps = 1;
            for &(axis, band) in &zone {
                let (BlockAxis { slide, spacing, .. }, [x_stride, z_stride]) = (&block.axes[axis], strides(axis));
                let count = if axis == zone[0].0 { band.outputs / run } else { band.outputs };
                let ([tap_step, input_step], z_step) =
                    (tap_steps(&block.axes[axis]), z_stride.wrapping_mul(*spacing as isize));
                spread(points, count, |point| point.moved(x_stride.wrapping_mul(slide.stride as isize), z_step));
                spread(taps, band.taps, |tap| Tap {
                    offset: tap.offset + input_step as isize * x_stride,
                    index: tap.index + tap_step * inner_taps,
                });
                inner_taps *= slide.size;
            }
            visit(Zone { points, taps, run });
        }
    }
}

impl Drop for Zones<'_> {
    fn drop(&mut self) {
        if self.points.capacity() + self.taps.capacity() <= MOST_KEPT {
            let _ = TABLES.try_with(|kept| kept.set((mem::take(&mut self.points), mem::take(&mut self.taps))));
        }
    }
}

fn with_room<T>(table: Vec<T>, len: usize) -> Result<Vec<T>> {
    if table.capacity() >= len { Ok(table) } else { try_vec(len) }
}

/// The taps that meet inputs are this many taps, and that many inputs, apart.
fn tap_steps(&BlockAxis { slide, spacing, .. }: &BlockAxis) -> [usize; 2] {
    if spacing == 1 {
        return [1, slide.dilation];
    }
    let divisor = common_divisor(slide.dilation, spacing);
    [spacing / divisor, slide.dilation / divisor]
}

fn bands(axis: &BlockAxis) -> SmallVec<[Band; 3]> {
    let (&BlockAxis { slide, spacing, .. }, [tap_step, _]) = (axis, tap_steps(axis));
    let reach = (axis.inputs.len() * spacing).saturating_sub(spacing - 1);
    let mut bands = SmallVec::<[Band; 3]>::new();
    // Outputs that are a spacing apart have the same taps between the inputs.
    for phase in 0..spacing.min(axis.outputs.len()) {
        let is_aligned = |&tap: &usize| slide.position(phase, tap) % spacing as isize == 0;
        let (aligned, earlier) = ((0..tap_step.min(slide.size)).find(is_aligned), bands.len());
        for output in (phase..axis.outputs.len()).step_by(spacing) {
            let (first_tap, taps) = match (slide.taps_within(reach, output), aligned) {
                (within, _) if spacing == 1 => (within.start, within.len()),
                (within, Some(aligned)) => {
                    let [first, end] =
                        [within.start, within.end].map(|tap| tap.saturating_sub(aligned).div_ceil(tap_step));
                    (if first < end { aligned + first * tap_step } else { 0 }, end - first)
                }
                (_, None) => (0, 0),
            };
            match bands[earlier..].last_mut() {
                Some(band) if (band.first_tap, band.taps) == (first_tap, taps) => band.outputs += 1,
                _ => bands.push(Band { first_output: output, outputs: 1, first_tap, taps }),
            }
        }
    }
    // The inside goes first. It reads memory in order, and leaves in the cache what the edges need.
    if let Some(widest) = (0..bands.len()).max_by_key(|&band| bands[band].outputs) {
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
