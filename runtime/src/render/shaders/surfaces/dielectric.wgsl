// The layers that need to know what a dielectric of any IOR transmits.

@group(2) @binding(27) var dielectric_table: texture_3d<f32>;

// What an interface does with light after one bounce.
struct Interface {
    reflected: vec3f,
    transmitted: vec3f,
    // What would take more bounces.
    lost: f32,
}

// The table's first slices are for IORs under 1, and the critical angle lies in the middle of a row.
fn integrated(facing: f32, roughness: f32, ior: f32) -> vec3f {
    let size = vec3f(textureDimensions(dielectric_table));
    let critical = sqrt(saturate(1.0 - ior * ior));
    let past = facing - critical;
    let across = select(past / max(critical, 1e-6), sqrt(saturate(past / max(1.0 - critical, 1e-6))), past >= 0.0);
    let slice = sqrt(1.0 - min(ior, 1.0 / ior)) * (size.z / 2.0 - 1.0) + select(0.0, size.z / 2.0, ior >= 1.0);
    let at = vec3f(vec2f(across / 2.0 + 0.5, roughness) * (size.xy - 1.0), slice);
    return textureSampleLevel(dielectric_table, table_sampler, (at + 0.5) / size, 0.0).xyz;
}

// EEVEE's pictures fit a slightly rougher surface, but for what an IOR over 1 reflects.
fn dielectric_weights(facets: Facets, ior: f32) -> vec3f {
    let rougher = integrated(facets.facing, min(facets.roughness * 16.0 / 15.0, 1.0), ior);
    let reflected = select(rougher, integrated(facets.facing, facets.roughness, ior), ior > 1.0);
    return vec3f(reflected.xy, rougher.z);
}

fn interface_of(facets: Facets, given_ior: f32, tint: vec3f) -> Interface {
    let ior = max(given_ior, 1e-5);
    let weights = select(dielectric_weights(facets, ior), vec3f(0.0, 0.0, 1.0), abs(ior - 1.0) < 1e-4);
    let plain = head_on_reflectance(ior);
    let head_on = saturate(plain * max(tint, NONE));
    let grazing = select(1.0, saturate(7.06 * sqrt(plain)), ior > 1.0);
    let lost = clamp(1.0 - dot(weights, vec3f(plain, 1.0, 1.0 - plain)), 0.0, 0.99);
    return Interface(head_on * weights.x + grazing * weights.y, (ALL - head_on) * weights.z, lost);
}

fn any_specular_layer(layer: Layer, facets: Facets) -> Scattered {
    let ior = max(layer.ior, 1e-5);
    let plain = head_on_reflectance(ior) * 2.0 * max(layer.amount, 0.0);
    let amplitude = min(sqrt(plain), 0.9999);
    let denser = (1.0 + amplitude) / (1.0 - amplitude);
    let once = interface_of(facets, select(denser, 1.0 / denser, ior < 1.0), layer.tint * max(plain, 1.0));
    let reflected = once.reflected * multiscatter_gain(layer, saturate(plain * layer.tint), once.lost);
    return Scattered(reflected, NONE, max(ALL - brightest(reflected), NONE));
}

// Light is tinted by the colour's square root on its way in, and again on its way out.
fn glass_layer(layer: Layer, facets: Facets) -> Scattered {
    let amount = saturate(layer.amount);
    let colour = sqrt(saturate(layer.colour));
    let once = interface_of(facets, layer.ior, layer.tint);
    let gain = select(ALL, 1.0 / (1.0 - once.lost * colour), layer.multiscatter) * amount;
    return Scattered(once.reflected * gain, once.transmitted * colour * gain, ALL - amount);
}

fn tinted_glass_layer(layer: Layer, facets: Facets) -> Scattered {
    let white = glass_layer(Layer(1.0, ALL, ALL, layer.ior, layer.multiscatter), facets);
    let colour = max(layer.colour, NONE);
    return Scattered(white.reflected * colour, white.transmitted * colour, NONE);
}

// The sum of all the bounces between a sheet's two faces. EEVEE takes each as multiscatter.
fn thin_glass_layer(layer: Layer, facets: Facets) -> Scattered {
    let amount = saturate(layer.amount);
    let once = interface_of(facets, layer.ior, layer.tint);
    let gain = 1.0 / (1.0 - once.lost);
    let face = min(once.reflected * gain, vec3f(0.9999));
    let entering = once.transmitted * gain;
    let passes = absorbed(saturate(layer.colour), max(layer.ior, 1e-5), facets.facing);
    let transmitted = entering * entering * passes / (ALL - face * face * passes * passes);
    return Scattered((face + transmitted * face * passes) * amount, transmitted * amount, ALL - amount);
}
