//! What an exported node says of the op that it stands for, so that importing it gives the same bits.
//!
//! The hints are words in the node's documentation, which other readers ignore. Each chooses only between ways to round
//! or to lay out the same result, so one that an edit has left stale does no harm.

const MARK: &str = "org.ndops";
const LONGEST: usize = 256;

/// The result is an array of its own, where it could be a view.
pub const COPY: &str = "copy";
/// The channels were the last axis before the first input was transposed.
pub const CHANNELS_LAST: &str = "channels_last";

#[derive(Clone, Default)]
pub struct Hints(String);

impl Hints {
    pub fn read(documentation: &[u8]) -> Self {
        let words = str::from_utf8(documentation).ok().and_then(|text| text.strip_prefix(MARK));
        Self(words.filter(|words| words.len() <= LONGEST).unwrap_or_default().to_owned())
    }

    pub fn write(&self) -> Vec<u8> {
        if self.0.is_empty() { Vec::new() } else { format!("{MARK}{}", self.0).into() }
    }

    /// One of the words above, or the name of an op.
    pub fn add(&mut self, word: &str) {
        self.0.extend([" ", word]);
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.split(' ').any(|each| each == word)
    }

    /// An attribute has only 32 bits, so this keeps the rest.
    pub fn add_float(&mut self, name: &str, value: f64) {
        if f64::from(value as f32) != value {
            self.add(&format!("{name}={value:e}"));
        }
    }

    pub fn refine(&self, name: &str, rounded: f32) -> f64 {
        let hinted = self.0.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('=')?.parse().ok());
        hinted.filter(|&exact: &f64| exact as f32 == rounded).unwrap_or(rounded.into())
    }
}
