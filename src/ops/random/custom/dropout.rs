//! Dropout and its gradients. The mask depends on the seed alone, so that a gradient finds it again.

use super::SEED;
use crate::array::Array;
use crate::engine::draw::{draw, tabulate};
use crate::kernels::random::{Generator, Uniforms};
use crate::kernels::{LANES, Params};
use crate::ops::checks::{check_broadcast, check_gradient};
use crate::ops::operands::floats;
use crate::ops::random::dropout::{ALPHA, INVERTED};
use crate::ops::shape::prelude::*;

/// libnd4j's root for the generator of a mask.
const ROOT: u64 = 3019;

const KEEP: Argument = Argument::float("keep", &[Source::Float(0)]);
const SCALE: Argument = Argument::float("scale", &[Source::Float(1)]);
const REAL_X: Operand = floats("x");
const MASK_SHAPE: Operand = shaping("mask_shape").optional();
const GRADIENT_INPUTS: &[Operand] = &[REAL_X, floats("dz"), MASK_SHAPE];
const GRADIENT_OUTPUTS: &[Operand] = &[floats("dx")];

pub const OPS: &[Op] = &[
    Op::new(
        "dropout",
        "x / keep with the chance keep, and otherwise 0. The seed alone fixes the mask, which may have a shape that \
         broadcasts to x's.",
        &Dropout { source: 0, scale: None },
    )
    .inputs(&[REAL_X, MASK_SHAPE])
    .outputs(&[floats("z")])
    .arguments(&[KEEP, SEED])
    .overlap_safe()
    .listed(Listing { floats: 1, ints: 1, ..Listing::IN_PLACE }),
    Op::new("dropout_bp", "The gradient of dropout.", &Dropout { source: 1, scale: None })
        .inputs(GRADIENT_INPUTS)
        .outputs(GRADIENT_OUTPUTS)
        .arguments(&[KEEP, SEED])
        .overlap_safe()
        .listed(Listing { floats: 1, ..Listing::ints(1) }),
    Op::new(
        "alpha_dropout_bp",
        "The gradient of alpha dropout: the gradient times scale where dropout keeps an element, and otherwise 0.",
        &Dropout { source: 1, scale: Some(SCALE) },
    )
    .inputs(GRADIENT_INPUTS)
    .outputs(GRADIENT_OUTPUTS)
    .arguments(&[KEEP, SCALE, SEED])
    .overlap_safe()
    .listed(Listing { floats: 4, ..Listing::ints(1) }),
];

struct Dropout {
    /// The input to mask. The mask's shape follows it.
    source: usize,
    /// What kept elements are multiplied by, if they are not divided by their chance.
    scale: Option<Argument>,
}

impl Operator for Dropout {
    /// The mask's shape.
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        let (x, keep) = (request.input(0), request.float(&KEEP)?);
        ensure!(keep > 0.0 && keep <= 1.0, "keep is {keep}; it must be above 0 and at most 1");
        check_gradient(request, self.source, x.dims())?;
        outputs.push(like_x(request));
        if request.input_count() == self.source + 1 {
            return Ok(x.dims().into());
        }
        let dims = arguments::lengths("mask_shape", &arguments::input_list(request, self.source + 1, "mask_shape")?)?;
        check_broadcast("the mask", &dims, x.dims()).map(|()| dims)
    }

    fn run(&self, mask_dims: &Dims, call: &Call) -> Result {
        let (request, z) = (call.request(), &call.outputs[0]);
        let (source, keep) = (expanded(&call.inputs[self.source], z.dims())?, request.float(&KEEP)?);
        let (formula, scale) = self.scale.map_or(Ok((INVERTED, 0.0)), |scale| Ok((ALPHA, request.float(&scale)?)))?;
        let kernel = (formula.kernel)(source.dtype);
        let params = Params::new(&kernel, [keep.into(), scale.into()]);
        let generator = Generator::new(ROOT, request.int(&SEED)? as u64);
        if mask_dims.iter().product::<usize>() == z.len() {
            let uniforms = Uniforms { generator, first: 0, precision: kernel.input };
            return engine::read_as(&source, &[z.len()], |source| {
                engine::write_as(z, &[z.len()], |z| draw(&kernel, &params, &[uniforms], &[source], &[z]))
            });
        }
        let mut uniforms = Array::zeros(kernel.input, mask_dims, Order::C)?;
        engine::write_as(&uniforms.view_mut(), &[mask_dims.iter().product()], |uniforms| {
            tabulate(None, uniforms, 1, &|first, chunks: &mut [[f32; LANES]]| {
                (first..).zip(chunks.as_flattened_mut()).for_each(|(at, value)| *value = generator.uniform(at as u32));
            })
        })?;
        engine::map(&kernel, &params, &[&uniforms.view(), &source], &[z])
    }
}
