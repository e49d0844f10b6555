//! Arrays in files: npy and npz. `docs/files.md` states the limits.

#![forbid(unsafe_code)]

pub mod file;
mod header;
mod literal;
pub mod npy;
pub mod npz;

pub use header::Header;

use crate::error::Error;

/// An error of the system or of the zip reader, in its own words.
pub fn failure(cause: impl std::error::Error) -> Error {
    error!("{cause}")
}
