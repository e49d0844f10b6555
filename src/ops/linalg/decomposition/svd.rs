//! The singular value decomposition, and least squares by way of it.

use super::prelude::*;
use faer::linalg::svd::{ComputeSvdVectors, svd, svd_scratch};

const FULL_MATRICES: Argument = Argument::flag("full_matrices", &[Source::Bool(0), Source::Int(0)]);
const COMPUTE_UV: Argument = Argument::flag("compute_uv", &[Source::Bool(1), Source::Int(1)]);
/// libnd4j's size at which to change algorithm.
const SWITCH_SIZE: Argument = Argument::int("switch_size", &[Source::Int(2)]).or(16.0);
const L2_REGULARIZER: Argument = Argument::float("l2_regularizer", &[Source::Float(0)]).or(0.0);
const FAST: Argument = Argument::flag("fast", &[Source::Bool(0)]).or(1.0);

const LEAST_SQUARES: Op = PerMatrix::binary(Order::F, least_squares)
    .op("lstsq", "The shortest x that minimises |a @ x - b|^2 + l2_regularizer * |x|^2. The regularizer counts only if fast is set.")
    .arguments(&[L2_REGULARIZER, FAST]);

pub const OPS: &[Op] = &[
    PerMatrix::unary(Order::F, decompose)
        .op("svd", "The singular values s, descending, and if asked u and v, for which u @ diag(s) @ v.T = a. switch_size is ignored.")
        .outputs(&[floats("s"), floats("u").optional(), floats("v").optional()])
        .arguments(&[FULL_MATRICES, COMPUTE_UV, SWITCH_SIZE])
        .listed(Listing { ints: 3, ..Listing::PLAIN }),
    LEAST_SQUARES.synonyms(&["MatrixSolveLs"]),
    PerMatrix::binary(Order::F, least_squares).op("solve_ls", "The same as lstsq.").arguments(LEAST_SQUARES.arguments),
];

fn decompose(request: &Request, a: &mut Matrices) -> Result<Routine> {
    let (steps, is_full) = (a.rows.min(a.cols), request.flag(&FULL_MATRICES)?);
    a.give(&[steps])?;
    if request.flag(&COMPUTE_UV)? {
        [a.rows, a.cols].into_iter().try_for_each(|len| a.give(&[len, if is_full { len } else { steps }]))?;
    }
    Ok(Box::new(|operands, results| factor(operands[0].rb_mut(), results)))
}

/// The results are s, and perhaps u and v.
fn factor(mut a: MatMut<f64>, results: &mut [MatMut<f64>]) -> Result {
    let Some(scale) = normalise(a.rb_mut()) else { return undefined(results) };
    let (s, u, v) = match results {
        [s, u, v] => (s, Some(u.rb_mut()), Some(v.rb_mut())),
        _ => (&mut results[0], None, None),
    };
    if s.nrows() == 0 {
        [u, v].into_iter().flatten().for_each(|vectors| vectors.diagonal_mut().fill(1.0));
        return Ok(());
    }
    let [of_u, of_v] = [&u, &v].map(|vectors| match vectors {
        Some(vectors) if vectors.ncols() == s.nrows() => ComputeSvdVectors::Thin,
        Some(_) => ComputeSvdVectors::Full,
        None => ComputeSvdVectors::No,
    });
    let outcome =
        with_stack(svd_scratch::<f64>(a.nrows(), a.ncols(), of_u, of_v, Par::Seq, Default::default()), |stack| {
            svd(a.rb(), s.rb_mut().col_mut(0).as_diagonal_mut(), u, v, Par::Seq, stack, Default::default())
        })?;
    multiply(s.rb_mut(), scale);
    outcome.map_err(|_| error!("the singular values of a did not converge"))
}

fn least_squares(request: &Request, a: &mut Matrices) -> Result<Routine> {
    a.give_solution()?;
    let damping = if request.flag(&FAST)? { request.float(&L2_REGULARIZER)? } else { 0.0 };
    ensure!(damping >= 0.0, "l2_regularizer is {damping}; it must be at least 0");
    let (rows, cols, steps) = (a.rows, a.cols, a.rows.min(a.cols));
    Ok(Box::new(move |operands, results| {
        let (mut s, mut u, mut v) =
            (Matrix::zeros(steps, 1)?, Matrix::zeros(rows, steps)?, Matrix::zeros(cols, steps)?);
        factor(operands[0].rb_mut(), &mut [s.view_mut(), u.view_mut(), v.view_mut()])?;
        let noise = s.items.first().map_or(0.0, |largest| largest * f64::EPSILON * rows.max(cols) as f64);
        let mut parts = Matrix::zeros(steps, operands[1].ncols())?;
        product(parts.view_mut(), u.view().transpose(), operands[1].rb())?;
        for (step, &value) in s.items.iter().enumerate() {
            multiply(
                parts.view_mut().subrows_mut(step, 1),
                if value <= noise { 0.0 } else { (value + damping / value).recip() },
            );
        }
        product(results[0].rb_mut(), v.view(), parts.view())
    }))
}
