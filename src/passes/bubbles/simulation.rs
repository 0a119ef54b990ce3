//! Sets up the simulation of one object's bubbles from a scene.

use std::rc::Rc;

use glam::{DAffine3, UVec2};

use crate::assets::{Aabb, LoadedScene};
use crate::geometry::Sphere;
use crate::physics::bubbles::{Region, Swarm, SwarmSettings};
use crate::physics::replay::Replay;
use crate::scene::{self, Floor, Material, Subject, Time};
use crate::world::{Camera, Containment};

/// Bubbles appear and vanish outside even a picture this wide, so that the simulation is the same at every size.
const WIDEST_PICTURE: UVec2 = UVec2::new(2400, 1000);

/// All that a swarm's motion depends on. An edit restarts the simulation only if it changes this.
#[derive(PartialEq)]
pub(super) struct SwarmInputs {
    settings: SwarmSettings,
    transform: DAffine3,
    bounds: Aabb,
    floor_height: Option<f64>,
    /// The camera, and what it frames, decide where a bubble is out of sight and can be replaced.
    camera: scene::Camera,
    subject: Subject,
}

impl SwarmInputs {
    pub fn new(loaded: &LoadedScene, index: usize) -> Self {
        let scene = &loaded.scene;
        let object = &scene.objects[index];
        let Material::Bubbles(bubbles) = &object.material else { unreachable!("the object has bubbles") };
        Self {
            settings: bubbles.settings(),
            transform: object.transform(Time::default()),
            bounds: loaded.bounds[index],
            floor_height: (scene.floor != Floor::None).then(|| scene.floor.height()),
            camera: scene.camera.clone(),
            subject: loaded.subject.clone(),
        }
    }

    /// The simulation at time 0.
    pub fn start(&self) -> Replay<Swarm> {
        let camera = self.camera.clone();
        let subject = self.subject.clone();
        let is_visible = move |sphere: Sphere, seconds: f64| {
            let pose = camera.pose(Time::from_seconds(seconds), &subject, 16.0 / 9.0);
            let test_frustum = Camera::new(&pose, WIDEST_PICTURE).frustum();
            test_frustum(sphere) != Containment::Outside
        };
        let region = Region {
            centre: self.transform.transform_point3(self.bounds.centre),
            half_extent: self.transform.matrix3.abs() * self.bounds.half_extent,
            floor: self.floor_height,
            is_visible: Rc::new(is_visible),
        };
        Replay::new(Swarm::new(self.settings, region))
    }
}
