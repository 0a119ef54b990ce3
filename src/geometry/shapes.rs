//! Plain generated shapes.

use std::f64::consts::{PI, TAU};

use anyhow::Result;
use glam::{DVec2, DVec3};

use super::Mesh;
use super::cuts::{Facet, grind};

/// Two metres on a side.
pub fn cube() -> Mesh {
    let normals = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    grind(&normals.map(|normal| Facet { normal, distance: 1.0 }).collect::<Vec<_>>())
}

/// Equilateral in section, with its edges vertical and one of them towards +X.
pub fn prism() -> Mesh {
    let sides = [0.0, 1.0, 2.0].map(|side| Facet { normal: DVec3::NEG_X.rotate_y(TAU * side / 3.0), distance: 0.5 });
    let ends = [DVec3::Y, DVec3::NEG_Y].map(|normal| Facet { normal, distance: 1.0 });
    grind(&[&sides[..], &ends].concat())
}

pub fn sphere() -> Mesh {
    let point = |u: f64, v: f64| DVec3::new((PI * v).sin(), (PI * v).cos(), 0.0).rotate_y(-TAU * u);
    let mesh = patch([96, 48], point).expect("a sphere has an extent");
    let normals = mesh.positions.clone();
    mesh.with_normals(normals)
}

/// Turns a `profile` of radii and heights round the vertical. `swell(azimuth, height)` multiplies the radius,
/// where the height runs from 0 at the lowest point to 1 at the highest.
pub fn lathe(profile: &[(f64, f64)], columns: u32, swell: impl Fn(f64, f64) -> f64) -> Result<Mesh> {
    let curve =
        (0..3).fold(profile.iter().copied().map(DVec2::from).collect::<Vec<_>>(), |curve, _| cut_corners(&curve));
    let (low, high) = curve.iter().fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at.y), high.max(at.y)));
    let rows = curve.len() - 1;
    patch([columns, rows as u32], |u, v| {
        let at = curve[(v * rows as f64).round() as usize];
        let radius = at.x * swell(TAU * u, (at.y - low) / (high - low).max(f64::MIN_POSITIVE));
        DVec3::new(radius, at.y, 0.0).rotate_y(TAU * u)
    })
}

/// One round of Chaikin 1974, "An Algorithm for High-Speed Curve Generation". The ends stay where they are.
fn cut_corners(curve: &[DVec2]) -> Vec<DVec2> {
    let mut cut: Vec<_> = curve.windows(2).flat_map(|ends| [0.25, 0.75].map(|at| ends[0].lerp(ends[1], at))).collect();
    cut.insert(0, curve[0]);
    cut.extend(curve.last());
    cut
}

/// A grid of quads over `point(u, v)`, with both parameters from 0 to 1.
pub fn patch([columns, rows]: [u32; 2], point: impl Fn(f64, f64) -> DVec3) -> Result<Mesh> {
    let grid = |columns, rows| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let positions: Vec<_> = grid(columns + 1, rows + 1)
        .map(|(column, row)| point(f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows)))
        .collect();
    let quad = |(column, row): (u32, u32)| {
        let (above, below) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
        [[above, above + 1, below + 1], [above, below + 1, below]]
    };
    Mesh::new(&positions, grid(columns, rows).flat_map(quad).collect())
}
