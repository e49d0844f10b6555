//! The arguments that all window ops share, and the shapes that follow from them.

use crate::array::{ArrayType, Dims, View};
use crate::engine::window::Slide;
use crate::error::Result;
use crate::ops::arguments::bounded;
use crate::ops::checks::check_rank;
use crate::ops::custom::{Argument, Request, Source};
use smallvec::{SmallVec, smallvec};
use std::fmt::Display;

/// libnd4j's arguments are 32-bit. The bound also keeps every position far from overflow.
const LARGEST: usize = i32::MAX as usize;

/// libnd4j's order: the kernel's sizes, the strides, the paddings, the dilations, the padding mode, and then the op's own.
/// After those comes the padding at the end of each axis, which by default is that at its start.
macro_rules! window_arguments {
    ($($axis:literal),+; $kernel:expr; $($own:expr),*) => {
        const {
            &$crate::ops::convolution::sliding::in_order([
                $(Argument { name: concat!("kernel_", $axis), ..$kernel },)+
                $(Argument::int(concat!("stride_", $axis), &[]).or(1.0),)+
                $(Argument::int(concat!("pad_", $axis), &[]).or(0.0),)+
                $(Argument::int(concat!("dilation_", $axis), &[]).or(1.0),)+
                $crate::ops::convolution::sliding::PADDING_MODE,
                $($own,)*
                $(Argument::int(concat!("pad_end_", $axis), &[]).or(-1.0),)+
            ])
        }
    };
}

pub(crate) use window_arguments;

pub const PADDING_MODE: Argument = Argument::int("padding_mode", &[]).or(0.0);
pub const CHANNELS_LAST: Argument = Argument::flag("channels_last", &[]);

/// Gives each argument that has no source the next of the integers.
pub const fn in_order<const N: usize>(mut arguments: [Argument; N]) -> [Argument; N] {
    const PLACES: &[[Source; 1]] = &{
        let (mut places, mut index) = ([[Source::Int(0)]; 40], 0);
        while index < places.len() {
            places[index] = [Source::Int(index)];
            index += 1;
        }
        places
    };
    let (mut index, mut next) = (0, 0);
    while index < N {
        if arguments[index].sources.is_empty() {
            arguments[index].sources = &PLACES[next];
        }
        if let Source::Int(at) = arguments[index].sources[0] {
            next = at + 1;
        }
        index += 1;
    }
    arguments
}

/// An op's [`window_arguments`].
#[derive(Clone, Copy)]
pub struct Sliding {
    pub axes: usize,
    pub arguments: &'static [Argument],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Padding {
    Explicit,
    /// As much as gives one output for each stride, with the odd element after the image.
    Same,
    /// All before the image, so that no output sees a later input.
    Causal,
}

/// A window on a batch of images.
#[derive(Clone)]
pub struct Geometry {
    pub window: SmallVec<[Slide; 3]>,
    /// The batch, and then the output's spatial lengths.
    pub points: Dims,
    pub channels_last: bool,
}

impl Sliding {
    /// The op's own placing of a shared argument.
    pub fn own(&self, argument: &Argument) -> Option<&'static Argument> {
        self.arguments.iter().find(|own| own.name == argument.name)
    }

    /// The value of an argument that numbers one of these meanings, from 0.
    pub fn choice(&self, request: &Request, argument: &Argument, meanings: &[&str]) -> Result<usize> {
        let value = request.int(self.own(argument).expect("the op declares it"))?;
        usize::try_from(value).ok().filter(|&choice| choice < meanings.len()).ok_or_else(|| {
            let choices: Vec<_> = meanings.iter().enumerate().map(|(code, text)| format!("{code} ({text})")).collect();
            error!("{} is {value}; it must be one of {}", argument.name, choices.join(", "))
        })
    }

    pub fn padding(&self, request: &Request) -> Result<Padding> {
        let mode = self.choice(request, &PADDING_MODE, &["explicit", "same", "causal"])?;
        Ok([Padding::Explicit, Padding::Same, Padding::Causal][mode])
    }

    /// Only libnd4j's convolutions have a causal mode. Its other ops take that number to mean the same one.
    pub fn acausal_padding(&self, request: &Request) -> Result<Padding> {
        Ok(if self.padding(request)? == Padding::Explicit { Padding::Explicit } else { Padding::Same })
    }

    pub fn check_rank(&self, name: impl Display, ty: &ArrayType) -> Result {
        check_rank(name, ty.dims(), self.axes + 2)
    }

    /// The explicit padding before and after the image.
    fn pads(&self, request: &Request, axis: usize) -> Result<[usize; 2]> {
        let before = at_least(request, &self.arguments[2 * self.axes + axis], 0)?;
        let end = &self.arguments[self.arguments.len() - self.axes + axis];
        Ok([before, if request.int(end)? == -1 { before } else { at_least(request, end, 0)? }])
    }

    /// For input 0. `sizes` are the weights', if there are any; `lengths` are the output's, if they are given.
    pub fn geometry(
        &self,
        request: &Request,
        padding: Padding,
        sizes: Option<&[usize]>,
        lengths: Option<&ArrayType>,
    ) -> Result<Geometry> {
        self.geometry_of(request, request.input(0).dims(), padding, sizes, lengths)
    }

    /// The same, for images of shape `x`.
    pub fn geometry_of(
        &self,
        request: &Request,
        x: &[usize],
        padding: Padding,
        sizes: Option<&[usize]>,
        lengths: Option<&ArrayType>,
    ) -> Result<Geometry> {
        self.place(request, x, sizes, |axis, at, slide| {
            let (len, span) = (x[at], slide.span());
            let [before, after] = if padding == Padding::Explicit { self.pads(request, axis)? } else { [0, 0] };
            let padded = before + len + after;
            let outputs = match (lengths, padding) {
                (Some(given), _) => given.dims()[at],
                (None, Padding::Explicit) if padded < span => {
                    bail!("the window spans {span} along axis {at}; it must fit in the padded length, {padded}")
                }
                (None, Padding::Explicit) => (padded - span) / slide.stride + 1,
                (None, _) => len.div_ceil(slide.stride),
            };
            check_reach(outputs, slide.stride)?;
            slide.before = match padding {
                Padding::Explicit => before as isize,
                Padding::Same => slide.same_padding(len, outputs),
                Padding::Causal => span as isize - 1,
            };
            Ok(outputs)
        })
    }

    /// A window whose outputs have shape `x`. The geometry's points are those of the images that it slides over.
    pub fn transposed_geometry(&self, request: &Request, x: &[usize], sizes: &[usize]) -> Result<Geometry> {
        let padding = self.acausal_padding(request)?;
        self.place(request, x, Some(sizes), |axis, at, slide| {
            check_reach(x[at], slide.stride)?;
            if padding == Padding::Same {
                slide.before = slide.same_padding(x[at] * slide.stride, x[at]);
                return Ok(x[at] * slide.stride);
            }
            let [before, after] = self.pads(request, axis)?;
            let Some(last) = x[at].checked_sub(1) else { return Ok(0) };
            let (reach, cut) = (last * slide.stride + slide.span(), before + after);
            ensure!(
                cut < reach,
                "the pads along axis {at} add up to {cut}; they must leave some of the length, {reach}"
            );
            slide.before = before as isize;
            Ok(reach - cut)
        })
    }

    /// A window of one. Of the arguments, only the layout need be declared.
    pub fn pointwise_geometry(&self, request: &Request, x: &[usize]) -> Result<Geometry> {
        check_rank("x", x, self.axes + 2)?;
        let channels_last = self.own(&CHANNELS_LAST).map_or(Ok(false), |flag| request.flag(flag))?;
        let window = smallvec![Slide::ONE_BY_ONE; self.axes];
        let mut geometry = Geometry { window, points: Dims::from_slice(x), channels_last };
        geometry.points.remove(geometry.channel_axis());
        Ok(geometry)
    }

    fn slide(&self, request: &Request, axis: usize, sizes: Option<&[usize]>) -> Result<Slide> {
        let [kernel, stride, dilation] = [0, 1, 3].map(|kind| &self.arguments[kind * self.axes + axis]);
        let size = match (sizes, request.int(kernel)?) {
            // libnd4j takes the size from the weights when it is not positive.
            (Some(sizes), given) if given <= 0 || given as usize == sizes[axis] => sizes[axis],
            (Some(sizes), given) => bail!("{} is {given}; it must be {}, as in the weights", kernel.name, sizes[axis]),
            (None, _) => at_least(request, kernel, 1)?,
        };
        ensure!((1..=LARGEST).contains(&size), "{} is {size}; it must be from 1 to {LARGEST}", kernel.name);
        Ok(Slide { size, stride: at_least(request, stride, 1)?, dilation: at_least(request, dilation, 1)?, before: 0 })
    }

    /// `pad` takes an axis's number in the window and in `x`. It pads the slide, and gives the result's length.
    fn place(
        &self,
        request: &Request,
        x: &[usize],
        sizes: Option<&[usize]>,
        pad: impl Fn(usize, usize, &mut Slide) -> Result<usize>,
    ) -> Result<Geometry> {
        let mut geometry = self.pointwise_geometry(request, x)?;
        for (axis, slide) in geometry.window.iter_mut().enumerate() {
            *slide = self.slide(request, axis, sizes)?;
            geometry.points[1 + axis] = pad(axis, if geometry.channels_last { 1 + axis } else { 2 + axis }, slide)?;
        }
        ensure!(
            geometry.taps() <= LARGEST,
            "the window has {} elements or more; the limit is {LARGEST}",
            geometry.taps()
        );
        Ok(geometry)
    }
}

fn check_reach(count: usize, stride: usize) -> Result {
    ensure!(count.saturating_mul(stride) < 1 << 60, "{count} strides of {stride} reach beyond any image");
    Ok(())
}

pub fn at_least(request: &Request, argument: &Argument, least: usize) -> Result<usize> {
    bounded(request, argument, least..=LARGEST)
}

impl Geometry {
    pub fn taps(&self) -> usize {
        self.window.iter().fold(1, |taps: usize, slide| taps.saturating_mul(slide.size))
    }

    pub fn channel_axis(&self) -> usize {
        if self.channels_last { self.window.len() + 1 } else { 1 }
    }

    pub fn channels(&self, images: &ArrayType) -> usize {
        images.dims()[self.channel_axis()]
    }

    pub fn output_dims(&self, channels: usize) -> Dims {
        let mut dims = self.points.clone();
        dims.insert(self.channel_axis(), channels);
        dims
    }

    /// Of every tap of every window.
    pub fn column_dims(&self, channels: usize) -> Dims {
        let (taps, points) = (self.window.iter().map(|slide| slide.size), self.points[1..].iter().copied());
        [self.points[0], channels].into_iter().chain(taps).chain(points).collect()
    }

    /// With the channels after the batch.
    pub fn planes<'a, Access: Clone>(&self, view: &View<'a, Access>) -> View<'a, Access> {
        let last = view.rank() - 1;
        self.images(view).permute(&[0, last].into_iter().chain(1..last).collect::<Dims>())
    }

    /// With the axes in the engine's order.
    pub fn images<'a, Access: Clone>(&self, view: &View<'a, Access>) -> View<'a, Access> {
        if self.channels_last {
            return view.clone();
        }
        view.permute(&[0].into_iter().chain(2..view.rank()).chain([1]).collect::<Dims>())
    }
}
