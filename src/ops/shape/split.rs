//! Cuts an array into parts.

use super::prelude::*;
use crate::ops::arguments::axes_of;
use crate::ops::operands::{integers, values};
use crate::ops::results::reserve;

const COUNT: Argument = Argument::int("count", &[Source::Int(0)]);
const EVEN_AXIS: Argument = Argument::int("axis", &[Source::Int(1), Source::Input(1)]).or(0.0);
const LEADING_AXIS: Argument = Argument::int("axis", &[Source::Int(1), Source::Input(0)]);
const SIZES: Argument = Argument::ints("sizes", &[Source::Input(1)]);
const SIZES_AXIS: Argument = Argument::int("axis", &[Source::Int(0), Source::Input(2)]).or(0.0);
const UNSTACK_AXIS: Argument = Argument::int("axis", &[Source::Int(0)]);
const AXES: Argument = Argument::ints("axes", &[Source::Int(0)]);
const PARTS: Operand = values("parts").variadic();

pub const OPS: &[Op] = &[
    Op::new(
        "split",
        "x cut along an axis into equal parts. An input that gives the axis may also come first.",
        &Evenly,
    )
    .inputs(&[X, values("axis").optional().decides_shapes()])
    .outputs(&[PARTS])
    .arguments(&[COUNT, EVEN_AXIS])
    .listed(Listing::ints(1)),
    Op::new("split_v", "x cut along an axis into parts of the given sizes. One may be -1, for the rest.", &BySizes)
        .inputs(&[X, integers("sizes").decides_shapes(), integers("axis").optional().decides_shapes()])
        .outputs(&[PARTS.like_first()])
        .arguments(&[SIZES, SIZES_AXIS])
        .listed(Listing::ANY_INTS),
    Op::new("unstack", "The sub-array of x at each position along an axis.", &SubArrays::AlongAxis)
        .synonyms(&["unpack"])
        .inputs(&[X])
        .outputs(&[PARTS.like_first()])
        .arguments(&[UNSTACK_AXIS])
        .listed(Listing::ints(1)),
    Op::new("tear", "Each sub-array of x that spans the axes, in c order of the other axes.", &SubArrays::Spanning)
        .inputs(&[X])
        .outputs(&[PARTS])
        .arguments(&[AXES])
        .listed(Listing::ints(-1)),
];

/// Copies consecutive stretches of an axis into parts that add up to the whole. A scalar counts as a vector.
pub(super) fn cut(whole: &View, axis: usize, parts: &[ViewMut]) -> Result {
    let mut start = 0;
    for part in parts.iter().filter(|part| !part.is_empty()) {
        let end = start + part.dims().get(axis).unwrap_or(&1);
        engine::copy(&whole.narrow(axis, start..end).with_unit_axes(part.dims()), part)?;
        start = end;
    }
    Ok(())
}

struct Evenly;

impl Operator for Evenly {
    /// The input to cut, and the axis.
    type Plan = (usize, usize);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(usize, usize)> {
        let size = |input: usize| (request.input(input).len() != 1, request.input(input).rank());
        let axis_leads = request.input_count() > 1 && request.input(0).len() == 1 && size(0) <= size(1);
        let (input, axis) = if axis_leads { (1, &LEADING_AXIS) } else { (0, &EVEN_AXIS) };
        let (x, count) = (request.input(input), arguments::length("count", request.int(&COUNT)?)?);
        let (axis, mut dims) = (resolve_axis(request.int(axis)?, x.rank())?, Dims::from_slice(x.dims()));
        ensure!(
            count > 0 && dims[axis].is_multiple_of(count),
            "count is {count}; it must divide {}, the length of axis {axis}",
            dims[axis]
        );
        dims[axis] /= count;
        reserve(outputs, count)?;
        outputs.extend((0..count).map(|_| Output::new(x.dtype, dims.clone(), x.order())));
        Ok((input, axis))
    }

    fn run(&self, &(input, axis): &(usize, usize), call: &Call) -> Result {
        cut(&call.inputs[input], axis, call.outputs)
    }
}

struct BySizes;

impl Operator for BySizes {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let x = request.input(0);
        let axis = resolve_axis(request.int(&SIZES_AXIS)?, x.rank())?;
        reserve(outputs, request.input(1).len())?;
        let (sizes, len) = (request.list(&SIZES)?, x.dims()[axis]);

        let open = sizes.iter().position(|&size| size == -1);
        let mut total = 0usize;
        for (part, &size) in sizes.iter().enumerate().filter(|&(part, _)| Some(part) != open) {
            ensure!(size >= 0, "size {part} is {size}; a size must not be negative, apart from one -1");
            total = total.saturating_add(size as usize);
        }
        ensure!(
            total == len || total < len && open.is_some(),
            "the sizes add up to {total}; they must add up to {len}, the length of axis {axis}"
        );
        outputs.extend(sizes.iter().map(|&size| {
            let mut dims = Dims::from_slice(x.dims());
            dims[axis] = size.try_into().unwrap_or(len - total);
            Output::new(x.dtype, dims, x.order())
        }));
        Ok(axis)
    }

    fn run(&self, &axis: &usize, call: &Call) -> Result {
        cut(&call.inputs[0], axis, call.outputs)
    }
}

enum SubArrays {
    AlongAxis,
    Spanning,
}

impl Operator for SubArrays {
    /// The axes that number the parts.
    type Plan = Axes;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Axes> {
        let x = request.input(0);
        let numbering = match self {
            Self::AlongAxis => Axes::one(resolve_axis(request.int(&UNSTACK_AXIS)?, x.rank())?),
            Self::Spanning => axes_of(request, &AXES)?.others(x.rank()),
        };
        let (count, dims) = (numbering.len_in(x.dims()), numbering.others(x.rank()).select(x.dims()));
        reserve(outputs, count)?;
        outputs.extend((0..count).map(|_| Output::new(x.dtype, dims.clone(), x.order())));
        Ok(numbering)
    }

    fn run(&self, numbering: &Axes, call: &Call) -> Result {
        call.outputs.iter().enumerate().try_for_each(|(number, part)| {
            let (mut view, mut rest) = (call.inputs[0].clone(), number);
            for axis in numbering.iter().rev() {
                let len = view.dims()[axis];
                (view, rest) = (view.index(axis, rest % len), rest / len);
            }
            engine::copy(&view, part)
        })
    }
}
