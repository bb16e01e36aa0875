// Fills whatever the scene left empty.

struct Ray {
    @builtin(position) pixel: vec4f,
    @location(0) way: vec3f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Ray {
    let at = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Ray(vec4f(at, 0.0, 1.0), frame.forward + frame.right * at.x + frame.up * at.y);
}

// Past the end of any volume, in metres.
const SKY_DISTANCE = 1e12;

@fragment
fn backdrop(ray: Ray) -> @location(0) vec4f {
    let way = normalize(ray.way);
    let in_water = select(0.0, min(1e4, world.depth / max(way.z, 1e-9)), world.depth > 0.0);
    let colour = through_volume(sky(sky_image, way), way, SKY_DISTANCE);
    return vec4f(through_fog(colour, way, in_water), 1.0);
}
