//! Loop planning. Each primitive here takes views of any layout and dtype, cuts them into tiles that a
//! kernel can take, and spreads those over threads. None is generic over the op or the dtype.
//!
//! The primitives are safe to call with any views: an input that an output would clobber is copied first.

mod copy;
mod lines;
mod map;
mod matmul;
mod nest;
pub mod pool;
mod port;
mod reduce;

pub use copy::{copy, fill, isolating, read_as, to_vec, write_as};
pub use lines::{MAX_LINE, map_lines};
pub use map::map;
pub use matmul::{Packed, matmul};
pub use reduce::{Reduction, reduce};

#[doc(hidden)]
pub fn tune(name: &str, default: usize) -> usize {
    static V: std::sync::OnceLock<Vec<(String, usize)>> = std::sync::OnceLock::new();
    let v = V.get_or_init(|| {
        std::env::vars().filter(|(k, _)| k.starts_with("T_")).map(|(k, v)| (k, v.parse().unwrap())).collect()
    });
    v.iter().find(|(k, _)| k == name).map_or(default, |e| e.1)
}
