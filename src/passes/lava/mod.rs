//! Lava: a height field that is ray marched under its mesh.

mod fields;

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use fields::{FieldPipelines, Fields};

use super::transmissive::{DepthLayers, DrawContext, LoadContext, TransmissiveEffect, half_size};
use super::{DiagnosticView, Palette};
use crate::assets::LoadedScene;
use crate::gpu::blocks::{LavaControls, LavaPush};
use crate::gpu::{Buffer, Commands, Descriptor, DescriptorSet, Device, Variants, shaders};
use crate::scene::{Lava, Material, Scene};
use crate::world::{ObjectPose, PerView, per_view, uniform_block};

pub(crate) const VIEWS: &[DiagnosticView] = &[
    DiagnosticView { name: "lava-height", about: "From the melt to the top of the banks", palette: Palette::Heat(1.0) },
    DiagnosticView { name: "lava-normal", about: "Of the height field and its grain", palette: Palette::Directions },
    DiagnosticView { name: "crust", about: "Red is melt, green is crust and blue is rock", palette: Palette::Colors },
    DiagnosticView { name: "temperature", about: "In kelvins", palette: Palette::Heat(1600.0) },
    DiagnosticView { name: "lava-emission", about: "The surface's own light, raw", palette: Palette::Colors },
    DiagnosticView { name: "glow", about: "That light on the banks and in the fumes", palette: Palette::Colors },
    DiagnosticView { name: "embers", about: "The embers alone", palette: Palette::Colors },
];

/// An estimate of the work for one pixel, which marches the crust and the fumes.
const STEPS_PER_PIXEL: u64 = 256;

/// How far the fumes reach over the mesh, for lava of size 1. `glsl/lava/fumes.glsl` has the same.
const FUME_HEIGHT: f64 = 2.5;

pub(crate) struct LavaEffect {
    pipelines: Variants,
    field_pipelines: FieldPipelines,
    /// The key is the object's index.
    objects: BTreeMap<usize, LavaObject>,
}

struct LavaObject {
    fields: Fields,
    /// Each draw writes its view's copy, so an edit never touches one that a frame in flight reads.
    controls: PerView<Buffer>,
    /// Set 3 of `glsl/lava/march.comp`.
    sets: PerView<DescriptorSet>,
}

impl LavaEffect {
    pub fn new(commands: &mut Commands, context: &LoadContext) -> Result<Self> {
        let device = commands.gpu();
        let field_pipelines = FieldPipelines::new(&device)?;
        let mut objects = BTreeMap::new();
        for (index, object) in context.world.loaded.scene.objects.iter().enumerate() {
            let Material::Lava(lava) = &object.material else { continue };
            let mut fields = Fields::new(&device, &field_pipelines, context.quality)?;
            fields.bake_if_stale(commands, &field_pipelines, lava);
            let controls =
                per_view(|slot| Buffer::uniform::<LavaControls>(&device, &format!("lava.controls[{slot}]")))?;
            let sets = make_sets(&device, context.depth_layers(), &fields, &controls)?;
            objects.insert(index, LavaObject { fields, controls, sets });
        }
        Ok(Self { pipelines: Variants::new(&device, &shaders::LAVA_MARCH_COMP), field_pipelines, objects })
    }
}

impl TransmissiveEffect for LavaEffect {
    fn draw(&mut self, commands: &mut Commands, context: &mut DrawContext) -> Result<()> {
        let DrawContext { view, placement, .. } = *context;
        let lava = as_lava(placement.material);
        let object = self.objects.get_mut(&placement.object).expect("each lava object has an entry");
        let controls = uniform_block!(LavaControls from lava {
            size, depth, crust, flow, temperature, emission, rock, roughness, grain, glow, embers, fog
        });
        commands.frames.write(&mut object.controls[view.slot], &[controls]);

        let rotation = placement.axes();
        let half_size = half_size(placement);
        let push = LavaPush {
            rotation: rotation.as_mat3(),
            eye: (rotation.transpose() * -placement.transform.translation / lava.size).as_vec3(),
            half_size: (half_size / lava.size).as_vec3(),
            time: view.time.seconds() as f32,
            view: DiagnosticView::code(view.diagnostic, VIEWS),
            object_row: context.first_row(),
        };
        let is_level = half_size.y <= 1e-6 * half_size.max_element();
        let pipeline = self.pipelines.get(&context.constants.clone().changing("IS_LEVEL", is_level))?;
        let workload = context.workload(STEPS_PER_PIXEL);

        context.draw_depth_layers(commands);
        context.begin_shading(commands);
        commands.dispatch("lava.march", pipeline, &context.sets(&object.sets[view.slot]), &push, workload);
        Ok(())
    }

    fn update(&mut self, commands: &mut Commands, _earlier: &LoadedScene, edited: &LoadedScene) -> Result<bool> {
        for (&index, object) in &mut self.objects {
            let lava = as_lava(&edited.scene.objects[index].material);
            object.fields.bake_if_stale(commands, &self.field_pipelines, lava);
        }
        Ok(true)
    }

    fn bind_depth_layers(&mut self, device: &Rc<Device>, layers: &DepthLayers) -> Result<()> {
        for object in self.objects.values_mut() {
            object.sets = make_sets(device, layers, &object.fields, &object.controls)?;
        }
        Ok(())
    }

    fn bounds_padding(&self, scene: &Scene, object: usize, _pose: &ObjectPose) -> f64 {
        FUME_HEIGHT * as_lava(&scene.objects[object].material).size
    }
}

fn as_lava(material: &Material) -> &Lava {
    let Material::Lava(lava) = material else { unreachable!("the object is lava") };
    lava
}

fn make_sets(
    device: &Rc<Device>,
    layers: &DepthLayers,
    fields: &Fields,
    controls: &PerView<Buffer>,
) -> Result<PerView<DescriptorSet>> {
    per_view(|slot| {
        let mut descriptors = layers.descriptors();
        descriptors.push(("lava", Descriptor::Buffer(controls[slot].whole())));
        descriptors.extend(fields.descriptors());
        DescriptorSet::new(device, &shaders::LAVA_MARCH_COMP, 3, &descriptors)
    })
}
