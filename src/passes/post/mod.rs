//! From the scene's radiance to the displayed picture: anti-aliasing, bloom and the tone map.

mod bloom;
mod resolve;
mod tone_map;

use std::rc::Rc;

use anyhow::Result;
use bloom::Bloom;
pub use resolve::Accumulation;
use resolve::Resolve;
use tone_map::ToneMapper;

use super::{RenderView, Targets};
use crate::gpu::{Commands, Descriptor, DescriptorSet, Device, Sampler, Target, shaders};
use crate::scene::Picture;

pub struct Post {
    picture: Picture,
    /// Made when samples are first accumulated.
    resolve: Option<Resolve>,
    /// Whether the last frame's radiance is in the history, and not in the colour target.
    is_accumulated: bool,
    color_set: DescriptorSet,
    bloom: Bloom,
    tone_mapper: ToneMapper,
}

impl Post {
    pub fn new(device: &Rc<Device>, picture: &Picture, targets: &Targets) -> Result<Self> {
        let bloom = Bloom::new(device, targets.color.extent())?;
        Ok(Self {
            picture: picture.clone(),
            resolve: None,
            is_accumulated: false,
            color_set: source_set(device, &targets.color)?,
            tone_mapper: ToneMapper::new(device, &bloom, targets.color.extent())?,
            bloom,
        })
    }

    /// Takes edited settings.
    pub fn update(&mut self, picture: &Picture) {
        self.picture = picture.clone();
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.color_set = source_set(device, &targets.color)?;
        self.resolve.iter_mut().try_for_each(|resolve| resolve.resize(device, targets))?;
        self.bloom.resize(device, targets.color.extent())?;
        self.tone_mapper.resize(device, &self.bloom, targets.color.extent())
    }

    pub fn resolve_taa(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        accumulation: Option<Accumulation>,
    ) -> Result<()> {
        self.is_accumulated = accumulation.is_some();
        let Some(accumulation) = accumulation else { return Ok(()) };
        let resolve = match &mut self.resolve {
            Some(resolve) => resolve,
            empty => empty.insert(Resolve::new(&commands.gpu(), shot.targets)?),
        };
        resolve.blend(commands, shot, accumulation)
    }

    /// Leaves the picture in `display`. `bloom` is in place of the scene's, and a cutout keeps an alpha.
    pub fn bloom_and_tone_map(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        bloom: Option<f64>,
        is_cutout: bool,
    ) -> Result<()> {
        let history = self.resolve.as_ref().filter(|_| self.is_accumulated).map(Resolve::newest);
        let (radiance, source) = history.unwrap_or((&shot.targets.color, &self.color_set));
        commands.barrier(
            "post.radiance-to-sample",
            "The bloom and the tone map sample the finished radiance.",
            [radiance.sampled_in_compute()],
        );
        self.bloom.scatter(commands, source, self.picture.exposure.exp2() as f32);
        let picture = Picture { bloom: bloom.unwrap_or(self.picture.bloom), ..self.picture };
        self.tone_mapper.map(commands, source, &picture, shot.diagnostic, is_cutout)
    }

    /// The last frame's linear picture.
    pub fn radiance<'a>(&'a self, targets: &'a Targets) -> &'a Target {
        self.resolve.as_ref().filter(|_| self.is_accumulated).map_or(&targets.color, |resolve| resolve.newest().0)
    }

    /// The last frame's displayed picture, encoded as sRGB.
    pub fn display(&self) -> &Target {
        &self.tone_mapper.display
    }
}

/// Set 0 of the bloom and the tone map: the image that they read.
fn source_set(device: &Rc<Device>, image: &Target) -> Result<DescriptorSet> {
    DescriptorSet::new(
        device,
        &shaders::POST_BLOOM_DOWN_COMP,
        0,
        &[("source", Descriptor::Sampled(image.whole(), Sampler::Linear))],
    )
}
