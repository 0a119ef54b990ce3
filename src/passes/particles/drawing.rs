//! Sends each batch of a view down its draw path.

use std::rc::Rc;

use anyhow::Result;

use super::batches::{self, DrawBatch, DrawContext, DrawPath, can_splat, min_half_resolution_width};
use super::curves;
use super::distortion::Distortion;
use super::half_resolution::HalfResolution;
use super::quantiles::{Division, QuantileFinder, QuantileQuery, Weighting};
use super::ranges::EmitterRange;
use super::rasteriser::Rasteriser;
use super::smoke::Smoke;
use super::splat::Splatter;
use super::textures::{SmokeVolume, Textures};
use crate::gpu::{Commands, Device, Stage};
use crate::passes::Targets;
use crate::scene::{Blend, Quality, Scene};

const WAS_BUILT: &str = "every path that a range can take was built";

/// The draw paths. Only those that the scene's layers can take are built.
pub(super) struct Drawing {
    textures: Textures,
    rasteriser: Rasteriser,
    splatter: Option<Splatter>,
    half_resolution: Option<HalfResolution>,
    distortion: Option<Distortion>,
    smoke: Option<Smoke>,
    /// It finds the slabs of the refraction source, if the targets have one.
    slab_finder: Option<QuantileFinder>,
}

/// Which of the optional paths some range can take, from some camera.
struct NeededPaths {
    splat: bool,
    half_resolution: bool,
    distortion: bool,
}

impl NeededPaths {
    fn of(ranges: &[Rc<EmitterRange>], quality: Quality) -> Self {
        let mut additive = ranges.iter().filter(|range| range.layer.blend == Blend::Additive);
        Self {
            splat: ranges.iter().any(|range| can_splat(range)),
            half_resolution: additive.any(|range| min_half_resolution_width(range, quality).is_some()),
            distortion: ranges.iter().any(|range| range.layer.blend == Blend::Distort),
        }
    }
}

impl Drawing {
    pub fn new(
        commands: &mut Commands,
        scene: &Scene,
        ranges: &[Rc<EmitterRange>],
        quality: Quality,
        targets: &Targets,
    ) -> Result<Self> {
        let device = commands.gpu();
        let needed = NeededPaths::of(ranges, quality);
        let textures = Textures::new(commands, scene, quality, targets)?;
        let new_slab_finder =
            |_| QuantileFinder::new(&device, "particles.slab-samples", slabs(quality), &targets.particle_slabs);
        let drawing = Self {
            rasteriser: Rasteriser::new(&device, scene, ranges, &textures, targets)?,
            splatter: if needed.splat { Some(Splatter::new(&device, scene, &textures, targets)?) } else { None },
            half_resolution: if needed.half_resolution { Some(HalfResolution::new(&device, targets)?) } else { None },
            distortion: if needed.distortion { Some(Distortion::new(&device, targets)?) } else { None },
            smoke: textures.smoke.as_ref().map(|volume| Smoke::new(&device, volume, targets)).transpose()?,
            slab_finder: targets.refraction_source.as_ref().map(new_slab_finder).transpose()?,
            textures,
        };
        drawing.upload_curves(commands, scene)?;
        Ok(drawing)
    }

    /// Whether the pipelines and images that were built are enough for an edited scene.
    pub fn can_draw(&self, scene: &Scene, ranges: &[Rc<EmitterRange>], quality: Quality) -> bool {
        let needed = NeededPaths::of(ranges, quality);
        let has_splatter = self.splatter.as_ref().is_some_and(|splatter| splatter.tests_depth == scene.has_surfaces());
        self.rasteriser.curves.fits(scene)
            && ranges.iter().all(|range| self.rasteriser.pipelines.can_draw(range))
            && SmokeVolume::is_in(scene) == self.smoke.is_some()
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
        self.textures.resize(device, targets)?;
        if let (Some(smoke), Some(volume)) = (&mut self.smoke, &self.textures.smoke) {
            smoke.resize(device, volume, targets)?;
        }
        if let Some(slab_finder) = &mut self.slab_finder {
            slab_finder.set_output(&targets.particle_slabs)?;
        }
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

    /// Makes what the sprites of a view are lit and dimmed by, and then draws them for transmissive objects to see.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        context: &DrawContext,
        ranges: &[Rc<EmitterRange>],
        batches: &[DrawBatch],
    ) {
        let view = context.view;
        let refracted = view.targets.refraction_source.as_ref().map(|_| batches::for_refraction_source(view, batches));

        // One probe lights all the sprites that are rasterised. It stands at the target of the first one's spell.
        let rasterised = batches.iter().filter(|batch| batch.path != DrawPath::Splat);
        if let Some(first) = rasterised.chain(refracted.iter().flatten()).next() {
            let flight = &first.range.flight;
            self.textures.capture_light_probe(commands, view, flight.cast + flight.to_target);
        }

        if context.is_among_smoke {
            let volume = self.textures.smoke.as_ref().expect(WAS_BUILT);
            let smoke_ranges = ranges.iter().filter(|range| range.layer.blend == Blend::Alpha).count();
            let smoke = self.smoke.as_mut().expect(WAS_BUILT);
            smoke.measure(commands, &self.rasteriser, volume, context, batches, smoke_ranges);
        }

        if let (Some(source), Some(refracted)) = (&view.targets.refraction_source, &refracted) {
            let query = QuantileQuery {
                batches: refracted,
                most_batches: ranges.len(),
                output: &view.targets.particle_slabs,
                readers: Stage::COMPUTE_SHADER,
            };
            self.slab_finder.as_mut().expect(WAS_BUILT).find(commands, context, &query);
            self.rasteriser.draw_refraction_source(commands, context, source, refracted);
        }
    }

    pub fn draw(&self, commands: &mut Commands, context: &DrawContext, batches: &[DrawBatch]) {
        let rasteriser = &self.rasteriser;
        // The smoke of both resolutions is resolved at once.
        let go_together =
            |first: DrawPath, second: DrawPath| first == second || (first.is_smoke() && second.is_smoke());
        for run in batches.chunk_by(|first, second| go_together(first.path, second.path)) {
            match run[0].path {
                DrawPath::Solid => {
                    rasteriser.draw_depth(commands, context, run);
                    rasteriser.draw(commands, context, run);
                }
                DrawPath::Smoke | DrawPath::HalfResolutionSmoke => {
                    self.smoke.as_ref().expect(WAS_BUILT).draw(commands, rasteriser, context, run);
                }
                DrawPath::Direct => rasteriser.draw(commands, context, run),
                DrawPath::HalfResolution => {
                    self.half_resolution.as_ref().expect(WAS_BUILT).draw(commands, rasteriser, context, run);
                }
                DrawPath::Splat => {
                    for batch in run {
                        self.splatter.as_ref().expect(WAS_BUILT).draw(commands, context, batch);
                    }
                }
                DrawPath::Distortion => {
                    self.distortion.as_ref().expect(WAS_BUILT).draw(commands, rasteriser, context, run);
                }
            }
        }
    }
}

/// Each slab has a row with its front, its middle and its back.
fn slabs(quality: Quality) -> Division {
    let row_count = quality.pick([1, 2, 3, 3]);
    Division {
        row_count,
        share_per_row: 1.0 / row_count as f32,
        share_per_column: 0.5 / row_count as f32,
        weighting: Weighting::ByRange,
    }
}
