// The reactive mask for TAA. The colour target's alpha says how much of a pixel is covered by things that move on their
// own, which have no history to reproject. Additive sprites must mark it without dimming what is behind them, so they
// write an alpha too small to change 1 - alpha in a 32-bit float. This is that alpha for a full pixel, 2 to the -26.
const float MOTION_UNIT = 1.0 / 67108864.0;

// The alpha to write for something that moves, and covers this share of the pixel.
float motion_mark(float coverage) { return coverage * MOTION_UNIT; }

// How far TAA must ignore the history of a pixel with this alpha, from 0 to 1. A sixteenth of the pixel is enough.
float motion_of(float alpha) { return min(16.0 * alpha / MOTION_UNIT, 1.0); }
