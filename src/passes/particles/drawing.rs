//! Sends each batch of a view down its draw path.

use std::rc::Rc;

use anyhow::Result;

use super::batches::{DrawBatch, DrawContext, DrawPath, can_splat, min_half_resolution_width};
use super::curves;
use super::distortion::Distortion;
use super::half_resolution::HalfResolution;
use super::ranges::EmitterRange;
use super::rasteriser::Rasteriser;
use super::splat::Splatter;
use super::textures::Textures;
use crate::gpu::{Commands, Device};
use crate::passes::{RefractionSource, Targets};
use crate::scene::{Blend, Quality, Scene};

/// The draw paths. Only those that the scene's layers can take are built.
pub(super) struct Drawing {
    textures: Textures,
    rasteriser: Rasteriser,
    splatter: Option<Splatter>,
    half_resolution: Option<HalfResolution>,
    distortion: Option<Distortion>,
}

/// Which of the optional paths some range can take, from some camera.
struct NeededPaths {
    splat: bool,
    half_resolution: bool,
    distortion: bool,
}

impl NeededPaths {
    fn of(ranges: &[EmitterRange], quality: Quality) -> Self {
        Self {
            splat: ranges.iter().any(can_splat),
            half_resolution: ranges.iter().any(|range| min_half_resolution_width(range, quality).is_some()),
            distortion: ranges.iter().any(|range| range.layer.blend == Blend::Distort),
        }
    }
}

impl Drawing {
    pub fn new(
        commands: &mut Commands,
        scene: &Scene,
        ranges: &[EmitterRange],
        quality: Quality,
        targets: &Targets,
    ) -> Result<Self> {
        let device = commands.gpu();
        let needed = NeededPaths::of(ranges, quality);
        let textures = Textures::new(commands, scene)?;
        let drawing = Self {
            rasteriser: Rasteriser::new(&device, scene, ranges, &textures, targets)?,
            splatter: if needed.splat { Some(Splatter::new(&device, scene, &textures, targets)?) } else { None },
            half_resolution: if needed.half_resolution { Some(HalfResolution::new(&device, targets)?) } else { None },
            distortion: if needed.distortion { Some(Distortion::new(&device, targets)?) } else { None },
            textures,
        };
        drawing.upload_curves(commands, scene)?;
        Ok(drawing)
    }

    /// Whether the pipelines and images that were built are enough for an edited scene.
    pub fn can_draw(&self, scene: &Scene, ranges: &[EmitterRange], quality: Quality) -> bool {
        let needed = NeededPaths::of(ranges, quality);
        let has_splatter = self.splatter.as_ref().is_some_and(|splatter| splatter.tests_depth == scene.has_surfaces());
        self.rasteriser.curves.fits(scene)
            && ranges.iter().all(|range| self.rasteriser.has_pipelines_for(range))
            && (!needed.splat || has_splatter)
            && (!needed.half_resolution || self.half_resolution.is_some())
            && (!needed.distortion || self.distortion.is_some())
    }

    pub fn upload_curves(&self, commands: &mut Commands, scene: &Scene) -> Result<()> {
        let texels = curves::bake(scene);
        self.rasteriser.curves.upload(commands, &texels)?;
        if let Some(splatter) = &self.splatter {
            splatter.curves.upload(commands, &texels)?;
        }
        Ok(())
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.rasteriser.resize(device, &self.textures, targets)?;
        if let Some(splatter) = &mut self.splatter {
            splatter.resize(device, &self.textures, targets)?;
        }
        if let Some(half_resolution) = &mut self.half_resolution {
            *half_resolution = HalfResolution::new(device, targets)?;
        }
        if let Some(distortion) = &mut self.distortion {
            *distortion = Distortion::new(device, targets)?;
        }
        Ok(())
    }

    pub fn draw_refraction_source(
        &self,
        commands: &mut Commands,
        context: &DrawContext,
        source: &RefractionSource,
        batches: &[DrawBatch],
    ) {
        if let Some(first) = batches.first() {
            self.capture_light_probe(commands, context, first);
        }
        self.rasteriser.draw_refraction_source(commands, context, source, batches);
    }

    pub fn draw(&self, commands: &mut Commands, context: &DrawContext, batches: &[DrawBatch]) {
        const WAS_BUILT: &str = "every path that a range can take was built";
        // Splatted sprites are never lit, so they need no probe.
        if let Some(first) = batches.iter().find(|batch| batch.path != DrawPath::Splat) {
            self.capture_light_probe(commands, context, first);
        }
        self.rasteriser.draw_depth(commands, context, batches);
        for run in batches.chunk_by(|first, second| first.path == second.path) {
            match run[0].path {
                DrawPath::Direct => self.rasteriser.draw(commands, context, run),
                DrawPath::HalfResolution => {
                    self.half_resolution.as_ref().expect(WAS_BUILT).draw(commands, &self.rasteriser, context, run);
                }
                DrawPath::Distortion => {
                    self.distortion.as_ref().expect(WAS_BUILT).draw(commands, &self.rasteriser, context, run);
                }
                DrawPath::Splat => {
                    for batch in run {
                        self.splatter.as_ref().expect(WAS_BUILT).draw(commands, context, batch);
                    }
                }
            }
        }
    }

    /// One probe lights all the sprites. It stands at the target of `batch`'s spell.
    fn capture_light_probe(&self, commands: &mut Commands, context: &DrawContext, batch: &DrawBatch) {
        let flight = &batch.range.flight;
        self.textures.capture_light_probe(commands, context.view, flight.cast + flight.to_target);
    }
}
