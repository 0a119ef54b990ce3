//! The two tiling images that lava is made from, which `glsl/lava/field.comp` bakes.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::bake::bake;
use crate::gpu::blocks::LavaFieldPush;
use crate::gpu::{
    Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Pipeline, Sampler, shaders,
};
use crate::scene::{Lava, Quality};
use crate::world::uniform_block;

const MIP_LEVELS: u32 = 8;

/// The pipelines that bake each of the two fields.
pub(super) struct FieldPipelines {
    land: Pipeline,
    crust: Pipeline,
}

impl FieldPipelines {
    pub fn new(device: &Rc<Device>) -> Result<Self> {
        let shader = &shaders::LAVA_FIELD_COMP;
        Ok(Self {
            land: Pipeline::specialized(device, shader, &Constants::default().with("IS_CRUST", false))?,
            crust: Pipeline::specialized(device, shader, &Constants::default().with("IS_CRUST", true))?,
        })
    }
}

/// The fields of one object.
pub(super) struct Fields {
    /// The banks and the rivers, which stay in place.
    land: Field,
    /// The plates and the cracks, which the flow carries along.
    crust: Field,
    /// What the images were last baked from.
    baked_from: Option<LavaFieldPush>,
}

struct Field {
    image: Image,
    /// Each mip level has a set through which it is stored.
    level_sets: Vec<DescriptorSet>,
}

impl Fields {
    /// Makes the images, which hold nothing until `bake_if_stale` is called.
    pub fn new(device: &Rc<Device>, pipelines: &FieldPipelines, quality: Quality) -> Result<Self> {
        let side = quality.pick([512, 1024, 1024, 2048]);
        Ok(Self {
            land: Field::new(device, "lava.land", side, &pipelines.land)?,
            crust: Field::new(device, "lava.crust", side / 2, &pipelines.crust)?,
            baked_from: None,
        })
    }

    /// Bakes both images, unless they already suit `lava`. The barriers of a bake wait for earlier frames' reads.
    pub fn bake_if_stale(&mut self, commands: &mut Commands, pipelines: &FieldPipelines, lava: &Lava) {
        let push = uniform_block!(LavaFieldPush from lava { seed, molten });
        if self.baked_from != Some(push) {
            self.land.bake(commands, &pipelines.land, &push);
            self.crust.bake(commands, &pipelines.crust, &push);
            self.baked_from = Some(push);
        }
    }

    pub fn descriptors(&self) -> [(&'static str, Descriptor<'_>); 2] {
        [
            ("land_map", Descriptor::Sampled(self.land.image.whole(), Sampler::Mipped)),
            ("crust_map", Descriptor::Sampled(self.crust.image.whole(), Sampler::Mipped)),
        ]
    }
}

impl Field {
    fn new(device: &Rc<Device>, name: &str, side: u32, pipeline: &Pipeline) -> Result<Self> {
        let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE;
        let image = Image::with_mips(device, name, UVec2::splat(side), MIP_LEVELS, Format::R16G16B16A16_SFLOAT, usage)?;
        let mut level_sets = Vec::new();
        for level in 0..image.mips() {
            level_sets.push(pipeline.set(1, &[("baked", Descriptor::Storage(image.mip(level)))])?);
        }
        Ok(Self { image, level_sets })
    }

    /// Each level is computed by itself, without the detail that it cannot hold.
    fn bake(&self, commands: &mut Commands, pipeline: &Pipeline, push: &LavaFieldPush) {
        for (level, set) in self.level_sets.iter().enumerate() {
            let mip = self.image.mip(level);
            bake(commands, "lava.field", pipeline, &[set], push, mip, mip.extent);
        }
    }
}
