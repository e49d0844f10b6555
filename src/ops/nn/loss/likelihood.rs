//! The loss of predictions that are already probabilities.

use crate::array::{Array, Axes, Order, View, try_vec};
use crate::engine::{gather::gather_tuples, indices::first_outside, read_as, to_vec};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::custom::{Call, Op, Operator, Output, Outputs, Request};
use crate::ops::operands::{floats, integers};
use crate::ops::reduce::totals::SUM;

formulas! {
    SURPRISE: doubles, Polynomial = |p| -p.ln();
}

pub const OPS: &[Op] = &[Op::new(
    "cross_entropy_loss",
    "The sum of -log(p) over the rows of a matrix of probabilities, where p is in the column that the row's label names.",
    &Likelihood,
)
.inputs(&[floats("probabilities"), integers("labels")])
.outputs(&[floats("loss")])
.overlap_safe()];

struct Likelihood;

impl Operator for Likelihood {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (probabilities, labels) = (request.input(0), request.input(1));
        ensure!(
            probabilities.rank() == 2 && labels.has_long_axes_of(&probabilities.dims()[..1]),
            "probabilities has shape {:?} and labels {:?}; they must be a matrix, and a label for each row",
            probabilities.dims(),
            labels.dims()
        );
        outputs.push(Output::scalar(probabilities.dtype));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let probabilities = &call.inputs[0];
        let (rows, classes) = (probabilities.dims()[0], probabilities.dims()[1]);
        let labels = call.inputs[1].with_unit_axes(&[rows]);
        if let Some(label) = first_outside(&labels, 0..classes as i64)? {
            bail!("labels has the entry {label}; each must be at least 0 and below {classes}");
        }
        let (mut places, mut picked) = (try_vec(2 * rows)?, Array::recycled(probabilities.dtype, &[rows], Order::C)?);
        places.extend((0..).zip(to_vec::<i64>(&labels)?).flat_map(|(row, label)| [row, label]));
        read_as(&View::of_slice(&places), &[rows, 2], |places| {
            gather_tuples(probabilities, places, &picked.view_mut())
        })?;
        SUM.of(SURPRISE).run(&[&picked.view()], Axes::one(0), &[], &call.outputs[0])
    }
}
