//! The last pass of a picture. It mixes in the bloom, and maps radiance to the display's colours.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::blocks::ToneMapPush;
use crate::gpu::{
    Access, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, ImageView, Layout,
    Sampler, Stage, Target, Variants, shaders,
};
use crate::passes::Palette;
use crate::scene::ToneMap;

/// The values of the shader's constant `MAPPING`: a tone curve, or the palette of a diagnostic view.
pub(super) enum Mapping {
    Aces,
    Agx,
    Neutral,
    Colors,
    Directions,
    Heat,
    Magnitudes,
}

impl Mapping {
    pub fn new(tone_map: ToneMap, palette: Option<Palette>) -> Self {
        match palette {
            None => match tone_map {
                ToneMap::Aces => Self::Aces,
                ToneMap::Agx => Self::Agx,
                ToneMap::Neutral => Self::Neutral,
            },
            Some(Palette::Colors) => Self::Colors,
            Some(Palette::Directions) => Self::Directions,
            Some(Palette::Heat(_)) => Self::Heat,
            Some(Palette::Channels(_)) => Self::Magnitudes,
        }
    }
}

pub(super) struct ToneMapper {
    pipelines: Variants,
    output: Output,
}

struct Output {
    /// The image remembers its last use, which may be this pass's store, the window's read or a readback's copy.
    display: Target,
    set: DescriptorSet,
}

impl ToneMapper {
    pub fn new(device: &Rc<Device>, bloom: &ImageView, size: UVec2) -> Result<Self> {
        let pipelines = Variants::new(device, &shaders::POST_TONE_MAP_COMP);
        Ok(Self { pipelines, output: Output::new(device, bloom, size)? })
    }

    pub fn resize(&mut self, device: &Rc<Device>, bloom: &ImageView, size: UVec2) -> Result<()> {
        self.output = Output::new(device, bloom, size)?;
        Ok(())
    }

    pub fn display(&self) -> &Target {
        &self.output.display
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        source: &DescriptorSet,
        mapping: Mapping,
        push: &ToneMapPush,
        is_cutout: bool,
    ) -> Result<()> {
        let Output { display, set } = &self.output;
        commands.barrier(
            "post.reuse-display",
            "The tone map overwrites the displayed picture, which the frame before may still be using.",
            [display.discard_for(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL)],
        );
        let constants = Constants::default().with("MAPPING", mapping as u32).with("IS_CUTOUT", is_cutout);
        let pipeline = self.pipelines.get(&constants)?;
        commands.dispatch("post.tone-map", pipeline, &[source, set], push, display.extent());
        Ok(())
    }
}

impl Output {
    fn new(device: &Rc<Device>, bloom: &ImageView, size: UVec2) -> Result<Self> {
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC;
        let display = Image::new(device, "display", size, Format::R8G8B8A8_UNORM, usage)?;
        let descriptors =
            [("bloom", Descriptor::Sampled(bloom, Sampler::Linear)), ("display", Descriptor::Storage(display.whole()))];
        let set = DescriptorSet::new(device, &shaders::POST_TONE_MAP_COMP, 1, &descriptors)?;
        Ok(Self { display: Target::new(display), set })
    }
}
