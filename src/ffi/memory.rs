//! Host memory and mapped files.
