//! Reading back a picture that an earlier run saved.

use std::io::Cursor;

use anyhow::{Context, Result};
use exr::meta::attribute::AttributeValue;
use exr::prelude::{MetaData, ReadChannels, ReadLayers};
use glam::UVec2;

use super::output::PictureKind;
use super::stamp::{STAMP_KEY, Stamp};

/// What a picture's file says ahead of its pixels.
pub struct Header {
    /// The picture's size in pixels.
    pub size: UVec2,
    /// The record of how it was made, if it has one.
    pub stamp: Option<Stamp>,
}

/// Reads the start of a picture's file. An error means that the file is broken.
pub fn read_header(bytes: &[u8], kind: PictureKind) -> Result<Header> {
    match kind {
        PictureKind::Display => {
            let reader = open_png(bytes)?;
            let info = reader.info();
            let chunk = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == STAMP_KEY);
            let stamp = chunk.map(|chunk| Stamp::parse(chunk.text.as_bytes()));
            Ok(Header { size: info.size().into(), stamp })
        }
        PictureKind::Linear => {
            let is_pedantic = false;
            let metadata = MetaData::read_from_buffered(bytes, is_pedantic)?;
            let layer = metadata.headers.first().context("it has no layer")?;
            let stamp = match layer.own_attributes.other.get(STAMP_KEY.as_bytes()) {
                Some(AttributeValue::Text(text)) => Some(Stamp::parse(text.bytes())),
                _ => None,
            };
            let size = UVec2::new(layer.layer_size.width() as u32, layer.layer_size.height() as u32);
            Ok(Header { size, stamp })
        }
    }
}

/// Decodes every pixel, and fails if the file is cut short or damaged. Check the header's size first.
pub fn check_whole(bytes: &[u8], kind: PictureKind) -> Result<()> {
    match kind {
        PictureKind::Display => {
            let mut reader = open_png(bytes)?;
            while reader.next_row()?.is_some() {}
            reader.finish()?;
        }
        PictureKind::Linear => {
            let channels = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
            channels.first_valid_layer().all_attributes().pedantic().from_buffered(Cursor::new(bytes))?;
        }
    }
    Ok(())
}

fn open_png(bytes: &[u8]) -> Result<png::Reader<Cursor<&[u8]>>> {
    let mut options = png::DecodeOptions::default();
    // By default a damaged text chunk is skipped, and the frame would pass for one that has no stamp.
    options.set_skip_ancillary_crc_failures(false);
    Ok(png::Decoder::new_with_options(Cursor::new(bytes), options).read_info()?)
}
