//! The images and lists between the passes, which `glsl/surface/packing.glsl` describes, and each pass's set 1.

use anyhow::Result;
use glam::UVec2;

use crate::gpu::blocks::TileLists;
use crate::gpu::{
    Buffer, BufferUsage, DEPTH_FORMAT, Descriptor, DescriptorSet, Format, Frames, Image, ImageUsage, Memory, Sampler,
    Target, shaders,
};
use crate::passes::Targets;

pub const FORMATS: [Format; 2] = [Format::R32G32B32A32_SFLOAT, Format::R32G32B32A32_UINT];

pub struct Screen {
    pub places: Target,
    pub facts: Target,
    pub z_buffer: Target,
    pub finishes: Target,
    pub lists: TileLists,
    /// A dispatch for each list, and what they are all reset to.
    pub dispatches: Buffer,
    pub empty: Buffer,
    pub tiles: Buffer,
    pub geometry_set: DescriptorSet,
    pub classify_set: DescriptorSet,
    pub material_set: DescriptorSet,
    pub light_set: DescriptorSet,
    pub haze_set: DescriptorSet,
}

impl Screen {
    pub fn new(
        frames: &mut Frames,
        Targets { color, depth, .. }: &Targets,
        objects: usize,
        reflectance: &Image,
    ) -> Result<Self> {
        // Tiles grow until a list fits one axis of a dispatch, and all of them fit in 32 MB.
        let (device, size, most) = (frames.device.clone(), color.extent(), (8 << 20) / (objects as u32 + 1));
        let with =
            |blocks: u32| TileLists { capacity: size.map(|side| side.div_ceil(8 * blocks)).element_product(), blocks };
        let lists =
            (1..).map(with).find(|lists| lists.capacity <= most.min(65_535)).expect("one tile can cover it all");

        let image = |name, format, usage| Image::new(&device, name, size, format, usage).map(Target::new);
        let drawn = ImageUsage::COLOR_ATTACHMENT | ImageUsage::SAMPLED;
        let (places, facts) = (image("surface.places", FORMATS[0], drawn)?, image("surface.facts", FORMATS[1], drawn)?);
        let finishes = image("surface.finishes", FORMATS[1], ImageUsage::STORAGE | ImageUsage::SAMPLED)?;
        let none = vec![[0, lists.blocks, lists.blocks, 0]; objects + 1];
        let empty = frames.constant("surface.no-tiles", &none, BufferUsage::TRANSFER_SRC)?;
        let buffer =
            |name, bytes, usage| Buffer::new(&device, name, bytes, usage | BufferUsage::STORAGE_BUFFER, Memory::Device);
        let dispatches =
            buffer("surface.dispatches", empty.bytes(), BufferUsage::INDIRECT_BUFFER | BufferUsage::TRANSFER_DST)?;
        let tiles =
            buffer("surface.tiles", none.len() * lists.capacity as usize * size_of::<u32>(), BufferUsage::empty())?;

        let set = |shader, descriptors: &[_]| DescriptorSet::new(&device, shader, 1, descriptors);
        let known = || [fetched("places", &places), fetched("facts", &facts)].into_iter();
        let listed = || ("tiles", Descriptor::Buffer(tiles.whole()));
        let classified = [stored("depth", depth), ("dispatches", Descriptor::Buffer(dispatches.whole())), listed()];
        let finished = [listed(), stored("finishes", &finishes), stored("color", color)];
        let table = ("reflectance", Descriptor::Sampled(reflectance.whole(), Sampler::Linear));
        let lit = [listed(), fetched("finishes", &finishes), table, stored("color", color)];
        Ok(Self {
            geometry_set: set(&shaders::SURFACE_GEOMETRY_FRAG, &[fetched("depth", depth)])?,
            classify_set: set(&shaders::SURFACE_CLASSIFY_COMP, &known().chain(classified).collect::<Vec<_>>())?,
            material_set: set(&shaders::MATERIALS_LIT_COMP, &known().chain(finished).collect::<Vec<_>>())?,
            light_set: set(&shaders::SURFACE_LIGHT_COMP, &known().chain(lit).collect::<Vec<_>>())?,
            haze_set: set(&shaders::SURFACE_HAZE_COMP, &[fetched("depth", depth), stored("color", color)])?,
            z_buffer: image("surface.z-buffer", DEPTH_FORMAT, ImageUsage::DEPTH_STENCIL_ATTACHMENT)?,
            places,
            facts,
            finishes,
            lists,
            dispatches,
            empty,
            tiles,
        })
    }

    /// In pixels.
    pub fn tile_size(&self) -> UVec2 {
        UVec2::splat(8 * self.lists.blocks)
    }
}

fn fetched<'a>(name: &'static str, image: &'a Image) -> (&'static str, Descriptor<'a>) {
    (name, Descriptor::Sampled(image.whole(), Sampler::Nearest))
}

fn stored<'a>(name: &'static str, image: &'a Image) -> (&'static str, Descriptor<'a>) {
    (name, Descriptor::Storage(image.whole()))
}
