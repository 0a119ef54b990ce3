//! Files that are damaged at random, from fixed seeds, give an error or a picture.

use std::rc::Rc;

use serde_json::{Value, json};
use spellglass::assets::SceneSource;
use spellglass::assets::output::PictureKind;
use spellglass::renderer::{Readback, Renderer, Request};
use spellglass::scene::{self, Edit, Outline, Quality, Scene, built_in};

use crate::files::{CUBE, ascii_stl, binary_stl};
use crate::support::gltf::Gltf;
use crate::support::{Pixels, Program, Random, device, seconds};

/// Loads each file, and draws every `stride`th of those that load. Some must load, and some must not.
fn try_all(files: impl Iterator<Item = (&'static str, Vec<u8>)>, stride: usize) {
    let (program, mut frames, mut loads, mut refusals) = (Program::new(), device(), 0, 0);
    for (index, (name, bytes)) in files.enumerate() {
        println!("{index}: {name}");
        program.write(name, bytes);
        let Ok(loaded) = SceneSource::named(program.path(name).to_str().unwrap()).load() else {
            refusals += 1;
            continue;
        };
        if loads % stride == 0 {
            let mut renderer = Renderer::new(&mut frames, Rc::new(loaded), (24, 16).into(), Quality::Low).unwrap();
            let readback = frames.frame(|frames| {
                renderer.draw(frames, &Request::at(seconds(0.5)))?;
                Readback::start(frames, &renderer, PictureKind::Linear, None)
            });
            Pixels::of(readback.unwrap().collect(&mut frames).unwrap());
        }
        loads += 1;
    }
    assert!(loads > 20 && refusals > 20, "{loads} loaded, and {refusals} were refused");
}

fn models() -> Vec<Gltf> {
    crate::gltf::encodings().into_iter().map(|(_, gltf)| gltf).chain([crate::models::layered()]).collect()
}

fn damage(mut bytes: Vec<u8>, random: &mut Random) -> Vec<u8> {
    let (at, from) = (random.below(bytes.len()), random.below(bytes.len()));
    match random.below(8) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..(at + 9).min(bytes.len()))),
        2 => drop(bytes.splice(at..at, bytes[from..(from + 30).min(bytes.len())].to_vec())),
        3 => bytes[at] = bytes[from],
        4 => bytes[at] = random.pick(&[0, 0x7f, 0x80, 0xff]),
        _ => bytes[at] ^= 1 << random.below(8),
    }
    bytes
}

#[test]
fn bytes_of_meshes_and_scenes() {
    let (mut random, scene) = (Random(1), built_in("diamond").unwrap());
    let mut files =
        vec![("a.obj", CUBE.into()), ("a.stl", ascii_stl().into()), ("a.stl", binary_stl()), ("a.ron", scene.into())];
    files.extend(models().iter().map(|gltf| ("a.glb", gltf.glb())));
    try_all(files.into_iter().cycle().take(3000).map(|(name, bytes)| (name, damage(bytes, &mut random))), 40);
}

#[test]
fn compressed_data() {
    let mut random = Random(2);
    let damaged = |gltf: Gltf| {
        let mut bytes = damage(gltf.bytes.clone(), &mut random);
        bytes.resize(gltf.bytes.len(), 0);
        ("a.glb", Gltf { bytes, ..gltf }.glb())
    };
    try_all(models().into_iter().skip(3).cycle().take(3000).map(damaged), 80);
}

#[test]
fn numbers_of_gltf_files() {
    fn numbers(value: &mut Value) -> Vec<&mut Value> {
        match value {
            Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
            Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
            _ => value.is_number().then_some(value).into_iter().collect(),
        }
    }
    let mut random = Random(3);
    let odd = json!([0, 1, 2, 3, 5, -1, 255, 5120, 5125, 65536, u32::MAX, u64::MAX, 1e-30, 1e30, -1e38, 1e300]);
    let changed = |mut gltf: Gltf| {
        let mut numbers = numbers(&mut gltf.json);
        *numbers.swap_remove(random.below(numbers.len())) = random.pick(odd.as_array().unwrap());
        ("a.glb", gltf.glb())
    };
    try_all(models().into_iter().cycle().take(3000).map(changed), 15);
}

#[test]
fn numbers_of_scenes() {
    let odd = ["0", "1", "-1", "1e-6", "0.999", "90", "180", "1e4", "-1e4", "1e6", "1e9", "4294967295", "NaN", "inf"];
    let (mut random, mut files) = (Random(4), Vec::new());
    for name in ["diamond", "glass", "lightning", "lava", "bubbles", "gas-giant"] {
        let outline = Outline::new(&Scene::parse(built_in(name).unwrap(), name).unwrap()).unwrap();
        let mut numbers = outline.all_fields();
        numbers.retain(|field| matches!(field.value.without_some(), scene::Value::Integer(_) | scene::Value::Real(_)));
        let paths: Vec<&str> = numbers.iter().map(|field| field.path.as_str()).collect();
        for _ in 0..24 {
            let path = random.pick(&paths);
            let edit = Edit::Set(scene::Value::Ron(random.pick(&odd).into()));
            files.push(("a.ron", outline.edited_ron(path, edit).unwrap().into()));
        }
    }
    try_all(files.into_iter(), 1);
}
