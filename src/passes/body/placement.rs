//! Where the objects are in one shot, and the order in which they are drawn.

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3, UVec2};

use crate::assets::{Aabb, LoadedMesh, LoadedScene};
use crate::gpu::Workload;
use crate::passes::RenderView;
use crate::scene::Material;

/// A mesh with more vertices is taken to fill its box.
const MAX_PROJECTED: usize = 4096;

pub struct Placement<'a> {
    /// Its place among the scene's objects.
    pub index: usize,
    /// Its place in the order of drawing.
    pub rank: usize,
    pub mesh: &'a LoadedMesh,
    pub material: &'a Material,
    /// From the mesh's unit ball to the world, with the eye as the origin.
    pub transform: DAffine3,
    /// Of the box round it, in that ball. For an opaque object, the box is round all its instances and its relief.
    half_extent: DVec3,
    /// The pixels that it can cover.
    pub pixels: Range<UVec2>,
}

impl Placement<'_> {
    /// The mean radius of the unit ball, in metres.
    pub fn size(&self) -> f64 {
        self.transform.matrix3.determinant().abs().cbrt()
    }

    pub fn extent(&self) -> UVec2 {
        self.pixels.end - self.pixels.start
    }

    /// A dispatch over its pixels, whose shader takes `own_steps` and also traces the screen for what it reflects.
    pub fn workload(&self, own_steps: u64) -> Workload {
        const SCREEN_TRACE_STEPS: u64 = 128;
        Workload { invocations: self.extent(), steps_each: own_steps + SCREEN_TRACE_STEPS + self.rank as u64 }
    }

    /// An estimate of the steps that one ray takes through its mesh's BVH.
    pub fn steps_per_ray(&self) -> u64 {
        3 * u64::from(self.mesh.surface.faces.len().max(2).ilog2())
    }

    /// In the unit ball.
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

    /// How far its box starts and ends along a unit vector.
    pub fn extent_along(&self, axis: DVec3) -> [f64; 2] {
        let (centre, reach) = (self.transform.translation.dot(axis), (self.half_edges().transpose() * axis).abs());
        [centre - reach.element_sum(), centre + reach.element_sum()]
    }

    /// Whether the two overlap on the screen, and a face of either's box has the eye and `other` on one side and
    /// `self` on the other.
    fn is_behind(&self, other: &Self) -> bool {
        let parts_them = |axis: DVec3| {
            let ([start, its_end], [its_start, end]) = (self.extent_along(axis), other.extent_along(axis));
            // One may be sunk a little into the other. Two wide sheets have no depth to sink into.
            let slack = (0.02 * self.size().min(other.size())).min(0.25 * (its_end - start + end - its_start));
            // With the eye between them, no ray meets both.
            start + slack > end && start > 0.0 && end > 0.0
        };
        let faces = [self, other].into_iter().flat_map(|at| DVec3::AXES.map(|axis| at.transform.matrix3 * axis));
        let overlap = self.pixels.start.max(other.pixels.start).cmplt(self.pixels.end.min(other.pixels.end)).all();
        overlap && faces.map(DVec3::normalize).any(|axis| parts_them(axis) || parts_them(-axis))
    }
}

pub struct Order<'a> {
    placements: Vec<Placement<'a>>,
    /// How many at the start are opaque.
    solids: usize,
    /// No cloud lies before the rest, so they are drawn over the clouds, which they can then show.
    pub follows_clouds: bool,
}

impl<'a> Order<'a> {
    /// `overhang` gives the metres by which an object, by its index, may reach past its mesh.
    pub fn new(loaded: &'a LoadedScene, shot: &RenderView, overhang: impl Fn(usize) -> f64) -> Self {
        let (placements, eye) = (back_to_front(loaded, shot, overhang), shot.camera.eye.y);
        let solids = placements.iter().take_while(|at| at.material.hides_what_is_behind()).count();
        let is_clear = |at: &Placement| {
            let [low, high] = at.extent_along(DVec3::Y).map(|height| eye + height);
            loaded.scene.clouds.iter().all(|clouds| !clouds.lie_between(low.min(eye), high.max(eye)))
        };
        Self { follows_clouds: placements[solids..].iter().all(is_clear), placements, solids }
    }

    pub fn all(&self) -> &[Placement<'a>] {
        &self.placements
    }

    /// The opaque objects that come first; and then the clear ones, with the opaque ones that are wholly before them.
    pub fn split(&self) -> (&[Placement<'a>], &[Placement<'a>]) {
        self.placements.split_at(self.solids)
    }
}

/// The objects in view. Each comes after those that it can show through itself, and before those that would hide them.
fn back_to_front<'a>(
    loaded: &'a LoadedScene,
    shot: &RenderView,
    overhang: impl Fn(usize) -> f64,
) -> Vec<Placement<'a>> {
    let place = |index: usize| {
        let (object, mesh) = (&loaded.scene.objects[index], &*loaded.meshes[index]);
        let (placed, Aabb { centre: middle, half_extent: half_size }, radius) =
            (object.transform(shot.time), loaded.bounds[index], mesh.mesh.sphere.radius);
        let ball = DAffine3::from_translation(middle) * DAffine3::from_scale(DVec3::splat(radius));
        let transform = DAffine3::from_translation(-shot.camera.eye) * placed * ball;
        let metres = DVec3::from_array([0, 1, 2].map(|axis| transform.matrix3.col(axis).length()));
        let padded = half_size / radius + overhang(index) / metres;
        let half_extent = if object.material.is_opaque() { padded } else { half_size / radius };
        // A box is a loose fit round a stone, and each pixel in it costs a CPU driver a pass through the whole tracer.
        let vertices = mesh.mesh.positions.iter().map(|at| at.as_dvec3());
        let is_traced =
            matches!(object.material, Material::Gem(_) | Material::Glass(_)) && vertices.len() <= MAX_PROJECTED;
        let pixels = if is_traced {
            shot.camera.cover_points(transform, vertices)
        } else {
            shot.camera.cover(transform, padded)
        }?;
        // A keyframed scale may pass through zero.
        Some(Placement { index, rank: 0, mesh, material: &object.material, transform, half_extent, pixels })
            .filter(|at| at.size() > 0.0)
    };
    // An opaque object goes before a clear one unless it is wholly nearer, and a body goes after what it encloses.
    let distance = |at: &Placement| {
        let [start, end] = at.extent_along(shot.camera.axes.z_axis);
        if at.material.hides_what_is_behind() { end } else { start }
    };
    let mut pending: Vec<_> = (0..loaded.meshes.len()).filter_map(place).collect();
    pending.sort_by(|a, b| distance(b).total_cmp(&distance(a)));

    let (mut pending, mut ordered): (Vec<_>, _) = (pending.into_iter().map(Some).collect(), Vec::new());
    (0..pending.len()).for_each(|index| take(index, &mut pending, &mut ordered));
    ordered
}

/// Moves an object to `ordered`, after all that are behind it. Distance alone misjudges a small one on a large one.
fn take<'a>(index: usize, pending: &mut [Option<Placement<'a>>], ordered: &mut Vec<Placement<'a>>) {
    let Some(taken) = pending[index].take() else { return };
    for other in 0..pending.len() {
        if pending[other].as_ref().is_some_and(|other| other.is_behind(&taken)) {
            take(other, pending, ordered);
        }
    }
    ordered.push(Placement { rank: ordered.len(), ..taken });
}
