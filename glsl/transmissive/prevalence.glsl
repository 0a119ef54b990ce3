// One dispatch traces bodies that differ, such as convex ones and others. A specialization constant says whether none,
// some or all of the scene's bodies have a trait, and only for some does a shader hold the code for both kinds. A
// workgroup takes one body, so all its invocations branch the same way.
#ifndef PREVALENCE_GLSL
#define PREVALENCE_GLSL

const uint NO_BODIES = 0;
const uint SOME_BODIES = 1;
const uint ALL_BODIES = 2;

// Whether a body has a trait. Its own flag is read only where the bodies differ.
bool has_trait(uint prevalence, bool own_flag) {
    return prevalence == ALL_BODIES || (prevalence == SOME_BODIES && own_flag);
}

#endif
