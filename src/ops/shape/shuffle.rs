//! Interleaving groups of channels.

use super::prelude::*;

const GROUPS: Argument = Argument::int("groups", &[Source::Int(0)]);
const AXIS: Argument = Argument::int("axis", &[Source::Int(1)]).or(1.0);

pub const OPS: &[Op] =
    &[Op::new("channel_shuffle", "Cuts an axis into equal groups, and takes an element from each in turn.", &Shuffle)
        .inputs(&[X])
        .outputs(LIKE_X)
        .arguments(&[GROUPS, AXIS])
        .overlap_safe()];

struct Shuffle;

impl Operator for Shuffle {
    type Plan = (usize, usize);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (x, groups) = (request.input(0), arguments::bounded(request, &GROUPS, 1..=1 << 56)?);
        let axis = resolve_axis(request.int(&AXIS)?, x.rank())?;
        let len = x.dims()[axis];
        ensure!(len.is_multiple_of(groups), "axis {axis} has length {len}; the {groups} groups must share it equally");
        outputs.push(like_x(request));
        Ok((axis, groups))
    }

    fn run(&self, &(axis, groups): &Self::Plan, call: &Call) -> Result {
        let x = &call.inputs[0];
        let (before, each) = (x.dims()[..axis].iter().product(), x.dims()[axis] / groups);
        let after = x.dims()[axis + 1..].iter().product();
        engine::read_as(x, &[before, groups, each, after], |x| {
            engine::write_as(&call.outputs[0], &[before, each, groups, after], |z| engine::copy(&x.swap_axes(1, 2), z))
        })
    }
}
