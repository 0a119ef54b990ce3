//! Opaque objects. Their triangles are only rasterised, for the camera and for the sun. Then in compute each object's
//! material says what its pixels are made of, and one pass lights them all. `glsl/materials` has a shader for each.

mod cascades;
mod cover;
mod maps;
mod posed;
mod recipes;
mod screen;
mod shading;
mod shadow;
mod thing;
mod views;
mod visibility;

use anyhow::Result;
pub use cascades::Cascades;
use maps::MapImages;
use posed::Posed;
use screen::Screen;
use shading::Shading;
use shadow::ShadowMap;
use thing::Thing;
use views::GROUND_ONLY;
pub use views::views;
use visibility::Visibility;

use super::body::Placement;
use super::{Camera, RenderView, Targets};
use crate::assets::LoadedScene;
use crate::gpu::{Commands, Frames, Image};
use crate::scene::{Material, Quality, Time};

pub struct Surfaces {
    /// For each object that is opaque, or casts a shadow.
    things: Vec<Option<Thing>>,
    maps: MapImages,
    screen: Screen,
    shadows: Option<ShadowMap>,
    visibility: Visibility,
    shading: Shading,
}

impl Surfaces {
    /// `None` for a scene without opaque objects or shadows.
    pub fn new(
        commands: &mut Commands,
        loaded: &LoadedScene,
        quality: Quality,
        targets: &Targets,
    ) -> Result<Option<Self>> {
        let (device, scene) = (commands.gpu(), &loaded.scene);
        if !scene.uses(Material::is_opaque) && !scene.casts_shadows() {
            return Ok(None);
        }
        let maps = MapImages::new(commands, loaded, quality)?;
        let thing = |index: usize| {
            let object = &scene.objects[index];
            let is_drawn = object.material.is_opaque() || (object.casts_shadow() && scene.casts_shadows());
            is_drawn.then(|| Thing::new(commands, loaded, index, &maps)).transpose()
        };
        let shadows = scene.shadows.as_ref().filter(|_| scene.casts_shadows());
        let things: Vec<_> = (0..scene.objects.len()).map(thing).collect::<Result<_>>()?;
        Ok(Some(Self {
            screen: Screen::new(commands.frames, targets, scene.objects.len(), &maps.reflectance)?,
            shadows: shadows
                .map(|it| ShadowMap::new(&device, it, &things, quality, targets.color.extent()))
                .transpose()?,
            visibility: Visibility::new(&device, &things)?,
            shading: Shading::new(&device, scene),
            things,
            maps,
        }))
    }

    pub fn resize(&mut self, frames: &mut Frames, targets: &Targets) -> Result<()> {
        self.screen = Screen::new(frames, targets, self.things.len(), &self.maps.reflectance)?;
        Ok(())
    }

    /// In metres.
    pub fn overhang(&self, loaded: &LoadedScene, shot: &RenderView, index: usize) -> f64 {
        let posed = self.things[index].as_ref().map(|thing| Posed::new(loaded, index, thing, shot));
        let air = |posed: &Posed| {
            posed
                .material
                .air()
                .map_or(0.0, |air| air.height * (posed.transform.matrix3 * loaded.bounds[index].half_extent).length())
        };
        posed.map_or(0.0, |posed| posed.lift().max(air(&posed)))
    }

    pub fn shadow_map(&self) -> Option<&Image> {
        self.shadows.as_ref().map(|shadows| &*shadows.image)
    }

    pub fn cascades(&self, loaded: &LoadedScene, time: Time, lens: &Camera) -> Option<Cascades> {
        self.shadows.as_ref().map(|shadows| shadows.arrange(loaded, &self.things, time, lens))
    }

    /// With `is_blank` the map is only cleared, for a frame whose colours nobody sees.
    pub fn cast_shadows(
        &self,
        commands: &mut Commands,
        shot: &RenderView,
        loaded: &LoadedScene,
        cascades: &Cascades,
        is_blank: bool,
    ) {
        let casts = |index: &usize| !is_blank && loaded.scene.objects[*index].casts_shadow();
        let casters = pose(&self.things, loaded, shot, (0..self.things.len()).filter(casts));
        self.shadows.iter().for_each(|shadows| shadows.draw(commands, shot, cascades, &casters));
    }

    /// Draws objects that are in order from the farthest. With `only_depth` they are not shaded.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        loaded: &LoadedScene,
        run: &[Placement],
        only_depth: bool,
    ) -> Result<()> {
        let objects = pose(&self.things, loaded, shot, run.iter().map(|at| at.index));
        let pixels = run.iter().map(|at| at.pixels.clone()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let Some(pixels) = pixels.filter(|_| !objects.is_empty()) else { return Ok(()) };
        self.visibility.find(commands, shot, &self.screen, &objects, pixels);
        if only_depth {
            return Ok(());
        }
        self.shading.shade(commands, shot, &self.screen, &objects)?;
        let mut hazy = objects.iter().filter(|_| shot.diagnostic.is_none());
        hazy.try_for_each(|posed| self.shading.haze(commands, shot, &self.screen, loaded, posed))
    }
}

fn pose<'a>(
    things: &'a [Option<Thing>],
    loaded: &'a LoadedScene,
    shot: &RenderView,
    indices: impl Iterator<Item = usize>,
) -> Vec<Posed<'a>> {
    let posed = indices.map(|index| Posed::new(loaded, index, things[index].as_ref().expect("it is drawn"), shot));
    // A keyframed scale may pass through zero.
    posed
        .filter(|it| {
            it.growth() > 0.0 && (shot.diagnostic != Some(GROUND_ONLY) || matches!(it.material, Material::Soil(_)))
        })
        .collect()
}
