//! Ways to run the renderer: in this process under the layer, or as the built program.

pub mod gltf;
mod program;

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::rc::Rc;

use glam::{UVec2, Vec3};
pub use program::{Program, Run};
use spellglass::analysis::audit::Audit;
use spellglass::assets::LoadedScene;
use spellglass::assets::output::{Picture, PictureKind};
use spellglass::gpu::{Frames, Validation};
use spellglass::renderer::{Offscreen, Renderer, Request, Setup};
use spellglass::scene::{Quality, Scene, Time};

/// The spacing of half floats just under 1. The colour target can hold a share or a direction no more finely.
pub const HALF_STEP: f32 = 1.0 / 2048.0;

/// Radiance 1 from every side.
pub const FURNACE: &str = r##"Studio(zenith: "#ffffff", horizon: "#ffffff", nadir: "#ffffff", lamps: [])"##;

pub fn seconds(seconds: f64) -> Time {
    Time::from_seconds(seconds)
}

/// Light is traced only if the source has a `light` field, since lavapipe takes seconds to compile those passes.
pub fn parse(source: &str) -> Scene {
    let mut scene = Scene::parse(source, "test").unwrap_or_else(|error| panic!("{error}"));
    if !source.contains(" light:") {
        scene.light = None;
    }
    scene
}

/// The source with such a field.
pub fn with_traced_light(source: &str) -> String {
    source.replacen("Scene(", "Scene( light: (),", 1)
}

pub fn load(source: &str) -> Rc<LoadedScene> {
    Rc::new(LoadedScene::new("test", parse(source), Path::new("")).unwrap())
}

/// Something that owns a device. Dropping it fails the test on any audit finding or layer message, teardown included.
pub struct Checked<T> {
    inner: Option<T>,
    frames: fn(&mut T) -> &mut Frames,
    validation: Validation,
}

impl<T> Checked<T> {
    fn open(size: UVec2, build: impl FnOnce(Frames, &Setup) -> T, frames: fn(&mut T) -> &mut Frames) -> Self {
        let validation = Validation::default();
        let setup = Setup { validation: Some(validation.clone()), ..Setup::new(size) };
        let mut opened = setup.open().unwrap();
        opened.keep_logs = true;
        Self { inner: Some(build(opened, &setup)), frames, validation }
    }
}

pub fn device() -> Checked<Frames> {
    Checked::open(UVec2::ONE, |frames, _| frames, |frames| frames)
}

pub fn open(source: &str, size: impl Into<UVec2>) -> Checked<Offscreen> {
    open_at(Quality::default(), source, size)
}

pub fn open_at(quality: Quality, source: &str, size: impl Into<UVec2>) -> Checked<Offscreen> {
    let build = |frames, setup: &Setup| {
        Offscreen::with_frames(frames, &Setup { quality, ..setup.clone() }, load(source)).unwrap()
    };
    Checked::open(size.into(), build, |offscreen| &mut offscreen.frames)
}

impl Checked<Offscreen> {
    pub fn radiance(&mut self, time: f64, samples: u32) -> Pixels {
        self.linear(Request::at(seconds(time)), samples)
    }

    pub fn view(&mut self, name: &str, time: f64) -> Pixels {
        let view = Some(Renderer::view_named(&self.renderer.loaded().scene, name).unwrap());
        self.linear(Request { view, ..Request::at(seconds(time)) }, 1)
    }

    pub fn linear(&mut self, request: Request, samples: u32) -> Pixels {
        Pixels::of(self.still(request, samples, PictureKind::Linear).unwrap())
    }

    /// From 0 to 255.
    pub fn displayed(&mut self, time: f64) -> Pixels {
        Pixels::of(self.still(Request::at(seconds(time)), 1, PictureKind::Display).unwrap())
    }
}

impl<T> Deref for Checked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.inner.as_ref().unwrap()
    }
}

impl<T> DerefMut for Checked<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.inner.as_mut().unwrap()
    }
}

impl<T> Drop for Checked<T> {
    fn drop(&mut self) {
        let logs = (self.frames)(self.inner.as_mut().unwrap()).take_logs();
        self.inner = None;
        if !std::thread::panicking() {
            assert_eq!(Audit::run(&logs, &[]), []);
            assert_eq!(self.validation.messages.take(), []);
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Pixels {
    pub size: UVec2,
    pub all: Vec<Vec3>,
}

impl Pixels {
    pub fn of(picture: Picture) -> Self {
        let (size, all): (_, Vec<_>) = match picture {
            Picture::Linear(size, pixels) => (size, pixels.iter().map(|pixel| Vec3::from_slice(pixel)).collect()),
            Picture::Display(size, pixels) => {
                (size, pixels.iter().map(|pixel| Vec3::from_slice(&pixel.map(f32::from))).collect())
            }
        };
        assert!(all.iter().all(|pixel| pixel.is_finite()), "a pixel is not finite");
        Self { size, all }
    }

    pub fn at(&self, x: u32, y: u32) -> Vec3 {
        self.all[(y * self.size.x + x) as usize]
    }

    pub fn centre(&self) -> Vec3 {
        self.at(self.size.x / 2, self.size.y / 2)
    }

    pub fn mean(&self) -> Vec3 {
        (self.all.iter().map(|pixel| pixel.as_dvec3()).sum::<glam::DVec3>() / self.all.len() as f64).as_vec3()
    }

    pub fn count(&self, test: impl Fn(Vec3) -> bool) -> usize {
        self.all.iter().filter(|pixel| test(**pixel)).count()
    }

    /// The mean difference, in a compressed range where a few bright pixels cannot dominate.
    pub fn distance(&self, other: &Self) -> f32 {
        let compress = |pixel: &Vec3| pixel / (1.0 + pixel);
        let differences = self.all.iter().zip(&other.all).map(|(a, b)| (compress(a) - compress(b)).abs().max_element());
        differences.sum::<f32>() / self.all.len() as f32
    }
}

/// A seeded stream of numbers from -1 to 1 (Steele, Lea and Flood 2014, SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn number(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    pub fn below(&mut self, end: usize) -> usize {
        (f64::from(self.number() + 1.0) / 2.0 * end as f64) as usize
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }
}

/// Writes a panorama whose texel at (x, y) is `texel(x, y)`.
pub fn write_panorama(path: &Path, size: UVec2, texel: impl Fn(u32, u32) -> Vec3) {
    let texels =
        (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))).map(|(x, y)| texel(x, y).extend(1.0).into());
    Picture::Linear(size, texels.collect()).save(path).unwrap();
}
