//! Writes a range of frames as an animated GIF.

use std::path::Path;

use anyhow::Result;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use glam::UVec2;

use super::output::Picture;
use super::range_writer::encode_all;
use super::write::write_file;

/// Players slow a frame of less than 20 ms to 100 ms.
pub const MAX_FPS: f64 = 50.0;

/// Writes `pictures` of this size as a loop, each with a palette of its own.
pub fn save_gif(path: &Path, size: UVec2, fps: f64, pictures: impl Iterator<Item = Result<Picture>>) -> Result<()> {
    // The quantiser learns from one pixel in this many.
    const SAMPLING: i32 = 5;
    let width = u16::try_from(size.x)?;
    let height = u16::try_from(size.y)?;
    let frames = encode_all(size, pictures, |picture| {
        let Picture::Display(_, mut pixels) = picture else { unreachable!("a GIF holds displayed pictures") };
        let mut frame = Frame::from_rgba_speed(width, height, pixels.as_flattened_mut(), SAMPLING);
        frame.make_lzw_pre_encoded();
        Ok(frame)
    })?;

    let mut encoder = Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(Repeat::Infinite)?;
    // The format counts hundredths of a second. Rounding each start, and not each delay, keeps the whole in time.
    let start = |index: u32| (100.0 * f64::from(index) / fps).round() as u64;
    for (index, frame) in (0..).zip(frames) {
        let delay = (start(index + 1) - start(index)) as u16;
        encoder.write_lzw_pre_encoded_frame(&Frame { delay, dispose: DisposalMethod::Background, ..frame })?;
    }
    write_file(path, &encoder.into_inner()?)
}
