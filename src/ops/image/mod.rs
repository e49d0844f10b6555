//! Images: resizing, cropping, colours and drawing.

mod boxes;
mod colour;
mod contrast;
mod crop;
mod resize;
mod resize_images;
mod window;

pub const OPS: &[&[super::custom::Op]] =
    &[boxes::OPS, colour::OPS, contrast::OPS, crop::OPS, resize::OPS, resize_images::OPS];
