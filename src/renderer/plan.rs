//! What a frame will draw, and from which views. This is plain data, and needs no device.

use glam::UVec2;

use super::request::{FrameKind, Request};
use super::sky_schedule::{Renewal, SkySchedule};
use crate::assets::LoadedScene;
use crate::gpu::{FRAMES_IN_FLIGHT, Frames};
use crate::passes::opaque::Cascades;
use crate::passes::traced_light::LightBudget;
use crate::scene::{Floor, Quality};
use crate::world::{Camera, Culling, DeformedBody, DrawOrder, ObjectPose, WorldObject};

/// All that a plan is made from, but for the request.
pub(super) struct PlanInputs<'a, 'b> {
    pub loaded: &'a LoadedScene,
    pub objects: &'b [WorldObject],
    pub deformed: &'b [DeformedBody<'b>],
    pub quality: Quality,
    pub size: UVec2,
    /// The texels along the side of a cascade, if the scene has a shadow map.
    pub shadow_resolution: Option<u32>,
    pub sky_schedule: Option<&'b mut SkySchedule>,
    /// Gives the metres by which a transmissive object may reach past its mesh.
    pub transmissive_padding: &'b dyn Fn(usize, &ObjectPose) -> f64,
}

pub(super) struct FramePlan<'a> {
    pub request: Request,
    /// Where each object is.
    pub poses: Vec<ObjectPose>,
    pub main: ViewPlan<'a>,
    /// The view from under a mirror floor, if the camera sees one.
    pub reflection: Option<ViewPlan<'a>>,
    pub cascades: Option<Cascades>,
    pub light_budget: LightBudget,
    /// The instant that the sky's lighting is renewed for, in a frame that renews it.
    pub sky_renewal: Option<Renewal>,
}

/// One camera, and the objects that it sees.
pub(super) struct ViewPlan<'a> {
    pub camera: Camera,
    pub order: DrawOrder<'a>,
    pub is_reflection: bool,
}

impl<'a> FramePlan<'a> {
    pub fn new(inputs: PlanInputs<'a, '_>, request: &Request, kind: FrameKind) -> Self {
        let PlanInputs {
            loaded,
            objects,
            deformed,
            quality,
            size,
            shadow_resolution,
            sky_schedule,
            transmissive_padding,
        } = inputs;
        let mut poses = ObjectPose::all(objects, loaded, request.time);
        for body in deformed {
            poses[body.object] = ObjectPose::in_sphere(loaded, body.object, body.bounds);
        }
        let pose = request.pose.unwrap_or_else(|| loaded.pose(request.time, size));
        let centred = Camera::projected(&pose, size, &loaded.scene.camera.projection);
        // A diagnostic view holds raw values, so it is sharp everywhere.
        let lens = loaded.scene.camera.lens(request.time, &pose).filter(|_| request.view.is_none());
        let camera = lens.map_or(centred, |lens| centred.through(request.sampling.lens_patch(lens)));

        let padding = |object: usize| {
            let material = &loaded.scene.objects[object].material;
            let pose = &poses[object];
            if !material.uses_visibility_buffer() {
                return transmissive_padding(object, pose);
            }
            let radius = (pose.placement.matrix3 * loaded.bounds[object].half_extent).length();
            pose.max_displacement.max(material.air().map_or(0.0, |air| air.height * radius))
        };
        let culling = if kind == FrameKind::Rehearsal { Culling::None } else { Culling::ToView };
        let order_from = |camera: &Camera| DrawOrder::new(loaded, &poses, camera, culling, padding);
        let main = ViewPlan { camera, order: order_from(&camera), is_reflection: false };

        let shows_reflections = kind != FrameKind::WarmUp && request.view.is_none() && request.cutout.is_none();
        let reflection = match &loaded.scene.floor {
            Floor::Mirror(floor) if shows_reflections && camera.eye.y > floor.height => {
                let camera = camera.mirrored(floor.height);
                Some(ViewPlan { camera, order: order_from(&camera), is_reflection: true })
            }
            _ => None,
        };

        let mut cascades = shadow_resolution.map(|side| Cascades::new(loaded, &poses, request.time, &centred, side));
        if let (Some(cascades), FrameKind::WarmUp) = (&mut cascades, kind) {
            cascades.casters.clear();
        }

        let scene_eye = |time| loaded.pose(time, size).position;
        let sky_renewal = sky_schedule.and_then(|schedule| schedule.advance(request, kind, scene_eye));
        let light_budget = LightBudget::new(&loaded.scene, quality, size);
        Self { request: *request, poses, main, reflection, cascades, light_budget, sky_renewal }
    }

    pub fn views(&self) -> impl Iterator<Item = &ViewPlan<'a>> {
        [&self.main].into_iter().chain(&self.reflection)
    }
}

impl ViewPlan<'_> {
    /// Its index in a `PerView` array, in the current frame.
    pub fn slot(&self, frames: &Frames) -> usize {
        frames.slot() + FRAMES_IN_FLIGHT * usize::from(self.is_reflection)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::renderer::Cutout;
    use crate::scene::{Scene, Time};
    use crate::world::{Placement, WorldLayout};

    /// The camera looks along -z from z = 20, one metre up.
    fn load(fields: &str) -> LoadedScene {
        let source = format!("Scene(camera: (position: (0, 1, 20), target: (0, 1, 0)), {fields})");
        LoadedScene::new("test", Scene::parse(&source, "test").unwrap(), Path::new("")).unwrap()
    }

    fn plan<'a>(loaded: &'a LoadedScene, request: &Request, kind: FrameKind) -> FramePlan<'a> {
        let inputs = PlanInputs {
            loaded,
            objects: &WorldObject::all(loaded, &WorldLayout::new(loaded, Quality::Low)),
            deformed: &[],
            quality: Quality::Low,
            size: UVec2::new(160, 90),
            shadow_resolution: loaded.scene.casts_shadows().then_some(512),
            sky_schedule: None,
            transmissive_padding: &|_, _| 0.0,
        };
        FramePlan::new(inputs, request, kind)
    }

    #[test]
    fn opaque_objects_come_first_and_traced_bodies_share_a_run() {
        let loaded = load(
            "objects: [
                (mesh: Cube, material: Lit(), position: (0, 1, 8)),
                (mesh: Cube, material: Glass(method: ImageSpace), position: (0, 1, 4)),
                (mesh: Cube, material: Glass(), position: (0, 1, 0)),
                (mesh: Cube, material: Gem(), position: (0, 1, -4)),
                (mesh: Cube, material: Lit(), position: (0, 1, -8)),
                (mesh: Cube, material: Lit(), position: (0, 1, 40)),
            ]",
        );
        let order = plan(&loaded, &Request::default(), FrameKind::Picture).main.order;
        let objects = |run: &[Placement]| Vec::from_iter(run.iter().map(|placement| placement.object));
        assert_eq!(objects(order.opaque()), [0, 4]);
        assert_eq!(Vec::from_iter(order.sorted_runs().map(objects)), [vec![3, 2], vec![1]]);
    }

    #[test]
    fn only_a_picture_has_a_reflection_and_shadow_casters() {
        let loaded = load("sun: (), floor: Mirror(height: -2), objects: [(mesh: Cube, material: Lit())]");
        let request = Request::at(Time::from_seconds(1.0));
        let picture = plan(&loaded, &request, FrameKind::Picture);
        assert_eq!(picture.reflection.unwrap().camera.eye.y, -5.0);
        assert_eq!(picture.cascades.unwrap().casters, [0]);
        let warm_up = plan(&loaded, &request, FrameKind::WarmUp);
        assert!(warm_up.reflection.is_none() && warm_up.cascades.unwrap().casters.is_empty());
        assert!(
            plan(&loaded, &Request { cutout: Some(Cutout::All), ..request }, FrameKind::Picture).reflection.is_none()
        );
    }
}
