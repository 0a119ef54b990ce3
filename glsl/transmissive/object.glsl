// Sets 1 and 2 of every shader that shades an object: what has been drawn so far, and the object itself.
// The shader adds the canvas as binding 2 of set 1, and stores radiance and depth to each pixel of `body`'s rectangle.
#ifndef BODY_GLSL
#define BODY_GLSL

#include "lib/floor.glsl"
#include "lib/invocation.glsl"

struct SpectralBand {
    vec3 weight;  // its share of white
    float ior;
};

struct TransmissiveObject {
    mat3 to_mesh;      // into the mesh's unit ball, for a direction whose length is `size`
    vec3 eye;          // in that ball
    float size;        // the ball's mean radius, in metres
    ivec2 corner;      // of the pixels that it can cover
    ivec2 end;
    uint rank;         // how many objects were drawn before it
    float spell_ahead; // about how far from the camera the spells near it are
    uint has_sky_behind; // the clouds have been drawn
    vec3 extinction;   // per metre
    uint band_count;
    SpectralBand bands[32];    // from violet to red
};

// Round an object.
struct ObjectBox {
    mat3 to_unit;  // from its centre, so that it spans -1 to 1
    vec3 centre;
    float thickness;  // how far the object is taken to reach behind what the camera sees of it
};

layout(set = 1, binding = 0) uniform sampler2D color;
layout(set = 1, binding = 1) uniform sampler2D depth;
// `particles/refraction_source.frag`.
layout(set = 1, binding = 3) uniform sampler2D spell_light;
layout(set = 1, binding = 4) uniform sampler2D spell_depths;
HOT_UNIFORM(2, 0, TransmissiveObject, body);
// In the order of drawing.
layout(set = 2, binding = 1) uniform BoxesBlock { ObjectBox boxes[256]; };

SpectralBand band_at(uint index) { return UNCOPIED(body).bands[index]; }

// What a shader stores where the object does not show.
const vec4 NO_HIT = vec4(0.0);
// In place of a depth, where it only changes the colour of what is behind.
const float ONLY_COLOR = -1.0;

ivec2 body_pixel() { return body.corner + blocked_invocation(); }

// The allowance is for a face that lies in the floor.
bool is_seen(ivec2 pixel, vec3 position) {
    return depth_of(position) >= texelFetch(depth, pixel, 0).r && position.y + 1e-3 * body.size >= frame.lowest_seen;
}

#endif
