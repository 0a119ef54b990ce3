//! The scene file: its model, defaults and limits. `docs/scenes.md` is the reference.

/// Gives a `#[serde(remote = "Self")]` type its serde traits, and runs its `check` while the parser
/// still knows where in the file it is.
macro_rules! checked {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$type>::serialize(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = <$type>::deserialize(deserializer)?;
                value.check().map_err(serde::de::Error::custom)?;
                Ok(value)
            }
        }
    };
}

mod camera;
mod clouds;
mod decoded;
mod environment;
mod instances;
mod keyframes;
pub mod limits;
mod material;
mod object;
mod outline;
mod overrides;
mod parse;
mod quality;
mod shape;
mod spell;
mod sun;
mod surfaces;
mod time;
mod values;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
pub use camera::{Camera, Pose, Subject};
pub use clouds::{CloudLayer, CloudShadows, Clouds};
pub(crate) use decoded::Decoded;
pub use environment::{Environment, Flagstones, Floor, Lamp, LampShape, Mirror, Panorama, Sky, Studio};
pub use instances::{Instance, Instances, Scatter};
pub use material::{Abbe, Gem, Glass, Material};
pub use object::Object;
pub use outline::{Edit, Field, Member, Outline, Value};
pub use overrides::Override;
pub use quality::Quality;
use serde::{Deserialize, Serialize};
pub use shape::*;
pub use spell::*;
pub use sun::{Shadows, Sun};
pub use surfaces::*;
pub use time::Time;
pub use values::{Color, Curve, Rotation, Scale, Span, Vector, decode_srgb};

use crate::usage::UsageError;

pub const FORMAT_VERSION: u32 = 1;

/// The name and source of each scene in `effects/`.
pub const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/effects.rs"));

/// The source of a built-in scene.
pub fn built_in(name: &str) -> Result<&'static str, UsageError> {
    let found = BUILT_IN.iter().find(|scene| scene.0 == name).map(|scene| scene.1);
    found.ok_or_else(|| UsageError::unknown("built-in scene", name, BUILT_IN.iter().map(|scene| scene.0)))
}

/// The built-in scenes: the spells, and then the others.
pub fn catalogue() -> Vec<(&'static str, Scene)> {
    let parse = |(name, source): &(&'static str, &str)| (*name, Scene::parse(source, name).expect("it is tested"));
    let mut scenes: Vec<_> = BUILT_IN.iter().map(parse).collect();
    scenes.sort_by_key(|(_, scene)| scene.kind() != "spell");
    scenes
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Scene {
    #[serde(deserialize_with = "limits::version")]
    pub version: u32,
    /// One line for `list`.
    pub about: String,
    /// The viewer starts again after this many seconds.
    #[serde(deserialize_with = "limits::duration")]
    pub duration: Option<f64>,
    pub camera: Camera,
    pub environment: Environment,
    pub sun: Option<Sun>,
    pub shadows: Option<Shadows>,
    /// The brightness of the stars behind the environment.
    #[serde(deserialize_with = "limits::intensity")]
    pub stars: f64,
    pub clouds: Option<Clouds>,
    pub floor: Floor,
    pub objects: Vec<Object>,
    pub spells: Vec<Spell>,
    pub picture: Picture,
}

checked!(Scene);

impl Default for Scene {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            about: String::new(),
            duration: None,
            camera: Camera::default(),
            environment: Environment::Studio(Studio::default()),
            sun: None,
            shadows: Some(Shadows::default()),
            stars: 0.0,
            clouds: None,
            floor: Floor::None,
            objects: Vec::new(),
            spells: Vec::new(),
            picture: Picture::default(),
        }
    }
}

impl Scene {
    pub fn layers(&self) -> impl Iterator<Item = (&Spell, &Layer)> {
        self.spells.iter().flat_map(|spell| spell.layers.iter().map(move |layer| (spell, layer)))
    }

    pub fn uses(&self, material: impl Fn(&Material) -> bool) -> bool {
        self.objects.iter().any(|object| material(&object.material))
    }

    /// Every file and folder that it names.
    pub fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        let mut paths = Vec::new();
        if let Environment::Image(image) = &mut self.environment {
            paths.push(&mut image.path);
        }
        for Object { mesh, material, moss, .. } in &mut self.objects {
            if let MeshSource::File(path) = mesh {
                paths.push(path);
            }
            paths.extend(moss.iter_mut().flat_map(|moss| &mut moss.textures));
            match material {
                Material::Foil(Foil { art: path, .. }) | Material::Blocks(Blocks { atlas: path, .. }) => {
                    paths.extend(path)
                }
                Material::Soil(Soil { textures, moss, .. }) => {
                    paths.extend(textures.iter_mut().chain(moss.iter_mut().flat_map(|moss| &mut moss.textures)));
                }
                _ => {}
            }
        }
        paths
    }

    /// Whether anything in it can hide a sprite.
    pub fn has_surfaces(&self) -> bool {
        let has_ground = self.floor != Floor::None || matches!(self.environment, Environment::Sky(_));
        has_ground || !self.objects.is_empty() || self.layers().any(|(_, layer)| layer.blend == Blend::Solid)
    }

    pub fn kind(&self) -> &'static str {
        match (self.objects.is_empty(), self.spells.is_empty()) {
            (true, true) if matches!(self.environment, Environment::Sky(_)) => "sky",
            (true, false) => "spell",
            (false, true) => "objects",
            _ => "scene",
        }
    }

    pub fn check(&self) -> Result<()> {
        let has_sky = matches!(self.environment, Environment::Sky(_));
        ensure!(
            has_sky || self.clouds.is_none(),
            "clouds are lit by the sun and the air, so they need `environment: Sky()`"
        );
        ensure!(!has_sky || self.sun.is_none(), "a `Sky` has a sun of its own, so leave out `sun`");
        for (index, object) in self.objects.iter().enumerate() {
            object.check().with_context(|| format!("objects[{index}]"))?;
            if let Some(Instances::Scatter(Scatter { on, .. })) = object.instances {
                let ground = self.objects.get(on as usize).filter(|ground| ground.instances.is_none());
                ensure!(
                    ground.is_some(),
                    "objects[{index}] is scattered `on` {on}, which must be an object without instances"
                );
            }
        }
        self.spells.iter().try_for_each(Spell::check)?;
        let in_all_rounds = |of_one: fn(&Spell) -> usize| {
            let of_spell = |spell: &Spell| of_one(spell).saturating_mul(spell.volley.len().max(1));
            self.spells.iter().map(of_spell).fold(0, usize::saturating_add)
        };
        let bands = |spell: &Spell| spell.lineages().map(|at| at.branch_count()).fold(0, usize::saturating_add);
        let totals = [
            ("objects", self.objects.len(), limits::OBJECTS),
            (
                "instances",
                self.objects.iter().flat_map(|it| &it.instances).map(Instances::count).sum(),
                limits::INSTANCES,
            ),
            ("layers", self.layers().count(), limits::LAYERS),
            ("`lobes` in all its layers and rounds", in_all_rounds(bands), limits::BANDS),
            ("lights", in_all_rounds(|spell| spell.lights.len()), limits::LIGHTS),
        ];
        totals.into_iter().try_for_each(|(what, total, limit)| limits::check_total("scene", what, total, limit))?;
        self.check_material_count()?;
        limits::check_total("scene", "particles", self.particles() as usize, limits::PARTICLES).map_err(|error| {
            let (slots, spell, index) = self.slots().max_by_key(|at| at.0).expect("there are particles");
            anyhow!("{error}. The `count` of {} makes {slots} of them", spell.label(index))
        })
    }

    fn check_material_count(&self) -> Result<()> {
        if self.objects.len() <= limits::MATERIALS {
            return Ok(());
        }
        // A material holds floats, which cannot be hashed. Its debug text tells any two of them apart.
        let mut distinct = HashSet::new();
        for (index, object) in self.objects.iter().enumerate() {
            distinct.insert(format!("{:?}", object.material));
            ensure!(
                distinct.len() <= limits::MATERIALS,
                "the scene has more than the limit of {} distinct materials, from objects[{index}] on. \
                 The `tint` of an instance gives a colour without a new material",
                limits::MATERIALS
            );
        }
        Ok(())
    }

    /// The rules of authoring that its spells break.
    pub fn warnings(&self) -> Vec<String> {
        let of_spell = |(number, spell): (usize, &Spell)| {
            spell.warnings().into_iter().map(move |warning| format!("spells[{number}], {warning}"))
        };
        self.spells.iter().enumerate().flat_map(of_spell).collect()
    }

    pub fn particles(&self) -> u64 {
        self.slots().map(|(slots, ..)| slots).fold(0, u64::saturating_add)
    }

    /// The slots that each layer takes, with its spell and its index there.
    fn slots(&self) -> impl Iterator<Item = (u64, &Spell, usize)> {
        self.spells.iter().flat_map(|spell| {
            spell.lineages().enumerate().map(move |(index, lineage)| {
                let slots = lineage.branches().map(|branch| lineage.slots(&branch)).fold(0, u64::saturating_add);
                (slots.saturating_mul(spell.volley.len().max(1) as u64), spell, index)
            })
        })
    }
}

/// How radiance becomes the displayed picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Picture {
    /// In stops.
    #[serde(deserialize_with = "limits::stops")]
    pub exposure: f64,
    /// The share of light that the lens scatters.
    #[serde(deserialize_with = "limits::share")]
    pub bloom: f64,
    pub tone_map: ToneMap,
    /// Surfaces are made rougher where their normal changes within a pixel.
    pub specular_aa: bool,
}

impl Default for Picture {
    fn default() -> Self {
        Self { exposure: 0.0, bloom: 0.04, tone_map: ToneMap::Aces, specular_aa: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToneMap {
    #[serde(alias = "ACES")]
    Aces,
    #[serde(alias = "AgX")]
    Agx,
}
