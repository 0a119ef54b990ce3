// Who a slot is. A child's slot first lives the lives of its ancestors, unseen, from their own random numbers.
// So it knows where its parent lands or dies without reading another layer, and any run of steps is one dispatch.
#include "lib/hash.glsl"

layout(constant_id = 0) const bool HAS_PARENTS = false;

// The one that the slot is now, and its index among all of that generation.
uint generation = 0;
uint member = 0;
#define SELF band.lineage[HAS_PARENTS ? generation : 0]

// The index in generation `of` of the particle that the slot descends from.
uint ancestor(uint slot, uint of) {
    if (!HAS_PARENTS) return slot;
    uint index = slot % band.population;
    [[unroll]] for (uint child = 3; child > 0; child--) {
        Births births = band.lineage[child].births;
        uint parent = min(index / max(births.brood, 1) * births.every + births.every / 2, births.parents - 1);
        index = of < child && child <= band.youngest ? parent : index;
    }
    return index;
}

void become(uint slot, uint wanted) {
    generation = wanted;
    member = ancestor(slot, wanted);
}

// Each property draws from a stream of its own, so that no two are correlated.
const uint STREAM_TIMING = 0, STREAM_DIRECTION = 1, STREAM_REACH = 2, STREAM_PLACE = 3, STREAMS = 4;

layout(constant_id = 1) const bool HAS_PATTERN = false;

uint strand_of(uint index, uint strand) { return HAS_PATTERN ? index / strand : index; }

vec3 draw(int cycle, uint stream) {
    return random(uvec3(strand_of(member, SELF.births.strand), SELF.seed, uint(cycle) * STREAMS + stream));
}

float within(vec2 span, float share) { return mix(span.x, span.y, share); }

// A slot lives as long in every cycle, so that its cycles follow from the time.
float own_life() { return within(SELF.births.life, draw(0, STREAM_TIMING).y); }

// Where a particle comes in the order of its brood's births, from 0 to 1.
float birth_share(Births births, uint seed, uint index) {
    uint own = HAS_PARENTS ? index % births.brood : index;
    float share = (float(own) + random(uvec3(index, seed, STREAM_TIMING)).x) / float(births.brood);
    if (!HAS_PATTERN) return share;
    float burst = floor((float(own) + 0.5) / float(births.brood) * float(births.bursts));
    float along_strand = (float(own % births.strand) + 0.5) / float(births.strand);
    return births.bursts > 0 ? burst / max(float(births.bursts) - 1.0, 1.0) : births.strand > 1 ? along_strand : share;
}
