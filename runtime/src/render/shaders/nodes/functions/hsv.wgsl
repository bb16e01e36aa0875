// Hue, saturation and value, as in `schemas::program::function::hsv`.

fn rgb_to_hsv(colour: vec4f) -> vec4f {
    let value = max(colour.r, max(colour.g, colour.b));
    let chroma = value - min(colour.r, min(colour.g, colour.b));
    let sixths = (colour.gbr - colour.brg) / chroma + vec3f(0.0, 2.0, 4.0);
    let of_largest = select(select(sixths.b, sixths.g, colour.g == value), sixths.r, colour.r == value);
    let is_grey = value == 0.0 || chroma == 0.0;
    return vec4f(select(vec2f(fract(of_largest / 6.0), chroma / value), vec2f(0.0), is_grey), value, 1.0);
}

fn hsv_to_rgb(hsv: vec4f) -> vec4f {
    let away = abs(hsv.x * 6.0 - vec3f(3.0, 2.0, 4.0));
    let pure = saturate(vec3f(away.r - 1.0, 2.0 - away.gb));
    return vec4f(mix(vec3f(1.0), pure, hsv.y) * hsv.z, 1.0);
}
