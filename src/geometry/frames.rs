//! Picture frames: a moulding run round a rectangle, and mitred at its corners.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{Mesh, Paint};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moulding {
    /// An S-curve between a lip and a rounded back.
    Ogee,
    /// A deep hollow, between a row of beads and a twisted rope.
    Carved,
    /// Flat, between bands of waves, as on Dutch ebony frames.
    Ripple,
    /// Thin, with a bevelled window: a mat.
    Bevel,
}

/// A stretch of a profile: how far out it reaches as a share of the rail, the strips that it takes, and its height.
/// That is given a share of the stretch, and the distance along the rail in rail widths.
type Member = (f64, u32, fn(f64, f64) -> f64);

fn dome(share: f64) -> f64 {
    (4.0 * share * (1.0 - share)).max(0.0).sqrt()
}

impl Moulding {
    /// From the window outwards, with the ornament's repeats in one rail width.
    fn members(self) -> (&'static [Member], f64) {
        match self {
            Self::Ogee => (
                &[
                    (0.1, 5, |s, _| 0.14 + 0.06 * dome(s)),
                    (0.16, 1, |_, _| 0.14),
                    (0.62, 12, |s, _| 0.3 - 0.14 * (PI * s).cos() - 0.04 * (PI * s).sin()),
                    (0.68, 1, |_, _| 0.47),
                    (0.92, 10, |s, _| 0.45 + 0.13 * dome(s)),
                    (1.0, 3, |s, _| 0.4 - 0.08 * s * s),
                ],
                0.0,
            ),
            Self::Carved => (
                &[
                    (0.07, 2, |s, _| 0.12 + 0.05 * s),
                    (0.2, 6, |s, t| 0.14 + 0.09 * dome(s) * (PI * 8.0 * t).sin().abs().sqrt()),
                    (0.25, 1, |_, _| 0.19),
                    (0.66, 7, |s, t| 0.46 - 0.3 * (1.0 - s * s).sqrt() - 0.035 * dome(s) * (PI * 4.0 * t).sin().abs()),
                    (0.7, 1, |_, _| 0.48),
                    (0.92, 8, |s, t| {
                        0.45 + 0.15 * dome(s) * (0.55 + 0.45 * (PI * (4.0 * t + 1.3 * s)).sin().abs().sqrt())
                    }),
                    (1.0, 2, |s, _| 0.42 - 0.1 * s),
                ],
                48.0,
            ),
            Self::Ripple => (
                &[
                    (0.06, 2, |s, _| 0.16 + 0.06 * s),
                    (0.2, 4, |s, t| 0.22 + dome(s) * (0.045 + 0.018 * (TAU * 6.0 * t).sin())),
                    (0.27, 3, |s, _| 0.24 - 0.08 * dome(s / 2.0)),
                    (0.66, 4, |s, _| 0.16 + 0.025 * (PI * s).sin()),
                    (0.76, 4, |s, _| 0.32 - 0.14 * dome(0.5 + s / 2.0)),
                    (0.93, 4, |s, t| 0.33 + dome(s) * (0.055 + 0.022 * (TAU * 6.0 * t).sin())),
                    (1.0, 2, |s, _| 0.32 - 0.05 * s),
                ],
                36.0,
            ),
            Self::Bevel => (&[(0.05, 1, |s, _| 0.05 * s), (1.0, 1, |_, _| 0.05)], 0.0),
        }
    }
}

/// It faces +Z, with its back at z = 0. `window` is its opening, and `rail` the width of the moulding.
pub fn frame(window: DVec2, rail: f64, moulding: Moulding) -> Mesh {
    const MAX_SEGMENTS: f64 = 1000.0;
    let ((members, detail), mut strips) = (moulding.members(), Strips::default());
    for side in 0..4 {
        let outwards = DVec2::from_angle(f64::from(side) * PI / 2.0).round();
        let (reach, half_length) = (window.dot(outwards).abs() / 2.0, window.dot(outwards.perp()).abs() / 2.0);
        // The ornament is centred on each rail, and cut where the mitre falls.
        let place = |out: f64, along: f64, height: f64| {
            (outwards * (reach + rail * out) + outwards.perp() * along).extend(rail * height)
        };
        let segments = (detail * 2.0 * (half_length / rail + 1.0)).clamp(1.0, MAX_SEGMENTS) as u32;
        let along = |out: f64, step: u32, segments: u32| {
            let most = half_length + rail * out;
            ((half_length + rail) * (2.0 * f64::from(step) / f64::from(segments) - 1.0)).clamp(-most, most)
        };
        let mut last = (0.0, 0.0);
        let riser = |strips: &mut Strips, (out, from): (f64, f64), to: f64| {
            strips.add([1, 1], side, |row, step| {
                (place(out, along(out, step, 1), if row == 0 { from } else { to }), 0.0)
            });
        };
        for &(end, rows, height) in members {
            riser(&mut strips, last, height(0.0, 0.0));
            let is_plain = (1..7).all(|step| height(0.4, 0.037 * f64::from(step)) == height(0.4, 0.0));
            let (start, segments) = (last.0, if is_plain { 1 } else { segments });
            let top = (0..=16).map(|at| height(f64::from(at) / 16.0, f64::from(at % 5) / 16.0)).fold(0.0, f64::max);
            strips.add([rows, segments], side, |row, step| {
                let share = f64::from(row) / f64::from(rows);
                let (out, along) =
                    (start + (end - start) * share, along(start + (end - start) * share, step, segments));
                let height = height(share, along / rail);
                (place(out, along, height), if is_plain { 0.45 } else { 1.0 } * ((top - height) / 0.1).clamp(0.0, 1.0))
            });
            last = (end, height(1.0, 0.0));
        }
        riser(&mut strips, last, 0.0);
    }
    let Strips { positions, normals, paints, triangles } = strips;
    Mesh { paints, ..Mesh::new(&positions, triangles).expect("a frame has an extent").with_normals(normals) }
}

#[derive(Default)]
struct Strips {
    positions: Vec<DVec3>,
    normals: Vec<Vec3>,
    paints: Vec<Paint>,
    triangles: Vec<[u32; 3]>,
}

impl Strips {
    /// A smooth grid, with a crease all round. `point` also says how deep in a hollow it lies.
    fn add(&mut self, [rows, segments]: [u32; 2], side: u32, point: impl Fn(u32, u32) -> (DVec3, f64)) {
        let first = self.positions.len() as u32;
        for (row, step) in (0..=rows).flat_map(|row| (0..=segments).map(move |step| (row, step))) {
            let (position, hollow) = point(row, step);
            let across = point((row + 1).min(rows), step).0 - point(row.saturating_sub(1), step).0;
            let along = point(row, (step + 1).min(segments)).0 - point(row, step.saturating_sub(1)).0;
            let rail = DVec2::from_angle(f64::from(side) * PI / 2.0).perp().extend(0.0);
            self.positions.push(position);
            self.normals.push(across.cross(along.normalize_or(rail)).normalize_or(DVec3::Z).as_vec3());
            // The grain runs along each rail, so the two that stand upright are of kind 1.
            let level = |share: f64| (255.0 * share) as u8;
            self.paints.push(Paint {
                shade: level(hollow),
                cover: 0,
                tint: level(f64::from(side) / 3.0),
                kind: side.is_multiple_of(2).into(),
            });
            if row < rows && step < segments {
                let (at, next) = (first + row * (segments + 1) + step, first + (row + 1) * (segments + 1) + step);
                self.triangles.extend([[at, next, next + 1], [at, next + 1, at + 1]]);
            }
        }
    }
}
