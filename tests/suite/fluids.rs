//! Water and lava.

use glam::Vec3;

use crate::particles::DARK;
use crate::support::{FURNACE, open};

fn sea(camera: &str, water: &str, more: &str) -> String {
    format!(
        "Scene(camera: ({camera}), environment: {FURNACE}, objects: [(mesh: Plane(), scale: 500, material: Water({water})), {more}])"
    )
}

const DOWN: &str = "position: (0, 20, 0), target: (0, 0, 0), fov_y: 30";

#[test]
fn the_point_that_a_ray_finds_is_on_the_waves_and_the_normal_is_their_slope() {
    let mut slanting = open(&sea("position: (0, 6, 14), target: (0, 0, 0), fov_y: 12", "", ""), (128, 128));
    let heights = slanting.view("wave-height", 1.0);
    // A pixel is 2.5 cm wide there.
    assert!(heights.count(|it| it.x > 0.1) > 100 && heights.count(|it| (it.x - it.y).abs() > 0.025) == 0);

    let mut above = open(&sea("position: (0, 200, 0), target: (0, 0, 0), fov_y: 2", "", ""), (128, 128));
    let (heights, normals) = (above.view("wave-height", 1.0), above.view("wave-normal", 1.0));
    let pixel = 400.0 * 1f32.to_radians().tan() / 128.0;
    for (x, y) in (1..127).map(|at| (at, 127 - at)) {
        let rise = |from: (u32, u32), to: (u32, u32)| {
            (heights.at(to.0, to.1).x - heights.at(from.0, from.1).x) / (2.0 * pixel)
        };
        let expected = Vec3::new(-rise((x - 1, y), (x + 1, y)), 1.0, -rise((x, y - 1), (x, y + 1))).normalize();
        assert!(normals.at(x, y).abs_diff_eq(expected, 0.015), "{} against {expected}", normals.at(x, y));
    }
}

#[test]
fn the_longest_wave_has_the_period_of_deep_water() {
    let mut scene =
        open(&sea("position: (0, 20, 0), target: (0, 0, 0), fov_y: 0.2", "wavelength: 12, steepness: 0.1", ""), (1, 1));
    let heights: Vec<_> = (0..200).map(|step| scene.view("wave-height", f64::from(step) / 4.0).centre().x).collect();
    let power = |omega: f32| {
        (0..)
            .zip(&heights)
            .map(|(step, height)| height * glam::Vec2::from_angle(omega * step as f32 / 4.0))
            .sum::<glam::Vec2>()
            .length()
    };
    let strongest = (100..600).map(|step| step as f32 / 100.0).max_by(|a, b| power(*a).total_cmp(&power(*b))).unwrap();
    assert!((strongest - (9.81 * std::f32::consts::TAU / 12.0).sqrt()).abs() < 0.02, "{strongest}");
}

#[test]
fn still_water_reflects_by_fresnel_and_absorbs_by_beer() {
    let bed =
        |depth| format!(r##"(mesh: Plane(), position: (0, -{depth}, 0), scale: 90, material: Lit(color: "#ffffff"))"##);
    let view = |depth, name| {
        open(&sea(DOWN, "steepness: 0, ripples: 0, scattering: 0", &bed(depth)), (9, 9)).view(name, 0.0).centre()
    };
    assert!((view(1, "reflection").x - 0.02037).abs() < 2e-4);
    let per_metre = (view(1, "absorption") / view(2, "absorption")).map(f32::ln);
    assert!(
        (per_metre / per_metre.x).abs_diff_eq(Vec3::new(1.0, 0.3, 0.1), 1e-3) && (0.4..0.5).contains(&per_metre.x),
        "{per_metre}"
    );
}

#[test]
fn foam_is_on_steep_crests_and_not_on_a_gentle_swell() {
    let [mut steep, mut gentle] =
        ["steepness: 0.9", "steepness: 0.15"].map(|water| open(&sea(DOWN, water, ""), (96, 96)));
    let (foam, heights) = (steep.view("foam", 0.0), steep.view("wave-height", 0.0));
    let foamy: Vec<_> =
        foam.all.iter().zip(&heights.all).filter(|(foam, _)| foam.x > 0.5).map(|(_, height)| height.x).collect();
    assert!(foamy.len() > 20 && foamy.iter().all(|height| *height > 0.0) && gentle.view("foam", 0.0).mean().x == 0.0);
}

fn lava(fields: &str, more: &str) -> String {
    format!(
        "Scene(camera: ({DOWN}), {DARK}, objects: [(mesh: Plane(), scale: 50, material: Lava(depth: 1, {fields})), {more}])"
    )
}

#[test]
fn lava_glows_where_it_is_molten_and_only_the_melt_flows() {
    let mut scene = open(&lava("flow: (0, 0, 1)", ""), (96, 96));
    let [identity, emission, kelvins] = ["crust", "lava-emission", "temperature"].map(|view| scene.view(view, 0.0));
    let (then, now) = (scene.view("lava-height", 0.0), scene.view("lava-height", 1.0));
    let is_rock = |at: &usize| identity.all[*at] == Vec3::Z;
    assert!((1500..7500).contains(&(0..96 * 96).filter(is_rock).count()));
    assert!((0..96 * 96).filter(is_rock).all(|at| emission.all[at] == Vec3::ZERO && then.all[at] == now.all[at]));
    assert!(scene.view("lava-emission", 1.0).distance(&emission) > 0.02);
    let hottest = (0..96 * 96).max_by(|a, b| kelvins.all[*a].x.total_cmp(&kelvins.all[*b].x)).unwrap();
    assert!(kelvins.all[hottest].x > 1400.0 && emission.all[hottest].x > 3.0 * emission.all[hottest].y);
}

#[test]
fn lava_has_its_fields_depth_so_a_slab_between_banks_and_rivers_hides_only_the_rivers() {
    let slab = r##"(mesh: Plane(), position: (0, -0.7, 0), scale: 50, material: Lit(color: "#0000ff", emission: 1))"##;
    // Large enough that the height that is shown is not a mip's.
    let heights = open(&lava("", ""), (384, 384)).view("lava-height", 0.0);
    let seen = open(&lava("fog: 0, embers: 0", slab), (384, 384)).radiance(0.0, 1);
    assert!((24_000..120_000).contains(&seen.count(|pixel| pixel.z > 0.9)));
    assert!(
        heights
            .all
            .iter()
            .zip(&seen.all)
            .all(|(height, seen)| (height.x - 0.28).abs() < 0.08 || (seen.z > 0.9) == (height.x < 0.28))
    );
}
