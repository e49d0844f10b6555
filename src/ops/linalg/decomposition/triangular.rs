//! Equations whose matrix is a triangle.

use super::prelude::*;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};

const LOWER: Argument = Argument::flag("lower", &[Source::Input(2), Source::Bool(0)]).or(1.0);
const ADJOINT: Argument = Argument::flag("adjoint", &[Source::Input(3), Source::Bool(1)]);

pub const OPS: &[Op] = &[PerMatrix::binary(Order::F, solve)
    .op("triangular_solve", "The x for which t @ x = b, where t is a's lower or upper triangle, transposed if adjoint. A singular t is refused.")
    .inputs(&[A, B, values("lower").optional(), values("adjoint").optional()])
    .arguments(&[LOWER, ADJOINT])];

fn solve(request: &Request, a: &mut Matrices) -> Result<Routine> {
    a.square()?;
    a.dtype = request.input(1).dtype.or_float();
    a.give_solution()?;
    let (lower, adjoint) = (request.flag(&LOWER)?, request.flag(&ADJOINT)?);
    Ok(Box::new(move |operands, results| {
        let (a, mut x) = (if adjoint { operands[0].rb().transpose() } else { operands[0].rb() }, results[0].rb_mut());
        if let Some(step) = (0..a.nrows()).find(|&step| a[(step, step)] == 0.0) {
            bail!("a is singular: element {step} of its diagonal is 0");
        }
        reserve_panels()?;
        x.copy_from(operands[1].rb());
        match lower != adjoint {
            true => solve_lower_triangular_in_place(a, x, Par::Seq),
            false => solve_upper_triangular_in_place(a, x, Par::Seq),
        }
        Ok(())
    }))
}
