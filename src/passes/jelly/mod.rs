//! Jelly: a soft body that is solved on a thread of the host. The world takes its BVH in every frame, so its picture,
//! its shadow and its caustics are all ray traced through one state of it.

mod simulation;
mod surface;

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use simulation::{BodyInputs, JellySimulation};

use super::transmissive::{DrawContext, Prevalence, TransmissiveEffect, bvh_steps_per_ray};
use super::{DiagnosticView, Palette};
use crate::assets::LoadedScene;
use crate::gpu::blocks::JellyPush;
use crate::gpu::{Commands, Device, Variants, shaders};
use crate::physics::replay::Ray;
use crate::scene::{Material, Scene, Time};
use crate::world::DeformedBody;

pub(crate) const VIEWS: &[DiagnosticView] = &[
    DiagnosticView { name: "jelly-thickness", about: "The path inside it, in metres", palette: Palette::Heat(0.2) },
    DiagnosticView { name: "strain", about: "The size of the Green strain", palette: Palette::Heat(0.8) },
];

pub(crate) struct JellyEffect {
    pipelines: Variants,
    /// The key is the object's index.
    simulations: BTreeMap<usize, JellySimulation>,
}

impl JellyEffect {
    pub fn new(device: &Rc<Device>, loaded: &LoadedScene) -> Self {
        let mut simulations = BTreeMap::new();
        for (index, object) in loaded.scene.objects.iter().enumerate() {
            if let Material::Jelly(_) = object.material {
                simulations.insert(index, JellySimulation::new(loaded, index));
            }
        }
        Self { pipelines: Variants::new(device, &shaders::JELLY_TRACE_COMP), simulations }
    }
}

impl TransmissiveEffect for JellyEffect {
    fn draw(&mut self, commands: &mut Commands, context: &mut DrawContext) -> Result<()> {
        let view = context.view;
        let push = JellyPush {
            max_rays: view.light_budget.max_rays,
            view: DiagnosticView::code(view.diagnostic, VIEWS),
            object_row: context.first_row(),
        };
        // A body that wobbles cannot be relied on to stay convex.
        let pipeline = self.pipelines.get(&context.constants.clone().with("CONVEX_BODIES", Prevalence::None))?;
        let workload = context.workload(2 * bvh_steps_per_ray(context.placement));
        context.begin_shading_among_others(commands);
        commands.dispatch("jelly.trace", pipeline, &context.shared_sets(), &push, workload);
        Ok(())
    }

    /// A simulation whose inputs have changed starts again, and the next `seek` brings it back to the present.
    fn update(&mut self, _commands: &mut Commands, _earlier: &LoadedScene, edited: &LoadedScene) -> Result<bool> {
        for (&index, simulation) in &mut self.simulations {
            if BodyInputs::new(&edited.scene, index) != simulation.inputs {
                *simulation = JellySimulation::new(edited, index);
            }
        }
        Ok(true)
    }

    fn seek(&mut self, _scene: &Scene, time: Time) {
        for simulation in self.simulations.values_mut() {
            simulation.seek(time);
        }
    }

    fn deformed_bodies(&self) -> Vec<DeformedBody<'_>> {
        let mut bodies = Vec::new();
        for (&object, JellySimulation { surface, .. }) in &self.simulations {
            bodies.push(DeformedBody { object, bounds: surface.bounds, bvh: &surface.bvh });
        }
        bodies
    }

    /// Takes hold of a jelly that the ray meets.
    fn press(&mut self, ray: Ray) -> bool {
        self.simulations.values_mut().any(|simulation| simulation.replay.disturb(|body| body.grab(ray)))
    }

    fn drag(&mut self, ray: Option<Ray>) {
        for simulation in self.simulations.values_mut() {
            simulation.replay.disturb(|body| body.drag(ray));
        }
    }
}
