//! Opaque objects, lit by the environment and by spells.

use std::rc::Rc;

use anyhow::Result;

use super::body::{Canvas, Depth, Layers, Placement};
use super::{DiagnosticView, Shot};
use crate::gpu::blocks::LitPush;
use crate::gpu::{Access, Commands, Device, Variants, shaders};
use crate::scene::Lit;

pub struct LitShading(Variants);

impl LitShading {
    pub fn new(device: &Rc<Device>) -> Self {
        Self(Variants::new(device, &shaders::LIT_SHADE_COMP))
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        shot: &Shot,
        (canvas, layers): (&mut Canvas, &Layers),
        at: &Placement,
        lit: &Lit,
    ) -> Result<()> {
        let view = DiagnosticView::code(shot.view, &[]);
        let push = LitPush { albedo: lit.color.linear(), roughness: lit.roughness as f32, view };
        let (pipeline, layers) = (self.0.get(&canvas.constants)?, layers.draw(commands, shot, at, Depth::Nearest));
        canvas.begin(commands, shot, at, None, Access::SHADER_STORAGE_WRITE);
        commands.dispatch("lit.shade", pipeline, &canvas.sets(shot, at, layers), &push, at.extent());
        Ok(())
    }
}
