// A point, spot or area light, and where its light goes.

// The values of `LampShape`. A sphere is 0.
const SQUEEZED_CONE = 1u;
const RECTANGLE = 2u;
const ELLIPSE = 3u;

struct Lamp {
    colour: vec3f,
    diffuse: f32,
    direction: vec3f,
    specular: f32,
    position: vec3f,
    // The range in metres, at which its light has faded to nothing.
    reach: f32,
    // The cosines at which a spot starts to fade, and ends.
    cone: vec2f,
    radius: f32,
    // What is added to the square of the distance.
    softness: f32,
    // `across` and `up` are the axes that `LampShape` describes.
    across: vec3f,
    transmission: f32,
    up: vec3f,
    // Its factor for the light that fog scatters.
    volume: f32,
    shape: u32,
}

@group(2) @binding(1) var<storage> lamps: array<Lamp>;

fn is_area(lamp: Lamp) -> bool {
    return AREA_LIGHTS && lamp.shape >= RECTANGLE;
}

// The share of its light that its range and its cone let through, to a point at `offset` from it.
fn attenuation(lamp: Lamp, offset: vec3f) -> f32 {
    let out = dot(offset, offset) / (lamp.reach * lamp.reach);
    let fade = saturate(1.0 - out * out);
    let way = unit(offset);
    var cosine = dot(way, lamp.direction);
    if SQUEEZED_CONES && lamp.shape == SQUEEZED_CONE {
        cosine = unit(vec3f(dot(way, lamp.across), dot(way, lamp.up), cosine)).z;
    }
    return fade * fade * select(smoothstep(lamp.cone.y, lamp.cone.x, cosine), f32(cosine > 0.0), is_area(lamp));
}

// What its colour is divided by at that offset: about the square of the distance.
fn falloff(lamp: Lamp, offset: vec3f) -> f32 {
    return max(dot(offset, offset) + lamp.softness, max(lamp.radius * lamp.radius, 1e-6));
}

// The two half axes of its outline, as a point at `offset` from it sees that.
fn lamp_axes(lamp: Lamp, offset: vec3f) -> mat2x3f {
    if is_area(lamp) {
        return mat2x3f(lamp.across, lamp.up);
    }
    return perpendiculars(unit(offset)) * lamp.radius;
}
