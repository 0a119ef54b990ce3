//! The host's side of one jelly: its soft body and its surface.

use glam::DAffine3;

use super::surface::DeformedSurface;
use crate::assets::LoadedScene;
use crate::physics::jelly::{Cage, SoftBody, SoftBodySettings};
use crate::physics::replay::Replay;
use crate::scene::{Material, Scene, Time};

/// All that the motion of a given mesh depends on. An edit restarts the simulation only if it changes this.
#[derive(PartialEq)]
pub(super) struct BodyInputs {
    transform: DAffine3,
    settings: SoftBodySettings,
}

impl BodyInputs {
    pub fn new(scene: &Scene, index: usize) -> Self {
        let object = &scene.objects[index];
        let Material::Jelly(jelly) = &object.material else { unreachable!("the object is a jelly") };
        let floor_height = jelly.floor.expect("loading gives each jelly a floor");
        Self { transform: object.transform(Time::default()), settings: jelly.settings(floor_height) }
    }
}

pub(super) struct JellySimulation {
    pub inputs: BodyInputs,
    pub replay: Replay<SoftBody>,
    pub surface: DeformedSurface,
}

impl JellySimulation {
    /// The jelly of one object, at time 0.
    pub fn new(loaded: &LoadedScene, index: usize) -> Self {
        let inputs = BodyInputs::new(&loaded.scene, index);
        let loaded_mesh = &loaded.meshes[index];
        let (scale, rotation, position) = inputs.transform.to_scale_rotation_translation();
        let from_unit_ball = loaded_mesh.mesh.placement();
        let mut rest_positions = Vec::new();
        for vertex in &loaded_mesh.mesh.positions {
            rest_positions.push(scale * from_unit_ball.transform_point3(vertex.as_dvec3()));
        }
        let cage = Cage::fill(&rest_positions);
        let body = SoftBody::new(&cage, DAffine3::from_rotation_translation(rotation, position), inputs.settings);
        let mut surface = DeformedSurface::new(loaded_mesh, scale, &rest_positions, &cage);
        surface.deform(&body, inputs.settings.floor);
        Self { inputs, replay: Replay::running_ahead(body), surface }
    }

    pub fn seek(&mut self, time: Time) {
        self.replay.seek(time.seconds());
        self.surface.deform(self.replay.state(), self.inputs.settings.floor);
    }
}
