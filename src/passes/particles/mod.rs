//! Particles: simulated on the compute queue, and handed to the graphics queue as sprites.

mod layers;
mod painter;
mod simulation;

use std::rc::Rc;

use anyhow::Result;
use layers::PlacedLayer;
use painter::Painter;
use simulation::Simulation;

use super::{DiagnosticView, Palette, Shot, Targets};
use crate::gpu::blocks::Sprite;
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Descriptor, DescriptorSet, Device, Frames, Memory, PerFrame, Queue, Signal,
    Stage, per_frame, shaders,
};
use crate::scene::{Scene, Time};

pub const VIEWS: &[DiagnosticView] = &[
    DiagnosticView { name: "layer", about: "A colour for each layer", palette: Palette::Colors },
    DiagnosticView { name: "age", about: "From 0 at birth to 1 at death", palette: Palette::Heat(1.0) },
    DiagnosticView { name: "overdraw", about: "Sprites shaded at each pixel", palette: Palette::Heat(96.0) },
];

/// One frame's sprites, with a set for each layer's share. The next frame's simulation fills the other
/// buffer while these are drawn. It discards what was there, so ownership never has to come back.
struct Sprites {
    buffer: Buffer,
    sets: Vec<DescriptorSet>,
}

pub struct Particles {
    layers: Vec<PlacedLayer>,
    simulation: Simulation,
    sprites: PerFrame<Sprites>,
    painter: Painter,
}

impl Particles {
    /// `None` for a scene without layers.
    pub fn new(commands: &mut Commands, scene: &Scene, targets: &Targets) -> Result<Option<Self>> {
        let (device, layers) = (commands.gpu(), layers::place(scene));
        let Some(slots) = layers.last().map(|last| last.slots.end) else { return Ok(None) };
        let sprites = per_frame(|slot| {
            let (name, usage) =
                (format!("particles.sprites[{slot}]"), BufferUsage::STORAGE_BUFFER | BufferUsage::TRANSFER_SRC);
            let buffer = Buffer::new(&device, &name, slots * size_of::<Sprite>(), usage, Memory::Device)?;
            let set = |placed: &PlacedLayer| {
                let share = ("sprites", Descriptor::Buffer(buffer.slice::<Sprite>(placed.slots.clone())));
                DescriptorSet::new(&device, &shaders::PARTICLES_DRAW_VERT, 2, &[share])
            };
            Ok(Sprites { sets: layers.iter().map(set).collect::<Result<_>>()?, buffer })
        })?;
        let simulation = Simulation::new(commands.frames, &layers, slots)?;
        Ok(Some(Self { painter: Painter::new(commands, &layers, targets)?, layers, simulation, sprites }))
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.painter.resize(device, targets)
    }

    /// Steps to `time` and writes this frame's sprites.
    pub fn simulate(&mut self, commands: &mut Commands, time: Time) {
        let Sprites { buffer, sets } = &self.sprites[commands.frames.slot()];
        self.simulation.advance(commands, &self.layers, time);
        self.simulation.interpolate(commands, &self.layers, sets, time);
        if commands.queue() == Queue::Compute {
            commands.barrier(
                "particles.release",
                "The compute family makes the sprites available and gives them up. The other half names the reader.",
                [buffer
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .transfer(Queue::Compute, Queue::Graphics)],
            );
        }
    }

    /// Takes over the sprites. `simulated` is the signal of the batch that `simulate` went into.
    pub fn receive(&self, commands: &mut Commands, simulated: Signal) {
        let buffer = &self.sprites[commands.frames.slot()].buffer;
        let to_vertices = buffer.barrier().dst(Stage::VERTEX_SHADER, Access::SHADER_STORAGE_READ);
        if commands.frames.has_compute_queue() {
            // An acquire belongs to no stage, so nothing narrower would order it after the release.
            commands.wait_for(simulated, Stage::ALL_COMMANDS);
            commands.barrier(
                "particles.acquire",
                "The graphics family takes the sprites, and makes them visible to the vertex shader.",
                [to_vertices.transfer(Queue::Compute, Queue::Graphics)],
            );
        } else {
            commands.barrier(
                "particles.sprites-to-draw",
                "The vertex shader fetches the sprites that the interpolation stored.",
                [to_vertices.src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)],
            );
        }
    }

    pub fn draw(&self, commands: &mut Commands, shot: &Shot) {
        self.painter.draw(commands, shot, &self.layers, &self.sprites[commands.frames.slot()].sets);
    }

    /// Reads back the sprites that this frame has drawn at `time`, layer by layer, with positions in the world.
    /// It waits for the GPU, so it is for counters and tests.
    pub fn read_back(&self, frames: &mut Frames, time: Time) -> Result<Vec<Vec<Sprite>>> {
        let drawn = &self.sprites[frames.slot()].buffer;
        let copy = Buffer::new(
            &frames.device,
            "particles.readback",
            drawn.bytes(),
            BufferUsage::TRANSFER_DST,
            Memory::Readback,
        )?;
        let is_alive = |placed: &&PlacedLayer| placed.is_alive_during(time, time);

        let mut commands = frames.commands("particles readback", Queue::Graphics)?;
        commands.barrier(
            "particles.sprites-to-copy",
            "The sprites are visible to the vertex stage only. Chaining from that stage shows them to the copy too.",
            [drawn.barrier().src(Stage::VERTEX_SHADER, Access::NONE).dst(Stage::COPY, Access::TRANSFER_READ)],
        );
        for PlacedLayer { slots, .. } in self.layers.iter().filter(is_alive) {
            commands.copy_buffer(
                "particles.readback",
                &drawn.slice::<Sprite>(slots.clone()),
                &copy.slice::<Sprite>(slots.clone()),
            );
        }
        commands.barrier(
            "particles.copy-to-host",
            "A fence alone does not make the copy's writes visible to the host.",
            [copy.barrier().src(Stage::COPY, Access::TRANSFER_WRITE).dst(Stage::HOST, Access::HOST_READ)],
        );
        commands.submit()?;
        frames.wait_for_submitted()?;

        let sprites: Vec<Sprite> = frames.read(&copy);
        let living = |placed: &PlacedLayer| {
            let (slots, origin) =
                (if is_alive(&placed) { placed.slots.clone() } else { 0..0 }, placed.origin(time).as_vec3());
            let alive = sprites[slots].iter().filter(|sprite| (0.0..1.0).contains(&sprite.age));
            alive.map(|sprite| Sprite { position: sprite.position + origin, ..*sprite }).collect()
        };
        Ok(self.layers.iter().map(living).collect())
    }
}
