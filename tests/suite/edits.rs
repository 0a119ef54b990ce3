//! Live edits: what a slider changes is a write to a table, and gives the picture that a fresh renderer would.

use glam::{UVec2, Vec3};
use spellglass::renderer::{Offscreen, Renderer, Request};
use spellglass::scene::Quality;

use crate::support::{Checked, load, open, open_at, parse, seconds, with_traced_light, write_panorama};

const SIZE: [u32; 2] = [64, 36];
const TIME: f64 = 1.0;

/// What an edit and the frames after it have made on the device.
#[derive(Debug, PartialEq)]
struct Made {
    pipelines: u64,
    allocations: u64,
}

impl Made {
    fn so_far(offscreen: &Offscreen) -> Self {
        let device = &offscreen.frames.device;
        Self { pipelines: device.pipelines_made(), allocations: device.allocations_made() }
    }
}

fn edit(offscreen: &mut Offscreen, source: &str) {
    let edited = offscreen.renderer.loaded().edited(parse(source)).unwrap();
    offscreen.renderer.edit(&mut offscreen.frames, edited.into()).unwrap();
}

/// Loads a scene afresh on the same device. Returns the earlier renderer, whose pipelines are shared while it lives.
fn reload(offscreen: &mut Offscreen, source: &str) -> Renderer {
    let fresh = Renderer::new(&mut offscreen.frames, load(source), SIZE.into(), Quality::default()).unwrap();
    std::mem::replace(&mut offscreen.renderer, fresh)
}

/// Edits the scene that `live` has just loaded into `after`, and checks the picture. Returns whether the edit made no
/// pipeline and no allocation.
fn check_edit(live: &mut Checked<Offscreen>, after: &str) -> bool {
    // Each frame in flight makes its own staging memory when it is first used.
    let unedited = live.radiance(TIME, 1);
    live.radiance(TIME, 1);
    let made_before = Made::so_far(live);
    edit(live, after);
    let edited = live.radiance(TIME, 1);
    let is_live = Made::so_far(live) == made_before;
    let second_edited = live.radiance(TIME, 1);

    reload(live, after);
    let fresh = live.radiance(TIME, 1);
    assert!(fresh != unedited, "the edit does not show: {after}");
    let distance = edited.distance(&fresh);
    assert!(distance < 1e-6, "the edit differs by {distance} from a fresh load: {after}");
    // A second picture adds to the clouds' history, so it is compared with the fresh renderer's second.
    let second_distance = second_edited.distance(&live.radiance(TIME, 1));
    assert!(second_distance < 1e-6, "the other frame in flight is stale: {after}");
    is_live
}

/// Checks each edit on a fresh load of `scene`. Each pair replaces some text. Returns whether each was live.
fn check_edits(scene: &str, edits: &[[&str; 2]]) -> Vec<bool> {
    let mut live = open(scene, SIZE);
    // Only the unedited scene's pipelines are kept, so an edit finds none that an earlier one has made.
    let _keeps_pipelines = reload(&mut live, scene);
    let mut outcomes = Vec::new();
    for [old, new] in edits {
        if !outcomes.is_empty() {
            reload(&mut live, scene);
        }
        outcomes.push(check_edit(&mut live, &scene.replace(old, new)));
    }
    outcomes
}

fn assert_live_edits(scene: &str, edits: &[[&str; 2]]) {
    for (is_live, [_, new]) in check_edits(scene, edits).into_iter().zip(edits) {
        assert!(is_live, "the edit made a pipeline or an allocation: {new}");
    }
}

fn assert_rebuilding_edits(scene: &str, edits: &[[&str; 2]]) {
    for (is_live, [_, new]) in check_edits(scene, edits).into_iter().zip(edits) {
        assert!(!is_live, "the edit should need a pipeline or an allocation: {new}");
    }
}

const OPAQUE: &str = r##"Scene(
    camera: (position: (0, 3, 7), target: (0, 0, 0)), sun: (), floor: Flagstones(height: -1),
    objects: [
        (mesh: Cube, material: Lit(color: "#c04020"), position: (-2, 0, 0)),
        (mesh: Cube, material: Lit(color: "#2040c0"), instances: List([(position: (0, 0, -3)), (position: (3, 0, -3))])),
        (mesh: Sphere, material: Stone(), position: (2, 0, 0), moss: (thickness: 0.05)),
    ],
)"##;

#[test]
fn opaque_objects_are_edited_by_writing_their_tables() {
    let edits = [
        ["#c04020", "#20c040"],
        ["position: (-2, 0, 0)", "position: (-1, 1, 0), rotation: (0, 30, 0)"],
        ["(position: (3, 0, -3))", "(position: (3, 1, -2), tint: \"#808080\")"],
        ["thickness: 0.05", "thickness: 0.1"],
        ["position: (0, 3, 7)", "position: (2, 3, 7)"],
    ];
    assert_live_edits(OPAQUE, &edits);
}

const STUDIO: &str = r##"Scene(
    floor: Mirror(height: -1),
    environment: Studio(horizon: "#303030", lamps: [(azimuth: 180, elevation: 5, intensity: 4)], intensity: 1),
)"##;

#[test]
fn a_studio_is_edited_by_painting_its_map_again() {
    let edits = [
        ["intensity: 1", "intensity: 2, rotation: (0, 20, 0)"],
        ["#303030", "#805030"],
        ["elevation: 5, intensity: 4)", "elevation: 10, width: 50, intensity: 90000), (azimuth: 150, elevation: 0)"],
    ];
    assert_live_edits(STUDIO, &edits);
}

#[test]
fn a_panorama_is_turned_and_dimmed_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sky.exr");
    write_panorama(&path, UVec2::new(16, 8), |x, y| Vec3::new(x as f32, y as f32, 1.0));
    let scene = format!("Scene(environment: Image(path: {path:?}, intensity: 1))");
    assert_live_edits(&scene, &[["intensity: 1", "intensity: 0.5, rotation: (0, 40, 0)"]]);
}

const CLEAR_SKY: &str = "Scene(floor: Mirror(height: -1), environment: Sky(sun_elevation: 40, haze: 7))";

#[test]
fn a_sky_is_edited_by_drawing_its_luts_again() {
    let edits = [
        ["sun_elevation: 40", "sun_elevation: 5, sun_azimuth: 170, intensity: 2"],
        ["haze: 7", "haze: 20"],
        ["haze: 7", "haze: 7, ground: \"#e0d0b0\""],
    ];
    assert_live_edits(CLEAR_SKY, &edits);
}

const CLOUDY_SKY: &str = "Scene(
    camera: (position: (0, 300, 0), target: (0, 500, -1000)), floor: Mirror(), environment: Sky(sun_elevation: 40),
    clouds: (steps: 40, coverage: 0.4, layers: [(altitude: 750)], shadows: (extent: 160000)),
)";

#[test]
fn clouds_are_edited_by_writing_their_uniforms() {
    // Each load bakes the noise, which is slow, so one edit changes numbers of every kind.
    let edited = CLOUDY_SKY
        .replace("sun_elevation: 40", "sun_elevation: 20")
        .replace("steps: 40, coverage: 0.4", "steps: 50, coverage: 0.5, wind: (3, 0, 9), history_weight: 0.7")
        .replace("altitude: 750", "altitude: 1100, density: 0.1")
        .replace("extent: 160000", "extent: 90000, update_rate: 0.7");
    assert!(check_edit(&mut open(CLOUDY_SKY, SIZE), &edited), "the edit made a pipeline or an allocation");
}

#[test]
fn rain_compiles_other_shaders_and_gives_the_right_picture() {
    let raining = CLOUDY_SKY.replace("coverage: 0.4", "coverage: 0.4, precipitation: 0.5");
    assert!(!check_edit(&mut open(CLOUDY_SKY, SIZE), &raining), "rain is a specialization constant");
}

#[test]
fn a_change_of_structure_rebuilds_and_gives_the_right_picture() {
    let edits =
        [["Lit(color: \"#c04020\")", "Glass()"], ["Flagstones", "Mirror"], ["objects: [", "objects: [(mesh: Cube),"]];
    assert_rebuilding_edits(OPAQUE, &edits);
}

/// The sparks are splatted, the smoke is rasterised, and the embers are the smoke's children.
const SPELL: &str = r##"Scene(
    camera: (position: (0, 2, 7), target: (0, 1, 0)), floor: Flagstones(height: 0),
    spells: [(
        stage: (cast: (-1, 1, 0), target: (1, 1, 0)),
        layers: [
            (name: "sparks", count: 3000, life: 2, color: "#ff8020", emitter: (speed: (0.5, 2)), forces: (drag: 1)),
            (
                name: "smoke", count: 20, birth: (0, 1), life: 0.6, sprite: Puff, size: 0.5, intensity: 2,
                emitter: (anchor: Path, speed: 1), forces: (gravity: (0, -9, 0), floor: ()),
            ),
            (name: "embers", parent: (layer: "smoke"), count: 4, size: 0.2, emitter: (speed: 0.7)),
        ],
    )],
)"##;

#[test]
fn particles_are_edited_by_replaying_from_new_constants() {
    let edits = [
        ["color: \"#ff8020\"", "color: [(0, \"#20ff80\"), (1, \"#8020ff\")]"],
        ["intensity: 2", "intensity: [(0, 9), (1, 0)]"],
        ["drag: 1", "drag: 3"],
        ["life: 0.6", "life: 0.8"],
        ["cast: (-1, 1, 0)", "cast: (0, 2, 1)"],
        ["height: 0", "height: 0.5"],
        ["count: 20", "count: 12"],
    ];
    assert_live_edits(SPELL, &edits);
}

#[test]
fn particles_that_outgrow_their_slots_get_room_for_more() {
    let with_count = |count: u32| SPELL.replace("count: 20", &format!("count: {count}"));
    let mut live = open(SPELL, SIZE);
    live.radiance(TIME, 1);
    let at_first = Made::so_far(&live);
    edit(&mut live, &with_count(40));
    live.radiance(TIME, 1);
    let grown = Made::so_far(&live);
    assert!(grown.pipelines == at_first.pipelines && grown.allocations > at_first.allocations);

    edit(&mut live, &with_count(50));
    let edited = live.radiance(TIME, 1);
    assert_eq!(Made::so_far(&live), grown);
    assert!(edited.distance(&open(&with_count(50), SIZE).radiance(TIME, 1)) < 1e-6);
}

#[test]
fn a_new_kind_of_sprite_or_force_builds_its_pipeline() {
    assert_rebuilding_edits(SPELL, &[["sprite: Puff", "sprite: Ring"], ["speed: 0.7", "speed: 0.7, turbulence: 2"]]);
}

/// Checks edits of one object, which stands on a floor with an opaque cube behind it. Each pair replaces some text.
fn assert_transmissive_edits(object: &str, edits: &[[&str; 2]]) {
    let scene = format!(
        r##"Scene(
            camera: (position: (0, 0.3, 0.6), target: (0, 0, 0)), sun: (), shadows: None,
            floor: Flagstones(height: -0.1),
            objects: [
                ({object}, position: (0, 0, 0)),
                (mesh: Cube, material: Lit(color: "#2040c0"), position: (0, 0, -0.4), scale: 0.1),
            ],
        )"##
    );
    let moved = ["position: (0, 0, 0)", "position: (0.05, 0.02, 0)"];
    assert_live_edits(&scene, &[edits, &[moved]].concat());
}

#[test]
fn transmissive_gems_and_glass_are_edited_live() {
    let camera = ["(0, 0.3, 0.6)", "(0.2, 0.3, 0.6)"];
    let cube = ["#2040c0", "#c04020"];
    assert_transmissive_edits("scale: 0.1, material: Gem(ior: 2.4)", &[["2.4", "1.6"], camera, cube]);
    assert_transmissive_edits(r##"mesh: Sphere, scale: 0.1, material: Glass(tint: "#ffffff")"##, &[["#ffff", "#0101"]]);
}

#[test]
fn an_object_is_moved_into_a_stone_live() {
    let apart = "Scene(camera: (position: (0, 2, 6), target: (0, 0, 0)),
        objects: [(material: Gem(bounces: 4)), (mesh: Cube, material: Lit(), scale: 0.2, position: (2, 0, 0))])";
    assert_live_edits(apart, &[["(2, 0, 0)", "(0, 0, 0)"]]);
}

#[test]
fn transmissive_lava_water_and_foil_are_edited_live() {
    let lava = "mesh: Plane(), material: Lava(size: 0.1, depth: 0.05, molten: 0.5, emission: 6)";
    assert_transmissive_edits(lava, &[["molten: 0.5", "molten: 0.9"], ["emission: 6", "emission: 2"]]);
    assert_transmissive_edits("mesh: Plane(), material: Water(wavelength: 0.5)", &[["length: 0.5", "length: 0.3"]]);
    assert_transmissive_edits("mesh: Card(), scale: 0.05, material: Foil(glow: 1)", &[["glow: 1", "glow: 2"]]);
}

#[test]
fn transmissive_bubbles_and_jelly_restart_their_simulations_without_a_rebuild() {
    let bubbles = "mesh: Cube, scale: 0.2, material: Bubbles(warmth: 8)";
    assert_transmissive_edits(bubbles, &[["warmth: 8", "warmth: 2"], ["(0, 0.3, 0.6)", "(0.2, 0.3, 0.6)"]]);
    let jelly = "mesh: Cube, scale: 0.05, material: Jelly(ior: 1.36, floor: -0.1)";
    assert_transmissive_edits(jelly, &[["1.36", "1.5"], ["floor: -0.1", "floor: -0.05"]]);
}

#[test]
fn transmissive_objects_may_change_their_kind_or_their_mesh() {
    let scene = "Scene(objects: [(mesh: Cube, scale: 0.05, material: Jelly())])";
    assert_rebuilding_edits(scene, &[["Jelly()", "Bubbles()"], ["Cube", "Flower()"]]);
}

#[test]
fn dragging_a_colour_or_a_position_in_the_showcase_makes_nothing() {
    let mut source = with_traced_light(&std::fs::read_to_string("effects/showcase.ron").unwrap());
    let mut live = open_at(Quality::Low, &source, SIZE);
    let request = Request::at(seconds(TIME));
    for _ in 0..2 {
        live.draw(&request).unwrap();
    }
    let made_before = Made::so_far(&live);
    let drags = [
        ["#5a6838", "#683858"],
        ["#44582c", "#58442c"],
        ["#38c8ff", "#ff8038"],
        ["#18b0ff", "#ff3018"],
        ["material: Stone(seed: 2)", "material: Stone(seed: 2, color: \"#806040\")"],
        ["preset: \"F2\"", "preset: \"F2\", tint: \"#80ff80\""],
        ["position: (0, 150, 1)", "position: (0, 149.9, 1)"],
        ["position: (-2.85, 150.95, 0.5)", "position: (-2, 150.95, 0.5)"],
        ["position: (5600, 0, -12000)", "position: (5000, 0, -12000)"],
        ["position: (0.68, 151.13, 3.3)", "position: (0.5, 151.2, 3.3)"],
        ["position: (-0.35, 152.3, 0.1)", "position: (0.3, 152, 0.1)"],
        ["position: (0, 151.5, 3.3)", "position: (0.2, 151.5, 3)"],
        ["cast: (-0.35, 150.42, 0)", "cast: (0, 150.5, 0)"],
    ];
    for [old, new] in drags {
        assert!(source.contains(old), "the showcase has no {old}");
        source = source.replace(old, new);
        edit(&mut live, &source);
        live.draw(&request).unwrap();
        assert_eq!(Made::so_far(&live), made_before, "{new}");
    }
}

#[test]
fn rays_see_an_edited_colour_and_place() {
    let scene = |color: &str, x: f32| {
        format!(
            "Scene(camera: (position: (0, 3, 7), target: (0, 0, 0)), floor: Matte(height: -1), light: (),
                objects: [(mesh: Cube, material: Lit(color: \"{color}\"), position: ({x}, 0, 0))])"
        )
    };
    assert!(check_edit(&mut open(&scene("#ff2020", 0.0), SIZE), &scene("#2020ff", 1.0)));
}

#[test]
fn an_object_that_is_added_beside_a_large_mesh_leaves_that_on_the_device() {
    let large = "(mesh: Plane(cells: 110), material: Lit())";
    let scene = |objects: &str| format!("Scene(camera: (position: (0, 2, 3)), objects: [{objects}])");
    let after = scene(&format!(
        "(mesh: Cube, scale: 0.3, material: Lit()), {large}, (position: (0, 0.6, 1), scale: 0.4, material: Gem(bounces: 2))"
    ));
    let mut live = open_at(Quality::Low, &scene(&format!("{large}, (material: Gem(bounces: 2))")), SIZE);
    edit(&mut live, &after);
    // The vertices, the indices, and the BVH's nodes and triangles.
    assert_eq!(live.frames.log().passes().filter(|pass| pass.name == "world.keep").count(), 4);
    assert!(live.radiance(TIME, 1) == open_at(Quality::Low, &after, SIZE).radiance(TIME, 1));
}
