// A fragment of any shape.
#define VARYING in
#include "particles/draw.glsl"
#include "particles/vapour.glsl"
#include "particles/figures.glsl"
#include "particles/surfaces.glsl"

layout(constant_id = 3) const bool IS_SOLID = false;

struct Fragment {
    vec3 radiance;
    float coverage;  // by the shape alone
    float alpha;
    float age;
    float radius;
    float ahead;
};

Fragment shade() {
    float age = SHAPE == RIBBON ? local.x : traits.x, radius = SHAPE == RIBBON ? local.z : traits.y;
    vec4 paint = tint;
    if (SHAPE == RIBBON) paint = curve(0, age) * vec4(1.0, 1.0, 1.0, local.y);
    vec4 shaded = vec4(paint.rgb, 1.0);
    if (SHAPE == CAPSULE) shaded.a = capsule_coverage(at, traits.z);
    if (SHAPE == PUFF) shaded = puff(age, traits.z, traits.w);
    if (SHAPE == MIST) shaded = mist(age, traits.z, traits.w);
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
    float ahead = dot(position, frame.axes[2]) - (SHAPE == ORB ? radius * orb_height() : 0.0);
    return Fragment(shaded.rgb, shaded.a * float(position.y >= frame.lowest_seen), paint.a, age, radius, max(ahead, frame.near));
}

// A solid is there or it is not. As its alpha falls, noise eats more of it.
bool is_solid(Fragment fragment) {
    vec2 uv = SHAPE == SHARD || SHAPE == ROCK ? stone_uv(local) : noise_offset + 0.1 * at;
    float weakness = clamp(2.2 * textureLod(billows, uv, 0.0).w - 0.6, 0.02, 0.98);
    return fragment.coverage > 0.5 && fragment.alpha > weakness;
}

// What the scene's depth leaves of it.
float seen_coverage(Fragment fragment) {
    ivec2 pixel = ivec2(gl_FragCoord.xy * style.texel);
    // The depth already holds the nearest solid, so this one is seen only where it is that one.
    if (IS_SOLID) return float(is_solid(fragment) && clearance(pixel, 0.9999 * fragment.ahead, 1.0) > 0.0);
    // A surface, or a figure that lies in a plane of the world, has no volume to thin out.
    bool is_soft = SHAPE < ORB && FACING == FACE_CAMERA || SHAPE == RIBBON;
    float softness = fragment.radius * (style.blend == DISTORT ? 0.08 : is_soft ? 1.0 : 1e-3);
    return fragment.coverage * fragment.alpha * clearance(pixel, fragment.ahead, softness);
}
