//! The inverse of a permutation.

use super::scatter::scatter_rows;
use crate::array::{View, ViewMut};
use crate::engine;
use crate::error::Result;
use crate::kernels::Combine;
use crate::ops::creation::count_from;
use crate::ops::custom::{Call, Op, Operator, Output, Outputs, Request};
use crate::ops::operands::numbers;
use crate::ops::scan::counting::check_ids;
use crate::ops::views::constant;

pub const OPS: &[Op] =
    &[Op::new("invert_permutation", "The position of each number in x, which must hold each from 0 up once.", &Invert)
        .synonyms(&["InvertPermutation"])
        .inputs(&[numbers("x")])
        .outputs(&[numbers("z")])
        .overlap_safe()];

struct Invert;

impl Operator for Invert {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let x = request.input(0);
        ensure!(x.has_long_axes_of(&[x.len()]), "x has shape {:?}; it must be a vector", x.dims());
        outputs.push(Output::like(x, x.dtype));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (x, len) = (&call.inputs[0], call.inputs[0].len());
        check_ids("element", x, Some(len))?;
        let (positions, mut inverse) = (count_from(0, len)?, engine::filled(0i64, len)?);
        scatter_rows(
            Combine::Replace,
            &constant(&-1i64),
            x,
            &View::of_slice(&positions),
            &ViewMut::of_mut_slice(&mut inverse),
        )?;
        if let Some(missing) = inverse.iter().position(|&position| position < 0) {
            bail!("x repeats a number and lacks {missing}; it must hold each from 0 to {} once", len - 1);
        }
        engine::deliver(&inverse, &call.outputs[0])
    }
}
