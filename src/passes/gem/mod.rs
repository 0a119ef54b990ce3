//! Gems: closed, faceted stones, ray traced through a BVH in compute.

mod hierarchy;
mod stone;

use std::rc::Rc;

use anyhow::Result;
pub use hierarchy::Hierarchy;
use stone::Stone;

use super::{DiagnosticView, Palette, Quality, Shot, Targets};
use crate::assets::LoadedScene;
use crate::gpu::blocks::GemPush;
use crate::gpu::{Commands, Descriptor, DescriptorSet, Device, Layout, STORAGE_READ_WRITE, Stage, Variants, shaders};
use crate::scene::Material;

pub const NODES_VIEW: DiagnosticView = DiagnosticView {
    name: "nodes",
    about: "BVH nodes visited in red, triangles tested in green and rays traced in blue, for one group of wavelengths",
    palette: Palette::Heat(600.0),
};

pub const VIEWS: &[DiagnosticView] = &[
    DiagnosticView { name: "normal", about: "The world normal of the first facet", palette: Palette::Directions },
    DiagnosticView { name: "bounces", about: "Facets met inside the stone", palette: Palette::Heat(16.0) },
    NODES_VIEW,
];

pub struct Gems {
    stones: Vec<Stone>,
    pipelines: Variants,
    set: DescriptorSet,
}

impl Gems {
    /// `None` for a scene without gems.
    pub fn new(
        commands: &mut Commands,
        loaded: &LoadedScene,
        quality: Quality,
        targets: &Targets,
    ) -> Result<Option<Self>> {
        let device = commands.gpu();
        let mut stones = Vec::<Stone>::new();
        for (object, mesh) in loaded.scene.objects.iter().zip(&loaded.meshes) {
            let Material::Gem(gem) = &object.material;
            let hierarchy = match stones.iter().find(|other| Rc::ptr_eq(&other.mesh, mesh)) {
                Some(twin) => twin.hierarchy.clone(),
                None => Rc::new(Hierarchy::upload(commands, &mesh.solid)?),
            };
            stones.push(Stone::new(&device, object, gem, mesh, hierarchy, quality)?);
        }
        let pipelines = Variants::new(&device, &shaders::GEM_TRACE_COMP);
        let set = (!stones.is_empty()).then(|| bind(&device, targets)).transpose()?;
        Ok(set.map(|set| Self { stones, pipelines, set }))
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.set = bind(device, targets)?;
        Ok(())
    }

    pub fn draw(&mut self, commands: &mut Commands, shot: &Shot) -> Result<()> {
        let Targets { color, depth } = shot.targets;
        for stone in &mut self.stones {
            let Some(pixels) = stone.place(commands.frames, shot) else { continue };
            let sets = [shot.frame_set, &self.set, stone.set(commands.frames)];
            let mut groups = stone.spectrum.groups(shot.spectral_shift);
            if shot.view.is_some() {
                groups.truncate(1);
            }
            for (index, &(bands, count)) in groups.iter().enumerate() {
                let (is_first, is_last) = ((index == 0).into(), (index + 1 == groups.len()).into());
                let push =
                    GemPush { bands, corner: pixels.start.as_ivec2(), end: pixels.end.as_ivec2(), is_first, is_last };
                commands.barrier(
                    "gem.before-trace",
                    "The trace tests against the depth drawn so far, and replaces or adds to the colour.",
                    [color, depth]
                        .map(|target| target.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL)),
                );
                let pipeline = self.pipelines.get(&[stone.mesh.solid.convex.into(), count as u32])?;
                commands.dispatch("gem.trace", pipeline, &sets, &push, pixels.end - pixels.start);
            }
        }
        Ok(())
    }
}

fn bind(device: &Rc<Device>, Targets { color, depth }: &Targets) -> Result<DescriptorSet> {
    let images = [("color", Descriptor::Storage(color.whole())), ("depth", Descriptor::Storage(depth.whole()))];
    DescriptorSet::new(device, &shaders::GEM_TRACE_COMP, 1, &images)
}
