//! What the transmissive effects share: gems, glass, lava, water, foil, bubbles and jelly.
//!
//! Their objects are drawn one at a time, from back to front. A compute shader shades each into the transmission
//! target while it samples the scene drawn so far. The result is then composited into that scene, where the next
//! object finds it. An effect supplies only the shading, through [`TransmissiveEffect`].

mod context;
mod depth_layers;
mod effect;
mod target;
mod uniforms;

use std::rc::Rc;

use anyhow::Result;
pub(crate) use context::{DrawContext, LoadContext};
pub(crate) use depth_layers::DepthLayers;
pub(crate) use effect::{TransmissiveEffect, padding_to_reach};
use target::TransmissionTarget;
use uniforms::ObjectUniforms;
pub(crate) use uniforms::{Spectrum, half_size};

use super::{RenderView, Targets, scene_constants};
use crate::assets::LoadedScene;
use crate::gpu::{Commands, Constants, Device, Frames};
use crate::scene::{Quality, Scene};
use crate::world::{DrawOrder, Placement, World};

/// The images, uniforms and constants with which every transmissive object is drawn.
pub(crate) struct TransmissivePass {
    /// The specialization constants of the scene, and those of `glsl/transmissive/screen_trace.glsl`.
    constants: Constants,
    target: TransmissionTarget,
    uniforms: ObjectUniforms,
    /// `None` if every transmissive object is ray traced.
    depth_layers: Option<DepthLayers>,
}

impl TransmissivePass {
    pub fn new(device: &Rc<Device>, loaded: &LoadedScene, targets: &Targets) -> Result<Self> {
        let instance_count: usize = loaded.instances.iter().map(|instances| instances.len()).sum();
        let constants = scene_constants(&loaded.scene)
            .offering("HAS_NEIGHBOURS", instance_count > 1)
            .offering("HAS_PARTICLES", targets.refraction_source.is_some());
        Ok(Self {
            constants,
            target: TransmissionTarget::new(device, &loaded.scene, targets)?,
            uniforms: ObjectUniforms::new(device, loaded)?,
            depth_layers: DepthLayers::new(device, loaded, targets.color.extent())?,
        })
    }

    pub fn load_context<'a>(&'a self, world: &'a World, quality: Quality) -> LoadContext<'a> {
        LoadContext { world, quality, depth_layers: self.depth_layers.as_ref() }
    }

    /// Makes the images anew. Returns the new depth layers, if there are any, which effects must then bind.
    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<Option<&DepthLayers>> {
        self.target.resize(device, targets)?;
        if let Some(depth_layers) = &mut self.depth_layers {
            depth_layers.resize(device, targets.color.extent())?;
        }
        Ok(self.depth_layers.as_ref())
    }

    /// Tells the shaders where the objects of a view are. Call it before that view's first `draw`.
    pub fn begin_view(&mut self, frames: &mut Frames, view: &RenderView, scene: &Scene, order: &DrawOrder) {
        self.uniforms.write_view(frames, view, scene, order);
    }

    /// Has `effect` shade one object, and composites the result into the scene.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        placement: &Placement,
        effect: &mut dyn TransmissiveEffect,
    ) -> Result<()> {
        let mut context = DrawContext {
            view,
            placement,
            world,
            constants: &self.constants,
            target: &self.target,
            uniforms: &mut self.uniforms,
            depth_layers: self.depth_layers.as_ref(),
        };
        effect.draw(commands, &mut context)?;
        self.target.composite(commands, view, placement);
        Ok(())
    }
}
