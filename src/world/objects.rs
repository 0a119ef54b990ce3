//! What the host keeps of each object, to cull it and to write its row of the object table.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DVec3};

use super::changes::ChangeRows;
use super::layout::WorldLayout;
use crate::assets::{LoadedScene, PlacedInstance};
use crate::geometry::Sphere;
use crate::geometry::animation::{Motion, RigPose};
use crate::scene::{Material, Object, Time};

/// Up to this many instances of an object are culled one by one, and more in runs.
const MAX_CULLED_RUNS: usize = 512;

/// An object's facts that do not change while the scene plays.
pub(crate) struct WorldObject {
    /// Half the size of the box round all its instances, in its own axes.
    pub half_extent: DVec3,
    /// Its instances, in runs that are culled together.
    pub runs: Vec<InstanceRun>,
    /// From its mesh's unit ball to model space.
    pub(super) to_model: DVec3,
    /// Half the size of its mesh, in model space.
    pub(super) half_size: DVec3,
    pub(super) material: u32,
    pub(super) moss_upward: f32,
    pub(super) changes: ChangeRows,
    /// The centre of the box round all its instances, in its own coordinates.
    centre: DVec3,
    starting_size: f64,
    /// In metres, the most that its material raises it by at its starting size, and that moss does.
    max_relief: f64,
    max_moss: f64,
    /// Its transform, if it has neither keys nor spin.
    fixed_transform: Option<DAffine3>,
    /// `None` unless a clip moves it as a whole.
    carrier: Option<Carrier>,
}

/// The joint that carries a rigid part of a model.
#[derive(Clone, Copy)]
struct Carrier {
    /// An index into the layout's `players`.
    player: usize,
    joint: usize,
}

/// Instances of one object that follow each other in the table.
pub(crate) struct InstanceRun {
    pub rows: std::ops::Range<u32>,
    /// Round them all, in the object's axes and from the centre of its box.
    pub sphere: Sphere,
    pub is_mirrored: bool,
    /// For a run of one instance, the transform from the mesh's unit ball to those axes.
    pub only: Option<DAffine3>,
}

/// Where an object is at one time.
#[derive(Clone, Copy)]
pub(crate) struct ObjectPose {
    /// From its own coordinates to the world.
    pub placement: DAffine3,
    /// The same, but from the centre of its box.
    pub from_centre: DAffine3,
    /// Its size over the size that it starts with. A keyframed scale may pass through zero.
    pub growth: f64,
    /// In metres, the most that its surface stands off its mesh.
    pub max_displacement: f64,
}

impl ObjectPose {
    /// Where each object of a scene is at `time`.
    pub fn all(objects: &[WorldObject], loaded: &LoadedScene, time: Time) -> Vec<Self> {
        Self::of_each(0..objects.len(), objects, loaded, time)
    }

    /// The same for the objects with these indices.
    pub(super) fn of_each(
        indices: impl Iterator<Item = usize>,
        objects: &[WorldObject],
        loaded: &LoadedScene,
        time: Time,
    ) -> Vec<Self> {
        let mut poses_by_player = HashMap::new();
        let mut poses = Vec::new();
        for index in indices {
            let object = &objects[index];
            let mut placement = object.own_transform(&loaded.scene.objects[index], time);
            if let Some(Carrier { player, joint }) = object.carrier {
                let rig_pose = poses_by_player.entry(player).or_insert_with(|| pose_of_clip(loaded, index, time));
                placement *= rig_pose.joints[joint];
            }
            poses.push(object.pose(placement));
        }
        poses
    }

    /// Where each object is at time 0, with every model in the pose that it was loaded in. No part has shrunk to
    /// nothing there, as it may have at the start of its clip.
    pub fn all_as_loaded(objects: &[WorldObject], loaded: &LoadedScene) -> Vec<Self> {
        let pose =
            |(object, written): (&WorldObject, &Object)| object.pose(object.own_transform(written, Time::default()));
        objects.iter().zip(&loaded.scene.objects).map(pose).collect()
    }

    /// The pose that takes the unit ball of an object's mesh to this sphere.
    pub fn in_sphere(loaded: &LoadedScene, object: usize, sphere: Sphere) -> Self {
        let ball = DAffine3::from_translation(sphere.centre) * DAffine3::from_scale(DVec3::splat(sphere.radius));
        let from_ball = loaded.instances[object][0].transform * loaded.meshes[object].mesh.placement();
        let placement = ball * from_ball.inverse();
        let from_centre = placement * DAffine3::from_translation(loaded.bounds[object].centre);
        Self { placement, from_centre, growth: 1.0, max_displacement: 0.0 }
    }
}

/// The pose at `time` of the model that this object is a moving part of.
pub(super) fn pose_of_clip(loaded: &LoadedScene, object: usize, time: Time) -> RigPose {
    let rig = &loaded.motions[object].as_ref().expect("a clip moves the object").rig;
    let animation = loaded.scene.objects[object].animation.as_ref().expect("the object plays a clip");
    rig.pose(animation.seconds_into(rig.seconds, time))
}

/// Half the size of the box round an object's mesh, in its unit ball. A jelly may take any shape within that.
pub(super) fn half_extent_in_ball(loaded: &LoadedScene, object: usize) -> DVec3 {
    match loaded.scene.objects[object].material {
        Material::Jelly(_) => DVec3::ONE,
        _ => loaded.meshes[object].mesh.half_extent(),
    }
}

impl WorldObject {
    pub fn all(loaded: &LoadedScene, layout: &WorldLayout) -> Vec<Self> {
        (0..loaded.scene.objects.len()).map(|index| Self::new(loaded, layout, index)).collect()
    }

    fn new(loaded: &LoadedScene, layout: &WorldLayout, index: usize) -> Self {
        let object = &loaded.scene.objects[index];
        let mesh = &loaded.meshes[index].mesh;
        let place = &layout.objects[index];
        let moss = object.moss();
        let starting_transform = object.transform(Time::default());
        let to_model = mesh.sphere.radius * object.starting_scale();
        let sizes = loaded.instances[index].iter().map(|instance| mean_scale(instance.transform.matrix3));
        let carrier = match (loaded.motions[index].as_ref().map(|part| part.motion), place.player) {
            (Some(Motion::Rigid { joint }), Some(player)) => Some(Carrier { player, joint: joint as usize }),
            _ => None,
        };
        Self {
            half_extent: loaded.bounds[index].half_extent,
            runs: if place.group.is_some() { runs(loaded, index, place.instances.start) } else { Vec::new() },
            to_model,
            half_size: mesh.half_extent() * to_model,
            material: place.material,
            moss_upward: moss.as_ref().map_or(-1.0, |moss| moss.upward as f32),
            changes: place.changes,
            centre: loaded.bounds[index].centre,
            starting_size: mean_scale(starting_transform.matrix3),
            max_relief: place.max_relief * sizes.fold(0.0, f64::max),
            max_moss: moss.map_or(0.0, |moss| 1.5 * moss.thickness),
            fixed_transform: (object.keys.is_empty() && object.spin == 0.0).then_some(starting_transform),
            carrier,
        }
    }

    pub fn is_animated(&self) -> bool {
        self.fixed_transform.is_none() || self.carrier.is_some()
    }

    fn own_transform(&self, written: &Object, time: Time) -> DAffine3 {
        self.fixed_transform.unwrap_or_else(|| written.transform(time))
    }

    fn pose(&self, placement: DAffine3) -> ObjectPose {
        let growth = mean_scale(placement.matrix3) / self.starting_size;
        ObjectPose {
            placement,
            from_centre: placement * DAffine3::from_translation(self.centre),
            growth,
            max_displacement: self.max_relief * growth + self.max_moss,
        }
    }
}

/// The cube root of the factor by which a matrix scales volumes.
pub(super) fn mean_scale(linear: DMat3) -> f64 {
    linear.determinant().abs().cbrt()
}

/// From the unit ball of an object's mesh to the object's axes, from the centre of its box.
pub(super) fn instance_transform(loaded: &LoadedScene, object: usize, instance: &PlacedInstance) -> DAffine3 {
    let from_centre = DAffine3::from_translation(-loaded.bounds[object].centre);
    from_centre * instance.transform * loaded.meshes[object].mesh.placement()
}

fn runs(loaded: &LoadedScene, object: usize, first_row: u32) -> Vec<InstanceRun> {
    let instances = &loaded.instances[object];
    let transforms: Vec<_> = instances.iter().map(|instance| instance_transform(loaded, object, instance)).collect();
    let is_mirrored = |transform: &DAffine3| transform.matrix3.determinant() < 0.0;
    let mut runs = Vec::new();
    let mut row = first_row;
    // A mirrored instance has the other winding, and so needs a draw of its own.
    for same_winding in transforms.chunk_by(|a, b| is_mirrored(a) == is_mirrored(b)) {
        for run in same_winding.chunks(transforms.len().div_ceil(MAX_CULLED_RUNS)) {
            let spheres = run.iter().map(|transform| Sphere::UNIT.transformed(*transform));
            runs.push(InstanceRun {
                rows: row..row + run.len() as u32,
                sphere: spheres.reduce(Sphere::union).expect("no run is empty"),
                is_mirrored: is_mirrored(&run[0]),
                only: (transforms.len() == 1).then_some(run[0]),
            });
            row += run.len() as u32;
        }
    }
    runs
}
