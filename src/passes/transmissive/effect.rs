//! The interface between the renderer and a transmissive effect.

use std::rc::Rc;

use anyhow::Result;

use super::batches::ClearBody;
use super::context::DrawContext;
use super::depth_layers::DepthLayers;
use crate::assets::LoadedScene;
use crate::geometry::Sphere;
use crate::gpu::{Commands, Constants, Device};
use crate::physics::replay::Ray;
use crate::scene::{Scene, Time};
use crate::world::{DeformedBody, ObjectPose, Placement, World};

/// Draws all the objects of one transmissive material. An effect with no state of its own needs only `draw`.
pub(crate) trait TransmissiveEffect {
    /// Shades the context's batch, which has this effect's material, into the transmission target. It calls
    /// [`DrawContext::trace_covered_tiles`], or one of the context's `begin_` methods and then a dispatch of its own.
    fn draw(&mut self, commands: &mut Commands, context: &mut DrawContext) -> Result<()>;

    /// The specialization constants that an object's material and mesh call for.
    fn variant(&self, _world: &World, _object: usize) -> Constants {
        Constants::default()
    }

    /// Describes an object that can be traced together with others. Any other has a batch to itself.
    fn clear_body(&self, _world: &World, _placement: &Placement) -> Option<ClearBody> {
        None
    }

    /// Takes an edit after which each object has the same kind of material, the same mesh and as many instances.
    /// Returns false if the effect must be built anew. What `draw` reads from the material needs no updating.
    fn update(&mut self, _commands: &mut Commands, _earlier: &LoadedScene, _edited: &LoadedScene) -> Result<bool> {
        Ok(true)
    }

    /// Makes anew the effect's own descriptor sets that name the depth layers, which a resize has replaced.
    fn bind_depth_layers(&mut self, _device: &Rc<Device>, _layers: &DepthLayers) -> Result<()> {
        Ok(())
    }

    /// Brings what the host simulates to `time`.
    fn seek(&mut self, _scene: &Scene, _time: Time) {}

    /// The shapes that its simulation has given its objects, for the rays.
    fn deformed_bodies(&self) -> Vec<DeformedBody<'_>> {
        Vec::new()
    }

    /// The metres by which one of the effect's objects, given by its index, may reach past its mesh.
    fn bounds_padding(&self, _scene: &Scene, _object: usize, _pose: &ObjectPose) -> f64 {
        0.0
    }

    /// Reacts to a press of the pointer along a ray. Returns whether the ray met anything of this effect.
    fn press(&mut self, _ray: Ray) -> bool {
        false
    }

    /// Moves what a press took hold of to a new ray, or with `None` lets go.
    fn drag(&mut self, _ray: Option<Ray>) {}
}

/// The bounds padding with which an object's box holds a sphere, wherever a simulation has taken that.
pub(crate) fn padding_to_reach(sphere: Sphere, pose: &ObjectPose) -> f64 {
    sphere.centre.distance(pose.from_centre.translation) + sphere.radius
}
