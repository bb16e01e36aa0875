// The shapes in which a surface gathers light.

@group(2) @binding(24) var table_sampler: sampler;
@group(2) @binding(25) var reflectance_table: texture_2d<f32>;
@group(2) @binding(26) var highlight_table: texture_2d<f32>;

// EEVEE clamps the colour that it stores for a lobe to this.
const BRIGHTEST_LOBE = vec3f(8.0);

// A rough surface, as the eye sees it.
struct Facets {
    normal: vec3f,
    toward_eye: vec3f,
    facing: f32,
    roughness: f32,
    // The weights of the head-on and the grazing reflectance, and of a metal's edge tint.
    split: vec3f,
    // The light that does not leave after one bounce.
    lost: f32,
}

// A cosine about the normal.
struct DiffuseLobe {
    colour: vec3f,
    normal: vec3f,
}

// A linearly transformed cosine.
struct Lobe {
    colour: vec3f,
    // On the side from which it takes light.
    normal: vec3f,
    // The inverse LTC matrix: takes directions to a space where the highlight is a cosine about Z.
    to_cosine: mat3x3f,
    // The determinant of `to_cosine`: how much it enlarges an area across the highlight.
    gain: f32,
    // How much more it enlarges a length across the highlight than one along it.
    stretch: f32,
    roughness: f32,
    // Where most of its light comes from.
    toward: vec3f,
}

// A table may hold several squares, one under the other.
fn look_up(table: texture_2d<f32>, square: f32, at: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(table));
    return textureSampleLevel(table, table_sampler, (at * (size.x - 1.0) + vec2f(0.5, 0.5 + square * size.x)) / size, 0.0);
}

fn facets_of(normal: vec3f, given_roughness: f32, toward_eye: vec3f) -> Facets {
    let roughness = saturate(given_roughness);
    let facing = saturate(dot(normal, toward_eye));
    let split = look_up(reflectance_table, f32(AS_VERSION_1), vec2f(sqrt(facing), roughness)).xyz;
    return Facets(normal, toward_eye, facing, roughness, split, min(1.0 - split.x - split.y, 0.99));
}

// A rough lobe's middle leans from `way` toward the normal. From Lagarde and de Rousiers, "Moving
// Frostbite to PBR".
fn leaning(way: vec3f, normal: vec3f, roughness: f32) -> vec3f {
    let smoothness = 1.0 - roughness * roughness;
    return unit(mix(normal, way, smoothness * select(sqrt(smoothness) + 1.0 - smoothness, 1.0, AS_VERSION_1)));
}

fn glossy_lobe(colour: vec3f, facets: Facets) -> Lobe {
    let normal = facets.normal;
    let roughness = facets.roughness;
    // `fit_highlights.py` says what an entry holds.
    let shape = look_up(highlight_table, 0.0, vec2f(sqrt(1.0 - facets.facing), roughness));
    let widths = shape.xy * max(roughness * roughness, select(3e-5, 1e-3, AS_VERSION_1));
    // The offset keeps the cross product from vanishing when the surface is seen head on.
    let across = unit(cross(normal, facets.toward_eye + vec3f(1e-5, 2e-5, 3e-5)));
    let lean = acos(facets.facing) * shape.w;
    let middle = normal * cos(lean) - cross(across, normal) * sin(lean);
    let along = cross(across, middle) - middle * shape.z;
    let to_cosine = transpose(mat3x3f(along / widths.x, across / widths.y, middle));
    let toward = leaning(reflect(-facets.toward_eye, normal), normal, roughness);
    let stretch = select(1.0 / widths.y - 1.0 / widths.x, 0.0, AS_VERSION_1);
    return Lobe(colour, normal, to_cosine, 1.0 / (widths.x * widths.y), stretch, roughness, toward);
}
