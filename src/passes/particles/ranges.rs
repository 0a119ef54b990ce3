//! Emitter ranges, and where they lie in the particle buffers. Each particle has a fixed slot in its range, so there is
//! no free list, and no atomic decides an order.

use std::ops::Range;
use std::rc::Rc;

use glam::DVec3;

use super::constants::EmitterSource;
use crate::assets::LoadedScene;
use crate::gpu::blocks::EmitterConstants;
use crate::gpu::{Shader, shaders};
use crate::scene::{Anchor, Facing, Flight, Layer, Lineage, Lobe, ObjectSurface, Ride, Time, limits};

/// Descriptors must start on 256 bytes on some devices, which is this many `vec4`.
const SLOT_ALIGNMENT: usize = 16;

/// The particles of one lobe of one layer, in one round of a spell. They are one dispatch and one draw.
pub(super) struct EmitterRange {
    pub layer: Rc<Layer>,
    /// The layer's index, counted through all the spells of the scene.
    pub layer_index: usize,
    pub lobe: Lobe,
    pub flight: Flight,
    pub slot_count: u32,
    pub constants: EmitterConstants,
    /// The layer of the eldest generation, whose emitter all the generations stay near.
    pub eldest: Rc<Layer>,
    /// Whether its particles depend on where objects are.
    pub reads_objects: bool,
    /// Whether it needs the simulation that knows the scene, and that keeps each particle's contact with it.
    pub meets_scene: bool,
    /// The middle of the object that the eldest generation starts on, if it starts on one.
    surface_middle: Option<Ride>,
}

impl EmitterRange {
    /// Lists a scene's ranges by spell, then by layer, then by round, then by lobe.
    pub fn all_of(loaded: &LoadedScene) -> Vec<Rc<Self>> {
        let scene = &loaded.scene;
        let mut ranges = Vec::new();
        let mut layer_index = 0;
        for spell in &scene.spells {
            let flights = spell.flights(&loaded.written.objects);
            for (layer, lineage) in spell.layers.iter().zip(spell.lineages()) {
                let layer = Rc::new(layer.clone());
                let eldest = Rc::new(lineage.eldest().clone());
                let surface_middle = eldest.emitter.surface().map(|surface| middle_of(loaded, surface));
                let collides = lineage.layers().any(|layer| layer.forces.objects.is_some());
                for (round, flight) in flights.iter().enumerate() {
                    let reads_objects = collides || flight.rides() || surface_middle.is_some();
                    for branch in lineage.branches() {
                        let source = EmitterSource { spell, lineage: &lineage, branch: &branch, round, flight };
                        ranges.push(Rc::new(Self {
                            layer: layer.clone(),
                            layer_index,
                            lobe: layer.emitter.lobes().swap_remove(branch[branch.len() - 1]),
                            flight: flight.clone(),
                            slot_count: lineage.slots(&branch) as u32,
                            constants: source.constants(scene.floor.height()),
                            eldest: eldest.clone(),
                            reads_objects,
                            meets_scene: reads_objects || keeps_contact_with_floor(&lineage, &layer),
                            surface_middle: surface_middle.clone(),
                        }));
                    }
                }
                layer_index += 1;
            }
        }
        ranges
    }

    /// The anchor of the eldest generation.
    pub fn anchor(&self) -> Anchor {
        self.eldest.emitter.anchor
    }

    /// A point in the world that its particles are near at `time`.
    pub fn whereabouts(&self, time: Time) -> DVec3 {
        match &self.surface_middle {
            Some(middle) => middle.position(time),
            None => self.flight.position(self.anchor(), time),
        }
    }

    /// Whether its particles take the colour of the surface that their eldest ancestors started on.
    pub fn is_tinted(&self) -> bool {
        self.eldest.emitter.surface().is_some_and(|surface| surface.color)
    }

    /// The slots, counted from the range's first, that can be in use at some time between `from` and `to`.
    /// Births go in the order of the slots, so those slots are contiguous.
    pub fn live_slots(&self, from: Time, to: Time) -> Range<u32> {
        let constants = &self.constants;
        let eldest = &constants.generations[0].births;
        let is_looping = constants.is_looping != 0;
        let window_start = f64::from(eldest.window.x);
        let window_end = f64::from(eldest.window.y);
        let window_length = window_end - window_start;

        // The shaders' clock is less exact than this one.
        let slack = 1e-6 * to.seconds().abs();
        let earliest_birth = from.seconds() - f64::from(constants.max_duration) - slack;
        let latest_birth = to.seconds() + slack;
        if latest_birth < window_start || (!is_looping && earliest_birth > window_end) {
            return 0..0;
        }
        let has_several_strands = eldest.strand_length > 1 && eldest.strand_length < eldest.per_parent;
        let strands_grow_together = eldest.bursts == 0 && has_several_strands;
        if is_looping || window_length == 0.0 || strands_grow_together {
            return 0..self.slot_count;
        }

        // These are the shares of the eldest generation that were born before each of the two times.
        let mut low = ((earliest_birth - window_start) / window_length).clamp(0.0, 1.0);
        let mut high = ((latest_birth - window_start) / window_length).clamp(0.0, 1.0);
        if eldest.bursts > 0 {
            let bursts = f64::from(eldest.bursts);
            low = (low * (bursts - 1.0)).floor() / bursts;
            high = ((high * (bursts - 1.0)).floor() + 1.0) / bursts;
        }
        let count = f64::from(eldest.per_parent);
        let mut slots = ((low * count) as u32).saturating_sub(1)..((high * count) as u32 + 2).min(eldest.per_parent);

        // Children lie in the order of their parents.
        for generation in &constants.generations[1..=constants.youngest as usize] {
            let births = &generation.births;
            let start = slots.start / births.parent_stride * births.per_parent;
            let end = slots.end.div_ceil(births.parent_stride) * births.per_parent;
            slots = start..end;
        }
        slots
    }

    /// The point in the world that the range's positions count from.
    pub fn origin(&self, time: Time) -> DVec3 {
        if self.layer.emitter.attached { self.flight.position(self.anchor(), time) } else { self.flight.cast }
    }

    /// The shader that steps it.
    pub fn simulation_shader(&self) -> &'static Shader {
        if self.meets_scene { &shaders::PARTICLES_SIMULATE_IN_SCENE_COMP } else { &shaders::PARTICLES_SIMULATE_COMP }
    }

    /// The shader that makes sprites of what that one stores.
    pub fn interpolation_shader(&self) -> &'static Shader {
        match self.meets_scene {
            true => &shaders::PARTICLES_INTERPOLATE_IN_SCENE_COMP,
            false => &shaders::PARTICLES_INTERPOLATE_COMP,
        }
    }

    /// The seed of the generation that is drawn.
    pub fn seed(&self) -> u32 {
        self.constants.generations[self.constants.youngest as usize].seed
    }
}

fn middle_of(loaded: &LoadedScene, surface: ObjectSurface) -> Ride {
    let index = surface.object as usize;
    let bounds = loaded.written_bounds(index);
    Ride::new(&loaded.written.objects[index], bounds.centre, Time::default())
}

/// Whether particles stick to the floor, or come to rest there and must still know which way they point.
fn keeps_contact_with_floor(lineage: &Lineage, drawn: &Layer) -> bool {
    let sticks = lineage.layers().any(|layer| layer.forces.floor.as_ref().is_some_and(|floor| floor.stick));
    sticks || (drawn.forces.floor.is_some() && drawn.facing() == Facing::Velocity)
}

/// Where each emitter range lies. The state buffers and the sprite buffers all have this layout.
pub(super) struct SlotLayout {
    /// The slots that are set aside for each range. After an edit they may be more than it uses.
    pub reserved: Vec<Range<usize>>,
}

impl SlotLayout {
    pub fn exact(ranges: &[Rc<EmitterRange>]) -> Self {
        Self::end_to_end(ranges.iter().map(|range| range.slot_count as usize))
    }

    /// A layout for edited ranges. One that has outgrown its slots gets half as many again as it needs, so that
    /// dragging a count or a rate upwards seldom allocates.
    pub fn grown_for(&self, ranges: &[Rc<EmitterRange>]) -> Self {
        if ranges.len() != self.reserved.len() {
            return Self::exact(ranges);
        }
        let mut capacities = Vec::new();
        for (range, reserved) in ranges.iter().zip(&self.reserved) {
            let needed = range.slot_count as usize;
            capacities.push(if needed > reserved.len() { needed + needed / 2 } else { reserved.len() });
        }
        // The spare slots must not take the buffers past the size that the scene's limit allows.
        let total: usize = capacities.iter().sum();
        if total > limits::PARTICLES { Self::exact(ranges) } else { Self::end_to_end(capacities) }
    }

    fn end_to_end(capacities: impl IntoIterator<Item = usize>) -> Self {
        let mut reserved = Vec::new();
        let mut start = 0;
        for capacity in capacities {
            reserved.push(start..start + capacity);
            start = (start + capacity).next_multiple_of(SLOT_ALIGNMENT);
        }
        Self { reserved }
    }

    pub fn has_room_for(&self, ranges: &[Rc<EmitterRange>]) -> bool {
        ranges.len() == self.reserved.len()
            && ranges.iter().zip(&self.reserved).all(|(range, reserved)| range.slot_count as usize <= reserved.len())
    }

    pub fn total_slots(&self) -> usize {
        self.reserved.last().map_or(0, |last| last.end)
    }
}
