//! Where the objects are in one view, and the order in which they are drawn. This is plain data, and needs no device.
//!
//! Opaque objects come first, and need no order among themselves, since they are depth tested. Nor do clear bodies that
//! trace the scene, since they find each other by rays. Any other object reads the picture so far, so it comes after
//! all that is behind it.

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3, UVec2, Vec3Swizzles};

use super::objects::{half_extent_in_ball, mean_scale};
use super::{Camera, ObjectPose};
use crate::assets::{LoadedMesh, LoadedScene};
use crate::scene::{Color, Material};

/// The pixels of a gem or a glass with more vertices than this are taken to be those of its box.
const MAX_PROJECTED_VERTICES: usize = 4096;

/// An opaque object with all its instances, or one instance of a transmissive object, as a view sees it.
pub(crate) struct Placement<'a> {
    /// Its index among the scene's objects.
    pub object: usize,
    /// For a transmissive object, which of its instances this is.
    pub instance: usize,
    /// Its place in the order of drawing.
    pub rank: usize,
    pub mesh: &'a LoadedMesh,
    pub material: &'a Material,
    /// The tint of a transmissive object's instance.
    pub tint: Color,
    /// From the mesh's unit ball to the world, with the eye as the origin.
    pub transform: DAffine3,
    /// The pixels that it can cover.
    pub pixels: Range<UVec2>,
    /// Half the size of its bounding box, in the unit ball. An opaque object's box holds its instances and its relief.
    half_extent: DVec3,
}

impl Placement<'_> {
    /// The mean radius of its unit ball, in metres.
    pub fn size(&self) -> f64 {
        mean_scale(self.transform.matrix3)
    }

    /// The size of its rectangle of pixels.
    pub fn extent(&self) -> UVec2 {
        self.pixels.end - self.pixels.start
    }

    /// The eye's position in its unit ball.
    pub fn eye(&self) -> DVec3 {
        self.transform.inverse().translation
    }

    /// Its own axes in the world, each of unit length.
    pub fn axes(&self) -> DMat3 {
        let [x, y, z] = DVec3::AXES.map(|axis| (self.transform.matrix3 * axis).normalize());
        DMat3::from_cols(x, y, z)
    }

    /// The columns run from the centre of its box to the middles of three faces.
    pub fn half_edges(&self) -> DMat3 {
        self.transform.matrix3 * DMat3::from_diagonal(self.half_extent)
    }

    /// How far from the eye its box starts and ends along a unit vector.
    pub fn span_along(&self, axis: DVec3) -> Range<f64> {
        let centre = self.transform.translation.dot(axis);
        let reach = (self.half_edges().transpose() * axis).abs().element_sum();
        centre - reach..centre + reach
    }

    /// Whether it is water, and the eye is in it. A flat sheet is taken to be half as deep as it is narrow.
    pub fn submerges_the_eye(&self) -> bool {
        if !matches!(self.material, Material::Water(_)) {
            return false;
        }
        let heights = self.span_along(DVec3::Y);
        let is_within_banks = self.eye().xz().abs().cmplt(self.half_extent.xz()).all();
        let half_edges = self.half_edges();
        let half_width = half_edges.x_axis.length().min(half_edges.z_axis.length());
        let bottom = if self.half_extent.y < 1e-6 { heights.end - half_width } else { heights.start };
        is_within_banks && bottom < 0.0 && heights.end > 0.0
    }

    /// Whether their rectangles share a pixel.
    fn overlaps(&self, other: &Placement) -> bool {
        self.pixels.start.max(other.pixels.start).cmplt(self.pixels.end.min(other.pixels.end)).all()
    }

    /// Whether the two overlap on the screen, and a face of either's box has the eye and `other` on one side and
    /// `self` on the other.
    fn is_behind(&self, other: &Self) -> bool {
        if !self.overlaps(other) {
            return false;
        }
        let separates = |axis: DVec3| {
            let far = self.span_along(axis);
            let near = other.span_along(axis);
            // One may be sunk a little into the other. Two wide sheets have no depth to sink into.
            let total_depth = far.end - far.start + near.end - near.start;
            let slack = (0.02 * self.size().min(other.size())).min(0.25 * total_depth);
            // With the eye between the two, no ray meets both.
            far.start + slack > near.end && far.start > 0.0 && near.end > 0.0
        };
        let faces = [self, other].into_iter().flat_map(|it| DVec3::AXES.map(|axis| it.transform.matrix3 * axis));
        faces.map(DVec3::normalize).any(|axis| separates(axis) || separates(-axis))
    }
}

/// Which objects a [`DrawOrder`] leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Culling {
    /// Those that cover no pixel are left out.
    ToView,
    /// An object that covers no pixel is given one. That picks its shaders, and is no use for a picture.
    None,
}

/// The objects in one view.
pub(crate) struct DrawOrder<'a> {
    placements: Vec<Placement<'a>>,
    /// How many at the start hide what is behind them.
    opaque_count: usize,
    /// No cloud lies in front of the rest. They are then drawn after the clouds, and can show them.
    pub clouds_come_first: bool,
}

impl<'a> DrawOrder<'a> {
    /// `padding` gives the metres by which an object, by its index, may reach past its mesh.
    pub fn new(
        loaded: &'a LoadedScene,
        poses: &[ObjectPose],
        camera: &Camera,
        culling: Culling,
        padding: impl Fn(usize) -> f64,
    ) -> Self {
        let mut in_view = Vec::new();
        for (object, pose) in poses.iter().enumerate() {
            let placed_before = in_view.len();
            place(loaded, object, pose, camera, padding(object), &mut in_view);
            if culling == Culling::None && in_view.len() == placed_before {
                in_view.extend(place_anywhere(loaded, object, camera));
            }
        }
        let (mut placements, see_through): (Vec<_>, Vec<_>) =
            in_view.into_iter().partition(|placement| placement.material.hides_what_is_behind());
        let opaque_count = placements.len();
        placements.extend(back_to_front(see_through, camera));
        // A traced body finds a blended surface by itself, and would show it twice if the picture had it already.
        if let Some(last_traced) = placements.iter().rposition(|placement| placement.material.traces_the_scene()) {
            placements[..=last_traced].sort_by_key(|placement| placement.material.is_blended());
        }
        for (rank, placement) in placements.iter_mut().enumerate() {
            placement.rank = rank;
        }

        let has_no_cloud_in_front = |placement: &Placement| {
            let heights = placement.span_along(DVec3::Y);
            let low = camera.eye.y + heights.start.min(0.0);
            let high = camera.eye.y + heights.end.max(0.0);
            loaded.scene.clouds.iter().all(|clouds| !clouds.lie_between(low, high))
        };
        let clouds_come_first = placements[opaque_count..].iter().all(has_no_cloud_in_front);
        Self { placements, opaque_count, clouds_come_first }
    }

    pub fn all(&self) -> &[Placement<'a>] {
        &self.placements
    }

    /// The opaque objects that are drawn first, in one go.
    pub fn opaque(&self) -> &[Placement<'a>] {
        &self.placements[..self.opaque_count]
    }

    /// The rest from back to front, in runs. A run is one object, or several that trace the scene.
    pub fn sorted_runs(&self) -> impl Iterator<Item = &[Placement<'a>]> {
        let rest = &self.placements[self.opaque_count..];
        rest.chunk_by(|a, b| a.material.traces_the_scene() && b.material.traces_the_scene())
    }
}

/// Adds an object's placements to `in_view`, if they are in view.
fn place<'a>(
    loaded: &'a LoadedScene,
    object: usize,
    pose: &ObjectPose,
    camera: &Camera,
    padding: f64,
    in_view: &mut Vec<Placement<'a>>,
) {
    let mesh = &*loaded.meshes[object];
    let material = &loaded.scene.objects[object].material;
    let from_eye = DAffine3::from_translation(-camera.eye);
    let mut add = |instance: usize, transform: DAffine3, unpadded: DVec3| {
        // A keyframed scale may pass through zero.
        if mean_scale(transform.matrix3) == 0.0 {
            return;
        }
        let metres = DVec3::from_array([0, 1, 2].map(|axis| transform.matrix3.col(axis).length()));
        let padded = unpadded + padding / metres;
        // A box is a loose fit round a stone, and each pixel in it costs a CPU driver a pass through the whole tracer.
        let vertices = mesh.mesh.positions.iter().map(|vertex| vertex.as_dvec3());
        let is_traced = matches!(material, Material::Gem(_) | Material::Glass(_));
        let pixels = match is_traced && !mesh.mesh.is_deformed() && vertices.len() <= MAX_PROJECTED_VERTICES {
            true => camera.project_points(transform, vertices),
            false => camera.project_box(transform, padded),
        };
        let half_extent = if material.uses_visibility_buffer() { padded } else { unpadded };
        let tint = loaded.instances[object][instance].tint;
        let all_pixels = UVec2::ZERO..camera.size;
        let placement =
            Placement { object, instance, rank: 0, mesh, material, tint, transform, pixels: all_pixels, half_extent };
        if placement.submerges_the_eye() {
            in_view.push(placement);
        } else if let Some(pixels) = pixels {
            in_view.push(Placement { pixels, ..placement });
        }
    };

    if material.uses_visibility_buffer() {
        let radius = mesh.mesh.sphere.radius;
        let transform = from_eye * pose.from_centre * DAffine3::from_scale(DVec3::splat(radius));
        add(0, transform, loaded.bounds[object].half_extent / radius);
    } else {
        for (index, instance) in loaded.instances[object].iter().enumerate() {
            let transform = from_eye * pose.placement * instance.transform * mesh.mesh.placement();
            add(index, transform, half_extent_in_ball(loaded, object));
        }
    }
}

/// Puts an object's first instance a little way from the eye. Each object gets another pixel, so that few overlap.
fn place_anywhere<'a>(loaded: &'a LoadedScene, object: usize, camera: &Camera) -> Option<Placement<'a>> {
    let pixel = UVec2::new(object as u32, object as u32 / camera.size.x) % camera.size;
    Some(Placement {
        object,
        instance: 0,
        rank: 0,
        mesh: &loaded.meshes[object],
        material: &loaded.scene.objects[object].material,
        tint: loaded.instances[object].first()?.tint,
        transform: DAffine3::from_translation(3.0 * camera.axes.z_axis),
        pixels: pixel..pixel + 1,
        half_extent: half_extent_in_ball(loaded, object),
    })
}

fn back_to_front<'a>(mut placements: Vec<Placement<'a>>, camera: &Camera) -> Vec<Placement<'a>> {
    // A body goes after what it encloses.
    let distance = |placement: &Placement| placement.span_along(camera.axes.z_axis).start;
    placements.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
    // All else is seen through the water that the eye is in.
    if let Some(index) = placements.iter().position(Placement::submerges_the_eye) {
        let water = placements.remove(index);
        let mut ordered = back_to_front(placements, camera);
        ordered.push(water);
        return ordered;
    }
    if placements.iter().all(|placement| placement.material.traces_the_scene()) {
        return placements;
    }

    // Distance alone misjudges a small object on a large one, so the boxes have the last word.
    let mut sorter = Sorter { pending: placements.into_iter().map(Some).collect(), ordered: Vec::new() };
    for index in 0..sorter.pending.len() {
        sorter.take(index);
    }
    sorter.ordered
}

/// A depth-first topological sort by `is_behind`.
struct Sorter<'a> {
    pending: Vec<Option<Placement<'a>>>,
    ordered: Vec<Placement<'a>>,
}

impl Sorter<'_> {
    /// Moves a placement to `ordered`, after all that are behind it.
    fn take(&mut self, index: usize) {
        let Some(taken) = self.pending[index].take() else { return };
        let is_behind = |other: &usize| self.pending[*other].as_ref().is_some_and(|other| other.is_behind(&taken));
        let behind: Vec<usize> = (0..self.pending.len()).filter(is_behind).collect();
        for other in behind {
            self.take(other);
        }
        self.ordered.push(taken);
    }
}
