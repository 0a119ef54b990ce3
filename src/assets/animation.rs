//! Writes a range of frames as an animated GIF.

use std::path::Path;

use anyhow::Result;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, RgbaImage};

use super::output::Picture;
use super::write::write_file;

/// Players slow a frame of less than 20 ms to 100 ms.
pub const MAX_FPS: f64 = 50.0;

/// Writes `frames` as a loop, each with a palette of its own.
pub fn save_gif(path: &Path, fps: f64, frames: impl Iterator<Item = Result<Picture>>) -> Result<()> {
    // The quantiser learns from one pixel in this many.
    const SAMPLING: i32 = 5;
    let mut bytes = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, SAMPLING);
    encoder.set_repeat(Repeat::Infinite)?;
    // The format counts hundredths of a second. Rounding each start, and not each delay, keeps the whole in time.
    let start = |index: u32| (100.0 * f64::from(index) / fps).round() as u32;
    for (index, frame) in (0..).zip(frames) {
        let Picture::Display(size, pixels) = frame? else { unreachable!("a GIF holds displayed pictures") };
        let image = RgbaImage::from_vec(size.x, size.y, pixels.into_flattened()).expect("the size is the picture's");
        let delay = Delay::from_numer_denom_ms(10 * (start(index + 1) - start(index)), 1);
        encoder.encode_frame(Frame::from_parts(image, 0, 0, delay))?;
    }
    drop(encoder);
    write_file(path, &bytes)
}
