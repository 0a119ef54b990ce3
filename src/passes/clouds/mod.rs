//! Volumetric clouds. Each frame ray-marches one pixel in sixteen, and reconstructs the rest from earlier frames.
//!
//! `model.rs` turns a scene's clouds into uniforms, `shadows.rs` marches them from the sun, `march.rs` marches them
//! from the camera, and `reconstruction.rs` puts those samples on the screen.

mod bands;
mod blue_noise;
mod history;
mod layers;
mod march;
mod model;
mod noise;
mod reconstruction;
mod screen;
mod shadows;
mod specialization;
mod views;

use std::rc::Rc;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::DVec3;
use history::History;
pub(crate) use march::Occluders;
use march::{March, MarchInputs};
use model::Model;
use noise::NoiseTextures;
use reconstruction::Reconstruction;
pub(crate) use screen::CloudTargets;
use screen::{Screen, ScreenLayout};
use shadows::Shadows;
use views::Shown;
pub(crate) use views::VIEWS;

use super::{DiagnosticView, RenderView, Targets};
use crate::gpu::bake::bake;
use crate::gpu::blocks::{CloudModel, CloudPush, Daylight};
use crate::gpu::{
    Access, Buffer, Commands, Constants, Descriptor, DescriptorSet, Device, Frames, ImageView, Layout, PerFrame,
    Signal, Stage, Variants, per_frame, shaders,
};
use crate::scene::{Clouds, Quality, Scene, Time};

/// All that decides how the clouds are drawn.
#[derive(Clone, Copy)]
pub(crate) struct CloudSettings<'a> {
    pub clouds: &'a Clouds,
    pub quality: Quality,
    /// Whether the scene holds anything but the planet's ground that a cloud could be behind.
    pub has_occluders: bool,
}

/// A scene's clouds on the device.
pub(crate) struct Cloudscape {
    pub shadows: Shadows,
    model: Model,
    /// The model at the time of each frame in flight.
    frame_uniforms: PerFrame<ModelUniforms>,
    /// The model at the instant for which the shadow map and the environment map are renewed.
    renewal_uniforms: PerFrame<ModelUniforms>,
    noise: NoiseTextures,
    history: History,
    screen: Screen,
    /// The push constants of the frame that is being recorded.
    push: CloudPush,
    march: March,
    reconstruction: Reconstruction,
    inspect_pipelines: Variants,
    environment_pipelines: Variants,
    environment_sets: [DescriptorSet; 2],
}

struct ModelUniforms {
    buffer: Buffer,
    /// Set 2, which binds the buffer and the noise textures.
    set: DescriptorSet,
}

impl ModelUniforms {
    fn new(device: &Rc<Device>, name: &str, noise: &NoiseTextures) -> Result<Self> {
        let buffer = Buffer::uniform::<CloudModel>(device, name)?;
        let set = noise.model_set(device, &buffer)?;
        Ok(Self { buffer, set })
    }
}

impl Cloudscape {
    /// Records the passes that bake the noise. `environment` has the first mip level of each side of the
    /// environment map.
    pub fn new(
        commands: &mut Commands,
        settings: CloudSettings,
        targets: CloudTargets,
        environment: [&ImageView; 2],
    ) -> Result<Self> {
        let device = commands.gpu();
        let noise = NoiseTextures::bake(commands)?;
        let environment_shader = &shaders::CLOUDS_ENVIRONMENT_MAP_COMP;
        let environment_set = |level| {
            DescriptorSet::new(&device, environment_shader, 1, &[("environment_map", Descriptor::Storage(level))])
        };
        let history = History::new(settings.clouds);
        let layout = ScreenLayout { cell_size: history.cell_size, has_occluders: settings.has_occluders };
        let picture_size = targets.targets.color.extent();
        Ok(Self {
            shadows: Shadows::new(&device, &settings.clouds.shadows, settings.quality, picture_size)?,
            model: Model::new(settings.clouds, settings.quality, settings.has_occluders),
            frame_uniforms: per_frame(|slot| ModelUniforms::new(&device, &format!("clouds.model[{slot}]"), &noise))?,
            renewal_uniforms: per_frame(|slot| {
                ModelUniforms::new(&device, &format!("clouds.renewal[{slot}]"), &noise)
            })?,
            screen: Screen::new(&device, targets, layout, &noise.blue_noise)?,
            noise,
            history,
            push: CloudPush::zeroed(),
            march: March::new(&device),
            reconstruction: Reconstruction::new(&device)?,
            inspect_pipelines: Variants::new(&device, &shaders::CLOUDS_INSPECT_COMP),
            environment_pipelines: Variants::new(&device, environment_shader),
            environment_sets: [environment_set(environment[0])?, environment_set(environment[1])?],
        })
    }

    /// Takes edited clouds, and drops the history. Returns false, and changes nothing, if an image needs another size.
    ///
    /// Every frame writes its own uniforms from the model, so there is nothing to upload.
    pub fn update(&mut self, settings: CloudSettings) -> bool {
        let earlier = &self.model.clouds;
        let edited = settings.clouds;
        if earlier.full_resolution != edited.full_resolution
            || earlier.shadows.resolution != edited.shadows.resolution
            || self.screen.has_occluders() != settings.has_occluders
        {
            return false;
        }
        self.model = Model::new(edited, settings.quality, settings.has_occluders);
        self.history = History::new(edited);
        true
    }

    /// The constants of the march and of the shadow map. Those of its other shaders follow from them.
    pub fn variants(&self) -> Vec<Constants> {
        let specialization = self.model.specialization;
        vec![specialization.constants(), specialization.for_shadows().constants()]
    }

    /// Makes the screen's images anew, which drops the history.
    pub fn resize(&mut self, device: &Rc<Device>, targets: CloudTargets) -> Result<()> {
        let layout = ScreenLayout { cell_size: self.history.cell_size, has_occluders: self.screen.has_occluders() };
        self.screen = Screen::new(device, targets, layout, &self.noise.blue_noise)?;
        self.history.reset();
        Ok(())
    }

    /// Empties the history, as if no frame had been drawn.
    pub fn forget_history(&mut self) {
        self.history = History::new(&self.model.clouds);
    }

    /// The earlier moments that must be drawn before a still at `time`.
    pub fn warm_up_times(&self, time: Time, diagnostic: Option<DiagnosticView>) -> Vec<Time> {
        match Shown::during(diagnostic) {
            Shown::Reconstruction => self.history.missing_times(time),
            Shown::Model | Shown::Nothing => Vec::new(),
        }
    }

    /// Writes the uniforms of this frame.
    pub fn advance(&mut self, frames: &mut Frames, time: Time, eye: DVec3) {
        frames.write(&mut self.frame_uniforms[frames.slot()].buffer, &[self.model.uniforms(time, eye)]);
    }

    /// Sets the instant that [`Self::cast_shadows`] and [`Self::draw_environment`] work for in this frame.
    pub fn prepare_renewal(&mut self, frames: &mut Frames, time: Time, eye: DVec3, sun: DVec3) {
        frames.write(&mut self.renewal_uniforms[frames.slot()].buffer, &[self.model.uniforms(time, eye)]);
        self.history.note_sun(sun);
        self.shadows.place_next_map(&self.model, time, eye, sun);
    }

    /// Adds the clouds to the sky's share of the frame's uniforms.
    pub fn describe(&self, daylight: &mut Daylight, time: Time, eye: DVec3) {
        daylight.overcast = self.model.overcast() as f32;
        daylight.cloud_glow = self.model.diffused_sunlight() as f32;
        self.shadows.describe(daylight, &self.model, time, eye);
    }

    /// Marches the shadow map of a renewal.
    pub fn cast_shadows(&mut self, commands: &mut Commands, frame_set: &DescriptorSet, side: usize) -> Result<()> {
        let model_set = &self.renewal_uniforms[commands.frames.slot()].set;
        self.shadows.cast(commands, frame_set, &self.model, model_set, side)
    }

    /// Draws the sky with its clouds into `environment`, the image that [`Self::new`] was given for this side.
    pub fn draw_environment(
        &mut self,
        commands: &mut Commands,
        sky_frame_set: &DescriptorSet,
        side: usize,
        environment: &ImageView,
    ) -> Result<()> {
        let pipeline = self.environment_pipelines.get(&self.model.specialization.coarse().constants())?;
        let sets = [sky_frame_set, &self.environment_sets[side], &self.renewal_uniforms[commands.frames.slot()].set];
        let workload = self.model.march_workload(environment.extent);
        bake(commands, "clouds.environment-map", pipeline, &sets, &(), environment, workload);
        Ok(())
    }

    /// Whether this view needs the march. A diagnostic view of the model, or of another effect, does not.
    pub fn marches_for(view: &RenderView) -> bool {
        matches!(Shown::during(view.diagnostic), Shown::Reconstruction)
    }

    /// Finds where the rays must stop, and hands that to the compute queue. [`Self::march`] must follow.
    pub fn prepare_march(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        scene: &Scene,
        occluders: Occluders,
    ) -> Result<()> {
        self.push = self.history.advance(view, DiagnosticView::code(view.diagnostic, VIEWS));
        let inputs = MarchInputs { view, screen: &self.screen, model: &self.model, push: &self.push };
        self.march.prepare(commands, &inputs, scene, occluders)
    }

    /// Submits the march to the compute queue, where it waits until it is `prepared`.
    pub fn march(&mut self, frames: &mut Frames, view: &RenderView, prepared: Signal) -> Result<Signal> {
        let inputs = MarchInputs { view, screen: &self.screen, model: &self.model, push: &self.push };
        let model_set = &self.frame_uniforms[frames.slot()].set;
        self.march.submit(frames, &inputs, model_set, prepared)
    }

    /// Composites the clouds over what has been drawn, or replaces that with one of their diagnostic views. `marched`
    /// is `None` in a view that needs no march.
    pub fn draw(&mut self, commands: &mut Commands, view: &RenderView, marched: Option<Signal>) -> Result<()> {
        if let Some(marched) = marched {
            March::acquire(commands, &self.screen, marched);
            self.reconstruction.draw(commands, view, &self.screen, &self.push)?;
            self.screen.swap_history();
        } else if let Shown::Model = Shown::during(view.diagnostic) {
            self.inspect(commands, view)?;
        }
        Ok(())
    }

    /// Draws a diagnostic view of the model. It marches every pixel, and so needs no history.
    fn inspect(&mut self, commands: &mut Commands, view: &RenderView) -> Result<()> {
        let Targets { color, depth, .. } = view.targets;
        commands.barrier(
            "clouds.before-inspect",
            "A view of the model samples the scene's depth to stop its rays, and overwrites the scene's colour.",
            [
                depth.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
                color.discard_for(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
            ],
        );
        let pipeline = self.inspect_pipelines.get(&self.model.specialization.with_all_weather().constants())?;
        let model_set = &self.frame_uniforms[commands.frames.slot()].set;
        let sets = [view.lit_frame_set, &self.screen.inspect_set, model_set];
        let push = CloudPush { diagnostic: DiagnosticView::code(view.diagnostic, VIEWS), ..CloudPush::zeroed() };
        commands.dispatch("clouds.inspect", pipeline, &sets, &push, self.model.march_workload(view.camera.size));
        Ok(())
    }
}
