//! libnd4j's npy and npz functions.
