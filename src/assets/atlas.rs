//! The atlas of block tiles, with a border round each tile at every mip level.

use std::path::Path;

use anyhow::{Result, ensure};
use glam::{IVec3, UVec2, Vec3, Vec4};

use super::images::read_image;
use super::inputs::Inputs;
use crate::geometry::noise::lattice_random;
use crate::geometry::voxels::Tile;
use crate::scene::{Color, decode_srgb};

const TILE_COUNT: u32 = Tile::ALL.len() as u32;
const MAX_TILE_SIDE: u32 = 256;
const BUILT_IN_TILE_SIDE: u32 = 16;

/// The tiles that the faces of blocks show.
pub struct Atlas {
    /// The side of a tile in texels, which is a power of two.
    pub tile_side: u32,
    /// Each tile is a square of linear colours, in rows. Alpha is how much of the vertex's tint a texel takes.
    tiles: Vec<Vec<Vec4>>,
}

impl Atlas {
    pub(super) fn load(path: &Path, inputs: &Inputs) -> Result<Self> {
        let image = read_image(path, inputs)?.into_rgba32f();
        let tile_side = image.height();
        ensure!(
            tile_side.is_power_of_two() && tile_side <= MAX_TILE_SIDE && image.width() == TILE_COUNT * tile_side,
            "{} is {}x{tile_side}, but an atlas is {TILE_COUNT} square tiles in a row, \
             with a side of 2, 4, 8 ... up to {MAX_TILE_SIDE}",
            path.display(),
            image.width()
        );
        Ok(Self::new(tile_side, |tile, x, y| {
            let texel = Vec4::from(image.get_pixel(tile as u32 * tile_side + x, y).0);
            texel.truncate().map(decode_srgb).extend(1.0 - texel.w)
        }))
    }

    fn new(tile_side: u32, texel: impl Fn(Tile, u32, u32) -> Vec4) -> Self {
        let mut tiles = Vec::new();
        for tile in Tile::ALL {
            let indices = 0..tile_side * tile_side;
            tiles.push(indices.map(|index| texel(tile, index % tile_side, index / tile_side)).collect());
        }
        Self { tile_side, tiles }
    }

    /// The size of the first mip level. A tile lies in the middle of a cell twice as wide, and repeats into the border.
    pub fn size(&self) -> UVec2 {
        UVec2::new(TILE_COUNT, 1) * 2 * self.tile_side
    }

    /// The mip levels, down to the one in which a tile is a texel. Each tile is filtered by itself, so none bleeds into
    /// its neighbour. The texels hold the square roots of their colours.
    pub fn levels(&self) -> Vec<Vec<[u8; 4]>> {
        (0..=self.tile_side.ilog2()).map(|level| self.mip_level(level)).collect()
    }

    fn mip_level(&self, level: u32) -> Vec<[u8; 4]> {
        let side = self.tile_side >> level;
        let mut texels = Vec::new();
        for cell_y in 0..2 * side {
            // Upwards a tile is clamped, since grass and snow are at the top of some. Sideways it wraps.
            let y = cell_y.saturating_sub(side / 2).min(side - 1);
            for tile in &self.tiles {
                for cell_x in 0..2 * side {
                    let x = (cell_x + side.div_ceil(2)) % side;
                    let mean = self.box_filter(tile, UVec2::new(x, y), level);
                    let encoded = mean.truncate().map(f32::sqrt).extend(mean.w);
                    texels.push(encoded.to_array().map(|value| (255.0 * value).round() as u8));
                }
            }
        }
        texels
    }

    /// The mean of the texels of a tile that one texel of a mip level covers.
    fn box_filter(&self, tile: &[Vec4], texel: UVec2, level: u32) -> Vec4 {
        let footprint = 1 << level;
        let corner = footprint * texel;
        let mut sum = Vec4::ZERO;
        for y in corner.y..corner.y + footprint {
            for x in corner.x..corner.x + footprint {
                sum += tile[(y * self.tile_side + x) as usize];
            }
        }
        sum / (footprint * footprint) as f32
    }
}

impl Default for Atlas {
    fn default() -> Self {
        Self::new(BUILT_IN_TILE_SIDE, |tile, x, y| built_in_texel(tile, x as i32, y as i32))
    }
}

fn built_in_texel(tile: Tile, x: i32, y: i32) -> Vec4 {
    // This is a random number that is the same over a speck of this size. Each row of specks is shifted, as bricks are.
    let speck = |width: i32, height: i32| {
        let row = y / height;
        lattice_random(IVec3::new((x + row * 5) % 16 / width, row, width), tile as u32) as f32
    };
    let fine = speck(1, 1);
    let fringe = 2 + (3.0 * lattice_random(IVec3::new(x, 0, 0), 99)) as i32;
    let from_middle = (2 * x - 15).abs().max((2 * y - 15).abs()) / 2;
    let tinted = |color: Vec3| color.extend(1.0);
    let untinted = |color: Vec3| color.extend(0.0);
    match tile {
        Tile::Grass => tinted(shade(0x4c7c2c, 0x78a844, 0.7 * fine + 0.3 * speck(2, 2))),
        Tile::GrassSide if y < fringe => built_in_texel(Tile::Grass, x, y),
        Tile::GrassSide if y == fringe => 0.6 * built_in_texel(Tile::Dirt, x, y),
        Tile::GrassSide => built_in_texel(Tile::Dirt, x, y),
        Tile::Dirt if fine > 0.97 => untinted(Color(0x84807a).linear()),
        Tile::Dirt => untinted(shade(0x5c4028, 0x966c48, 0.6 * fine + 0.4 * speck(2, 1))),
        Tile::Stone => untinted(shade(0x606266, 0x94959a, 0.55 * speck(4, 1) + 0.25 * speck(8, 4) + 0.2 * fine)),
        Tile::Sand => untinted(shade(0xc4b080, 0xe0d2a4, fine)),
        Tile::Snow => untinted(shade(0xdce4f0, 0xf4f8fc, 0.3 + 0.7 * fine)),
        Tile::SnowSide if y < fringe + 2 => built_in_texel(Tile::Snow, x, y),
        Tile::SnowSide => built_in_texel(Tile::Stone, x, y),
        Tile::Rings if from_middle < 7 => {
            untinted(shade(0x8c6c3c, 0xbc9860, 0.6 * (from_middle % 2) as f32 + 0.4 * fine))
        }
        Tile::Bark | Tile::Rings => untinted(shade(0x382814, 0x745834, 0.5 * (x % 3) as f32 / 2.0 + 0.5 * speck(1, 4))),
        Tile::Leaves if fine < 0.2 => tinted(Color(0x142c10).linear()),
        Tile::Leaves => tinted(shade(0x24501c, 0x589034, 0.6 * fine + 0.4 * speck(2, 2) - 0.1)),
        Tile::Water => untinted(shade(0x14487c, 0x205c94, speck(4, 1))),
        Tile::Lantern if from_middle == 7 || x % 8 == 7 => untinted(Color(0x302418).linear()),
        Tile::Lantern => untinted(shade(0xe08828, 0xffd880, 1.1 - from_middle as f32 / 8.0 - 0.3 * fine)),
    }
}

/// Picks one of five flat shades between two sRGB colours, as a pixel artist would.
fn shade(dark: u32, light: u32, lightness: f32) -> Vec3 {
    let step = (lightness.clamp(0.0, 0.999) * 5.0).floor();
    Color(dark).linear().lerp(Color(light).linear(), step / 4.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_texel_of_a_cell_is_its_own_tiles_at_every_level() {
        let atlas = Atlas::new(8, |tile, _, _| Vec4::splat(tile as u32 as f32 / 255.0));
        assert_eq!(atlas.levels().len(), 4);
        for (level, texels) in atlas.levels().into_iter().enumerate() {
            let size = atlas.size() >> level as u32;
            assert_eq!(texels.len(), size.element_product() as usize);
            assert!((0..).zip(texels).all(|(index, texel)| u32::from(texel[3]) == index % size.x / size.y));
        }
    }
}
