//! The scene's objects, each drawn by the effect for its material.

use std::rc::Rc;

use anyhow::Result;

use crate::assets::LoadedScene;
use crate::gpu::{Commands, Device};
use crate::passes::body::{Canvas, Layers, back_to_front};
use crate::passes::gem::GemTracer;
use crate::passes::glass::GlassTracer;
use crate::passes::lit::LitShading;
use crate::passes::{Quality, Shot, Targets};
use crate::scene::Material;

pub struct Objects {
    canvas: Canvas,
    /// Gems need none.
    layers: Option<Layers>,
    gems: GemTracer,
    glass: GlassTracer,
    lit: LitShading,
}

impl Objects {
    /// `None` for a scene without objects.
    pub fn new(
        commands: &mut Commands,
        loaded: &LoadedScene,
        quality: Quality,
        targets: &Targets,
    ) -> Result<Option<Self>> {
        let (device, scene) = (commands.gpu(), &loaded.scene);
        if scene.objects.is_empty() {
            return Ok(None);
        }
        let rasterises = scene.uses(|material| !matches!(material, Material::Gem(_)));
        Ok(Some(Self {
            canvas: Canvas::new(&device, scene, targets)?,
            layers: rasterises.then(|| Layers::new(commands, loaded, targets.color.extent())).transpose()?,
            gems: GemTracer::new(commands, loaded, quality)?,
            glass: GlassTracer::new(&device, quality),
            lit: LitShading::new(&device),
        }))
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.layers.iter_mut().try_for_each(|layers| layers.resize(device, targets.color.extent()))?;
        self.canvas.resize(device, targets)
    }

    /// With `only_opaque`, gems and glass are left out.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        shot: &Shot,
        loaded: &LoadedScene,
        only_opaque: bool,
    ) -> Result<()> {
        let (canvas, placements) = (&mut self.canvas, back_to_front(loaded, shot));
        let layers = || self.layers.as_ref().expect("a scene that rasterises has layers");
        canvas.arrange(commands.frames, shot, &placements);
        for at in placements.iter().filter(|at| !only_opaque || matches!(at.material, Material::Lit(_))) {
            match at.material {
                Material::Gem(gem) => self.gems.draw(commands, shot, canvas, at, gem)?,
                Material::Glass(glass) => self.glass.draw(commands, shot, (canvas, layers()), at, glass)?,
                Material::Lit(lit) => self.lit.draw(commands, shot, (canvas, layers()), at, lit)?,
            }
            canvas.finish(commands, shot, at);
        }
        Ok(())
    }
}
