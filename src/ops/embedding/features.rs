//! From categorical and sparse features to dense ones.

use super::bounds::{self, owners};
use crate::array::{Array, Order, View, try_vec};
use crate::engine::{self, gather::gather, map, to_vec};
use crate::error::Result;
use crate::kernels::{Combine, Params};
use crate::ops::checks::check_vector;
use crate::ops::custom::{Argument, Call, Op, Operand, Operator, Outputs, Request, Source};
use crate::ops::elementwise::comparison::EQUAL;
use crate::ops::operands::{integers, values};
use crate::ops::results::{checked_output, joined, stacked};

const MASK: Argument = Argument::ints("mask", &[Source::Int(0)]);
const LENGTHS: Operand = integers("lengths");

pub const OPS: &[Op] = &[
    Op::new(
        "batch_one_hot",
        "Compares each column of a matrix with its own categories, which the lengths cut from one vector. The result \
         has a column for each category: 1 where it matches, and 0 elsewhere.",
        &OneHot,
    )
    .inputs(&[values("x"), LENGTHS, values("categories")])
    .outputs(&[values("z")]),
    Op::new(
        "sparse_to_dense_mask",
        "For each example, which the lengths cut from the ids and values, the value of each id in the mask: its last, \
         or else the default. A scalar length means one example, and no axis for it.",
        &Masked,
    )
    .inputs(&[integers("ids"), values("values"), values("default"), LENGTHS])
    .outputs(&[values("z")])
    .arguments(&[MASK]),
];

struct OneHot;

impl Operator for OneHot {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, features) = (request.input(0), check_vector("lengths", request.input(1))?);
        ensure!(
            x.rank() == 2 && x.dims()[1] == features,
            "x has shape {:?}; it must be a matrix with {features} columns, one for each length",
            x.dims()
        );
        let categories = check_vector("categories", request.input(2))?;
        outputs.push(checked_output(x.dtype, stacked(x.dims()[0], &[categories]), Order::C)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (x, categories) = (&call.inputs[0], &call.inputs[2]);
        let features = owners(&bounds::of_lengths(&call.inputs[1], categories.len(), false)?)?;
        let mut spread = Array::recycled(x.dtype, &[x.dims()[0], categories.len()], Order::C)?;
        gather(x, 1, &View::of_slice(&features), &spread.view_mut())?;
        let equal = (EQUAL.kernel)(x.dtype.promote(categories.dtype));
        map(&equal, &Params::NONE, &[&spread.view(), categories], &[&call.outputs[0]])
    }
}

struct Masked;

impl Operator for Masked {
    /// Each id of the mask with its place there, by rising id.
    type Plan = Vec<(i64, i64)>;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (values, each, lengths) = (request.input(1), request.input(2).dims(), request.input(3));
        let expected = stacked(check_vector("ids", request.input(0))?, each);
        ensure!(
            values.has_dims(&expected),
            "values has shape {:?}; for these ids and this default it must be {expected:?}",
            values.dims()
        );
        ensure!(lengths.rank() < 2, "lengths has shape {:?}; it must be a scalar or a vector", lengths.dims());
        let mask = request.list(&MASK)?;
        let mut places = try_vec(mask.len())?;
        places.extend(mask.into_iter().zip(0..));
        places.sort_unstable();
        if let Some(twins) = places.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            bail!("mask has the id {} twice; each may appear once", twins[0].0);
        }
        outputs.push(checked_output(values.dtype, joined(lengths.dims(), &stacked(places.len(), each))?, Order::C)?);
        Ok(places)
    }

    fn run(&self, places: &Self::Plan, call: &Call) -> Result {
        let [ids, values, default, lengths, ..] = call.inputs else { unreachable!("they were counted") };
        let examples = owners(&bounds::of_lengths(&lengths.with_unit_axes(&[lengths.len()]), ids.len(), false)?)?;
        let (mut kept, mut targets) = (try_vec(ids.len())?, try_vec(ids.len())?);
        for ((id, example), position) in to_vec::<i64>(ids)?.into_iter().zip(examples).zip(0i64..) {
            // The largest unsigned ids turn negative as they are read.
            if let Ok(found) = places.binary_search_by_key(&id, |&(id, _)| id)
                && (id >= 0 || ids.dtype.is_signed_integer())
            {
                kept.push(position);
                targets.push(example * places.len() as i64 + places[found].1);
            }
        }
        let mut updates = Array::recycled(values.dtype, &stacked(kept.len(), default.dims()), Order::C)?;
        gather(values, 0, &View::of_slice(&kept), &updates.view_mut())?;
        let tuples = View::of_slice(&targets).with_unit_axes(&[targets.len(), 1]);
        let dims = stacked(lengths.len() * places.len(), default.dims());
        engine::write_as(&call.outputs[0], &dims, |z| {
            engine::scatter(Combine::Replace, default, &tuples, &updates.view(), z)
        })
    }
}
