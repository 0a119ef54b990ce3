// Sets 1 and 2 of every shader that shades a transmissive object: the scene drawn so far, the transmission target, and
// the table of the view's objects. The shader starts by choosing its row of that table.
#ifndef TRANSMISSIVE_OBJECT_GLSL
#define TRANSMISSIVE_OBJECT_GLSL

#include "lib/depth_quantiles.glsl"
#include "lib/floor.glsl"
#include "lib/invocation.glsl"
#include "world/path_state.glsl"
#include "world/screen.glsl"

// One wavelength of the spectrum that is followed through a clear medium.
struct SpectralBand {
    vec3 weight;  // its share of white
    float ior;
};

// What a ray needs to know of the inside of a gem or a glass.
struct Interior {
    uint max_segments;     // the most stretches of path to follow inside it
    uint first_plane;      // where a gem's cut starts among the planes of `gem/facets.glsl`
    vec3 half_extent;      // half the size of the mesh's box, in its unit ball
    float min_thickness;   // the thickness of an open sheet of glass, in metres
    float roughness_cone;  // the cone that the roughness of glass scatters into, in radians
    float ior;             // the refractive index at the d line
};

struct TransmissiveObject {
    mat3 to_mesh;              // takes a direction of length `size` into the mesh's unit ball
    vec3 eye;                  // the eye's position in that ball
    float size;                // the ball's mean radius, in metres
    ivec2 pixel_start;         // the first pixel of the rectangle that the object can cover
    ivec2 pixel_end;           // the pixel just past that rectangle
    ivec2 layer_offset;        // takes a pixel of the rectangle to its texel in the depth layers
    uint box_count;            // how many of `boxes` belong to objects that were drawn before it
    int instance;              // its index among the instances that rays find
    uint is_convex;            // whether its mesh is convex
    uint may_enclose_eye;      // whether its mesh is closed, and its box holds the eye
    uint may_have_inclusions;  // 0 only if the host is sure that nothing reaches into it
    vec3 extinction;           // the Beer-Lambert coefficient, per metre
    uint band_count;
    Interior interior;
};

// What all the objects of a view have in common.
struct TransmissiveView {
    uint clouds_come_first;  // whether the clouds have been drawn
};

// The oriented bounding box of an object.
struct ObjectBox {
    mat3 to_unit;  // takes an offset from the centre to where the box spans -1 to 1
    vec3 centre;
    float thickness;  // how far the object is taken to reach behind what the camera sees of it
};

// A shader that loads the target's depth or writes the tile list defines these first.
#ifndef TARGET_DEPTH_ACCESS
#define TARGET_DEPTH_ACCESS writeonly
#endif
#ifndef TILE_LIST_ACCESS
#define TILE_LIST_ACCESS readonly
#define TILE_ENTRY_ACCESS readonly
#define PARKED_COUNT_ACCESS
#endif

// The pixels of one tile of 8 x 8 in which one body is the nearest of its batch.
struct CoveredTile {
    uint tile;   // its column, and in the high half its row
    uint row;    // the body's row of the table
    uvec2 mask;  // a bit for each pixel, in the order of `blocked_position`
};

struct TileDispatch {
    uvec3 workgroups;
    uint tile_count;
};

// What one invocation of a trace has found for a pixel, in one group of wavelengths.
struct PixelTrace {
    ivec2 pixel;
    float depth;      // 0 where the body does not show
    vec3 radiance;    // the light that needed no path through the scene
    vec3 path_color;  // the light of the paths is multiplied by this
};

// An invocation whose paths live long, as it is set aside for a second dispatch.
struct ParkedTrace {
    PixelTrace trace;
    PathProgress progress;
    PathContext context;
};

// The transmission target: pre-exposed radiance, and the depth where an object shows.
layout(set = 1, binding = 2, rgba16f) uniform writeonly image2D target_color;
layout(set = 1, binding = 6, r32f) uniform TARGET_DEPTH_ACCESS image2D target_depth;
// These two are the refraction source, which `particles/refraction_source.frag` writes.
layout(set = 1, binding = 3) uniform sampler2D particle_light;
layout(set = 1, binding = 4) uniform sampler2D particle_moments;
// Each row has the front, the middle and the back of one slab of the particles.
layout(set = 1, binding = 5) readonly buffer ParticleSlabs { DepthQuantiles particle_slabs; };
// `list_tiles.glsl` writes the tiles that a batch of bodies covers, and the size of a dispatch over them.
layout(set = 1, binding = 7) TILE_LIST_ACCESS buffer TileDispatchBlock { TileDispatch tile_dispatch; };
layout(set = 1, binding = 8) TILE_ENTRY_ACCESS buffer CoveredTiles { CoveredTile covered_tiles[]; };
// A dispatch may have only 65,535 workgroups along x, so a longer list is folded into rows of this length.
const uint TILES_PER_ROW = 16384;
// `long_paths.glsl` fills these, and `list_tiles.glsl` sets the count back to zero. The count may pass the list's end.
layout(set = 1, binding = 9) PARKED_COUNT_ACCESS buffer ParkedCount { uint parked_count; };
layout(set = 1, binding = 10) buffer ParkedTraces { ParkedTrace parked_traces[]; };

layout(set = 2, binding = 0) readonly buffer ObjectTable { TransmissiveObject objects[]; };
// Each object has room for this many bands, ordered from violet to red. A band is one texel.
const uint MAX_BANDS = 32;
layout(set = 2, binding = 2) uniform usamplerBuffer spectral_bands;
layout(set = 2, binding = 1) uniform ViewBlock { TransmissiveView whole_view; };
// The boxes are in the order of drawing. They are the fourth uniform block, where lavapipe needs one that no branch
// reads at a fixed index.
layout(set = 2, binding = 3) uniform BoxesBlock { ObjectBox boxes[256]; };

// With one transmissive object in the scene, its row is known when the pipeline is compiled.
layout(constant_id = 40) const bool HAS_ONE_OBJECT = false;

// The row of the object that is being shaded. It is the same for a whole workgroup, so a GPU reads the row with scalar
// loads, wherever a field is needed.
uint object_row;
TransmissiveObject copied_object;
#define object CHOSEN_COPY(copied_object, objects[object_row])

void choose_object(uint row) {
    object_row = HAS_ONE_OBJECT ? 0 : row;
    if (COPIES_UNIFORMS) copied_object = objects[object_row];
}

// What shading gives is radiance, with a depth in alpha. It gives this where the object does not show.
const vec4 NO_HIT = vec4(0.0);
// It gives this in place of a depth where the object only changes the colour of what is behind it.
const float ONLY_COLOR = -1.0;

void store_shaded(ivec2 pixel, vec4 shaded) {
    imageStore(target_depth, pixel, shaded.aaaa);
    if (shaded.a != 0.0) imageStore(target_color, pixel, vec4(pre_expose(shaded.rgb), 1.0));
}

const vec3 WORLD_UP = vec3(0.0, 1.0, 0.0);

SpectralBand band_at(uint index) {
    vec4 texel = uintBitsToFloat(texelFetch(spectral_bands, int(MAX_BANDS * object_row + min(index, MAX_BANDS - 1))));
    return SpectralBand(texel.rgb, texel.a);
}

// The pixel that this invocation shades, in a dispatch over the object's rectangle. The last workgroups reach past it.
ivec2 invocation_pixel() { return object.pixel_start + blocked_invocation(); }

bool is_in_rectangle(ivec2 pixel) {
    return all(greaterThanEqual(pixel, object.pixel_start)) && all(lessThan(pixel, object.pixel_end));
}

// The depth test, and the clip plane of a mirror floor. The allowance keeps a face that lies in the floor.
bool is_visible(ivec2 pixel, vec3 position) {
    return depth_of(position) >= texelFetch(depth, pixel, 0).r && position.y + 1e-3 * object.size >= frame.lowest_seen;
}

#endif
