//! Decodes the buffer views that `EXT_meshopt_compression` has compressed.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::{cast_slice, cast_slice_mut};
use gltf::json::{Buffer, Index};
use serde::Deserialize;

/// The extension's JSON. It says where a view's compressed bytes lie, and what they decode to.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MeshoptView {
    pub buffer: Index<Buffer>,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    pub byte_stride: usize,
    pub count: usize,
    mode: String,
    filter: Option<String>,
}

impl MeshoptView {
    /// Refuses a count that the compressed bytes cannot hold, before room is made for it.
    pub fn check_count(&self) -> Result<()> {
        // The codecs spend at least two bits on sixteen bytes, so they never come near this ratio.
        const MAX_COMPRESSION_RATIO: usize = 1024;
        let min_length = self.count.saturating_mul(self.byte_stride) / MAX_COMPRESSION_RATIO;
        ensure!(min_length as u64 <= self.byte_length, "its meshopt data is too short for its count");
        Ok(())
    }

    pub fn decode(&self, compressed: &[u8]) -> Result<Vec<u8>> {
        self.decode_by_mode(compressed).context("cannot unpack its meshopt data")
    }

    fn decode_by_mode(&self, compressed: &[u8]) -> Result<Vec<u8>> {
        let count = self.count;
        let is_whole_triangles = count.is_multiple_of(3);
        match (self.mode.as_str(), self.byte_stride) {
            ("ATTRIBUTES", _) => self.decode_attributes(compressed),
            ("TRIANGLES", 2) if is_whole_triangles => {
                Ok(cast_slice(&meshopt::decode_index_buffer::<u16>(compressed, count)?).into())
            }
            ("TRIANGLES", 4) if is_whole_triangles => {
                Ok(cast_slice(&meshopt::decode_index_buffer::<u32>(compressed, count)?).into())
            }
            ("INDICES", 2) => Ok(cast_slice(&meshopt::decode_index_sequence::<u16>(compressed, count)?).into()),
            ("INDICES", 4) => Ok(cast_slice(&meshopt::decode_index_sequence::<u32>(compressed, count)?).into()),
            (mode, stride) => bail!("the mode {mode:?} does not take {count} values of {stride} bytes"),
        }
    }

    fn decode_attributes(&self, compressed: &[u8]) -> Result<Vec<u8>> {
        let stride = self.byte_stride;
        // The decoder takes the stride from a type, so each stride needs a call of its own.
        macro_rules! decode {
            ($($words:literal)*) => {
                match stride {
                    $(_ if stride == 4 * $words => {
                        meshopt::decode_vertex_buffer::<[u32; $words]>(compressed, self.count)?.into_flattened()
                    })*
                    _ => bail!("a stride of {stride} is not a multiple of 4, up to 128"),
                }
            };
        }
        let mut words = decode!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
        match (self.filter.as_deref().unwrap_or("NONE"), stride) {
            ("NONE", _) => {}
            ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
            ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
            ("COLOR", 4) => meshopt::decode_filter_color::<i8>(cast_slice_mut(&mut words)),
            ("COLOR", 8) => meshopt::decode_filter_color::<i16>(cast_slice_mut(&mut words)),
            ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
            (filter, _) => bail!("the filter {filter:?} does not take a stride of {stride}"),
        }
        Ok(cast_slice(&words).into())
    }
}
