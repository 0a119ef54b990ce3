// The codes of the clouds' diagnostic views, in the order of `src/passes/clouds/views.rs`.

// `resolve.comp` draws the views of the reconstruction.
const uint VIEW_TRANSMITTANCE = 1;
const uint VIEW_CLOUD_DEPTH = 2;
const uint VIEW_VELOCITY = 3;
const uint VIEW_HISTORY_UV = 4;
const uint VIEW_VARIANCE = 5;
const uint VIEW_REJECTION = 6;

// `inspect.comp` draws the rest.
const uint VIEW_WEATHER = 7;
const uint VIEW_LOCAL_WEATHER = 8;
const uint VIEW_HEIGHT_FRACTION = 9;
const uint VIEW_HEIGHT_SCALE = 10;
const uint VIEW_COVERAGE_FACTOR = 11;
const uint VIEW_COVERAGE = 12;
const uint VIEW_SHAPE = 13;
const uint VIEW_EROSION = 14;
const uint VIEW_TURBULENCE = 15;
const uint VIEW_DENSITY = 16;
const uint VIEW_EXTINCTION = 17;
const uint VIEW_SUN_DEPTH = 18;
const uint VIEW_GAPS = 19;
const uint VIEW_INTERVAL = 20;
const uint VIEW_REGION = 21;
const uint VIEW_SAMPLES = 22;
const uint VIEW_SHADOW_MAP = 23;
const uint VIEW_CASCADE = 24;
const uint VIEW_SHADOW_PLANES = 25;
