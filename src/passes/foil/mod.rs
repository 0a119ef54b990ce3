//! Embossed foil: a diffraction grating over a print.

mod images;

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use glam::DVec2;
use image::RgbaImage;

use super::transmissive::{DepthLayers, DrawContext, LoadContext, TransmissiveEffect, half_size};
use super::{DiagnosticView, Palette};
use crate::assets::LoadedScene;
use crate::gpu::blocks::{FoilControls, FoilPush};
use crate::gpu::{Buffer, Commands, Constants, Descriptor, DescriptorSet, Device, Image, Sampler, Variants, shaders};
use crate::scene::{Foil, Material};
use crate::world::{PerView, World, per_view, uniform_block};

pub(crate) const VIEWS: &[DiagnosticView] = &[
    color_view("foil-mask", "Stripes in red, and stars in green"),
    DiagnosticView { name: "groove-angle", about: "The way that the grooves run", palette: Palette::Directions },
    DiagnosticView { name: "wavelength", about: "The strongest, in nanometres", palette: Palette::Heat(720.0) },
    color_view("calibrated", "The diffracted light alone"),
    color_view("stripe-gratings", "The same, without the stars"),
    color_view("shallow-relief", "The same, with grooves 24 nm high"),
    color_view("broad-azimuth", "The same, with a disorder of 0.08"),
];

const fn color_view(name: &'static str, about: &'static str) -> DiagnosticView {
    DiagnosticView { name, about, palette: Palette::Colors }
}

/// An estimate of the work for one pixel, which sums the diffraction orders along the lamp.
const STEPS_PER_PIXEL: u64 = 256;

pub(crate) struct FoilEffect {
    pipelines: Variants,
    observer_lut: Image,
    /// The key is the object's index.
    cards: BTreeMap<usize, Card>,
}

struct Card {
    art: Image,
    /// Each draw writes its view's copy, so an edit never touches one that a frame in flight reads.
    controls: PerView<Buffer>,
    /// Set 3 of `glsl/foil/shade.comp`.
    sets: PerView<DescriptorSet>,
}

impl FoilEffect {
    pub fn new(commands: &mut Commands, context: &LoadContext) -> Result<Self> {
        let device = commands.gpu();
        let loaded = &context.world.loaded;
        let observer_lut = images::upload_observer_lut(commands)?;
        let mut cards = BTreeMap::new();
        for (index, object) in loaded.scene.objects.iter().enumerate() {
            let Material::Foil(_) = object.material else { continue };
            let art = images::upload_art(commands, print_of(loaded, index))?;
            let controls =
                per_view(|slot| Buffer::uniform::<FoilControls>(&device, &format!("foil.controls[{slot}]")))?;
            let sets = make_sets(&device, context.depth_layers(), &controls, &art, &observer_lut)?;
            cards.insert(index, Card { art, controls, sets });
        }
        Ok(Self { pipelines: Variants::new(&device, &shaders::FOIL_SHADE_COMP), observer_lut, cards })
    }
}

impl TransmissiveEffect for FoilEffect {
    fn variant(&self, world: &World, object: usize) -> Constants {
        variant_of(as_foil(&world.loaded.scene.objects[object].material))
    }

    fn draw(&mut self, commands: &mut Commands, context: &mut DrawContext) -> Result<()> {
        let DrawContext { view, placement, .. } = *context;
        let foil = as_foil(placement.material);
        let strip = &foil.strip;
        let card = self.cards.get_mut(&placement.object).expect("each foil object has a card");
        let controls = uniform_block!(FoilControls from foil {
            glow, backing, seed, pitch, relief, groove_angle, coherence, disorder, base, stripes, stars;
            power: strip.power as f32,
            temperature: strip.temperature as f32
        });
        commands.frames.write(&mut card.controls[view.slot], &[controls]);

        let to_card = placement.axes().transpose();
        let push = FoilPush {
            rotation: placement.axes().as_mat3(),
            eye: (to_card * -placement.transform.translation).as_vec3(),
            // The shader divides by this, and a mesh may have no width or no height.
            half_size: half_size(placement).truncate().max(DVec2::splat(1e-9)).as_vec2(),
            lamp: (to_card * strip.centre.0).as_vec3(),
            half_lamp: (to_card * strip.axis.0.normalize() * strip.half_length).as_vec3(),
            view: DiagnosticView::code(view.diagnostic, VIEWS),
            object_row: context.first_row(),
        };
        let pipeline = self.pipelines.get(&context.constants.clone().offering_all(&variant_of(foil)))?;
        let workload = context.workload(STEPS_PER_PIXEL);

        context.draw_depth_layers(commands);
        context.begin_shading(commands);
        commands.dispatch("foil.shade", pipeline, &context.sets(&card.sets[view.slot]), &push, workload);
        Ok(())
    }

    /// Only another print needs new images. An edited scene shares the prints that it keeps, so addresses are compared.
    fn update(&mut self, _commands: &mut Commands, earlier: &LoadedScene, edited: &LoadedScene) -> Result<bool> {
        let address = |loaded: &LoadedScene, index| print_of(loaded, index).map(std::ptr::from_ref);
        Ok(self.cards.keys().all(|&index| address(earlier, index) == address(edited, index)))
    }

    fn bind_depth_layers(&mut self, device: &Rc<Device>, layers: &DepthLayers) -> Result<()> {
        for card in self.cards.values_mut() {
            card.sets = make_sets(device, layers, &card.controls, &card.art, &self.observer_lut)?;
        }
        Ok(())
    }
}

fn variant_of(foil: &Foil) -> Constants {
    Constants::default().with("HAS_ART", foil.art.is_some())
}

fn as_foil(material: &Material) -> &Foil {
    let Material::Foil(foil) = material else { unreachable!("the object is foil") };
    foil
}

/// The image that a foil object names as its `art`.
fn print_of(loaded: &LoadedScene, object: usize) -> Option<&RgbaImage> {
    let path = as_foil(&loaded.scene.objects[object].material).art.as_ref()?;
    Some(loaded.prints[path].as_ref())
}

fn make_sets(
    device: &Rc<Device>,
    layers: &DepthLayers,
    controls: &PerView<Buffer>,
    art: &Image,
    observer_lut: &Image,
) -> Result<PerView<DescriptorSet>> {
    per_view(|slot| {
        let mut descriptors = layers.descriptors();
        descriptors.extend([
            ("foil", Descriptor::Buffer(controls[slot].whole())),
            ("art", Descriptor::Sampled(art.whole(), Sampler::Mipped)),
            ("observer", Descriptor::Sampled(observer_lut.whole(), Sampler::Linear)),
        ]);
        DescriptorSet::new(device, &shaders::FOIL_SHADE_COMP, 3, &descriptors)
    })
}
