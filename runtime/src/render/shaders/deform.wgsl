// Moves a vertex by shape keys and bones. `art/skinning.rs` fills `skin` and `poses`, which
// `material/interface.rs` declares.

// The first words of `skin` say where each of its lists starts.
const VERTEX_LIST = 0u;
const POINT_LIST = 1u;
const WEIGHT_LIST = 2u;
const OFFSET_LIST = 3u;
// Where the values of the keys start in an instance's entry.
const KEY_VALUES = 7u;

fn stored_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(skin[at], skin[at + 1u], skin[at + 2u]));
}

fn rest_position(point: u32) -> vec3f {
    return stored_vector(skin[POINT_LIST] + 5u * point);
}

// Its columns are the rows of an affine transform, so a point goes on its left.
fn pose_rows(at: u32) -> mat3x4f {
    return mat3x4f(poses[at], poses[at + 1u], poses[at + 2u]);
}

fn posed_position(point: u32, entry: u32) -> vec3f {
    let own = skin[POINT_LIST] + 5u * point;
    var position = stored_vector(own);
    for (var at = skin[own + 4u]; at < skin[own + 9u]; at++) {
        let offset = skin[OFFSET_LIST] + 4u * at;
        let key = skin[offset];
        position += poses[entry + KEY_VALUES + key / 4u][key % 4u] * stored_vector(offset + 1u);
    }
    let weights = vec2u(skin[own + 3u], skin[own + 8u]);
    if weights.x == weights.y {
        return position;
    }

    let preserves_volume = poses[entry].y != 0.0;
    var blended = mat3x4f();
    var real = vec4f();
    var dual = vec4f();
    for (var at = weights.x; at < weights.y; at++) {
        let weight = skin[WEIGHT_LIST] + 2u * at;
        let joint = u32(poses[entry].x) + select(3u, 5u, preserves_volume) * skin[weight];
        let share = bitcast<f32>(skin[weight + 1u]);
        blended += pose_rows(joint) * share;
        if preserves_volume {
            let aligned = select(share, -share, dot(real, poses[joint + 3u]) < 0.0);
            real += aligned * poses[joint + 3u];
            dual += aligned * poses[joint + 4u];
        }
    }
    position = vec4f(vec4f(position, 1.0) * pose_rows(entry + 1u), 1.0) * blended;
    if preserves_volume {
        let turned = cross(real.xyz, cross(real.xyz, position) + real.w * position);
        let shift = real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz);
        position += 2.0 * (turned + shift) / dot(real, real);
    }
    return vec4f(position, 1.0) * pose_rows(entry + 4u);
}

// An orthonormal frame in the plane of two chords. Its last column is zero if they span none.
fn frame_of(first: vec3f, second: vec3f) -> mat3x3f {
    let normal = unit(cross(unit(first), unit(second)));
    let along = unit(unit(first) + unit(second));
    return mat3x3f(along, cross(normal, along), normal);
}

fn deformed(stored: VertexInput, index: u32) -> VertexInput {
    let entry = u32(stored.pose.x);
    let own = skin[VERTEX_LIST] + 5u * index;
    var vertex = stored;
    vertex.position = posed_position(skin[own], entry);

    let ends = vec4u(skin[own + 1u], skin[own + 2u], skin[own + 3u], skin[own + 4u]);
    let before = frame_of(
        rest_position(ends.x) - rest_position(ends.y),
        rest_position(ends.z) - rest_position(ends.w),
    );
    let after = frame_of(
        posed_position(ends.x, entry) - posed_position(ends.y, entry),
        posed_position(ends.z, entry) - posed_position(ends.w, entry),
    );
    if dot(after[2], after[2]) < 0.5 {
        return vertex;
    }
    let turn = after * transpose(before);
    let normal = select(turn * stored.normal.xyz, after[2], dot(before[2], before[2]) < 0.5);
    vertex.normal = vec4f(normal, stored.normal.w);
    if has_tangent(stored.normal) {
        let across = (turn * own_tangent(stored.normal)) * perpendiculars(unit(normal));
        let steps = fract(atan2(across.y, across.x) / radians(360.0)) * TANGENT_STEPS;
        let packed = (min(steps, TANGENT_STEPS - 1.0) + 1.0) / (TANGENT_STEPS + 1.0);
        vertex.normal.w = packed * sign(stored.normal.w);
    }
    return vertex;
}
