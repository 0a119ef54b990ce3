//! Particles: simulated on the compute queue, and handed to the graphics queue as sprites.

mod bands;
mod coarse;
mod constants;
mod drawing;
mod look;
mod painter;
mod plan;
mod simulation;
mod splat;
mod textures;

use std::rc::Rc;

use anyhow::Result;
use bands::Band;
use drawing::{Brush, Drawing};
pub use plan::Muted;
use plan::{Route, glimpsed, plan};
use simulation::Simulation;

use super::{DiagnosticView, Palette, RenderView, Targets};
use crate::gpu::blocks::Sprite;
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Descriptor, DescriptorSet, Device, Frames, Memory, PerFrame, Queue, Signal,
    Stage, per_frame, shaders,
};
use crate::scene::{Quality, Scene, Time};

pub const VIEWS: &[DiagnosticView] = &[
    DiagnosticView { name: "layer", about: "A colour for each layer", palette: Palette::Colors },
    DiagnosticView { name: "age", about: "From 0 at birth to 1 at death", palette: Palette::Heat(1.0) },
    DiagnosticView { name: "overdraw", about: "Sprites shaded at each pixel", palette: Palette::Heat(96.0) },
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// At half size and before the bodies are drawn, for them to refract and to reflect.
    Glimpse,
    Picture,
}

/// One frame's sprites, with a set for each band's share. The next frame's simulation fills the other
/// buffer while these are drawn. It discards what was there, so ownership never has to come back.
struct Sprites {
    buffer: Buffer,
    sets: Vec<DescriptorSet>,
}

pub struct Particles {
    bands: Vec<Band>,
    quality: Quality,
    simulation: Simulation,
    sprites: PerFrame<Sprites>,
    /// The stages that this frame's sprites were made visible to.
    readers: Stage,
    drawing: Drawing,
}

impl Particles {
    /// `None` for a scene without layers.
    pub fn new(commands: &mut Commands, scene: &Scene, quality: Quality, targets: &Targets) -> Result<Option<Self>> {
        let (device, bands) = (commands.gpu(), bands::place(scene));
        let Some(slots) = bands.last().map(|last| last.slots.end) else { return Ok(None) };
        let sprites = per_frame(|slot| {
            let (name, usage) =
                (format!("particles.sprites[{slot}]"), BufferUsage::STORAGE_BUFFER | BufferUsage::TRANSFER_SRC);
            let buffer = Buffer::new(&device, &name, slots * size_of::<Sprite>(), usage, Memory::Device)?;
            let set = |band: &Band| {
                let share = ("sprites", Descriptor::Buffer(buffer.slice::<Sprite>(band.slots.clone())));
                DescriptorSet::new(&device, &shaders::PARTICLES_DRAW_VERT, 2, &[share])
            };
            Ok(Sprites { sets: bands.iter().map(set).collect::<Result<_>>()?, buffer })
        })?;
        let simulation = Simulation::new(commands.frames, &bands, slots)?;
        let drawing = Drawing::new(commands, scene, &bands, quality, targets)?;
        Ok(Some(Self { bands, quality, simulation, sprites, readers: Stage::NONE, drawing }))
    }

    /// Takes an edited scene. Returns false if the particles must be built anew.
    pub fn update(&mut self, _commands: &mut Commands, earlier: &Scene, edited: &Scene) -> Result<bool> {
        Ok(earlier.spells == edited.spells && earlier.floor == edited.floor)
    }

    /// Draws the sprites at half size, for transmissive objects to refract. Only a scene with such objects needs it.
    pub fn draw_refraction_source(&mut self, commands: &mut Commands, view: &RenderView, muted: Muted) -> Result<()> {
        if view.targets.refraction_source.is_none() {
            return Ok(());
        }
        self.draw_for(commands, view, Purpose::Glimpse, muted)
    }

    /// Draws the sprites over the finished scene.
    pub fn draw(&mut self, commands: &mut Commands, view: &RenderView, muted: Muted) -> Result<()> {
        self.draw_for(commands, view, Purpose::Picture, muted)
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.drawing.resize(device, targets)
    }

    /// Steps to `time` and writes this frame's sprites.
    pub fn simulate(&mut self, commands: &mut Commands, time: Time) {
        let Sprites { buffer, sets } = &self.sprites[commands.frames.slot()];
        self.simulation.advance(commands, &self.bands, time);
        self.simulation.interpolate(commands, &self.bands, sets, time);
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

    /// Takes over the sprites for `shots`. `simulated` is the signal of the batch that `simulate` went into.
    pub fn acquire(&mut self, commands: &mut Commands, simulated: Signal, shots: &[&RenderView], muted: Muted) {
        let strokes = shots.iter().flat_map(|shot| plan(&self.bands, shot, self.quality, muted));
        let splatter = if shots[0].targets.refraction_source.is_some() {
            Stage::COMPUTE_SHADER | Stage::VERTEX_SHADER
        } else {
            Stage::COMPUTE_SHADER
        };
        let stages = strokes.map(|it| if it.route == Route::Splat { splatter } else { Stage::VERTEX_SHADER });
        self.readers = stages.reduce(|all, stage| all | stage).unwrap_or(Stage::VERTEX_SHADER);
        let buffer = &self.sprites[commands.frames.slot()].buffer;
        let to_readers = buffer.barrier().dst(self.readers, Access::SHADER_STORAGE_READ);
        if commands.frames.has_compute_queue() {
            // An acquire belongs to no stage, so nothing narrower would order it after the release.
            commands.wait_for(simulated, Stage::ALL_COMMANDS);
            commands.barrier(
                "particles.acquire",
                "The graphics family takes the sprites, and makes them visible to the shaders that draw them.",
                [to_readers.transfer(Queue::Compute, Queue::Graphics)],
            );
        } else {
            commands.barrier(
                "particles.sprites-to-draw",
                "The shaders that draw fetch the sprites that the interpolation stored.",
                [to_readers.src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)],
            );
        }
    }

    fn draw_for(&mut self, commands: &mut Commands, shot: &RenderView, purpose: Purpose, muted: Muted) -> Result<()> {
        let brush = Brush { shot, sprites: &self.sprites[commands.frames.slot()].sets };
        let strokes = plan(&self.bands, shot, self.quality, muted);
        match shot.targets.refraction_source.as_ref().filter(|_| purpose == Purpose::Glimpse) {
            Some(images) => self.drawing.glimpse(commands, &brush, images, &glimpsed(strokes, shot)),
            None => self.drawing.draw(commands, &brush, &strokes)?,
        }
        Ok(())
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
        let live = |band: &Band| {
            let slots = band.live(time, time);
            band.slots.start + slots.start as usize..band.slots.start + slots.end as usize
        };

        let mut commands = frames.commands("particles readback", Queue::Graphics)?;
        commands.barrier(
            "particles.sprites-to-copy",
            "The sprites are visible only to the stages that drew them. Chaining from those shows them to the copy too.",
            [drawn.barrier().src(self.readers, Access::NONE).dst(Stage::COPY, Access::TRANSFER_READ)],
        );
        for slots in self.bands.iter().map(live).filter(|slots| !slots.is_empty()) {
            let [from, to] = [drawn, &copy].map(|buffer| buffer.slice::<Sprite>(slots.clone()));
            commands.copy_buffer("particles.readback", &from, &to);
        }
        commands.barrier(
            "particles.copy-to-host",
            "A fence alone does not make the copy's writes visible to the host.",
            [copy.barrier().src(Stage::COPY, Access::TRANSFER_WRITE).dst(Stage::HOST, Access::HOST_READ)],
        );
        commands.submit()?;
        frames.wait_for_submitted()?;

        let sprites: Vec<Sprite> = frames.read(&copy);
        let living = |band: &Band| {
            let (alive, origin) =
                (sprites[live(band)].iter().filter(|it| (0.0..1.0).contains(&it.age)), band.origin(time));
            alive.map(move |sprite| Sprite { position: sprite.position + origin.as_vec3(), ..*sprite })
        };
        let layers = self.bands.chunk_by(|a, b| a.layer_index == b.layer_index);
        Ok(layers.map(|bands| bands.iter().flat_map(living).collect()).collect())
    }
}
