//! One opaque object on the device: its triangles, its instances and its material.

use std::ops::Range;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{DAffine3, DMat3, DVec3, UVec2, Vec2};

use super::cover::Cover;
use super::maps::{MapImages, Source, slots};
use super::recipes::{Recipe, recipe};
use crate::assets::{LoadedScene, PlacedInstance};
use crate::geometry::{RenderMesh, RenderVertex, Sphere};
use crate::gpu::blocks::{DisplacePush, Dissolution, MossCover, SurfaceInstance, SurfaceObject, SurfaceVertex};
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Constants, Descriptor, DescriptorSet, Image, Memory, Pipeline,
    STORAGE_READ_WRITE, Sampler, Stage, shaders,
};
use crate::passes::twin::twin;
use crate::scene::{Material, Object, Time};

/// A mesh that is lifted is made finer, up to this many triangles over all its instances.
const LIFTED_TRIANGLES: usize = 12_000;
/// Up to this many instances are culled one by one, and more in runs.
const MAX_CULLED_RUNS: usize = 512;

/// Some of an object, and a sphere round that in the object's axes, from the middle of its box.
pub struct Part {
    pub triangles: Range<u32>,
    pub instances: Range<u32>,
    pub sphere: Sphere,
}

pub struct Thing {
    pub recipe: Recipe,
    /// `MOSS` in `glsl/surface/moss.glsl`.
    pub moss: u32,
    pub cover: Cover,
    pub is_one_sided: bool,
    pub vertices: Buffer,
    pub indices: Buffer,
    pub parts: Vec<Part>,
    /// In metres, the most that its material lifts it at its first size, and that moss does.
    lifts: [f64; 2],
    /// The cube root of its volume's scale at the start.
    pub first_size: f64,
    /// Sets 2 and 3.
    pub sets: [DescriptorSet; 2],
    _buffers: [Buffer; 3],
}

pub fn size_of_scale(linear: DMat3) -> f64 {
    linear.determinant().abs().cbrt()
}

impl Thing {
    pub fn new(commands: &mut Commands, loaded: &LoadedScene, index: usize, maps: &MapImages) -> Result<Self> {
        let (device, object, instances) = (commands.gpu(), &loaded.scene.objects[index], &loaded.instances[index]);
        let (mesh, first) = (&loaded.meshes[index].mesh, object.transform(Time::default()).matrix3);
        let scale = DVec3::from_array([0, 1, 2].map(|axis| first.col(axis).length()));
        let (to_model, moss) = (mesh.sphere.radius * scale, object.moss());
        let recipe = recipe(&object.material, mesh.sphere.centre * scale, to_model.max_element());

        let is_lifted = recipe.relief.is_some() || moss.is_some();
        let budget = if is_lifted { (LIFTED_TRIANGLES / instances.len()).max(1) } else { 0 };
        let hide = RenderMesh::new(mesh, &loaded.meshes[index].surface, budget);
        let place = |instance: &PlacedInstance| {
            DAffine3::from_translation(-loaded.bounds[index].centre) * instance.transform * mesh.placement()
        };
        let on_device = |instance: &PlacedInstance| SurfaceInstance {
            linear: place(instance).matrix3.as_mat3(),
            offset: place(instance).translation.as_vec3(),
            scale: size_of_scale(instance.transform.matrix3) as f32,
            tint: instance.tint.linear(),
            accent: instance.accent.into(),
            removal: instance.removal.map_or(f32::MAX, |time| time as f32),
        };
        let copies: Vec<_> = instances.iter().map(on_device).collect();
        let traits = traits(object, to_model, mesh.half_extent() * to_model);
        let buffers = [
            commands.frames.uniform("surface.object", &[traits])?,
            commands.frames.constant("surface.instances", &copies, BufferUsage::STORAGE_BUFFER)?,
            commands.frames.uniform("surface.controls", &recipe.controls)?,
        ];

        // Without moss its maps are never read, but their bindings must still name some image that is ready to be.
        let moss_maps = moss
            .as_ref()
            .map_or([&maps.reflectance; 2], |moss| maps.sets[&Source::new(&moss.textures, true)].each_ref());
        let of_object = [
            ("object", Descriptor::Buffer(buffers[0].whole())),
            ("instances", Descriptor::Buffer(buffers[1].whole())),
            ("moss_color", mipped(moss_maps[0])),
            ("moss_relief", mipped(moss_maps[1])),
        ];
        let mut of_material = vec![("material", Descriptor::Buffer(buffers[2].whole()))];
        match &object.material {
            Material::Soil(soil) => {
                let [color, relief] = &maps.sets[&Source::new(&soil.textures, false)];
                of_material.extend([("color_map", mipped(color)), ("relief_map", mipped(relief))]);
            }
            Material::Blocks(blocks) => {
                of_material
                    .push(("atlas", Descriptor::Sampled(maps.atlases[&blocks.atlas].whole(), Sampler::Panorama)));
            }
            Material::Pbr(pbr) => {
                let names = ["color_map", "emission_map", "normal_map", "finish_map", "occlusion_map"];
                of_material.extend(names.into_iter().zip(slots(pbr).map(|map| mipped(maps.texture(map)))));
            }
            _ => {}
        }

        let buffer =
            |name, bytes, usage| Buffer::new(&device, name, bytes, usage | BufferUsage::TRANSFER_DST, Memory::Device);
        let vertex_usage = BufferUsage::VERTEX_BUFFER | BufferUsage::STORAGE_BUFFER;
        let largest = copies.iter().map(|copy| f64::from(copy.scale)).fold(0.0, f64::max);
        let thing = Self {
            moss: u32::from(moss.is_some()) + u32::from(object.moss.is_some()),
            cover: Cover::of(&object.material),
            is_one_sided: match &object.material {
                Material::Pbr(pbr) => !pbr.is_double_sided,
                Material::Debris(_) => false,
                _ => hide.is_one_sided,
            },
            vertices: buffer("surface.vertices", hide.corners.len() * size_of::<SurfaceVertex>(), vertex_usage)?,
            indices: buffer("surface.indices", size_of_val(&hide.triangles[..]), BufferUsage::INDEX_BUFFER)?,
            parts: parts(&hide, &instances.iter().map(place).collect::<Vec<_>>()),
            lifts: [
                recipe.relief.map_or(0.0, |relief| largest * relief.1),
                moss.map_or(0.0, |moss| 1.5 * moss.thickness),
            ],
            first_size: size_of_scale(first),
            sets: [
                DescriptorSet::new(&device, recipe.shader, 2, &of_object)?,
                DescriptorSet::new(&device, recipe.shader, 3, &of_material)?,
            ],
            recipe,
            _buffers: buffers,
        };
        thing.upload(commands, &hide, is_lifted.then(|| spacing(&hide, to_model)))?;
        Ok(thing)
    }

    /// The most that its surface stands off its mesh under a transform, in metres.
    pub fn lift(&self, linear: DMat3) -> f64 {
        self.lifts[0] * size_of_scale(linear) / self.first_size + self.lifts[1]
    }

    /// With a `spacing`, the vertices are then lifted.
    fn upload(&self, commands: &mut Commands, hide: &RenderMesh, spacing: Option<f32>) -> Result<()> {
        let vertex = |&RenderVertex { position, normal, outward, paint, texturing }: &RenderVertex| SurfaceVertex {
            rest: position,
            normal,
            outward,
            lift: Vec2::ZERO,
            paint: u32::from_le_bytes(if self.cover.is_mapped {
                texturing.color
            } else {
                [paint.shade, paint.cover, paint.tint, paint.kind]
            }),
            uv: texturing.uv,
        };
        commands.upload_buffer(
            "surface.upload",
            &hide.corners.iter().map(vertex).collect::<Vec<_>>(),
            &self.vertices,
        )?;
        commands.upload_buffer("surface.upload", &hide.triangles, &self.indices)?;
        let copied = |buffer: &Buffer| buffer.barrier().src(Stage::COPY, Access::TRANSFER_WRITE);
        let mut written = copied(&self.vertices);
        if let Some(spacing) = spacing {
            let shader = self.recipe.relief.map_or(&shaders::MATERIALS_BARE_LIFT_COMP, |relief| relief.0);
            let pipeline =
                Pipeline::specialized(&commands.gpu(), shader, &Constants::default().with("MOSS", self.moss))?;
            let set = pipeline.set(1, &[("vertices", Descriptor::Buffer(self.vertices.whole()))])?;
            commands.barrier(
                "surface.upload-to-lift",
                "The lift reads each vertex that the copy wrote, and writes its height into it.",
                [written.dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE)],
            );
            let (count, own) = (hide.corners.len() as u32, self.recipe.relief.map(|_| &self.sets[1]));
            let sets: Vec<_> = [&set, &self.sets[0]].into_iter().chain(own).collect();
            let rows = UVec2::new(count.min(1 << 16), count.div_ceil(1 << 16));
            commands.dispatch("surface.lift", &pipeline, &sets, &DisplacePush { count, spacing }, rows);
            written = self.vertices.barrier().src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE);
        }
        commands.barrier(
            "surface.load-to-draw",
            "The first frame follows the load without a fence, and assembles triangles from what it wrote.",
            [
                written.dst(Stage::VERTEX_ATTRIBUTE_INPUT, Access::VERTEX_ATTRIBUTE_READ),
                copied(&self.indices).dst(Stage::INDEX_INPUT, Access::INDEX_READ),
            ],
        );
        Ok(())
    }
}

fn mipped(image: &Image) -> Descriptor<'_> {
    Descriptor::Sampled(image.whole(), Sampler::Mipped)
}

fn traits(object: &Object, to_model: DVec3, half_size: DVec3) -> SurfaceObject {
    let moss = object.moss().map_or(MossCover::zeroed(), |moss| {
        twin!(MossCover from moss {
            seed, texture_scale, tint, coverage, patch_scale, patch_edge, thickness, upward, relief, relief_scale,
            roughness, normal_strength, occlusion
        })
    });
    let dissolution = match &object.material {
        Material::Debris(it) => Dissolution {
            seconds: it.dissolve as f32,
            scale: it.dissolve_scale as f32,
            period: it.period.unwrap_or(0.0) as f32,
        },
        _ => Dissolution::zeroed(),
    };
    SurfaceObject { to_model: to_model.as_vec3(), half_size: half_size.as_vec3(), moss, dissolution }
}

/// The side of the square that two triangles of the mean area make, in metres.
fn spacing(hide: &RenderMesh, to_model: DVec3) -> f32 {
    let doubled_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| hide.corners[index as usize].position.as_dvec3() * to_model);
        (b - a).cross(c - a).length()
    };
    (hide.triangles.iter().map(doubled_area).sum::<f64>() / hide.triangles.len() as f64).sqrt() as f32
}

/// One instance is culled by its clusters of triangles, and several by themselves.
fn parts(hide: &RenderMesh, instances: &[DAffine3]) -> Vec<Part> {
    if let [only] = instances {
        let part = |(triangles, sphere): &(Range<u32>, Sphere)| Part {
            triangles: triangles.clone(),
            instances: 0..1,
            sphere: sphere.transformed(*only),
        };
        return hide.clusters.iter().map(part).collect();
    }
    let length = instances.len().div_ceil(MAX_CULLED_RUNS);
    let part = |(first, run): (u32, &[DAffine3])| Part {
        triangles: 0..hide.triangles.len() as u32,
        instances: first..first + run.len() as u32,
        sphere: run.iter().map(|it| Sphere::UNIT.transformed(*it)).reduce(Sphere::union).expect("no run is empty"),
    };
    (0..).step_by(length).zip(instances.chunks(length)).map(part).collect()
}
