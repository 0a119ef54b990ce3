//! Light that crosses the scene: soft shadows, occlusion, bounced light, caustics and reflections.
//!
//! 1. `light.surfaces` picks one pixel from each cell of the picture, and notes its surface.
//! 2. `light.shadows`, `light.bounce` and `light.photons` trace rays through the world. None needs another's result,
//!    so they stand between the same two barriers.
//! 3. `light.gather` and `light.denoise` filter what they found. In the viewer, `light.temporal` adds the last frame's.
//! 4. The opaque objects and the floor are shaded in that light. They leave their smooth specular lobes empty.
//! 5. `light.reflections` traces those lobes, and can take what the camera sees from the picture.

mod cells;
mod denoise;
mod diffuse;
mod photons;
mod reflections;
mod temporal;

pub(crate) use diffuse::has_clear_casters;
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use cells::Cells;
use denoise::Denoiser;
use diffuse::DiffuseTracer;
use glam::UVec2;
use reflections::Reflections;
use temporal::Temporal;

use super::traced_light::{GBuffer, LightBudget, ReceivedLight};
use super::{RenderView, Targets};
use crate::gpu::{Access, Commands, Device, Layout, Stage};
use crate::world::{ObjectPose, World};

pub(crate) struct Light {
    cells: Cells,
    tracer: DiffuseTracer,
    denoiser: Denoiser,
    /// This is made when the viewer first accumulates frames.
    temporal: Option<Temporal>,
    reflections: Reflections,
}

impl Light {
    /// `None` for a scene in which no ray could find anything. `gbuffer` is `None` if it has no opaque object.
    pub fn new(
        device: &Rc<Device>,
        world: &World,
        budget: &LightBudget,
        targets: &Targets,
        gbuffer: Option<GBuffer>,
    ) -> Result<Option<Self>> {
        if !world.layout.rays.traces_light {
            return Ok(None);
        }
        let cells = Cells::new(device, targets.color.extent(), budget)?;
        Ok(Some(Self {
            tracer: DiffuseTracer::new(device, world, &cells, targets, gbuffer)?,
            denoiser: Denoiser::new(device, &cells)?,
            temporal: None,
            reflections: Reflections::new(device, &cells, targets)?,
            cells,
        }))
    }

    /// Makes the images anew, and keeps the pipelines.
    pub fn resize(
        &mut self,
        device: &Rc<Device>,
        budget: &LightBudget,
        targets: &Targets,
        gbuffer: Option<GBuffer>,
    ) -> Result<()> {
        self.cells = Cells::new(device, targets.color.extent(), budget)?;
        self.tracer.resize(device, &self.cells, targets, gbuffer)?;
        self.denoiser.resize(device, &self.cells)?;
        self.temporal = None;
        self.reflections.resize(device, &self.cells, targets)
    }

    /// Does steps 1 to 3. The opaque objects lie within `object_pixels`.
    pub fn trace(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        poses: &[ObjectPose],
        object_pixels: Option<Range<UVec2>>,
    ) -> Result<ReceivedLight<'_>> {
        let cells = &self.cells;
        self.tracer.trace(commands, view, world, poses, cells, object_pixels)?;
        self.denoiser.filter(commands, view, world, cells)?;
        if let Some(weight) = view.history_weight {
            let temporal = match &mut self.temporal {
                Some(temporal) => temporal,
                None => self.temporal.insert(Temporal::new(&commands.gpu(), cells)?),
            };
            temporal.blend(commands, view, world, cells, weight)?;
        }
        commands.barrier(
            "light.filter-to-shading",
            "The lighting and the floor upsample the light that the last filter stored.",
            [cells
                .light()
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
        Ok(ReceivedLight { set: &cells.received_set, lobes: &cells.lobes })
    }

    /// Does step 5, which adds to the view's colour.
    pub fn reflect(&mut self, commands: &mut Commands, view: &RenderView, world: &World) -> Result<()> {
        // The colour target of a diagnostic view holds measurements.
        if view.diagnostic.is_some() {
            return Ok(());
        }
        self.reflections.draw(commands, view, world, &self.cells)
    }
}
