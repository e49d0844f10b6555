//! The LU decomposition, and the determinants, inverses and solutions that come from it.

use super::halving;
use super::prelude::*;
use crate::array::{DType, DTypes, try_vec};
use crate::engine::filled;
use crate::kernels::elimination::Padded;
use crate::ops::custom::Operand;
use faer::linalg::triangular_solve::{solve_unit_lower_triangular_in_place, solve_upper_triangular_in_place};

/// Up to this size, blocking costs more than it saves.
const SMALL: usize = 64;

const INDEX_DTYPE: Argument = Argument::dtype("dtype", &[Source::Int(0)]).or(DType::I32.code() as f64);
const ADJOINT: Argument = Argument::flag("adjoint", &[Source::Input(2), Source::Bool(0)]);

pub const OPS: &[Op] = &[
    PerMatrix::unary(Order::C, decompose)
        .op("lu", "L below the diagonal and U from it up, where L has a unit diagonal and row i of L @ U is row permutation[i] of a.")
        .outputs(&[floats("factors"), Operand::new("permutation", DTypes::INDICES)])
        .arguments(&[INDEX_DTYPE]),
    PerMatrix::unary(Order::C, |_, a| determinant(a, |(fraction, exponent)| libm::ldexp(fraction, exponent)))
        .op("matrix_determinant", "The determinant of each matrix."),
    PerMatrix::unary(Order::C, |_, a| determinant(a, log_magnitude))
        .op("log_matrix_determinant", "The logarithm of the magnitude of each determinant."),
    PerMatrix::unary(Order::C, signed_logarithm)
        .op("slogdet", "The sign of each determinant, and the logarithm of its magnitude: 0 and -infinity if it is 0.")
        .outputs(&[floats("sign"), floats("logarithm")]),
    PerMatrix::unary(Order::C, invert).op("matrix_inverse", "The inverse of each matrix. A singular one is refused.").listed(Listing::IN_PLACE),
    PerMatrix::binary(Order::C, solve)
        .op("solve", "The x for which a @ x = b, with a transposed if adjoint. A singular a is refused.")
        .inputs(&[A, B, values("adjoint").optional()])
        .arguments(&[ADJOINT]),
];

fn decompose(request: &Request, a: &mut Matrices) -> Result<Routine> {
    a.give(&[a.rows, a.cols])?;
    a.dtype = request.dtype(&INDEX_DTYPE)?;
    DTypes::INDICES.check("the permutation", a.dtype)?;
    a.give(&[a.rows])?;
    Ok(Box::new(|operands, results| {
        let lu = Lu::of(operands[0].rb())?;
        results[0].copy_from(view(&lu.factors));
        lu.order.iter().enumerate().for_each(|(row, &source)| results[1][(row, 0)] = source as f64);
        Ok(())
    }))
}

fn determinant(a: &mut Matrices, finish: fn((f64, i32)) -> f64) -> Result<Routine> {
    a.square()?;
    a.give(&[])?;
    Ok(Box::new(move |operands, results| {
        results[0][(0, 0)] = finish(Lu::of(operands[0].rb())?.determinant());
        Ok(())
    }))
}

fn log_magnitude((fraction, exponent): (f64, i32)) -> f64 {
    fraction.abs().ln() + f64::from(exponent) * std::f64::consts::LN_2
}

fn signed_logarithm(_: &Request, a: &mut Matrices) -> Result<Routine> {
    a.square()?;
    a.give(&[])?;
    a.give(&[])?;
    Ok(Box::new(|operands, results| {
        let determinant @ (fraction, _) = Lu::of(operands[0].rb())?.determinant();
        results[0][(0, 0)] = if fraction == 0.0 { 0.0 } else { fraction.signum() };
        results[1][(0, 0)] = log_magnitude(determinant);
        Ok(())
    }))
}

fn invert(_: &Request, a: &mut Matrices) -> Result<Routine> {
    a.give(&[a.square()?; 2])?;
    Ok(Box::new(|operands, results| {
        Lu::of(operands[0].rb())?.solve(|row, col| f64::from(row == col), results[0].rb_mut())
    }))
}

fn solve(request: &Request, a: &mut Matrices) -> Result<Routine> {
    a.square()?;
    a.dtype = request.input(1).dtype.or_float();
    a.give_solution()?;
    let adjoint = request.flag(&ADJOINT)?;
    Ok(Box::new(move |operands, results| {
        let (a, b) = (operands[0].rb(), operands[1].rb());
        Lu::of(if adjoint { a.transpose() } else { a })?.solve(|row, col| b[(row, col)], results[0].rb_mut())
    }))
}

fn view(matrix: &Padded) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(matrix.items(), matrix.rows, matrix.stride()).subcols(0, matrix.cols)
}

fn view_mut(matrix: &mut Padded) -> MatMut<'_, f64> {
    let (rows, cols, stride) = (matrix.rows, matrix.cols, matrix.stride());
    MatMut::from_row_major_slice_mut(matrix.items_mut(), rows, stride).subcols_mut(0, cols)
}

struct Lu {
    factors: Padded,
    /// The row of the matrix that each row of the factors' product is.
    order: Vec<usize>,
}

impl Lu {
    fn of(a: MatRef<f64>) -> Result<Self> {
        let (rows, cols) = a.shape();
        let (mut factors, mut order) = (Padded::zeros(rows, cols)?, try_vec(rows)?);
        order.extend(0..rows);
        view_mut(&mut factors).copy_from(a);
        if rows.min(cols) > SMALL {
            halving::factor(&mut factors, &mut order, 0..cols)?;
        } else {
            factors.factor(&mut order, 0..cols);
        }
        Ok(Self { factors, order })
    }

    /// As a fraction and a power of two, since the product of the pivots may overflow on its way.
    fn determinant(mut self) -> (f64, i32) {
        let (mut fraction, mut exponent) = (1.0, 0i32);
        for row in 0..self.order.len() {
            while self.order[row] != row {
                let source = self.order[row];
                self.order.swap(row, source);
                fraction = -fraction;
            }
            let (pivot, power) = libm::frexp(view(&self.factors)[(row, row)]);
            let (product, carried) = libm::frexp(fraction * pivot);
            (fraction, exponent) = (product, exponent.saturating_add(power + carried));
        }
        (fraction + 0.0, exponent)
    }

    /// Refuses a pivot that is no larger than the rounding error of the terms that made it.
    fn check_rank(&self) -> Result {
        let (items, len, stride) = (self.factors.items(), self.factors.rows, self.factors.stride());
        let mut upper_sums = filled(0.0, len)?;
        for (step, row) in items.chunks(stride).enumerate() {
            let is_within = |terms: f64| row[step].abs() < len as f64 * f64::EPSILON * terms;
            let terms =
                row[..step].iter().enumerate().map(|(earlier, lower)| (lower * items[earlier * stride + step]).abs());
            // No element of L is above 1, so the column's sum mostly spares the slow walk down it.
            let is_lost = row[step] == 0.0 || is_within(upper_sums[step]) && is_within(terms.sum());
            upper_sums[step..].iter_mut().zip(&row[step..]).for_each(|(sum, upper)| *sum += upper.abs());
            ensure!(!is_lost, "a is singular: column {step} depends on those before it");
        }
        Ok(())
    }

    fn solve(&self, side: impl Fn(usize, usize) -> f64, mut x: MatMut<f64>) -> Result {
        self.check_rank()?;
        let (len, count) = x.shape();
        let mut sides = Padded::zeros(len, count)?;
        let stride = sides.stride();
        for (row, &source) in sides.items_mut().chunks_mut(stride).zip(&self.order) {
            row[..count].iter_mut().enumerate().for_each(|(col, item)| *item = side(source, col));
        }
        if len <= SMALL {
            self.factors.substitute(&mut sides);
        }
        x.copy_from(view(&sides));
        if len > SMALL {
            reserve_panels()?;
            solve_unit_lower_triangular_in_place(view(&self.factors), x.rb_mut(), Par::Seq);
            solve_upper_triangular_in_place(view(&self.factors), x, Par::Seq);
        }
        Ok(())
    }
}
