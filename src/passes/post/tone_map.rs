//! The last pass of a picture.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::bloom::Bloom;
use crate::gpu::blocks::ToneMapPush;
use crate::gpu::{
    Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Sampler, Target, Variants,
    shaders,
};
use crate::passes::{DiagnosticView, Palette};
use crate::scene::{Picture, ToneMap};

/// `MAPPING` in the shader.
enum Mapping {
    Aces,
    Agx,
    Colors,
    Directions,
    Heat,
    Magnitudes,
}

pub struct ToneMapper {
    pub display: Target,
    set: DescriptorSet,
    pipelines: Variants,
}

impl ToneMapper {
    pub fn new(device: &Rc<Device>, bloom: &Bloom, size: UVec2) -> Result<Self> {
        let (display, set) = display(device, bloom, size)?;
        Ok(Self { display, set, pipelines: Variants::new(device, &shaders::POST_TONE_MAP_COMP) })
    }

    pub fn resize(&mut self, device: &Rc<Device>, bloom: &Bloom, size: UVec2) -> Result<()> {
        (self.display, self.set) = display(device, bloom, size)?;
        Ok(())
    }

    pub fn map(
        &mut self,
        commands: &mut Commands,
        source: &DescriptorSet,
        picture: &Picture,
        view: Option<DiagnosticView>,
        is_cutout: bool,
    ) -> Result<()> {
        let exposure = picture.exposure.exp2() as f32;
        let (mapping, exposure) = match (view.map(|view| view.palette), picture.tone_map) {
            (None, ToneMap::Aces) => (Mapping::Aces, exposure),
            (None, ToneMap::Agx) => (Mapping::Agx, exposure),
            (Some(Palette::Colors), _) => (Mapping::Colors, 1.0),
            (Some(Palette::Directions), _) => (Mapping::Directions, 1.0),
            (Some(Palette::Heat(most)), _) => (Mapping::Heat, 1.0 / most),
            (Some(Palette::Channels(most)), _) => (Mapping::Magnitudes, 1.0 / most),
        };
        commands.barrier(
            "post.reuse-display",
            "The tone map overwrites the displayed picture, which the frame before may still be using.",
            [self.display.overwritten_in_compute()],
        );
        let (pipeline, push) = (
            self.pipelines.get(&Constants::default().with("MAPPING", mapping as u32).with("IS_CUTOUT", is_cutout))?,
            ToneMapPush { exposure, bloom: picture.bloom as f32 },
        );
        commands.dispatch("post.tone-map", pipeline, &[source, &self.set], &push, self.display.extent());
        Ok(())
    }
}

fn display(device: &Rc<Device>, bloom: &Bloom, size: UVec2) -> Result<(Target, DescriptorSet)> {
    let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC;
    let image = Image::new(device, "display", size, Format::R8G8B8A8_UNORM, usage)?;
    let images = [
        ("bloom", Descriptor::Sampled(bloom.result(), Sampler::Linear)),
        ("display", Descriptor::Storage(image.whole())),
    ];
    let set = DescriptorSet::new(device, &shaders::POST_TONE_MAP_COMP, 1, &images)?;
    Ok((Target::new(image), set))
}
