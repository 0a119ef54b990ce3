//! The objects that show what is behind them. Each is drawn by itself, by the effect for its material.

use std::rc::Rc;

use anyhow::Result;

use crate::assets::LoadedScene;
use crate::gpu::{Commands, Device, Frames};
use crate::passes::body::{Canvas, Layers};
use crate::passes::bubbles::{self, BubbleTracer};
use crate::passes::foil::{self, FoilShading};
use crate::passes::gem::{self, GemTracer};
use crate::passes::glass::{self, GlassTracer};
use crate::passes::jelly::{self, JellyTracer};
use crate::passes::lava::{self, FUME_HEIGHT, LavaMarcher};
use crate::passes::water::{self, WaterShading};
use crate::passes::{DiagnosticView, RenderView, Targets};
use crate::physics::replay::Ray;
use crate::scene::{Material, Quality, Scene, Time};
use crate::world::{DrawOrder, ObjectPose, Placement, World};

pub(super) struct Transmissive {
    canvas: Canvas,
    /// `None` if every such object is ray traced.
    layers: Option<Layers>,
    gems: GemTracer,
    glass: GlassTracer,
    lava: LavaMarcher,
    water: WaterShading,
    foil: FoilShading,
    bubbles: BubbleTracer,
    jelly: JellyTracer,
}

impl Transmissive {
    /// `None` for a scene whose objects are all opaque.
    pub fn new(commands: &mut Commands, world: &World, quality: Quality, targets: &Targets) -> Result<Option<Self>> {
        let device = commands.gpu();
        let loaded = &*world.loaded;
        let scene = &loaded.scene;
        if !scene.uses(|material| !material.is_opaque()) {
            return Ok(None);
        }
        let layers = match scene.uses(Layers::are_used_by) {
            true => Some(Layers::new(&device, loaded, targets.color.extent())?),
            false => None,
        };
        Ok(Some(Self {
            canvas: Canvas::new(&device, loaded, targets)?,
            gems: GemTracer::new(commands.frames, world, quality)?,
            glass: GlassTracer::new(&device, quality),
            lava: LavaMarcher::new(commands, scene, quality, layers.as_ref())?,
            water: WaterShading::new(&device),
            foil: FoilShading::new(commands, loaded, layers.as_ref())?,
            bubbles: BubbleTracer::new(&device, loaded)?,
            jelly: JellyTracer::new(&device, loaded)?,
            layers,
        }))
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        if let Some(layers) = &mut self.layers {
            layers.resize(device, targets.color.extent())?;
            self.lava.resize(device, layers)?;
            self.foil.resize(device, layers)?;
        }
        self.canvas.resize(device, targets)
    }

    /// Takes the edit that made `world` out of `earlier`. Returns false if the effects must be built anew.
    pub fn update(&mut self, _commands: &mut Commands, earlier: &LoadedScene, world: &World) -> Result<bool> {
        let scene = &world.loaded.scene;
        let mut pairs = earlier.scene.objects.iter().zip(&scene.objects);
        let objects_are_kept =
            pairs.all(|(old, new)| old == new || old.material.is_opaque() && new.material.is_opaque());
        Ok(objects_are_kept && earlier.scene.floor == scene.floor && earlier.scene.camera == scene.camera)
    }

    /// The diagnostic views of the effects that `scene` uses.
    pub fn views(scene: &Scene) -> Vec<DiagnosticView> {
        let effects = [
            (scene.uses(|material| matches!(material, Material::Gem(_))), gem::VIEWS),
            (scene.uses(|material| matches!(material, Material::Glass(_))), glass::VIEWS),
            (scene.uses(|material| matches!(material, Material::Lava(_))), lava::VIEWS),
            (scene.uses(|material| matches!(material, Material::Water(_))), water::VIEWS),
            (scene.uses(|material| matches!(material, Material::Foil(_))), foil::VIEWS),
            (scene.uses(|material| matches!(material, Material::Bubbles(_))), bubbles::VIEWS),
            (scene.uses(|material| matches!(material, Material::Jelly(_))), jelly::VIEWS),
        ];
        effects.into_iter().filter(|(is_used, _)| *is_used).flat_map(|(_, views)| views).copied().collect()
    }

    /// Brings what is simulated on the host to `time`.
    pub fn seek(&mut self, scene: &Scene, time: Time) {
        self.bubbles.seek(time);
        self.jelly.seek(scene, time);
    }

    pub fn press(&mut self, ray: Ray) -> bool {
        self.bubbles.prick(ray) || self.jelly.grab(ray)
    }

    pub fn drag(&mut self, ray: Option<Ray>) {
        self.jelly.drag(ray);
    }

    /// The metres by which an object may reach past its mesh.
    pub fn padding(&self, loaded: &LoadedScene, object: usize, pose: &ObjectPose) -> f64 {
        if let Material::Lava(lava) = &loaded.scene.objects[object].material {
            return FUME_HEIGHT * lava.size;
        }
        let roaming = self.bubbles.bounds(object).or(self.jelly.bounds(object));
        roaming.map_or(0.0, |sphere| sphere.centre.distance(pose.from_centre.translation) + sphere.radius)
    }

    /// Tells the shaders where the objects of a view are. Call it before that view's first `draw`.
    pub fn arrange(&mut self, frames: &mut Frames, view: &RenderView, scene: &Scene, order: &DrawOrder) {
        self.canvas.arrange(frames, view, scene, order);
    }

    pub fn draw(&mut self, commands: &mut Commands, shot: &RenderView, world: &World, at: &Placement) -> Result<()> {
        let canvas = &mut self.canvas;
        let layers = || self.layers.as_ref().expect("a scene that rasterises has layers");
        match at.material {
            Material::Gem(gem) => self.gems.draw(commands, shot, canvas, at, gem)?,
            Material::Glass(glass) => self.glass.draw(commands, shot, (canvas, layers(), world), at, glass)?,
            Material::Lava(lava) => self.lava.draw(commands, shot, (canvas, layers(), world), at, lava)?,
            Material::Water(water) => self.water.draw(commands, shot, (canvas, layers(), world), at, water)?,
            Material::Foil(foil) => self.foil.draw(commands, shot, (canvas, layers(), world), at, foil)?,
            Material::Bubbles(bubbles) => self.bubbles.draw(commands, shot, canvas, at, bubbles)?,
            Material::Jelly(jelly) => self.jelly.draw(commands, shot, canvas, at, jelly)?,
            _ => unreachable!("the rest are opaque"),
        }
        canvas.finish(commands, shot, at);
        Ok(())
    }
}
