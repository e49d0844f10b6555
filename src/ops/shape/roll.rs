//! Shifts elements round in a circle.

use super::prelude::*;
use smallvec::smallvec;

const SHIFT: Argument = Argument::int("shift", &[Source::Input(1), Source::Int(0)]);
const AXES: Argument = Argument::ints("axes", &[Source::Input(2), Source::Int(1)]);

pub const OPS: &[Op] = &[Op::new(
    "roll",
    "x shifted cyclically along the axes, by one shift or an input with one for each; without axes, in c order.",
    &Roll,
)
.inputs(&[X, shaping("shift").optional(), shaping("axes").optional()])
.outputs(LIKE_X)
.arguments(&[SHIFT, AXES])
.listed(Listing::IN_PLACE)];

struct Roll;

/// The dimensions that x is rolled under, and how far along each.
struct Plan {
    dims: Dims,
    shifts: Dims,
}

impl Operator for Roll {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (x, listed) = (request.input(0), request.axis_list(&AXES)?);
        let given = match request.input_count() {
            1 => smallvec![request.int(&SHIFT)?],
            _ => arguments::input_list(request, 1, "shift")?,
        };
        let (dims, axes): (Dims, &[i64]) =
            if listed.is_empty() { (smallvec![x.len()], &[0]) } else { (x.dims().into(), &listed) };
        ensure!(
            given.len() == 1 || given.len() == axes.len(),
            "the shifts are {given:?} and the axes {listed:?}; there must be one shift, or one for each axis"
        );
        let mut shifts: Dims = smallvec![0; dims.len()];
        for (&axis, shift) in axes.iter().zip(given.iter().cycle()) {
            let axis = resolve_axis(axis, dims.len())?;
            let len = dims[axis].max(1);
            shifts[axis] = (shifts[axis] + shift.rem_euclid(len as i64) as usize) % len;
        }
        outputs.push(like_x(request));
        Ok(Plan { dims, shifts })
    }

    fn run(&self, Plan { dims, shifts }: &Plan, call: &Call) -> Result {
        engine::read_as(&call.inputs[0], dims, |x| engine::write_as(&call.outputs[0], dims, |z| roll(x, shifts, z)))
    }
}

/// Swaps the two stretches of the last axis that has a shift, rolling each along the axes before it.
fn roll(x: &View, shifts: &[usize], z: &ViewMut) -> Result {
    let Some(axis) = shifts.iter().rposition(|&shift| shift > 0) else { return engine::copy(x, z) };
    let (len, shift) = (x.dims()[axis], shifts[axis]);
    roll(&x.narrow(axis, len - shift..len), &shifts[..axis], &z.narrow(axis, 0..shift))?;
    roll(&x.narrow(axis, 0..len - shift), &shifts[..axis], &z.narrow(axis, shift..len))
}
