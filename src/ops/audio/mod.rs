//! Features of sound.

mod cepstrum;
mod spectrogram;

pub const OPS: &[&[super::custom::Op]] = &[cepstrum::OPS, spectrogram::OPS];
