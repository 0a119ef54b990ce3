//! The physical sky, and what it lights.

use glam::Vec3;
use spellglass::renderer::Offscreen;
use spellglass::scene::Quality;

use crate::clouds::SHEET;
use crate::support::{Checked, Pixels, Program, open_at};

fn draw(fields: &str) -> Pixels {
    open_at(Quality::Medium, &format!("Scene({fields})"), (33, 33)).radiance(0.0, 1)
}

fn towards(target: &str, sun_elevation: f32) -> Vec3 {
    let sky = format!("Sky(sun_elevation: {sun_elevation}, sun_azimuth: 0, haze: 1)");
    draw(&format!("camera: (position: (0, 1, 0), target: {target}, fov_y: 0.2), environment: {sky}")).centre()
}

#[test]
fn the_sun_is_dimmed_by_the_airs_optical_depth() {
    // Each coefficient times the height of its column: Rayleigh, aerosols and ozone.
    let depth = Vec3::new(5.802, 13.558, 33.1) * 8e-3 + 4.44 * 1.2e-3 + Vec3::new(0.65, 1.881, 0.085) * 15e-3;
    let (overhead, at_30) = (towards("(0, 1001, 0)", 90.0), towards("(0, 501, 866)", 30.0));
    let irradiance = overhead * std::f32::consts::PI * 0.00467f32.powi(2);
    assert!(irradiance.abs_diff_eq(7.0 * (-depth).exp(), 0.08), "{irradiance}");
    assert!((at_30 / overhead).abs_diff_eq((-depth).exp(), 0.01), "twice the air");
}

#[test]
fn the_sky_is_blue_by_day_red_at_sunset_and_fades_after_it() {
    let zenith = [45.0, 0.0, -4.0, -10.0].map(|elevation| towards("(0, 1001, 0)", elevation));
    assert!(zenith[0].z > 3.0 * zenith[0].x && zenith[3].z > 0.0, "{zenith:?}");
    assert!(zenith.is_sorted_by(|day, dusk| day.z > 4.0 * dusk.z), "{zenith:?}");
    let glow = towards("(100, 18, 1000)", 0.0);
    assert!(glow.x > 3.0 * glow.z, "{glow}");
}

#[test]
fn a_cloud_takes_the_sun_from_an_object_and_leaves_it_the_sky() {
    let top = |shadow: bool| {
        let clouds =
            format!("(coverage: 1, shadows: (resolution: 32), layers: [({SHEET}, density: 0.05, shadow: {shadow})])");
        let object = r##"(mesh: Cube, position: (0, 5, 0), material: Lit(color: "#ffffff", roughness: 1))"##;
        draw(&format!("camera: (position: (0, 9, 1), target: (0, 6, 0), fov_y: 5), environment: Sky(sun_elevation: 90), clouds: {clouds}, objects: [{object}]")).centre().y
    };
    let (shaded, sunlit) = (top(true), top(false));
    assert!(shaded > 0.05 && sunlit > shaded + 1.6, "{shaded} {sunlit}");
}

#[test]
fn glass_shows_the_clouds_that_the_camera_sees() {
    let draw = |clouds: &str, objects: &str| {
        draw(&format!(
            "camera: (position: (0, 300, 0), target: (-4, 303, -10), fov_y: 40), environment: Sky(), clouds: {clouds}, objects: [{objects}]"
        ))
    };
    let (clouds, pane) =
        ("(shadows: (resolution: 64))", "(mesh: Sphere, position: (-4, 303, -10), scale: 7, material: Glass(ior: 1))");
    let seen = draw(clouds, "");
    let (through, without) = (draw(clouds, pane).distance(&seen), draw("None", "").distance(&seen));
    assert!(through < 0.4 * without, "{through} {without}");
}

/// Draws a range at 24 fps, and each of a few of its frames as a still on a renderer of its own.
fn assert_range_equals_stills(fields: &str, view: Option<&str>) {
    let open = || open_at(Quality::Low, &format!("Scene({fields})"), (32, 18));
    let draw = |scene: &mut Checked<Offscreen>, frame: u32| match view {
        Some(view) => scene.view(view, f64::from(frame) / 24.0),
        None => scene.radiance(f64::from(frame) / 24.0, 1),
    };
    let mut range = open();
    let frames: Vec<_> = (0..=14).map(|frame| draw(&mut range, frame)).collect();
    assert!(frames[4] != frames[14], "nothing changes in {fields}");
    for frame in [4, 14] {
        assert!(draw(&mut open(), frame) == frames[frame as usize], "frame {frame} of {fields}");
    }
}

const SETTING_SUN: &str = "environment: Sky(sun_elevation: [(0, 20), (1, 2)])";

#[test]
fn a_range_equals_its_stills_under_a_moving_sun_and_across_a_cut() {
    let camera = "camera: (target: (0, 0, 0), keys: [(time: 0, position: (0, 1, 4)), \
        (time: 0.51, position: (2, 3, 4)), (time: 0.52, position: (0, 900, 4000)), \
        (time: 1, position: (0, 1200, 4000))])";
    assert_range_equals_stills(&format!("{camera}, {SETTING_SUN}, objects: [(mesh: Sphere, material: Lit())]"), None);
}

#[test]
fn a_range_equals_its_stills_where_only_particles_see_the_sky() {
    let smoke = r##"(sprite: Puff, blend: Alpha, albedo: "#ffffff", count: 20, size: 1, life: 2)"##;
    assert_range_equals_stills(&format!("{SETTING_SUN}, spells: [(layers: [{smoke}])]"), None);
}

#[test]
fn the_clouds_shadows_and_their_light_on_objects_follow_from_the_time() {
    let scene = format!(
        "camera: (target: (0, 0, 0), keys: [(time: 0, position: (0, 1, 3)), (time: 1, position: (1, 2, 3))]), \
        {SETTING_SUN}, clouds: (coverage: 0.4, wind: (300, 0, 0)), objects: [(mesh: Sphere, material: Lit())]"
    );
    assert_range_equals_stills(&scene, Some("shadow-map"));
    assert_range_equals_stills(&scene, Some("ambient"));
}

#[test]
fn the_suns_disc_moves_between_renewals() {
    let source = "Scene(camera: (position: (0, 1, 0), target: (0, 501, 866), fov_y: 4), \
        environment: Sky(sun_elevation: [(0, 29), (0.1, 31)], sun_azimuth: 0))";
    let mut scene = open_at(Quality::Low, source, (33, 33));
    let centres = [0.0, 0.05, 0.09].map(|time| scene.radiance(time, 1).centre().y);
    assert!(centres[1] > 100.0 * centres[0].max(centres[2]), "{centres:?}");
}

#[test]
fn clouds_without_a_sky_are_refused() {
    let program = Program::new();
    program.write("studio.ron", "Scene(clouds: ())");
    program.refuse("check studio.ron", 1, "need `environment: Sky()`");
    program.refuse("render clouds --environment sky.hdr -o out.png", 1, "need `environment: Sky()`");
}
