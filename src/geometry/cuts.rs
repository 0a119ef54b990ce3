//! Gem cuts, made as a cutter makes them: by grinding flat facets off a block.

use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

use glam::{DMat3, DVec2, DVec3};

use super::mesh::Mesh;

/// The stone lies where `normal · point <= distance`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facet {
    pub normal: DVec3,
    pub distance: f64,
}

impl Facet {
    /// The facet through three points. The origin must be inside the stone.
    fn through([a, b, c]: [DVec3; 3]) -> Self {
        let normal = (b - a).cross(c - a).normalize();
        Self { normal: normal * normal.dot(a).signum(), distance: normal.dot(a).abs() }
    }

    /// The facet through `(radius, height, 0)` that rises inwards at `degrees`. Below the origin, it falls inwards.
    fn sloped(radius: f64, height: f64, degrees: f64) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let normal = DVec3::new(sin, cos * height.signum(), 0.0);
        Self { normal, distance: normal.dot(DVec3::new(radius, height, 0.0)) }
    }

    /// Returns `count` copies, spaced evenly round the vertical.
    fn repeated(self, count: u32) -> impl Iterator<Item = Self> {
        let turn = move |index| DMat3::from_rotation_y(TAU * f64::from(index) / f64::from(count));
        (0..count).map(move |index| Self { normal: turn(index) * self.normal, ..self })
    }

    fn with_mirror_image(self) -> [Self; 2] {
        [self, Self { normal: self.normal * DVec3::new(1.0, 1.0, -1.0), ..self }]
    }
}

/// A round brilliant of radius 1 with its table up: 57 facets and a faceted girdle.
/// `table` is a share of the diameter, and the angles are those of the main facets.
pub fn brilliant(table: f64, crown_degrees: f64, pavilion_degrees: f64) -> Mesh {
    const HALF_GIRDLE: f64 = 0.025;
    /// How far the stars reach from the table to the girdle, and the lower halves from the girdle to the culet.
    const STAR_LENGTH: f64 = 0.5;
    const LOWER_HALF_LENGTH: f64 = 0.77;
    const GIRDLE_FACETS: u32 = 32;
    // This is the azimuth half way between two of the eight main facets.
    let between = PI / 8.0;
    let point = |radius: f64, azimuth: f64, height| DVec3::new(radius * azimuth.cos(), height, radius * azimuth.sin());
    let on_crown = |radius: f64, azimuth: f64| {
        point(radius, azimuth, HALF_GIRDLE + (1.0 - radius * azimuth.cos()) * crown_degrees.to_radians().tan())
    };
    let table_corner = on_crown(table, 0.0);
    let star_tip = on_crown(STAR_LENGTH + (1.0 - STAR_LENGTH) * table * between.cos(), between);
    let lower_radius = 1.0 - LOWER_HALF_LENGTH;
    let lower_depth = HALF_GIRDLE + (1.0 - lower_radius * between.cos()) * pavilion_degrees.to_radians().tan();
    let halves =
        |tip, height| Facet::through([tip, point(1.0, 0.0, height), point(1.0, between, height)]).with_mirror_image();

    let bezel = Facet::sloped(1.0, HALF_GIRDLE, crown_degrees);
    let main = Facet::sloped(1.0, -HALF_GIRDLE, pavilion_degrees);
    let star = Facet::through([table_corner, point(table, 2.0 * between, table_corner.y), star_tip]);
    let upper = halves(star_tip, HALF_GIRDLE);
    let lower = halves(point(lower_radius, between, -lower_depth), -HALF_GIRDLE);
    let half_step = PI / f64::from(GIRDLE_FACETS);
    let girdle = Facet { normal: point(1.0, half_step, 0.0), distance: half_step.cos() };

    let eightfold =
        [bezel, star, upper[0], upper[1], main, lower[0], lower[1]].into_iter().flat_map(|facet| facet.repeated(8));
    let table = Facet { normal: DVec3::Y, distance: table_corner.y };
    grind(&eightfold.chain(girdle.repeated(GIRDLE_FACETS)).chain([table]).collect::<Vec<_>>())
}

/// A step cut: a rectangle with its corners off, with three steps above the girdle and three below.
pub fn emerald() -> Mesh {
    const HALF_GIRDLE: f64 = 0.02;
    /// One row of facets, with its slope and how far it runs inwards.
    struct Step {
        degrees: f64,
        run: f64,
    }
    const CROWN: [Step; 3] =
        [Step { degrees: 45.0, run: 0.09 }, Step { degrees: 35.0, run: 0.07 }, Step { degrees: 24.0, run: 0.06 }];
    /// The last step runs on to the keel.
    const PAVILION: [Step; 3] =
        [Step { degrees: 56.0, run: 0.16 }, Step { degrees: 47.0, run: 0.17 }, Step { degrees: 39.0, run: 0.0 }];
    let mut facets = Vec::new();
    let mut table_height = 0.0;
    for (side, reach) in (0..8).zip([0.88, 0.88, 0.62, 0.88].into_iter().cycle()) {
        let turn = DMat3::from_rotation_y(TAU * f64::from(side) / 8.0);
        let mut grind_at = |facet: Facet| facets.push(Facet { normal: turn * facet.normal, ..facet });
        grind_at(Facet { normal: DVec3::X, distance: reach });
        for (steps, sign) in [(PAVILION, -1.0), (CROWN, 1.0)] {
            let mut radius = reach;
            let mut height = HALF_GIRDLE;
            for Step { degrees, run } in steps {
                grind_at(Facet::sloped(radius, sign * height, degrees));
                radius -= run;
                height += run * degrees.to_radians().tan();
            }
            table_height = height;
        }
    }
    facets.push(Facet { normal: DVec3::Y, distance: table_height });
    grind(&facets)
}

/// A square brilliant. Chevrons run from each corner of the girdle to the middle of the pavilion's sides.
pub fn princess() -> Mesh {
    const HALF_SIDE: f64 = FRAC_1_SQRT_2;
    const HALF_GIRDLE: f64 = 0.02;
    /// The ridge down the middle of the side at +X, which ends in the culet.
    const RIDGE: [DVec2; 4] =
        [DVec2::new(0.44, -0.46), DVec2::new(0.29, -0.66), DVec2::new(0.15, -0.82), DVec2::new(0.0, -0.95)];
    let corner = |height| DVec3::new(HALF_SIDE, height, HALF_SIDE);
    let ridge = RIDGE.map(|point| point.extend(0.0));
    let below = corner(-HALF_GIRDLE);
    let chevrons = ridge.windows(2).flat_map(|ends| Facet::through([below, ends[0], ends[1]]).with_mirror_image());
    let side = Facet::through([below, below.with_z(-HALF_SIDE), ridge[0]]);

    let above = corner(HALF_GIRDLE);
    let shoulder = DVec3::new(0.59, 0.125, 0.0);
    let table_corner = DVec3::new(0.48, 0.18, 0.48);
    let bezel = Facet::through([above, above.with_z(-HALF_SIDE), shoulder]);
    let halves = Facet::through([above, shoulder, table_corner]).with_mirror_image();
    let star = Facet::through([table_corner, table_corner.with_z(-table_corner.z), shoulder]);
    let girdle = Facet { normal: DVec3::X, distance: HALF_SIDE };
    let fourfold = chevrons.chain([side, girdle, bezel, star]).chain(halves).flat_map(|facet| facet.repeated(4));
    grind(&fourfold.chain([Facet { normal: DVec3::Y, distance: table_corner.y }]).collect::<Vec<_>>())
}

/// A five-pointed star, which is concave and so cannot be ground from planes.
pub fn star() -> Mesh {
    const OUTLINE_POINTS: usize = 10;
    /// A copy of the outline, at a break between two rows of facets.
    struct Ring {
        scale: f64,
        height: f64,
    }
    /// They run from the table down to the culet.
    const RINGS: [Ring; 6] = [
        Ring { scale: 0.5, height: 0.24 },
        Ring { scale: 0.78, height: 0.15 },
        Ring { scale: 1.0, height: 0.02 },
        Ring { scale: 1.0, height: -0.02 },
        Ring { scale: 0.55, height: -0.36 },
        Ring { scale: 0.0, height: -0.6 },
    ];
    let point = |index: usize, ring: &Ring| {
        let radius = if index.is_multiple_of(2) { 1.0 } else { 0.58 };
        let outline = DVec2::from_angle(TAU * index as f64 / OUTLINE_POINTS as f64) * radius * ring.scale;
        DVec3::new(outline.y, ring.height, -outline.x)
    };
    let mut facets = Vec::new();
    for [upper, lower] in RINGS.array_windows() {
        for index in 0..OUTLINE_POINTS {
            facets.push(vec![
                point(index, upper),
                point(index + 1, upper),
                point(index + 1, lower),
                point(index, lower),
            ]);
        }
    }
    let table = &RINGS[0];
    for index in 0..OUTLINE_POINTS {
        facets.push(vec![DVec3::Y * table.height, point(index + 1, table), point(index, table)]);
    }
    Mesh::from_facets(facets)
}

/// Returns the convex solid that is inside all the facets. Each face is its own plane, clipped by the others.
pub(super) fn grind(facets: &[Facet]) -> Mesh {
    Mesh::from_facets(facets.iter().map(|facet| {
        let across = facet.normal.any_orthonormal_vector() * 10.0;
        let along = facet.normal.cross(across);
        let sheet = [across, along, -across, -along].map(|corner| facet.normal * facet.distance + corner);
        facets.iter().fold(sheet.to_vec(), clip)
    }))
}

/// Clips a polygon to the inside of a facet (Sutherland and Hodgman 1974, "Reentrant Polygon Clipping").
/// Corners on the plane are kept once.
fn clip(polygon: Vec<DVec3>, facet: &Facet) -> Vec<DVec3> {
    const ON_PLANE: f64 = 1e-9;
    let height = |point: DVec3| facet.normal.dot(point) - facet.distance;
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let from_height = height(from);
        let to_height = height(to);
        if from_height <= ON_PLANE {
            kept.push(from);
        }
        let crosses_plane = from_height.min(to_height) < -ON_PLANE && from_height.max(to_height) > ON_PLANE;
        if crosses_plane {
            kept.push(from.lerp(to, from_height / (from_height - to_height)));
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::geometry::Surface;

    /// The slope of each distinct facet, in degrees from the horizontal.
    fn slopes(mesh: &Mesh) -> Vec<f32> {
        let mut normals: Vec<Vec3> = Vec::new();
        for normal in
            Surface::new(mesh).unwrap().triangles(mesh).iter().map(|[a, b, c]| (b - a).cross(c - a).normalize())
        {
            if !normals.iter().any(|known| known.abs_diff_eq(normal, 1e-3)) {
                normals.push(normal);
            }
        }
        normals.iter().map(|normal| normal.y.abs().min(1.0).acos().to_degrees()).collect()
    }

    #[test]
    fn the_brilliant_has_57_facets_at_tolkowskys_angles() {
        let slopes = slopes(&brilliant(0.53, 34.5, 40.75));
        let count = |degrees: f32| slopes.iter().filter(|slope| (*slope - degrees).abs() < 0.05).count();
        assert_eq!((slopes.len() - count(90.0), count(0.0), count(34.5), count(40.75)), (57, 1, 8, 8));
    }

    #[test]
    fn the_fancy_cuts_are_closed_and_keep_all_their_facets() {
        for (mesh, facets, convex) in [(emerald(), 57, true), (princess(), 49, true), (star(), 51, false)] {
            let surface = Surface::new(&mesh).unwrap();
            assert_eq!((surface.open_edges, slopes(&mesh).len(), surface.convex), (0, facets, convex));
        }
    }

    #[test]
    fn every_allowed_proportion_gives_a_closed_convex_stone() {
        for table in [0.3, 0.53, 0.8] {
            for (crown, pavilion) in [(15.0, 30.0), (15.0, 55.0), (50.0, 30.0), (50.0, 55.0)] {
                assert!(Surface::new(&brilliant(table, crown, pavilion)).unwrap().convex, "{table} {crown} {pavilion}");
            }
        }
    }
}
