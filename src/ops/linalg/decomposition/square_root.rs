//! The principal square root of a matrix.
//!
//! A symmetric matrix goes through its eigenvectors. Any other may have too few, and goes through a complex Schur
//! form, which faer keeps to itself.

use super::eigen::diagonalise;
use super::prelude::*;
use crate::engine::filled;
use faer::c64;
use std::ops::Range;

/// How far from the matrix the square of its root may be. This lets float32 rounding push an eigenvalue below zero.
const TOLERANCE: f64 = 1e-6;
const SWEEPS_PER_EIGENVALUE: usize = 100;
const ZERO: c64 = c64::new(0.0, 0.0);

pub const OPS: &[Op] = &[PerMatrix::unary(Order::F, root)
    .op("sqrtm", "The principal z for which z @ z = a. A matrix without a real one is refused.")];

fn root(_: &Request, a: &mut Matrices) -> Result<Routine> {
    let len = a.square()?;
    a.give(&[len, len])?;
    Ok(Box::new(move |operands, results| {
        let Some(scale) = normalise(operands[0].rb_mut()) else { return undefined(results) };
        let (a, mut root) = (operands[0].rb(), results[0].rb_mut());
        match (0..len).all(|col| (0..col).all(|row| a[(row, col)] == a[(col, row)])) {
            true => symmetric_root(a, root.rb_mut())?,
            false => Schur::of(a)?.root(root.rb_mut())?,
        }
        let mut square = Matrix::zeros(len, len)?;
        product(square.view_mut(), root.rb(), root.rb())?;
        square.items.iter_mut().enumerate().for_each(|(index, item)| *item -= a[(index % len, index / len)]);
        ensure!(
            square.view().norm_l2() <= TOLERANCE * a.norm_l2(),
            "a has no real principal square root; it has a negative eigenvalue, or too few eigenvectors for 0"
        );
        multiply(root, scale.sqrt());
        Ok(())
    }))
}

fn symmetric_root(a: MatRef<f64>, root: MatMut<f64>) -> Result {
    let (mut values, mut vectors) = (Matrix::zeros(a.nrows(), 1)?, Matrix::zeros(a.nrows(), a.nrows())?);
    diagonalise(a, values.view_mut(), vectors.view_mut())?;
    for (col, value) in values.items.iter().enumerate() {
        multiply(vectors.view_mut().subcols_mut(col, 1), value.max(0.0).sqrt().sqrt());
    }
    product(root, vectors.view(), vectors.view().transpose())
}

/// `a = q·t·qᴴ`, both by columns.
struct Schur {
    len: usize,
    t: Vec<c64>,
    q: Vec<c64>,
}

impl Schur {
    /// With `t` triangular, by shifted QR sweeps over a Hessenberg form.
    fn of(a: MatRef<f64>) -> Result<Self> {
        let len = a.nrows();
        let mut schur = Self { len, t: filled(ZERO, len * len)?, q: filled(ZERO, len * len)? };
        schur.t.iter_mut().enumerate().for_each(|(index, item)| item.re = a[(index % len, index / len)]);
        schur.q.iter_mut().step_by(len + 1).for_each(|item| item.re = 1.0);
        for (row, col) in (0..len).flat_map(|col| (col + 1..len - 1).rev().map(move |row| (row, col))) {
            schur.rotate(row, schur.at(row, col), schur.at(row + 1, col), col..len);
        }

        let negligible = f64::EPSILON * a.norm_l2();
        for last in (1..len).rev() {
            for sweep in 1.. {
                let first = (1..=last).rev().find(|&row| size(schur.at(row, row - 1)) <= negligible).unwrap_or(0);
                if first == last {
                    break;
                }
                ensure!(sweep <= SWEEPS_PER_EIGENVALUE, "the eigenvalues of a did not converge");
                let shift = schur.shift(last, sweep);
                schur.rotate(first, schur.at(first, first) - shift, schur.at(first + 1, first), first..first + 3);
                for row in first + 1..last {
                    schur.rotate(row, schur.at(row, row - 1), schur.at(row + 1, row - 1), row - 1..row + 3);
                }
            }
        }
        Ok(schur)
    }

    fn at(&self, row: usize, col: usize) -> c64 {
        self.t[col * self.len + row]
    }

    /// The eigenvalue of the last 2×2 block that is nearer its corner, or now and then a value that breaks a cycle.
    fn shift(&self, last: usize, sweep: usize) -> c64 {
        let (corner, below) = (self.at(last, last), self.at(last, last - 1));
        if sweep.is_multiple_of(10) {
            return corner + c64::new(0.75, 0.25) * size(below);
        }
        let half_gap = (self.at(last - 1, last - 1) - corner) / 2.0;
        let spread = sqrt(half_gap * half_gap + below * self.at(last - 1, last));
        corner + if size(half_gap + spread) < size(half_gap - spread) { half_gap + spread } else { half_gap - spread }
    }

    /// Mixes `row` and the next, and the same two columns, by the rotation that takes `(x, y)` to `(r, 0)`.
    /// The rows are zero before column `reach.start`, and the columns from row `reach.end`.
    fn rotate(&mut self, row: usize, x: c64, y: c64, reach: Range<usize>) {
        if y == ZERO {
            return;
        }
        let (len, length) = (self.len, libm::hypot(size(x), size(y)));
        let (cos, sin) = (x / length, y / length);
        for col in self.t.chunks_exact_mut(len).skip(reach.start) {
            (col[row], col[row + 1]) =
                (cos.conj() * col[row] + sin.conj() * col[row + 1], cos * col[row + 1] - sin * col[row]);
        }
        for (matrix, height) in [(&mut self.t, reach.end.min(len)), (&mut self.q, len)] {
            let (left, right) = matrix[row * len..].split_at_mut(len);
            for (left, right) in left[..height].iter_mut().zip(right) {
                (*left, *right) = (*left * cos + *right * sin, *right * cos.conj() - *left * sin.conj());
            }
        }
    }

    /// The real part of the root, by Björck and Hammarling's recurrence on the triangle.
    fn root(self, mut root: MatMut<f64>) -> Result {
        let Self { len, mut t, q } = self;
        let mut mixed = filled(ZERO, len)?;
        for col in 0..len {
            let (done, own) = t.split_at_mut(col * len);
            own[col] = sqrt(own[col]);
            for (row, earlier) in done.chunks_exact(len).enumerate().rev() {
                let sum = earlier[row] + own[col];
                let entry = if sum == ZERO { ZERO } else { own[row] / sum };
                own[row] = entry;
                own[..row].iter_mut().zip(earlier).for_each(|(own, earlier)| *own -= earlier * entry);
            }
            mixed.fill(ZERO);
            for (entry, vector) in own[..=col].iter().zip(q.chunks_exact(len)) {
                mixed.iter_mut().zip(vector).for_each(|(mixed, item)| *mixed += item * entry);
            }
            for (target, weight) in root.rb_mut().col_iter_mut().zip(&q[col * len..]) {
                target.iter_mut().zip(&mixed).for_each(|(target, mixed)| *target += (mixed * weight.conj()).re);
            }
        }
        Ok(())
    }
}

fn size(number: c64) -> f64 {
    libm::hypot(number.re, number.im)
}

/// The root whose real part is not negative.
fn sqrt(number: c64) -> c64 {
    let larger = ((size(number) + number.re.abs()) / 2.0).sqrt();
    let smaller = if larger == 0.0 { 0.0 } else { number.im / (2.0 * larger) };
    if number.re >= 0.0 { c64::new(larger, smaller) } else { c64::new(smaller.abs(), larger.copysign(number.im)) }
}
