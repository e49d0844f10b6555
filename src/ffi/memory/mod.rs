//! Raw memory.

mod allocation;

mod bytes;

mod mapping;
