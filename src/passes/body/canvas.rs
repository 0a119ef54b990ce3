//! The image that one object is shaded into, and descriptor sets 1 and 2 of `glsl/body/body.glsl`.

use std::rc::Rc;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{DMat3, DVec3, DVec4};

use crate::assets::LoadedScene;
use crate::gpu::blocks::{self, Band, Body, CompositePush};
use crate::gpu::{
    Access, Buffer, Commands, Constants, Descriptor, DescriptorSet, Device, Frames, Image, ImageUsage, Layout,
    Pipeline, Sampler, Stage, Target, shaders,
};
use crate::passes::{DiagnosticView, PerView, RenderView, Targets, per_view, scene_constants};
use crate::physics::optics::{Medium, extinction};
use crate::physics::spectrum::bands;
use crate::scene::Scene;
use crate::world::{DrawOrder, Placement};

/// The length of `boxes` in `glsl/body/body.glsl`. Of more objects than this, rays find those that look the largest.
pub(super) const MAX_BOXES: usize = 256;

/// A clear medium, and the number of wavelengths to follow through it.
#[derive(Clone, Copy)]
pub struct Spectrum {
    pub medium: Medium,
    pub wavelengths: u32,
}

impl Spectrum {
    /// Without dispersion every wavelength goes the same way, so one is enough.
    pub fn new(medium: Medium, wavelengths: u32) -> Self {
        Self { medium, wavelengths: if medium.law.disperses() { wavelengths } else { 1 } }
    }
}

pub struct Canvas {
    /// Radiance, and depth where the object shows.
    pub image: Target,
    /// The specialization constants of the scene, and those of `glsl/body/sight.glsl`.
    pub constants: Constants,
    /// Of the shot: the middle of each spell, from the eye, and whether the bodies come after the clouds.
    spells: Vec<DVec3>,
    has_sky_behind: bool,
    shading_set: DescriptorSet,
    boxes: PerView<Buffer>,
    /// The ranks of the objects that have a box in this view, in rising order.
    boxed_ranks: Vec<usize>,
    /// For each instance of each object. An opaque object has none.
    bodies: Vec<Vec<PerView<(Buffer, DescriptorSet)>>>,
    composite: Pipeline,
    composite_set: DescriptorSet,
}

impl Canvas {
    pub fn new(device: &Rc<Device>, loaded: &LoadedScene, targets: &Targets) -> Result<Self> {
        let scene = &loaded.scene;
        let boxes =
            per_view(|slot| Buffer::uniform::<[blocks::Box; MAX_BOXES]>(device, &format!("body.boxes[{slot}]")))?;
        let body = |slot: usize| {
            let buffer = Buffer::uniform::<Body>(device, &format!("body[{slot}]"))?;
            let blocks =
                [("body", Descriptor::Buffer(buffer.whole())), ("boxes", Descriptor::Buffer(boxes[slot].whole()))];
            let set = DescriptorSet::new(device, &shaders::GLASS_TRACE_COMP, 2, &blocks)?;
            Ok((buffer, set))
        };
        let mut bodies = Vec::new();
        for (object, instances) in scene.objects.iter().zip(&loaded.instances) {
            let count = if object.material.is_opaque() { 0 } else { instances.len() };
            bodies.push((0..count).map(|_| per_view(body)).collect::<Result<Vec<_>>>()?);
        }
        let has_neighbours = bodies.len() > 1 || bodies[0].len() > 1;
        let (image, shading_set, composite_set) = bind(device, targets)?;
        let composite = Pipeline::specialized(device, &shaders::BODY_COMPOSITE_COMP, &scene_constants(scene))?;
        let constants = scene_constants(scene)
            .offering("HAS_NEIGHBOURS", has_neighbours)
            .offering("HAS_SPELLS", targets.refraction_source.is_some());
        Ok(Self {
            image,
            constants,
            spells: Vec::new(),
            has_sky_behind: false,
            shading_set,
            boxes,
            boxed_ranks: Vec::new(),
            bodies,
            composite,
            composite_set,
        })
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        (self.image, self.shading_set, self.composite_set) = bind(device, targets)?;
        Ok(())
    }

    /// Tells the shaders where the objects of this shot are.
    pub fn arrange(&mut self, frames: &mut Frames, shot: &RenderView, scene: &Scene, order: &DrawOrder) {
        let spells = scene.spells.iter().filter(|spell| !spell.layers.is_empty());
        self.spells = spells.map(|spell| spell.middle(shot.time) - shot.camera.eye).collect();
        self.has_sky_behind = order.follows_clouds;
        let enclose = |at: &Placement| {
            let lengths = DVec3::from_array([0, 1, 2].map(|axis| at.half_edges().col(axis).length()));
            // The padding gives a flat object a box, and a ray room to pass behind it.
            let padded = lengths + 0.02 * lengths.max_element();
            let edges = at.axes() * DMat3::from_diagonal(padded);
            let (centre, thickness) = (at.transform.translation.as_vec3(), 0.5 * padded.min_element() as f32);
            blocks::Box { to_unit: edges.inverse().as_mat3(), centre, thickness }
        };
        let mut boxed: Vec<&Placement> = order.all().iter().collect();
        boxed.sort_by_key(|placement| std::cmp::Reverse(placement.extent().element_product()));
        boxed.truncate(MAX_BOXES);
        boxed.sort_by_key(|placement| placement.rank);
        self.boxed_ranks = boxed.iter().map(|placement| placement.rank).collect();
        frames.write(&mut self.boxes[shot.slot], &boxed.into_iter().map(enclose).collect::<Vec<_>>());
    }

    /// Readies the canvas for shaders that make `access` to it.
    pub fn begin(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        at: &Placement,
        spectrum: Option<Spectrum>,
        access: Access,
    ) {
        // The nearest spell counts the most.
        let weighted =
            |spell: &DVec3| spell.extend(1.0) / (spell.distance(at.transform.translation) + at.size()).powi(4);
        let spell: DVec4 = self.spells.iter().map(weighted).sum();
        let mut body = Body {
            to_mesh: (at.transform.matrix3.inverse() * at.size()).as_mat3(),
            eye: at.eye().as_vec3(),
            size: at.size() as f32,
            corner: at.pixels.start.as_ivec2(),
            end: at.pixels.end.as_ivec2(),
            spell_ahead: (spell.truncate().dot(shot.camera.axes.z_axis) / spell.w.max(f64::MIN_POSITIVE)) as f32,
            has_sky_behind: self.has_sky_behind.into(),
            rank: self.boxed_ranks.partition_point(|rank| *rank < at.rank) as u32,
            ..Body::zeroed()
        };
        if let Some(Spectrum { medium, wavelengths }) = spectrum {
            // An instance's tint is what is left of white light that has crossed its bounding ball.
            body.extinction = medium.extinction + extinction(at.tint.linear(), 2.0 * at.size());
            body.band_count = wavelengths;
            for (slot, band) in body.bands.iter_mut().zip(bands(wavelengths, shot.spectral_shift)) {
                *slot = Band { weight: band.weight, ior: medium.law.index(band.wavelength_nm) as f32 };
            }
        }
        commands.frames.write(&mut self.bodies[at.object][at.instance][shot.slot].0, &[body]);

        let Targets { color, depth, .. } = shot.targets;
        commands.barrier(
            "body.before-shading",
            "The object samples the scene drawn so far, and overwrites the canvas that the last one was copied from.",
            [
                color.sampled_in_compute(),
                depth.sampled_in_compute(),
                self.image.discard_for(Stage::COMPUTE_SHADER, access, Layout::GENERAL),
            ],
        );
    }

    /// All that a shader of this object binds, ending with its effect's `own` set.
    pub fn sets<'a>(&'a self, shot: &RenderView<'a>, at: &Placement, own: &'a DescriptorSet) -> [&'a DescriptorSet; 4] {
        [shot.lit_frame_set, &self.shading_set, &self.bodies[at.object][at.instance][shot.slot].1, own]
    }

    /// Copies the shaded object into the scene.
    pub fn finish(&self, commands: &mut Commands, shot: &RenderView, at: &Placement) {
        let Targets { color, depth, .. } = shot.targets;
        let stored =
            |target: &Target| target.next_use(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL);
        commands.barrier(
            "body.shading-to-composite",
            "The copy samples the finished canvas, and stores to the scene once no pixel of the object still reads it.",
            [self.image.sampled_in_compute(), stored(color), stored(depth)],
        );
        let area = CompositePush {
            corner: at.pixels.start.as_ivec2(),
            end: at.pixels.end.as_ivec2(),
            view: DiagnosticView::code(shot.diagnostic, &[]),
        };
        commands.dispatch(
            "body.composite",
            &self.composite,
            &[shot.lit_frame_set, &self.composite_set],
            &area,
            at.extent(),
        );
    }
}

fn bind(
    device: &Rc<Device>,
    Targets { color, depth, refraction_source }: &Targets,
) -> Result<(Target, DescriptorSet, DescriptorSet)> {
    let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED;
    let canvas = Target::new(Image::new(device, "body.canvas", color.extent(), Targets::COLOR_FORMAT, usage)?);
    // Without spells they are never read, but must still name some image that is ready to be.
    let light = refraction_source.as_ref().map_or(color, |source| &source.light);
    let depths = refraction_source.as_ref().map_or(color, |source| &source.depth_moments);
    let shading = [
        ("color", Descriptor::Sampled(color.whole(), Sampler::Linear)),
        ("depth", Descriptor::Sampled(depth.whole(), Sampler::Nearest)),
        ("canvas", Descriptor::Storage(canvas.whole())),
        ("spell_light", Descriptor::Sampled(light.whole(), Sampler::Linear)),
        ("spell_depths", Descriptor::Sampled(depths.whole(), Sampler::Linear)),
    ];
    let composite = [
        ("canvas", Descriptor::Sampled(canvas.whole(), Sampler::Nearest)),
        ("color", Descriptor::Storage(color.whole())),
        ("depth", Descriptor::Storage(depth.whole())),
    ];
    let shading = DescriptorSet::new(device, &shaders::GLASS_TRACE_COMP, 1, &shading)?;
    let composite = DescriptorSet::new(device, &shaders::BODY_COMPOSITE_COMP, 1, &composite)?;
    Ok((canvas, shading, composite))
}
