//! Jelly: a soft body that is solved on the host. Its picture, its shadow and its caustics are all ray traced through
//! one state of it.

mod buffers;
mod caustics;
mod simulation;
mod surface;

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use buffers::SurfaceBuffers;
use caustics::Caustics;
use glam::{Vec3, Vec3Swizzles};
use simulation::{BodyInputs, JellySimulation};

use super::transmissive::{DrawContext, TransmissiveEffect, padding_to_reach};
use super::{DiagnosticView, Palette, RenderView};
use crate::assets::LoadedScene;
use crate::geometry::Sphere;
use crate::gpu::blocks::JellyPush;
use crate::gpu::{Access, Commands, Device, Variants, shaders};
use crate::physics::optics::{Cauchy, extinction};
use crate::physics::replay::Ray;
use crate::physics::spectrum::bands;
use crate::scene::{Jelly, Material, Scene, Time};
use crate::world::{ObjectPose, PerView, per_view};

pub(crate) const VIEWS: &[DiagnosticView] = &[
    DiagnosticView { name: "jelly-thickness", about: "The path inside it, in metres", palette: Palette::Heat(0.2) },
    DiagnosticView { name: "strain", about: "The size of the Green strain", palette: Palette::Heat(0.8) },
    DiagnosticView {
        name: "caustics",
        about: "The sunlight that it lets through to the floor",
        palette: Palette::Colors,
    },
];

/// An estimate of the most rays that one pixel traces through the BVH.
const RAYS_PER_PIXEL: u64 = 8;

pub(crate) struct JellyEffect {
    pipelines: Variants,
    /// The key is the object's index.
    objects: BTreeMap<usize, JellyObject>,
}

struct JellyObject {
    simulation: JellySimulation,
    caustics: Caustics,
    buffers: PerView<SurfaceBuffers>,
}

impl JellyEffect {
    pub fn new(device: &Rc<Device>, loaded: &LoadedScene) -> Result<Self> {
        let mut objects = BTreeMap::new();
        for (index, object) in loaded.scene.objects.iter().enumerate() {
            let Material::Jelly(_) = object.material else { continue };
            let simulation = JellySimulation::new(loaded, index);
            let caustics = Caustics::new(device)?;
            let buffers = per_view(|slot| SurfaceBuffers::new(device, slot, &simulation.surface, &caustics.map))?;
            objects.insert(index, JellyObject { simulation, caustics, buffers });
        }
        Ok(Self { pipelines: Variants::new(device, &shaders::JELLY_TRACE_COMP), objects })
    }
}

impl TransmissiveEffect for JellyEffect {
    fn draw(&mut self, commands: &mut Commands, context: &mut DrawContext) -> Result<()> {
        let DrawContext { view, placement, .. } = *context;
        let Material::Jelly(jelly) = placement.material else { unreachable!("the object is a jelly") };
        let object = self.objects.get_mut(&placement.object).expect("each jelly has an entry");
        let buffers = &mut object.buffers[view.slot];
        buffers.write(commands.frames, &object.simulation.surface);

        let push = push_constants(jelly, &object.simulation, view);
        let pipeline = self.pipelines.get(&context.constants.clone().with("CONVEX", false))?;
        let workload = context.workload(RAYS_PER_PIXEL * context.bvh_steps_per_ray());
        let sunlit_surface = object.simulation.to_sun.is_some().then_some(&buffers.photon_set);

        object.caustics.draw(commands, view, sunlit_surface, &push);
        context.begin_shading(commands, None, Access::SHADER_STORAGE_WRITE);
        commands.dispatch("jelly.trace", pipeline, &context.sets(&buffers.trace_set), &push, workload);
        Ok(())
    }

    /// A simulation whose inputs have changed starts again, and the next `seek` brings it back to the present.
    fn update(&mut self, _commands: &mut Commands, _earlier: &LoadedScene, edited: &LoadedScene) -> Result<bool> {
        for (&index, object) in &mut self.objects {
            if BodyInputs::new(&edited.scene, index) != object.simulation.inputs {
                object.simulation = JellySimulation::new(edited, index);
            }
        }
        Ok(true)
    }

    fn seek(&mut self, scene: &Scene, time: Time) {
        for object in self.objects.values_mut() {
            object.simulation.seek(scene, time);
        }
    }

    fn bounds_padding(&self, _scene: &Scene, object: usize, pose: &ObjectPose) -> f64 {
        padding_to_reach(self.objects[&object].simulation.drawn_bounds(), pose)
    }

    /// Takes hold of a jelly that the ray meets.
    fn press(&mut self, ray: Ray) -> bool {
        self.objects.values_mut().any(|object| object.simulation.replay.disturb(|body| body.grab(ray)))
    }

    fn drag(&mut self, ray: Option<Ray>) {
        for object in self.objects.values_mut() {
            object.simulation.replay.disturb(|body| body.drag(ray));
        }
    }
}

/// The shaders work in the unit ball round the body, so lengths are divided by its radius.
fn push_constants(jelly: &Jelly, simulation: &JellySimulation, view: &RenderView) -> JellyPush {
    let Sphere { centre, radius } = simulation.surface.bounds;
    let map_area = simulation.caustic_map_area();
    let tint_depth = jelly.tint_depth.unwrap_or(simulation.replay.state().height()) / radius;
    let dispersion = Cauchy::fit(jelly.ior, Some(jelly.abbe));
    // Bands run from violet to red, which is the reverse of the order of the channels.
    let bands = bands(3, 0.0);
    let iors = [2, 1, 0].map(|band| dispersion.index(bands[band].wavelength_nm) as f32);
    JellyPush {
        centre: (centre - view.camera.eye).as_vec3(),
        radius: radius as f32,
        extinction: extinction(jelly.tint.linear(), tint_depth),
        scattering: extinction(Vec3::splat(1.0 - jelly.cloudiness as f32), tint_depth).x,
        iors: iors.into(),
        floor_y: ((simulation.floor_height() - centre.y) / radius) as f32,
        map_centre: ((map_area.centre - centre) / radius).xz().as_vec2(),
        map_half_side: (map_area.radius / radius) as f32,
        view: DiagnosticView::code(view.diagnostic, VIEWS),
    }
}
