//! The QR decomposition.

use super::prelude::*;
use faer::Conj;
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor::{qr_in_place, qr_in_place_scratch, recommended_block_size};

const FULL_MATRICES: Argument = Argument::flag("full_matrices", &[Source::Bool(0)]);

pub const OPS: &[Op] = &[PerMatrix::unary(Order::F, decompose)
    .op(
        "qr",
        "q with orthonormal columns and upper triangular r, for which q @ r = a. With full matrices, q is square.",
    )
    .outputs(&[floats("q"), floats("r")])
    .arguments(&[FULL_MATRICES])];

fn decompose(request: &Request, a: &mut Matrices) -> Result<Routine> {
    let (rows, cols, steps) = (a.rows, a.cols, a.rows.min(a.cols));
    let inner = if request.flag(&FULL_MATRICES)? { rows } else { steps };
    a.give(&[rows, inner])?;
    a.give(&[inner, cols])?;
    Ok(Box::new(move |operands, results| {
        let mut a = operands[0].rb_mut();
        let Some(scale) = normalise(a.rb_mut()) else { return undefined(results) };
        results[0].rb_mut().diagonal_mut().fill(1.0);
        if steps == 0 {
            return Ok(());
        }
        let block = recommended_block_size::<f64>(rows, cols);
        let mut factors = Matrix::zeros(block, steps)?;
        let need = qr_in_place_scratch::<f64>(rows, cols, block, Par::Seq, Default::default());
        with_stack(need.or(reflect_scratch::<f64>(rows, block, inner)), |stack| {
            qr_in_place(a.rb_mut(), factors.view_mut(), Par::Seq, stack, Default::default());
            results[1].rb_mut().subrows_mut(0, steps).copy_from_triangular_upper(a.rb().subrows(0, steps));
            // Taken last to first, a block finds the columns before it still those of the identity, and leaves them so.
            for start in (0..steps).step_by(block).rev() {
                let len = block.min(steps - start);
                let (basis, factor) =
                    (a.rb().get(start.., start..start + len), factors.view().get(..len, start..start + len));
                reflect(basis, factor, Conj::No, results[0].rb_mut().get_mut(start.., start..), Par::Seq, stack);
            }
        })?;
        multiply(results[1].rb_mut(), scale);
        Ok(())
    }))
}
