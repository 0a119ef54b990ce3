//! A landscape of blocks, and the faces of it that can be seen.

use std::collections::VecDeque;

use glam::{DVec3, IVec3, Vec3};

use super::mesh::{Mesh, Paint};
use super::noise::{fbm, lattice_random, smoothstep, value_noise};

/// The atlas's tiles, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// The top of a grass block.
    Grass,
    /// Dirt with a fringe of grass.
    GrassSide,
    /// The soil under grass.
    Dirt,
    /// Bare rock.
    Stone,
    /// The shore and the river's bed.
    Sand,
    /// The top of a snowy block.
    Snow,
    /// Stone with a fringe of snow.
    SnowSide,
    /// The side of a log.
    Bark,
    /// The end of a log.
    Rings,
    /// A tree's crown.
    Leaves,
    /// The river.
    Water,
    /// A block that glows.
    Lantern,
}

impl Tile {
    /// Every tile, from left to right in an atlas.
    pub const ALL: [Self; 12] = {
        use Tile::*;
        [Grass, GrassSide, Dirt, Stone, Sand, Snow, SnowSide, Bark, Rings, Leaves, Water, Lantern]
    };

    /// What a block with this top shows towards `normal`.
    fn facing(self, normal: IVec3) -> Self {
        match (self, normal.y) {
            (Self::Grass, 0) => Self::GrassSide,
            (Self::Snow, 0) => Self::SnowSide,
            (Self::Rings, 0) => Self::Bark,
            (Self::Grass | Self::Snow, -1) => Self::Dirt,
            _ => self,
        }
    }
}

/// The skylight under the open sky. Each step from there into the shade is one less.
const FULL_SKY: u8 = 8;
const SIDES: [IVec3; 6] = [IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];

/// Blocks of one metre, `size` to a side round the origin, and from height 0 up to about `height`.
pub(crate) fn landscape(seed: u32, size: u32, height: u32) -> Mesh {
    /// This leaves room for the trees.
    const HEADROOM: i32 = 12;
    let size = IVec3::new(size as i32, height as i32 + HEADROOM, size as i32);
    let volume = size.element_product() as usize;
    let mut grid =
        VoxelGrid { seed, size, terrain_height: height.into(), blocks: vec![None; volume], skylight: vec![0; volume] };
    grid.generate_terrain();
    grid.spread_skylight();
    grid.to_mesh()
}

struct VoxelGrid {
    seed: u32,
    size: IVec3,
    /// About the height of the highest peaks.
    terrain_height: f64,
    /// A block is known by the tile on its top, and air is `None`.
    blocks: Vec<Option<Tile>>,
    skylight: Vec<u8>,
}

struct Tree {
    root: IVec3,
    is_conifer: bool,
}

/// Light that has reached a cell, and waits in the flood fill's queue.
struct ArrivingLight {
    cell: IVec3,
    level: u8,
}

#[derive(Default)]
struct Faces {
    positions: Vec<DVec3>,
    normals: Vec<Vec3>,
    paints: Vec<Paint>,
    triangles: Vec<[u32; 3]>,
}

impl VoxelGrid {
    fn index(&self, cell: IVec3) -> Option<usize> {
        let is_inside = cell.min_element() >= 0 && cell.cmplt(self.size).all();
        is_inside.then(|| (cell.y + self.size.y * (cell.x + self.size.x * cell.z)) as usize)
    }

    fn block(&self, cell: IVec3) -> Option<Tile> {
        self.blocks[self.index(cell)?]
    }

    fn is_solid(&self, cell: IVec3) -> bool {
        cell.y < 0 || self.block(cell).is_some()
    }

    /// Puts a block in a cell, unless the cell has one already or lies outside the grid.
    fn put(&mut self, cell: IVec3, tile: Tile) {
        if let Some(index) = self.index(cell) {
            self.blocks[index].get_or_insert(tile);
        }
    }

    /// The cell at the foot of each column.
    fn columns(&self) -> impl Iterator<Item = IVec3> + use<> {
        let size = self.size;
        (0..size.z).flat_map(move |z| (0..size.x).map(move |x| IVec3::new(x, 0, z)))
    }

    /// The ground has mountains towards -Z, and a river through the hills before them.
    fn ground_height(&self, column: IVec3) -> i32 {
        let seed = self.seed;
        let point = column.as_dvec3() / 36.0;
        let across = column.as_dvec3() / self.size.as_dvec3() - 0.5;
        let ridge = 1.0 - 1.7 * fbm(point * 0.9, 3, seed ^ 1).abs();
        let towards_mountains = 0.12 * value_noise(point, seed ^ 2) - across.z + 0.9 * across.x * across.x;
        let mountains = smoothstep(0.02, 0.36, towards_mountains);
        let from_river = across.x - 0.16 * value_noise(point.with_x(0.0) * 1.3, seed ^ 3) - 0.25 * across.z;
        let up_the_bank = from_river.abs() + 0.04 * value_noise(3.0 * point, seed ^ 4) + 0.3 * mountains;
        let hills = smoothstep(0.025, 0.17, up_the_bank) * (0.15 + 0.13 * fbm(point * 1.4, 3, seed));
        ((0.06 + hills + 0.76 * mountains * ridge * ridge) * self.terrain_height) as i32
    }

    fn generate_terrain(&mut self) {
        let seed = self.seed;
        let water_level = (0.1 * self.terrain_height) as i32 + 1;
        let mut trees = Vec::new();
        for column in self.columns() {
            let top = self.ground_height(column);
            let neighbours = [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z].map(|step| column + step);
            let is_cliff = neighbours.into_iter().any(|neighbour| top - self.ground_height(neighbour) > 2);
            let altitude = f64::from(top) / self.terrain_height + 0.08 * value_noise(column.as_dvec3() / 5.0, seed ^ 5);
            let surface = if top <= water_level {
                Tile::Sand
            } else if altitude > 0.68 {
                Tile::Snow
            } else if altitude > 0.5 || is_cliff {
                Tile::Stone
            } else {
                Tile::Grass
            };
            self.fill_column(column.with_y(top), surface, water_level);

            let random = lattice_random(column, seed);
            let may_have_tree = surface == Tile::Grass && column.x % 2 == 0 && column.z % 2 == 0;
            let tree_density = 0.075 * smoothstep(-0.3, 0.5, value_noise(column.as_dvec3() / 17.0, seed ^ 6));
            if may_have_tree && random < tree_density {
                trees.push(Tree { root: column.with_y(top), is_conifer: altitude > 0.3 });
            } else if top == water_level && random < 0.012 {
                // A lantern stands on a post at the water's edge.
                self.put(column.with_y(top + 1), Tile::Rings);
                self.put(column.with_y(top + 2), Tile::Lantern);
            }
        }
        for tree in trees {
            self.plant(tree);
        }
    }

    /// Fills a column with ground up to the cell `top`, and with water from there to the water level.
    fn fill_column(&mut self, top: IVec3, surface: Tile, water_level: i32) {
        let subsoil = match surface {
            Tile::Grass => Tile::Dirt,
            Tile::Sand => Tile::Sand,
            _ => Tile::Stone,
        };
        for y in 0..=top.y.max(water_level - 1) {
            let depth = top.y - y;
            let tile = match depth {
                ..0 => Tile::Water,
                0 => surface,
                1..3 => subsoil,
                _ => Tile::Stone,
            };
            self.put(top.with_y(y), tile);
        }
    }

    fn plant(&mut self, Tree { root, is_conifer }: Tree) {
        let trunk_height = 4 + (3.0 * lattice_random(root, self.seed ^ 7)) as i32;
        for y in 1..=trunk_height {
            self.put(root + IVec3::Y * y, Tile::Rings);
        }
        let radii: &[i32] = if is_conifer { &[2, 1, 2, 1, 1, 0] } else { &[2, 2, 1, 1] };
        let lowest_leaves = if is_conifer { trunk_height - 2 } else { trunk_height - 1 };
        for (y, &radius) in (lowest_leaves..).zip(radii) {
            for x in -radius..=radius {
                for z in -radius..=radius {
                    let cell = root + IVec3::new(x, y, z);
                    let is_corner = radius > 0 && x.abs() == radius && z.abs() == radius;
                    if !is_corner || (!is_conifer && lattice_random(cell, self.seed ^ 8) < 0.35) {
                        self.put(cell, Tile::Leaves);
                    }
                }
            }
        }
    }

    /// Spreads skylight from the open sky into the shade, by a breadth-first flood fill.
    fn spread_skylight(&mut self) {
        let mut queue = VecDeque::new();
        for column in self.columns() {
            let from_top = (0..self.size.y).rev().map(|y| column.with_y(y));
            for cell in from_top.take_while(|cell| !self.is_solid(*cell)) {
                queue.push_back(ArrivingLight { cell, level: FULL_SKY });
            }
        }
        while let Some(ArrivingLight { cell, level }) = queue.pop_front() {
            let Some(index) = self.index(cell) else { continue };
            if self.blocks[index].is_none() && self.skylight[index] < level {
                self.skylight[index] = level;
                queue.extend(SIDES.map(|side| ArrivingLight { cell: cell + side, level: level - 1 }));
            }
        }
    }

    /// Returns the occlusion of the corner that lies towards `u` and `v` on the face that looks into the cell `air`.
    ///
    /// A corner is shaded by the three blocks beside it, and takes the mean skylight of the air round it
    /// (Lysenko 2013, "Ambient occlusion for Minecraft-like worlds").
    fn corner_occlusion(&self, air: IVec3, [u, v]: [IVec3; 2]) -> Paint {
        let around = [air, air + u, air + v, air + u + v];
        let [_, first_side, second_side, diagonal] = around.map(|cell| u8::from(self.is_solid(cell)));
        // Two side blocks close the corner, whatever the diagonal one is.
        let occluders = if first_side + second_side == 2 { 3 } else { first_side + second_side + diagonal };

        let mut open_cells = 0;
        let mut skylight_sum = 0;
        for cell in around.into_iter().filter(|cell| !self.is_solid(*cell)) {
            open_cells += 1;
            skylight_sum += u32::from(self.index(cell).map_or(FULL_SKY, |index| self.skylight[index]));
        }
        let skylight = (255 * skylight_sum / (open_cells * u32::from(FULL_SKY))) as u8;
        Paint { shade: 85 * occluders, cover: 255 - skylight, ..Paint::default() }
    }

    /// Makes a quad of each face that has air before it.
    fn to_mesh(&self) -> Mesh {
        let mut faces = Faces::default();
        for column in self.columns() {
            for cell in (0..self.size.y).map(|y| column.with_y(y)) {
                let Some(block) = self.block(cell) else { continue };
                for normal in SIDES.into_iter().filter(|side| !self.is_solid(cell + *side)) {
                    self.add_face(&mut faces, cell, normal, block.facing(normal));
                }
            }
        }
        let Faces { positions, normals, paints, triangles } = faces;
        Mesh { paints, normals, ..Mesh::new(&positions, triangles).expect("a landscape has ground") }
    }

    fn add_face(&self, faces: &mut Faces, cell: IVec3, normal: IVec3, tile: Tile) {
        let origin = (self.size / 2).with_y(0).as_dvec3();
        let u = IVec3::new(normal.z, normal.x, normal.y);
        let v = normal.cross(u);
        let first = faces.positions.len();
        for towards in [[-u, -v], [u, -v], [u, v], [-u, v]] {
            let position = cell.as_dvec3() + 0.5 + 0.5 * (normal + towards[0] + towards[1]).as_dvec3();
            let variation = value_noise(position * DVec3::new(1.0, 2.0, 1.0) / 19.0, self.seed ^ 9);
            let occlusion = self.corner_occlusion(cell + normal, towards);
            faces.positions.push(position - origin);
            faces.normals.push(normal.as_vec3());
            faces.paints.push(Paint { tint: (127.0 + 127.0 * variation) as u8, kind: tile as u8 + 1, ..occlusion });
        }

        // The quad is cut along its lighter diagonal, so that a dark corner stays in its corner.
        let shade = |corner: usize| u32::from(faces.paints[first + corner].shade);
        let rotation = usize::from(shade(0) + shade(2) > shade(1) + shade(3));
        for triangle in [[0, 1, 2], [0, 2, 3]] {
            faces.triangles.push(triangle.map(|corner| (first + (corner + rotation) % 4) as u32));
        }
    }
}
