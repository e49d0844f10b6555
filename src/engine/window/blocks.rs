//! Cuts the output's points into boxes. No result depends on where the cuts fall.

use super::Slide;
use crate::array::{Layout, View};
use crate::engine::nest::Pieces;
use smallvec::SmallVec;
use std::ops::Range;

pub struct Blocking {
    /// The batch comes first, as an axis with a window of one.
    axes: SmallVec<[CutAxis; 4]>,
}

struct CutAxis {
    slide: Slide,
    spacing: usize,
    image_len: usize,
    outputs: Pieces,
}

pub struct Block {
    pub axes: SmallVec<[BlockAxis; 4]>,
}

pub struct BlockAxis {
    /// Counts from the starts of the two ranges.
    pub slide: Slide,
    /// How many of the slide's positions apart the inputs are.
    pub spacing: usize,
    pub inputs: Range<usize>,
    pub outputs: Range<usize>,
}

impl Blocking {
    /// Blocks of about `most_points`. If the input is staged, none is cut so thin that it is mostly halo.
    pub fn new(window: &[Slide], x: &Layout, z: &Layout, most_points: usize, is_staged: bool) -> Self {
        let slides = [Slide::ONE_BY_ONE].into_iter().chain(window.iter().copied());
        let mut axes: SmallVec<_> = (slides.zip(x.dims()).zip(z.dims()))
            .map(|((slide, &image_len), &len)| CutAxis { slide, spacing: 1, image_len, outputs: Pieces::new(len, len) })
            .collect();
        let mut room = most_points;
        for CutAxis { slide, outputs, .. } in axes.iter_mut().rev() {
            let longest = room.max(if is_staged { slide.span() / slide.stride } else { 0 }).max(1);
            *outputs = Pieces::even(outputs.total, longest);
            room /= outputs.len;
        }
        Self { axes }
    }

    /// For an input with gaps between its elements, where the window has a stride of 1.
    pub fn spaced(mut self, spacings: &[usize]) -> Self {
        self.axes[1..].iter_mut().zip(spacings).for_each(|(axis, &spacing)| axis.spacing = spacing);
        self
    }

    pub fn count(&self) -> usize {
        self.axes.iter().map(|axis| axis.outputs.count).product()
    }

    pub fn block(&self, mut index: usize) -> Block {
        let cut = |&CutAxis { slide, spacing, image_len, outputs }: &CutAxis| {
            let (first, len) = outputs.get(index % outputs.count);
            index /= outputs.count;
            let within_image = |position: isize| (position.max(0) as usize).div_ceil(spacing).min(image_len);
            let (start, end) = (slide.position(first, 0), slide.position(first + len - 1, slide.size - 1) + 1);
            // The gradients need every input to be in some block, even if no window reaches it.
            let inputs = if outputs.count == 1 { 0..image_len } else { within_image(start)..within_image(end) };
            BlockAxis {
                slide: Slide { before: (inputs.start * spacing) as isize - start, ..slide },
                spacing,
                inputs,
                outputs: first..first + len,
            }
        };
        let mut axes: SmallVec<_> = self.axes.iter().rev().map(cut).collect();
        axes.reverse();
        Block { axes }
    }
}

impl Block {
    pub fn of_input<'a, Access: Clone>(&self, x: &View<'a, Access>, channels: Range<usize>) -> View<'a, Access> {
        part(x, self.axes.iter().map(|axis| axis.inputs.clone()).chain([channels]))
    }

    pub fn of_output<'a, Access: Clone>(&self, z: &View<'a, Access>, channels: Range<usize>) -> View<'a, Access> {
        part(z, self.axes.iter().map(|axis| axis.outputs.clone()).chain([channels]))
    }
}

fn part<'a, Access: Clone>(whole: &View<'a, Access>, ranges: impl Iterator<Item = Range<usize>>) -> View<'a, Access> {
    let cuts = ranges.enumerate().filter(|(axis, range)| range.len() != whole.dims()[*axis]);
    cuts.fold(whole.clone(), |part, (axis, range)| part.narrow(axis, range))
}
