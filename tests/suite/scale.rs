//! Large scenes: what loading instances and shares, what an edit reuses, and the limits.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use serde_json::{Value, json};
use spellglass::assets::{LoadedScene, SceneSource};
use spellglass::scene::{Color, Material, Object, Pbr, Scene, Vector};

use crate::support::gltf::{Gltf, SQUARE};
use crate::support::{FURNACE, Program, load, open, write_panorama};

/// Adds a mesh that faces +Z and reaches from (0, 0) to (1, 1), as a strip of an even number of triangles.
fn add_strip(gltf: &mut Gltf, triangles: usize, material: Value) -> usize {
    let position = |vertex: usize| [(vertex / 2) as f32 / (triangles / 2) as f32, 1.0 - (vertex % 2) as f32, 0.0];
    let positions: Vec<_> = (0..triangles + 2).map(position).collect();
    let positions = gltf.accessor(&positions, 5126, "VEC3");
    let material = gltf.add("materials", material);
    let primitive = json!({"attributes": {"POSITION": positions}, "mode": 5, "material": material});
    gltf.add("meshes", json!({"primitives": [primitive]}))
}

fn add_node(gltf: &mut Gltf, node: Value) {
    let node = gltf.add("nodes", node);
    gltf.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(node.into());
}

/// One strip, which `nodes` nodes put in a row along X, two metres apart.
fn row_of_strips(triangles: usize, nodes: usize, material: Value) -> Gltf {
    let mut gltf = Gltf::new();
    let mesh = add_strip(&mut gltf, triangles, material);
    for index in 0..nodes {
        add_node(&mut gltf, json!({"mesh": mesh, "translation": [2 * index, 0, 0]}));
    }
    gltf
}

/// Squares one behind the other, each with a mesh and a material of its own.
fn squares(count: usize, material: impl Fn(usize) -> Value) -> Gltf {
    let mut gltf = Gltf::new();
    let positions = gltf.accessor(&SQUARE, 5126, "VEC3");
    for index in 0..count {
        let material = gltf.add("materials", material(index));
        let primitive = json!({"attributes": {"POSITION": positions}, "mode": 6, "material": material});
        gltf.node(primitive, json!({"translation": [0, 0, index]}));
    }
    gltf
}

fn blended() -> Value {
    json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.5]}})
}

fn glass() -> Value {
    let extensions = json!({
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 0.1},
    });
    json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": extensions})
}

fn try_load(source: &str, folder: &Path) -> anyhow::Result<LoadedScene> {
    LoadedScene::new("test", Scene::parse(source, "test")?, folder)
}

/// Loads a scene whose one object is the model, with these other fields.
fn try_load_model(gltf: &Gltf, fields: &str) -> anyhow::Result<LoadedScene> {
    let program = Program::new();
    program.write("model.glb", gltf.glb());
    try_load(&format!(r#"Scene(objects: [(mesh: File("model.glb"), {fields})])"#), &program.path(""))
}

fn load_model(gltf: &Gltf) -> LoadedScene {
    try_load_model(gltf, "material: Own").unwrap()
}

#[track_caller]
fn assert_refused(outcome: anyhow::Result<LoadedScene>, words: &str) {
    let message = format!("{:#}", outcome.err().expect("it loads"));
    assert!(message.contains(words), "{message}");
}

/// For each object, the triangles of its mesh and the number of its instances.
fn layout(loaded: &LoadedScene) -> Vec<[usize; 2]> {
    let objects = loaded.meshes.iter().zip(&loaded.instances);
    objects.map(|(mesh, instances)| [mesh.mesh.triangles.len(), instances.len()]).collect()
}

fn pbr_of(object: &Object) -> &Arc<Pbr> {
    let Material::Pbr(pbr) = &object.material else { panic!("{:?} is not a glTF material", object.material) };
    pbr
}

/// The `instances` of an object that has this many, all in one place.
fn copies(count: usize) -> String {
    format!("instances: List([{}])", "(),".repeat(count))
}

#[test]
fn nodes_instance_their_mesh_and_check_counts_every_one() {
    let gltf = row_of_strips(1024, 4000, json!({}));
    for material in ["Own", "Lit()"] {
        let loaded = try_load_model(&gltf, &format!("material: {material}")).unwrap();
        assert_eq!(layout(&loaded), [[1024, 4000]]);
        assert_eq!(loaded.instances[0][7].transform.translation, DVec3::new(14.0, 0.0, 0.0));
        assert!(loaded.bounds[0].half_extent.abs_diff_eq(DVec3::new(3999.5, 0.5, 0.0), 1e-9));
        assert_eq!(loaded.subject.sphere.centre, DVec3::new(3999.5, 0.5, 0.0));
    }
    assert_refused(try_load_model(&gltf, "material: Water()"), "needs one mesh");

    let program = Program::new();
    program.write("row.glb", gltf.glb());
    program.write("row.ron", format!(r#"Scene(objects: [(mesh: File("row.glb"), material: Own, {})])"#, copies(2)));
    let found = program.json("check row.glb");
    assert_eq!(found["triangles"], 4_096_000);
    assert_eq!(found["bounds"], json!([[0.0, 0.0, 0.0], [7999.0, 1.0, 0.0]]));
    assert_eq!(program.json("check row.ron")["triangles"], 8_192_000);
}

#[test]
fn each_copy_of_an_object_has_every_node_unless_merging_them_takes_less() {
    let gltf = row_of_strips(100, 3, json!({}));
    let two = r##"material: Own, instances: List([(), (position: (0, 5, 0), scale: 2, tint: "#ff0000")])"##;
    let loaded = try_load_model(&gltf, two).unwrap();
    assert_eq!(layout(&loaded), [[100, 6]]);
    let last = loaded.instances[0][5];
    assert_eq!(last.transform.transform_point3(DVec3::X), DVec3::new(10.0, 5.0, 0.0));
    assert_eq!(last.tint, Color(0xff0000));

    let forest = try_load_model(&gltf, &format!("material: Own, {}", copies(500))).unwrap();
    assert_eq!(layout(&forest), [[300, 500]]);
}

#[test]
fn small_parts_are_merged_and_equal_materials_count_as_one() {
    assert_eq!(layout(&load_model(&row_of_strips(2, 100, json!({})))), [[200, 1]]);
    let loaded = load_model(&squares(5000, |index| json!({"doubleSided": index % 2 == 0})));
    assert_eq!(layout(&loaded), [[5000, 1], [5000, 1]]);
    assert_eq!(loaded.warnings, [""; 0]);
}

#[test]
fn a_singular_node_is_merged_or_left_out_and_never_an_instance() {
    let mut gltf = row_of_strips(200, 2, json!({}));
    for scale in [[1, 1, 0], [0, 0, 0], [-1, 1, 1]] {
        add_node(&mut gltf, json!({"mesh": 0, "scale": scale}));
    }
    let loaded = load_model(&gltf);
    assert_eq!(layout(&loaded), [[200, 1], [200, 3]]);
    let determinants: Vec<_> = loaded.instances[1].iter().map(|node| node.transform.matrix3.determinant()).collect();
    assert_eq!(determinants, [1.0, 1.0, -1.0]);
}

#[test]
fn instanced_nodes_are_drawn_where_they_stand_and_a_mirrored_one_keeps_its_front() {
    let black =
        json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}});
    let mut gltf = row_of_strips(200, 1, black);
    add_node(&mut gltf, json!({"mesh": 0, "scale": [-1, 1, 1], "translation": [0, -1, 0]}));
    // This one shows its back, in the upper left quarter.
    add_node(&mut gltf, json!({"mesh": 0, "rotation": [0, 1, 0, 0]}));
    let program = Program::new();
    program.write("model.glb", gltf.glb());
    let source = format!(
        "Scene(camera: (position: (0, 0, 100), target: (0, 0, 0), fov_y: 1.1459), environment: {FURNACE},
         objects: [(mesh: File({:?}), material: Own)])",
        program.path("model.glb")
    );
    let mut shown = open(&source, (32, 32));
    assert_eq!(layout(shown.renderer.loaded()), [[200, 3]]);
    let picture = shown.radiance(0.0, 1);
    let quarters = [picture.at(8, 8), picture.at(24, 8), picture.at(8, 24), picture.at(24, 24)];
    assert_eq!(quarters.map(Vec3::round), [Vec3::ONE, Vec3::ZERO, Vec3::ZERO, Vec3::ONE]);
}

#[test]
fn a_few_clear_nodes_are_sorted_apart_and_many_are_drawn_as_one() {
    assert_eq!(layout(&load_model(&row_of_strips(200, 3, blended()))), [[200, 1]; 3]);
    assert_eq!(layout(&load_model(&row_of_strips(200, 3, glass()))), [[200, 1]; 3]);
    assert_eq!(layout(&load_model(&squares(40, |_| blended()))), [[2, 1]; 40]);
    assert_eq!(layout(&load_model(&row_of_strips(200, 40, blended()))), [[200, 40]]);
    assert_eq!(layout(&load_model(&row_of_strips(200, 40, glass()))), [[8000, 1]]);
}

#[test]
fn things_land_and_are_scattered_on_every_instance_of_a_model() {
    let program = Program::new();
    program.write("row.glb", row_of_strips(200, 3, json!({})).glb());
    // The strips lie level, two metres up, from z = -1 to 0.
    let source = r#"Scene(objects: [
        (mesh: File("row.glb"), material: Own, rotation: (-90, 0, 0), position: (0, 2, 0)),
        (mesh: Cube, material: Jelly(), scale: 0.1, position: (4.5, 3, -0.5)),
        (mesh: Cube, material: Jelly(), scale: 0.1, position: (3.5, 3, -0.5)),
        (mesh: Cube, material: Lit(), scale: 1e-3, instances: Scatter(count: 60)),
    ])"#;
    let loaded = try_load(source, &program.path("")).unwrap();
    let floors = [1, 2].map(|index| match &loaded.scene.objects[index].material {
        Material::Jelly(jelly) => jelly.floor.unwrap().round(),
        other => panic!("{other:?}"),
    });
    assert_eq!(floors, [2.0, 0.0]);
    let metres = loaded.instances[3].iter().map(|instance| (instance.transform.translation.x * 1e-3) as i32);
    assert_eq!(metres.collect::<HashSet<_>>(), HashSet::from([0, 2, 4]));
}

#[test]
fn equal_images_and_materials_are_shared_across_files_and_decoded_again_when_asked() {
    let program = Program::new();
    let mut embedded = Gltf::new();
    let map = embedded.texture(|_, _| [128, 255, 0, 255]);
    let png_length = embedded.json["bufferViews"][0]["byteLength"].as_u64().unwrap() as usize;
    program.write("map.png", &embedded.bytes[..png_length]);
    embedded.square(json!({"emissiveTexture": map, "occlusionTexture": map}), json!({}));
    program.write("embedded.glb", embedded.glb());

    let mut external = Gltf::new();
    for uri in ["map.png", "./map.png"] {
        let source = external.add("images", json!({"uri": uri}));
        let map = json!({"index": external.add("textures", json!({"source": source}))});
        external.square(json!({"emissiveTexture": map, "occlusionTexture": map}), json!({}));
    }
    program.write("external.glb", external.glb());

    let source = r#"Scene(objects: [
        (mesh: File("embedded.glb"), material: Own), (mesh: File("external.glb"), material: Own),
    ])"#;
    let loaded = try_load(source, &program.path("")).unwrap();
    assert_eq!(layout(&loaded), [[2, 1], [4, 1]]);
    let pbr = pbr_of(&loaded.scene.objects[0]);
    assert!(Arc::ptr_eq(pbr, pbr_of(&loaded.scene.objects[1])));

    // As a colour, sRGB's 128 is stored as the square root of 0.216.
    std::fs::remove_file(program.path("map.png")).unwrap();
    for _ in 0..2 {
        let texels: Vec<_> = pbr.maps.all().map(|map| map.image.take_pixels().unwrap()[(3, 3)].0).collect();
        assert_eq!(texels, [[118, 255, 0, 255], [128, 255, 0, 255]]);
    }
}

#[test]
fn a_model_keeps_4096_materials_and_draws_the_rest_in_grey() {
    let material = |index: usize| json!({"pbrMetallicRoughness": {"roughnessFactor": index as f64 / 8192.0}});
    let full = load_model(&squares(4096, material));
    let distinct: HashSet<_> = full.scene.objects.iter().map(|object| pbr_of(object).roughness.to_bits()).collect();
    assert_eq!(distinct.len(), 4096);
    assert_eq!(full.warnings, [""; 0]);

    let overfull = load_model(&squares(4100, material));
    assert_eq!(layout(&overfull)[4095..], [[2, 1], [8, 1]]);
    assert!(overfull.warnings.len() == 1 && overfull.warnings[0].contains("materials of its smallest parts"));
}

#[test]
fn a_scene_takes_65536_objects_and_4096_materials_and_no_more() {
    let cubes = |count: usize, colors: usize| {
        let cube = load("Scene(objects: [(mesh: Cube, material: Lit())])").written.objects[0].clone();
        let mut objects = vec![cube; count];
        for (index, object) in objects.iter_mut().enumerate() {
            let Material::Lit(lit) = &mut object.material else { unreachable!() };
            lit.color = Color((index % colors) as u32);
        }
        LoadedScene::new("test", Scene { objects, ..Scene::default() }, Path::new(""))
    };
    let full = cubes(65_536, 4096).unwrap();
    assert_eq!(full.drawn_triangles(), 12 * 65_536);
    assert!(Rc::ptr_eq(&full.meshes[0], &full.meshes[65_535]));
    assert_refused(cubes(65_537, 1), "65537 objects, and the limit is 65536");
    assert_refused(cubes(5000, 4097), "4096 distinct materials, from objects[4096] on");
}

#[test]
fn what_a_scene_draws_is_limited_before_its_instances_are_made() {
    let in_copies = |gltf: Gltf, count: usize| try_load_model(&gltf, &format!("material: Own, {}", copies(count)));
    assert_refused(
        in_copies(row_of_strips(1024, 4000, json!({})), 500),
        "2048000000 triangles to draw, and the limit is 2000000000",
    );
    assert_refused(in_copies(row_of_strips(1024, 4000, json!({})), 6401), "25604000 placed instances");
}

#[test]
fn gems_and_glass_take_instances_up_to_4096_bodies() {
    let bodies = |gems: usize| {
        let objects = format!("(material: Gem(), {}), (material: Glass(), {})", copies(gems), copies(96));
        try_load(&format!("Scene(objects: [{objects}])"), Path::new(""))
    };
    assert_eq!(bodies(4000).unwrap().instances[0].len(), 4000);
    assert_refused(bodies(4001), "4097 transmissive bodies");

    let model = try_load_model(&row_of_strips(2, 1, glass()), &format!("material: Own, {}", copies(3))).unwrap();
    assert!(matches!(model.scene.objects[0].material, Material::Glass(_)));
    assert_eq!(layout(&model), [[2, 3]]);
    assert_refused(try_load_model(&Gltf::new(), &format!("material: Jelly(), {}", copies(2))), "gems and glass take");
}

#[test]
fn an_edit_reads_no_file_again_and_shares_all_that_it_did_not_change() {
    let program = Program::new();
    let mut gltf = row_of_strips(200, 3, json!({}));
    gltf.json["materials"][0]["emissiveTexture"] = gltf.texture(|_, _| [9; 4]);
    program.write("model.glb", gltf.glb());
    write_panorama(&program.path("sky.exr"), (8, 4).into(), |_, _| Vec3::ONE);
    std::fs::create_dir(program.path("soil")).unwrap();
    let tiles = spellglass::geometry::voxels::Tile::ALL.len() as u32;
    for name in ["art.png", "atlas.png", "soil/Soil_Color.png"] {
        image::RgbaImage::new(2 * tiles, 2).save(program.path(name)).unwrap();
    }
    let source = r#"Scene(environment: Image(path: "sky.exr"), objects: [
        (mesh: Plane(), material: Soil(textures: "soil")),
        (mesh: Cube, material: Blocks(atlas: "atlas.png"), instances: Scatter(count: 5)),
        (mesh: Card(), material: Foil(art: "art.png")),
        (mesh: File("model.glb"), material: Own, instances: List([(), ()])),
    ])"#;
    program.write("scene.ron", source);
    let before = SceneSource::named(program.path("scene.ron").to_str().unwrap()).load().unwrap();
    drop(program);

    let mut written = before.written.clone();
    written.objects[3].position = Vector(DVec3::X);
    let after = before.edited(written.clone()).unwrap();
    for index in 0..4 {
        assert!(Rc::ptr_eq(&before.meshes[index], &after.meshes[index]));
        assert!(Rc::ptr_eq(&before.instances[index], &after.instances[index]));
    }
    assert!(Arc::ptr_eq(pbr_of(&before.scene.objects[3]), pbr_of(&after.scene.objects[3])));
    assert!(Rc::ptr_eq(before.panorama.as_ref().unwrap(), after.panorama.as_ref().unwrap()));
    assert!(Rc::ptr_eq(&before.maps[Path::new("soil")], &after.maps[Path::new("soil")]));
    assert!(Rc::ptr_eq(&before.prints[Path::new("art.png")], &after.prints[Path::new("art.png")]));
    let atlas = Some("atlas.png".into());
    assert!(Rc::ptr_eq(&before.atlases[&atlas], &after.atlases[&atlas]));

    // What is scattered follows its ground.
    written.objects[0].position = Vector(DVec3::Y);
    let raised = after.edited(written).unwrap();
    assert!(raised.instances[1].iter().all(|instance| (instance.transform.translation.y - 1.0).abs() < 1e-6));
}
