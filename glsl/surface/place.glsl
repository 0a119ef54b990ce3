// What the camera's vertex stage and the sun's share, and their fragment stages.
#include "lib/frame.glsl"
#include "surface/object.glsl"

layout(constant_id = 0) const bool HAS_HOLES = false;
layout(constant_id = 1) const bool IS_MAPPED = false;

layout(push_constant, scalar) uniform PlacePush {
    mat3 to_world;  // from the object's axes
    vec3 middle;    // of its box, from the camera
    float growth;   // since the start
    uint object;
    uint cascade;
    float time;
} placing;

bool is_dissolved(vec3 model, uint instance) {
    return HAS_HOLES && dissolved(instances[instance].removal, placing.time) > dissolve_threshold(model, instance);
}
