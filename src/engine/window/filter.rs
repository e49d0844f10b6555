//! A convolution's weights, rearranged for the kernel that suits its groups.

use super::sweep::Sweep;
use super::{Slide, channelwise, dense, narrow, tap_count};
use crate::array::{Array, Axes, DType, Dims, Order, View, ViewMut, overlap, try_vec};
use crate::engine::copy::duplicate;
use crate::engine::{Epilogue, Packed, copy, isolating, read_as, write_as};
use crate::error::Result;
use crate::kernels::gemm::Gemm;
use crate::kernels::window::{Channelwise, MOST_DOTS, WIDTH};

pub struct Filter {
    kind: Kind,
    /// The filter takes a convolution's outputs back to its inputs.
    is_transposed: bool,
    taps: usize,
    in_channels: usize,
    out_channels: usize,
}

enum Kind {
    Dense {
        gemm: Gemm,
        groups: Vec<Packed>,
        bias: Option<Array>,
    },
    /// One group, with too few outputs to fill a vector. The weights have a row for each.
    Narrow {
        weights: Array,
        bias: Array,
    },
    /// Each group has one input channel, or a few and one output. The table has a depthwise job's weights for each of a group's outputs.
    Depthwise {
        kernel: Channelwise,
        table: Array,
        groups: usize,
    },
}

impl Filter {
    /// `weights` is `[window.., inputs of a group, all outputs]`; `bias` has an element for each output.
    pub fn new(dtype: DType, weights: &View, bias: Option<&View>, groups: usize) -> Result<Self> {
        let &[ref window @ .., group_inputs, out_channels] = weights.dims() else { panic!("weights have channels") };
        let (taps, group_outputs) = (window.iter().product(), out_channels / groups);
        assert!(dtype.is_float() && group_outputs * groups == out_channels);
        assert!(bias.is_none_or(|bias| bias.len() == out_channels));

        let is_few = |channels: usize| (1..groups.min(WIDTH)).contains(&channels);
        let kind = if group_inputs == 1 && is_few(group_outputs) || group_outputs == 1 && is_few(group_inputs) {
            let taps = taps * group_inputs;
            let kernel = Channelwise::weighted_sum(dtype);
            let mut table = Array::zeros(
                kernel.dtype,
                &[group_outputs, 1 + taps, groups.next_multiple_of(WIDTH) + WIDTH],
                Order::C,
            )?;
            let rows = table.view_mut().narrow(2, 0..groups).permute(&[1, 2, 0]);
            bias.map_or(Ok(()), |bias| write_as(&rows.narrow(0, 0..1), bias.dims(), |row| copy(bias, row)))?;
            read_as(weights, &[taps, groups, group_outputs], |weights| copy(weights, &rows.narrow(0, 1..1 + taps)))?;
            Kind::Depthwise { kernel, table, groups }
        } else if groups == 1 && (1..=MOST_DOTS).contains(&out_channels) && group_inputs >= WIDTH {
            let (dtype, dims) = (Gemm::for_dtype(dtype).dtype, [taps * group_inputs, out_channels]);
            let weights = read_as(weights, &dims, |matrix| duplicate(&matrix.swap_axes(0, 1), dtype, Order::C))?;
            let zeros = || Array::zeros(dtype, &[out_channels], Order::C);
            Kind::Narrow { weights, bias: bias.map_or_else(zeros, |bias| duplicate(bias, dtype, Order::C))? }
        } else {
            let (gemm, mut packed) = (Gemm::for_dtype(dtype), try_vec(groups.min(out_channels))?);
            read_as(weights, &[taps * group_inputs, out_channels], |matrix| {
                for first in (0..out_channels).step_by(group_outputs.max(1)) {
                    packed.push(Packed::new(&gemm, &matrix.narrow(1, first..first + group_outputs))?);
                }
                Ok(())
            })?;
            let bias = bias.map(|bias| duplicate(bias, gemm.dtype, Order::C)).transpose()?;
            Kind::Dense { gemm, groups: packed, bias }
        };
        Ok(Self { kind, is_transposed: false, taps, in_channels: groups * group_inputs, out_channels })
    }

    /// The transpose of the convolution with these weights. `bias` has an element for each of that one's inputs.
    pub fn transposed(dtype: DType, weights: &View, bias: Option<&View>, groups: usize) -> Result<Self> {
        let &[ref window @ .., inputs, out_channels] = weights.dims() else { panic!("weights have channels") };
        let (axes, outputs) = (window.len(), out_channels / groups);
        let with_channels = |channels: &[usize]| -> Dims { window.iter().chain(channels).copied().collect() };
        let mut flipped = Array::recycled(dtype, &with_channels(&[outputs, groups * inputs]), Order::C)?;
        if !weights.is_empty() {
            let from = weights.reshape(&with_channels(&[inputs, groups, outputs])).expect("an axis splits freely");
            let from = from.swap_axes(axes, axes + 2).reverse(Axes::all(axes));
            write_as(&flipped.view_mut(), from.dims(), |to| copy(&from, to))?;
        }
        Ok(Self { is_transposed: true, ..Self::new(dtype, &flipped.view(), bias, groups)? })
    }
}

/// Slides the filter over `x`, without flipping it. Padding adds no terms, even where a weight is not finite.
///
/// For a transposed filter, `window` is that of the convolution from `z` to `x`.
pub fn convolve(filter: &Filter, window: &[Slide], x: &View, z: &ViewMut) -> Result {
    convolve_then(filter, window, x, z, None)
}

/// As [`convolve`]. A dense filter takes on the epilogue.
pub fn convolve_then(filter: &Filter, window: &[Slide], x: &View, z: &ViewMut, epilogue: Option<&Epilogue>) -> Result {
    let last = window.len() + 1;
    assert!(x.dims()[last..] == [filter.in_channels] && z.dims()[last..] == [filter.out_channels]);
    assert!(x.dims()[0] == z.dims()[0] && tap_count(window) == filter.taps);
    if z.is_empty() {
        return Ok(());
    }
    if overlap::may_overlap(x, z.as_input()) {
        return isolating(&[x], |_| true, |x| convolve(filter, window, x[0], z));
    }
    let mut sweep = if filter.is_transposed { Sweep::backward(window) } else { Sweep::forward(window) };
    match &filter.kind {
        Kind::Dense { gemm, groups, bias } => {
            dense::run(gemm, groups, bias.as_ref().map(Array::view).as_ref(), &sweep, x, z, epilogue)
        }
        Kind::Narrow { weights, bias } => narrow::run(&weights.view(), &bias.view(), &sweep, x, z),
        &Kind::Depthwise { kernel, ref table, groups } => {
            // A group's channels, as one more spatial axis.
            let split = |dims: &[usize]| -> Dims {
                dims[..last].iter().copied().chain([groups, dims[last] / groups]).collect()
            };
            let x = x.reshape(&split(x.dims())).expect("an axis splits freely").swap_axes(last, last + 1);
            let z = z.reshape(&split(z.dims())).expect("an axis splits freely").swap_axes(last, last + 1);
            if let size @ 2.. = x.dims()[last] {
                sweep.window.push(Slide { size, ..Slide::ONE_BY_ONE });
                sweep.spacings.push(1);
                return channelwise::run(kernel, Some(&table.view().index(0, 0)), None, &sweep, &x, &z);
            }
            (0..z.dims()[last]).try_for_each(|output| {
                let weights = table.view().index(0, output);
                channelwise::run(kernel, Some(&weights), None, &sweep, &x.index(last, 0), &z.index(last, output))
            })
        }
    }
}
