//! The matrix product.

use crate::array::{ArrayType, DType, DTypes, Dims, Order, View, broadcast_dims};
use crate::engine::{self, Packed};
use crate::error::Result;
use crate::kernels::gemm::{Gemm, Scaling};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};

const TRANSPOSE_X: Argument = Argument::flag("transpose_x", &[Source::Int(0)]);
const TRANSPOSE_Y: Argument = Argument::flag("transpose_y", &[Source::Int(1)]);
const TRANSPOSE_Z: Argument = Argument::flag("transpose_z", &[Source::Int(2)]);
const ALPHA: Argument = Argument::float("alpha", &[Source::Float(0)]).or(1.0);
const BETA: Argument = Argument::float("beta", &[Source::Float(1)]).or(0.0);

pub const OPS: &[Op] =
    &[Op::new("matmul", "z = alpha * x @ y + beta * z over the last two axes; the others broadcast.", &MatMul)
        .synonyms(&["mMul", "mmul", "gemm", "gemv", "dot"])
        .inputs(&[Operand::new("x", DTypes::NUMBERS), Operand::new("y", DTypes::NUMBERS)])
        .outputs(&[Operand::new("z", DTypes::NUMBERS).accumulates()])
        .arguments(&[TRANSPOSE_X, TRANSPOSE_Y, TRANSPOSE_Z, ALPHA, BETA])
        .overlap_safe()
        .listed(Listing::ANY_INTS)];

struct MatMul;

/// One side of the product. A vector is a row on the left and a column on the right.
#[derive(Clone, Copy)]
struct Factor {
    input: usize,
    transposed: bool,
    is_left: bool,
}

impl Factor {
    /// The batch axes, rows and columns.
    fn split(self, ty: &ArrayType) -> Result<(&[usize], usize, usize)> {
        Ok(match *ty.dims() {
            [] => bail!("input {} is a scalar; it must have rank 1 or more", self.input),
            [len] if self.is_left => (&[], 1, len),
            [len] => (&[], len, 1),
            [ref batch @ .., cols, rows] if self.transposed => (batch, rows, cols),
            [ref batch @ .., rows, cols] => (batch, rows, cols),
        })
    }

    fn matrix<'a>(self, view: &View<'a>) -> View<'a> {
        match *view.dims() {
            [len] => view.with_unit_axes(&if self.is_left { [1, len] } else { [len, 1] }),
            _ if self.transposed => view.swap_axes(view.rank() - 2, view.rank() - 1),
            _ => view.clone(),
        }
    }
}

struct Plan {
    left: Factor,
    right: Factor,
    /// The result's shape, with the axes that vectors drop.
    dims: Dims,
    gemm: Gemm,
    scaling: Scaling,
    packed: Option<Packed>,
}

impl Operator for MatMul {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        // A transposed result is the product of the transposes, in the other order.
        let (flips, swapped) =
            ([request.flag(&TRANSPOSE_X)?, request.flag(&TRANSPOSE_Y)?], request.flag(&TRANSPOSE_Z)?);
        let factor =
            |input: usize| Factor { input, transposed: flips[input] != swapped, is_left: (input == 0) != swapped };
        let (left, right) = if swapped { (factor(1), factor(0)) } else { (factor(0), factor(1)) };
        let (a, b) = (request.input(left.input), request.input(right.input));
        let ((a_batch, m, k), (b_batch, b_rows, n)) = (left.split(a)?, right.split(b)?);
        let (x_dims, y_dims) = (request.input(0).dims(), request.input(1).dims());
        ensure!(
            k == b_rows,
            "x has shape {x_dims:?} and y {y_dims:?}; the axes summed over have lengths {k} and {b_rows}, which must be equal"
        );

        let batch = broadcast_dims(a_batch, b_batch)
            .map_err(|error| error.within(format_args!("the batch axes of {x_dims:?} and {y_dims:?}")))?;
        let kept = [(m, a), (n, b)].into_iter().filter(|(_, factor)| factor.rank() > 1).map(|(len, _)| len);
        let (dtype, order) = (
            a.dtype.promote(b.dtype),
            if a.order() == Order::C && b.order() == Order::C { Order::C } else { Order::F },
        );
        outputs.push(Output::new(dtype, batch.iter().copied().chain(kept).collect(), order));

        let (alpha, beta) = (request.float(&ALPHA)?, request.float(&BETA)?);
        let is_whole = |factor: f64| f64::from(factor as i32) == factor;
        let gemm =
            Gemm::for_dtype(if dtype.is_float() || is_whole(alpha) && is_whole(beta) { dtype } else { DType::F64 });
        let constant = request.constant(right.input).filter(|b| b.rank() == 2 && m > 1 && n > 1);
        let packed = constant.map(|b| Packed::new(&gemm, &right.matrix(b))).transpose()?;
        let scaling = Scaling { alpha: alpha.into(), beta: beta.into() };
        Ok(Plan { left, right, dims: batch.into_iter().chain([m, n]).collect(), gemm, scaling, packed })
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let (a, b) =
            (plan.left.matrix(&call.inputs[plan.left.input]), plan.right.matrix(&call.inputs[plan.right.input]));
        engine::write_as(&call.outputs[0], &plan.dims, |c| {
            engine::matmul(&plan.gemm, &a, &b, plan.packed.as_ref(), c, plan.scaling)
        })
    }
}
