//! String handles.
