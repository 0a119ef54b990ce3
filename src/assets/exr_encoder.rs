//! Encodes OpenEXR with ZIP compression at its fastest level.
//!
//! The low bits of a float are noise, in which a thorough search for repeats finds little. The `exr` crate has no
//! choice of level, so the blocks are compressed here, and the crate writes the file round them.

use std::io::Cursor;
use std::ops::Range;

use anyhow::Result;
use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::writer::ChunksWriter;
use exr::meta::attribute::AttributeValue;
use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, Text, WritableImage};
use glam::UVec2;
use miniz_oxide::deflate::{CompressionLevel, compress_to_vec_zlib};

use super::stamp::{STAMP_KEY, Stamp};

/// Encodes any channels, without loss.
pub(crate) fn encode_channels(
    size: UVec2,
    channels: Vec<AnyChannel<FlatSamples>>,
    stamp: Option<&Stamp>,
) -> Result<Vec<u8>> {
    let width = size.x as usize;
    let height = size.y as usize;
    let zip = Encoding::SMALL_LOSSLESS;
    let mut image = Image::from_encoded_channels((width, height), zip, AnyChannels::sort(channels.into()));
    if let Some(stamp) = stamp {
        let text = Text::from_slice_unchecked(&serde_json::to_vec(stamp)?);
        image.layer_data.attributes.other.insert(STAMP_KEY.into(), AttributeValue::Text(text));
    }

    let rows_per_block = zip.compression.scan_lines_per_block();
    let mut bytes = Vec::new();
    exr::block::write(Cursor::new(&mut bytes), image.write().infer_meta_data(), true, |_, file| {
        for (index, first_row) in (0..height).step_by(rows_per_block).enumerate() {
            let mut block = Vec::new();
            for row in first_row..height.min(first_row + rows_per_block) {
                for channel in &image.layer_data.channel_data.list {
                    append_samples(&mut block, &channel.sample_data, row * width..(row + 1) * width);
                }
            }
            let rows =
                CompressedScanLineBlock { y_coordinate: first_row as i32, compressed_pixels_le: compress(block) };
            file.write_chunk(index, Chunk { layer_index: 0, compressed_block: CompressedBlock::ScanLine(rows) })?;
        }
        Ok(())
    })?;
    Ok(bytes)
}

fn append_samples(block: &mut Vec<u8>, samples: &FlatSamples, range: Range<usize>) {
    const { assert!(cfg!(target_endian = "little"), "OpenEXR is little-endian") };
    block.extend_from_slice(match samples {
        FlatSamples::F16(values) => bytemuck::cast_slice(&values[range]),
        FlatSamples::F32(values) => bytemuck::cast_slice(&values[range]),
        FlatSamples::U32(values) => bytemuck::cast_slice(&values[range]),
    });
}

/// The format puts the even bytes before the odd ones, and deflates their differences. A block that would not shrink
/// is stored as it is.
fn compress(block: Vec<u8>) -> Vec<u8> {
    let mut parted = vec![0; block.len()];
    let (even, odd) = parted.split_at_mut(block.len() / 2);
    for (index, pair) in block.as_chunks::<2>().0.iter().enumerate() {
        even[index] = pair[0];
        odd[index] = pair[1];
    }
    let mut previous = 128;
    for byte in &mut parted {
        let difference = byte.wrapping_sub(previous).wrapping_add(128);
        previous = std::mem::replace(byte, difference);
    }
    let deflated = compress_to_vec_zlib(&parted, CompressionLevel::BestSpeed as u8);
    if deflated.len() < block.len() { deflated } else { block }
}

#[cfg(test)]
mod tests {
    use exr::prelude::{ReadChannels, ReadLayers};
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    #[test]
    fn blocks_that_shrink_and_blocks_that_do_not_are_read_back_bit_for_bit() {
        // The first block is noise, the second is a sun beyond the range of half floats, and the third is short.
        let size = UVec2::new(5, 35);
        let noise = |index: u32| xxh3_64(&index.to_le_bytes()) as u32;
        let words = (0..size.element_product()).map(|index| if index < 80 { noise(index) } else { 7 });
        let floats = (0..size.element_product()).map(|index| if index < 80 { noise(!index) as f32 } else { 1.6e9 });
        let channels = vec![
            AnyChannel::new("G", FlatSamples::U32(words.collect())),
            AnyChannel::new("R", FlatSamples::F32(floats.collect())),
        ];
        let bytes = encode_channels(size, channels.clone(), None).unwrap();
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
        let image = reader.all_attributes().pedantic().from_buffered(Cursor::new(bytes)).unwrap();
        assert_eq!(image.layer_data.channel_data.list.into_vec(), channels);
    }
}
