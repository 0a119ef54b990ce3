//! The images and the tile lists that pass between the steps, and each step's set 1. They are made anew on a resize.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use glam::{UVec2, UVec3};

use super::blurred_scene::BlurredScene;
use super::features::PbrFeatures;
use crate::gpu::blocks::TileLists;
use crate::gpu::{
    Buffer, BufferUsage, DEPTH_FORMAT, Descriptor, DescriptorSet, Device, Format, Frames, Image, ImageUsage, Memory,
    Sampler, Slice, Target, shaders,
};
use crate::passes::Targets;
use crate::world::World;

/// An instance's row plus one, and a triangle.
pub(super) const VISIBILITY_FORMAT: Format = Format::R32G32_UINT;

/// The counts of workgroups of one indirect dispatch, padded to 16 bytes.
type DispatchSize = [u32; 4];

pub(super) struct Screen {
    pub visibility: Image,
    /// Clouds may read this before the classification does.
    pub z_buffer: Rc<Target>,
    /// `glsl/opaque/gbuffer.glsl` describes these two.
    pub gbuffer: [Image; 2],
    /// `None` in a scene with no frosted material.
    pub blurred_scene: Option<BlurredScene>,
    pub lists: TileLists,
    /// The size of a dispatch for each list.
    pub dispatches: Buffer,
    /// What those are reset to.
    pub empty_dispatches: Buffer,
    pub tiles: Buffer,
    pub classify_set: DescriptorSet,
    pub material_set: DescriptorSet,
    pub lighting_set: DescriptorSet,
    pub haze_set: DescriptorSet,
}

impl Screen {
    pub fn new(frames: &mut Frames, targets: &Targets, world: &World, brdf_lut: &Image) -> Result<Self> {
        let device = frames.device.clone();
        let size = targets.color.extent();
        let image = |name, format, usage| Image::new(&device, name, size, format, usage | ImageUsage::SAMPLED);
        let drawn_and_stored = ImageUsage::COLOR_ATTACHMENT | ImageUsage::STORAGE;
        let visibility = image("opaque.visibility", VISIBILITY_FORMAT, drawn_and_stored)?;
        let z_buffer = image("opaque.z-buffer", DEPTH_FORMAT, ImageUsage::DEPTH_STENCIL_ATTACHMENT)?;
        let features = PbrFeatures::of(&world.loaded.scene);
        let material_layers = if features.has_extra_lobes { 2 } else { 1 };
        let material = material_image(&device, "opaque.gbuffer-material", size.extend(material_layers))?;
        let normals = image("opaque.gbuffer-normals", Format::R32G32_UINT, ImageUsage::STORAGE)?;
        let blurred_scene = features.has_frost.then(|| BlurredScene::new(&device, targets, &visibility)).transpose()?;
        let blurred_view = blurred_scene.as_ref().map(|blurred| blurred.image.whole());

        let list_count = world.layout.groups.len() + 1;
        let lists = tile_lists(size, list_count);
        let empty: Vec<DispatchSize> = vec![[0, lists.blocks, lists.blocks, 0]; list_count];
        let empty_dispatches = frames.constant("opaque.empty-dispatches", &empty, BufferUsage::TRANSFER_SRC)?;
        let usage = BufferUsage::STORAGE_BUFFER | BufferUsage::INDIRECT_BUFFER | BufferUsage::TRANSFER_DST;
        let dispatches = Buffer::new(&device, "opaque.dispatches", empty_dispatches.bytes(), usage, Memory::Device)?;
        let tile_bytes = list_count * lists.capacity as usize * size_of::<u32>();
        let tiles = Buffer::new(&device, "opaque.tiles", tile_bytes, BufferUsage::STORAGE_BUFFER, Memory::Device)?;

        let classify = [
            ("visibility", stored(&visibility)),
            ("z_buffer", fetched(&z_buffer)),
            ("depth", stored(&targets.depth)),
            ("dispatches", Descriptor::Buffer(dispatches.whole())),
            ("tiles", Descriptor::Buffer(tiles.whole())),
        ];
        let materials = [
            ("visibility", fetched(&visibility)),
            ("tiles", Descriptor::Buffer(tiles.whole())),
            ("gbuffer_material", stored(&material)),
            ("gbuffer_normals", stored(&normals)),
            ("color", stored(&targets.color)),
            ("blurred_scene", Descriptor::sampled_or(blurred_view, Sampler::Mipped, brdf_lut.whole())),
        ];
        let lighting = [
            ("visibility", fetched(&visibility)),
            ("z_buffer", fetched(&z_buffer)),
            ("tiles", Descriptor::Buffer(tiles.whole())),
            ("gbuffer_material", fetched(&material)),
            ("gbuffer_normals", fetched(&normals)),
            ("brdf_lut", Descriptor::Sampled(brdf_lut.whole(), Sampler::Linear)),
            ("color", stored(&targets.color)),
        ];
        let haze = [("depth", fetched(&targets.depth)), ("color", stored(&targets.color))];
        Ok(Self {
            classify_set: DescriptorSet::new(&device, &shaders::OPAQUE_CLASSIFY_COMP, 1, &classify)?,
            material_set: DescriptorSet::new(&device, &shaders::MATERIALS_LIT_COMP, 1, &materials)?,
            lighting_set: DescriptorSet::new(&device, &shaders::OPAQUE_LIGHTING_COMP, 1, &lighting)?,
            haze_set: DescriptorSet::new(&device, &shaders::OPAQUE_HAZE_COMP, 1, &haze)?,
            visibility,
            z_buffer: Rc::new(Target::new(z_buffer)),
            gbuffer: [material, normals],
            blurred_scene,
            lists,
            dispatches,
            empty_dispatches,
            tiles,
        })
    }

    /// The side of a tile, in pixels.
    pub fn tile_side(&self) -> u32 {
        8 * self.lists.blocks
    }

    /// The rectangle of tiles that covers one of pixels.
    pub fn tiles_over(&self, pixels: &Range<UVec2>) -> Range<UVec2> {
        let side = self.tile_side();
        pixels.start / side..pixels.end.map(|end| end.div_ceil(side))
    }

    /// The size of the dispatch over every tile that shows an opaque surface.
    pub fn dispatch_of_all(&self) -> Slice {
        self.dispatches.slice::<DispatchSize>(0..1)
    }

    /// The size of the dispatch over the tiles that show one material group.
    pub fn dispatch_of(&self, group: usize) -> Slice {
        self.dispatches.slice::<DispatchSize>(group + 1..group + 2)
    }
}

/// Tiles grow from 8 x 8 pixels until a list fits one axis of a dispatch, and all the lists fit in 32 MB.
fn tile_lists(size: UVec2, list_count: usize) -> TileLists {
    let max_capacity = ((8 << 20) / list_count as u32).min(65_535);
    let with_blocks =
        |blocks: u32| TileLists { capacity: size.map(|side| side.div_ceil(8 * blocks)).element_product(), blocks };
    (1..).map(with_blocks).find(|lists| lists.capacity <= max_capacity).expect("one tile can cover the picture")
}

/// An image for `gbuffer_material`, with `extent.z` layers.
pub(super) fn material_image(device: &Rc<Device>, name: &str, extent: UVec3) -> Result<Image> {
    Image::array(device, name, extent, 1, Format::R32G32B32A32_UINT, ImageUsage::STORAGE | ImageUsage::SAMPLED)
}

pub(super) fn fetched(image: &Image) -> Descriptor<'_> {
    Descriptor::Sampled(image.whole(), Sampler::Nearest)
}

pub(super) fn stored(image: &Image) -> Descriptor<'_> {
    Descriptor::Storage(image.whole())
}
