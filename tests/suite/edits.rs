//! Live edits: what a slider changes is a write to a table, and gives the picture that a fresh renderer would.

use spellglass::renderer::Offscreen;
use spellglass::scene::Scene;

use crate::support::open;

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
    let edited = offscreen.renderer.loaded().edited(Scene::parse(source, "test").unwrap()).unwrap();
    offscreen.renderer.edit(&mut offscreen.frames, edited.into()).unwrap();
}

/// Edits one scene into the other, and checks the picture. Returns whether the edit made no pipeline and no allocation.
fn check_edit(before: &str, after: &str) -> bool {
    let mut live = open(before, SIZE);
    // Each frame in flight makes its own staging memory when it is first used.
    live.radiance(TIME, 1);
    let unedited = live.radiance(TIME, 1);
    let made_before = Made::so_far(&live);
    edit(&mut live, after);
    let edited = live.radiance(TIME, 1);
    let is_live = Made::so_far(&live) == made_before;

    let fresh = open(after, SIZE).radiance(TIME, 1);
    assert!(fresh != unedited, "the edit does not show: {after}");
    assert!(
        edited.distance(&fresh) < 1e-6,
        "the edit differs by {} from a fresh load: {after}",
        edited.distance(&fresh)
    );
    assert!(live.radiance(TIME, 1).distance(&fresh) < 1e-6, "the other frame in flight is stale: {after}");
    is_live
}

fn assert_live_edit(before: &str, after: &str) {
    assert!(check_edit(before, after), "the edit made a pipeline or an allocation: {after}");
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
    for [old, new] in edits {
        assert_live_edit(OPAQUE, &OPAQUE.replace(old, new));
    }
}

#[test]
fn a_change_of_structure_rebuilds_and_gives_the_right_picture() {
    let edits =
        [["Lit(color: \"#c04020\")", "Glass()"], ["Flagstones", "Mirror"], ["objects: [", "objects: [(mesh: Cube),"]];
    for [old, new] in edits {
        assert!(!check_edit(OPAQUE, &OPAQUE.replace(old, new)), "{new} needs a pipeline");
    }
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
    for [old, new] in edits {
        assert_live_edit(SPELL, &SPELL.replace(old, new));
    }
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
    for [old, new] in [["sprite: Puff", "sprite: Ring"], ["speed: 0.7", "speed: 0.7, turbulence: 2"]] {
        assert!(!check_edit(SPELL, &SPELL.replace(old, new)), "{new} needs a pipeline");
    }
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
    for [old, new] in edits.iter().chain([&moved]) {
        assert_live_edit(&scene, &scene.replace(old, new));
    }
}

#[test]
fn transmissive_gems_and_glass_are_edited_live() {
    let camera = ["(0, 0.3, 0.6)", "(0.2, 0.3, 0.6)"];
    let cube = ["#2040c0", "#c04020"];
    assert_transmissive_edits("scale: 0.1, material: Gem(ior: 2.4)", &[["2.4", "1.6"], camera, cube]);
    assert_transmissive_edits(r##"mesh: Sphere, scale: 0.1, material: Glass(tint: "#ffffff")"##, &[["#ffff", "#0101"]]);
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
    for [old, new] in [["Jelly()", "Bubbles()"], ["Cube", "Flower()"]] {
        assert!(!check_edit(scene, &scene.replace(old, new)), "{new} needs buffers of its own");
    }
}
