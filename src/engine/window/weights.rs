//! The gradient of a convolution's weights.
//!
//! A task totals one slice of the channels over one share of the points, in a table that stays in the cache. The shares
//! depend on the shapes alone, and are then summed.

use super::blocks::Blocking;
use super::dense::list_runs;
use super::staging::{Needs, with_rooms};
use super::sweep::Sweep;
use super::zones::Zones;
use super::{Slide, tap_count};
use crate::array::{Array, ArrayType, Axes, DType, Dims, Layout, Order, Scalar, View, ViewMut, overlap, try_vec};
use crate::engine::nest::Pieces;
use crate::engine::{Reduction, copy, fill, isolating, pool, reduce};
use crate::error::Result;
use crate::kernels::window::{Correlation, WIDTH, correlate_channels, correlate_pairs};
use crate::kernels::{Rows, fold};
use std::ops::Range;

/// Bytes of both operands in a block, and of a task's table.
const BLOCK_BYTES: usize = 512 << 10;
const TABLE_BYTES: usize = 600 << 10;
const MOST_POINTS: usize = 512;
/// Points that are a multiple of this apart share a quarter or less of the first-level cache.
const CROWDED_BYTES: usize = 256;
/// Channels in a slice, on each side.
const WIDEST_SLICE: usize = 256;
const NARROWEST_SLICE: usize = 64;
/// The points are shared out until there are this many tasks, unless those would be shorter than [`TASK_NANOS`].
const TASKS: usize = 16;
const TASK_NANOS: usize = 20_000;

/// Gives each weight the sum of its products' gradients. `result` is laid out as [`Filter::new`](super::Filter::new)'s
/// weights are, and the arithmetic is in `dtype`, which is `f32` or `f64`.
pub fn weights_gradient(
    dtype: DType,
    window: &[Slide],
    groups: usize,
    x: &View,
    dz: &View,
    result: &ViewMut,
) -> Result {
    if result.is_empty() || x.is_empty() || dz.is_empty() {
        return fill(Scalar::Signed(0), result);
    }
    let at_risk = |input: &View| overlap::may_overlap(input, result.as_input());
    if at_risk(x) || at_risk(dz) {
        return isolating(&[x, dz], at_risk, |safe| weights_gradient(dtype, window, groups, safe[0], safe[1], result));
    }
    let last = window.len() + 1;
    let (inputs, outputs) = (result.dims()[last - 1], result.dims()[last] / groups);
    assert!(x.dims()[last] == groups * inputs && dz.dims()[last] == groups * outputs);
    assert!(
        matches!(dtype, DType::F32 | DType::F64)
            && tap_count(window) == result.dims()[..last - 1].iter().product::<usize>()
    );
    if inputs > 1 || outputs >= groups.min(WIDTH) {
        return Gradient::dense(dtype, window, groups, x, dz).run(result);
    }
    (0..outputs).try_for_each(|first| {
        let dz = dz.step(last, first, outputs, groups);
        Gradient::depthwise(dtype, window, x, &dz).run(&result.step(last, first, outputs, groups))
    })
}

struct Gradient<'a> {
    dtype: DType,
    window: &'a [Slide],
    x: &'a View<'a>,
    dz: &'a View<'a>,
    /// Each output meets only the input of its own number.
    is_depthwise: bool,
    groups: usize,
    /// The slices of a group's channels.
    inputs: Pieces,
    outputs: Pieces,
}

impl<'a> Gradient<'a> {
    fn dense(dtype: DType, window: &'a [Slide], groups: usize, x: &'a View, dz: &'a View) -> Self {
        let [inputs, outputs] = [x, dz].map(|images| images.dims()[window.len() + 1] / groups);
        let mut width = WIDEST_SLICE;
        while width > NARROWEST_SLICE
            && width.min(inputs) * width.min(outputs) > TABLE_BYTES / dtype.size() / tap_count(window)
        {
            width /= 2;
        }
        let (inputs, outputs) = (Pieces::even(inputs, width), Pieces::new(outputs, width));
        Self { dtype, window, x, dz, is_depthwise: false, groups, inputs, outputs }
    }

    fn depthwise(dtype: DType, window: &'a [Slide], x: &'a View, dz: &'a View) -> Self {
        let is_direct = [x, dz].iter().all(|images| Needs { dtype, channels: 1 }.are_met_by(images));
        let outputs = Pieces::new(x.dims()[window.len() + 1], if is_direct { 4 * WIDEST_SLICE } else { WIDTH });
        Self { dtype, window, x, dz, is_depthwise: true, groups: 1, inputs: Pieces::new(1, 1), outputs }
    }

    fn run(&self, result: &ViewMut) -> Result {
        let (sweep, size, last) = (Sweep::forward(self.window), self.dtype.size(), self.window.len() + 1);
        let (x_channels, most_points) =
            if self.is_depthwise { (self.outputs.len, 4 * MOST_POINTS) } else { (self.inputs.len, MOST_POINTS) };
        let point_len = x_channels.saturating_mul(sweep.inputs_per_point()).saturating_add(self.outputs.len);
        let blocking = sweep.blocking(self.x, self.dz, (BLOCK_BYTES / size / point_len).min(most_points), true);

        let nanos = (self.dz.len() * size / 200)
            .saturating_mul(result.len() / result.dims()[last])
            .saturating_add(pool::memory_nanos((self.x.len() + self.dz.len()) * size));
        let (slices, blocks) = (self.groups * self.inputs.count * self.outputs.count, blocking.count());
        let shares = TASKS.min(nanos / TASK_NANOS).div_ceil(slices).clamp(1, blocks);
        let total_shares = |tables: &ViewMut| {
            pool::for_each(shares * slices, nanos, |mut tasks| {
                tasks.try_for_each(|task| {
                    let (share, slice) = (task / slices, task % slices);
                    let blocks = share * blocks / shares..(share + 1) * blocks / shares;
                    self.total(slice, &blocking, blocks, &tables.index(0, share))
                })
            })
        };

        let mut dims: Dims = [1].into_iter().chain(result.dims().iter().copied()).collect();
        let result = result.with_unit_axes(&dims);
        if shares == 1 {
            return total_shares(&result);
        }
        dims[0] = shares;
        let mut tables = Array::recycled(self.dtype, &dims, Order::C)?;
        total_shares(&tables.view_mut())?;
        let sum = Reduction { terms: None, fold: fold::sum(self.dtype), finish: None };
        reduce(&sum, &[&tables.view()], Axes::one(0), &[&result])
    }

    /// Writes one slice of `result`, as the sums over some blocks.
    fn total(&self, slice: usize, blocking: &Blocking, blocks: Range<usize>, result: &ViewMut) -> Result {
        let (last, group) = (self.window.len() + 1, slice / (self.inputs.count * self.outputs.count));
        let range = |pieces: Pieces, index: usize, group: usize| {
            let (first, len) = pieces.get(index % pieces.count);
            group * pieces.total + first..group * pieces.total + first + len
        };
        let outputs = range(self.outputs, slice, group);
        let [rows, inputs] = [0, group].map(|group| range(self.inputs, slice / self.outputs.count, group));
        let inputs = if self.is_depthwise { outputs.clone() } else { inputs };
        let (result, mut runs) =
            (result.narrow(last - 1, rows).narrow(last, outputs.clone()), try_vec(tap_count(self.window))?);

        let whole_vectors = self.widened(result.as_input(), outputs.len().next_multiple_of(WIDTH))?;
        with_rooms(Needs { dtype: self.dtype, channels: 1 }, [Some(&whole_vectors)], |[table]| {
            let (table, size) = (table.expect("it was asked for"), self.dtype.size());
            fill(Scalar::Signed(0), &table)?;
            let sums = Rows::new(table.data(), (table.dims()[last] * size) as isize);
            for block in blocks.map(|index| blocking.block(index)) {
                let (x, dz) = (block.of_input(self.x, inputs.clone()), block.of_output(self.dz, outputs.clone()));
                self.staged(&x, &dz, |x, dz| {
                    Zones::new(&block, x, dz)?.for_each(|zone| {
                        if !self.is_depthwise {
                            list_runs(&mut runs, zone.taps, inputs.len(), size, 0..usize::MAX);
                        }
                        let job = Correlation { zone, runs: &runs, sums, cols: table.dims()[last] };
                        let correlate = if self.is_depthwise { correlate_channels } else { correlate_pairs };
                        // SAFETY: the zone lies in the operands, whose channels are whole vectors where they must be.
                        unsafe { correlate(self.dtype, &job) }
                    });
                    Ok(())
                })?;
            }
            copy(table.narrow(last, 0..outputs.len()).as_input(), &result)
        })
    }

    /// A dense array like `images`, with this many channels.
    fn widened(&self, images: &View, channels: usize) -> Result<ArrayType> {
        let mut dims = Dims::from_slice(images.dims());
        dims[images.rank() - 1] = channels;
        Ok(ArrayType { dtype: self.dtype, layout: Layout::dense(&dims, Order::C)? })
    }

    /// Lets `body` read a block's operands as the kernel needs them.
    fn staged(&self, x: &View, dz: &View, body: impl FnOnce(&View, &View) -> Result) -> Result {
        let (needs, last) = (Needs { dtype: self.dtype, channels: 1 }, x.rank() - 1);
        let room_for = |images: &View, lanes: usize| {
            // The dense kernel reads a few channels of many points, which must not fall on few of the cache's sets.
            let crowds = |pitch: usize| !self.is_depthwise && (pitch * self.dtype.size()).is_multiple_of(CROWDED_BYTES);
            let (channels, pitch) = (images.dims()[last], images.strides()[last - 1].unsigned_abs());
            let is_fit = needs.are_met_by(images) && channels.is_multiple_of(lanes) && !crowds(pitch);
            let whole = channels.next_multiple_of(lanes);
            (!is_fit)
                .then(|| self.widened(images, whole + if crowds(whole) { 64 / self.dtype.size() } else { 0 }))
                .transpose()
        };
        let (x_type, dz_type) = (room_for(x, if self.is_depthwise { WIDTH } else { 1 })?, room_for(dz, WIDTH)?);
        with_rooms(needs, [x_type.as_ref(), dz_type.as_ref()], |rooms| {
            let mut operands = [x, dz];
            for (operand, room) in operands.iter_mut().zip(&rooms) {
                let Some(room) = room else { continue };
                copy(operand, &room.narrow(last, 0..operand.dims()[last]))?;
                *operand = room.as_input();
            }
            body(operands[0], operands[1])
        })
    }
}
