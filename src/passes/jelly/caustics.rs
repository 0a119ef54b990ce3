//! The caustic map: the sunlight that a jelly takes from the floor, and lays down elsewhere on it.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::bake::bake;
use crate::gpu::blocks::{CausticBlurPush, JellyPush};
use crate::gpu::{
    Access, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Pipeline,
    STORAGE_READ_WRITE, Sampler, Stage, shaders,
};
use crate::passes::RenderView;

// `glsl/jelly/photons.comp` has the same three numbers.
const MAP_SIDE: u32 = 128;
const PHOTONS_PER_TEXEL_SIDE: u32 = 2;
/// Photons are summed in fixed point, in which the power of one is this.
const PHOTON_POWER: u32 = 4096;

pub(super) struct Caustics {
    /// It holds the light that is added in RGB, and in alpha the share of the sun that is blocked.
    pub map: Image,
    /// Atomics need a format with one channel, so the map's four channels lie side by side in this.
    sums: Image,
    photon_pipeline: Pipeline,
    photon_set: DescriptorSet,
    blur_pipeline: Pipeline,
    blur_set: DescriptorSet,
}

impl Caustics {
    pub fn new(device: &Rc<Device>) -> Result<Self> {
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED;
        let map = Image::new(device, "jelly.caustic-map", UVec2::splat(MAP_SIDE), Format::R16G16B16A16_SFLOAT, usage)?;
        let sums_size = UVec2::new(4 * MAP_SIDE, MAP_SIDE);
        let sums = Image::new(device, "jelly.sums", sums_size, Format::R32_UINT, usage | ImageUsage::TRANSFER_DST)?;

        // A body that wobbles cannot be relied on to stay convex.
        let constants = Constants::default().with("CONVEX", false);
        let photon_pipeline = Pipeline::specialized(device, &shaders::JELLY_PHOTONS_COMP, &constants)?;
        let photon_set = photon_pipeline.set(1, &[("sums", Descriptor::Storage(sums.whole()))])?;
        let blur_pipeline = Pipeline::compute(device, &shaders::JELLY_BLUR_COMP)?;
        let blur_images = [
            ("sums", Descriptor::Sampled(sums.whole(), Sampler::Nearest)),
            ("baked", Descriptor::Storage(map.whole())),
        ];
        let blur_set = blur_pipeline.set(1, &blur_images)?;
        Ok(Self { map, sums, photon_pipeline, photon_set, blur_pipeline, blur_set })
    }

    /// Traces photons through the surface in `surface_set`, and leaves the map ready to be sampled in compute.
    /// While the sun is down the caller gives no surface, and the map is left at zero.
    pub fn draw(
        &self,
        commands: &mut Commands,
        view: &RenderView,
        surface_set: Option<&DescriptorSet>,
        push: &JellyPush,
    ) {
        commands.barrier(
            "jelly.before-clear",
            "The clear needs its own layout, and must wait for the blur that last sampled the sums.",
            [self
                .sums
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::NONE)
                .dst(Stage::CLEAR, Access::TRANSFER_WRITE)
                .layout(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL)],
        );
        commands.clear_image("jelly.clear", self.sums.whole());

        let last_write = if let Some(surface_set) = surface_set {
            self.trace_photons(commands, view, surface_set, push);
            self.sums
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)
        } else {
            self.sums
                .barrier()
                .src(Stage::CLEAR, Access::TRANSFER_WRITE)
                .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)
        };
        commands.barrier(
            "jelly.sums-to-blur",
            "The blur samples the sums that the photons added to, or with no sun the zeros that the clear wrote.",
            [last_write.dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)],
        );
        let push = CausticBlurPush { full_sun: (PHOTON_POWER * PHOTONS_PER_TEXEL_SIDE.pow(2)) as f32 };
        bake(
            commands,
            "jelly.blur",
            &self.blur_pipeline,
            &[&self.blur_set],
            &push,
            self.map.whole(),
            self.map.extent(),
        );
    }

    fn trace_photons(&self, commands: &mut Commands, view: &RenderView, surface_set: &DescriptorSet, push: &JellyPush) {
        commands.barrier(
            "jelly.clear-to-photons",
            "Photons add to the zeros that the clear wrote.",
            [self
                .sums
                .barrier()
                .src(Stage::CLEAR, Access::TRANSFER_WRITE)
                .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE)
                .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::GENERAL)],
        );
        let sets = [view.frame_set, &self.photon_set, surface_set];
        let photons = UVec2::splat(MAP_SIDE * PHOTONS_PER_TEXEL_SIDE);
        commands.dispatch("jelly.photons", &self.photon_pipeline, &sets, push, photons);
    }
}
