//! Users' own meshes, panoramas and scene files.

use serde_json::{Value, json};

use crate::support::Program;

const CUBE: &str = "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n\
                    f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf -5 -8 -4 -1\n";

/// A tetrahedron as one strip, under a parent that moves it and a node that mirrors and stretches it.
fn tetrahedron(program: &Program) -> Value {
    let corners: [[f32; 3]; 6] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.], [0., 0., 0.], [1., 0., 0.]];
    program.write("a b.bin", bytemuck::cast_slice(&corners));
    json!({
        "asset": {"version": "2.0"},
        "scene": 1,
        "scenes": [{"nodes": [2]}, {"nodes": [0]}],
        "nodes": [{"translation": [2000, 0, 0], "children": [1]}, {"scale": [-2, 1, 1], "mesh": 0}, {"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}, {"attributes": {"POSITION": 0}, "mode": 1}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 1]}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "buffers": [{"uri": "a%20b.bin", "byteLength": 72}],
    })
}

#[test]
fn a_gltf_file_gives_its_default_scene_with_transforms_applied() {
    let program = Program::new();
    program.write("shape.gltf", tetrahedron(&program).to_string());
    let found = program.json("check shape.gltf");
    assert!(found["triangles"] == 4 && found["closed"] == true);
    assert_eq!(found["bounds"], json!([[1998.0, 0.0, 0.0], [2000.0, 1.0, 1.0]]));
}

#[test]
fn a_broken_gltf_file_is_refused_with_its_cause() {
    let program = Program::new();
    let cases = [
        ("/accessors/0/count", json!(600), "outside their buffer"),
        ("/accessors/0/componentType", json!(5123), "three floats"),
        ("/buffers/0/uri", json!("absent.bin"), "buffers"),
        ("/nodes/0/children", json!([0]), "two parents"),
        ("/nodes/1/mesh", json!(7), "out of bounds"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "shape.gltf"),
        ("/scenes/1/nodes", json!([]), "no triangles"),
    ];
    for (pointer, value, words) in cases {
        let mut document = tetrahedron(&program);
        *document.pointer_mut(pointer).unwrap() = value;
        program.write("shape.gltf", document.to_string());
        program.refuse("check shape.gltf", 1, words);
    }
}

#[test]
fn a_mesh_file_is_framed_and_drawn_as_the_same_generated_shape_is() {
    let program = Program::new();
    program.write("CUBE.OBJ", CUBE);
    program.write("cube.ron", "Scene(objects: [(mesh: Cube)])");
    let [file, generated] = ["CUBE.OBJ --material gem", "cube.ron"].map(|scene| {
        program.succeed(&format!("render {scene} --size 30x40 --view normal -o out.png"));
        image::open(program.path("out.png")).unwrap().into_luma8()
    });
    assert!(file.iter().zip(generated.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    let is_border = |x, y| x == 0 || y == 0 || x == 29 || y == 39;
    let covered: Vec<_> = file.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 0).collect();
    assert!(covered.len() > 300 && !covered.iter().any(|(x, y, _)| is_border(*x, *y)));
}

#[test]
fn bad_meshes_and_panoramas_are_refused_with_their_cause() {
    let program = Program::new();
    let cases = [
        (
            "open.obj",
            CUBE.replace("f 5 6 7 8\n", ""),
            "render open.obj --material gem -o out.png",
            "use --material glass",
        ),
        ("nan.obj", CUBE.replace("v 1 1 1", "v 1 nan 1"), "check nan.obj", "not a number"),
        ("empty.obj", String::new(), "check empty.obj", "no triangles"),
        ("text.glb", "hello".into(), "check text.glb", "text.glb"),
        ("photo.hdr", "\u{89}PNG".into(), "check photo.hdr", "not a Radiance file"),
        (
            "huge.hdr",
            "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 20000 +X 40000\n".into(),
            "check huge.hdr",
            "the limit is 16384",
        ),
        ("short.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 4 +X 8\n".into(), "check short.hdr", "short.hdr"),
        ("text.exr", "hello".into(), "render diamond --environment text.exr -o out.png", "text.exr"),
    ];
    for (name, contents, arguments, words) in cases {
        program.write(name, contents);
        program.refuse(arguments, 1, words);
    }
}

#[test]
fn a_radiance_file_loads_under_either_signature() {
    let program = Program::new();
    for signature in ["RADIANCE", "RGBE"] {
        let header = format!("#?{signature}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n");
        program.write("sky.hdr", [header.as_bytes(), &[128, 64, 32, 129, 128, 128, 128, 147]].concat());
        assert_eq!(program.json("check sky.hdr"), json!({"kind": "panorama", "size": [2, 1], "peak": 262144.0}));
    }
}

#[test]
fn a_scene_finds_its_files_beside_it_however_it_was_saved() {
    let program = Program::new();
    std::fs::create_dir(program.path("work")).unwrap();
    program.write("work/pièce une.obj", CUBE);
    let text = "Scene(\r\n    objects: [(mesh: File(\"pièce une.obj\"))],\r\n)\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16] {
        program.write("work/scene.ron", bytes);
        assert_eq!(program.json("check work/scene.ron")["triangles"], 12);
    }
}
