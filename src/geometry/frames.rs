//! Picture frames: a moulding swept round a rectangle, and mitred at its corners.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::mesh::{Mesh, Paint};

/// However long a rail is, it is cut into no more segments than this.
const MAX_SEGMENTS: f64 = 1000.0;

/// The cross-section and the ornament of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moulding {
    /// An S-curve between a lip and a rounded back.
    Ogee,
    /// A deep hollow, between a row of beads and a twisted rope.
    Carved,
    /// A flat band between bands of waves, as on Dutch ebony frames.
    Ripple,
    /// A thin mat with a bevelled window.
    Bevel,
}

/// One smooth stretch of a moulding's cross-section. All its lengths are in rail widths.
struct Band {
    /// How far from the window it ends. It starts where the band before it ends.
    end: f64,
    /// The rows of quads across it.
    rows: u32,
    /// Its height at `(s, t)`, where `s` runs from 0 to 1 across the band, and `t` is the distance along the rail.
    height: fn(f64, f64) -> f64,
}

const OGEE: &[Band] = &[
    Band { end: 0.1, rows: 5, height: |s, _| 0.14 + 0.06 * dome(s) },
    Band { end: 0.16, rows: 1, height: |_, _| 0.14 },
    Band { end: 0.62, rows: 12, height: |s, _| 0.3 - 0.14 * (PI * s).cos() - 0.04 * (PI * s).sin() },
    Band { end: 0.68, rows: 1, height: |_, _| 0.47 },
    Band { end: 0.92, rows: 10, height: |s, _| 0.45 + 0.13 * dome(s) },
    Band { end: 1.0, rows: 3, height: |s, _| 0.4 - 0.08 * s * s },
];

const CARVED: &[Band] = &[
    Band { end: 0.07, rows: 2, height: |s, _| 0.12 + 0.05 * s },
    Band { end: 0.2, rows: 6, height: beads },
    Band { end: 0.25, rows: 1, height: |_, _| 0.19 },
    Band { end: 0.66, rows: 7, height: fluted_hollow },
    Band { end: 0.7, rows: 1, height: |_, _| 0.48 },
    Band { end: 0.92, rows: 8, height: twisted_rope },
    Band { end: 1.0, rows: 2, height: |s, _| 0.42 - 0.1 * s },
];

const RIPPLE: &[Band] = &[
    Band { end: 0.06, rows: 2, height: |s, _| 0.16 + 0.06 * s },
    Band { end: 0.2, rows: 4, height: |s, t| 0.22 + dome(s) * (0.045 + 0.018 * (TAU * 6.0 * t).sin()) },
    Band { end: 0.27, rows: 3, height: |s, _| 0.24 - 0.08 * dome(s / 2.0) },
    Band { end: 0.66, rows: 4, height: |s, _| 0.16 + 0.025 * (PI * s).sin() },
    Band { end: 0.76, rows: 4, height: |s, _| 0.32 - 0.14 * dome(0.5 + s / 2.0) },
    Band { end: 0.93, rows: 4, height: |s, t| 0.33 + dome(s) * (0.055 + 0.022 * (TAU * 6.0 * t).sin()) },
    Band { end: 1.0, rows: 2, height: |s, _| 0.32 - 0.05 * s },
];

const BEVEL: &[Band] =
    &[Band { end: 0.05, rows: 1, height: |s, _| 0.05 * s }, Band { end: 1.0, rows: 1, height: |_, _| 0.05 }];

/// Half an ellipse, which is 0 at both ends and 1 in the middle.
fn dome(s: f64) -> f64 {
    (4.0 * s * (1.0 - s)).max(0.0).sqrt()
}

fn beads(s: f64, t: f64) -> f64 {
    0.14 + 0.09 * dome(s) * (PI * 8.0 * t).sin().abs().sqrt()
}

fn fluted_hollow(s: f64, t: f64) -> f64 {
    0.46 - 0.3 * (1.0 - s * s).sqrt() - 0.035 * dome(s) * (PI * 4.0 * t).sin().abs()
}

fn twisted_rope(s: f64, t: f64) -> f64 {
    0.45 + 0.15 * dome(s) * (0.55 + 0.45 * (PI * (4.0 * t + 1.3 * s)).sin().abs().sqrt())
}

impl Moulding {
    /// The bands are in order from the window outwards.
    fn bands(self) -> &'static [Band] {
        match self {
            Self::Ogee => OGEE,
            Self::Carved => CARVED,
            Self::Ripple => RIPPLE,
            Self::Bevel => BEVEL,
        }
    }

    /// The segments that its ornament needs, along one rail width.
    fn segments_per_rail_width(self) -> f64 {
        match self {
            Self::Ogee | Self::Bevel => 0.0,
            Self::Carved => 48.0,
            Self::Ripple => 36.0,
        }
    }
}

impl Band {
    /// Whether its height varies along the rail.
    fn has_ornament(&self) -> bool {
        (1..7).any(|step| (self.height)(0.4, 0.037 * f64::from(step)) != (self.height)(0.4, 0.0))
    }

    /// Estimates its greatest height from a few samples.
    fn top(&self) -> f64 {
        let sample = |step: u32| (self.height)(f64::from(step) / 16.0, f64::from(step % 5) / 16.0);
        (0..=16).map(sample).fold(0.0, f64::max)
    }
}

/// Makes a frame that faces +Z, with its back at z = 0. `window` is the size of its opening.
pub(crate) fn frame(window: DVec2, rail_width: f64, moulding: Moulding) -> Mesh {
    let mut builder = FrameBuilder::default();
    for side in 0..4 {
        let rail = Rail::new(side, window, rail_width);
        let length_in_widths = 2.0 * (rail.half_length / rail_width + 1.0);
        let segments = (moulding.segments_per_rail_width() * length_in_widths).clamp(1.0, MAX_SEGMENTS) as u32;
        let mut start = 0.0;
        let mut last_height = 0.0;
        for band in moulding.bands() {
            builder.add_riser(&rail, start, [last_height, (band.height)(0.0, 0.0)]);
            builder.add_band(&rail, band, start, segments);
            start = band.end;
            last_height = (band.height)(1.0, 0.0);
        }
        builder.add_riser(&rail, start, [last_height, 0.0]);
    }
    let FrameBuilder { positions, normals, paints, triangles } = builder;
    Mesh { paints, normals, ..Mesh::new(&positions, triangles).expect("a frame has an extent") }
}

/// One of a frame's four sides.
struct Rail {
    /// The sides are counted anticlockwise, from the one at +X.
    side: u32,
    outwards: DVec2,
    /// The distance from the middle of the window to the rail's inner edge.
    inner_distance: f64,
    /// Half the length of that edge.
    half_length: f64,
    width: f64,
}

impl Rail {
    fn new(side: u32, window: DVec2, width: f64) -> Self {
        let outwards = DVec2::from_angle(f64::from(side) * PI / 2.0).round();
        let inner_distance = window.dot(outwards).abs() / 2.0;
        let half_length = window.dot(outwards.perp()).abs() / 2.0;
        Self { side, outwards, inner_distance, half_length, width }
    }

    /// `across` and `height` are in rail widths, and `along` is in metres from the rail's middle.
    fn position(&self, across: f64, along: f64, height: f64) -> DVec3 {
        let in_plane = self.outwards * (self.inner_distance + self.width * across) + self.outwards.perp() * along;
        in_plane.extend(self.width * height)
    }

    /// The distance of a column of vertices from the rail's middle. The columns are spaced evenly along the outer
    /// edge, so that the ornament is centred, and are clamped where the mitre cuts the rail.
    fn along(&self, across: f64, column: u32, segments: u32) -> f64 {
        let mitre = self.half_length + self.width * across;
        let unclamped = (self.half_length + self.width) * (2.0 * f64::from(column) / f64::from(segments) - 1.0);
        unclamped.clamp(-mitre, mitre)
    }

    fn paint(&self, occlusion: f64) -> Paint {
        let to_level = |share: f64| (255.0 * share) as u8;
        // The grain runs along each rail, so the two that stand upright are of kind 1.
        let kind = self.side.is_multiple_of(2).into();
        Paint { shade: to_level(occlusion), cover: 0, tint: to_level(f64::from(self.side) / 3.0), kind }
    }
}

struct GridPoint {
    position: DVec3,
    /// How deep in a hollow it lies, from 0 to 1.
    occlusion: f64,
}

#[derive(Default)]
struct FrameBuilder {
    positions: Vec<DVec3>,
    normals: Vec<Vec3>,
    paints: Vec<Paint>,
    triangles: Vec<[u32; 3]>,
}

impl FrameBuilder {
    /// Adds the wall that joins two heights, at one distance from the window.
    fn add_riser(&mut self, rail: &Rail, across: f64, heights: [f64; 2]) {
        self.add_grid(rail, 1, 1, |row, column| {
            let position = rail.position(across, rail.along(across, column, 1), heights[row as usize]);
            GridPoint { position, occlusion: 0.0 }
        });
    }

    fn add_band(&mut self, rail: &Rail, band: &Band, start: f64, ornament_segments: u32) {
        /// A point this far below the top of its band is fully occluded.
        const OCCLUDED_DEPTH: f64 = 0.1;
        let segments = if band.has_ornament() { ornament_segments } else { 1 };
        let max_occlusion = if band.has_ornament() { 1.0 } else { 0.45 };
        let top = band.top();
        self.add_grid(rail, band.rows, segments, |row, column| {
            let share = f64::from(row) / f64::from(band.rows);
            let across = start + (band.end - start) * share;
            let along = rail.along(across, column, segments);
            let height = (band.height)(share, along / rail.width);
            let occlusion = max_occlusion * ((top - height) / OCCLUDED_DEPTH).clamp(0.0, 1.0);
            GridPoint { position: rail.position(across, along, height), occlusion }
        });
    }

    /// Adds a smooth grid of quads over `point(row, column)`. It shares no vertex, so it has a crease all round.
    fn add_grid(&mut self, rail: &Rail, rows: u32, columns: u32, point: impl Fn(u32, u32) -> GridPoint) {
        let rail_direction = DVec2::from_angle(f64::from(rail.side) * PI / 2.0).perp().extend(0.0);
        for row in 0..=rows {
            for column in 0..=columns {
                let index = self.positions.len() as u32;
                let GridPoint { position, occlusion } = point(row, column);
                // The tangents are central differences. At a mitre the columns coincide, and give no tangent.
                let across =
                    point((row + 1).min(rows), column).position - point(row.saturating_sub(1), column).position;
                let along =
                    point(row, (column + 1).min(columns)).position - point(row, column.saturating_sub(1)).position;
                self.positions.push(position);
                self.normals.push(across.cross(along.normalize_or(rail_direction)).normalize_or(DVec3::Z).as_vec3());
                self.paints.push(rail.paint(occlusion));
                if row < rows && column < columns {
                    let in_next_row = index + columns + 1;
                    self.triangles.extend([[index, in_next_row, in_next_row + 1], [index, in_next_row + 1, index + 1]]);
                }
            }
        }
    }
}
