// The test for the holes in debris that dissolves.
#define VARYING in
#include "lib/frame.glsl"
#include "opaque/mask_varyings.glsl"
#include "world/dissolve.glsl"

bool is_masked() {
    material = materials[mask_material];
    return dissolved_share(mask_removal_time, frame.time) > dissolve_threshold(mask_local, mask_instance_index);
}
