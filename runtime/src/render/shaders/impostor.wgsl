// Draws a card that faces the view, and blends the three pictures whose view directions are
// nearest. `material/` declares the pictures, `Card`, `Point`, what fills them, and `evaluate`.

// How the pictures frame the mesh, in its own units.
struct Framing {
    centre: vec3f,
    texel: f32,
    // The radius and half the height of a cylinder around the mesh, and the radius of a sphere.
    extents: vec3f,
    // For each picture, the three rows of the matrix into its clip space.
    to_tile: array<mat3x4f, TILES * TILES>,
}

struct Constants {
    framing: Framing,
    values: array<vec4f, VALUES>,
}
@group(1) @binding(0) var<uniform> constants: Constants;

// A depth bias: shadows are cast from this many texels behind the surface, whose depth is no more
// accurate than that.
const SHADOW_SETBACK = 2.0;

// Where a pixel's ray meets the mesh, as estimated from the pictures.
struct Hit {
    uvs: mat3x2f,
    shares: vec3f,
    level: f32,
    coverage: f32,
    point: Point,
}

fn to_tile(tile: u32, vector: vec4f) -> vec3f {
    return vector * constants.framing.to_tile[tile];
}

fn toward_view(position: vec3f) -> vec3f {
    return view.source.xyz - position * view.source.w;
}

@vertex
fn place(vertex: VertexInput, instance: Instance) -> Card {
    let corner = vertex.position;
    let axes = mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis);
    let turn = cofactors(axes) * (1.0 / determinant(axes));
    let centre = constants.framing.centre;
    let extents = constants.framing.extents;
    let to_eye = toward_view(axes * centre + instance.origin) * turn;
    let toward = unit(to_eye);
    let right = unit(cross(vec3f(0.0, 0.0, 1.0), toward) + vec3f(1e-6, 0.0, 0.0));
    let tall = min(extents.y * length(toward.xy) + extents.x * abs(toward.z), extents.z);
    // Enlarge the card, since perspective makes the mesh's near side look larger than its centre.
    let larger = 1.0 / (1.0 - min(extents.z * view.source.w / length(to_eye), 0.5));
    let local = centre + (right * corner.x * extents.x + cross(toward, right) * corner.y * tall) * larger;

    var card = card_with_values(vertex, instance);
    card.position = axes * local + instance.origin;
    card.pixel = view.to_clip * vec4f(card.position, 1.0);
    // Move the card's depth forward, so that it hides the trunk when pixels write no depth.
    let ahead = 0.3 * extents.x + extents.y * abs(toward.z);
    card.pixel.z = depth_of(card.position + axes * toward * ahead) * card.pixel.w;

    let octahedron = toward / dot(abs(toward), vec3f(1.0));
    let flat = octahedron.xy - select(vec2f(-1.0), vec2f(1.0), toward.xy >= vec2f(0.0)) * min(octahedron.z, 0.0);
    // Measured outward within each quadrant, so that a cell's diagonal follows the horizon.
    let last = f32(TILES / 2u);
    let outward = min(abs(flat) * last, vec2f(last - 1e-3));
    let within = fract(outward);
    let beyond = within.x + within.y - 1.0;
    let cells = mat3x2f(vec2f(1.0, 0.0), vec2f(0.0, 1.0), vec2f(step(0.0, beyond)));
    let shares = vec3f(select(within, 1.0 - within.yx, beyond >= 0.0), abs(beyond));
    // Favouring the nearest picture keeps leaves sharp.
    card.shares = shares * shares / dot(shares, shares);
    for (var at = 0; at < 3; at++) {
        let cell = vec2u(last + (floor(outward) + cells[at]) * select(vec2f(-1.0), vec2f(1.0), flat >= vec2f(0.0)));
        card.tiles[at] = cell.x + TILES * cell.y;
    }

    let way = vec4f(toward_view(card.position) * turn, 0.0);
    card.at0 = to_tile(card.tiles.x, vec4f(local, 1.0));
    card.at1 = to_tile(card.tiles.y, vec4f(local, 1.0));
    card.at2 = to_tile(card.tiles.z, vec4f(local, 1.0));
    card.way0 = to_tile(card.tiles.x, way);
    card.way1 = to_tile(card.tiles.y, way);
    card.way2 = to_tile(card.tiles.z, way);
    card.to_world0 = turn[0];
    card.to_world1 = turn[1];
    card.to_world2 = turn[2];
    card.grain = vec2f(constants.framing.texel * length(axes[2]), fract(dot(instance.origin, vec3f(7.31, 13.77, 3.19))));
    return card;
}

// The atlas UV at which the ray crosses this depth of a picture, clamped to the picture's edge.
fn crossing(tile: u32, at: vec3f, way: vec3f, depth: f32) -> vec2f {
    let on = clamp(at.xy + way.xy * (depth - at.z) / way.z, vec2f(-1.0), vec2f(1.0));
    return (vec2f(f32(tile % TILES), f32(tile / TILES)) + on * vec2f(0.5, -0.5) + 0.5) / f32(TILES);
}

// The UV, the coverage, and how far along `way` the mesh is, times that coverage.
fn trace(tile: u32, at: vec3f, way: vec3f, level: f32, normal: ptr<function, vec3f>, share: f32) -> vec4f {
    // Correct for parallax with a blurred depth, which shifts the picture without tearing it.
    let guess = textureSampleLevel(shape_picture, picture_sampler, crossing(tile, at, way, 0.5), level + 2.0).w - ZERO;
    let uv = crossing(tile, at, way, 0.5 + guess);
    let shape = textureSampleLevel(shape_picture, picture_sampler, uv, level) - ZERO;
    let coverage = textureSampleLevel(value_picture0, picture_sampler, uv, level).w;
    *normal += shape.xyz * share;
    let depth = clamp(shape.w, -0.5 * coverage, 0.5 * coverage);
    return vec4f(uv, coverage, (depth + coverage * (0.5 - at.z)) / way.z);
}

fn value(atlas: texture_2d<f32>, hit: Hit) -> vec4f {
    let values = mat3x3f(
        textureSampleLevel(atlas, picture_sampler, hit.uvs[0], hit.level).rgb,
        textureSampleLevel(atlas, picture_sampler, hit.uvs[1], hit.level).rgb,
        textureSampleLevel(atlas, picture_sampler, hit.uvs[2], hit.level).rgb,
    );
    return vec4f(values * hit.shares / max(hit.coverage, 1e-4), 1.0);
}

fn hit_of(card: Card) -> Hit {
    let texels = card.at0.xy * vec2f(textureDimensions(shape_picture) / TILES) / 2.0;
    let level = max(log2(max(length(dpdx(texels)), length(dpdy(texels)))) - 0.5, 0.0);
    var normal = vec3f(0.0);
    let a = trace(card.tiles.x, card.at0, card.way0, level, &normal, card.shares.x);
    let b = trace(card.tiles.y, card.at1, card.way1, level, &normal, card.shares.y);
    let c = trace(card.tiles.z, card.at2, card.way2, level, &normal, card.shares.z);
    let blend = mat3x2f(a.zw, b.zw, c.zw) * card.shares;
    var hit = Hit(mat3x2f(a.xy, b.xy, c.xy), card.shares, level, blend.x, Point());
    hit.point.position = card.position + toward_view(card.position) * blend.y / max(blend.x, 1e-4);
    hit.point.normal = unit(mat3x3f(card.to_world0, card.to_world1, card.to_world2) * normal);
    hit.point = point_with_values(card, hit);
    return hit;
}

fn depth_of(position: vec3f) -> f32 {
    let clip = view.to_clip * vec4f(position, 1.0);
    return saturate(clip.z / clip.w);
}

// A dither value from 0 to 1, evenly spread over neighbouring pixels and offset for each card.
fn dither(card: Card) -> f32 {
    return fract(dot(floor(card.pixel.xy), vec2f(0.7548777, 0.5698403)) + card.grain.y);
}

// A sample mask with as many samples as the mesh would cover. With none, it discards the pixel. The
// mask is rotated for each card, or a row of thin plants would hide no more than its first.
fn samples_of(card: Card, coverage: f32) -> u32 {
    let count = min(u32(coverage * f32(SAMPLES) + mix(0.02, 0.98, dither(card))), SAMPLES);
    if count == 0u {
        discard;
    }
    let turned = ((1u << count) - 1u) << (u32(card.grain.y * 1024.0) % SAMPLES);
    return (turned | (turned >> SAMPLES)) & ((1u << SAMPLES) - 1u);
}

@fragment
fn shade(card: Card) -> Shaded {
    let hit = hit_of(card);
    let surface = evaluate(hit.point, 1.0);
    let slopes = mat2x3f(dpdx(card.position), dpdy(card.position));
    let samples = samples_of(card, hit.coverage);
    let at = hit.point.position;
    // A mip averages near leaves with far ones, which sinks the surface into its own shadow.
    let raised = at + hit.point.normal * 3.0 * (exp2(hit.level) - 1.0) * card.grain.x;
    return shaded(light_from(surface, ShadingPoint(card.pixel.xy, at, raised, hit.point.normal, unit(hit.point.normal), slopes)), at, samples);
}

@fragment
fn albedo(card: Card) -> Shaded {
    let hit = hit_of(card);
    let colour = evaluate(hit.point, 1.0).albedo;
    return shaded(colour, hit.point.position, samples_of(card, hit.coverage));
}

@fragment
fn cast_shadow(card: Card) -> @builtin(frag_depth) f32 {
    let hit = hit_of(card);
    if hit.coverage < mix(0.02, 0.98, dither(card)) {
        discard;
    }
    return depth_of(hit.point.position - unit(toward_view(card.position)) * SHADOW_SETBACK * card.grain.x);
}
