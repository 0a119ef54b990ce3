//! Soap bubbles: simulated on the host, and intersected analytically in compute.

mod simulation;
mod uniform;

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;
use simulation::SwarmInputs;
use uniform::{FILM_BANDS, bounding_sphere, list_tiles, swarm_uniform, tile_side};

use super::transmissive::{DrawContext, TransmissiveEffect, padding_to_reach};
use super::{DiagnosticView, Palette};
use crate::assets::LoadedScene;
use crate::geometry::Sphere;
use crate::gpu::blocks::{BubbleSwarm, BubblesPush};
use crate::gpu::{Buffer, Commands, Descriptor, DescriptorSet, Device, Variants, Workload, shaders};
use crate::physics::bubbles::{DROP_SECONDS, Swarm};
use crate::physics::replay::{Ray, Replay};
use crate::scene::{Material, Scene, Time};
use crate::world::{ObjectPose, PerView, per_view};

pub(crate) const VIEWS: &[DiagnosticView] = &[
    DiagnosticView {
        name: "film-thickness",
        about: "Of the nearest film, in nanometres",
        palette: Palette::Heat(1200.0),
    },
    DiagnosticView { name: "film-normal", about: "Of the nearest film", palette: Palette::Directions },
    DiagnosticView {
        name: "membrane",
        about: "Red for each front one, and blue for each rear",
        palette: Palette::Colors,
    },
];

pub(crate) struct BubbleEffect {
    pipelines: Variants,
    /// The key is the object's index.
    objects: BTreeMap<usize, BubbleObject>,
}

struct BubbleObject {
    inputs: SwarmInputs,
    replay: Replay<Swarm>,
    uniforms: PerView<SwarmUniform>,
}

struct SwarmUniform {
    buffer: Buffer,
    /// Set 3 of `glsl/bubbles/shade.comp`.
    set: DescriptorSet,
}

impl BubbleEffect {
    pub fn new(device: &Rc<Device>, loaded: &LoadedScene) -> Result<Self> {
        let mut objects = BTreeMap::new();
        for (index, object) in loaded.scene.objects.iter().enumerate() {
            let Material::Bubbles(_) = object.material else { continue };
            let inputs = SwarmInputs::new(loaded, index);
            let replay = inputs.start();
            let uniforms = per_view(|slot| SwarmUniform::new(device, slot))?;
            objects.insert(index, BubbleObject { inputs, replay, uniforms });
        }
        Ok(Self { pipelines: Variants::new(device, &shaders::BUBBLES_SHADE_COMP), objects })
    }
}

impl SwarmUniform {
    fn new(device: &Rc<Device>, slot: usize) -> Result<Self> {
        let buffer = Buffer::uniform::<BubbleSwarm>(device, &format!("bubbles.swarm[{slot}]"))?;
        let descriptors = [("swarm", Descriptor::Buffer(buffer.whole()))];
        let set = DescriptorSet::new(device, &shaders::BUBBLES_SHADE_COMP, 3, &descriptors)?;
        Ok(Self { buffer, set })
    }
}

impl TransmissiveEffect for BubbleEffect {
    fn draw(&mut self, commands: &mut Commands, context: &mut DrawContext) -> Result<()> {
        let DrawContext { view, placement, .. } = *context;
        let Material::Bubbles(controls) = placement.material else { unreachable!("the object has bubbles") };
        let object = self.objects.get_mut(&placement.object).expect("each object with bubbles has an entry");
        let swarm = object.replay.state();
        let uniform = &mut object.uniforms[view.slot];
        let mut described = swarm_uniform(swarm, controls, view);
        let tile_count = list_tiles(&mut described).max(1);
        commands.frames.write(&mut uniform.buffer, &[described]);

        let tile_side = tile_side(&view.camera);
        let view_code = DiagnosticView::code(view.diagnostic, VIEWS);
        let push = BubblesPush {
            drop_seconds: DROP_SECONDS as f32,
            tile_side,
            view: view_code,
            object_row: context.first_row(),
        };
        let pipeline = self.pipelines.get(context.constants)?;
        // A ray meets two walls of each bubble.
        let steps_each = 2 * u64::from(FILM_BANDS) * swarm.bubbles.len() as u64;
        let workload = Workload { invocations: tile_side * UVec2::new(tile_count, 1), steps_each };

        context.begin_sparse_shading(commands);
        commands.dispatch("bubbles.shade", pipeline, &context.sets(&uniform.set), &push, workload);
        Ok(())
    }

    /// A simulation whose inputs have changed starts again, and the next `seek` brings it back to the present.
    fn update(&mut self, _commands: &mut Commands, _earlier: &LoadedScene, edited: &LoadedScene) -> Result<bool> {
        for (&index, object) in &mut self.objects {
            let inputs = SwarmInputs::new(edited, index);
            if inputs != object.inputs {
                object.replay = inputs.start();
                object.inputs = inputs;
            }
        }
        Ok(true)
    }

    fn seek(&mut self, _scene: &Scene, time: Time) {
        for object in self.objects.values_mut() {
            object.replay.seek(time.seconds());
        }
    }

    fn bounds_padding(&self, _scene: &Scene, object: usize, pose: &ObjectPose) -> f64 {
        let swarm = self.objects[&object].replay.state();
        let spheres = swarm.bubbles.iter().map(|bubble| bounding_sphere(bubble, swarm.time));
        spheres.reduce(Sphere::union).map_or(0.0, |bounds| padding_to_reach(bounds, pose))
    }

    /// Bursts a bubble that the ray meets.
    fn press(&mut self, ray: Ray) -> bool {
        self.objects.values_mut().any(|object| object.replay.disturb(|swarm| swarm.prick(ray)))
    }
}
