//! Buffer views that `EXT_meshopt_compression` has packed.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::{cast_slice, cast_slice_mut};
use gltf::json::{Buffer, Index};
use serde::Deserialize;
use serde_json::Value;

use super::file::File;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packing {
    buffer: Index<Buffer>,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

pub fn unpack(file: &File, extension: &Value) -> Result<Vec<u8>> {
    let Packing { buffer, byte_offset, byte_length, byte_stride: stride, count, mode, filter } =
        Packing::deserialize(extension)?;
    let packed = file.bytes(buffer, byte_offset, byte_length)?;
    // The codecs spend at least two bits on sixteen bytes.
    ensure!(count.saturating_mul(stride) / 1024 <= packed.len(), "its meshopt data is too short for its count");
    file.reserve(count as u64, stride)?;
    let unpack = || match (&*mode, stride) {
        ("ATTRIBUTES", _) => attributes(packed, count, stride, filter.as_deref().unwrap_or("NONE")),
        ("TRIANGLES", 2) if count % 3 == 0 => {
            Ok(cast_slice(&meshopt::decode_index_buffer::<u16>(packed, count)?).into())
        }
        ("TRIANGLES", 4) if count % 3 == 0 => {
            Ok(cast_slice(&meshopt::decode_index_buffer::<u32>(packed, count)?).into())
        }
        ("INDICES", 2) => Ok(cast_slice(&meshopt::decode_index_sequence::<u16>(packed, count)?).into()),
        ("INDICES", 4) => Ok(cast_slice(&meshopt::decode_index_sequence::<u32>(packed, count)?).into()),
        _ => bail!("the mode {mode:?} does not take {count} values of {stride} bytes"),
    };
    unpack().context("cannot unpack its meshopt data")
}

fn attributes(packed: &[u8], count: usize, stride: usize, filter: &str) -> Result<Vec<u8>> {
    // The decoder takes the stride from a type.
    macro_rules! decode {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == 4 * $words => meshopt::decode_vertex_buffer::<[u32; $words]>(packed, count)?.into_flattened(),)*
                _ => bail!("a stride of {stride} is not a multiple of 4, up to 128"),
            }
        };
    }
    let mut words = decode!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<i8>(cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<i16>(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        _ => bail!("the filter {filter:?} does not take a stride of {stride}"),
    }
    Ok(cast_slice(&words).into())
}
