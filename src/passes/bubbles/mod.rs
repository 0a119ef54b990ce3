//! Soap bubbles: simulated on the host, and traced analytically.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{DAffine3, DVec3, UVec2};

use super::body::{Canvas, Placement};
use super::{Camera, DiagnosticView, Palette, PerView, RenderView, per_view};
use crate::assets::{Aabb, LoadedScene};
use crate::geometry::Sphere;
use crate::gpu::blocks::{self, BubbleSwarm, BubblesPush, FilmBand};
use crate::gpu::{Access, Buffer, Commands, Descriptor, DescriptorSet, Device, Variants, shaders};
use crate::physics::bubbles::{Bubble, DROP_SECONDS, Region, Swarm};
use crate::physics::optics::Cauchy;
use crate::physics::replay::{Ray, Replay};
use crate::physics::spectrum::bands;
use crate::scene::{Bubbles, Floor, Material, Time};

pub const VIEWS: &[DiagnosticView] = &[
    DiagnosticView {
        name: "film-thickness",
        about: "Of the nearest film, in nanometres",
        palette: Palette::Heat(1200.0),
    },
    DiagnosticView { name: "film-normal", about: "Of the nearest film", palette: Palette::Directions },
    DiagnosticView {
        name: "membrane",
        about: "Red for each front one, and blue for each rear",
        palette: Palette::Colors,
    },
];

/// Bubbles appear outside even a picture this wide.
const WIDEST: UVec2 = UVec2::new(2400, 1000);
const WATER_ABBE: f64 = 55.7;

struct Drifting {
    replay: Replay<Swarm>,
    blocks: PerView<(Buffer, DescriptorSet)>,
}

pub struct BubbleTracer {
    pipelines: Variants,
    /// By the object's index.
    swarms: BTreeMap<usize, Drifting>,
}

impl BubbleTracer {
    pub fn new(device: &Rc<Device>, loaded: &LoadedScene) -> Result<Self> {
        let mut swarms = BTreeMap::new();
        for (index, object) in loaded.scene.objects.iter().enumerate() {
            let Material::Bubbles(controls) = &object.material else { continue };
            let (camera, subject) = (loaded.scene.camera.clone(), loaded.subject.clone());
            let is_visible = move |sphere: Sphere, seconds| {
                let lens = Camera::new(&camera.pose(Time::from_seconds(seconds), &subject, 16.0 / 9.0), WIDEST);
                lens.frustum()(sphere) != crate::world::Containment::Outside
            };
            let transform = object.transform(Time::default());
            let Aabb { centre, half_extent } = loaded.bounds[index];
            let region = Region {
                centre: transform.transform_point3(centre),
                half_extent: transform.matrix3.abs() * half_extent,
                floor: (loaded.scene.floor != Floor::None).then(|| loaded.scene.floor.height()),
                is_visible: Rc::new(is_visible),
            };
            let blocks = per_view(|slot| {
                let buffer = Buffer::uniform::<BubbleSwarm>(device, &format!("bubbles.swarm[{slot}]"))?;
                let block = [("swarm", Descriptor::Buffer(buffer.whole()))];
                let set = DescriptorSet::new(device, &shaders::BUBBLES_SHADE_COMP, 3, &block)?;
                Ok((buffer, set))
            })?;
            swarms.insert(index, Drifting { replay: Replay::new(Swarm::new(controls.blower(), region)), blocks });
        }
        Ok(Self { pipelines: Variants::new(device, &shaders::BUBBLES_SHADE_COMP), swarms })
    }

    pub fn seek(&mut self, time: Time) {
        self.swarms.values_mut().for_each(|swarm| swarm.replay.seek(time.seconds()));
    }

    /// Whether it burst one.
    pub fn prick(&mut self, ray: Ray) -> bool {
        self.swarms.values_mut().any(|swarm| swarm.replay.disturb(|swarm| swarm.prick(ray)))
    }

    /// Round all of an object's bubbles.
    pub fn bounds(&self, index: usize) -> Option<Sphere> {
        let swarm = self.swarms.get(&index)?.replay.state();
        swarm.bubbles.iter().map(|bubble| enclose(bubble, swarm.time)).reduce(Sphere::union)
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        canvas: &mut Canvas,
        at: &Placement,
        controls: &Bubbles,
    ) -> Result<()> {
        let Drifting { replay, blocks } = self.swarms.get_mut(&at.object).expect("it has bubbles");
        let (swarm, lens, mut block) = (replay.state(), &shot.camera, BubbleSwarm::zeroed());
        let mut sorted: Vec<_> = swarm.bubbles.iter().collect();
        sorted.sort_by(|a, b| b.position.distance(lens.eye).total_cmp(&a.position.distance(lens.eye)));
        for (rank, bubble) in sorted.into_iter().enumerate() {
            block.bubbles[rank] = describe(bubble, swarm, controls, shot);
            let Sphere { centre, radius } = enclose(bubble, swarm.time);
            let facing = DAffine3::from_mat3_translation(lens.axes, centre - lens.eye);
            let Some(pixels) = lens.project_box(facing, DVec3::splat(radius)) else { continue };
            let [first, last] = [pixels.start, pixels.end - 1].map(|pixel| 64 * pixel / lens.size);
            for axis in 0..2 {
                (first[axis]..=last[axis]).for_each(|cell| block.reach[cell as usize][axis] |= 1 << rank);
            }
        }
        let water = Cauchy::fit(controls.ior, Some(WATER_ABBE));
        for (slot, band) in block.bands.iter_mut().zip(bands(16, shot.spectral_shift)) {
            let (wavelength, ior) = (band.wavelength_nm as f32, water.index(band.wavelength_nm) as f32);
            *slot = FilmBand { weight: band.weight, wavelength, ior };
        }
        let (buffer, set) = &mut blocks[shot.slot];
        commands.frames.write(buffer, &[block]);

        let push =
            BubblesPush { drop_seconds: DROP_SECONDS as f32, view: DiagnosticView::code(shot.diagnostic, VIEWS) };
        let pipeline = self.pipelines.get(&canvas.constants)?;
        canvas.begin(commands, shot, at, None, Access::SHADER_STORAGE_WRITE);
        // Each of a bubble's two walls is evaluated at 16 wavelengths.
        let work = super::body::workload(at, 2 * 16 * swarm.bubbles.len() as u64);
        commands.dispatch("bubbles.shade", pipeline, &canvas.sets(shot, at, set), &push, work);
        Ok(())
    }
}

/// Round its widest wobble, or round its drops as they fly and fall.
fn enclose(bubble: &Bubble, time: f64) -> Sphere {
    const FASTEST_FALL: f64 = 0.36;
    let Some(rupture) = bubble.rupture else {
        let bulge =
            (bubble.stretch() - glam::DMat3::IDENTITY).to_cols_array().map(|part| part * part).iter().sum::<f64>();
        let radius =
            (1.02 + bulge.sqrt()) * (bubble.radius + bubble.lobes()[1].abs()) + 0.01 * bubble.velocity.length();
        return Sphere { centre: bubble.position, radius };
    };
    let fall = 0.5 * FASTEST_FALL * (time - rupture.time);
    Sphere { centre: bubble.position - fall * DVec3::Y, radius: 1.7 * bubble.radius + fall }
}

fn describe(bubble: &Bubble, swarm: &Swarm, controls: &Bubbles, shot: &RenderView) -> blocks::Bubble {
    let (time, [mean, swing]) = (shot.time.seconds(), bubble.lobes());
    let place = |it: &Bubble| {
        it.position + f64::from(it.rupture.is_none()) * (time - swarm.time) * it.velocity - shot.camera.eye
    };
    let mut others: Vec<_> =
        swarm.bubbles.iter().filter(|it| it.number != bubble.number && it.rupture.is_none()).collect();
    let remoteness = |it: &Bubble| it.position.distance(bubble.position) / it.radius;
    others.sort_by(|a, b| remoteness(a).total_cmp(&remoteness(b)));
    blocks::Bubble {
        centre: place(bubble).as_vec3(),
        unstretch: (bubble.stretch() * mean).inverse().as_mat3(),
        radius: bubble.radius as f32,
        axis: bubble.axis.as_vec3(),
        lobe: (swing / mean) as f32,
        thickness: (1e9 * bubble.thickness) as f32,
        drained: (1.0 - ((bubble.birth - time) / controls.drainage).exp()) as f32,
        age: (time - bubble.birth) as f32,
        number: bubble.number,
        hole: bubble.rupture.map_or(DVec3::Y, |it| it.towards).as_vec3(),
        burst_for: bubble.rupture.map_or(-1.0, |it| time - it.time) as f32,
        rim_speed: bubble.rim_speed(controls.surface_tension) as f32,
        neighbours: [0, 1]
            .map(|rank| others.get(rank).map(|it| place(it).extend(it.radius).as_vec4()).unwrap_or_default().into()),
    }
}
