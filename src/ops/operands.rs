//! Short ways to declare an operand.

use super::custom::Operand;
use crate::array::DTypes;

pub const fn floats(name: &'static str) -> Operand {
    Operand::new(name, DTypes::FLOATS)
}

pub const fn integers(name: &'static str) -> Operand {
    Operand::new(name, DTypes::INTEGERS)
}

pub const fn numbers(name: &'static str) -> Operand {
    Operand::new(name, DTypes::NUMBERS)
}

pub const fn values(name: &'static str) -> Operand {
    Operand::new(name, DTypes::VALUES)
}

/// Strings too.
pub const fn anything(name: &'static str) -> Operand {
    Operand::new(name, DTypes::VALUES.with(DTypes::STRINGS))
}
