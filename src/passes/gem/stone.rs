//! One gem of the scene: its budgets, and where it is in each frame.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::{Hierarchy, VIEWS};
use crate::assets::LoadedMesh;
use crate::gpu::{Buffer, Descriptor, DescriptorSet, Device, Frames, PerFrame, blocks, per_frame, shaders};
use crate::passes::{DiagnosticView, Quality, Shot, Spectrum};
use crate::physics::optics::extinction;
use crate::scene::{Gem, Object};

pub struct Stone {
    pub mesh: Rc<LoadedMesh>,
    pub hierarchy: Rc<Hierarchy>,
    pub spectrum: Spectrum,
    object: Object,
    extinction: glam::Vec3,
    bounces: u32,
    uniforms: PerFrame<(Buffer, DescriptorSet)>,
}

impl Stone {
    pub fn new(
        device: &Rc<Device>,
        object: &Object,
        gem: &Gem,
        mesh: &Rc<LoadedMesh>,
        hierarchy: Rc<Hierarchy>,
        quality: Quality,
    ) -> Result<Self> {
        let uniforms = per_frame(|slot| {
            let buffer = Buffer::uniform::<blocks::Stone>(device, &format!("gem.stone[{slot}]"))?;
            let descriptors = [
                ("nodes", Descriptor::Texels(&hierarchy.nodes)),
                ("triangles", Descriptor::Texels(&hierarchy.triangles)),
                ("stone", Descriptor::Buffer(buffer.whole())),
            ];
            let set = DescriptorSet::new(device, &shaders::GEM_TRACE_COMP, 2, &descriptors)?;
            Ok((buffer, set))
        })?;
        let wavelengths = gem.wavelengths.unwrap_or(quality.pick([3, 4, 8, 16]));
        let per_path = gem.wavelengths_per_path.unwrap_or(quality.pick([4, 4, 4, 2]));
        Ok(Self {
            mesh: mesh.clone(),
            hierarchy,
            spectrum: Spectrum::new(gem.ior, gem.abbe, wavelengths, per_path),
            object: object.clone(),
            extinction: extinction(gem.tint.linear(), gem.tint_depth),
            bounces: gem.bounces.unwrap_or(quality.pick([6, 10, 16, 32])),
            uniforms,
        })
    }

    /// Writes this frame's uniforms, and returns the pixels that the stone can cover.
    pub fn place(&mut self, frames: &mut Frames, shot: &Shot) -> Option<Range<UVec2>> {
        let to_world = self.object.transform(shot.time) * self.mesh.mesh.placement();
        let size = to_world.matrix3.determinant().abs().cbrt();
        // A keyframed scale may pass through zero.
        let pixels = shot.lens.cover(to_world, self.mesh.mesh.half_extent()).filter(|_| size > 0.0)?;
        let to_mesh = to_world.matrix3.inverse();
        let stone = blocks::Stone {
            to_mesh: (to_mesh * size).as_mat3(),
            eye: (to_mesh * (shot.lens.eye - to_world.translation)).as_vec3(),
            size: size as f32,
            extinction: self.extinction * size as f32,
            bounces: self.bounces,
            view: DiagnosticView::code(shot.view, VIEWS),
        };
        frames.write(&mut self.uniforms[frames.slot()].0, &[stone]);
        Some(pixels)
    }

    pub fn set(&self, frames: &Frames) -> &DescriptorSet {
        &self.uniforms[frames.slot()].1
    }
}
