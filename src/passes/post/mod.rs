//! From the scene's radiance to the displayed picture: depth of field, temporal anti-aliasing (TAA), bloom and the
//! tone map.

mod bloom;
mod depth_of_field;
mod reactive_mask;
mod source;
mod taa;
mod tone_map;

use std::rc::Rc;

use anyhow::Result;
use bloom::Bloom;
use depth_of_field::DepthOfField;
pub(crate) use reactive_mask::MaskMoment;
use reactive_mask::ReactiveMask;
use source::source_set;
pub use taa::Accumulation;
use taa::Taa;
use tone_map::{Mapping, ToneMapper};

use super::{RenderView, Targets};
use crate::gpu::blocks::ToneMapPush;
use crate::gpu::{Access, Commands, DescriptorSet, Device, Layout, Stage, Target};
use crate::scene::Picture;

pub(crate) struct Post {
    picture: Picture,
    /// This is made when a camera first has a lens.
    depth_of_field: Option<DepthOfField>,
    taa: Taa,
    /// This is made when sprites are first drawn in motion.
    reactive_mask: Option<ReactiveMask>,
    /// Whether the last frame's radiance is in an image of TAA's, and not in the colour target.
    is_accumulated: bool,
    /// The last frame's factor from radiance to what that image holds.
    pre_exposure: f32,
    /// Binds the colour target as the source of the bloom and the tone map.
    color_source_set: DescriptorSet,
    bloom: Bloom,
    tone_mapper: ToneMapper,
}

impl Post {
    pub fn new(device: &Rc<Device>, picture: &Picture, targets: &Targets) -> Result<Self> {
        let size = targets.color.extent();
        let bloom = Bloom::new(device, size)?;
        Ok(Self {
            picture: picture.clone(),
            depth_of_field: None,
            taa: Taa::new(device),
            reactive_mask: None,
            is_accumulated: false,
            pre_exposure: 1.0,
            color_source_set: source_set(device, targets.color.whole())?,
            tone_mapper: ToneMapper::new(device, bloom.result(), size)?,
            bloom,
        })
    }

    /// Takes edited settings.
    pub fn update(&mut self, picture: &Picture) {
        self.picture = picture.clone();
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        let size = targets.color.extent();
        self.color_source_set = source_set(device, targets.color.whole())?;
        if let Some(depth_of_field) = &mut self.depth_of_field {
            depth_of_field.resize(device, targets)?;
        }
        self.taa.forget_images();
        self.reactive_mask = None;
        self.bloom.resize(device, size)?;
        self.tone_mapper.resize(device, self.bloom.result(), size)
    }

    /// Blurs the colour target by the camera's patch of the lens. Nothing is recorded for a pinhole.
    pub fn defocus(&mut self, commands: &mut Commands, view: &RenderView) -> Result<()> {
        let Some(patch) = view.camera.lens else { return Ok(()) };
        let depth_of_field = match &mut self.depth_of_field {
            Some(depth_of_field) => depth_of_field,
            None => self.depth_of_field.insert(DepthOfField::new(&commands.gpu(), view.targets)?),
        };
        depth_of_field.draw(commands, view, patch);
        Ok(())
    }

    /// Tells TAA what a view's sprites change. Call it before them and after them. Only a frame in motion needs that.
    pub fn mark_sprites(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        accumulation: Option<Accumulation>,
        moment: MaskMoment,
    ) -> Result<()> {
        let Some(Accumulation::Moving(_)) = accumulation else { return Ok(()) };
        let mask = match &mut self.reactive_mask {
            Some(mask) => mask,
            None => self.reactive_mask.insert(ReactiveMask::new(&commands.gpu(), view.targets)?),
        };
        mask.mark(commands, view, moment);
        Ok(())
    }

    /// Blends the frame with those before it. With no `accumulation`, the frame stands alone and nothing is recorded.
    pub fn resolve_taa(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        accumulation: Option<Accumulation>,
    ) -> Result<()> {
        self.is_accumulated = accumulation.is_some();
        self.pre_exposure = view.pre_exposure;
        match accumulation {
            None => Ok(()),
            Some(Accumulation::Still(earlier_samples)) => {
                let weight = 1.0 / (earlier_samples + 1) as f32;
                self.taa.accumulate(commands, view, &self.color_source_set, weight)
            }
            Some(Accumulation::Moving(weight)) => {
                let mask = self.reactive_mask.as_ref().filter(|mask| mask.is_begun);
                self.taa.resolve(commands, view, mask, weight)?;
                if let Some(mask) = &mut self.reactive_mask {
                    mask.is_begun = false;
                }
                Ok(())
            }
        }
    }

    /// Leaves the picture in [`Self::display`]. `bloom` overrides the scene's amount, and a cutout keeps its alpha.
    pub fn bloom_and_tone_map(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        bloom: Option<f64>,
        is_cutout: bool,
    ) -> Result<()> {
        let radiance = self.radiance(view.targets);
        commands.barrier(
            "post.radiance-to-sample",
            "The bloom and the tone map sample the finished radiance.",
            [radiance.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
        let blended = self.taa.newest().filter(|_| self.is_accumulated);
        let source = blended.map_or(&self.color_source_set, |blended| &blended.source_set);
        // A diagnostic view ignores the scene's exposure.
        let exposure = view.diagnostic.map_or(self.picture.exposure.exp2() as f32, |view| view.palette.exposure());
        let remaining_exposure = exposure / view.pre_exposure;
        self.bloom.draw(commands, source, remaining_exposure);
        let push = ToneMapPush { exposure: remaining_exposure, bloom: bloom.unwrap_or(self.picture.bloom) as f32 };
        let mapping = Mapping::new(self.picture.tone_map, view.diagnostic.map(|view| view.palette));
        self.tone_mapper.draw(commands, source, mapping, &push, is_cutout)
    }

    /// The last frame's linear picture, which is its radiance times [`Self::pre_exposure`].
    pub fn radiance<'a>(&'a self, targets: &'a Targets) -> &'a Target {
        let blended = self.taa.newest().filter(|_| self.is_accumulated);
        blended.map_or(&targets.color, |blended| &blended.image)
    }

    pub fn pre_exposure(&self) -> f32 {
        self.pre_exposure
    }

    /// The last frame's displayed picture, encoded as sRGB.
    pub fn display(&self) -> &Target {
        self.tone_mapper.display()
    }
}
