// Shades a fragment of any shape. All the fragment shaders start from this.
#define VARYING in
#include "particles/varyings.glsl"
#include "particles/vapour.glsl"
#include "particles/figures.glsl"
#include "particles/surfaces.glsl"

layout(constant_id = 3) const bool IS_SOLID = false;

struct Fragment {
    vec3 radiance;
    float coverage;  // by the shape alone
    float alpha;     // from the layer's curve
    float age;
    float radius;
    float view_depth;
};

Fragment shade() {
    // A ribbon's age changes along each quad, so its tint is looked up for each fragment.
    float age = SHAPE == RIBBON ? ribbon_age : sprite_age;
    float radius = SHAPE == RIBBON ? ribbon_radius : sprite_radius;
    vec4 own_tint = tint;
    if (SHAPE == RIBBON) own_tint = sample_curves(COLOR_ROW, age) * vec4(1.0, 1.0, 1.0, ribbon_dimming);

    vec4 shaded = vec4(own_tint.rgb, 1.0);
    if (SHAPE == CAPSULE) shaded.a = capsule_coverage(coord, sprite_half_length);
    if (SHAPE == PUFF) shaded = puff(age);
    if (SHAPE == MIST) shaded = mist(age);
    if (SHAPE == GLOW) shaded.a = glow();
    if (SHAPE == FLARE) shaded.a = flare();
    if (SHAPE == RING) shaded.a = ring(age);
    if (SHAPE == SHOCKWAVE) shaded.a = shockwave(age);
    if (SHAPE == SIGIL) shaded.a = sigil();
    if (SHAPE == ORB) shaded = orb();
    if (SHAPE == SHARD) shaded = shard();
    if (SHAPE == ROCK) shaded = rock();
    if (SHAPE == PETAL) shaded = petal();
    if (SHAPE == RIBBON) shaded.a = ribbon(age);

    if (IS_TINTED) shaded.rgb *= surface_color;

    // A mirror floor must not show what is under it.
    float coverage = shaded.a * float(position.y >= frame.lowest_seen);
    float view_depth = dot(position, frame.axes[2]) - (SHAPE == ORB ? radius * orb_height() : 0.0);
    return Fragment(shaded.rgb, coverage, own_tint.a, age, radius, max(view_depth, frame.near));
}

// A solid's fragment is either opaque or absent. The threshold is noise, so the solid dissolves as its alpha falls.
bool passes_alpha_test(Fragment fragment) {
    vec2 uv = SHAPE == SHARD || SHAPE == ROCK ? stone_uv(stone_point) : noise_offset + 0.1 * coord;
    float threshold = clamp(2.2 * textureLod(billows, uv, 0.0).w - 0.6, 0.02, 0.98);
    return fragment.coverage > 0.5 && fragment.alpha > threshold;
}

// Where this fragment lies in the picture, in pixels. A quadrant may reach past an odd size by one.
vec2 picture_position() { return min(drawn_corner() + gl_FragCoord.xy * style.pixels_per_texel, frame.size - 0.5); }

// Returns the coverage that is left after the alpha and the test against the scene's depth.
float visible_coverage(Fragment fragment) {
    ivec2 pixel = ivec2(picture_position());
    // The depth prepass has stored the nearest solid, so this one is seen only where it is that one.
    if (IS_SOLID) {
        return float(passes_alpha_test(fragment) && depth_fade(pixel, 0.9999 * fragment.view_depth, 1.0) > 0.0);
    }
    // A surface, or a figure that lies in a plane of the world, has no volume to thin out.
    bool is_soft = (SHAPE < ORB && FACING == FACE_CAMERA) || SHAPE == RIBBON;
    float fade_radii = style.blend == BLEND_DISTORT ? 0.08 : (is_soft ? 1.0 : 1e-3);
    return fragment.coverage * fragment.alpha * depth_fade(pixel, fragment.view_depth, fragment.radius * fade_radii);
}

// The share of this fragment's light that the smoke in front of it lets through. Smoke itself is in the slices.
float unveiled_share() {
    if (!HAS_SMOKE) return 1.0;
    vec2 uv = picture_position() / frame.size;
    return smoke_transmittance(uv, style.blend == BLEND_ALPHA ? min(slice, LAST_SLICE) : slice);
}
