//! The sunlight that a jelly takes from the floor, and lays down elsewhere.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::bake::bake;
use crate::gpu::blocks::{FieldPush, JellyPush};
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Pipeline,
    STORAGE_READ_WRITE, Sampler, Stage, Target, shaders,
};
use crate::passes::RenderView;

/// As in `glsl/jelly/shell.glsl`.
const FIELD: u32 = 128;
const PHOTONS: u32 = 2;
const QUANTA: u32 = 4096;

pub struct Caustics {
    pub field: Image,
    sums: Target,
    photons: (Pipeline, DescriptorSet),
    blur: (Pipeline, DescriptorSet),
}

impl Caustics {
    pub fn new(device: &Rc<Device>) -> Result<Self> {
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED;
        let field = Image::new(device, "jelly.field", UVec2::splat(FIELD), Format::R16G16B16A16_SFLOAT, usage)?;
        let sums = Image::new(
            device,
            "jelly.sums",
            UVec2::new(4, 1) * FIELD,
            Format::R32_UINT,
            usage | ImageUsage::TRANSFER_DST,
        )?;
        let photons = Pipeline::compute(device, &shaders::JELLY_PHOTONS_COMP)?;
        let photon_set = photons.set(1, &[("sums", Descriptor::Storage(sums.whole()))])?;
        let blur = Pipeline::compute(device, &shaders::JELLY_FIELD_COMP)?;
        let images = [
            ("sums", Descriptor::Sampled(sums.whole(), Sampler::Nearest)),
            ("baked", Descriptor::Storage(field.whole())),
        ];
        let blur_set = blur.set(1, &images)?;
        Ok(Self { field, sums: Target::new(sums), photons: (photons, photon_set), blur: (blur, blur_set) })
    }

    /// With no `shell`, there is no sun, and the field is left dark.
    pub fn renew(&self, commands: &mut Commands, shot: &RenderView, shell: Option<&DescriptorSet>, push: &JellyPush) {
        commands.barrier(
            "jelly.before-clear",
            "The clear needs its own layout, and must wait for the blur that last read the sums.",
            [self.sums.discard_for(Stage::CLEAR, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL)],
        );
        commands.clear_image("jelly.clear", self.sums.whole());
        if let Some(shell) = shell {
            commands.barrier(
                "jelly.clear-to-photons",
                "Photons add to the zeros that the clear wrote.",
                [self.sums.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL)],
            );
            let (pipeline, set) = &self.photons;
            commands.dispatch(
                "jelly.photons",
                pipeline,
                &[shot.frame_set, set, shell],
                push,
                UVec2::splat(FIELD * PHOTONS),
            );
        }
        commands.barrier(
            "jelly.photons-to-blur",
            "The blur samples the finished sums.",
            [self.sums.sampled_in_compute()],
        );
        let ((pipeline, set), push) = (&self.blur, FieldPush { full_sun: (QUANTA * PHOTONS * PHOTONS) as f32 });
        bake(commands, "jelly.blur", pipeline, &[set], &push, self.field.whole(), self.field.extent());
    }
}
