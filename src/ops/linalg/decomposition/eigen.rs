//! Eigenvalues and eigenvectors.

use super::prelude::*;
use faer::linalg::evd::{ComputeEigenvectors, evd_real, evd_scratch, self_adjoint_evd, self_adjoint_evd_scratch};

const LOWER: Argument = Argument::flag("lower", &[Source::Bool(0)]).or(1.0);

/// In a normalised matrix.
const SAME_EIGENVALUE: f64 = 1e-8;

pub const OPS: &[Op] = &[
    PerMatrix::unary(Order::F, general)
        .op("eig", "The eigenvalues, and in columns the unit eigenvectors. A last axis of 2 holds the real and imaginary parts.")
        .outputs(&[floats("values"), floats("vectors")]),
    PerMatrix::unary(Order::F, symmetric)
        .op("eigh", "The eigenvalues, ascending, and in columns the unit eigenvectors of the symmetric matrix with a's lower or upper triangle.")
        .outputs(&[floats("values"), floats("vectors")])
        .arguments(&[LOWER]),
];

fn symmetric(request: &Request, a: &mut Matrices) -> Result<Routine> {
    let (len, lower) = (a.square()?, request.flag(&LOWER)?);
    a.give(&[len])?;
    a.give(&[len, len])?;
    Ok(Box::new(move |operands, results| {
        let mut a = operands[0].rb_mut();
        for (row, col) in (0..len).flat_map(|col| (0..col).map(move |row| (row, col))) {
            let (to, from) = if lower { ((row, col), (col, row)) } else { ((col, row), (row, col)) };
            a[to] = a[from];
        }
        let Some(scale) = normalise(a.rb_mut()) else { return undefined(results) };
        let (values, vectors) = results.split_at_mut(1);
        diagonalise(a.rb(), values[0].rb_mut(), vectors[0].rb_mut())?;
        multiply(values[0].rb_mut(), scale);
        Ok(())
    }))
}

/// For a symmetric matrix that is normalised.
pub(super) fn diagonalise(a: MatRef<f64>, values: MatMut<f64>, vectors: MatMut<f64>) -> Result {
    let need = self_adjoint_evd_scratch::<f64>(a.nrows(), ComputeEigenvectors::Yes, Par::Seq, Default::default());
    let outcome = with_stack(need, |stack| {
        self_adjoint_evd(a, values.col_mut(0).as_diagonal_mut(), Some(vectors), Par::Seq, stack, Default::default())
    })?;
    outcome.map_err(|_| error!("the eigenvalues of a did not converge"))
}

fn general(_: &Request, a: &mut Matrices) -> Result<Routine> {
    let len = a.square()?;
    a.give(&[len, 2])?;
    a.give(&[len, len, 2])?;
    Ok(Box::new(move |operands, results| {
        let Some(scale) = normalise(operands[0].rb_mut()) else { return undefined(results) };
        let (values, vectors) = results.split_at_mut(1);
        let (real, imaginary) = values[0].rb_mut().two_cols_mut(0, 1);
        let (mut real_parts, mut imaginary_parts) = vectors[0].rb_mut().split_at_col_mut(len);
        let need =
            evd_scratch::<f64>(len, ComputeEigenvectors::No, ComputeEigenvectors::Yes, Par::Seq, Default::default());
        let outcome = with_stack(need, |stack| {
            let (real, imaginary, right) =
                (real.as_diagonal_mut(), imaginary.as_diagonal_mut(), Some(real_parts.rb_mut()));
            evd_real(operands[0].rb(), real, imaginary, None, right, Par::Seq, stack, Default::default())
        })?;
        outcome.map_err(|_| error!("the eigenvalues of a did not converge"))?;

        // A conjugate pair comes as two columns: the real and the imaginary part of its first vector.
        let mut first = 0;
        while first < len {
            let width = if values[0][(first, 1)] != 0.0 && first + 1 < len { 2 } else { 1 };
            let mut parts = real_parts.rb_mut().subcols_mut(first, width);
            let length = parts.rb().norm_l2();
            multiply(parts.rb_mut(), length.recip());
            for row in (0..len).filter(|_| width == 2) {
                let imaginary = parts[(row, 1)];
                parts[(row, 1)] = parts[(row, 0)];
                (imaginary_parts[(row, first)], imaginary_parts[(row, first + 1)]) = (imaginary, -imaginary);
            }
            first += width;
        }
        mend_overflows(values[0].rb(), vectors[0].rb_mut())?;
        multiply(values[0].rb_mut(), scale);
        Ok(())
    }))
}

/// The vector of an eigenvalue that is repeated many times without new directions overflows as faer finds it. It
/// tends to that of an earlier repeat, which takes its place.
fn mend_overflows(values: MatRef<f64>, mut vectors: MatMut<f64>) -> Result {
    let len = values.nrows();
    for col in 0..len {
        if vectors.rb().col(col).norm_l2() + vectors.rb().col(len + col).norm_l2() > 0.5 {
            continue;
        }
        let repeats = |&earlier: &usize| {
            (0..2).all(|part| (values[(earlier, part)] - values[(col, part)]).abs() <= SAME_EIGENVALUE)
        };
        let Some(earlier) = (0..col).find(repeats) else {
            bail!("eigenvector {col} of a overflowed; a is too near a defective matrix")
        };
        for (row, part) in (0..len).flat_map(|row| [(row, 0), (row, len)]) {
            vectors[(row, part + col)] = vectors[(row, part + earlier)];
        }
    }
    Ok(())
}
