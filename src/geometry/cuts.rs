//! Gem cuts, made as a cutter makes them: by grinding flat facets off a block.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec3};

use super::Mesh;
use super::mesh::fan;

/// The stone lies where `normal · point <= distance`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facet {
    pub normal: DVec3,
    pub distance: f64,
}

impl Facet {
    /// The origin must be inside the stone.
    fn through([a, b, c]: [DVec3; 3]) -> Self {
        let normal = (b - a).cross(c - a).normalize();
        Self { normal: normal * normal.dot(a).signum(), distance: normal.dot(a).abs() }
    }

    /// Rises inwards at `degrees` from the point `(radius, height, 0)`; falls, if that is below the origin.
    fn sloped(radius: f64, height: f64, degrees: f64) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let normal = DVec3::new(sin, cos * height.signum(), 0.0);
        Self { normal, distance: normal.dot(DVec3::new(radius, height, 0.0)) }
    }

    /// `count` copies, spaced evenly round the vertical.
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

    let [bezel, main] =
        [Facet::sloped(1.0, HALF_GIRDLE, crown_degrees), Facet::sloped(1.0, -HALF_GIRDLE, pavilion_degrees)];
    let star = Facet::through([table_corner, point(table, 2.0 * between, table_corner.y), star_tip]);
    let (upper, lower) =
        (halves(star_tip, HALF_GIRDLE), halves(point(lower_radius, between, -lower_depth), -HALF_GIRDLE));
    let half_step = PI / f64::from(GIRDLE_FACETS);
    let girdle = Facet { normal: point(1.0, half_step, 0.0), distance: half_step.cos() };

    let eightfold =
        [bezel, star, upper[0], upper[1], main, lower[0], lower[1]].into_iter().flat_map(|facet| facet.repeated(8));
    let table = Facet { normal: DVec3::Y, distance: table_corner.y };
    grind(&eightfold.chain(girdle.repeated(GIRDLE_FACETS)).chain([table]).collect::<Vec<_>>())
}

/// What is left inside all the facets. Each face is its own plane, clipped by the others.
pub(super) fn grind(facets: &[Facet]) -> Mesh {
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for facet in facets {
        let across = facet.normal.any_orthonormal_vector() * 10.0;
        let along = facet.normal.cross(across);
        let sheet = [across, along, -across, -along].map(|corner| facet.normal * facet.distance + corner);
        let first = positions.len() as u32;
        positions.extend(facets.iter().fold(sheet.to_vec(), clip));
        triangles.extend(fan(first..positions.len() as u32));
    }
    Mesh::new(&positions, triangles).expect("the facets enclose a stone")
}

/// Sutherland and Hodgman 1974, "Reentrant Polygon Clipping". Corners on the plane are kept once.
fn clip(polygon: Vec<DVec3>, facet: &Facet) -> Vec<DVec3> {
    const ON_PLANE: f64 = 1e-9;
    let height = |point: DVec3| facet.normal.dot(point) - facet.distance;
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (a, b) = (height(from), height(to));
        kept.extend((a <= ON_PLANE).then_some(from));
        kept.extend((a.min(b) < -ON_PLANE && a.max(b) > ON_PLANE).then(|| from.lerp(to, a / (a - b))));
    }
    kept
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::geometry::Solid;

    /// The slope of each distinct facet, in degrees from the horizontal.
    fn slopes(solid: &Solid) -> Vec<f32> {
        let mut normals: Vec<Vec3> = Vec::new();
        for normal in solid.triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).normalize()) {
            if !normals.iter().any(|known| known.abs_diff_eq(normal, 1e-3)) {
                normals.push(normal);
            }
        }
        normals.iter().map(|normal| normal.y.abs().min(1.0).acos().to_degrees()).collect()
    }

    #[test]
    fn the_brilliant_has_57_facets_at_tolkowskys_angles() {
        let slopes = slopes(&Solid::new(&brilliant(0.53, 34.5, 40.75)).unwrap());
        let count = |degrees: f32| slopes.iter().filter(|slope| (*slope - degrees).abs() < 0.05).count();
        assert_eq!((slopes.len() - count(90.0), count(0.0), count(34.5), count(40.75)), (57, 1, 8, 8));
    }

    #[test]
    fn every_allowed_proportion_gives_a_closed_convex_stone() {
        for table in [0.3, 0.53, 0.8] {
            for (crown, pavilion) in [(15.0, 30.0), (15.0, 55.0), (50.0, 30.0), (50.0, 55.0)] {
                assert!(Solid::new(&brilliant(table, crown, pavilion)).unwrap().convex, "{table} {crown} {pavilion}");
            }
        }
    }
}
