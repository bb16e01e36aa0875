// The lobes that take light from behind a surface. `material/lobes.rs` declares `THROUGH_SPHERE`,
// `THROUGH_SLAB` and `REFRACTS_SCENE`.

@group(2) @binding(28) var scene_behind: texture_2d<f32>;

// How far behind glass the scene is taken to lie, in metres.
const SCENE_DISTANCE = 1.0;
// How many values of one over the IOR lie between 0 and 1, as EEVEE stores it.
const IOR_STEPS = 511.5;

// A material whose Thickness varies sets this for each pixel.
var<private> is_thick = THROUGH_SPHERE || THROUGH_SLAB;

fn through_sphere() -> bool {
    return THROUGH_SPHERE && is_thick;
}

// Light is tinted again as it leaves a thick object. EEVEE draws one of a pool of lobes by chance,
// and squares the colour after weighting it for that chance. `pool` is the sum of their colours.
fn through_thickness(colour: vec3f, pool: vec3f) -> vec3f {
    if !is_thick {
        return min(colour, BRIGHTEST_LOBE);
    }
    let chance = max(mean_of(colour), 1e-6) / max(mean_of(pool), 1e-6);
    let stored = min(colour / chance, BRIGHTEST_LOBE);
    return stored * stored * chance;
}

// What reaches a translucent lobe from a light. A sphere scatters it from every side alike.
fn on_translucent(light: Light, normal: vec3f) -> f32 {
    if through_sphere() {
        return on_diffuse(light, light.toward) / PI;
    }
    return on_diffuse(light, normal);
}

fn around_translucent(normal: vec3f) -> vec3f {
    if through_sphere() {
        return (around_diffuse(normal) + around_diffuse(-normal)) / 2.0;
    }
    return around_diffuse(normal);
}

// Where a ray goes on after an interface. Past the critical angle it follows the normal.
fn bent(way: vec3f, onward: vec3f, ratio: f32) -> vec3f {
    let refracted = refract(way, -onward, ratio);
    return select(onward, unit(refracted), dot(refracted, refracted) > 0.5);
}

// A lobe about `way` is shaped as the highlight that a mirror would send there.
fn lobe_about(colour: vec3f, way: vec3f, normal: vec3f, roughness: f32) -> Lobe {
    return glossy_lobe(colour, facets_of(normal, roughness, reflect(-way, normal)));
}

// A lobe that sees the World along `way`, and lights along `lit_way`.
fn split_lobe(colour: vec3f, way: vec3f, lit_way: vec3f, normal: vec3f, roughness: f32) -> Lobe {
    var lobe = lobe_about(colour, lit_way, normal, roughness);
    lobe.toward = leaning(way, normal, lobe.roughness);
    return lobe;
}

// An interface blurs only as far as it bends. EEVEE's pictures follow a square root that is straight
// between powers of two, as halving a float's bits gives (Drobot, "Low Level Optimizations for GCN").
fn blur_share(ior: f32) -> f32 {
    let bend = saturate(1.0 - min(ior, 1.0 / ior));
    let root = bitcast<f32>((bitcast<u32>(bend) >> 1u) + 0x1fbd1df5u);
    return select(0.8 * root, root, ior >= 1.0);
}

fn refracted_lobe(colour: vec3f, facets: Facets, given_ior: f32, pixel: vec2f) -> Lobe {
    let ior = max(given_ior, 1e-5);
    let roughness = facets.roughness * blur_share(ior);
    let inward = -facets.normal;
    let entered = bent(-facets.toward_eye, inward, 1.0 / ior);
    if !is_thick {
        // Past the critical angle, EEVEE takes lights from along the surface.
        let along = unit(facets.normal * facets.facing - facets.toward_eye);
        let is_past_critical = ior * ior < 1.0 - facets.facing * facets.facing;
        return split_lobe(colour, entered, select(entered, along, is_past_critical), inward, roughness);
    }
    let inside = leaning(entered, inward, roughness);
    let outward = select(inward, reflect(-inward, inside), THROUGH_SPHERE);
    let way = bent(inside, outward, ior);
    // For lights, EEVEE always leans the lobe away from the eye. Past an IOR of 2, a sphere's true
    // ray leans the other way. EEVEE dithers the IOR to ten bits, which blurs the edge between the two.
    // The offsets are fitted to that edge.
    let stored = (floor(IOR_STEPS / ior + grain(pixel) - 0.32) - 0.12) / IOR_STEPS;
    let stored_inside = leaning(bent(-facets.toward_eye, inward, stored), inward, roughness);
    let stored_outward = select(inward, reflect(-inward, stored_inside), THROUGH_SPHERE);
    let leans_back = dot(cross(way, outward), cross(facets.toward_eye, stored_outward)) > 0.0;
    return split_lobe(colour, way, select(way, reflect(-way, outward), leans_back), outward, roughness);
}

// The roughness of two faces in a row is from Kulla and Conty, "Revisiting Physically Based Shading
// at Imageworks".
fn thin_lobe(colour: vec3f, facets: Facets, given_ior: f32) -> Lobe {
    let ior = max(given_ior, 1.0);
    let variance = 3.4 * (ior - 1.0) * (ior - 0.5) * (ior - 0.5) / (ior * ior * ior);
    return lobe_about(colour, -facets.toward_eye, -facets.normal, facets.roughness * sqrt(sqrt(variance)));
}

// What a refracted lobe sees: the scene where the picture has it, and otherwise its surroundings.
fn refracted_light(lobe: Lobe, spot: ShadingPoint) -> vec3f {
    let distant = around_glossy(lobe.toward, lobe.roughness);
    if !REFRACTS_SCENE {
        return distant;
    }
    let seen = view.to_clip * vec4f(spot.position + lobe.toward * SCENE_DISTANCE, 1.0);
    let ahead = max(seen.w, 1e-3);
    let at = seen.xy / ahead;
    let size = vec2f(textureDimensions(scene_behind));
    // The blur's radius, in pixels. A thick object's lobe is only as wide as one face makes it.
    let blur = select(1.0, 2.0, is_thick) * lobe.roughness * lobe.roughness * SCENE_DISTANCE / ahead * size.y / length(frame.up);
    var sum = NONE;
    var corner = vec2f(0.7, 0.3) * blur / size;
    for (var count = 0; count < 4; count++) {
        sum += textureSampleLevel(scene_behind, table_sampler, at * vec2f(0.5, -0.5) + 0.5 + corner, log2(max(blur, 1.0))).rgb;
        corner = vec2f(-corner.y, corner.x) * size.yx / size;
    }
    // The picture has been through the fog before the glass, which is applied again afterwards.
    let fog = fog_before(spot);
    let unfogged = max(sum / 4.0 - fog[0], NONE) / max(fog[1], vec3f(1e-3));
    return mix(unfogged, distant, smoothstep(1.0, 2.0, max(abs(at.x), abs(at.y))));
}
