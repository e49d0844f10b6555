//! A convolution's weights, rearranged for the kernel that suits its groups.

use super::{Slide, channelwise, dense};
use crate::array::{Array, DType, Dims, Order, View, ViewMut, overlap, try_vec};
use crate::engine::copy::duplicate;
use crate::engine::{Packed, copy, isolating, read_as, write_as};
use crate::error::Result;
use crate::kernels::gemm::Gemm;
use crate::kernels::window::{Channelwise, WIDTH};

pub struct Filter {
    kind: Kind,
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
    /// Each group has one input channel. The table has a depthwise job's weights for each of a group's outputs.
    Depthwise {
        kernel: Channelwise,
        table: Array,
    },
}

impl Filter {
    /// `weights` is `[window.., inputs of a group, all outputs]`; `bias` has an element for each output.
    pub fn new(dtype: DType, weights: &View, bias: Option<&View>, groups: usize) -> Result<Self> {
        let &[ref window @ .., group_inputs, out_channels] = weights.dims() else { panic!("weights have channels") };
        let (taps, group_outputs) = (window.iter().product(), out_channels / groups);
        assert!(dtype.is_float() && group_outputs * groups == out_channels);

        let kind = if group_inputs == 1 && (1..groups.min(WIDTH)).contains(&group_outputs) {
            let kernel = Channelwise::weighted_sum(dtype);
            let mut table = Array::zeros(
                kernel.dtype,
                &[group_outputs, 1 + taps, groups.next_multiple_of(WIDTH) + WIDTH],
                Order::C,
            )?;
            let rows = table.view_mut().narrow(2, 0..groups).permute(&[1, 2, 0]);
            bias.map_or(Ok(()), |bias| write_as(&rows.narrow(0, 0..1), bias.dims(), |row| copy(bias, row)))?;
            read_as(weights, &[taps, groups, group_outputs], |weights| copy(weights, &rows.narrow(0, 1..1 + taps)))?;
            Kind::Depthwise { kernel, table }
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
        Ok(Self { kind, taps, in_channels: groups * group_inputs, out_channels })
    }
}

/// Slides the filter over `x`, without flipping it. Padding adds no terms, even where a weight is not finite.
pub fn convolve(filter: &Filter, window: &[Slide], x: &View, z: &ViewMut) -> Result {
    let last = window.len() + 1;
    assert!(x.dims()[last..] == [filter.in_channels] && z.dims()[last..] == [filter.out_channels]);
    assert!(x.dims()[0] == z.dims()[0] && window.iter().map(|slide| slide.size).product::<usize>() == filter.taps);
    if z.is_empty() {
        return Ok(());
    }
    if overlap::may_overlap(x, z.as_input()) {
        return isolating(&[x], |_| true, |x| convolve(filter, window, x[0], z));
    }
    match &filter.kind {
        Kind::Dense { gemm, groups, bias } => {
            dense::run(gemm, groups, bias.as_ref().map(Array::view).as_ref(), window, x, z)
        }
        Kind::Depthwise { kernel, table } => {
            let (table, multiplier) = (table.view(), filter.out_channels / filter.in_channels);
            let dims: Dims = z.dims()[..last].iter().copied().chain([filter.in_channels, multiplier]).collect();
            let outputs = z.reshape(&dims).expect("an axis splits freely");
            (0..multiplier).try_for_each(|index| {
                let weights = table.narrow(0, index..index + 1).with_unit_axes(&table.dims()[1..]);
                let z = outputs.narrow(last + 1, index..index + 1).with_unit_axes(&dims[..=last]);
                channelwise::run(*kernel, Some(&weights), None, window, x, &z)
            })
        }
    }
}
