// The colour target's alpha says how much of a pixel is covered by things that move on their own, which
// have no history to reproject. Additive sprites must mark it without dimming what is behind them,
// so they write an alpha too small to change 1 - alpha in a 32-bit float.
const float MOTION_UNIT = 1.0 / 67108864.0;

float motion_mark(float coverage) { return coverage * MOTION_UNIT; }

float motion_of(float alpha) { return min(16.0 * alpha / MOTION_UNIT, 1.0); }
