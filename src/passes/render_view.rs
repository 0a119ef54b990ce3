//! What every effect is told about the view that it draws.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::DiagnosticView;
use super::traced_light::LightBudget;
use crate::gpu::blocks::DepthQuantiles;
use crate::gpu::{
    Buffer, BufferUsage, Constants, DescriptorSet, Device, FRAMES_IN_FLIGHT, Format, Image, ImageUsage, Memory, Target,
};
use crate::scene::{Background, Environment, Floor, Material, Scene, Time};
use crate::world::Camera;

/// The specialization constants of `glsl/lib/floor.glsl`, `glsl/lib/lighting.glsl` and the background.
pub fn scene_constants(scene: &Scene) -> Constants {
    let floor: u32 = match scene.floor {
        Floor::None => 0,
        Floor::Flagstones(_) => 1,
        Floor::Mirror(_) => 2,
        Floor::Matte(_) => 3,
        Floor::ShadowCatcher(_) => 4,
    };
    let background: u32 = match scene.background {
        Background::Environment => 0,
        Background::Solid(_) => 1,
        Background::Blurred(_) => 2,
    };
    let has_sky = matches!(scene.environment, Environment::Sky(_));
    Constants::default()
        .offering("FLOOR", floor)
        .offering("BACKGROUND", background)
        .offering("HAS_SKY", has_sky)
        .offering("HAS_SUN", has_sky || scene.sun.is_some())
        .offering("HAS_SHADOWS", scene.casts_shadows())
        .offering("HAS_STARS", scene.stars > 0.0)
        .offering("HAS_LIGHT_BINS", scene.may_have_many_lights())
        .offering("HAS_CHANGES", scene.objects.iter().any(|object| !object.changes.is_empty()))
}

/// The main view of a frame, or the one that a mirror floor shows.
pub struct RenderView<'a> {
    /// Its index in a `PerView` array.
    pub slot: usize,
    pub time: Time,
    pub camera: Camera,
    pub diagnostic: Option<DiagnosticView>,
    /// The factor from radiance to what the colour target holds.
    pub pre_exposure: f32,
    /// Slides the spectral bands from sample to sample, as jitter slides the pixels.
    pub spectral_shift: f64,
    /// Counts up from frame to frame, and from sample to sample of a still.
    pub phase: u32,
    /// Set 0 with only the uniforms of `glsl/lib/frame.glsl`.
    pub frame_set: &'a DescriptorSet,
    /// Set 0 for shaders that also include `glsl/lib/light_maps.glsl`.
    pub lit_frame_set: &'a DescriptorSet,
    /// The same for the compute queue, without the sun's shadow map. That belongs to the graphics queue's family.
    pub sky_frame_set: &'a DescriptorSet,
    /// `None` in a scene with no shader that includes `glsl/world/ray_tables.glsl`.
    pub ray_frame_set: Option<&'a DescriptorSet>,
    pub light_budget: LightBudget,
    /// Which sample of its picture this is, and how many that picture sums.
    pub sample_index: u32,
    pub sample_count: u32,
    /// This frame's weight against the traced light of the frames before. Only the viewer's main view has one.
    pub history_weight: Option<f32>,
    pub targets: &'a Targets,
}

impl RenderView<'_> {
    /// Set 0 for shaders that trace rays or take traced light.
    pub fn ray_frame_set(&self) -> &DescriptorSet {
        self.ray_frame_set.expect("the scene has the tables for rays")
    }

    /// Its frame's index in a `PerFrame` array.
    pub fn frame_slot(&self) -> usize {
        self.slot % FRAMES_IN_FLIGHT
    }
}

/// The images that effects draw the scene into.
pub struct Targets {
    /// Linear radiance times the frame's pre-exposure, which brings it into the range of half floats.
    pub color: Target,
    /// Reversed depth, in an image that compute shaders can write.
    pub depth: Target,
    /// Only a scene that has both particles and refracting objects needs this.
    pub refraction_source: Option<RefractionSource>,
    /// The view depths at which rays look the refraction source up. Without one, nothing writes or uses them.
    pub particle_slabs: Buffer,
}

/// Makes a buffer that `glsl/particles/depth_quantiles.comp` can store.
pub fn depth_quantiles_buffer(device: &Rc<Device>, name: &str) -> Result<Buffer> {
    Buffer::new(device, name, size_of::<DepthQuantiles>(), BufferUsage::STORAGE_BUFFER, Memory::Device)
}

/// The particles at half resolution, for transmissive objects to refract and reflect.
/// `glsl/particles/refraction_source.frag` writes both images.
pub struct RefractionSource {
    /// The sums of premultiplied radiance and of opacity, each dimmed by the smoke in front of it.
    pub light: Target,
    /// The sums of a weight, of that times view depth, and of that times the square of view depth.
    pub depth_moments: Target,
}

impl RefractionSource {
    /// The formats of its two images. A variance is a small difference of large sums, so the moments need 32 bits.
    pub const FORMATS: [Format; 2] = [Targets::COLOR_FORMAT, Format::R32G32B32A32_SFLOAT];

    fn new(device: &Rc<Device>, picture_size: UVec2) -> Result<Self> {
        let size = (picture_size + 1) / 2;
        let [light, moments] = Self::FORMATS;
        let usage = ImageUsage::SAMPLED | ImageUsage::COLOR_ATTACHMENT;
        Ok(Self {
            light: Target::new(Image::new(device, "refraction-source.light", size, light, usage)?),
            depth_moments: Target::new(Image::new(device, "refraction-source.depth-moments", size, moments, usage)?),
        })
    }
}

impl Targets {
    pub const COLOR_FORMAT: Format = Format::R16G16B16A16_SFLOAT;

    pub fn new(device: &Rc<Device>, scene: &Scene, size: UVec2) -> Result<Self> {
        let shaded = ImageUsage::STORAGE | ImageUsage::SAMPLED | ImageUsage::COLOR_ATTACHMENT;
        let color_usage = shaded | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST;
        let refraction_source =
            if Self::has_refraction_source(scene) { Some(RefractionSource::new(device, size)?) } else { None };
        Ok(Self {
            refraction_source,
            particle_slabs: depth_quantiles_buffer(device, "refraction-source.slabs")?,
            color: Target::new(Image::new(device, "color", size, Self::COLOR_FORMAT, color_usage)?),
            depth: Target::new(Image::new(device, "depth", size, Format::R32_SFLOAT, shaded)?),
        })
    }

    /// Whether two scenes need the same images.
    pub fn suit_both(first: &Scene, second: &Scene) -> bool {
        Self::has_refraction_source(first) == Self::has_refraction_source(second)
    }

    fn has_refraction_source(scene: &Scene) -> bool {
        scene.uses(Material::refracts) && scene.layers().next().is_some()
    }
}
