//! Effects in one frame: their order, their depth, and any mixture of them under the audit and the layer.

use glam::Vec3;
use spellglass::scene::Quality;

use crate::support::{Pixels, Program, Random, open, open_at};

const DARK: &str = r##"environment: Studio(zenith: "#000000", horizon: "#000000", nadir: "#000000", lamps: [])"##;
const AHEAD: &str = "camera: (position: (0, 0, 8), target: (0, 0, 0), fov_y: 20)";

/// A red glow that holds still.
fn glow(place: &str) -> String {
    format!(
        r##"spells: [(stage: (cast: {place}), layers: [(count: 1, life: 60, sprite: Glow, size: 1.6, color: "#ff0000", alpha: 1)])]"##
    )
}

fn picture(parts: &[&str]) -> Pixels {
    open(&format!("Scene({})", parts.join(", ")), (96, 96)).radiance(1.0, 1)
}

/// The pixel that the red light is centred on.
fn centroid(picture: &Pixels) -> glam::Vec2 {
    let weighted =
        (0..).zip(&picture.all).map(|(at, pixel)| pixel.x * Vec3::new((at % 96) as f32, (at / 96) as f32, 1.0));
    let sum: Vec3 = weighted.sum();
    sum.truncate() / sum.z
}

#[test]
fn a_pane_passes_what_fresnel_leaves_of_a_spell_behind_it_and_mirrors_one_before_it() {
    for material in ["Glass", "Gem"] {
        let pane = format!("objects: [(mesh: Cube, scale: (2, 2, 0.02), material: {material}(ior: 1.5, abbe: None))]");
        // Two faces pass (1 - R) / (1 + R) in all, where R is 0.04. The image is twice as far as the pane, less its
        // source.
        for (place, expected) in [("(0.2, 0, -2)", 0.923), ("(0.2, 0, 2)", 1.0 + 0.077 * (6.0f32 / 10.0).powi(2))] {
            let [bare, seen] =
                ["objects: []", &pane].map(|objects| picture(&[AHEAD, DARK, objects, &glow(place)]).mean().x);
            assert!((seen / bare - expected).abs() < 0.02, "{material} at {place}: {}", seen / bare);
        }
    }
}

#[test]
fn a_ball_turns_a_spell_upside_down_and_a_wall_behind_it_hides_that() {
    let ball = "(mesh: Sphere, material: Glass(ior: 1.5, abbe: None))";
    let spell = glow("(0.5, 0.5, -6)");
    let middle = centroid(&picture(&[AHEAD, DARK, &format!("objects: [{ball}]"), &spell]));
    assert!(middle.x < 45.0 && middle.y > 50.0, "{middle}");
    let walled = format!("objects: [{ball}, (mesh: Cube, position: (0, 0, -3), scale: (9, 9, 0.1), material: Lit())]");
    assert!(picture(&[AHEAD, DARK, &walled, &spell]).mean().x < 1e-6);
}

#[test]
fn water_shows_a_spell_under_it_and_mirrors_one_above_it() {
    let camera = "camera: (position: (0, 2, 8), target: (0, 0, 0), fov_y: 30)";
    let pond = "objects: [(mesh: Plane(), scale: 30, material: Water(steepness: 0, ripples: 0, absorption: (0, 0, 0), scattering: 0))]";
    let [bare, sunken] = ["objects: []", pond].map(|objects| picture(&[camera, DARK, objects, &glow("(0, -1, 0)")]));
    assert!((0.7..0.95).contains(&(sunken.mean().x / bare.mean().x)), "{}", sunken.mean().x / bare.mean().x);
    // The image of the one above is where the one under it was, at 69° from the vertical.
    let lower_half = |picture: &Pixels| picture.all[48 * 96..].iter().sum::<Vec3>().x;
    let reflectance = lower_half(&picture(&[camera, DARK, pond, &glow("(0, 1, 0)")])) / lower_half(&bare);
    assert!((0.08..0.2).contains(&reflectance), "{reflectance}");
}

#[test]
fn glass_shows_what_stands_in_its_hollow() {
    let jar = "(mesh: Lathe(profile: [(0, -1), (1, -1), (1, -1), (1, 1), (1, 1), (0.9, 1), (0.9, 1), (0.9, -0.9), (0.9, -0.9), (0, -0.9)]), material: Glass())";
    let stalk = r##"(mesh: Cube, scale: (0.06, 0.6, 0.06), material: Lit(color: "#ff0000", emission: 1))"##;
    let seen = picture(&[AHEAD, DARK, &format!("objects: [{jar}, {stalk}]")]).centre().x;
    assert!((0.88..0.98).contains(&seen), "{seen}");
}

#[test]
fn a_body_above_the_eye_still_sees_the_ground_below_it() {
    let ground = r##"(mesh: Plane(), position: (0, -1, 0), scale: 60, material: Lit(color: "#ff0000", emission: 1))"##;
    let ball = "(mesh: Sphere, position: (0, 0.7, 0), scale: 0.6, material: Glass())";
    // The upper half of a ball shows what is under it.
    assert!(picture(&[AHEAD, DARK, &format!("objects: [{ground}, {ball}]")]).at(48, 18).x > 0.5);
}

#[test]
fn a_gem_casts_a_shadow_and_glass_one_on_request() {
    let lit = |body: &str| {
        let scene = format!(
            "Scene(camera: (position: (0, 9, 0), target: (0, 0, 0)), sun: (elevation: 45, azimuth: 90),
             objects: [(mesh: Plane(), scale: 5, material: Lit()), (position: (2, 2, 0), scale: 0.4, {body})])"
        );
        open(&scene, (33, 33)).view("sun-shadow", 0.0).centre().x
    };
    let bodies =
        ["", "shadow: false", "material: Glass()", "material: Glass(), shadow: true", "material: Lit(), shadow: false"];
    assert_eq!(bodies.map(lit), [0.0, 1.0, 1.0, 0.0, 1.0]);
}

#[test]
fn bubbles_and_glass_lie_over_the_clouds_and_a_stone_beyond_them_is_hidden() {
    let sky = "camera: (position: (0, 100, 0), target: (0, 101, -1), fov_y: 8), environment: Sky(), clouds: (coverage: 1, layers: [(channel: A)])";
    let seen = |objects: &str| {
        open_at(Quality::Low, &format!("Scene({sky}, objects: [{objects}])"), (32, 32)).radiance(0.1, 1).centre()
    };
    let overcast = seen("");
    let lamp = r##"mesh: Sphere, material: Glass(tint: "#ff0000", tint_depth: 0.01)"##;
    assert!(seen(&format!("({lamp}, position: (0, 110, -10))")).y < 0.2 * overcast.y);
    assert!(
        seen(&format!("({lamp}, position: (0, 4100, -4000), scale: 400)")).abs_diff_eq(overcast, 0.05 * overcast.y)
    );
    let bubble = "(mesh: Cube, position: (0, 103, -3), scale: 0.001, material: Bubbles(count: 1, radius: (0.2, 0.2), wind: (0, 0, 0), gusts: 0))";
    assert!((seen(bubble) - overcast).abs().max_element() > 0.005 * overcast.y);
}

#[test]
fn a_looping_ribbon_is_one_trail_that_does_not_join_its_ends() {
    let ring = "spells: [(start: -2.3, layers: [(count: 60, birth: (0, 1), life: 1, looping: true, sprite: Ribbon(), size: 0.1, alpha: 1,
                emitter: (shape: Disc(), direction: (0, 0, 1), radius: 1, winding: 0), forces: (vortex: (axis: (0, 0, 1), spin: 180, radius: 100)))])]";
    let trail = picture(&[AHEAD, DARK, ring]);
    let near = |radii: std::ops::Range<f32>| {
        let off_centre = |at: usize| glam::vec2((at % 96) as f32 - 47.5, (at / 96) as f32 - 47.5).length();
        trail.all.iter().enumerate().filter(|(at, pixel)| radii.contains(&off_centre(*at)) && pixel.x > 0.05).count()
    };
    // Half a circle, whose chord would cross the middle.
    assert!(near(30.0..38.0) > 100 && near(0.0..28.0) == 0, "{} {}", near(30.0..38.0), near(0.0..28.0));
}

const SURROUNDINGS: [&str; 5] = [
    "environment: Studio()",
    "environment: Studio(), sun: (elevation: 30), stars: 1",
    "environment: Sky(sun_elevation: 25)",
    "environment: Sky(sun_elevation: 35), clouds: (coverage: 0.4)",
    "environment: Sky(), clouds: (coverage: 0.3, layers: [(altitude: 1, height: 900)])",
];
const FLOORS: [&str; 3] = ["None", "Flagstones()", "Mirror()"];
const OBJECTS: [&str; 14] = [
    "scale: 0.6",
    "mesh: Star, scale: 0.6",
    "mesh: Sphere, scale: 0.6, material: Glass()",
    "mesh: Lathe(flutes: 5), scale: 0.6, material: Glass(roughness: 0.2), shadow: true",
    "mesh: Boulder(), scale: 0.6, material: Stone(), moss: ()",
    "mesh: Plane(cells: 16), scale: 2, material: Soil(taper: 0.5)",
    "mesh: Globe(cells: 12), scale: 0.6, material: Planet()",
    "mesh: Prism, scale: 0.3, material: Debris(), instances: List([(removal: 0), (position: (2, 0, 0))])",
    "mesh: Plane(), scale: 3, material: Water(wavelength: 1)",
    "mesh: Plane(), material: Lava(size: 0.2)",
    "mesh: Card(), scale: 0.2, material: Foil()",
    "mesh: Cube, material: Bubbles(count: 5, radius: (0.1, 0.3))",
    "mesh: Flower(), scale: 0.4, material: Jelly()",
    "mesh: File(MODEL), scale: 0.6, material: Own",
];
const LAYERS: [&str; 5] = [
    "count: 3000, size: 0.02",
    r##"count: 12, sprite: Puff, blend: Alpha, size: 1.5, albedo: "#808080", intensity: 0"##,
    "count: 6, sprite: Shard, blend: Solid, size: 0.15",
    "count: 30, sprite: Ribbon()",
    "count: 2, sprite: Mist, blend: Distort, size: 2",
];

fn mixture(random: &mut Random) -> String {
    let object = |random: &mut Random| {
        let Vec3 { x, y, z } = random.vector();
        format!("({}, position: ({}, {}, {})),", random.pick(&OBJECTS), 1.8 * x, 0.8 + 0.3 * y, 1.8 * z)
    };
    let layer = |random: &mut Random| {
        format!("({}, birth: (0, 1), life: 2, emitter: (speed: (0.3, 1))),", random.pick(&LAYERS))
    };
    let objects: String = (0..=random.below(4)).map(|_| object(random)).collect();
    let layers: String = (0..random.below(3)).map(|_| layer(random)).collect();
    format!(
        "Scene(camera: (position: (0, 2.4, 7), target: (0, 1.1, 0)), {}, floor: {}, objects: [{objects}],
         spells: [(stage: (cast: (0, 1.2, {})), lights: [(anchor: Cast, intensity: 1)], layers: [{layers}])])",
        random.pick(&SURROUNDINGS),
        random.pick(&FLOORS),
        2.0 * random.number()
    )
}

#[test]
fn random_mixtures_are_clean_finite_and_the_same_on_two_queues() {
    let (program, mut random) = (Program::on_two_families(""), Random(10));
    program.write("model.glb", crate::models::layered().glb());
    for _ in 0..3 {
        let scene = mixture(&mut random).replace("MODEL", &format!("{:?}", program.path("model.glb")));
        println!("{scene}");
        program.write("mix.ron", &scene);
        let validate = format!("validate {} --size 48x27 --quality low --time 1", program.path("mix.ron").display());
        Program::on_two_families("idle").succeed(&validate);
        let pictures = ["auto", "single"].map(|queues| {
            program
                .succeed(&format!("render mix.ron --size 48x27 --quality low --time 1 --queues {queues} -o out.exr"));
            program.read("out.exr")
        });
        assert!(pictures[0] == pictures[1]);
        let seen = open_at(Quality::Low, &scene, (48, 27)).radiance(1.0, 1);
        assert!(
            seen.count(|pixel| pixel.min_element() < 0.0) == 0 && seen.count(|pixel| pixel.max_element() > 1e-3) > 100
        );
    }
}
