//! Clouds against closed forms, and against each way that they are known to go wrong.

use glam::{Vec3, Vec4};
use spellglass::assets::output::{Picture, PictureKind};
use spellglass::renderer::{Offscreen, Request};
use spellglass::scene::Quality;

use crate::support::{Checked, Pixels, open_at};

const OUT: &str = "position: (0, 300, 0), target: (-400, 600, -1000), fov_y: 50";
const UP: &str = "position: (0, 100, 0), target: (0, 1000, 0), fov_y: 1";
/// With a coverage of 1, a layer that is the same all through.
pub const SHEET: &str = "channel: A, shape: 0, detail: 0, coverage_width: 0, profile: (linear: 0, constant: 1)";

fn scene(camera: &str, clouds: &str, objects: &str) -> Checked<Offscreen> {
    let source = format!("Scene(camera: ({camera}), environment: Sky(), clouds: ({clouds}), objects: [{objects}])");
    open_at(Quality::Medium, &source, (64, 36))
}

fn cover(camera: &str, clouds: &str) -> f32 {
    1.0 - scene(camera, clouds, "").view("transmittance", 0.0).mean().x
}

#[test]
fn a_uniform_slab_obeys_beers_law_at_any_step_and_across_a_gap() {
    let layers = format!(
        "({SHEET}, altitude: 800, height: 500, density: 0.002), ({SHEET}, altitude: 7000, height: 250, density: 0.002)"
    );
    for step in [7, 130, 5000] {
        let mut slab = scene(UP, &format!("coverage: 1, step: {step}, layers: [{layers}]"), "");
        let (found, gaps) = (slab.view("transmittance", 0.0).mean().x, slab.view("gaps", 0.0).centre());
        assert!((found - (-1.5f32).exp()).abs() < 2e-3, "{step}: {found}");
        assert!(gaps.abs_diff_eq(Vec3::new(5700.0, 750.0, 0.0), 3.0), "{gaps}");
    }
}

#[test]
fn sixteen_frames_march_every_pixel_once() {
    let (mut scene, mut counts) = (scene(OUT, "wind: (0, 0, 0), layers: [()]", ""), vec![0; 64 * 36]);
    for tick in 7..23 {
        let shares = scene.view("rejection", f64::from(tick) / 60.0);
        counts.iter_mut().zip(shares.all).for_each(|(count, share)| *count += u32::from(share.z > 0.25));
    }
    assert!(counts.iter().all(|count| *count == 1));
}

#[test]
fn a_cut_leaves_no_trace_of_the_old_view() {
    let after = |position: &str, target: &str| {
        let keys = format!("keys: [(time: 0.99, position: {position}, target: {target}), (time: 1, {OUT})]");
        scene(&keys, "", "").radiance(1.05, 1)
    };
    assert!(after("(9000, 1200, 0)", "(8600, 1500, -1000)") == after("(0, 4000, 5000)", "(0, 0, 0)"));
}

#[test]
fn work_does_not_grow_with_distance_and_stops_at_the_scene() {
    let samples = |camera: &str, high: u32, objects: &str| {
        let layers = format!(
            "coverage: 1, layers: [({SHEET}, density: 0.0001), ({SHEET}, altitude: {high}, height: 100, density: 0.0001)]"
        );
        scene(camera, &layers, objects).view("samples", 0.0).mean().x
    };
    let near = samples(UP, 2000, "");
    assert!((10.0..40.0).contains(&near) && samples(UP, 29000, "") <= near);
    assert!(samples("position: (0, 400000, 0), target: (0, 0, 0), fov_y: 1", 2000, "") <= near);
    assert_eq!(samples(UP, 2000, "(mesh: Cube, position: (0, 500, 0), scale: 50, material: Lit())"), 0.0);
}

#[test]
fn the_reconstruction_is_close_to_the_full_march_in_a_turn() {
    let turning =
        "position: (0, 300, 0), keys: [(time: 0, target: (-600, 600, -900)), (time: 2, target: (-100, 600, -1050))]";
    let [quarter, full, forgetful] = ["", "full_resolution: true", "history_weight: 0"].map(|clouds| {
        let source = format!("Scene(camera: ({turning}), environment: Sky(), clouds: ({clouds}))");
        open_at(Quality::Medium, &source, (160, 90)).view("transmittance", 1.0)
    });
    let (error, without_history) = (quarter.distance(&full), forgetful.distance(&full));
    assert!(error > 0.0 && error < 0.6 * without_history, "{error} {without_history}");
}

#[test]
fn an_object_in_front_leaves_no_trail() {
    let post = "(mesh: Cube, scale: (0.4, 9, 0.4), material: Lit(), keys: [(time: 0, position: (-14, 303, -10)), (time: 1, position: (-2, 303, -10))])";
    let (with, without) =
        (scene(OUT, "", post).view("transmittance", 1.0), scene(OUT, "", "").view("transmittance", 1.0));
    let is_post = scene(OUT, "", post)
        .view("interval", 1.0)
        .all
        .into_iter()
        .map(|at| at.z > 0.0 && at.z < 50.0)
        .collect::<Vec<_>>();
    let beside = |picture: &Pixels| {
        let all = picture.all.iter().zip(&is_post).map(|(pixel, is_post)| if *is_post { Vec3::ONE } else { *pixel });
        Pixels { all: all.collect(), ..*picture }
    };
    assert!(is_post.iter().filter(|is_post| **is_post).count() > 60 && beside(&with) == with);
    assert!(beside(&with).distance(&beside(&without)) < 1e-3);
}

/// A block, and a pole that is thinner than a cell, a few metres from a camera that slides past them.
fn block_and_pole(quality: Quality, height: u32, clouds: &str) -> Checked<Offscreen> {
    let top = height + 2;
    let source = format!(
        "Scene(environment: Sky(), clouds: ({clouds}), \
        camera: (keys: [(time: 0, position: (-1, {height}, 6), target: (-1, {top}, 0)), \
            (time: 1, position: (1, {height}, 6), target: (1, {top}, 0))]), \
        objects: [(mesh: Cube, scale: 0.8, position: (1, {top}, 0), material: Lit()), \
            (mesh: Cube, scale: (0.08, 9, 0.08), position: (-1, {top}, 0), material: Lit())])"
    );
    open_at(quality, &source, (64, 36))
}

/// The transmittance of the clouds at each pixel of an object, with the distance to that object.
fn transmittance_over_objects(scene: &mut Checked<Offscreen>, time: f64) -> Vec<(f32, f32)> {
    let transmittance = scene.view("transmittance", time);
    assert!(transmittance.count(|passed| passed.x < 0.1) > 200, "there is no cloud behind the objects");
    let distances = scene.view("interval", time).all.into_iter().map(|interval| interval.z);
    let pixels = transmittance.all.iter().map(|passed| passed.x).zip(distances);
    let on_objects: Vec<_> = pixels.filter(|(_, distance)| (1.0..50.0).contains(distance)).collect();
    assert!(on_objects.len() > 200);
    on_objects
}

#[test]
fn no_cloud_shows_inside_the_outline_of_an_object_in_front() {
    for (quality, full_resolution) in [(Quality::Low, false), (Quality::High, false), (Quality::Low, true)] {
        let mut scene = block_and_pole(quality, 2, &format!("coverage: 0.5, full_resolution: {full_resolution}"));
        for tick in 30..36 {
            let pixels = transmittance_over_objects(&mut scene, f64::from(tick) / 60.0);
            assert!(pixels.iter().all(|(passed, _)| *passed > 0.9999), "{quality:?}, tick {tick}");
        }
    }
}

#[test]
fn an_object_in_fog_is_dimmed_by_its_own_distance_right_to_its_edge() {
    const EXTINCTION_PER_M: f32 = 0.05;
    let fog = format!("coverage: 1, layers: [({SHEET}, density: {EXTINCTION_PER_M})]");
    let mut scene = block_and_pole(Quality::Low, 1000, &fog);
    for (passed, distance) in transmittance_over_objects(&mut scene, 0.5) {
        let expected = (-EXTINCTION_PER_M * distance).exp();
        assert!((passed - expected).abs() < 0.06, "{passed} at {distance} m, and not {expected}");
    }
}

#[test]
fn wind_carries_the_clouds_whole_and_their_shadows_hold_still_in_it() {
    let clouds =
        "wind: (20, 0, 0), shape_wind: (0, 0, 0), detail_wind: (0, 0, 0), layers: [(), (channel: G, altitude: 1000)]";
    let drifting = "keys: [(time: 0, position: (0, 5000, 0), target: (0, 0, -1)), (time: 9, position: (180, 5000, 0), target: (180, 0, -1))], fov_y: 90";
    let mut scene = scene(drifting, clouds, "");
    let [shape, later] = [0.0, 7.0].map(|time| scene.view("coverage", time));
    assert!(shape.count(|density| density.x > 0.0) > 50 && shape.distance(&later) < 2e-3);
    let [shadows, later] = [0.0, 7.0].map(|time| Pixels {
        all: scene.view("shadow-map", time).all.iter().map(|at| Vec3::splat(at.z)).collect(),
        ..shape
    });
    assert!(
        shadows.count(|depth| depth.x > 1.0) > 50 && shadows.distance(&later) < 0.01,
        "{}",
        shadows.distance(&later)
    );
    let velocity = self::scene(OUT, clouds, "").view("velocity", 1.0);
    assert!(velocity.mean().x > 0.0 && velocity.count(|moved| moved.x < -1e-3) == 0);
}

#[test]
fn each_control_does_what_it_says() {
    let covers = [0.0, 0.3, 0.4, 1.0].map(|coverage| cover(OUT, &format!("coverage: {coverage}")));
    assert!(covers[0] == 0.0 && covers.is_sorted_by(|a, b| a + 0.05 < *b), "{covers:?}");
    assert!(
        cover(OUT, "layers: [(detail: 0), (channel: G, detail: 0)]") > cover(OUT, "layers: [(), (channel: G)]"),
        "detail only erodes"
    );

    // Level views, from above the stratus and from under the base.
    let level = |y: u32| format!("position: (0, {y}, 0), target: (-400, {}, -1000), fov_y: 0.5", y + 5);
    let tower = "layers: [(channel: G, altitude: 2000, height: 6000)], coverage: 0.35";
    assert!(cover(&level(3600), tower) > 0.3 && cover(&level(3600), &format!("{tower}, cloud_type: 0")) == 0.0);
    let rain = |clouds: &str| {
        scene(&level(100), clouds, "").view("cloud-depth", 0.0).count(|depth| (1.0..40e3).contains(&depth.x))
    };
    assert!(rain(tower) == 0 && rain(&format!("{tower}, precipitation: 1")) > 500);
    let above = "position: (0, 90000, 0), target: (0, 0, 0)";
    assert!(cover(above, &format!("{tower}, anvil_bias: 1")) > 2.0 * cover(above, tower));
}

#[test]
fn leaps_save_samples_and_miss_no_anvil() {
    let [stepping, leaping] = [0, 4000].map(|leap| {
        let tower = "layers: [(channel: G, altitude: 2000, height: 6000)], weather_size: 500000, anvil_bias: 1";
        // In so small a picture, the reconstruction's noise would be greater than the bound.
        let march = "steps: 2000, step: 20, full_resolution: true";
        let mut scene = scene(OUT, &format!("{tower}, {march}, leap: {leap}"), "");
        (scene.view("samples", 0.0).mean().x, 1.0 - scene.view("transmittance", 0.0).mean().x)
    });
    let (stepped_samples, stepped_cover) = stepping;
    let (leapt_samples, leapt_cover) = leaping;
    assert!(leapt_samples < 0.5 * stepped_samples, "{leapt_samples} {stepped_samples}");
    assert!(stepped_cover > 0.05 && (leapt_cover - stepped_cover).abs() < 0.005, "{leapt_cover} {stepped_cover}");
}

#[test]
fn leaps_by_height_save_samples_and_miss_no_cloud_from_below_or_above() {
    for camera in [OUT, "position: (0, 4000, 0), target: (-3000, 0, -4000), fov_y: 50"] {
        let [(stepped_samples, stepped), (leapt_samples, leapt)] = [0, 4000].map(|leap| {
            let mut scene = scene(camera, &format!("coverage: 0.35, steps: 2000, step: 20, leap: {leap}"), "");
            (scene.view("samples", 0.0).mean().x, scene.view("extinction", 0.0).count(|it| it.x > 0.0))
        });
        assert!(leapt_samples < 0.6 * stepped_samples, "{leapt_samples} {stepped_samples}");
        assert!(stepped > 300 && leapt.abs_diff(stepped) < stepped / 30, "{leapt} {stepped}");
    }
}

#[test]
fn no_turbulence_keeps_the_detail_close_up() {
    let [none, slight] = [0.0, 1e-6].map(|turbulence| {
        let source = format!(
            "Scene(camera: (position: (0, 700, 0), target: (0, 1000, -50), fov_y: 5), environment: Sky(), \
            clouds: (coverage: 0.7, layers: [(channel: A)], turbulence: {turbulence}))"
        );
        open_at(Quality::High, &source, (64, 36)).view("erosion", 0.0)
    });
    assert!(none.mean().x > 0.01 && none.distance(&slight) < 1e-4, "{}", none.distance(&slight));
}

#[test]
fn only_samples_that_read_the_detail_count_as_detailed() {
    let samples = |camera: &str| {
        let mut scene = scene(camera, &format!("coverage: 1, layers: [({SHEET}, density: 0.001)]"), "");
        let view = spellglass::renderer::Renderer::view_named(&scene.renderer.loaded().scene, "samples").ok();
        let request = Request { view, ..Request::default() };
        let Picture::Linear(_, pixels) = scene.still(request, 1, PictureKind::Linear).unwrap() else { panic!() };
        pixels.into_iter().map(Vec4::from).sum::<Vec4>()
    };
    let near = samples(UP);
    assert!(near.y > 0.0 && near.w == near.y, "{near}");
    // From orbit, one pixel is wider than the detail field's tile.
    let far = samples("position: (0, 400000, 0), target: (0, 0, 0), fov_y: 5");
    assert!(far.y > 0.0 && far.w == 0.0, "{far}");
}

#[test]
fn a_thick_cloud_is_white_on_top_grey_beneath_and_never_brighter_than_its_light() {
    let clouds = format!("coverage: 1, layers: [({SHEET}, density: 0.05)]");
    let [base, top] = [UP, "position: (0, 1500, 0), target: (0, 0, 0), fov_y: 1"]
        .map(|camera| scene(camera, &clouds, "").radiance(0.0, 1).mean().y);
    // A white matte sheet under this sun and sky would give about 1.35.
    assert!((0.6..1.35).contains(&top) && (0.05 * top..0.5 * top).contains(&base), "{base} {top}");
}

#[test]
fn odd_layers_cameras_and_sizes_give_a_finite_picture() {
    let odd = [
        "layers: []",
        "layers: [(height: 0), (density: 0)]",
        "coverage: 1, layers: [(), (), (altitude: 0)]",
        "scattering: 0",
    ];
    for clouds in odd {
        assert!(scene(OUT, clouds, "").radiance(0.0, 1).mean().max_element() > 0.01, "{clouds}");
    }
    for y in [-50.0, 0.0, 750.0, 1100.0, 8000.0, 1e5, 1e7] {
        let camera = format!("position: (0, {y}, 0), target: (0, {}, -1000)", 0.9 * y);
        assert!(scene(&camera, "", "").radiance(0.0, 1).mean().max_element() > 0.01, "{y}");
    }
    for size in [(1, 1), (3, 2), (13, 7)] {
        let source = format!("Scene(camera: ({OUT}), environment: Sky(), clouds: (shadows: (resolution: 17)))");
        assert!(open_at(Quality::Medium, &source, size).radiance(0.0, 1).mean().max_element() > 0.01);
    }
}
