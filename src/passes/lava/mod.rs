//! Lava: a height field that is marched under its mesh.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use glam::{DVec3, UVec2};

use super::body::{Canvas, Layers, Placement};
use super::{DiagnosticView, Palette, RenderView};
use crate::gpu::bake::bake;
use crate::gpu::blocks::LavaPush;
use crate::gpu::{
    Access, Buffer, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Sampler,
    Variants, shaders,
};
use crate::scene::{Lava, Material, Quality, Scene};
use crate::world::uniform_block;

/// An estimate of the work for one pixel, which marches the crust and the fumes.
const STEPS_PER_PIXEL: u64 = 256;

pub const VIEWS: &[DiagnosticView] = &[
    DiagnosticView { name: "lava-height", about: "From the melt to the top of the banks", palette: Palette::Heat(1.0) },
    DiagnosticView { name: "lava-normal", about: "Of the height field and its grain", palette: Palette::Directions },
    DiagnosticView { name: "crust", about: "Red is melt, green is crust and blue is rock", palette: Palette::Colors },
    DiagnosticView { name: "temperature", about: "In kelvins", palette: Palette::Heat(1600.0) },
    DiagnosticView { name: "lava-emission", about: "The surface's own light, raw", palette: Palette::Colors },
    DiagnosticView { name: "glow", about: "That light on the banks and in the fumes", palette: Palette::Colors },
    DiagnosticView { name: "embers", about: "The embers alone", palette: Palette::Colors },
];

/// How far the fumes reach over the mesh, for lava of size 1. `march.comp` has the same.
pub const FUME_HEIGHT: f64 = 2.5;

/// One object's controls and its two images.
struct Flow {
    controls: Buffer,
    maps: [Image; 2],
}

pub struct LavaMarcher {
    pipelines: Variants,
    /// By the object's index, each with its set 3.
    flows: BTreeMap<usize, (Flow, DescriptorSet)>,
}

impl LavaMarcher {
    pub fn new(commands: &mut Commands, scene: &Scene, quality: Quality, layers: Option<&Layers>) -> Result<Self> {
        let (device, mut flows) = (commands.gpu(), BTreeMap::new());
        let mut fields = Variants::new(&device, &shaders::LAVA_FIELD_COMP);
        for (index, object) in scene.objects.iter().enumerate() {
            let (Material::Lava(lava), Some(layers)) = (&object.material, layers) else { continue };
            let mut map = |name, side, is_skin: bool| {
                let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE;
                let image = Image::with_mips(&device, name, UVec2::splat(side), 8, Format::R16G16B16A16_SFLOAT, usage)?;
                let (pipeline, push) = (
                    fields.get(&Constants::default().with("IS_SKIN", is_skin))?,
                    uniform_block!(LavaFieldPush from lava { seed, molten }),
                );
                for level in (0..image.mips()).map(|level| image.mip(level)) {
                    let set = pipeline.set(1, &[("baked", Descriptor::Storage(level))])?;
                    bake(commands, "lava.field", pipeline, &[&set], &push, level, level.extent);
                }
                anyhow::Ok(image)
            };
            let side = quality.pick([512, 1024, 1024, 2048]);
            let maps = [map("lava.land", side, false)?, map("lava.skin", side / 2, true)?];
            let controls = uniform_block!(LavaControls from lava {
                size, depth, crust, flow, temperature, emission, rock, roughness, grain, glow, embers, fog
            });
            let flow = Flow { controls: commands.frames.uniform("lava.controls", &[controls])?, maps };
            let set = flow.bind(&device, layers)?;
            flows.insert(index, (flow, set));
        }
        Ok(Self { pipelines: Variants::new(&device, &shaders::LAVA_MARCH_COMP), flows })
    }

    pub fn resize(&mut self, device: &Rc<Device>, layers: &Layers) -> Result<()> {
        self.flows.values_mut().try_for_each(|(flow, set)| flow.bind(device, layers).map(|new| *set = new))
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        (canvas, layers, world): (&mut Canvas, &Layers, &crate::world::World),
        at: &Placement,
        lava: &Lava,
    ) -> Result<()> {
        let edges = at.half_edges();
        let (rotation, half_size) = (at.axes(), DVec3::from_array([0, 1, 2].map(|axis| edges.col(axis).length())));
        let push = LavaPush {
            rotation: rotation.as_mat3(),
            eye: (rotation.transpose() * -at.transform.translation / lava.size).as_vec3(),
            half_size: (half_size / lava.size).as_vec3(),
            time: shot.time.seconds() as f32,
            view: DiagnosticView::code(shot.diagnostic, VIEWS),
        };
        let pipeline = self
            .pipelines
            .get(&canvas.constants.clone().with("IS_LEVEL", half_size.y <= 1e-6 * half_size.max_element()))?;
        layers.draw(commands, shot, world, at);
        canvas.begin(commands, shot, at, None, Access::SHADER_STORAGE_WRITE);
        commands.dispatch(
            "lava.march",
            pipeline,
            &canvas.sets(shot, at, &self.flows[&at.object].1),
            &push,
            super::body::workload(at, STEPS_PER_PIXEL),
        );
        Ok(())
    }
}

impl Flow {
    fn bind(&self, device: &Rc<Device>, layers: &Layers) -> Result<DescriptorSet> {
        let [land, skin] = self.maps.each_ref().map(|map| Descriptor::Sampled(map.whole(), Sampler::Mipped));
        let own = [("lava", Descriptor::Buffer(self.controls.whole())), ("land_map", land), ("skin_map", skin)];
        DescriptorSet::new(
            device,
            &shaders::LAVA_MARCH_COMP,
            3,
            &layers.descriptors().into_iter().chain(own).collect::<Vec<_>>(),
        )
    }
}
