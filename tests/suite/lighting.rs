//! The light on opaque surfaces: energy, shadows and anti-aliasing.

use glam::{DVec3, Vec3};
use spellglass::renderer::Request;
use spellglass::scene::Pose;

use crate::particles::DARK;
use crate::support::{FURNACE, Pixels, open};

const ABOVE: &str = "camera: (position: (0, 30, 0), target: (0, 0, 0), fov_y: 20)";

#[test]
fn a_white_surface_vanishes_in_a_furnace_at_any_roughness_metalness_and_clearcoat() {
    let mut balls = String::new();
    for (column, roughness) in [0.0, 0.3, 0.6, 1.0].into_iter().enumerate() {
        for (row, (metalness, clearcoat)) in [(0.0, 0.0), (1.0, 0.0), (0.5, 0.6), (0.0, 1.0)].into_iter().enumerate() {
            let material = format!(
                r##"Lit(color: "#ffffff", roughness: {roughness}, metalness: {metalness}, clearcoat: {clearcoat}, clearcoat_roughness: 0.3)"##
            );
            balls += &format!(
                "(mesh: Globe(cells: 8), position: ({}, 0, {}), material: {material}),",
                2.2 * column as f32 - 3.3,
                2.2 * row as f32 - 3.3
            );
        }
    }
    let mut scene = open(&format!("Scene({ABOVE}, environment: {FURNACE}, objects: [{balls}])"), (96, 96));
    assert!(scene.view("albedo", 0.0).count(|pixel| pixel == Vec3::ONE) > 3500);
    assert!(scene.radiance(0.0, 1).all.iter().all(|pixel| pixel.abs_diff_eq(Vec3::ONE, 3e-3)));
}

#[test]
fn suns_from_every_direction_add_up_to_the_same_furnace() {
    const SUNS: u32 = 150;
    let keys =
        |angle: fn(f64) -> f64| (0..SUNS).map(|sun| format!("({sun}, {}),", angle(sun.into()))).collect::<String>();
    let (elevation, azimuth) =
        (keys(|sun| ((sun + 0.5) / f64::from(SUNS)).asin().to_degrees()), keys(|sun| sun * 137.508));
    let finishes = [
        "roughness: 0.6",
        "roughness: 1, metalness: 1",
        "roughness: 0.7, metalness: 1, clearcoat: 1, clearcoat_roughness: 0.6",
    ];
    let tile = |(index, finish)| {
        format!(
            r##"(mesh: Plane(), position: ({}, 0, 0), material: Lit(color: "#ffffff", {finish})),"##,
            2 * index as i32 - 2
        )
    };
    let source = format!(
        "Scene(camera: (position: (0, 30, 30), target: (0, 0, 0), fov_y: 2.7), {DARK}, shadows: None,
         sun: (elevation: [{elevation}], azimuth: [{azimuth}], irradiance: {}), objects: [{}])",
        std::f32::consts::TAU / SUNS as f32,
        finishes.into_iter().enumerate().map(tile).collect::<String>()
    );
    let (mut scene, mut sums) = (open(&source, (9, 3)), [0.0; 3]);
    for sun in 0..SUNS {
        let picture = scene.radiance(sun.into(), 1);
        (0..3).for_each(|tile| sums[tile] += picture.at(3 * tile as u32 + 1, 1).y);
    }
    assert!(sums.iter().all(|sum| (sum - 1.0).abs() < 0.02), "{sums:?}");
}

fn post_on_ground(camera: &str, ground: &str) -> String {
    format!(
        "Scene({camera}, {DARK}, sun: (elevation: 14, azimuth: -90), {ground}
         (mesh: Cube, position: (-3, 0.5, 0), scale: 0.5, material: Lit())])"
    )
}

#[test]
fn a_shadow_falls_where_the_sun_says_on_objects_and_on_the_floor_and_nowhere_else() {
    for ground in ["objects: [(mesh: Plane(), scale: 40, material: Lit()),", "floor: Flagstones(fade: 900), objects: ["]
    {
        let picture = open(&post_on_ground(ABOVE, ground), (128, 128)).radiance(0.0, 1);
        let metres = |pixel: u32| (pixel as f32 - 63.5) / 64.0 * 30.0 * 10f32.to_radians().tan();
        let dark: Vec<_> =
            (42..128).filter(|x| (62..66).all(|y| picture.at(*x, y) == Vec3::ZERO)).map(metres).collect();
        let end = -2.5 + 14f32.to_radians().tan().recip();
        assert!((dark[dark.len() - 1] - end).abs() < 0.9 && dark.len() > 25, "{ground} {dark:?}");
    }
    let seen = open(&post_on_ground(ABOVE, "objects: [(mesh: Plane(), scale: 40, material: Lit()),"), (128, 128))
        .view("sun-shadow", 0.0);
    assert!((0..128).all(|x| (0..50).all(|y| seen.at(x, y).x > 0.999)), "the ground shades itself");
}

#[test]
fn four_cascades_follow_the_distance_and_a_moving_camera_moves_no_shadow() {
    let ground = "shadows: (distance: 60, resolution: 128), objects: [(mesh: Plane(), scale: 300, material: Lit()),";
    let along = open(&post_on_ground("camera: (position: (0, 1, 5), target: (0, 0, 0), fov_y: 50)", ground), (64, 256))
        .view("sun-texel", 0.0);
    let mut texels: Vec<_> = (0..256).rev().map(|y| along.at(40, y).x).filter(|texel| *texel > 0.0).collect();
    texels.dedup();
    assert!(texels.len() == 4 && texels.is_sorted(), "{texels:?}");

    // The camera slides by exactly three pixels, which is no whole number of texels.
    let mut scene = open(&post_on_ground(ABOVE, ground), (96, 96));
    let view = spellglass::renderer::Renderer::view_named(&scene.renderer.loaded().scene, "sun-shadow").ok();
    let [first, second] = [0.0, 3.0].map(|pixels| {
        let shift = DVec3::X * pixels * 30.0 * 10f64.to_radians().tan() / 48.0;
        let pose = Pose { position: DVec3::Y * 30.0 + shift, target: shift, fov_y: 20.0 };
        scene.linear(Request { pose: Some(pose), view, ..Request::default() }, 1)
    });
    assert!(first.count(|pixel| (0.1..0.9).contains(&pixel.x)) > 100);
    assert!((32..93).all(|x| (0..96).all(|y| first.at(x + 3, y).abs_diff_eq(second.at(x, y), 2e-3))));
}

#[test]
fn a_clouds_shadow_leaves_emission_and_ambient_light_alone() {
    let source = r##"Scene(camera: (position: (0, 800, 0), target: (0, 0, 0), fov_y: 100), environment: Sky(sun_elevation: 80, haze: 0),
        clouds: (coverage: 0.45, shadows: (resolution: 64), layers: [(altitude: 900, height: 1800)]),
        objects: [(mesh: Plane(), position: (0, 1, 0), scale: 5000, material: Lit(color: "#808080", roughness: 1, emission: 2))])"##;
    let mut scene = open(source, (32, 32));
    let [shade, ambient, emission] = ["cloud-shade", "ambient", "emission"].map(|view| scene.view(view, 0.0));
    let picture = scene.radiance(0.0, 1);
    let by_shade = |a: &usize, b: &usize| shade.all[*a].x.total_cmp(&shade.all[*b].x);
    let [darkest, lightest] = [(0..1024).min_by(by_shade), (0..1024).max_by(by_shade)].map(Option::unwrap);
    assert!(
        shade.all[darkest].x < 0.05 && shade.all[lightest].x > 0.8,
        "{} {}",
        shade.all[darkest],
        shade.all[lightest]
    );
    assert!(
        emission.all[darkest] == emission.all[lightest]
            && (ambient.all[darkest].x / ambient.all[lightest].x - 1.0).abs() < 0.05
    );
    let direct = |at: usize| (picture.all[at] - ambient.all[at] - emission.all[at]).x;
    assert!(direct(darkest).abs() < 0.03 && direct(lightest) > 0.3, "{} {}", direct(darkest), direct(lightest));
}

#[test]
fn specular_anti_aliasing_lowers_the_flicker_of_a_camera_that_creeps() {
    let flicker = |is_on: bool| {
        let source = format!(
            "Scene(camera: (keys: [(time: 0, position: (0, 0, 9), target: (0, 0, 0)), (time: 12, position: (0.12, 0.05, 9), target: (0.12, 0.05, 0))]),
             {DARK}, sun: (azimuth: 30), picture: (specular_aa: {is_on}), objects: [(mesh: Sphere, material: Lit(roughness: 0.08, metalness: 1))])"
        );
        let mut scene = open(&source, (48, 48));
        let sums: Vec<_> =
            (0..12).map(|time| scene.radiance(time.into(), 1)).map(|picture: Pixels| picture.mean().x).collect();
        let mean = sums.iter().sum::<f32>() / 12.0;
        (sums.iter().map(|sum| (sum - mean).powi(2)).sum::<f32>() / 12.0).sqrt() / mean
    };
    let (with, without) = (flicker(true), flicker(false));
    assert!(with < 0.2 * without, "{with} against {without}");
}

#[test]
fn a_spell_lights_a_surface_by_the_inverse_square() {
    let centre = |height| {
        let light = format!("(stage: (cast: (0, {height}, 0)), lights: [(anchor: Cast, radius: 0.001)])");
        open(
            &format!("Scene({ABOVE}, {DARK}, objects: [(mesh: Plane(), material: Plaster())], spells: [{light}])"),
            (9, 9),
        )
        .radiance(0.0, 1)
        .centre()
        .x
    };
    assert!(centre(2) > 0.3 && (centre(2) / centre(4) - 4.0).abs() < 0.02);
}
