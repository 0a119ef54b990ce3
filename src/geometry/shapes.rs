//! Plain generated shapes.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::Mesh;
use super::cuts::{Facet, grind};

/// Two metres on a side.
pub fn cube() -> Mesh {
    let normals = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    grind(&normals.map(|normal| Facet { normal, distance: 1.0 }).collect::<Vec<_>>())
}

pub fn sphere() -> Mesh {
    surface([64, 32], |u, v| {
        DVec3::new((TAU * u).cos() * (PI * v).sin(), (PI * v).cos(), (TAU * u).sin() * (PI * v).sin())
    })
}

/// A grid of quads over `point(u, v)`, with both parameters from 0 to 1.
pub fn surface([columns, rows]: [u32; 2], point: impl Fn(f64, f64) -> DVec3) -> Mesh {
    let grid = |columns, rows| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let positions: Vec<_> = grid(columns + 1, rows + 1)
        .map(|(column, row)| point(f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows)))
        .collect();
    let quad = |(column, row): (u32, u32)| {
        let (above, below) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
        [[above, above + 1, below + 1], [above, below + 1, below]]
    };
    Mesh::new(&positions, grid(columns, rows).flat_map(quad).collect()).expect("the surface has an extent")
}
