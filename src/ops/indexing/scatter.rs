//! Sub-arrays updated by index. Updates with one index apply in order.

use super::mask::coordinates;
use crate::array::{Array, ArrayType, Axes, DType, DTypes, Dims, MAX_RANK, Order, View, ViewMut};
use crate::engine;
use crate::error::Result;
use crate::kernels::Combine;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::{integers, numbers, values};
use crate::ops::results::stacked;
use crate::ops::views::axes_last;

const MODE: Argument = Argument::int("mode", &[Source::Int(0)]).or(Combine::Replace as u8 as f64);
const PLACES: Argument = Argument::ints("places", &[Source::Int(1)]);

pub const OPS: &[Op] = &[
    Rows(Combine::Add).op("scatter_add", "x, with each update added to the row at its index.").synonyms(&["ScatterAdd"]),
    Rows(Combine::Subtract).op("scatter_sub", "x, with each update subtracted from the row at its index.").synonyms(&["ScatterSub"]),
    Rows(Combine::Multiply).op("scatter_mul", "x, with the row at each index multiplied by its update.").synonyms(&["ScatterMul"]),
    Rows(Combine::Divide).op("scatter_div", "x, with the row at each index divided by its update.").synonyms(&["ScatterDiv"]),
    Rows(Combine::Max).op("scatter_max", "x, with the row at each index raised to its update.").synonyms(&["ScatterMax"]),
    Rows(Combine::Min).op("scatter_min", "x, with the row at each index lowered to its update.").synonyms(&["ScatterMin"]),
    Rows(Combine::Replace)
        .op("scatter_upd", "x, with the row at each index replaced by its update. The last of a repeated index wins.")
        .synonyms(&["ScatterUpdate"]),
    Op::new(
        "scatter_update",
        "x, with updates applied to some TADs. places holds a count of axes, the axes, a count of TADs and their numbers. \
         mode: 0 add, 1 subtract, 2 multiply, 3 divide, 4 reverse subtract, 5 reverse divide, 6 replace. \
         With three inputs, they are those of scatter_upd.",
        &Tads,
    )
    .synonyms(&["scatterupdate"])
    .inputs(&[
        values("x"),
        values("updates"),
        values("updates_after_indices").optional(),
    ])
    .outputs(&[values("z").updates(0)])
    .arguments(&[MODE, PLACES])
    .overlap_safe()
    .listed(Listing { ints: -1, ..Listing::IN_PLACE }),
];

/// Declares an op that takes x, indices and updates.
pub(super) const fn updating(op: Op, combine: Combine) -> Op {
    const fn inputs(dtypes: DTypes) -> [Operand; 3] {
        [Operand::new("x", dtypes), integers("indices"), Operand::new("updates", dtypes)]
    }
    let op = op.overlap_safe().listed(Listing::IN_PLACE);
    match combine {
        Combine::Replace => op.inputs(const { &inputs(DTypes::VALUES) }).outputs(const { &[values("z")] }),
        _ => op.inputs(const { &inputs(DTypes::NUMBERS) }).outputs(const { &[numbers("z")] }),
    }
}

/// `engine::scatter`, for updates and single indices of any shapes that have the right lengths.
pub(in crate::ops) fn scatter_rows(
    combine: Combine,
    base: &View,
    indices: &View,
    updates: &View,
    z: &ViewMut,
) -> Result {
    engine::read_as(indices, &[indices.len(), 1], |tuples| {
        engine::read_as(updates, &stacked(indices.len(), &z.dims()[1..]), |updates| {
            engine::scatter(combine, base, tuples, updates, z)
        })
    })
}

/// Updates along the first axis.
struct Rows(Combine);

impl Rows {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        updating(Op::new(name, doc, self), self.0)
    }
}

impl Operator for Rows {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let [x, indices, updates] = [0, 1, 2].map(|input| request.input(input));
        let [_, row @ ..] = x.dims() else { bail!("x is a scalar; it must have rank 1 or more") };
        let expected: Dims = indices.dims().iter().chain(row).copied().collect();
        ensure!(
            updates.has_long_axes_of(&expected) || indices.is_empty() && updates.is_empty(),
            "the updates have shape {:?}; for x {:?} and indices {:?} it must be {expected:?}",
            updates.dims(),
            x.dims(),
            indices.dims()
        );
        outputs.push(Output::like(x, x.dtype));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        scatter_rows(self.0, &call.inputs[0], &call.inputs[1], &call.inputs[2], &call.outputs[0])
    }
}

/// Updates of TADs that the arguments name.
struct Tads;

struct Places {
    spanned: Axes,
    /// A row for each TAD, with its coordinates along the other axes.
    tuples: Vec<i64>,
    count: usize,
}

impl Places {
    fn of(listed: &[i64], x: &ArrayType, updates: &ArrayType) -> Result<Self> {
        let parsed = counted(listed).and_then(|(axes, rest)| Some((axes, rest.get(1..)?)));
        let Some((axes, numbers)) = parsed else {
            let start = &listed[..listed.len().min(MAX_RANK)];
            bail!(
                "places starts with {start:?}; it must hold a count of axes, the axes, a count of TADs and their numbers"
            )
        };
        let spanned = if axes.is_empty() { Axes::all(0) } else { Axes::parse(axes.iter().copied(), x.rank())? };
        let (others, count) = (spanned.others(x.rank()), numbers.len());
        ensure!(
            updates.rank() == x.rank()
                && spanned.len_in(updates.dims()) == spanned.len_in(x.dims())
                && others.len_in(updates.dims()) >= count,
            "the updates have shape {:?}; along axes {spanned} they must have {count} TADs as long as those of x {:?}",
            updates.dims(),
            x.dims()
        );
        let total = others.len_in(x.dims());
        if let Some(number) = numbers.iter().find(|&&number| !(0..total as i64).contains(&number)) {
            bail!("TAD number {number} is out of range; x has {total} along axes {spanned}");
        }
        let dims = others.select(x.dims());
        let mut tuples = Array::zeros(DType::I64, &[count, dims.len()], Order::C)?;
        (0..dims.len()).try_for_each(|axis| coordinates(numbers, &dims, axis, &tuples.view_mut().index(1, axis)))?;
        Ok(Self { spanned, tuples: engine::to_vec(&tuples.view())?, count })
    }
}

/// Splits off a list that follows its own length.
pub(in crate::ops) fn counted(items: &[i64]) -> Option<(&[i64], &[i64])> {
    let (&count, rest) = items.split_first()?;
    rest.split_at_checked(count.try_into().ok()?)
}

impl Operator for Tads {
    type Plan = (Combine, Option<Places>);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (x, mode, last) = (request.input(0), request.int(&MODE)?, Combine::Replace as i64);
        ensure!((0..=last).contains(&mode), "mode is {mode}; it must be from 0 to {last}");
        let combine = Combine::ALL[mode as usize];
        if request.input_count() > 2 {
            return Rows(combine).plan(request, outputs).map(|()| (combine, None));
        }
        outputs.push(Output::like(x, x.dtype));
        Ok((combine, Some(Places::of(&request.list(&PLACES)?, x, request.input(1))?)))
    }

    fn run(&self, (combine, places): &Self::Plan, call: &Call) -> Result {
        let Some(Places { spanned, tuples, count }) = places else { return Rows(*combine).run(&(), call) };
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let others = spanned.others(x.rank());

        let dims = stacked(others.len_in(call.inputs[1].dims()), &spanned.select(x.dims()));
        engine::read_as(&View::of_slice(tuples), &[*count, others.iter().count()], |tuples| {
            engine::read_as(&axes_last(&call.inputs[1], *spanned), &dims, |updates| {
                let (x, z) = (axes_last(x, *spanned), axes_last(z, *spanned));
                engine::scatter(*combine, &x, tuples, &updates.narrow(0, 0..*count), &z)
            })
        })
    }
}
