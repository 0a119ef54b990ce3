// A sprite is all that drawing needs to know of a particle.
struct Sprite {
    vec3 position;
    float age;  // from 0 at birth to 1 at death; outside that, the slot has no particle
    vec3 velocity;
    uint seed;
};

bool is_alive(Sprite sprite) { return sprite.age >= 0.0 && sprite.age < 1.0; }
