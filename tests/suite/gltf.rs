//! The ways that a glTF file can hold its triangles.

use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, FaceIndex, GeometryAttributeType, MeshEncoder, PointAttribute,
};
use serde_json::{Value, json};

use crate::support::Program;
use crate::support::gltf::{Gltf, SQUARE, SQUARE_INDICES};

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
        ("/accessors/0/count", json!(u64::MAX), "outside their buffer"),
        ("/accessors/0/type", json!("VEC2"), "three numbers"),
        ("/asset/version", json!("1.0"), "only 2.0"),
        ("/buffers/0/uri", json!("https://example.invalid/a.bin"), "nothing is downloaded"),
        ("/buffers/0/uri", json!("absent.bin"), "absent.bin"),
        ("/nodes/0/children", json!([0]), "two parents"),
        ("/nodes/1/mesh", json!(7), "mesh 7, which is not there"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "accessor 7"),
        ("/scenes/1/nodes", json!([]), "no triangles"),
    ];
    for (pointer, value, words) in cases {
        let mut document = tetrahedron(&program);
        *document.pointer_mut(pointer).unwrap() = value;
        program.write("shape.gltf", document.to_string());
        program.refuse("check shape.gltf", 1, words);
    }
}

/// One square, in each encoding.
pub fn encodings() -> Vec<(&'static str, Gltf)> {
    let build = |name, fill: fn(&mut Gltf) -> Value| {
        let mut gltf = Gltf::new();
        let primitive = fill(&mut gltf);
        gltf.node(primitive, json!({}));
        (name, gltf)
    };
    fn fan(positions: usize) -> Value {
        json!({"attributes": {"POSITION": positions}, "mode": 6})
    }
    fn bare(gltf: &mut Gltf, count: usize, component: u32, kind: &str) -> usize {
        gltf.add("accessors", json!({"componentType": component, "type": kind, "count": count}))
    }
    fn packed(gltf: &mut Gltf, accessor: usize, bytes: &[u8], mut packing: Value) {
        let view = gltf.view(bytes);
        packing.as_object_mut().unwrap().append(gltf.json["bufferViews"][view].as_object_mut().unwrap());
        gltf.json["bufferViews"][view] =
            json!({"buffer": 1, "byteLength": 48, "extensions": {"EXT_meshopt_compression": packing}});
        gltf.json["accessors"][accessor]["bufferView"] = view.into();
    }
    vec![
        build("interleaved", |gltf| {
            let positions = gltf.accessor(&SQUARE.map(|at| [[9.0; 3], at]), 5126, "VEC3");
            (gltf.json["bufferViews"][0]["byteStride"], gltf.json["accessors"][0]["byteOffset"]) =
                (24.into(), 12.into());
            fan(positions)
        }),
        build("quantized", |gltf| {
            let positions =
                gltf.accessor(&SQUARE.map(|[x, y, _]| [x, y, 0.0, 0.0].map(|it| (it * 32768.0) as i16)), 5122, "VEC3");
            (gltf.json["bufferViews"][0]["byteStride"], gltf.json["accessors"][0]["normalized"]) =
                (8.into(), true.into());
            fan(positions)
        }),
        build("sparse", |gltf| {
            let (positions, places, values) =
                (bare(gltf, 9, 5126, "VEC3"), gltf.view(&[1u8, 3, 5, 8]), gltf.view(&SQUARE));
            gltf.json["accessors"][positions]["sparse"] = json!({"count": 4, "indices": {"bufferView": places, "componentType": 5121}, "values": {"bufferView": values}});
            json!({"attributes": {"POSITION": positions}, "indices": gltf.accessor(&[1u8, 3, 8, 5], 5121, "SCALAR"), "mode": 5})
        }),
        build("meshopt", |gltf| {
            let (positions, indices) = (bare(gltf, 4, 5126, "VEC3"), bare(gltf, 6, 5123, "SCALAR"));
            // A mantissa of 24 bits, under an exponent of -2.
            let corners = SQUARE.map(|corner| corner.map(|it| 0xfe00_0000 | (4.0 * it) as i32 as u32 & 0xff_ffff));
            let packing = json!({"mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "count": 4, "byteStride": 12});
            packed(gltf, positions, &meshopt::encode_vertex_buffer(&corners).unwrap(), packing);
            let bytes = meshopt::encode_index_buffer(&SQUARE_INDICES.map(u32::from), 4).unwrap();
            packed(gltf, indices, &bytes, json!({"mode": "TRIANGLES", "count": 6, "byteStride": 2}));
            json!({"attributes": {"POSITION": positions}, "indices": indices})
        }),
        build("draco", |gltf| {
            let (mut mesh, mut positions) = (draco_core::Mesh::new(), PointAttribute::new());
            positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 4);
            positions.buffer_mut().write(0, bytemuck::cast_slice(&SQUARE));
            mesh.add_attribute(positions);
            mesh.set_num_faces(2);
            for (index, face) in (0..).zip(SQUARE_INDICES.as_chunks::<3>().0) {
                mesh.set_face(FaceIndex(index), face.map(|corner| u32::from(corner).into()));
            }
            let (mut encoder, mut bytes) = (MeshEncoder::new(), EncoderBuffer::new());
            encoder.set_mesh(mesh);
            encoder.encode(&EncoderOptions::new(), &mut bytes).unwrap();
            let packing = json!({"bufferView": gltf.view(bytes.data()), "attributes": {"POSITION": 0}});
            json!({"attributes": {"POSITION": bare(gltf, 4, 5126, "VEC3")}, "extensions": {"KHR_draco_mesh_compression": packing}})
        }),
    ]
}

#[test]
fn every_encoding_gives_the_same_square_facing_the_same_way() {
    let program = Program::new();
    let pictures = encodings().into_iter().map(|(name, gltf)| {
        program.write("square.glb", gltf.glb());
        let found = program.json("check square.glb");
        assert_eq!(
            [&found["triangles"], &found["bounds"]],
            [&json!(2), &json!([[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]])],
            "{name}"
        );
        program.succeed("render square.glb --size 32x32 --view albedo -o out.png");
        image::open(program.path("out.png")).unwrap().into_luma8().iter().filter(|level| **level > 200).count()
    });
    let covered: Vec<_> = pictures.collect();
    assert!(covered[0] > 300 && covered.iter().all(|count| *count == covered[0]), "{covered:?}");
}

#[test]
fn what_is_not_drawn_is_said_in_one_line_and_the_rest_shows() {
    let (program, mut gltf) = (Program::new(), Gltf::new());
    gltf.add("textures", json!({"extensions": {"KHR_texture_basisu": {"source": 0}}}));
    gltf.add("images", json!({"uri": "absent%20map.png"}));
    gltf.add("textures", json!({"source": 0}));
    gltf.square(
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "normalTexture": {"index": 1}}),
        json!({}),
    );
    gltf.add("skins", json!({"joints": [0]}));
    gltf.add("animations", json!({"channels": [], "samplers": []}));
    (gltf.json["extensionsUsed"], gltf.json["extensionsRequired"]) =
        (json!(["KHR_texture_basisu"]), json!(["KHR_texture_basisu"]));
    program.write("rig.glb", gltf.glb());
    let run = program.run("render rig.glb --size 16x16 -o out.png");
    assert!(run.status == 0 && run.err.lines().count() == 1, "{run:#?}");
    assert!(
        ["skins", "animation", "KHR_texture_basisu", "absent map.png"].iter().all(|it| run.err.contains(it)),
        "{run:#?}"
    );
}

#[test]
fn a_small_file_that_asks_for_too_much_is_refused_before_room_is_made() {
    let (program, encodings) = (Program::new(), encodings());
    let mut sparse = encodings[2].1.clone();
    sparse.json["accessors"][0]["count"] = json!(1u64 << 40);
    program.write("sparse.glb", sparse.glb());
    program.refuse("check sparse.glb", 1, "the limit of 4 GB");

    // Each strip is within the limit, and the two together are past it.
    let mut strips = Gltf::new();
    let positions = strips.accessor(&SQUARE, 5126, "VEC3");
    let short = strips.accessor(&[0u8; 12], 5121, "SCALAR");
    let long = strips.accessor(&vec![0u8; 3_999_999], 5121, "SCALAR");
    for indices in [short, long] {
        strips.node(json!({"attributes": {"POSITION": positions}, "indices": indices, "mode": 5}), json!({}));
    }
    program.write("strips.glb", strips.glb());
    program.refuse("check strips.glb", 1, "the limit of 4000000 triangles");
}
