//! Array functions that have an entry point each.
