// These are the shapes of fire, smoke and mist. Each returns radiance and coverage.

mat2 rotation(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

// `slope` is the normal's part in the sprite's plane. Light gets some way round a billow, so this is wrap lighting.
vec3 smoke_light(vec2 slope) {
    if (!IS_LIT) return vec3(0.0);
    slope /= max(length(slope), 1.0);
    vec3 normal = vec3(slope, -sqrt(saturate(1.0 - dot(slope, slope))));
    float wrapped_cosine = saturate(0.62 + 0.45 * dot(normal, to_light));
    return ambient_light * (0.75 + 0.55 * slope.y) + direct_light * square(wrapped_cosine);
}

// Returns the fragment's point on the unit disc that its streak was stretched from.
vec2 disc_point() { return coord / vec2(1.0 + sprite_half_length, 1.0); }

vec4 puff(float age) {
    vec2 disc = disc_point();
    float radius_squared = dot(disc, disc);
    vec2 uv = noise_offset + rotation(noise_angle) * disc * mix(0.19, 0.15, age);
    // A second, drifting sample warps the first, more and more with age.
    vec4 warp = textureLod(billows, 0.6 * uv.yx + 0.09 * age, 0.0);
    vec4 noise = textureLod(billows, uv + (0.012 + 0.03 * age) * vec2(warp.z, -warp.y), 0.0);
    float billow = 2.0 * noise.x - 1.2;
    float wisp = 2.0 * noise.w - 1.0;

    // The noise erodes the rim first, and with age the rest.
    float density = 0.55 + 0.55 * billow + (0.25 + 0.6 * age) * wisp - 0.2 * age - radius_squared;
    float coverage = smoothstep(0.0, mix(0.28, 0.6, age), density) * saturate(5.0 * (1.0 - radius_squared));

    // Creases and the rim are cooler, so they run ahead on the colour ramp.
    float cooling = saturate(0.35 - 0.85 * billow - 0.4 * wisp + 0.4 * radius_squared);
    vec3 radiance = sample_curves(COLOR_ROW, saturate(age + cooling * (0.3 + 0.7 * age))).rgb;

    // Each billow is lighter on the side that faces up.
    vec2 slope = 0.5 * disc - 1.3 * (noise.yz * rotation(noise_angle));
    return vec4(radiance * (1.0 + 0.6 * clamp(slope.y, -1.0, 1.0)) + smoke_light(slope), coverage);
}

vec4 mist(float age) {
    vec2 disc = disc_point();
    float radius_squared = dot(disc, disc);
    // The middle is twisted further than the rim, and twists on with age.
    float twist = (1.2 + age) * sign(noise_offset.x - 0.5) * (1.0 - radius_squared);
    vec2 uv = noise_offset + rotation(noise_angle + twist) * disc * 0.11;
    float warp = textureLod(billows, 0.8 * uv.yx + 0.04 * age, 0.0).w - 0.5;
    float noise = textureLod(billows, uv * vec2(0.6, 1.3) + 0.13 * warp * vec2(1.0, -0.8), 0.0).w - 0.5;

    // A sheet of smoke that is seen edge on has one sharp side, and thins out on the other.
    float sheet = smoothstep(-0.012 - 0.03 * age, 0.012, noise) * exp(-13.0 * max(noise, 0.0));
    float coverage = (sheet * smoothstep(-0.16, 0.1, warp) + 0.12) * square(saturate(1.0 - radius_squared));
    return vec4(tint.rgb + smoke_light(0.6 * disc + 3.0 * vec2(warp, noise)), min(1.25 * coverage, 1.0));
}
