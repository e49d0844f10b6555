//! The Cholesky decomposition.

use super::prelude::*;
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};

pub const OPS: &[Op] = &[
    PerMatrix::unary(Order::F, decompose)
        .op("cholesky", "The lower triangular L for which L @ L.T = a. a must be positive definite; only its lower triangle is read.")
        .listed(Listing::IN_PLACE),
    PerMatrix::unary(Order::F, log_determinant)
        .op("logdet", "The logarithm of the determinant. a must be positive definite; only its lower triangle is read."),
];

fn decompose(_: &Request, a: &mut Matrices) -> Result<Routine> {
    a.give(&[a.square()?; 2])?;
    Ok(Box::new(|operands, results| {
        factor(operands[0].rb_mut())?;
        results[0].copy_from_triangular_lower(operands[0].rb());
        Ok(())
    }))
}

fn log_determinant(_: &Request, a: &mut Matrices) -> Result<Routine> {
    let len = a.square()?;
    a.give(&[])?;
    Ok(Box::new(move |operands, results| {
        factor(operands[0].rb_mut())?;
        results[0][(0, 0)] = (0..len).fold(0.0, |sum, step| sum + 2.0 * operands[0][(step, step)].ln());
        Ok(())
    }))
}

fn factor(a: MatMut<f64>) -> Result {
    let outcome = with_stack(cholesky_in_place_scratch::<f64>(a.nrows(), Par::Seq, Default::default()), |stack| {
        cholesky_in_place(a, Default::default(), Par::Seq, stack, Default::default())
    })?;
    outcome.map(drop).map_err(|LltError::NonPositivePivot { index }| {
        error!("a is not positive definite: pivot {index} is not a positive number")
    })
}
