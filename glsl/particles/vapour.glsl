// The shapes of fire, smoke and mist. Each returns radiance and coverage.

mat2 rotation(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

// Light gets some way round a billow, so the cosine is wrapped.
vec3 smoke_light(vec2 slope) {
    if (!IS_LIT) return vec3(0.0);
    slope /= max(length(slope), 1.0);
    float facing = dot(vec3(slope, -sqrt(saturate(1.0 - dot(slope, slope)))), to_light);
    return ambient_light * (0.75 + 0.55 * slope.y) + direct_light * square(saturate(0.62 + 0.45 * facing));
}

vec4 puff(float age, float half_length, float turn) {
    vec2 disc = at / vec2(1.0 + half_length, 1.0);
    vec2 uv = noise_offset + rotation(turn) * disc * mix(0.19, 0.15, age);
    // A second, drifting look at the texture curls the first, more and more with age.
    vec4 swirl = textureLod(billows, 0.6 * uv.yx + 0.09 * age, 0.0);
    vec4 noise = textureLod(billows, uv + (0.012 + 0.03 * age) * vec2(swirl.z, -swirl.y), 0.0);

    // The rim is eaten first, and with age the rest.
    float r2 = dot(disc, disc), billow = 2.0 * noise.x - 1.2, wisp = 2.0 * noise.w - 1.0;
    float body = 0.55 + 0.55 * billow + (0.25 + 0.6 * age) * wisp - 0.2 * age - r2;
    float coverage = smoothstep(0.0, mix(0.28, 0.6, age), body) * saturate(5.0 * (1.0 - r2));
    // Creases and the rim are cooler: they run ahead on the ramp.
    float lead = saturate(0.35 - 0.85 * billow - 0.4 * wisp + 0.4 * r2);
    vec3 radiance = curve(0, saturate(age + lead * (0.3 + 0.7 * age))).rgb;
    // Each billow is lighter on the side that faces up.
    vec2 slope = 0.5 * disc - 1.3 * (noise.yz * rotation(turn));
    return vec4(radiance * (1.0 + 0.6 * clamp(slope.y, -1.0, 1.0)) + smoke_light(slope), coverage);
}

vec4 mist(float age, float half_length, float turn) {
    vec2 disc = at / vec2(1.0 + half_length, 1.0);
    float r2 = dot(disc, disc);
    // The middle is wound further than the rim, and winds on with age.
    vec2 uv = noise_offset + rotation(turn + (1.2 + age) * sign(noise_offset.x - 0.5) * (1.0 - r2)) * disc * 0.11;
    float bend = textureLod(billows, 0.8 * uv.yx + 0.04 * age, 0.0).w - 0.5;
    float noise = textureLod(billows, uv * vec2(0.6, 1.3) + 0.13 * bend * vec2(1.0, -0.8), 0.0).w - 0.5;
    // A sheet of smoke that is seen edge on has one sharp side, and thins out on the other.
    float sheet = smoothstep(-0.012 - 0.03 * age, 0.012, noise) * exp(-13.0 * max(noise, 0.0));
    float coverage = (sheet * smoothstep(-0.16, 0.1, bend) + 0.12) * square(saturate(1.0 - r2));
    return vec4(tint.rgb + smoke_light(0.6 * disc + 3.0 * vec2(bend, noise)), min(1.25 * coverage, 1.0));
}
