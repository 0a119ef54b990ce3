//! Embossed foil: a diffraction grating over a print.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use glam::{DVec2, UVec2};
use image::imageops::{FilterType, resize};
use image::{Rgba, RgbaImage};

use super::body::{Canvas, Layers, Placement};
use super::{DiagnosticView, Palette, RenderView};
use crate::assets::LoadedScene;
use crate::gpu::bake::upload;
use crate::gpu::blocks::FoilPush;
use crate::gpu::{
    Access, Buffer, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Sampler, Variants, shaders,
};
use crate::physics::spectrum::linear_srgb;
use crate::scene::{Foil, Material};
use crate::world::uniform_block;

const fn mode(name: &'static str, about: &'static str) -> DiagnosticView {
    DiagnosticView { name, about, palette: Palette::Colors }
}

/// An estimate of the work for one pixel, which sums the diffraction orders along the lamp.
const STEPS_PER_PIXEL: u64 = 256;

pub const VIEWS: &[DiagnosticView] = &[
    mode("foil-mask", "Stripes in red, and stars in green"),
    DiagnosticView { name: "groove-angle", about: "The way that the grooves run", palette: Palette::Directions },
    DiagnosticView { name: "wavelength", about: "The strongest, in nanometres", palette: Palette::Heat(720.0) },
    mode("calibrated", "The diffracted light alone"),
    mode("stripe-gratings", "The same, without the stars"),
    mode("shallow-relief", "The same, with grooves 24 nm high"),
    mode("broad-azimuth", "The same, with a disorder of 0.08"),
];

struct Card {
    controls: Buffer,
    art: Image,
    observer: Image,
}

pub struct FoilShading {
    pipelines: Variants,
    /// By the object's index, each with its set 3.
    cards: BTreeMap<usize, (Card, DescriptorSet)>,
}

impl FoilShading {
    pub fn new(commands: &mut Commands, loaded: &LoadedScene, layers: Option<&Layers>) -> Result<Self> {
        let (device, mut cards) = (commands.gpu(), BTreeMap::new());
        for (index, object) in loaded.scene.objects.iter().enumerate() {
            let (Material::Foil(foil), Some(layers)) = (&object.material, layers) else { continue };
            let card = Card::new(commands, foil, foil.art.as_ref().map(|path| &*loaded.prints[path]))?;
            let set = card.bind(&device, layers)?;
            cards.insert(index, (card, set));
        }
        Ok(Self { pipelines: Variants::new(&device, &shaders::FOIL_SHADE_COMP), cards })
    }

    pub fn resize(&mut self, device: &Rc<Device>, layers: &Layers) -> Result<()> {
        self.cards.values_mut().try_for_each(|(card, set)| card.bind(device, layers).map(|new| *set = new))
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        (canvas, layers, world): (&mut Canvas, &Layers, &crate::world::World),
        at: &Placement,
        foil: &Foil,
    ) -> Result<()> {
        let (edges, to_card, strip) = (at.half_edges(), at.axes().transpose(), &foil.strip);
        let push = FoilPush {
            rotation: at.axes().as_mat3(),
            eye: (to_card * -at.transform.translation).as_vec3(),
            half_size: DVec2::new(edges.x_axis.length(), edges.y_axis.length()).max(DVec2::splat(1e-9)).as_vec2(),
            lamp: (to_card * strip.centre.0).as_vec3(),
            half_lamp: (to_card * strip.axis.0.normalize() * strip.half_length).as_vec3(),
            view: DiagnosticView::code(shot.diagnostic, VIEWS),
        };
        let pipeline = self.pipelines.get(&canvas.constants.clone().with("HAS_ART", foil.art.is_some()))?;
        layers.draw(commands, shot, world, at);
        canvas.begin(commands, shot, at, None, Access::SHADER_STORAGE_WRITE);
        commands.dispatch(
            "foil.shade",
            pipeline,
            &canvas.sets(shot, at, &self.cards[&at.object].1),
            &push,
            super::body::workload(at, STEPS_PER_PIXEL),
        );
        Ok(())
    }
}

impl Card {
    fn new(commands: &mut Commands, foil: &Foil, print: Option<&RgbaImage>) -> Result<Self> {
        let (device, usage) = (commands.gpu(), ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST);
        let mut level = print.cloned().unwrap_or_else(|| RgbaImage::from_pixel(1, 1, Rgba([0; 4])));
        let art =
            Image::with_mips(&device, "foil.art", level.dimensions().into(), u32::MAX, Format::R8G8B8A8_SRGB, usage)?;
        for mip in (0..art.mips()).map(|index| art.mip(index)) {
            level = resize(&level, mip.extent.x, mip.extent.y, FilterType::Triangle);
            upload(commands, "foil.upload", level.as_raw(), mip)?;
        }
        // A pure colour lies outside sRGB, and is clipped to it.
        let hue = |step| linear_srgb(380.5 + f64::from(step)).as_vec3().map(|part| part.max(0.0)).extend(0.0);
        let observer = Image::new(&device, "foil.observer", UVec2::new(340, 1), Format::R32G32B32A32_SFLOAT, usage)?;
        upload(commands, "foil.upload", &(0..340).map(hue).collect::<Vec<_>>(), observer.whole())?;
        let controls = uniform_block!(FoilControls from foil {
            glow, backing, seed, pitch, relief, groove_angle, coherence, disorder, base, stripes, stars;
            power: foil.strip.power as f32, temperature: foil.strip.temperature as f32
        });
        Ok(Self { controls: commands.frames.uniform("foil.controls", &[controls])?, art, observer })
    }

    fn bind(&self, device: &Rc<Device>, layers: &Layers) -> Result<DescriptorSet> {
        let [distances, normals] = layers.descriptors();
        let own = [
            distances,
            normals,
            ("foil", Descriptor::Buffer(self.controls.whole())),
            ("art", Descriptor::Sampled(self.art.whole(), Sampler::Mipped)),
            ("observer", Descriptor::Sampled(self.observer.whole(), Sampler::Linear)),
        ];
        DescriptorSet::new(device, &shaders::FOIL_SHADE_COMP, 3, &own)
    }
}
