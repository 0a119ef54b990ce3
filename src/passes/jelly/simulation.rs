//! The host's side of one jelly: its soft body, its surface, and the part of the floor that it shades.

use glam::{DAffine3, DVec3};

use super::surface::DeformedSurface;
use crate::assets::LoadedScene;
use crate::geometry::Sphere;
use crate::physics::jelly::{Cage, SoftBody, SoftBodySettings};
use crate::physics::replay::Replay;
use crate::scene::{Material, Scene, Time};

/// Half the side of the caustic map under a high sun, in radii of the body.
const CAUSTIC_MAP_REACH: f64 = 1.35;
/// The body hides part of the sky from the floor out to this many radii. `glsl/jelly/floor.glsl` has the same.
const OCCLUSION_REACH: f64 = 1.8;
/// A sun counts as down when the sine of its elevation is no more than this.
const MIN_SUN_HEIGHT: f64 = 0.02;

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
    /// The direction to the sun, if there is one and it is up.
    pub to_sun: Option<DVec3>,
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
        Self { inputs, replay: Replay::new(body), surface, to_sun: None }
    }

    pub fn seek(&mut self, scene: &Scene, time: Time) {
        self.replay.seek(time.seconds());
        self.surface.deform(self.replay.state(), self.floor_height());
        self.to_sun = scene.sunward(time).filter(|to_sun| to_sun.y > MIN_SUN_HEIGHT);
    }

    pub fn floor_height(&self) -> f64 {
        self.inputs.settings.floor
    }

    /// The square of floor that the caustic map covers: the middle of the shadow, and as the radius half a side.
    pub fn caustic_map_area(&self) -> Sphere {
        let Sphere { centre, radius } = self.surface.bounds;
        let to_sun = self.to_sun.unwrap_or(DVec3::Y);
        Sphere {
            centre: centre - to_sun * (centre.y - self.floor_height()) / to_sun.y,
            radius: CAUSTIC_MAP_REACH * radius / to_sun.y.max(0.2),
        }
    }

    /// A sphere round the body and all the floor that it shades.
    pub fn drawn_bounds(&self) -> Sphere {
        let Sphere { centre, radius } = self.surface.bounds;
        self.caustic_map_area().union(Sphere { centre, radius: OCCLUSION_REACH * radius })
    }
}
