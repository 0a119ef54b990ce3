//! The scene's objects, each drawn by the effect for its material.

use anyhow::Result;

use crate::assets::LoadedScene;
use crate::gpu::{Commands, Frames};
use crate::passes::body::{Canvas, Layers, Order, Placement};
use crate::passes::bubbles::BubbleTracer;
use crate::passes::foil::FoilShading;
use crate::passes::gem::GemTracer;
use crate::passes::glass::GlassTracer;
use crate::passes::jelly::JellyTracer;
use crate::passes::lava::{FUME_HEIGHT, LavaMarcher};
use crate::passes::surface::Surfaces;
use crate::passes::water::WaterShading;
use crate::passes::{RenderView, Targets};
use crate::physics::replay::Ray;
use crate::scene::{Material, Quality, Scene, Time};

pub struct Objects {
    pub surfaces: Option<Surfaces>,
    bodies: Option<Bodies>,
}

/// The objects that are drawn one at a time, over what is behind them.
struct Bodies {
    canvas: Canvas,
    /// Gems need none.
    layers: Option<Layers>,
    gems: GemTracer,
    glass: GlassTracer,
    lava: LavaMarcher,
    water: WaterShading,
    foil: FoilShading,
    bubbles: BubbleTracer,
    jelly: JellyTracer,
}

impl Objects {
    pub fn new(commands: &mut Commands, loaded: &LoadedScene, quality: Quality, targets: &Targets) -> Result<Self> {
        let bodies = loaded
            .scene
            .uses(|material| !material.is_opaque())
            .then(|| Bodies::new(commands, loaded, quality, targets));
        Ok(Self { bodies: bodies.transpose()?, surfaces: Surfaces::new(commands, loaded, quality, targets)? })
    }

    pub fn resize(&mut self, frames: &mut Frames, targets: &Targets) -> Result<()> {
        self.surfaces.iter_mut().try_for_each(|surfaces| surfaces.resize(frames, targets))?;
        let Some(Bodies { canvas, layers, lava, foil, .. }) = &mut self.bodies else { return Ok(()) };
        if let Some(layers) = layers {
            layers.resize(&frames.device, targets.color.extent())?;
            lava.resize(&frames.device, layers)?;
            foil.resize(&frames.device, layers)?;
        }
        canvas.resize(&frames.device, targets)
    }

    /// Brings what is simulated on the host to `time`.
    pub fn seek(&mut self, scene: &Scene, time: Time) {
        if let Some(Bodies { bubbles, jelly, .. }) = &mut self.bodies {
            bubbles.seek(time);
            jelly.seek(scene, time);
        }
    }

    pub fn press(&mut self, ray: Ray) -> bool {
        self.bodies.as_mut().is_some_and(|bodies| bodies.bubbles.prick(ray) || bodies.jelly.grab(ray))
    }

    pub fn drag(&mut self, ray: Option<Ray>) {
        self.bodies.iter_mut().for_each(|bodies| bodies.jelly.drag(ray));
    }

    pub fn arrange<'a>(&mut self, frames: &mut Frames, shot: &RenderView, loaded: &'a LoadedScene) -> Order<'a> {
        let overhang = |index: usize| match &loaded.scene.objects[index].material {
            Material::Lava(lava) => FUME_HEIGHT * lava.size,
            Material::Bubbles(_) | Material::Jelly(_) => {
                let roaming = self.bodies.as_ref().and_then(|it| it.bubbles.bounds(index).or(it.jelly.bounds(index)));
                let home =
                    loaded.scene.objects[index].transform(shot.time).transform_point3(loaded.bounds[index].centre);
                roaming.map_or(0.0, |sphere| sphere.centre.distance(home) + sphere.radius)
            }
            _ => self.surfaces.as_ref().map_or(0.0, |surfaces| surfaces.overhang(loaded, shot, index)),
        };
        let order = Order::new(loaded, shot, overhang);
        self.bodies.iter_mut().for_each(|bodies| bodies.canvas.arrange(frames, shot, &loaded.scene, &order));
        order
    }

    /// With `only_depth`, opaque objects are not shaded, and the others are left out.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        loaded: &LoadedScene,
        placements: &[Placement],
        only_depth: bool,
    ) -> Result<()> {
        // Opaque objects that follow each other are drawn together.
        for run in placements.chunk_by(|a, b| a.material.hides_what_is_behind() && b.material.hides_what_is_behind()) {
            match (&mut self.surfaces, &mut self.bodies) {
                (Some(surfaces), _) if run[0].material.is_opaque() => {
                    surfaces.draw(commands, shot, loaded, run, only_depth)?
                }
                (_, Some(bodies)) if !only_depth => bodies.draw(commands, shot, &run[0])?,
                _ => {}
            }
        }
        Ok(())
    }
}

impl Bodies {
    fn new(commands: &mut Commands, loaded: &LoadedScene, quality: Quality, targets: &Targets) -> Result<Self> {
        let (device, scene) = (commands.gpu(), &loaded.scene);
        let layers = scene
            .uses(Layers::are_used_by)
            .then(|| Layers::new(commands, loaded, targets.color.extent()))
            .transpose()?;
        Ok(Self {
            canvas: Canvas::new(&device, scene, targets)?,
            gems: GemTracer::new(commands, loaded, quality)?,
            glass: GlassTracer::new(&device, quality),
            lava: LavaMarcher::new(commands, scene, quality, layers.as_ref())?,
            water: WaterShading::new(&device),
            foil: FoilShading::new(commands, loaded, layers.as_ref())?,
            bubbles: BubbleTracer::new(&device, loaded)?,
            jelly: JellyTracer::new(&device, loaded)?,
            layers,
        })
    }

    fn draw(&mut self, commands: &mut Commands, shot: &RenderView, at: &Placement) -> Result<()> {
        let (canvas, layers) = (&mut self.canvas, || self.layers.as_ref().expect("a scene that rasterises has layers"));
        match at.material {
            Material::Gem(gem) => self.gems.draw(commands, shot, canvas, at, gem)?,
            Material::Glass(glass) => self.glass.draw(commands, shot, (canvas, layers()), at, glass)?,
            Material::Lava(lava) => self.lava.draw(commands, shot, (canvas, layers()), at, lava)?,
            Material::Water(water) => self.water.draw(commands, shot, (canvas, layers()), at, water)?,
            Material::Foil(foil) => self.foil.draw(commands, shot, (canvas, layers()), at, foil)?,
            Material::Bubbles(bubbles) => self.bubbles.draw(commands, shot, canvas, at, bubbles)?,
            Material::Jelly(jelly) => self.jelly.draw(commands, shot, canvas, at, jelly)?,
            _ => unreachable!("the rest are opaque"),
        }
        canvas.finish(commands, shot, at);
        Ok(())
    }
}
