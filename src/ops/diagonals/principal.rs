//! The main diagonal.

use super::matrix_dims;
use crate::ops::operands::values;
use crate::ops::shape::prelude::*;

pub const OPS: &[Op] = &[
    Op::new(
        "diag",
        "Zeros of x's shape twice over, with x where both halves of the index agree. A scalar, row or column counts \
         as a vector.",
        &Embed(Pairing::Halves),
    )
    .synonyms(&["MatrixDiag"])
    .inputs(&[X])
    .outputs(LIKE_X),
    Op::new("diag_part", "The elements of x at which both halves of the index agree.", &Viewing(Pairing::Halves))
        .synonyms(&["DiagPart"])
        .inputs(&[X])
        .outputs(VIEW_OF_X)
        .overlap_safe(),
    Op::new("matrix_diag", "A diagonal matrix for each vector along the last axis.", &Embed(Pairing::LastTwo))
        .inputs(&[X])
        .outputs(LIKE_X),
    Op::new("matrix_diag_part", "The main diagonal of each matrix in the last two axes.", &Viewing(Pairing::LastTwo))
        .inputs(&[X])
        .outputs(VIEW_OF_X)
        .overlap_safe(),
    Op::new("matrix_set_diag", "x with new main diagonals for the matrices in its last two axes.", &Replace)
        .synonyms(&["MatrixSetDiag"])
        .inputs(&[X, values("diagonals")])
        .outputs(LIKE_X),
];

/// Which axes must agree on a diagonal.
enum Pairing {
    Halves,
    LastTwo,
}

impl Pairing {
    fn diagonal<'a, A: Clone>(&self, whole: &View<'a, A>) -> View<'a, A> {
        let rank = whole.rank();
        match self {
            Self::Halves => (0..rank / 2).fold(whole.clone(), |view, axis| view.diagonal(axis, rank / 2)),
            Self::LastTwo => whole.diagonal(rank - 2, rank - 1),
        }
    }

    fn diagonal_dims(&self, request: &Request) -> Result<Dims> {
        let x = request.input(0);
        if let Self::LastTwo = self {
            let [rows, columns] = matrix_dims(x)?;
            return Ok(x.dims()[..x.rank() - 2].iter().copied().chain([rows.min(columns)]).collect());
        }
        let (front, back) = x.dims().split_at(x.rank() / 2);
        ensure!(front == back && x.rank() > 0, "x has shape {:?}; it must be one shape twice over", x.dims());
        Ok(front.into())
    }
}

impl Viewer for Pairing {
    type Plan = ();

    fn plan(&self, request: &Request) -> Result<((), Output)> {
        let x = request.input(0);
        Ok(((), Output::new(x.dtype, self.diagonal_dims(request)?, x.order())))
    }

    fn view<'a>(&self, (): &(), x: &View<'a>) -> View<'a> {
        self.diagonal(x)
    }
}

struct Embed(Pairing);

impl Operator for Embed {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let x = request.input(0);
        let dims = match (&self.0, x.dims()) {
            (Pairing::Halves, [] | [1, _] | [_, 1]) => vec![x.len(); 2],
            (Pairing::Halves, dims) => dims.repeat(2),
            (Pairing::LastTwo, []) => bail!("x has rank 0; it must have at least 1 axis"),
            (Pairing::LastTwo, dims @ [.., len]) => [dims, &[*len]].concat(),
        };
        outputs.push(checked_output(x.dtype, dims.into(), x.order())?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        engine::fill(ZERO, z)?;
        engine::copy(x, &self.0.diagonal(z).with_unit_axes(x.dims()))
    }
}

struct Replace;

impl Operator for Replace {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (given, dims) = (request.input(1).dims(), Pairing::LastTwo.diagonal_dims(request)?);
        ensure!(given == &dims[..], "the diagonals have shape {given:?}; it must be {dims:?}");
        outputs.push(like_x(request));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        engine::copy(&call.inputs[0], &call.outputs[0])?;
        engine::copy(&call.inputs[1], &Pairing::LastTwo.diagonal(&call.outputs[0]))
    }
}
