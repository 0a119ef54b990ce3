//! The physical sky, and what it lights.

use glam::Vec3;
use spellglass::passes::Quality;

use crate::clouds::SHEET;
use crate::support::{Pixels, Program, open_at};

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

#[test]
fn clouds_without_a_sky_are_refused() {
    let program = Program::new();
    program.write("studio.ron", "Scene(clouds: ())");
    program.refuse("check studio.ron", 1, "need `environment: Sky()`");
    program.refuse("render clouds --environment sky.hdr -o out.png", 1, "need `environment: Sky()`");
}
