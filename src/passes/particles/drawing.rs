//! Sends each batch of a view down its draw path.

use std::rc::Rc;

use anyhow::Result;

use super::batches::{self, DrawBatch, DrawContext, DrawPath, can_splat, min_half_resolution_width, on_path};
use super::curves;
use super::distortion::Distortion;
use super::fixed_point::SplatGroup;
use super::half_resolution::HalfResolution;
use super::pipelines::SpriteOutput;
use super::preparation::{Preparation, Wanted};
use super::ranges::EmitterRange;
use super::rasteriser::{BLENDING, Rasteriser};
use super::smoke::Smoke;
use super::smoke_sums::SumLayout;
use super::splat::Splatter;
use super::textures::{SmokeVolume, Textures};
use crate::gpu::{Access, Commands, Device, Layout, Stage};
use crate::passes::Targets;
use crate::scene::{Blend, Quality, Scene};

const WAS_BUILT: &str = "every path that a range can take was built";

/// The draw paths. Only those that the scene's layers can take are built.
pub(super) struct Drawing {
    textures: Textures,
    preparation: Preparation,
    rasteriser: Rasteriser,
    splatter: Option<Splatter>,
    half_resolution: Option<HalfResolution>,
    distortion: Option<Distortion>,
    smoke: Option<Smoke>,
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
        let sum_layout = SumLayout::of(ranges);
        let smoke = textures.smoke.as_ref().map(|_| Smoke::new(&device, sum_layout, targets)).transpose()?;
        let half_resolution = needed.half_resolution.then(|| HalfResolution::new(&device, smoke.as_ref(), targets));
        let drawing = Self {
            rasteriser: Rasteriser::new(&device, scene, ranges, &textures, targets)?,
            splatter: if needed.splat { Some(Splatter::new(&device, scene, &textures, targets)?) } else { None },
            half_resolution: half_resolution.transpose()?,
            distortion: if needed.distortion { Some(Distortion::new(&device, targets)?) } else { None },
            preparation: Preparation::new(&device, scene, quality, &textures, targets)?,
            smoke,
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
            && self.smoke.as_ref().is_none_or(|smoke| smoke.layout == SumLayout::of(ranges))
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
        self.preparation.resize(&self.textures, targets)?;
        if let Some(smoke) = &mut self.smoke {
            smoke.resize(device, targets)?;
        }
        self.rasteriser.resize(device, &self.textures, targets)?;
        if let Some(splatter) = &mut self.splatter {
            splatter.resize(device, &self.textures, targets)?;
        }
        if let Some(half_resolution) = &mut self.half_resolution {
            *half_resolution = HalfResolution::new(device, self.smoke.as_ref(), targets)?;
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
        let smoke_sample = batches::for_smoke_volume(batches);

        // One probe lights all the sprites that are rasterised. It stands at the target of the first one's spell.
        let rasterised = batches.iter().filter(|batch| batch.path != DrawPath::Splat);
        let first = rasterised.chain(refracted.iter().flatten()).next();
        let probe_position = first.map(|batch| batch.range.flight.cast + batch.range.flight.to_target);
        let wanted = Wanted { probe_position, smoke: &smoke_sample, refracted: refracted.as_deref() };
        self.preparation.record(commands, context, &self.textures, ranges, &wanted);

        if context.is_among_smoke {
            let volume = self.textures.smoke.as_ref().expect(WAS_BUILT);
            self.smoke.as_mut().expect(WAS_BUILT).measure(commands, &self.rasteriser, volume, context, &smoke_sample);
        }
        if let (Some(source), Some(refracted)) = (&view.targets.refraction_source, &refracted) {
            self.rasteriser.draw_refraction_source(commands, context, source, refracted);
        }
    }

    /// Draws the solids, the smoke over those, and then all that adds light or bends it.
    pub fn draw(&self, commands: &mut Commands, context: &DrawContext, batches: &[DrawBatch]) -> Result<()> {
        let solids = on_path(batches, DrawPath::Solid);
        if !solids.is_empty() {
            self.rasteriser.draw_solids(commands, context, solids);
        }
        if context.is_among_smoke {
            self.smoke.as_ref().expect(WAS_BUILT).draw(commands, &self.rasteriser, context, batches);
        }
        if batches.iter().any(|batch| batch.path >= DrawPath::Direct) {
            self.draw_light(commands, context, batches)?;
        }
        Ok(())
    }

    /// Each of the last four paths draws into an image of its own, so all can run at once after one barrier.
    /// Their results then join the picture one after another.
    fn draw_light(&self, commands: &mut Commands, context: &DrawContext, batches: &[DrawBatch]) -> Result<()> {
        let Targets { color, depth, .. } = context.view.targets;
        let rasteriser = &self.rasteriser;
        let direct = on_path(batches, DrawPath::Direct);
        let soft = on_path(batches, DrawPath::HalfResolution);
        let lenses = on_path(batches, DrawPath::Distortion);
        let splat_groups = SplatGroup::all_of(on_path(batches, DrawPath::Splat));
        let half_resolution = (!soft.is_empty()).then(|| self.half_resolution.as_ref().expect(WAS_BUILT));
        let distortion = (!lenses.is_empty()).then(|| self.distortion.as_ref().expect(WAS_BUILT));
        let splatter = (!splat_groups.is_empty()).then(|| self.splatter.as_ref().expect(WAS_BUILT));

        let is_any_rasterised = !(direct.is_empty() && soft.is_empty() && lenses.is_empty());
        let depth_readers = context.splat_stage | if is_any_rasterised { Stage::FRAGMENT_SHADER } else { Stage::NONE };
        let blended = || color.next_use(Stage::COLOR_ATTACHMENT_OUTPUT, BLENDING, Layout::COLOR_ATTACHMENT_OPTIMAL);
        let scopes = [
            (!direct.is_empty()).then(blended),
            half_resolution.map(|path| Rasteriser::before_clear(&path.image)),
            distortion.map(|path| Rasteriser::before_clear(path.thickness.whole())),
            splatter.map(|path| path.before_splat(commands)),
            Some(depth.next_use(depth_readers, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL)),
        ];
        commands.barrier(
            "particles.before-draw",
            "Sprites blend over the colour drawn so far, or into a smaller image that is cleared once its last reader \
             is done. Sparks are added to counts that were left at zero. All fade against the scene's depth.",
            scopes.into_iter().flatten(),
        );
        if let Some(splatter) = splatter {
            let first = &splat_groups[0];
            splatter.splat(commands, context, first, first.batches[0])?;
        }
        if !direct.is_empty() {
            rasteriser.draw(commands, context, direct);
        }
        if let Some(path) = half_resolution {
            let name = "particles.half-resolution";
            rasteriser.draw_half_resolution(commands, name, SpriteOutput::Color, &path.image, context, soft);
        }
        if let Some(path) = distortion {
            let name = "particles.thickness";
            rasteriser.draw_half_resolution(
                commands,
                name,
                SpriteOutput::Thickness,
                path.thickness.whole(),
                context,
                lenses,
            );
        }

        if let Some(half_resolution) = half_resolution {
            half_resolution.upsample(commands, context);
        }
        if let Some(splatter) = splatter {
            splatter.finish(commands, context, &splat_groups)?;
        }
        if let Some(distortion) = distortion {
            distortion.distort(commands, context);
        }
        Ok(())
    }
}
