//! Cuts an array into parts along an axis.

use crate::array::{Axes, DTypes, Dims, resolve_axis};
use crate::engine;
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};

/// No call can pass more outputs than this.
const MAX_PARTS: usize = 1 << 20;

const SIZES: Argument = Argument::ints("sizes", &[Source::Input(1)]);
const SPLIT_AXIS: Argument = Argument::int("axis", &[Source::Int(0), Source::Input(2)]).or(0.0);
const UNSTACK_AXIS: Argument = Argument::int("axis", &[Source::Int(0)]);
const X: Operand = Operand::new("x", DTypes::VALUES);
const PARTS: &[Operand] = &[Operand::new("parts", DTypes::VALUES).like_first().variadic()];

pub const OPS: &[Op] = &[
    Op::new("split_v", "x cut along an axis into parts of the given sizes. One may be -1, for the rest.", &Split)
        .inputs(&[
            X,
            Operand::new("sizes", DTypes::INTEGERS).decides_shapes(),
            Operand::new("axis", DTypes::INTEGERS).optional().decides_shapes(),
        ])
        .outputs(PARTS)
        .arguments(&[SIZES, SPLIT_AXIS])
        .listed(Listing::ANY_INTS),
    Op::new("unstack", "The sub-array of x at each position along an axis.", &Unstack)
        .synonyms(&["unpack"])
        .inputs(&[X])
        .outputs(PARTS)
        .arguments(&[UNSTACK_AXIS])
        .listed(Listing { ints: 1, ..Listing::PLAIN }),
];

fn reserve(outputs: &mut Outputs, count: usize) -> Result {
    ensure!(count <= MAX_PARTS, "there would be {count} parts; the limit is {MAX_PARTS}");
    outputs.try_reserve(count).map_err(|_| error!("cannot allocate the shapes of {count} parts"))
}

struct Split;

impl Operator for Split {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let x = request.input(0);
        let axis = resolve_axis(request.int(&SPLIT_AXIS)?, x.rank())?;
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
        let mut start = 0;
        for part in call.outputs {
            let end = start + part.dims()[axis];
            engine::copy(&call.inputs[0].narrow(axis, start..end), part)?;
            start = end;
        }
        Ok(())
    }
}

struct Unstack;

impl Operator for Unstack {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let x = request.input(0);
        let axis = resolve_axis(request.int(&UNSTACK_AXIS)?, x.rank())?;
        let (count, dims) = (x.dims()[axis], Axes::one(axis).others(x.rank()).select(x.dims()));
        reserve(outputs, count)?;
        outputs.extend((0..count).map(|_| Output::new(x.dtype, dims.clone(), x.order())));
        Ok(axis)
    }

    fn run(&self, &axis: &usize, call: &Call) -> Result {
        let mut parts = call.outputs.iter().enumerate();
        parts.try_for_each(|(position, part)| engine::copy(&call.inputs[0].index(axis, position), part))
    }
}
