//! FlatBuffers graphs and aggregates, which are not supported.
