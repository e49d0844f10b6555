//! Arrays that the library owns.
