// Sums the light that the World's volume scatters from lamps, along each column of the glow's grid.

// `common.wgsl` expects these of a material, though nothing here depends on them.
const NO_ANISOTROPY = false;
const CUT_OUT = false;

// As in `lamps/direct.wgsl`.
@group(2) @binding(2) var<storage> clusters: array<u32>;
@group(2) @binding(22) var glow_sums: texture_storage_3d<rgba16float, write>;

// The part of a ray from the eye that lies in one cell.
struct Stretch {
    way: vec3f,
    near: f32,
    far: f32,
    // A quarter of the cell's height. A lamp is blurred by it, so as not to flash at a cell's middle.
    blur: f32,
}

// Henyey and Greenstein's phase function, times 4π.
fn phase(cosine: f32) -> f32 {
    let bias = world.anisotropy;
    let spread = 1.0 + bias * bias - 2.0 * bias * cosine;
    return (1.0 - bias * bias) * inverseSqrt(spread) / spread;
}

// The inverse square of the distance, for a lamp with a radius (Yuksel, "Point Light Attenuation
// Without Singularity", 2020). Both are given squared.
fn inverse_square(distance: f32, radius: f32) -> f32 {
    return 2.0 / (distance + radius + sqrt(distance * (distance + radius)));
}

// The share of a lamp's colour that arrives at `offset` from it, before its cone and range.
fn spread_out(lamp: Lamp, offset: vec3f, blur: f32) -> f32 {
    if !is_area(lamp) {
        return inverse_square(dot(offset, offset) + blur * blur, lamp.radius * lamp.radius);
    }
    // EEVEE shines from the nearest point of the rectangle. The two factors are fitted to it.
    let squares = vec2f(dot(lamp.across, lamp.across), dot(lamp.up, lamp.up));
    let along = vec2f(dot(offset, lamp.across), dot(offset, lamp.up)) / squares;
    let away = offset - mat2x3f(lamp.across, lamp.up) * clamp(along, vec2f(-1.0), vec2f(1.0));
    let side = 2.0 * sqrt(sqrt(squares.x * squares.y));
    let dimming = mix(1.0, 1.0 / PI, side / (side + 1.58));
    let falling = inverse_square(dot(away, away) + blur * blur, (squares.x + squares.y) / 4.0);
    return dimming * falling * saturate(dot(unit(away), lamp.direction));
}

// The lamp, with the edge of its cone as soft as a cell at `offset` from it is large.
fn antialiased(lamp: Lamp, offset: vec3f, stretch: Stretch) -> Lamp {
    let way = unit(offset);
    // How the cosine from the cone's axis changes for each metre.
    let gradient = (lamp.direction - way * dot(way, lamp.direction)) * inverseSqrt(max(dot(offset, offset), 1e-12));
    let change = vec2f(dot(gradient, stretch.way) * (stretch.far - stretch.near), 4.0 * stretch.blur * length(gradient));
    let middle = (lamp.cone.x + lamp.cone.y) / 2.0;
    // Any softer, and a narrow cone would give more light than it has.
    let added = min(0.8 * length(change), min(1.0 - middle, 1.0));
    var soft = lamp;
    soft.cone = middle + vec2f(1.0, -1.0) * length(vec2f(lamp.cone.x - middle, added));
    return soft;
}

// One lamp's light along a stretch, from one equiangular sample (Kulla and Fajardo, 2012).
fn scattered(index: u32, stretch: Stretch) -> vec3f {
    let lamp = lamps[index];
    let toward = lamp.position - frame.eye;
    let closest = dot(toward, stretch.way);
    let aside = toward - stretch.way * closest;
    let square_gap = dot(aside, aside) + lamp.radius * lamp.radius + stretch.blur * stretch.blur;
    let ends = vec2f(stretch.near, stretch.far) - closest;
    let reaches = sqrt(ends * ends + square_gap);
    let middle = mix(ends.x, ends.y, reaches.x / (reaches.x + reaches.y));
    let offset = stretch.way * middle - aside;
    var share = attenuation(antialiased(lamp, offset, stretch), offset) * lamp.volume;
    if share == 0.0 {
        return vec3f(0.0);
    }
    var dimming = vec3f(1.0);
    if LAMP_SHADOWS && cubes[index].side > 0u {
        let tap = cube_tap(cubes[index], offset);
        share *= textureSampleCompareLevel(lamp_shadows, shadow_sampler, tap.uv, tap.layer, saturate(tap.depth));
        dimming = exp(-world.extinction * length(offset) * world.self_shadowing);
    }
    // The arctangent is of no use for the thin angles of a far lamp, where one sample is enough.
    let gap = sqrt(square_gap);
    let slope = vec2f((ends.y - ends.x) * gap, square_gap + ends.x * ends.y);
    let angle = select(atan2(slope.x, slope.y), slope.x / slope.y, slope.x < 0.1 * slope.y);
    let weight = angle / gap * (square_gap + middle * middle);
    share *= spread_out(lamp, offset, stretch.blur) * phase(dot(unit(-offset), stretch.way));
    // A lamp's colour is its irradiance over π.
    return lamp.colour * dimming * share * weight / 4.0;
}

@compute @workgroup_size(8, 8)
fn integrate(@builtin(global_invocation_id) column: vec3u) {
    let size = textureDimensions(glow_sums);
    let uv = (vec2f(column.xy) + 0.5) / vec2f(size.xy);
    let ray = frame.forward + frame.right * (2.0 * uv.x - 1.0) + frame.up * (1.0 - 2.0 * uv.y);
    let slant = length(ray);
    let blur_per_metre = 0.5 * length(frame.up) / f32(size.y);
    let tile = vec2u(uv * vec2f(CLUSTERS.xy));
    var sum = vec3f(0.0);
    var near = world.start;
    for (var slice = 0u; slice < size.z; slice++) {
        let far = world.start + exp2(world.glow_doublings * f32(slice + 1u) / f32(size.z)) - 1.0;
        let depth = (near + far) / 2.0;
        let layer = min(u32(log2(depth + 1.0) * SLICES_PER_DOUBLING), CLUSTERS.z - 1u);
        let cluster = tile.x + CLUSTERS.x * (tile.y + CLUSTERS.y * layer);
        let stretch = Stretch(ray / slant, near * slant, far * slant, max(blur_per_metre * depth, 1e-4));
        var light = vec3f(0.0);
        for (var at = clusters[cluster]; at < clusters[cluster + 1u]; at++) {
            light += scattered(clusters[at], stretch);
        }
        let passing = exp(-world.extinction * (near - world.start) * slant) * escaping((far - near) * slant);
        sum += light * (world.scattering * passing);
        textureStore(glow_sums, vec3u(column.xy, slice), vec4f(clamp(sum, vec3f(0.0), vec3f(6e4)), 1.0));
        near = far;
    }
}
