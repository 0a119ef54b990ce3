//! Jelly: a soft body that is solved on the host. The picture, the shadow and the caustics are all traced through one state of it.

mod caustics;
mod shell;

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use caustics::Caustics;
use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};
use shell::Shell;

use super::body::{Canvas, Placement};
use super::{DiagnosticView, Palette, PerView, RenderView, per_view};
use crate::assets::LoadedScene;
use crate::geometry::Sphere;
use crate::gpu::blocks::JellyPush;
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Descriptor, DescriptorSet, Device, Format, Memory, Sampler, TexelView,
    Variants, shaders,
};
use crate::physics::jelly::{Cage, SoftBody};
use crate::physics::optics::{Cauchy, extinction};
use crate::physics::replay::{Ray, Replay};
use crate::physics::spectrum::bands;
use crate::scene::{Jelly, Material, Scene, Time};

pub const VIEWS: &[DiagnosticView] = &[
    DiagnosticView { name: "jelly-thickness", about: "The path inside it, in metres", palette: Palette::Heat(0.2) },
    DiagnosticView { name: "strain", about: "The size of the Green strain", palette: Palette::Heat(0.8) },
    DiagnosticView {
        name: "caustics",
        about: "The sunlight that it lets through to the floor",
        palette: Palette::Colors,
    },
];

/// Half the side of the field on the floor, in radii of the body, under a high sun.
const FIELD_REACH: f64 = 1.35;

/// One state on the device: the nodes, the triangles and their corners; and set 3 for the trace and for the photons.
struct Upload {
    buffers: [Buffer; 3],
    sets: [DescriptorSet; 2],
}

struct Wobbling {
    replay: Replay<SoftBody>,
    floor: f64,
    shell: Shell,
    /// Towards a sun that is up.
    sunward: Option<DVec3>,
    caustics: Caustics,
    uploads: PerView<Upload>,
}

pub struct JellyTracer {
    pipelines: Variants,
    /// By the object's index.
    bodies: BTreeMap<usize, Wobbling>,
}

impl JellyTracer {
    pub fn new(device: &Rc<Device>, loaded: &LoadedScene) -> Result<Self> {
        let mut bodies = BTreeMap::new();
        for (index, object) in loaded.scene.objects.iter().enumerate() {
            if let Material::Jelly(jelly) = &object.material {
                bodies.insert(index, Wobbling::new(device, loaded, index, jelly)?);
            }
        }
        Ok(Self { pipelines: Variants::new(device, &shaders::JELLY_TRACE_COMP), bodies })
    }

    pub fn seek(&mut self, scene: &Scene, time: Time) {
        for body in self.bodies.values_mut() {
            body.replay.seek(time.seconds());
            body.shell.follow(body.replay.state(), body.floor);
            body.sunward = scene.sunward(time).filter(|sunward| sunward.y > 0.02);
        }
    }

    /// Whether it took hold of one.
    pub fn grab(&mut self, ray: Ray) -> bool {
        self.bodies.values_mut().any(|body| body.replay.disturb(|body| body.grab(ray)))
    }

    /// `None` lets go.
    pub fn drag(&mut self, ray: Option<Ray>) {
        self.bodies.values_mut().for_each(|body| _ = body.replay.disturb(|body| body.drag(ray)));
    }

    /// Round an object's body and the floor that it shades.
    pub fn bounds(&self, index: usize) -> Option<Sphere> {
        let body = self.bodies.get(&index)?;
        let Sphere { centre, radius } = body.shell.bounds;
        Some(body.field().union(Sphere { centre, radius: 1.8 * radius }))
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        canvas: &mut Canvas,
        at: &Placement,
        jelly: &Jelly,
    ) -> Result<()> {
        let body = self.bodies.get_mut(&at.object).expect("it is a jelly");
        let (Sphere { centre, radius }, field) = (body.shell.bounds, body.field());
        let (depth, law) = (
            jelly.tint_depth.unwrap_or(body.replay.state().height()) / radius,
            Cauchy::fit(jelly.ior, Some(jelly.abbe)),
        );
        let spectrum = bands(3, 0.0);
        let push = JellyPush {
            centre: (centre - shot.camera.eye).as_vec3(),
            radius: radius as f32,
            extinction: extinction(jelly.tint.linear(), depth),
            scattering: extinction(Vec3::splat(1.0 - jelly.cloudiness as f32), depth).x,
            iors: [2, 1, 0].map(|band| law.index(spectrum[band].wavelength_nm) as f32).into(),
            floor_y: ((body.floor - centre.y) / radius) as f32,
            field_centre: ((field.centre - centre) / radius).xz().as_vec2(),
            field_reach: (field.radius / radius) as f32,
            view: DiagnosticView::code(shot.diagnostic, VIEWS),
        };
        let Upload { buffers: [nodes, triangles, corners], sets: [for_trace, for_photons] } =
            &mut body.uploads[shot.slot];
        commands.frames.write(nodes, &body.shell.bvh.nodes);
        commands.frames.write(triangles, &body.shell.bvh.triangles);
        commands.frames.write(corners, &body.shell.corners);
        body.caustics.renew(commands, shot, body.sunward.map(|_| &*for_photons), &push);

        let pipeline = self.pipelines.get(&canvas.constants)?;
        canvas.begin(commands, shot, at, None, Access::SHADER_STORAGE_WRITE);
        // A path meets the shell about eight times at most.
        let work = super::body::workload(at, 8 * super::body::steps_per_ray(at));
        commands.dispatch("jelly.trace", pipeline, &canvas.sets(shot, at, for_trace), &push, work);
        Ok(())
    }
}

impl Wobbling {
    fn new(device: &Rc<Device>, loaded: &LoadedScene, index: usize, jelly: &Jelly) -> Result<Self> {
        let (mesh, placed) = (&loaded.meshes[index], loaded.scene.objects[index].transform(Time::default()));
        let (scale, rotation, position) = placed.to_scale_rotation_translation();
        let sized = |at: &Vec3| scale * mesh.mesh.placement().transform_point3(at.as_dvec3());
        let points: Vec<_> = mesh.mesh.positions.iter().map(sized).collect();
        let cage = Cage::fill(&points);
        let floor = jelly.floor.expect("loading gives each jelly a floor");
        let body = SoftBody::new(&cage, DAffine3::from_rotation_translation(rotation, position), jelly.gel(floor));
        let (mut shell, caustics) = (Shell::new(mesh, &points, &cage, scale.x < 0.0), Caustics::new(device)?);
        shell.follow(&body, floor);
        let uploads = per_view(|slot| {
            let buffer = |name, bytes| {
                Buffer::new(
                    device,
                    &format!("jelly.{name}[{slot}]"),
                    bytes,
                    BufferUsage::UNIFORM_TEXEL_BUFFER,
                    Memory::Upload,
                )
            };
            let nodes = buffer("nodes", size_of_val(&shell.bvh.nodes[..]))?;
            let triangles = buffer("triangles", size_of_val(&shell.bvh.triangles[..]))?;
            let corners = buffer("corners", size_of_val(&shell.corners[..]))?;
            let texels = |buffer: &Buffer| TexelView::new(buffer.whole(), Format::R32G32B32A32_SFLOAT);
            let all = [
                ("nodes", Descriptor::Texels(&texels(&nodes)?)),
                ("triangles", Descriptor::Texels(&texels(&triangles)?)),
                ("corners", Descriptor::Texels(&texels(&corners)?)),
                ("field", Descriptor::Sampled(caustics.field.whole(), Sampler::Linear)),
            ];
            let for_trace = DescriptorSet::new(device, &shaders::JELLY_TRACE_COMP, 3, &all)?;
            let for_photons = DescriptorSet::new(device, &shaders::JELLY_PHOTONS_COMP, 3, &all[..3])?;
            Ok(Upload { buffers: [nodes, triangles, corners], sets: [for_trace, for_photons] })
        })?;
        Ok(Self { replay: Replay::new(body), floor, shell, sunward: None, caustics, uploads })
    }

    /// The middle of its shadow, and half the side of the field round that.
    fn field(&self) -> Sphere {
        let (Sphere { centre, radius }, sunward) = (self.shell.bounds, self.sunward.unwrap_or(DVec3::Y));
        Sphere {
            centre: centre - sunward * (centre.y - self.floor) / sunward.y,
            radius: FIELD_REACH * radius / sunward.y.max(0.2),
        }
    }
}
