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

fn mean_of(colour: vec3f) -> f32 {
    return dot(colour, vec3f(1.0 / 3.0));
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

// What a dielectric reflects, if untinted it reflects `plain` head on. That is clamped to 1 only
// after the tint.
fn dielectric(layer: Layer, facets: Facets, plain: f32) -> vec3f {
    // Where F0 is zero, so is the reflectance at grazing angles.
    let grazing = saturate(7.06 * sqrt(plain));
    let head_on = saturate(plain * max(layer.tint, NONE));
    // Light that enters a dielectric is not lost. The square root is within 4% of the integral.
    let gain = multiscatter_gain(layer, head_on, facets.lost * sqrt(saturate(plain)));
    return (head_on * facets.split.x + grazing * facets.split.y) * gain;
}

// EEVEE weights a Blended surface's lobes by its alpha, so that is squared with their colours.
fn weight_within_lobes(surface: Surface) -> f32 {
    return select(1.0, saturate(surface.alpha), BLENDED);
}

fn emission_layer(layer: Layer) -> Scattered {
    return Scattered(layer.colour, NONE, ALL);
}

fn diffuse_layer(layer: Layer) -> Scattered {
    return Scattered(max(layer.colour, NONE), NONE, NONE);
}

fn translucent_layer(layer: Layer) -> Scattered {
    let amount = saturate(layer.amount);
    return Scattered(NONE, max(layer.colour, NONE) * amount, ALL - amount);
}

fn subsurface_layer(layer: Layer) -> Scattered {
    return Scattered(NONE, max(layer.colour, NONE) * layer.amount, ALL);
}

// The albedo is a ratio of quadratics, fitted to EEVEE's pictures to within 0.001.
fn sheen_layer(layer: Layer, facets: Facets) -> Scattered {
    let linear = vec3f(1.0, facets.roughness, saturate(dot(unit(layer.tint), facets.toward_eye)));
    let squares = linear.yyz * linear.yzz;
    let over = dot(linear, vec3f(-0.0019, 0.0826, 0.0032)) + dot(squares, vec3f(0.4807, -0.3292, -0.0017));
    let under = dot(linear, vec3f(-0.003, 0.026, 1.0)) + dot(squares, vec3f(0.7887, -1.1463, 0.1331));
    let reflected = max(layer.colour, NONE) * max(layer.amount, 0.0) * saturate(over / select(under, 1e-6, under == 0.0));
    return Scattered(reflected, NONE, max(ALL - brightest(reflected), NONE));
}

fn subsurface_sheen_layer(layer: Layer, facets: Facets) -> Scattered {
    return Scattered(NONE, sheen_layer(layer, facets).reflected, ALL);
}

// What passes through a sheet of that colour, which is thicker when it is seen at a slant.
fn absorbed(colour: vec3f, ior: f32, facing: f32) -> vec3f {
    let inside = sqrt(max(1.0 - (1.0 - facing * facing) / (ior * ior), 1e-6));
    return pow(max(colour, vec3f(1e-30)), vec3f(1.0 / inside));
}

fn coat_layer(layer: Layer, facets: Facets) -> Scattered {
    let amount = max(layer.amount, 0.0);
    let ior = max(layer.ior, 1.0);
    let clear = Layer(amount, ALL, ALL, ior, false);
    let reflected = dielectric(clear, facets, head_on_reflectance(ior)) * amount;
    // EEVEE takes the slant through the coat from the normal of what is under it.
    let facing = dot(unit(layer.tint), facets.toward_eye);
    let tint = mix(ALL, min(absorbed(layer.colour, ior, facing), vec3f(1e4)), saturate(amount));
    return Scattered(reflected, NONE, max(ALL - reflected, NONE) * tint);
}

// The edge tint is Hoffman's F82: it scales Schlick's reflectance at 82°, and the dip fades from there.
fn metal_layer(layer: Layer, facets: Facets) -> Scattered {
    let amount = saturate(layer.amount);
    let head_on = saturate(layer.colour);
    let dip = mix(head_on, ALL, 0.4627) * (ALL - saturate(layer.tint)) * (17.651 / 16.0);
    let once = max(head_on * facets.split.x + facets.split.y - dip * facets.split.z, NONE);
    return Scattered(once * multiscatter_gain(layer, head_on, facets.lost) * amount, NONE, ALL - amount);
}

fn glossy_layer(layer: Layer, facets: Facets) -> Scattered {
    let colour = max(layer.colour, NONE);
    // In EEVEE, a colour so far over 1 that the bounces have no sum reflects nothing.
    let rest = 1.0 - facets.lost * colour;
    let gain = select(ALL, select(NONE, 1.0 / rest, rest > vec3f(1e-6)), layer.multiscatter);
    return Scattered(colour * (facets.split.x + facets.split.y) * gain, NONE, NONE);
}

fn specular_layer(layer: Layer, facets: Facets) -> Scattered {
    let reflected = dielectric(layer, facets, head_on_reflectance(layer.ior) * 2.0 * max(layer.amount, 0.0));
    return Scattered(reflected, NONE, max(ALL - brightest(reflected), NONE));
}

fn refraction_layer(layer: Layer, facets: Facets) -> Scattered {
    return Scattered(NONE, max(layer.colour, NONE), NONE);
}
