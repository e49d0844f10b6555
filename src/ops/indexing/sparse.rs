//! A dense array from the coordinates and values of a sparse one.

use crate::array::strings::{self, Strings};
use crate::array::{DTypes, Order, View, ViewMut, try_vec};
use crate::engine;
use crate::error::Result;
use crate::kernels::Combine;
use crate::ops::arguments;
use crate::ops::creation::count_from;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::{anything, integers};
use crate::ops::views::constant;

const SHAPE: Argument = Argument::ints("shape", &[Source::Input(1)]);

pub const OPS: &[Op] = &[Op::new(
    "compat_sparse_to_dense",
    "An array of a shape, with each value at its coordinates, and elsewhere the default, 0 or the empty string.",
    &Densify,
)
.inputs(&[
    integers("indices"),
    integers("shape").decides_shapes(),
    anything("values"),
    anything("default_value").optional(),
])
.outputs(&[anything("z")])
.overlap_safe()
.listed(Listing { inputs: Some(4), ..Listing::PLAIN })];

struct Densify;

impl Operator for Densify {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (indices, dims, values) = (request.input(0), arguments::dims(request, &SHAPE)?, request.input(2));
        ensure!(
            indices.len() == values.len() * dims.len(),
            "the indices have shape {:?}; they must hold {} coordinates for each of {} values",
            indices.dims(),
            dims.len(),
            values.len()
        );
        if let Some(default) = (request.input_count() > 3).then(|| request.input(3)) {
            DTypes::of(&[values.dtype]).check("the default", default.dtype)?;
            ensure!(default.len() == 1, "the default has shape {:?}; it must have one element", default.dims());
        }
        outputs.push(Output::new(values.dtype, dims, Order::C));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (values, default, z) = (&call.inputs[2], call.inputs.get(3), &call.outputs[0]);
        let place = |default: &View, values: &View, z: &ViewMut| {
            engine::read_as(&call.inputs[0], &[values.len(), z.rank()], |tuples| {
                engine::read_as(values, &[values.len()], |values| {
                    engine::scatter(Combine::Replace, default, tuples, values, z)
                })
            })
        };
        if !values.dtype.is_string() {
            DTypes::VALUES.check("the output", z.dtype)?;
            return place(&default.map_or_else(|| constant(&0u8), |default| default.element(0)), values, z);
        }

        DTypes::of(&[values.dtype]).check("the output", z.dtype)?;
        let Some(buffer) = call.output_buffers[0] else {
            bail!("an output of strings must be a data buffer, so that it can grow")
        };
        ensure!(
            z.even_stride(Order::C) == Some(1),
            "the output has strides {:?}; for strings it must be contiguous, in c order",
            z.strides()
        );
        let (numbers, mut sources) = (count_from(0, values.len())?, engine::filled(0i64, z.len())?);
        engine::write_as(&ViewMut::of_mut_slice(&mut sources), z.dims(), |sources| {
            place(&constant(&(values.len() as i64)), &View::of_slice(&numbers), sources)
        })?;

        let (values, default) = (Strings::read(values)?, default.map(Strings::read).transpose()?);
        let (mut table, mut dense) = (try_vec(numbers.len() + 1)?, try_vec(z.len())?);
        table.extend(values.iter().chain([default.iter().flat_map(Strings::iter).next().unwrap_or_default()]));
        dense.extend(sources.iter().map(|&source| table[source as usize]));
        strings::write(buffer, &dense)
    }
}
