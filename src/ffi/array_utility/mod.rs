//! libnd4j's array functions that have an entry point each.

mod lists;

mod tads;

mod conversion;

mod indices;

mod inspection;
