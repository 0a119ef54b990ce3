//! Encodes and writes the pictures of a range on all cores, while the caller draws the next.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::Result;
use glam::UVec2;

use super::output::{Extras, Picture};

/// The threads together hold no more than about this much memory.
const MAX_BYTES: usize = 1 << 30;
/// A thread holds a picture of up to 16 bytes a pixel, its channels apart, and the encoded file.
const BYTES_PER_PIXEL: usize = 48;

/// A picture, and how it is to be saved.
pub(crate) struct PictureFile {
    pub path: PathBuf,
    pub picture: Picture,
    pub extras: Extras,
}

/// Writes each of `files`, whose pictures have this size. After an error no more are drawn, and those that were
/// are still written.
pub(crate) fn write_all(size: UVec2, files: impl Iterator<Item = Result<PictureFile>>) -> Result<()> {
    encode_all(size, files, |file| file.picture.save_with(&file.path, &file.extras))?;
    Ok(())
}

/// Calls `encode` on other threads for each of `pictures`, which have this size. The results are in their order.
pub(super) fn encode_all<Drawn: Send, Encoded: Send>(
    size: UVec2,
    pictures: impl Iterator<Item = Result<Drawn>>,
    encode: impl Fn(Drawn) -> Result<Encoded> + Sync,
) -> Result<Vec<Encoded>> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let thread_count = (MAX_BYTES / (BYTES_PER_PIXEL * size.element_product() as usize)).clamp(1, cores);
    // The channel holds nothing, so the caller waits whenever every thread is busy.
    let (sender, receiver) = mpsc::sync_channel::<(usize, Drawn)>(0);
    let receiver = Mutex::new(receiver);
    let has_failed = AtomicBool::new(false);
    let next_picture = || receiver.lock().expect("no thread panics while it waits").recv().ok();
    let encode_until_the_end = || {
        let mut outcomes = Vec::new();
        while let Some((index, picture)) = next_picture() {
            let outcome = encode(picture);
            has_failed.fetch_or(outcome.is_err(), Ordering::Relaxed);
            outcomes.push((index, outcome));
        }
        outcomes
    };

    let mut outcomes = thread::scope(|scope| {
        let encoders: Vec<_> = (0..thread_count).map(|_| scope.spawn(encode_until_the_end)).collect();
        for (index, picture) in pictures.take_while(|_| !has_failed.load(Ordering::Relaxed)).enumerate() {
            sender.send((index, picture?)).expect("the receiver is alive");
        }
        drop(sender);
        let outcomes = encoders.into_iter().flat_map(|encoder| encoder.join().expect("an encoder does not panic"));
        anyhow::Ok(Vec::from_iter(outcomes))
    })?;
    outcomes.sort_by_key(|(index, _)| *index);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(path: PathBuf, level: u8) -> Result<PictureFile> {
        Ok(PictureFile { path, picture: Picture::Display(UVec2::ONE, vec![[level; 4]]), extras: Extras::default() })
    }

    #[test]
    fn each_picture_reaches_its_own_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = |level: u8| folder.path().join(format!("{level}.png"));
        write_all(UVec2::ONE, (0..20).map(|level| file(path(level), level))).unwrap();
        assert!((0..20).all(|level| image::open(path(level)).unwrap().into_rgb8()[(0, 0)].0 == [level; 3]));
    }

    #[test]
    fn results_keep_their_order_and_a_failure_to_draw_ends_the_range() {
        let slow_when_even = |number: u64| {
            thread::sleep(std::time::Duration::from_millis(1 - number % 2));
            Ok(number)
        };
        assert_eq!(encode_all(UVec2::ONE, (0..20).map(Ok), slow_when_even).unwrap(), Vec::from_iter(0..20));
        assert!(encode_all(UVec2::ONE, [Ok(0), Err(anyhow::anyhow!("lost"))].into_iter(), slow_when_even).is_err());
    }

    #[test]
    fn a_file_that_cannot_be_written_ends_even_an_endless_range() {
        let folder = tempfile::tempdir().unwrap();
        let error = write_all(UVec2::ONE, std::iter::repeat_with(|| file(folder.path().into(), 0))).unwrap_err();
        assert!(format!("{error:#}").contains("it is a folder"), "{error:#}");
    }
}
