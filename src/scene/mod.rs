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
                value.check().map_err(|error| serde::de::Error::custom(format_args!("{error:#}")))?;
                Ok(value)
            }
        }
    };
}

mod animation;
mod background;
mod camera;
mod change;
mod clouds;
mod color;
mod curve;
mod decoded;
mod environment;
mod instances;
mod keyframes;
mod light;
pub mod limits;
mod material;
mod material_curves;
mod numbers;
mod object;
mod outline;
mod overrides;
mod parse;
mod presets;
mod quality;
mod references;
mod shape;
mod spell;
mod spelling;
mod sun;
mod surfaces;
mod time;
mod values;

use std::collections::HashSet;
use std::path::PathBuf;

pub use animation::Animation;
use anyhow::{Context, Result, bail, ensure};
pub use background::{Background, BlurredBackground, SolidBackground};
pub(crate) use camera::Lens;
pub use camera::{Camera, Orthographic, Pose, Projection, Subject};
pub use change::{Change, ChangeKind};
pub use clouds::{CloudLayer, CloudShadows, Clouds};
pub use color::{Color, decode_srgb};
pub use curve::Curve;
pub(crate) use decoded::Decoded;
pub use environment::{
    Environment, Flagstones, Floor, Lamp, LampShape, Matte, Mirror, Panorama, ShadowCatcher, Sky, Studio,
};
pub use instances::{Instance, Instances, Scatter};
pub use light::TracedLight;
pub use material::{Abbe, Gem, Glass, GlassMethod, Material, Preset};
pub use object::{MaterialCurve, Object};
pub use outline::{Choice, CurveKey, Declaration, Edit, Field, Member, Outline, Owner, Value};
pub use overrides::Override;
pub use quality::Quality;
use serde::{Deserialize, Serialize};
pub use shape::*;
pub use spell::*;
pub use sun::{Shadows, Sun};
pub use surfaces::*;
pub use time::Time;
pub use values::{Rotation, Scale, Span, Vector};

use crate::usage::UsageError;

/// The newest version of the scene format, which is the one that is written.
pub const FORMAT_VERSION: u32 = 1;

/// The name and source of each scene in `effects/`.
pub const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/effects.rs"));

/// The source of a built-in scene.
pub fn built_in(name: &str) -> Result<&'static str, UsageError> {
    match BUILT_IN.iter().find(|(known, _)| *known == name) {
        Some((_, source)) => Ok(source),
        None => Err(UsageError::unknown("built-in scene", name, BUILT_IN.iter().map(|(known, _)| *known))),
    }
}

/// The built-in scenes: the spells that stand alone, those that act on an object, and then the others.
pub fn catalogue() -> Vec<(&'static str, Scene)> {
    let mut scenes = Vec::new();
    for &(name, source) in BUILT_IN {
        scenes.push((name, Scene::parse(source, name).expect("the tests parse every built-in scene")));
    }
    scenes.sort_by_key(|(_, scene)| match scene.kind() {
        "spell" if scene.objects.is_empty() => 0,
        "spell" => 1,
        _ => 2,
    });
    scenes
}

/// All that a scene file says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Scene {
    /// The version of the format that the file is written in.
    #[serde(deserialize_with = "limits::version")]
    pub version: u32,
    /// One line for `list`.
    pub about: String,
    /// The viewer starts again after this many seconds.
    #[serde(deserialize_with = "limits::duration")]
    pub duration: Option<f64>,
    /// Where the scene is seen from.
    pub camera: Camera,
    /// What surrounds the scene and lights it.
    pub environment: Environment,
    /// What the camera sees behind the scene.
    pub background: Background,
    /// A sun for a studio or a panorama. A sky has its own.
    pub sun: Option<Sun>,
    /// How the sun's shadows are drawn. With `None` there are none.
    pub shadows: Option<Shadows>,
    /// The light that is traced through the scene. With `None`, only the sun's shadow map shades anything.
    pub light: Option<TracedLight>,
    /// The brightness of the stars behind the environment.
    #[serde(deserialize_with = "limits::intensity")]
    pub stars: f64,
    /// Clouds, which need a sky.
    pub clouds: Option<Clouds>,
    /// The endless plane under the scene.
    pub floor: Floor,
    /// The meshes, each with a material and a place.
    pub objects: Vec<Object>,
    /// The particle effects.
    pub spells: Vec<Spell>,
    /// How radiance becomes the displayed picture.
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
            background: Background::Environment,
            sun: None,
            shadows: Some(Shadows::default()),
            light: Some(TracedLight::default()),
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
    /// Every layer of particles, with its spell.
    pub fn layers(&self) -> impl Iterator<Item = (&Spell, &Layer)> {
        self.spells.iter().flat_map(|spell| spell.layers.iter().map(move |layer| (spell, layer)))
    }

    /// Whether the material of any object passes a test.
    pub fn uses(&self, test: impl Fn(&Material) -> bool) -> bool {
        self.objects.iter().any(|object| test(&object.material))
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

    /// Whether any particles collide with its objects, or start on one.
    pub(crate) fn has_colliders(&self) -> bool {
        let meets_objects = |layer: &Layer| layer.forces.objects.is_some() || layer.emitter.surface().is_some();
        !self.objects.is_empty() && self.layers().any(|(_, layer)| meets_objects(layer))
    }

    /// Whether it may have so many lights that a shader should look them up in bins. A model brings any number.
    pub(crate) fn may_have_many_lights(&self) -> bool {
        const MAX_UNBINNED_LIGHTS: usize = 16;
        let spell_lights: usize = self.spells.iter().map(|spell| spell.lights.len() * spell.volley.len().max(1)).sum();
        spell_lights > MAX_UNBINNED_LIGHTS || self.uses(|material| matches!(material, Material::Pbr(_)))
    }

    /// What `list` calls it: a sky, a spell, objects or a scene.
    pub fn kind(&self) -> &'static str {
        let has_objects = !self.objects.is_empty();
        let has_spells = !self.spells.is_empty();
        if has_spells {
            let acts_on_an_object = self.spells.iter().any(|spell| spell.named_objects().next().is_some());
            if has_objects && !acts_on_an_object { "scene" } else { "spell" }
        } else if has_objects {
            "objects"
        } else if matches!(self.environment, Environment::Sky(_)) {
            "sky"
        } else {
            "scene"
        }
    }

    /// Checks the rules that span several fields, and the limits on its totals.
    pub fn check(&self) -> Result<()> {
        let has_sky = matches!(self.environment, Environment::Sky(_));
        ensure!(
            has_sky || self.clouds.is_none(),
            "clouds are lit by the sun and the air, so they need `environment: Sky()`"
        );
        ensure!(!has_sky || self.sun.is_none(), "a `Sky` has a sun of its own, so leave out `sun`");
        ensure!(
            self.clouds.is_none() || self.background == Background::Environment,
            "clouds are drawn over the sky, so leave out `background`"
        );
        ensure!(
            self.clouds.is_none() || self.camera.projection == Projection::Perspective,
            "clouds are marched from one eye, so they need `projection: Perspective`"
        );
        self.check_objects()?;
        self.check_spells()
    }

    fn check_objects(&self) -> Result<()> {
        let mut instances = 0;
        for (index, object) in self.objects.iter().enumerate() {
            object.check().with_context(|| format!("objects[{index}]"))?;
            instances += object.instances.as_ref().map_or(0, Instances::count);
            if let Some(Instances::Scatter(Scatter { on, .. })) = object.instances {
                ensure!(
                    self.objects.get(on as usize).is_some_and(|ground| ground.instances.is_none()),
                    "objects[{index}] is scattered `on` {on}, which must be an object without instances"
                );
            }
        }
        limits::check_total("scene", "objects", self.objects.len(), limits::OBJECTS)?;
        let changes = self.objects.iter().map(|object| object.changes.len()).sum();
        limits::check_total("scene", "`changes`", changes, limits::CHANGES)?;
        limits::check_total("scene", "instances", instances, limits::INSTANCES)?;
        self.check_material_count()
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

    /// The sums saturate, since a file can multiply its counts past any integer.
    fn check_spells(&self) -> Result<()> {
        let mut branches: usize = 0;
        let mut lights: usize = 0;
        for (index, spell) in self.spells.iter().enumerate() {
            spell.check()?;
            spell.check_objects(&self.objects).with_context(|| format!("spells[{index}]"))?;
            let rounds = spell.volley.len().max(1);
            for lineage in spell.lineages() {
                branches = branches.saturating_add(lineage.branch_count().saturating_mul(rounds));
            }
            lights = lights.saturating_add(spell.lights.len().saturating_mul(rounds));
        }
        limits::check_total("scene", "layers", self.layers().count(), limits::LAYERS)?;
        limits::check_total("scene", "`lobes` in all its layers and rounds", branches, limits::EMITTER_RANGES)?;
        limits::check_total("scene", "lights", lights, limits::LIGHTS)?;
        if let Err(error) = limits::check_total("scene", "particles", self.particles() as usize, limits::PARTICLES) {
            let largest = self.layer_sizes().into_iter().max_by_key(|layer| layer.slots).expect("there are particles");
            let label = largest.spell.label(largest.index);
            bail!("{error}. The `count` of {label} makes {} of them", largest.slots);
        }
        Ok(())
    }

    /// The rules of authoring that its spells break.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (index, spell) in self.spells.iter().enumerate() {
            for warning in spell.warnings() {
                warnings.push(format!("spells[{index}], {warning}"));
            }
        }
        warnings
    }

    /// The number of particles that its spells need room for.
    pub fn particles(&self) -> u64 {
        self.layer_sizes().iter().map(|layer| layer.slots).fold(0, u64::saturating_add)
    }

    fn layer_sizes(&self) -> Vec<LayerSize<'_>> {
        let mut sizes = Vec::new();
        for spell in &self.spells {
            let rounds = spell.volley.len().max(1) as u64;
            for (index, lineage) in spell.lineages().enumerate() {
                let per_round = lineage.branches().map(|branch| lineage.slots(&branch)).fold(0, u64::saturating_add);
                sizes.push(LayerSize { spell, index, slots: per_round.saturating_mul(rounds) });
            }
        }
        sizes
    }
}

/// How many particle slots one layer takes, over all its lobes and rounds.
struct LayerSize<'a> {
    spell: &'a Spell,
    /// The layer's index in its spell.
    index: usize,
    slots: u64,
}

/// How radiance becomes the displayed picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Picture {
    /// The exposure in stops.
    #[serde(deserialize_with = "limits::stops")]
    pub exposure: f64,
    /// The share of light that the lens scatters.
    #[serde(deserialize_with = "limits::share")]
    pub bloom: f64,
    /// The curve that brings radiance into the display's range.
    pub tone_map: ToneMap,
    /// Whether surfaces are made rougher where their normal changes within a pixel.
    pub specular_aa: bool,
}

impl Default for Picture {
    fn default() -> Self {
        Self { exposure: 0.0, bloom: 0.04, tone_map: ToneMap::Aces, specular_aa: true }
    }
}

/// A tone mapping curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToneMap {
    /// A fit of the ACES film curve.
    #[serde(alias = "ACES")]
    Aces,
    /// AgX, which takes bright colours gradually to white.
    #[serde(alias = "AgX")]
    Agx,
    /// Khronos PBR Neutral, which keeps a product's own colours and compresses only the highlights.
    #[serde(alias = "PbrNeutral")]
    Neutral,
}
