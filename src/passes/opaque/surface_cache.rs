//! Fills the surface cache, from which rays take the materials that they hit. `glsl/world/surface_cache.glsl` says why.
//!
//! The host lays out an image like the visibility buffer, in which each texel names a point of a triangle. The material
//! pipelines that shade the screen run over that, and a last pass packs what they made.

use std::ops::Range;

use anyhow::Result;
use glam::UVec2;

use super::screen::{fetched, material_image, stored};
use super::shading::{GroupShading, Shading};
use crate::gpu::bake::upload;
use crate::gpu::blocks::{MaterialPush, TileLists};
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Descriptor, DescriptorSet, Format, Image, ImageUsage, Layout, Pipeline,
    STORAGE_READ_WRITE, Stage, Workload, shaders,
};
use crate::passes::Targets;
use crate::world::{CACHE_TILE_TEXELS, FIRST_CACHE_SLOT, World};

/// An estimate of the work of a material for one texel.
const STEPS_PER_TEXEL: u64 = 128;

pub(super) struct SurfaceCacheFiller {
    /// These stand in for the G-buffer and the colour target.
    material: Image,
    normals: Image,
    color: Image,
    /// The tiles of each material group that rays can find.
    groups: Vec<GroupTiles>,
    material_set: DescriptorSet,
    pack: Pipeline,
    pack_set: DescriptorSet,
}

struct GroupTiles {
    group: usize,
    tiles: Range<u32>,
}

impl SurfaceCacheFiller {
    /// `None` if rays find no opaque object.
    pub fn new(commands: &mut Commands, world: &World, shading: &Shading) -> Result<Option<Self>> {
        let Some(cache) = world.surface_cache() else { return Ok(None) };
        let device = commands.gpu();
        let tile_counts = world.layout.cache_tiles();
        let image =
            |name, format, usage| Image::new(&device, name, 8 * tile_counts, format, usage | ImageUsage::SAMPLED);
        let points = image("light.cache-points", Format::R32G32B32A32_UINT, ImageUsage::TRANSFER_DST)?;
        let material = material_image(&device, "light.cache-material", (8 * tile_counts).extend(1))?;
        let normals = image("light.cache-normals", Format::R32G32_UINT, ImageUsage::STORAGE)?;
        let color = image("light.cache-emission", Targets::COLOR_FORMAT, ImageUsage::STORAGE)?;

        let (texels, groups) = lay_out_points(world, tile_counts);
        upload(commands, "light.upload-cache-points", &texels, points.whole())?;
        let tiles: Vec<u32> = (0..tile_counts.element_product())
            .map(|tile| (tile % tile_counts.x) | ((tile / tile_counts.x) << 16))
            .collect();
        let tiles: Buffer = commands.frames.constant("light.cache-tiles", &tiles, BufferUsage::STORAGE_BUFFER)?;

        let descriptors = [
            ("visibility", fetched(&points)),
            ("tiles", Descriptor::Buffer(tiles.whole())),
            ("gbuffer_material", stored(&material)),
            ("gbuffer_normals", stored(&normals)),
            ("color", stored(&color)),
            ("blurred_scene", Descriptor::Placeholder(shading.brdf_lut.whole())),
        ];
        let material_set = DescriptorSet::new(&device, &shaders::MATERIALS_LIT_COMP, 1, &descriptors)?;
        let pack = Pipeline::compute(&device, &shaders::OPAQUE_PACK_CACHE_COMP)?;
        let descriptors = [
            ("gbuffer_material", fetched(&material)),
            ("color", fetched(&color)),
            ("visibility", fetched(&points)),
            ("surface_cache", Descriptor::Buffer(cache.whole())),
        ];
        let pack_set = pack.set(1, &descriptors)?;
        Ok(Some(Self { material, normals, color, groups, material_set, pack, pack_set }))
    }

    /// Leaves the cache ready to be fetched in compute. The frame's uniforms and its object table must be for time 0,
    /// as seen from the anchor.
    pub fn fill(&self, commands: &mut Commands, frame_set: &DescriptorSet, world: &World, shading: &Shading) {
        let slot = commands.frames.slot();
        let images = [&self.material, &self.normals, &self.color];
        for (order, GroupTiles { group, tiles }) in self.groups.iter().enumerate() {
            // A blended material's shader can also load the colour, though here it does not use that.
            let color_access =
                if world.layout.groups[*group].is_blended { STORAGE_READ_WRITE } else { Access::SHADER_STORAGE_WRITE };
            let accesses = [Access::SHADER_STORAGE_WRITE, Access::SHADER_STORAGE_WRITE, color_access];
            let (last_access, last_layout) = match order {
                0 => (Access::NONE, Layout::UNDEFINED),
                _ => (Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
            };
            commands.barrier(
                "light.before-cache-material",
                "The first material overwrites what the last packing read. The others store to texels of their own, \
                 but the layer and the audit track whole images.",
                images.iter().zip(accesses).map(|(image, access)| {
                    image
                        .barrier()
                        .src(Stage::COMPUTE_SHADER, last_access)
                        .dst(Stage::COMPUTE_SHADER, access)
                        .layout(last_layout, Layout::GENERAL)
                }),
            );
            let push = MaterialPush {
                lists: TileLists { capacity: 0, blocks: 1 },
                group: *group as u32,
                first_tile: tiles.start,
                eye_height: world.anchor().y as f32,
                view: 0,
            };
            let GroupShading { pipeline, sets } = shading.group(*group);
            let sets = [frame_set, &self.material_set, world.table_set(FIRST_CACHE_SLOT + slot), &sets[slot]];
            let workload = Workload { invocations: UVec2::new(8 * tiles.len() as u32, 8), steps_each: STEPS_PER_TEXEL };
            commands.dispatch("light.cache-materials", pipeline, &sets, &push, workload);
        }

        let cache = world.surface_cache().expect("the filler was made for it");
        let to_sampled = images.map(|image| {
            image
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)
        });
        let overwritten = cache
            .barrier()
            .src(Stage::COMPUTE_SHADER, Access::NONE)
            .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE);
        commands.barrier(
            "light.cache-materials-to-pack",
            "The packing fetches what the materials stored, and overwrites the cache that an earlier frame may be \
             reading.",
            to_sampled.into_iter().chain([overwritten]),
        );
        commands.dispatch("light.pack-cache", &self.pack, &[frame_set, &self.pack_set], &(), self.color.extent());
        commands.barrier(
            "light.cache-to-rays",
            "The next frame's rays fetch the cache that was just stored.",
            [cache
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)],
        );
    }
}

/// Makes the rows of the image of points, whose texels `is_cache_texel` in `glsl/opaque/surface_point.glsl` describes.
/// The cache's own order runs through one 8 x 8 tile after another.
fn lay_out_points(world: &World, tile_counts: UVec2) -> (Vec<[u32; 4]>, Vec<GroupTiles>) {
    let width = 8 * tile_counts.x;
    let mut texels = vec![[0; 4]; (CACHE_TILE_TEXELS * tile_counts.element_product()) as usize];
    let mut groups: Vec<GroupTiles> = Vec::new();
    for &object in &world.layout.table_order {
        let layout = &world.layout.objects[object];
        let (Some(place), Some(group)) = (layout.cache, layout.group) else { continue };
        let arena_triangles = &world.bvh(object).arena_triangles;
        for texel in place.texels() {
            let point = place.point(texel);
            let weights = (65_535.0 * point.weights).round().as_uvec2();
            let tile = texel / CACHE_TILE_TEXELS;
            let pixel =
                8 * UVec2::new(tile % tile_counts.x, tile / tile_counts.x) + UVec2::new(texel % 8, texel / 8 % 8);
            texels[(pixel.y * width + pixel.x) as usize] = [
                layout.instances.start + 1,
                arena_triangles[(point.triangle as usize).min(arena_triangles.len() - 1)],
                point.width.to_bits(),
                weights.x | weights.y << 16,
            ];
        }

        let end_tile = place.texels().end.div_ceil(CACHE_TILE_TEXELS);
        match groups.last_mut().filter(|last| last.group == group) {
            Some(last) => last.tiles.end = end_tile,
            None => groups.push(GroupTiles { group, tiles: place.first_texel / CACHE_TILE_TEXELS..end_tile }),
        }
    }
    (texels, groups)
}
