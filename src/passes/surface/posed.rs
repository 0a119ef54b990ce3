//! An opaque object as it stands in one shot, and the drawing of its triangles.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};

use super::cover::Cover;
use super::thing::{Part, Thing, size_of_scale};
use crate::assets::{Aabb, LoadedScene};
use crate::geometry::Sphere;
use crate::gpu::blocks::PlacePush;
use crate::gpu::{Cull, DescriptorSet, Pipeline, RenderPass};
use crate::passes::RenderView;
use crate::scene::Material;

pub struct Posed<'a> {
    /// Its place among the scene's objects.
    pub index: usize,
    pub thing: &'a Thing,
    pub material: &'a Material,
    /// From the middle of its box and its own axes to the world, with the eye as the origin.
    pub transform: DAffine3,
    /// The eye is outside it, so its back faces need not be drawn.
    pub hides_its_back: bool,
    time: f32,
}

impl<'a> Posed<'a> {
    pub fn new(loaded: &'a LoadedScene, index: usize, thing: &'a Thing, shot: &RenderView) -> Self {
        let (object, Aabb { centre: middle, half_extent }) = (&loaded.scene.objects[index], loaded.bounds[index]);
        let transform = DAffine3::from_translation(-shot.camera.eye)
            * object.transform(shot.time)
            * DAffine3::from_translation(middle);
        // A glTF file says itself which sides are drawn.
        let may_enclose_eye =
            object.instances.is_none() && loaded.meshes[index].mesh.paints.is_empty() && !thing.cover.is_mapped;
        let is_around_eye = may_enclose_eye && transform.inverse().translation.abs().cmplt(half_extent).all();
        let hides_its_back = thing.is_one_sided && !is_around_eye;
        Self { index, thing, material: &object.material, transform, hides_its_back, time: shot.time.seconds() as f32 }
    }

    /// Since the start.
    pub fn growth(&self) -> f64 {
        size_of_scale(self.transform.matrix3) / self.thing.first_size
    }

    pub fn lift(&self) -> f64 {
        self.thing.lift(self.transform.matrix3)
    }

    /// Draws those parts whose spheres, in the world, `is_seen` accepts. `is_mirrored` is that of the view.
    pub fn draw(
        &self,
        pass: &mut RenderPass,
        (pipelines, cover, sets): (&BTreeMap<Cover, Pipeline>, Cover, &[&DescriptorSet]),
        (cascade, is_mirrored): (u32, bool),
        is_seen: impl Fn(Sphere) -> bool,
    ) {
        let Self { thing, transform, .. } = self;
        let lift = self.lift();
        let is_seen = |part: &&Part| {
            let sphere = part.sphere.transformed(*transform);
            is_seen(Sphere { radius: sphere.radius + lift, ..sphere })
        };
        let seen: Vec<_> = thing.parts.iter().filter(is_seen).collect();
        if seen.is_empty() {
            return;
        }
        let push = PlacePush {
            to_world: transform.matrix3.as_mat3(),
            middle: transform.transform_point3(DVec3::ZERO).as_vec3(),
            growth: self.growth() as f32,
            object: self.index as u32 + 1,
            cascade,
            time: self.time,
        };
        let own = &thing.sets.each_ref()[..1 + usize::from(cover.is_mapped)];
        pass.bind(&pipelines[&cover], &[sets, own].concat(), &push);
        pass.bind_mesh(&thing.vertices, &thing.indices);
        let faces = if self.hides_its_back { Cull::BACK } else { Cull::NONE };
        pass.cull(faces, is_mirrored != (transform.matrix3.determinant() < 0.0));
        for run in seen.chunk_by(|a, b| a.triangles.end == b.triangles.start || a.instances.end == b.instances.start) {
            let (first, last) = (run[0], run[run.len() - 1]);
            pass.draw_instances(
                3 * first.triangles.start..3 * last.triangles.end,
                first.instances.start..last.instances.end,
            );
        }
    }
}
