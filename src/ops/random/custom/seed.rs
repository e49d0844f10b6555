//! The state of the generator that random ops draw from.

use crate::kernels::random::Generator;
use crate::ops::operands::integers;
use crate::ops::shape::prelude::*;

const SEED: Argument = Argument::int("seed", &[Source::Int(0), Source::Input(0)]);

pub const OPS: &[Op] = &[
    Op::new("get_seed", "The seed of the context's generator or, without a context, of the thread's.", &Seed::Get)
        .nature(Nature::Unrepeatable)
        .outputs(&[Operand::new("z", DTypes::of(&[DType::I64]))])
        .overlap_safe()
        .listed(Listing { inputs: Some(-2), ..Listing::PLAIN }),
    Op::new(
        "set_seed",
        "Seeds the context's generator or, without a context, the thread's, and gives 0. Seed 0 stands for the time.",
        &Seed::Set,
    )
    .nature(Nature::Unrepeatable)
    .inputs(&[integers("seed").optional()])
    .outputs(&[Z])
    .arguments(&[SEED])
    .overlap_safe()
    .listed(Listing { inputs: Some(-2), ..Listing::ANY_INTS }),
];

enum Seed {
    Get,
    Set,
}

impl Operator for Seed {
    type Plan = ();

    fn plan(&self, _: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(Output::scalar(if let Self::Get = self { DType::I64 } else { DType::F32 }));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        if let Self::Get = self {
            return engine::fill(Scalar::Signed(call.mode.randomness.get().root as i64), &call.outputs[0]);
        }
        call.mode.randomness.set(Generator::seeded(call.request().int(&SEED)?));
        engine::fill(ZERO, &call.outputs[0])
    }
}
