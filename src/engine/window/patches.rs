//! Unfolding and folding where the columns have short runs that are contiguous in the image too: the taps of a
//! window's row, or one tap of a row of windows. Deeplearning4j unfolds into the first kind, and folds the second.
//!
//! A few images at a time are padded in scratch, so that every window is whole and two tables describe them all.

use super::Slide;
use super::staging::{Needs, with_rooms};
use super::zones::spread;
use crate::array::{ArrayType, Dims, Layout, Order, Scalar, View, ViewMut, try_vec};
use crate::engine::nest::{Axis, Nest, Pieces};
use crate::engine::{copy, fill, pool};
use crate::error::Result;
use crate::kernels::window::{Mover, Offsets, Patches, folding, unfolding};

/// Bytes of padded images in a block, unless one is larger.
const BLOCK_BYTES: usize = 24 << 10;
/// Longer rows of windows are better added as whole grids, in wider vectors.
const LONGEST_RUN: usize = 31;
/// The kernel's inner loop should have at least this many runs.
const INNER_RUNS: usize = 32;

pub struct Patching<'a> {
    window: &'a [Slide],
    /// A block of padded images.
    padded: ArrayType,
    images: Pieces,
    channels: Pieces,
    nanos: usize,
    /// The axis of the columns that the runs lie along.
    run_axis: usize,
}

impl<'a> Patching<'a> {
    /// `None` if the columns are laid out otherwise, or if the padded images would dwarf them.
    pub fn new(window: &'a [Slide], images: &View, columns: &View) -> Result<Option<Self>> {
        let (axes, size) = (window.len(), columns.dtype.size());
        let (last, counts) = (window[axes - 1], &columns.dims()[2 + axes..]);
        let is_run = |&(axis, step): &(usize, usize)| {
            step == 1 && columns.strides()[axis] == 1 && (2..=LONGEST_RUN).contains(&columns.dims()[axis])
        };
        let run = [(1 + axes, last.dilation), (1 + 2 * axes, last.stride)].into_iter().find(is_run);
        let Some((run_axis, _)) = run.filter(|_| !columns.is_empty()) else { return Ok(None) };
        assert!(window.iter().map(|slide| &slide.size).eq(&columns.dims()[2..2 + axes]));

        let lengths = window.iter().zip(counts).map(|(slide, count)| (count - 1) * slide.stride + slide.span());
        let (batch, channels) = (images.dims()[0], images.dims()[1]);
        let plane = lengths.clone().fold(1, usize::saturating_mul);
        if plane / 2 > columns.len() / batch / channels {
            return Ok(None);
        }

        let nanos = columns.len() / columns.dims()[run_axis] + pool::memory_nanos(columns.len() * size);
        let tasks = 4 * pool::threads_for(nanos) - 3;
        let channels = Pieces::even(channels, channels.div_ceil(tasks.div_ceil(batch)).max(8));
        let per_block = (BLOCK_BYTES / (channels.len * plane * size)).clamp(1, batch.div_ceil(tasks));
        let dims: Dims = [per_block, channels.len].into_iter().chain(lengths).collect();
        let padded = ArrayType { dtype: columns.dtype, layout: Layout::dense(&dims, Order::C)? };
        Ok(Some(Self { window, padded, images: Pieces::new(batch, per_block), channels, nanos, run_axis }))
    }

    pub fn unfold(&self, images: &View, padding: Scalar, columns: &ViewMut) -> Result {
        self.for_each_block(images, columns, |padded, images, columns| {
            let (inside, images) = self.overlap(padded, images);
            if inside.len() < padded.len() {
                fill(padding, padded)?;
            }
            copy(&images, &inside)?;
            self.move_runs(unfolding(columns.dtype), padded, columns.as_input())
        })
    }

    /// The columns' dtype must be one that [`folding`] has a kernel for.
    pub fn fold(&self, columns: &View, images: &ViewMut) -> Result {
        let mover = folding(columns.dtype).expect("the caller checked");
        self.for_each_block(images, columns, |padded, images, columns| {
            fill(Scalar::Signed(0), padded)?;
            self.move_runs(mover, padded, columns)?;
            let (inside, reached) = self.overlap(padded, images);
            if reached.len() < images.len() {
                fill(Scalar::Signed(0), images)?;
            }
            copy(inside.as_input(), &reached)
        })
    }

    /// Gives `body` room for a block's padded images, and its parts of the operands.
    fn for_each_block<A, B>(
        &self,
        images: &View<A>,
        columns: &View<B>,
        body: impl Fn(&ViewMut, &View<A>, &View<B>) -> Result + Sync,
    ) -> Result {
        pool::for_each(self.images.count * self.channels.count, self.nanos, |mut tasks| {
            with_rooms(Needs { dtype: self.padded.dtype, channels: 1 }, [Some(&self.padded)], |[room]| {
                let room = room.expect("it was asked for");
                tasks.try_for_each(|task| {
                    let (image, count) = self.images.get(task / self.channels.count);
                    let (channel, width) = self.channels.get(task % self.channels.count);
                    let (batch, planes) = (image..image + count, channel..channel + width);
                    body(
                        &room.narrow(0, 0..count).narrow(1, 0..width),
                        &images.narrow(0, batch.clone()).narrow(1, planes.clone()),
                        &columns.narrow(0, batch).narrow(1, planes),
                    )
                })
            })
        })
    }

    /// The part of the padded images that is not padding, and the part of the images that windows reach.
    fn overlap<'p, 'i, A: Clone>(&self, padded: &ViewMut<'p>, images: &View<'i, A>) -> (ViewMut<'p>, View<'i, A>) {
        (2..).zip(self.window).fold((padded.clone(), images.clone()), |(padded, images), (axis, slide)| {
            let [reached, inside] = slide.shared_with_padded(images.dims()[axis], padded.dims()[axis]);
            (padded.narrow(axis, inside), images.narrow(axis, reached))
        })
    }

    /// Goes through the columns in memory order.
    fn move_runs(&self, mover: Mover, padded: &ViewMut, columns: &View) -> Result {
        let spatial = || self.window.iter().zip(&padded.strides()[2..]);
        let steps = (padded.strides()[..2].iter().copied())
            .chain(spatial().map(|(slide, stride)| (slide.dilation as isize).wrapping_mul(*stride)))
            .chain(spatial().map(|(slide, stride)| (slide.stride as isize).wrapping_mul(*stride)));
        let size = columns.dtype.size() as isize;
        let axes = (0..).zip(columns.axes().zip(steps)).filter(|(axis, _)| *axis != self.run_axis);
        let axes =
            axes.map(|(_, ((len, stride), step))| Axis { len, strides: [step.wrapping_mul(size), stride * size] });
        let nest = Nest::new(axes, |axis| axis.spacing(1));

        let runs_in = |axes: &[Axis<2>]| axes.iter().map(|axis| axis.len).product::<usize>();
        let inner = (0..nest.axes().len()).take_while(|&count| runs_in(&nest.axes()[..count]) < INNER_RUNS).count();
        let table = |axes: &[Axis<2>]| -> Result<Vec<Offsets>> {
            let mut table = try_vec(runs_in(axes))?;
            table.push([0, 0]);
            for axis in axes {
                spread(&mut table, axis.len, |at| [0, 1].map(|side| at[side] + axis.strides[side]));
            }
            Ok(table)
        };
        let (inner, outer) = (&table(&nest.axes()[..inner])?, &table(&nest.axes()[inner..])?);
        let len = columns.dims()[self.run_axis];
        // SAFETY: the tables span the two operands, and a mover writes only what its caller may.
        unsafe { mover(&Patches { image: padded.data(), columns: columns.data(), outer, inner, len }) };
        Ok(())
    }
}
