//! The objects that show what is behind them. Each is shaded by the effect for its material.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;

use crate::assets::LoadedScene;
use crate::gpu::{Commands, Constants, Device, Frames};
use crate::passes::transmissive::{LoadContext, Run, TransmissiveEffect, TransmissivePass};
use crate::passes::{DiagnosticView, RenderView, Targets, bubbles, foil, gem, glass, jelly, lava, water};
use crate::physics::replay::Ray;
use crate::scene::{Material, Object, Quality, Scene, Time};
use crate::world::{DeformedBody, DrawOrder, ObjectPose, Placement, World};

/// The transmissive effects. A new one is registered by a variant here, and the compiler asks for the three arms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum EffectKind {
    Gem,
    Glass,
    Lava,
    Water,
    Foil,
    Bubbles,
    Jelly,
}

impl EffectKind {
    /// Returns `None` for an opaque material.
    fn of(material: &Material) -> Option<Self> {
        match material {
            Material::Gem(_) => Some(Self::Gem),
            Material::Glass(_) => Some(Self::Glass),
            Material::Lava(_) => Some(Self::Lava),
            Material::Water(_) => Some(Self::Water),
            Material::Foil(_) => Some(Self::Foil),
            Material::Bubbles(_) => Some(Self::Bubbles),
            Material::Jelly(_) => Some(Self::Jelly),
            Material::Lit(_)
            | Material::Metal(_)
            | Material::Walnut(_)
            | Material::Ebony(_)
            | Material::AntiqueGold(_)
            | Material::Plaster(_)
            | Material::MatBoard(_)
            | Material::Painting(_)
            | Material::Stone(_)
            | Material::Soil(_)
            | Material::Terrain(_)
            | Material::Debris(_)
            | Material::Blocks(_)
            | Material::Planet(_)
            | Material::GasGiant(_)
            | Material::Pbr(_)
            | Material::Own => None,
        }
    }

    fn used_by(scene: &Scene) -> BTreeSet<Self> {
        scene.objects.iter().filter_map(|object| Self::of(&object.material)).collect()
    }

    fn build(self, commands: &mut Commands, context: &LoadContext) -> Result<Box<dyn TransmissiveEffect>> {
        let device = commands.gpu();
        Ok(match self {
            Self::Gem => Box::new(gem::GemEffect::new(commands.frames, context)?),
            Self::Glass => Box::new(glass::GlassEffect::new(&device, context)),
            Self::Lava => Box::new(lava::LavaEffect::new(commands, context)?),
            Self::Water => Box::new(water::WaterEffect::new(&device)),
            Self::Foil => Box::new(foil::FoilEffect::new(commands, context)?),
            Self::Bubbles => Box::new(bubbles::BubbleEffect::new(&device, &context.world.loaded)?),
            Self::Jelly => Box::new(jelly::JellyEffect::new(&device, &context.world.loaded)),
        })
    }

    fn views(self) -> &'static [DiagnosticView] {
        match self {
            Self::Gem => gem::VIEWS,
            Self::Glass => glass::VIEWS,
            Self::Lava => lava::VIEWS,
            Self::Water => water::VIEWS,
            Self::Foil => foil::VIEWS,
            Self::Bubbles => bubbles::VIEWS,
            Self::Jelly => jelly::VIEWS,
        }
    }
}

pub(super) struct Transmissive {
    pass: TransmissivePass,
    /// Only the effects that the scene uses are here.
    effects: BTreeMap<EffectKind, Box<dyn TransmissiveEffect>>,
    quality: Quality,
}

impl Transmissive {
    /// Returns `None` for a scene whose objects are all opaque.
    pub fn new(commands: &mut Commands, world: &World, quality: Quality, targets: &Targets) -> Result<Option<Self>> {
        let kinds = EffectKind::used_by(&world.loaded.scene);
        if kinds.is_empty() {
            return Ok(None);
        }
        let pass = TransmissivePass::new(&commands.gpu(), &world.loaded, targets)?;
        let mut effects = BTreeMap::new();
        for kind in kinds {
            effects.insert(kind, kind.build(commands, &pass.load_context(world, quality))?);
        }
        Ok(Some(Self { pass, effects, quality }))
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        if let Some(depth_layers) = self.pass.resize(device, targets)? {
            for effect in self.effects.values_mut() {
                effect.bind_depth_layers(device, depth_layers)?;
            }
        }
        Ok(())
    }

    /// Takes the edit that made `world` out of `earlier`, and kept the world's structure.
    /// Returns false if all of this must be built anew.
    pub fn update(&mut self, commands: &mut Commands, earlier: &LoadedScene, world: &World) -> Result<bool> {
        if !has_same_structure(earlier, &world.loaded) {
            return Ok(false);
        }
        for (kind, effect) in &mut self.effects {
            if !effect.update(commands, earlier, &world.loaded)? {
                *effect = kind.build(commands, &self.pass.load_context(world, self.quality))?;
            }
        }
        Ok(true)
    }

    /// The diagnostic views of the effects that `scene` uses.
    pub fn views(scene: &Scene) -> Vec<DiagnosticView> {
        EffectKind::used_by(scene).into_iter().flat_map(EffectKind::views).copied().collect()
    }

    /// The specialization constants of each of its objects.
    pub fn variants(&self, world: &World) -> Vec<Constants> {
        let variant_of = |(index, object): (usize, &Object)| {
            let kind = EffectKind::of(&object.material)?;
            Some(self.effects[&kind].variant(world, index))
        };
        world.loaded.scene.objects.iter().enumerate().filter_map(variant_of).collect()
    }

    /// Brings what is simulated on the host to `time`.
    pub fn seek(&mut self, scene: &Scene, time: Time) {
        for effect in self.effects.values_mut() {
            effect.seek(scene, time);
        }
    }

    pub fn deformed_bodies(&self) -> Vec<DeformedBody<'_>> {
        self.effects.values().flat_map(|effect| effect.deformed_bodies()).collect()
    }

    /// Offers a press of the pointer to each effect, until one takes it. Returns whether one did.
    pub fn press(&mut self, ray: Ray) -> bool {
        self.effects.values_mut().any(|effect| effect.press(ray))
    }

    pub fn drag(&mut self, ray: Option<Ray>) {
        for effect in self.effects.values_mut() {
            effect.drag(ray);
        }
    }

    /// The metres by which an object may reach past its mesh.
    pub fn padding(&self, loaded: &LoadedScene, object: usize, pose: &ObjectPose) -> f64 {
        let kind = EffectKind::of(&loaded.scene.objects[object].material);
        kind.map_or(0.0, |kind| self.effects[&kind].bounds_padding(&loaded.scene, object, pose))
    }

    /// Batches a view's objects, and tells the shaders where they are. Returns a run to draw for each transmissive one
    /// of [`DrawOrder::sorted_runs`].
    pub fn arrange<'a>(
        &mut self,
        frames: &mut Frames,
        view: &RenderView,
        world: &World,
        order: &'a DrawOrder<'a>,
    ) -> Vec<Run<'a>> {
        let describe =
            |placement: &Placement| self.effects[&EffectKind::of(placement.material)?].clear_body(world, placement);
        self.pass.arrange(frames, view, world, order, describe)
    }

    pub fn draw(&mut self, commands: &mut Commands, view: &RenderView, world: &World, run: &Run) -> Result<()> {
        self.pass.begin_run(commands, view, run);
        for batch in &run.batches {
            let kind = EffectKind::of(batch.placements[0].material).expect("the object is transmissive");
            let effect = self.effects.get_mut(&kind).expect("each kind in the scene has its effect");
            self.pass.shade(commands, view, world, batch, effect.as_mut())?;
        }
        self.pass.end_run(commands, view, run)
    }
}

/// Whether each object keeps its effect, its mesh and its number of instances. The world does not check all of that,
/// since a transmissive object that casts no shadow has no rows in its tables.
fn has_same_structure(earlier: &LoadedScene, edited: &LoadedScene) -> bool {
    let kind = |loaded: &LoadedScene, index: usize| EffectKind::of(&loaded.scene.objects[index].material);
    (0..edited.scene.objects.len()).all(|index| {
        kind(earlier, index) == kind(edited, index)
            && Rc::ptr_eq(&earlier.meshes[index], &edited.meshes[index])
            && earlier.instances[index].len() == edited.instances[index].len()
    })
}
