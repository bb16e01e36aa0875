// What each kind of layer does with the light that reaches it. `LayerKind` describes them.

struct Layer {
    amount: f32,
    colour: vec3f,
    tint: vec3f,
    ior: f32,
    multiscatter: bool,
}

struct Scattered {
    reflected: vec3f,
    // What leaves by the surface's far side.
    transmitted: vec3f,
    // What goes on to the next layer.
    through: vec3f,
}

const NONE = vec3f(0.0);
const ALL = vec3f(1.0);

fn brightest(colour: vec3f) -> f32 {
    return max(colour.r, max(colour.g, colour.b));
}

// Energy compensation for multiple scattering between a rough surface's microfacets.
fn multiscatter_gain(layer: Layer, head_on: vec3f, lost: f32) -> vec3f {
    let average = head_on + (1.0 - head_on) / 21.0;
    return select(ALL, 1.0 / (1.0 - lost * average), layer.multiscatter);
}

fn head_on_reflectance(ior: f32) -> f32 {
    let amplitude = (ior - 1.0) / (ior + 1.0);
    return amplitude * amplitude;
}

// What a dielectric reflects, if untinted it reflects `plain` head on.
fn dielectric(layer: Layer, facets: Facets, plain: f32) -> vec3f {
    // Where F0 is zero, so is the reflectance at grazing angles.
    let grazing = saturate(7.06 * sqrt(plain));
    let head_on = saturate(plain * max(layer.tint, NONE));
    // Light that enters a dielectric is not lost. The square root is within 4% of the integral.
    let gain = multiscatter_gain(layer, head_on, facets.lost * sqrt(plain));
    return (head_on * facets.split.x + grazing * facets.split.y) * gain;
}

fn emission_layer(layer: Layer) -> Scattered {
    return Scattered(layer.colour, NONE, ALL);
}

fn diffuse_layer(layer: Layer) -> Scattered {
    return Scattered(max(layer.colour, NONE), NONE, NONE);
}

fn translucent_layer(layer: Layer) -> Scattered {
    return Scattered(NONE, max(layer.colour, NONE), NONE);
}

fn sheen_layer(layer: Layer, facets: Facets) -> Scattered {
    return Scattered(NONE, NONE, ALL);
}

fn coat_layer(layer: Layer, facets: Facets) -> Scattered {
    return Scattered(NONE, NONE, ALL);
}

fn metal_layer(layer: Layer, facets: Facets) -> Scattered {
    let amount = saturate(layer.amount);
    let head_on = saturate(layer.colour);
    let gain = multiscatter_gain(layer, head_on, facets.lost);
    return Scattered((head_on * facets.split.x + facets.split.y) * gain * amount, NONE, ALL - amount);
}

fn glossy_layer(layer: Layer, facets: Facets) -> Scattered {
    return Scattered(max(layer.colour, NONE), NONE, NONE);
}

fn specular_layer(layer: Layer, facets: Facets) -> Scattered {
    let reflected = dielectric(layer, facets, saturate(head_on_reflectance(layer.ior) * 2.0 * layer.amount));
    return Scattered(reflected, NONE, ALL - brightest(reflected));
}

fn any_specular_layer(layer: Layer, facets: Facets) -> Scattered {
    return specular_layer(layer, facets);
}

fn glass_layer(layer: Layer, facets: Facets) -> Scattered {
    return Scattered(NONE, NONE, ALL);
}

fn thin_glass_layer(layer: Layer, facets: Facets) -> Scattered {
    return Scattered(NONE, NONE, ALL);
}

fn refraction_layer(layer: Layer, facets: Facets) -> Scattered {
    return Scattered(NONE, max(layer.colour, NONE), NONE);
}
