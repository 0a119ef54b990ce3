//! Gems against closed forms and invariants.

use glam::Vec3;

use crate::support::{FURNACE, HALF_STEP, Pixels, open};

const CAMERA: &str = "camera: (position: (1.1, 2.2, 2.3), target: (0, -0.15, 0))";

#[test]
fn a_clear_stone_vanishes_in_a_white_furnace() {
    for material in ["Gem()", "Gem(abbe: 20, wavelengths: 7, bounces: 2)", "Gem(ior: 1.3, abbe: None)"] {
        let mut scene =
            open(&format!("Scene({CAMERA}, environment: {FURNACE}, objects: [(material: {material})])"), (64, 48));
        assert!(scene.view("normal", 0.0).count(|normal| normal != Vec3::ZERO) > 500);
        assert_eq!(scene.radiance(0.0, 2).count(|pixel| !pixel.abs_diff_eq(Vec3::ONE, 2e-3)), 0, "{material}");
    }
}

#[test]
fn a_slab_absorbs_by_beers_law_over_every_internal_reflection() {
    let source = format!(
        r##"Scene(camera: (position: (0, 0, 9), target: (0, 0, 0), fov_y: 2), environment: {FURNACE},
            objects: [(mesh: Cube, scale: (1, 1, 0.5), material: Gem(ior: 2, abbe: None, tint: "#d0edda", tint_depth: 0.5))])"##
    );
    let (reflected, passed) = (1.0 / 9.0, (-Vec3::new(0.922, 0.332, 0.710)).exp());
    let expected = reflected + (1.0f32 - reflected).powi(2) * passed / (1.0 - reflected * passed);
    let found = open(&source, (9, 9)).radiance(0.0, 1).centre();
    assert!(found.abs_diff_eq(expected, 2e-3), "{found} is not {expected}");
}

#[test]
fn size_place_and_mirroring_do_not_change_the_picture() {
    let draw = |scale: f64, mirror: f64, offset: f64| {
        let at = |x: f64, y: f64, z: f64| format!("({}, {}, {})", x * scale + offset, y * scale, z * scale + offset);
        let (eye, centre, depth, width) = (at(1.1, 2.2, 2.3), at(0.0, 0.0, 0.0), 2.0 * scale, scale * mirror);
        let source = format!(
            r##"Scene(camera: (position: {eye}, target: {centre}),
                objects: [(position: {centre}, scale: ({width}, {scale}, {scale}), material: Gem(tint: "#d0edda", tint_depth: {depth}))])"##
        );
        open(&source, (64, 48)).radiance(0.0, 1)
    };
    let plain = draw(1.0, 1.0, 0.0);
    assert!(plain.mean().y > 0.05);
    for (scale, mirror, offset) in [(0.004, 1.0, 2000.0), (500.0, 1.0, 0.0), (1.0, -1.0, 0.0)] {
        assert!(draw(scale, mirror, offset).distance(&plain) < 2e-3, "{scale} {mirror} {offset}");
    }
}

#[test]
fn only_dispersion_colours_a_clear_stone_under_white_lamps() {
    let lamps = r##"Studio(zenith: "#000000", horizon: "#000000", nadir: "#000000", lamps: [(width: 40, height: 8), (azimuth: 120, width: 8, height: 50)])"##;
    let coloured = |abbe| {
        let picture =
            open(&format!("Scene({CAMERA}, environment: {lamps}, objects: [(material: Gem(abbe: {abbe}))])"), (96, 72))
                .radiance(0.0, 1);
        picture.count(|pixel| pixel.max_element() - pixel.min_element() > 0.1)
    };
    assert_eq!(coloured("None"), 0);
    assert!(coloured("55.3") > 50);
}

#[test]
fn the_views_show_facets_bounces_and_work() {
    let source = "Scene(camera: (position: (0, 6, 0), target: (0, 0, 0)), objects: [(material: Gem(bounces: 3), rotation: (0, 0, 5))])";
    let mut scene = open(source, (33, 33));
    let (sin, cos) = 5f32.to_radians().sin_cos();
    assert!(scene.view("normal", 0.0).centre().abs_diff_eq(Vec3::new(-sin, cos, 0.0), HALF_STEP));
    let (bounces, work) = (scene.view("bounces", 0.0), scene.view("nodes", 0.0));
    assert_eq!((bounces.centre().x, work.centre().z, work.at(0, 0)), (3.0, 4.0, Vec3::ZERO));
    // A convex cut is traced by its planes, and any other through its BVH, which must spare most of its triangles.
    assert_eq!(work.centre().x, 0.0);
    let work = open(&source.replace("(material:", "(mesh: Star, material:"), (33, 33)).view("nodes", 0.0).centre();
    assert!(work.x > work.z && work.y < 25.0 * work.z, "{work}");
}

#[test]
fn a_heap_of_stones_shares_one_dispatch_and_each_keeps_its_pixels() {
    // There are more stones than a workgroup has invocations, and several show in each tile.
    let stone = |index: u32| {
        let x = 0.3 * f64::from(index % 10) - 1.35;
        let y = 0.3 * f64::from(index / 10) - 0.9;
        let z = 0.01 * f64::from(index);
        format!("(mesh: Cube, position: ({x}, {y}, {z}), scale: 0.1, rotation: {})", index % 7 * 5)
    };
    let heap = |indices: std::ops::Range<u32>| {
        let stones = indices.map(stone).collect::<Vec<_>>().join(", ");
        open(&format!("Scene(camera: (position: (0, 0, 8), target: (0, 0, 0)), objects: [{stones}])"), (48, 48))
    };
    let mut all = heap(0..70);
    let normals = all.view("normal", 0.0);
    assert_eq!(all.frames.log().passes().filter(|pass| pass.name == "gem.trace").count(), 1);

    let [lower, upper] = [0..30, 30..70].map(|indices| heap(indices).view("normal", 0.0));
    assert!(lower.mean().z > 0.02 && upper.mean().z > 0.02);
    for (x, y) in (0..48).flat_map(|x| (0..48).map(move |y| (x, y))) {
        let nearer = if upper.at(x, y) == Vec3::ZERO { &lower } else { &upper };
        assert_eq!(normals.at(x, y), nearer.at(x, y), "at {x}, {y}");
    }
}

#[test]
fn the_nearer_stone_hides_the_farther_in_either_order() {
    let (near, far) = ("(mesh: Cube, position: (0, 0, 2), scale: 0.5)", "(mesh: Cube, rotation: 40)");
    let normals = |objects: String| {
        open(&format!("Scene(camera: (position: (0, 0, 8), target: (0, 0, 0)), objects: [{objects}])"), (33, 33))
            .view("normal", 0.0)
    };
    let (a, b): (Pixels, _) = (normals(format!("{near}, {far}")), normals(format!("{far}, {near}")));
    assert!(a == b && a.centre().abs_diff_eq(Vec3::Z, 1e-5));
}

#[test]
fn a_camera_inside_a_stone_sees_through_it() {
    let source = format!(
        "Scene(camera: (position: (0.1, -0.1, 0), target: (1, 1, 1), fov_y: 90), environment: {FURNACE}, objects: [()])"
    );
    let mut scene = open(&source, (32, 24));
    assert_eq!(scene.view("bounces", 0.0).count(|bounces| bounces.x == 0.0), 0);
    assert!(scene.radiance(0.0, 1).mean().abs_diff_eq(Vec3::ONE, 2e-3));
}

#[test]
fn keys_and_spin_move_a_stone() {
    let draw =
        |object: &str, time| open(&format!("Scene({CAMERA}, objects: [({object})])"), (48, 36)).view("normal", time);
    let moving =
        draw("spin: 10, keys: [(time: 0, position: (0, 0, 0)), (time: 4, position: (1, 0, 0), scale: 0.5)]", 2.0);
    assert!(moving == draw("rotation: 20, position: (0.5, 0, 0), scale: 0.5", 0.0));
    assert!(moving != draw("position: (0.5, 0, 0), scale: 0.5", 0.0));
}

#[test]
fn stones_of_every_kind_share_one_dispatch_and_bounce_as_they_do_alone() {
    // One is traced by its planes, one is convex with too many facets for that, and one is not convex.
    let stones = [
        "(mesh: Brilliant(), position: (-2.4, 0, 0), rotation: (50, 0, 0), material: Gem(bounces: 6))",
        "(mesh: Sphere, material: Gem(bounces: 6))",
        "(mesh: Star, position: (2.4, 0, 0), rotation: (50, 0, 0), material: Gem(bounces: 6))",
    ];
    let scene_of = |objects: &str| {
        open(&format!("Scene(camera: (position: (0, 0, 8), target: (0, 0, 0)), objects: [{objects}])"), (72, 32))
    };
    let mut all = scene_of(&stones.join(", "));
    let together = all.view("bounces", 0.0);
    assert_eq!(all.frames.log().passes().filter(|pass| pass.name == "gem.trace").count(), 1);

    let alone = stones.map(|stone| scene_of(stone).view("bounces", 0.0));
    assert!(alone.iter().all(|bounces| bounces.mean().x > 0.02));
    for (x, y) in (0..72).flat_map(|x| (0..32).map(move |y| (x, y))) {
        assert_eq!(together.at(x, y), alone.iter().map(|bounces| bounces.at(x, y)).sum(), "at {x}, {y}");
    }
}
