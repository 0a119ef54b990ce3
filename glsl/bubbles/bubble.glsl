// One soap bubble: its wobbling shape, the thickness of its film, and the drops that it bursts into.
#include "lib/frame.glsl"
#include "lib/simplex.glsl"

struct Bubble {
    vec3 centre;
    mat3 unstretch;  // takes an offset from the centre to the space where the bubble is nearly the unit sphere
    float radius;
    vec3 axis;        // the axis of its lobes
    float lobe;       // their amplitude, as a share of the radius
    float thickness;  // the film's mean thickness, in nanometres
    float drained;    // how far the water has run down, from 0 to 1
    float age;        // in seconds
    uint number;      // seeds its random numbers
    vec3 hole;        // the direction from the centre to where it burst
    float burst_for;  // the seconds since it burst, or a negative number while it is whole
    float rim_speed;  // how fast the hole's rim runs over the film, in metres a second
    vec4 neighbours[2];  // the centre and the radius of the two bubbles that look largest from it
};

// The radius in the unstretched space. The lobes are the Legendre polynomial of order 3.
float radius_towards(Bubble bubble, vec3 direction) {
    float cosine = dot(direction, bubble.axis);
    return 1.0 + bubble.lobe * (2.5 * cosine * cosine - 1.5) * cosine;
}

// The normal in the world, at the point that lies in `direction` in the unstretched space.
vec3 bubble_normal(Bubble bubble, vec3 direction) {
    float cosine = dot(direction, bubble.axis);
    vec3 radius_gradient = bubble.lobe * (7.5 * cosine * cosine - 1.5) * (bubble.axis - cosine * direction);
    return normalize((radius_towards(bubble, direction) * direction - radius_gradient) * bubble.unstretch);
}

// Whether the hole has grown over this point of the film.
bool is_torn(Bubble bubble, vec3 direction) {
    float from_hole = bubble.radius * acos(clamp(dot(direction, bubble.hole), -1.0, 1.0));
    return from_hole < bubble.rim_speed * bubble.burst_for;
}

// The film's thickness in nanometres. The water runs down, and eddies in the film stir the layers that this makes.
float film_thickness(Bubble bubble, vec3 direction) {
    float turn = bubble.age * (0.35 + 0.1 * direction.y);
    vec3 point = rotation_about(vec3(0.0, 1.0, 0.0), turn) * direction;
    // The cross product with a gradient of noise is a flow on the sphere that has no divergence.
    vec3 drift = vec3(0.0, 0.13 * bubble.age, 0.0);
    point += 0.075 * cross(point, simplex(1.1 * point - drift, 3 * bubble.number).yzw);
    point += 0.028 * cross(point, simplex(2.7 * point + drift, 3 * bubble.number + 1).yzw);
    point += 0.007 * cross(point, simplex(6.0 * point - drift, 3 * bubble.number + 2).yzw);

    float from_top = saturate(0.5 - 0.5 * normalize(point).y);
    float fresh_profile = 0.65 + 0.7 * from_top;
    float drained_profile = 1.8 * pow(from_top + 1e-6, 0.8);
    return bubble.thickness * mix(fresh_profile, drained_profile, bubble.drained);
}

// The share of a pixel that a burst bubble's drops cover, within `max_distance` of the eye.
// The rim sheds each drop as it passes. The drop flies on until the air has stopped it, and then only falls.
float drop_coverage(Bubble bubble, vec3 ray, float max_distance, float drop_seconds) {
    const int DROPS = 96;
    // This is the radius of the smallest drop, as a share of the bubble's.
    const float MIN_RADIUS = 0.006;
    float coverage = 0.0;
    for (int drop = 0; drop < (bubble.burst_for > 0.0 ? DROPS : 0); drop++) {
        vec3 chance = random(uvec3(drop, bubble.number, 7));
        // These are of the angle from the hole to where the drop is shed.
        float cosine = 2.0 * chance.x - 1.0;
        float sine = sqrt(1.0 - cosine * cosine);
        vec3 sideways = basis_around(bubble.hole) * vec3(cos(TAU * chance.y), sin(TAU * chance.y), 0.0);
        vec3 shed_at = cosine * bubble.hole + sine * sideways;
        vec3 rim_direction = cosine * sideways - sine * bubble.hole;

        float stopping_seconds = 0.02 + 0.1 * chance.z;
        float flight_seconds = bubble.burst_for - bubble.radius * acos(cosine) / bubble.rim_speed;
        float slowed = 1.0 - exp(-max(flight_seconds, 0.0) / stopping_seconds);
        vec3 position = bubble.centre + bubble.radius * (shed_at + 1.2 * chance.z * slowed * rim_direction);
        position.y -= 0.3 * 9.81 * stopping_seconds * (flight_seconds - stopping_seconds * slowed);

        // A drop that is smaller than a pixel is drawn wider and fainter.
        float distance = dot(position, ray);
        float radius = MIN_RADIUS * bubble.radius * (1.0 + 2.0 * chance.z);
        float drawn_radius = max(radius, 0.7 * frame.pixel_angle * distance);
        vec3 offset = (position - distance * ray) / drawn_radius;
        bool is_drawn = flight_seconds > 0.0 && distance > 0.0 && distance < max_distance;
        coverage += float(is_drawn) * square(radius / drawn_radius) * exp(-dot(offset, offset));
    }
    return saturate(coverage * (1.0 - square(bubble.burst_for / drop_seconds)));
}
