//! A landscape of blocks, and the faces of it that can be seen.

use std::collections::VecDeque;

use glam::{DVec3, IVec3};

use super::noise::{fractal, lattice_random, noise, smoothstep};
use super::{Mesh, Paint};

/// The atlas's tiles, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    Grass,
    GrassSide,
    Dirt,
    Stone,
    Sand,
    Snow,
    SnowSide,
    Bark,
    Rings,
    Leaves,
    Water,
    Lantern,
}

impl Tile {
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

const FULL_SKY: u8 = 8;
const SIDES: [IVec3; 6] = [IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];

struct Tree {
    root: IVec3,
    is_conifer: bool,
}

struct World {
    size: IVec3,
    blocks: Vec<Option<Tile>>,
    /// Open sky is full, and each step from it into the shade is one less.
    skylight: Vec<u8>,
}

/// Blocks of one metre, `size` to a side round the origin, and from height 0 up to about `height`.
pub fn landscape(seed: u32, size: u32, height: u32) -> Mesh {
    const HEADROOM: i32 = 12;
    let size = IVec3::new(size as i32, height as i32 + HEADROOM, size as i32);
    let volume = size.element_product() as usize;
    let mut world = World { size, blocks: vec![None; volume], skylight: vec![0; volume] };
    world.raise(seed, f64::from(height));
    world.light();
    world.mesh(seed)
}

impl World {
    fn index(&self, at: IVec3) -> Option<usize> {
        let is_inside = at.min_element() >= 0 && at.cmplt(self.size).all();
        is_inside.then(|| (at.y + self.size.y * (at.x + self.size.x * at.z)) as usize)
    }

    fn is_solid(&self, at: IVec3) -> bool {
        at.y < 0 || self.index(at).is_some_and(|index| self.blocks[index].is_some())
    }

    fn put(&mut self, at: IVec3, tile: Tile) {
        if let Some(index) = self.index(at) {
            self.blocks[index].get_or_insert(tile);
        }
    }

    fn columns(&self) -> impl Iterator<Item = IVec3> + use<> {
        let size = self.size;
        (0..size.z).flat_map(move |z| (0..size.x).map(move |x| IVec3::new(x, 0, z)))
    }

    /// Mountains towards -Z, and a river through the hills before them.
    fn raise(&mut self, seed: u32, height: f64) {
        let size = self.size.as_dvec3();
        let water = (0.1 * height) as i32 + 1;
        let ground = |column: IVec3| {
            let at = column.as_dvec3() / 36.0;
            let across = column.as_dvec3() / size - 0.5;
            let ridge = 1.0 - 1.7 * fractal(at * 0.9, 3, seed ^ 1).abs();
            let range = smoothstep(0.02, 0.36, 0.12 * noise(at, seed ^ 2) - across.z + 0.9 * across.x * across.x);
            let course = across.x - 0.16 * noise(at.with_x(0.0) * 1.3, seed ^ 3) - 0.25 * across.z;
            let valley = smoothstep(0.025, 0.17, course.abs() + 0.04 * noise(3.0 * at, seed ^ 4) + 0.3 * range);
            let level = 0.06 + valley * (0.15 + 0.13 * fractal(at * 1.4, 3, seed)) + 0.76 * range * ridge * ridge;
            (level * height) as i32
        };
        let mut trees = Vec::new();
        for column in self.columns() {
            let top = ground(column);
            let luck = lattice_random(column, seed);
            let drop = [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z]
                .map(|step| top - ground(column + step))
                .into_iter()
                .max();
            let altitude = f64::from(top) / height + 0.08 * noise(column.as_dvec3() / 5.0, seed ^ 5);
            let (cap, under) = match top {
                _ if top <= water => (Tile::Sand, Tile::Sand),
                _ if altitude > 0.68 => (Tile::Snow, Tile::Stone),
                _ if altitude > 0.5 || drop > Some(2) => (Tile::Stone, Tile::Stone),
                _ => (Tile::Grass, Tile::Dirt),
            };
            for y in 0..=top.max(water - 1) {
                let tile = match top - y {
                    ..0 => Tile::Water,
                    0 => cap,
                    1..3 => under,
                    _ => Tile::Stone,
                };
                self.put(column.with_y(y), tile);
            }
            let is_plot = column.x % 2 == 0 && column.z % 2 == 0;
            let tree_density = 0.075 * smoothstep(-0.3, 0.5, noise(column.as_dvec3() / 17.0, seed ^ 6));
            if cap == Tile::Grass && is_plot && luck < tree_density {
                trees.push(Tree { root: column.with_y(top), is_conifer: altitude > 0.3 });
            } else if cap == Tile::Sand && top == water && luck < 0.012 {
                self.put(column.with_y(top + 1), Tile::Rings);
                self.put(column.with_y(top + 2), Tile::Lantern);
            }
        }
        for tree in trees {
            self.plant(tree, seed);
        }
    }

    fn plant(&mut self, Tree { root, is_conifer }: Tree, seed: u32) {
        let trunk = 4 + (3.0 * lattice_random(root, seed ^ 7)) as i32;
        for y in 1..=trunk {
            self.put(root + IVec3::Y * y, Tile::Rings);
        }
        let radii: &[i32] = if is_conifer { &[2, 1, 2, 1, 1, 0] } else { &[2, 2, 1, 1] };
        let lowest_leaves = if is_conifer { trunk - 2 } else { trunk - 1 };
        for (y, &radius) in (lowest_leaves..).zip(radii) {
            for (x, z) in (-radius..=radius).flat_map(|x| (-radius..=radius).map(move |z| (x, z))) {
                let at = root + IVec3::new(x, y, z);
                let is_corner = radius > 0 && x.abs() == radius && z.abs() == radius;
                if !is_corner || (!is_conifer && lattice_random(at, seed ^ 8) < 0.35) {
                    self.put(at, Tile::Leaves);
                }
            }
        }
    }

    /// Spreads skylight from the open sky into the shade, by a breadth-first flood fill.
    fn light(&mut self) {
        let mut lit = VecDeque::new();
        for column in self.columns() {
            let open = (0..self.size.y).rev().map(|y| column.with_y(y)).take_while(|at| !self.is_solid(*at));
            lit.extend(open.map(|at| (at, FULL_SKY)));
        }
        while let Some((at, level)) = lit.pop_front() {
            if let Some(index) =
                self.index(at).filter(|index| self.blocks[*index].is_none() && self.skylight[*index] < level)
            {
                self.skylight[index] = level;
                lit.extend(SIDES.map(|side| (at + side, level - 1)));
            }
        }
    }

    /// A corner is shaded by the three blocks beside it, and takes the mean skylight of the air round it
    /// (Lysenko 2013, "Ambient occlusion for Minecraft-like worlds").
    fn corner(&self, air: IVec3, [u, v]: [IVec3; 2]) -> Paint {
        let around = [air, air + u, air + v, air + u + v];
        let [_, a, b, diagonal] = around.map(|at| u8::from(self.is_solid(at)));
        let open: Vec<_> = around.into_iter().filter(|at| !self.is_solid(*at)).collect();
        let sky: usize =
            open.iter().map(|at| usize::from(self.index(*at).map_or(FULL_SKY, |it| self.skylight[it]))).sum();
        // Two side blocks close the corner, whatever the diagonal one is.
        let occluders = if a + b == 2 { 3 } else { a + b + diagonal };
        let skylight = (255 * sky / (open.len() * usize::from(FULL_SKY))) as u8;
        Paint { shade: 85 * occluders, cover: 255 - skylight, ..Paint::default() }
    }

    fn mesh(&self, seed: u32) -> Mesh {
        let mut positions = Vec::new();
        let mut normals = Vec::new();
        let mut paints = Vec::new();
        let mut triangles = Vec::new();
        let origin = (self.size / 2).with_y(0).as_dvec3();
        for at in self.columns().flat_map(|column| (0..self.size.y).map(move |y| column.with_y(y))) {
            let Some(block) = self.index(at).and_then(|index| self.blocks[index]) else { continue };
            for normal in SIDES.into_iter().filter(|side| !self.is_solid(at + *side)) {
                let u = IVec3::new(normal.z, normal.x, normal.y);
                let v = normal.cross(u);
                let first = positions.len() as u32;
                let shades = [[-u, -v], [u, -v], [u, v], [-u, v]].map(|towards| {
                    let position = at.as_dvec3() + 0.5 + 0.5 * (normal + towards[0] + towards[1]).as_dvec3();
                    let Paint { shade, cover, .. } = self.corner(at + normal, towards);
                    let tint = (127.0 + 127.0 * noise(position * DVec3::new(1.0, 2.0, 1.0) / 19.0, seed ^ 9)) as u8;
                    positions.push(position - origin);
                    normals.push(normal.as_vec3());
                    paints.push(Paint { shade, cover, tint, kind: block.facing(normal) as u8 + 1 });
                    u32::from(shade)
                });
                // Cut along the lighter diagonal, so that a dark corner stays in its corner.
                let turn = u32::from(shades[0] + shades[2] > shades[1] + shades[3]);
                triangles
                    .extend([[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|corner| first + (corner + turn) % 4)));
            }
        }
        Mesh { paints, ..Mesh::new(&positions, triangles).expect("a landscape has ground").with_normals(normals) }
    }
}
