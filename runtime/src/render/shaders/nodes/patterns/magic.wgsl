// The Magic texture. Each round replaces one channel with a wave of all three.

fn magic(point: vec3f, distortion: f32, depth: u32) -> vec4f {
    let at = 5.0 * (point - PATTERN_TURN * trunc(point / PATTERN_TURN));
    let start = select(1.0, distortion, depth > 0u);
    var x = start * sin(at.x + at.y + at.z);
    var y = start * cos(at.y - at.x - at.z);
    var z = start * -cos(at.z - at.x - at.y);
    y = select(y, distortion * -cos(x - y + z), depth > 0u);
    x = select(x, distortion * cos(x - y - z), depth > 1u);
    z = select(z, distortion * -sin(x + y + z), depth > 2u);
    x = select(x, distortion * -cos(x - y + z), depth > 3u);
    y = select(y, distortion * sin(x - y - z), depth > 4u);
    y = select(y, distortion * -cos(x - y - z), depth > 5u);
    x = select(x, distortion * cos(x + y + z), depth > 6u);
    z = select(z, distortion * sin(x + y - z), depth > 7u);
    x = select(x, distortion * -cos(x + y - z), depth > 8u);
    y = select(y, distortion * -sin(x - y + z), depth > 9u);
    return bounded(vec4f(0.5 - vec3f(x, y, z) / select(2.0 * distortion, 1.0, distortion == 0.0), 1.0));
}
