//! libnd4j's array functions that have an entry point each.
