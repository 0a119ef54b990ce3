// From scene radiance to display light, both in linear sRGB.

// The ACES 1.0 reference and sRGB output transforms, as fitted by Stephen Hill (2016). The gain of 1 / 0.6
// brings a scene's mid-grey close to the display's.
vec3 aces(vec3 radiance) {
    const mat3 TO_RENDERING_SPACE = mat3(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    const mat3 TO_DISPLAY = mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    vec3 v = TO_RENDERING_SPACE * radiance / 0.6;
    return TO_DISPLAY * ((v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081));
}

// Troy Sobotka's AgX, with the sigmoid fitted by Wrensch 2023, "Minimal AgX Implementation".
vec3 agx(vec3 radiance) {
    const mat3 INSET = mat3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const float DARKEST_STOP = -12.47393, BRIGHTEST_STOP = 4.026069;
    vec3 x = clamp((log2(max(INSET * radiance, 1e-10)) - DARKEST_STOP) / (BRIGHTEST_STOP - DARKEST_STOP), 0.0, 1.0);
    vec3 encoded = -0.00232 + x * (0.1191 + x * (0.4298 + x * (-6.868 + x * (31.96 + x * (-40.14 + x * 15.5)))));
    return pow(max(inverse(INSET) * encoded, 1e-10), vec3(2.2));
}

// IEC 61966-2-1.
vec3 encode_srgb(vec3 light) {
    light = clamp(light, 0.0, 1.0);
    return mix(1.055 * pow(max(light, 1e-10), vec3(1.0 / 2.4)) - 0.055, 12.92 * light, lessThan(light, vec3(0.0031308)));
}
