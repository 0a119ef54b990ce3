//! From the panorama to the displayed picture.

use glam::{DVec3, UVec2, Vec3};
use spellglass::assets::output::PictureKind;
use spellglass::renderer::Accumulation;
use spellglass::renderer::{Request, Sampling};
use spellglass::scene::{Pose, built_in, decode_srgb};
use tempfile::TempDir;

use crate::support::{FURNACE, Pixels, open, seconds, write_panorama};

fn panorama(folder: &TempDir, size: UVec2, texel: impl Fn(u32, u32) -> Vec3) -> String {
    let path = folder.path().join("panorama.exr");
    write_panorama(&path, size, texel);
    format!("path: {path:?}")
}

#[test]
fn a_panorama_is_centred_on_x_and_turns_about_y() {
    let folder = TempDir::new().unwrap();
    let path =
        panorama(&folder, UVec2::new(64, 32), |x, y| Vec3::new((x as f32 + 0.5) / 64.0, (y as f32 + 0.5) / 32.0, 0.0));
    let look = |target: &str, turn: &str, time| {
        let source = format!(
            "Scene(camera: (position: (0, 0, 0), target: {target}, fov_y: 1), environment: Image({path}, {turn}))"
        );
        open(&source, (3, 3)).radiance(time, 1).centre().truncate()
    };
    assert!(look("(1, 0, 0)", "", 0.0).abs_diff_eq([0.5, 0.5].into(), 1e-3));
    assert!(look("(0, 1, 1)", "", 0.0).abs_diff_eq([0.75, 0.25].into(), 1e-3));
    assert!(look("(0, 0, -1)", "rotation: 60, spin: 15", 2.0).abs_diff_eq([0.5, 0.5].into(), 1e-3));
}

#[test]
fn a_sun_beyond_half_floats_keeps_its_energy_at_every_mip_level() {
    let folder = TempDir::new().unwrap();
    let path = panorama(&folder, UVec2::new(250, 125), |x, y| match (x, y) {
        (125, 62) => Vec3::splat(400_000.0),
        (3, 3) => Vec3::new(f32::NAN, -5.0, f32::INFINITY),
        _ => Vec3::ZERO,
    });
    let source =
        format!("Scene(camera: (position: (0, 0, 0), target: (1, 0, 0), fov_y: 30), environment: Image({path}))");
    let texel_solid_angle = (std::f32::consts::PI / 125.0).powi(2);
    let film = (2.0 * 15f32.to_radians().tan()).powi(2);
    for side in [128, 8] {
        let energy = open(&source, (side, side)).radiance(0.0, 1).mean().x * film / texel_solid_angle;
        assert!((energy / 400_000.0 - 1.0).abs() < 0.06, "{energy} at {side} pixels");
    }
}

#[test]
fn both_tone_curves_rise_from_black_to_white_and_keep_grey_neutral() {
    for (curve, mid_grey) in [("Aces", 127.0), ("Agx", 127.0)] {
        let shown = |stops: f32| {
            let source = format!("Scene(environment: {FURNACE}, picture: (tone_map: {curve}, exposure: {stops}))");
            open(&source, (32, 32)).displayed(0.0).mean()
        };
        let ramp = [-14.0, -5.0, 0.18f32.log2(), 0.0, 9.0].map(shown);
        assert!(
            ramp.is_sorted_by(|a, b| a.y + 10.0 < b.y) && ramp[0].y < 1.0 && ramp[4].y > 253.0,
            "{curve}: {ramp:?}"
        );
        assert!(ramp[2].abs_diff_eq(Vec3::splat(mid_grey), 3.0), "{curve}: {}", ramp[2]);
    }
}

#[test]
fn the_neutral_tone_map_gives_the_values_of_its_specification() {
    let source = |color: &str, stops: f32| {
        format!(
            r#"Scene(environment: Studio(zenith: "{color}", horizon: "{color}", nadir: "{color}", lamps: []),
                picture: (tone_map: Neutral, exposure: {stops}, bloom: 0))"#
        )
    };
    // There is a case for each part of the curve: the toe, the straight part and the shoulder.
    let cases = [
        ("#ffffff", -5.0, Vec3::splat(0.0061)),
        ("#ffbcbc", -1.0, Vec3::new(0.46, 0.2114, 0.2114)),
        ("#ff0000", 2.0, Vec3::new(0.9834, 0.3064, 0.3064)),
    ];
    for (color, stops, expected) in cases {
        let shown = (open(&source(color, stops), (16, 16)).displayed(0.0).mean() / 255.0).map(decode_srgb);
        assert!((shown / expected).abs_diff_eq(Vec3::ONE, 0.02), "{color}: {shown}");
    }
}

#[test]
fn dither_shows_steps_finer_than_one_level() {
    let shown = |stops: f32| {
        open(&format!("Scene(environment: {FURNACE}, picture: (exposure: {stops}))"), (64, 64)).displayed(0.0).mean().y
    };
    let levels = [-2.0, -1.995, -1.99, -1.985].map(shown);
    assert!(levels.windows(2).all(|pair| (0.1..0.5).contains(&(pair[1] - pair[0]))), "{levels:?}");
}

#[test]
fn bloom_spreads_light_in_the_picture_but_not_in_the_radiance() {
    let source = |bloom| {
        format!(
            r##"Scene(camera: (position: (0, 0, 6), target: (0, 0, 0)), picture: (bloom: {bloom}), spells: [(layers: [(size: 0.3, intensity: 5)])],
                environment: Studio(zenith: "#000000", horizon: "#000000", nadir: "#000000", lamps: []))"##
        )
    };
    let [mut plain, mut bloomed] = [0.0, 0.1].map(|bloom| open(&source(bloom), (96, 96)));
    assert!(plain.radiance(0.0, 1) == bloomed.radiance(0.0, 1));
    let (plain, bloomed) = (plain.displayed(0.0), bloomed.displayed(0.0));
    assert!(plain.at(60, 48).y <= 1.0 && bloomed.at(60, 48).y > bloomed.at(80, 48).y + 10.0);
}

/// A black square, turned a little, against white.
fn square() -> String {
    format!(
        r##"Scene(camera: (position: (0, 0, 8), target: (0, 0, 0)), environment: {FURNACE},
            objects: [(mesh: Cube, scale: (1, 1, 0.01), rotation: (0, 0, 9), material: Gem(ior: 1, tint: "#000000", tint_depth: 0.0001))])"##
    )
}

#[test]
fn more_samples_converge_on_the_covered_share_of_each_pixel() {
    let mut scene = open(&square(), (24, 24));
    let [one, four, sixteen, many] = [1, 4, 16, 128].map(|samples| scene.radiance(0.0, samples));
    let errors = [one, four, sixteen].map(|picture| picture.distance(&many));
    assert!(errors.is_sorted_by(|a, b| *a > 2.0 * b), "{errors:?}");
    let side = 2.0 / (2.0 * 7.99 * 17.5f32.to_radians().tan());
    assert!((1.0 - many.mean().x - side * side).abs() < 2e-3);
}

#[test]
fn the_viewers_history_follows_a_moving_camera_and_smooths_its_edges() {
    let pose = |frame: u32| {
        let shift = DVec3::X * (f64::from(frame) * 0.043 - 0.5);
        Some(Pose { position: DVec3::Z * 8.0 + shift, target: shift, fov_y: 35.0 })
    };
    let mut scene = open(&square(), (48, 48));
    let running = |index| Request {
        pose: pose(index),
        sampling: Sampling::Running { index, accumulation: Accumulation::Moving(0.2) },
        ..Request::default()
    };
    (0..20).for_each(|index| scene.draw(&running(index)).unwrap());
    let smoothed = scene.linear(running(20), 1);
    let [aliased, truth] =
        [1, 64].map(|samples| scene.linear(Request { pose: pose(20), ..Request::default() }, samples));
    assert!(
        smoothed.distance(&truth) < 0.8 * aliased.distance(&truth),
        "{} {}",
        smoothed.distance(&truth),
        aliased.distance(&truth)
    );
}

#[test]
fn a_moving_sprite_ignores_the_history() {
    const BLACK: &str = r##"environment: Studio(zenith: "#000000", horizon: "#000000", nadir: "#000000", lamps: [])"##;
    let layer = "(count: 1, sprite: Glow, size: 3, life: 9, alpha: 1, emitter: (shape: Cone(angle: 0), direction: (1, 0, 0), speed: 6))";
    let source =
        format!("Scene(camera: (position: (2, 0, 8), target: (2, 0, 0)), {BLACK}, spells: [(layers: [{layer}])])");
    let mut scene = open(&source, (48, 32));
    let running = |index: u32| Request {
        sampling: Sampling::Running { index, accumulation: Accumulation::Moving(0.1) },
        ..Request::at(seconds(f64::from(index) / 15.0))
    };
    (0..6).for_each(|index| scene.draw(&running(index)).unwrap());
    let blended = scene.linear(running(6), 1);
    let afresh = |index| Request {
        sampling: Sampling::Running { index, accumulation: Accumulation::Still(0) },
        ..running(index)
    };
    let [alone, earlier] = [6, 3].map(|index| scene.linear(afresh(index), 1));
    let error = blended.distance(&alone) / earlier.distance(&alone);
    assert!(error < 0.15, "{error}");
}

#[test]
fn the_radiance_holds_the_sun_at_any_exposure() {
    let folder = TempDir::new().unwrap();
    let sun = panorama(&folder, UVec2::new(8, 4), |_, _| Vec3::new(3e6, 1e3, 1.0));
    for exposure in [-10, 0, 10] {
        let source = format!("Scene(environment: Image({sun}), picture: (exposure: {exposure}))");
        let seen = open(&source, (4, 4)).radiance(0.0, 1).centre();
        assert!((seen / Vec3::new(3e6, 1e3, 1.0)).abs_diff_eq(Vec3::ONE, 3e-3), "{seen} at {exposure} stops");
    }
}

#[test]
fn any_size_gives_a_finite_picture() {
    for size in [(1, 1), (2, 301), (301, 2), (7, 5)] {
        assert!(open(built_in("fireball").unwrap(), size).displayed(1.3).mean().max_element() > 0.0, "{size:?}");
    }
}

/// Motion changes a pixel steadily, and shimmer changes it and changes it back.
#[test]
fn gems_and_glass_do_not_shimmer_while_the_camera_orbits() {
    for name in ["diamond", "glass"] {
        let mut scene = open(built_in(name).unwrap(), (160, 90));
        let mut shimmer = |frames: std::ops::Range<u32>, sampling: fn(u32) -> Sampling| {
            let frame = |index| {
                let time = seconds(12.0 + f64::from(index) / 60.0);
                let request = Request { sampling: sampling(index), ..Request::at(time) };
                Pixels::of(scene.still(request, 1, PictureKind::Display).unwrap()).all
            };
            let film: Vec<_> = frames.map(frame).collect();
            let jerks = film
                .windows(3)
                .rev()
                .take(4)
                .flat_map(|f| (0..160 * 90).map(|at| f[0][at] - 2.0 * f[1][at] + f[2][at]));
            jerks.filter(|jerk| jerk.abs().max_element() > 32.0).count() as f32 / (4.0 * 160.0 * 90.0)
        };
        let smoothed =
            shimmer(0..24, |index| Sampling::Running { index, accumulation: Accumulation::moving(1.0 / 60.0) });
        let raw = shimmer(18..24, |_| Sampling::Centre);
        assert!(
            smoothed < 0.005 && smoothed < raw / 8.0,
            "{name}: {smoothed} of the pixels jump, and {raw} unsmoothed"
        );
    }
}
