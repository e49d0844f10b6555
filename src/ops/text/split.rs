//! Splits strings at a delimiter.

use super::delimiter::Delimiter;
use crate::array::strings::{self, Strings};
use crate::array::{DType, DTypes, View, try_vec};
use crate::engine;
use crate::error::Result;
use crate::ops::custom::{Call, Listing, Op, Operand, Operator, Output, Outputs, Request};

const INPUTS: &[Operand] = &[
    Operand::new("strings", DTypes::STRINGS).decides_shapes(),
    Operand::new("delimiter", DTypes::STRINGS).like_first().decides_shapes(),
];
const VALUES: Operand = Operand::new("values", DTypes::STRINGS).like_first().grows();

pub const OPS: &[Op] = &[
    Op::new(
        "compat_string_split",
        "The pieces of each string, and for each its string's coordinates and its own number.",
        &Split { indexed: true },
    )
    .inputs(INPUTS)
    .outputs(&[Operand::new("indices", DTypes::INDICES), VALUES])
    .overlap_safe(),
    Op::new("split_string", "The pieces of all the strings, as one vector.", &Split { indexed: false })
        .inputs(INPUTS)
        .outputs(&[VALUES])
        .overlap_safe()
        .listed(Listing::IN_PLACE),
];

struct Split {
    /// The pieces follow an output of their indices.
    indexed: bool,
}

struct Plan {
    strings: Strings,
    delimiter: Delimiter,
}

impl Plan {
    /// Each piece, with its string's position and its own number within that string.
    fn pieces(&self) -> impl Iterator<Item = (usize, usize, &[u8])> {
        self.strings.iter().enumerate().flat_map(move |(position, string)| {
            let mut rest = Some(string);
            let pieces = std::iter::from_fn(move || {
                let text = rest?;
                let found = self.delimiter.split_once(text);
                rest = found.map(|(_, after)| after);
                Some(found.map_or(text, |(before, _)| before))
            });
            pieces.enumerate().map(move |(number, piece)| (position, number, piece))
        })
    }
}

impl Operator for Split {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (x, delimiters) = (request.values(0)?, request.values(1)?);
        ensure!(delimiters.len() == 1, "the delimiter has shape {:?}; it must be one string", delimiters.dims());
        let delimiter = Delimiter::new(Strings::read(delimiters)?.iter().next().unwrap_or_default(), x.dtype.size())?;
        let plan = Plan { strings: Strings::read(x)?, delimiter };
        let count = plan.pieces().count();
        outputs.extend(self.indexed.then(|| Output::vector(DType::I64, count * (x.rank() + 1))));
        outputs.push(Output::vector(x.dtype, count));
        Ok(plan)
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let (dims, last) = (call.inputs[0].dims(), call.outputs.len() - 1);
        let mut indices = try_vec(if self.indexed { call.outputs[0].len() } else { 0 })?;
        let mut values = try_vec(call.outputs[last].len())?;
        for (position, number, piece) in plan.pieces() {
            let coordinate = |axis: usize| position / dims[axis + 1..].iter().product::<usize>() % dims[axis];
            if self.indexed {
                indices.extend((0..dims.len()).map(coordinate).chain([number]).map(|index| index as i64));
            }
            values.push(piece);
        }
        strings::write(call.growing(last), &values)?;
        if self.indexed { engine::copy(&View::of_slice(&indices), &call.outputs[0]) } else { Ok(()) }
    }
}
