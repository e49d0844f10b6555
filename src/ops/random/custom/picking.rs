//! Ops that pick positions by chance.

use super::{SEED, drawing};
use crate::array::try_vec;
use crate::engine::gather::gather;
use crate::ops::operands::numbers;
use crate::ops::random::rejection::{Stream, sample_vector};
use crate::ops::shape::prelude::*;

const CROP_SHAPE: Argument = Argument::ints("shape", &[Source::Input(1)]);
const SAMPLES: Argument = Argument::int("samples", &[Source::Input(1)]);
const BATCH_AXIS: Argument = Argument::int("batch_axis", &[Source::Int(0)]).or(-1.0);
const INDEX_DTYPE: Argument =
    Argument::dtype("dtype", &[Source::Int(1), Source::DType(0)]).or(DType::I64.code() as f64);

pub const OPS: &[Op] = &[
    Op::new("random_shuffle", "x with its sub-arrays along the first axis in a random order.", &Shuffle)
        .nature(Nature::Unrepeatable)
        .inputs(&[X])
        .outputs(LIKE_X)
        .overlap_safe()
        .listed(Listing::IN_PLACE),
    Op::new("random_crop", "A part of x of the given shape, from a random place. A seed other than 0 fixes it.", &Crop)
        .nature(Nature::Unrepeatable)
        .inputs(&[X, shaping("shape")])
        .outputs(&[Z])
        .arguments(&[SEED])
        .overlap_safe(),
    Op::new(
        "random_multinomial",
        "Classes drawn with chances proportional to exp(logits), a matrix in which samples then replace the classes.",
        &Multinomial,
    )
    .nature(Nature::Unrepeatable)
    .inputs(&[numbers("logits"), shaping("samples")])
    .outputs(&[Operand::new("z", DTypes::INDICES)])
    .arguments(&[BATCH_AXIS, INDEX_DTYPE])
    .overlap_safe(),
];

struct Shuffle;

impl Operator for Shuffle {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(like_x(request));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let Some(&len) = x.dims().first() else { return engine::copy(x, z) };
        drawing(call, None, |generator| {
            let (mut stream, mut order) = (Stream::new(generator), try_vec(len)?);
            for last in 0..len {
                order.push(last as i64);
                order.swap(last, stream.below(last as u64 + 1) as usize);
            }
            gather(x, 0, &View::of_slice(&order), z)
        })
    }
}

struct Crop;

impl Operator for Crop {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, dims) = (request.input(0), arguments::dims(request, &CROP_SHAPE)?);
        ensure!(
            dims.len() == x.rank() && dims.iter().zip(x.dims()).all(|(len, whole)| len <= whole),
            "the shape is {dims:?}; it must have the rank of x, and fit within its shape {:?}",
            x.dims()
        );
        outputs.push(Output::new(x.dtype, dims, Order::C));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        drawing(call, Some(&SEED), |generator| {
            let (mut stream, mut part, z) = (Stream::new(generator), call.inputs[0].clone(), &call.outputs[0]);
            for (axis, &len) in z.dims().iter().enumerate() {
                let start = stream.below((part.dims()[axis] - len) as u64 + 1) as usize;
                part = part.narrow(axis, start..start + len);
            }
            engine::copy(&part, z)
        })
    }
}

struct Multinomial;

impl Operator for Multinomial {
    /// The batch axis.
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let logits = request.input(0);
        ensure!(logits.rank() == 2, "the logits have shape {:?}; they must be a matrix", logits.dims());
        let (batch, mut dims) = (resolve_axis(request.int(&BATCH_AXIS)?, 2)?, Dims::from_slice(logits.dims()));
        ensure!(dims[1 - batch] > 0, "the logits have shape {dims:?}; there must be a class to draw");
        dims[1 - batch] = arguments::length("samples", request.int(&SAMPLES)?)?;
        outputs.push(checked_output(arguments::dtype_or(request, &INDEX_DTYPE, DType::I64)?, dims, logits.order())?);
        Ok(batch)
    }

    fn run(&self, &batch: &usize, call: &Call) -> Result {
        let (logits, z) = (call.inputs[0].swap_axes(0, batch), call.outputs[0].swap_axes(0, batch));
        let (classes, samples, mut totals) = (logits.dims()[1], z.dims()[1], engine::to_vec::<f64>(&logits)?);
        ensure!(z.dtype == DType::I64 || classes <= 1 << 31, "there are {classes} classes, too many for {}", z.dtype);
        totals.chunks_mut(classes).enumerate().try_for_each(|(example, logits)| accumulate(example, logits))?;
        let sample = |position: usize, stream: &mut Stream| {
            let totals = &totals[position.min(z.len() - 1) / samples * classes..][..classes];
            let draw = stream.uniform() * totals[classes - 1];
            totals.partition_point(|&total| total < draw) as i64
        };
        drawing(call, None, |generator| engine::write_as(&z, &[z.len()], |z| sample_vector(generator, z, sample)))
    }
}

/// Turns one example's logits into the running totals of their weights.
fn accumulate(example: usize, logits: &mut [f64]) -> Result {
    let largest =
        logits.iter().fold(f64::NEG_INFINITY, |most, &logit| if logit > most || logit.is_nan() { logit } else { most });
    ensure!(largest.is_finite(), "the largest logit of example {example} is {largest}; it must be finite");
    let mut total = 0.0;
    for logit in logits {
        total += libm::exp(*logit - largest);
        *logit = total;
    }
    Ok(())
}
