//! The atlas of block tiles, with a border round each tile at every mip level.

use std::path::Path;

use anyhow::{Result, ensure};
use glam::{IVec3, UVec2, Vec3, Vec4};

use super::images::read_image;
use super::inputs::Inputs;
use crate::geometry::noise::lattice_random;
use crate::geometry::voxels::Tile;
use crate::scene::{Color, decode_srgb};

const COUNT: u32 = Tile::ALL.len() as u32;

/// Each tile is a square of linear colours. Alpha is how much of the vertex's tint it takes.
pub struct Atlas {
    /// A power of two.
    pub tile_side: u32,
    tiles: Vec<Vec<Vec4>>,
}

impl Atlas {
    pub fn load(path: &Path, inputs: &Inputs) -> Result<Self> {
        let image = read_image(path, inputs)?.into_rgba32f();
        let tile_side = image.height();
        ensure!(
            tile_side.is_power_of_two() && tile_side <= 256 && image.width() == COUNT * tile_side,
            "{} is {}x{tile_side}, but an atlas is {COUNT} square tiles in a row, with a side of 2, 4, 8 ... up to 256",
            path.display(),
            image.width()
        );
        Ok(Self::new(tile_side, |tile, x, y| {
            let texel = Vec4::from(image.get_pixel(tile as u32 * tile_side + x, y).0);
            texel.truncate().map(decode_srgb).extend(1.0 - texel.w)
        }))
    }

    fn new(tile_side: u32, texel: impl Fn(Tile, u32, u32) -> Vec4) -> Self {
        let tile =
            |tile| (0..tile_side * tile_side).map(|index| texel(tile, index % tile_side, index / tile_side)).collect();
        Self { tile_side, tiles: Tile::ALL.into_iter().map(tile).collect() }
    }

    /// The size of the first level. A tile lies in the middle of a cell twice as wide, and repeats into the border.
    pub fn size(&self) -> UVec2 {
        UVec2::new(COUNT, 1) * 2 * self.tile_side
    }

    /// From the first level to the one in which a tile is a texel. Each tile is halved by itself, so none takes from
    /// its neighbour. The texels hold the square roots of their colours.
    pub fn levels(&self) -> Vec<Vec<[u8; 4]>> {
        let level = |level: u32| {
            let (side, span) = (self.tile_side >> level, 1 << level);
            let texel = |index: u32| {
                let (x, y) = (index % (2 * side * COUNT), index / (2 * side * COUNT));
                // Sideways a tile wraps. Upwards it is clamped, since grass and snow are at the top of some.
                let corner =
                    span * UVec2::new((x + side + side.div_ceil(2)) % side, y.saturating_sub(side / 2).min(side - 1));
                let covered = (0..span * span).map(|at| corner + UVec2::new(at % span, at / span));
                let tile = &self.tiles[(x / (2 * side)) as usize];
                let mean = covered.map(|at| tile[(at.y * self.tile_side + at.x) as usize]).sum::<Vec4>()
                    / (span * span) as f32;
                mean.truncate().map(f32::sqrt).extend(mean.w).to_array().map(|value| (255.0 * value).round() as u8)
            };
            (0..4 * side * side * COUNT).map(texel).collect()
        };
        (0..=self.tile_side.ilog2()).map(level).collect()
    }
}

impl Default for Atlas {
    fn default() -> Self {
        Self::new(16, |tile, x, y| painted(tile, x as i32, y as i32))
    }
}

fn painted(tile: Tile, x: i32, y: i32) -> Vec4 {
    let speck = |width: i32, height: i32| {
        lattice_random(IVec3::new((x + y / height * 5) % 16 / width, y / height, width), tile as u32) as f32
    };
    // A few flat shades, as a pixel artist would use.
    let shades = |dark: u32, light: u32, value: f32| -> Vec3 {
        Color(dark).linear().lerp(Color(light).linear(), (value.clamp(0.0, 0.999) * 5.0).floor() / 4.0)
    };
    let (fine, fringe) = (speck(1, 1), 2 + (3.0 * lattice_random(IVec3::new(x, 0, 0), 99)) as i32);
    let from_middle = (2 * x - 15).abs().max((2 * y - 15).abs()) / 2;
    match tile {
        Tile::Grass => shades(0x4c7c2c, 0x78a844, 0.7 * fine + 0.3 * speck(2, 2)).extend(1.0),
        Tile::GrassSide if y < fringe => painted(Tile::Grass, x, y),
        Tile::GrassSide => painted(Tile::Dirt, x, y) * if y == fringe { 0.6 } else { 1.0 },
        Tile::Dirt if fine > 0.97 => Color(0x84807a).linear().extend(0.0),
        Tile::Dirt => shades(0x5c4028, 0x966c48, 0.6 * fine + 0.4 * speck(2, 1)).extend(0.0),
        Tile::Stone => shades(0x606266, 0x94959a, 0.55 * speck(4, 1) + 0.25 * speck(8, 4) + 0.2 * fine).extend(0.0),
        Tile::Sand => shades(0xc4b080, 0xe0d2a4, fine).extend(0.0),
        Tile::Snow => shades(0xdce4f0, 0xf4f8fc, 0.3 + 0.7 * fine).extend(0.0),
        Tile::SnowSide => painted(if y < fringe + 2 { Tile::Snow } else { Tile::Stone }, x, y),
        Tile::Rings if from_middle < 7 => {
            shades(0x8c6c3c, 0xbc9860, 0.6 * (from_middle % 2) as f32 + 0.4 * fine).extend(0.0)
        }
        Tile::Bark | Tile::Rings => {
            shades(0x382814, 0x745834, 0.5 * (x % 3) as f32 / 2.0 + 0.5 * speck(1, 4)).extend(0.0)
        }
        Tile::Leaves if fine < 0.2 => Color(0x142c10).linear().extend(1.0),
        Tile::Leaves => shades(0x24501c, 0x589034, 0.6 * fine + 0.4 * speck(2, 2) - 0.1).extend(1.0),
        Tile::Water => shades(0x14487c, 0x205c94, speck(4, 1)).extend(0.0),
        Tile::Lantern if from_middle == 7 || x % 8 == 7 => Color(0x302418).linear().extend(0.0),
        Tile::Lantern => shades(0xe08828, 0xffd880, 1.1 - from_middle as f32 / 8.0 - 0.3 * fine).extend(0.0),
    }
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
