//! Arrays in files: npy and npz.
