//! The one error type: a message that names the value at fault and the rule that it breaks.

use std::{any::Any, fmt};

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Boxed, so that a `Result` stays one word on the path where nothing fails.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    message: String,
    breaks_signature: bool,
}

impl Error {
    #[cold]
    pub fn new(message: fmt::Arguments) -> Self {
        Self(Box::new(Details { message: message.to_string(), breaks_signature: false }))
    }

    /// A caught panic, which is always a fault of the library.
    #[cold]
    pub fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::new(format_args!("internal error: {}", text.unwrap_or("no details")))
    }

    /// Prefixes the message with the op, function or operand that it concerns.
    #[cold]
    pub fn within(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// Marks a wrong count or dtype of operands or arguments, for which libnd4j has its own status.
    #[cold]
    pub fn in_signature(mut self) -> Self {
        self.0.breaks_signature = true;
        self
    }

    pub fn breaks_signature(&self) -> bool {
        self.0.breaks_signature
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

macro_rules! error {
    ($($message:tt)+) => { $crate::error::Error::new(format_args!($($message)+)) };
}

macro_rules! bail {
    ($($message:tt)+) => { return Err(error!($($message)+)) };
}

macro_rules! ensure {
    ($rule:expr, $($message:tt)+) => {
        let holds: bool = $rule;
        if !holds {
            bail!($($message)+);
        }
    };
}
