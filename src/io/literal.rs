//! The little of Python's syntax that an npy header needs. Nothing here nests, so nothing recurses.

use crate::error::{Error, Result};

/// The text that has not been read yet.
pub(super) struct Literal<'a>(pub(super) &'a [u8]);

impl<'a> Literal<'a> {
    /// Takes `token` if it comes next.
    pub(super) fn accept(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_ascii_start();
        self.0.strip_prefix(token.as_bytes()).map(|rest| self.0 = rest).is_some()
    }

    pub(super) fn expect(&mut self, token: &str) -> Result {
        if self.accept(token) { Ok(()) } else { Err(self.unexpected(&format!("'{token}'"))) }
    }

    pub(super) fn expect_end(&self) -> Result {
        if self.0.trim_ascii_start().is_empty() { Ok(()) } else { Err(self.unexpected("only padding")) }
    }

    /// Items between brackets, with commas between them and perhaps after the last.
    pub(super) fn sequence(&mut self, open: &str, close: &str, mut item: impl FnMut(&mut Self) -> Result) -> Result {
        self.expect(open)?;
        while !self.accept(close) {
            item(self)?;
            if !self.accept(",") {
                return self.expect(close);
            }
        }
        Ok(())
    }

    pub(super) fn string(&mut self) -> Result<&'a str> {
        let quote = ["'", "\""].into_iter().find(|quote| self.accept(quote));
        let quote = quote.ok_or_else(|| self.unexpected("a string"))?;
        let text = self.take_while(|byte| byte.is_ascii() && [byte] != quote.as_bytes());
        self.expect(quote)?;
        Ok(text)
    }

    pub(super) fn bool(&mut self) -> Result<bool> {
        let value = self.accept("True");
        if value || self.accept("False") { Ok(value) } else { Err(self.unexpected("True or False")) }
    }

    pub(super) fn length(&mut self) -> Result<usize> {
        self.0 = self.0.trim_ascii_start();
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        if digits.is_empty() {
            return Err(self.unexpected("a length of 0 or more"));
        }
        // Python 2 marked its long integers.
        self.accept("L");
        digits.parse().map_err(|_| error!("the header has a length of {digits:.40}, which is too large"))
    }

    /// `wanted` must accept only ASCII.
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|&&byte| wanted(byte)).count());
        self.0 = rest;
        str::from_utf8(taken).unwrap_or_default()
    }

    fn unexpected(&self, expected: &str) -> Error {
        match self.0.trim_ascii() {
            [] => error!("the header is malformed: it ends where {expected} should be"),
            rest => {
                let found = String::from_utf8_lossy(&rest[..rest.len().min(20)]);
                error!("the header is malformed: it has {found:?} where {expected} should be")
            }
        }
    }
}
