// How much a lobe takes from one source of light.

// A sun or a lamp, as a point sees it.
struct Light {
    toward: vec3f,
    // The sine of its angular radius.
    spread: f32,
    // Whether the point is inside the lamp's sphere, where light comes from every side.
    surrounds: bool,
    // Its diffuse, specular and transmission factors.
    factors: vec3f,
}

// Whether any of it may be above the horizon of `normal`.
fn reaches(light: Light, normal: vec3f) -> bool {
    return light.surrounds || dot(light.toward, normal) > -horizon_dip(light.spread);
}

fn on_diffuse(light: Light, normal: vec3f) -> f32 {
    if light.surrounds {
        return 1.0;
    }
    let facing = dot(normal, light.toward);
    if light.spread > WIDE {
        return above_horizon(facing, light.spread * light.spread) * horizon_fade(facing, light.spread);
    }
    return saturate(facing);
}

fn on_glossy(light: Light, lobe: Lobe) -> f32 {
    if light.surrounds {
        return 1.0;
    }
    let spread = light.spread;
    let facing = dot(lobe.normal, light.toward);
    if spread > WIDE {
        return wide_highlight(lobe, light.toward, spread) * horizon_fade(facing, spread);
    }
    let way = lobe.to_cosine * light.toward;
    // The form factor of a disc, over its area, arranged to avoid catastrophic cancellation.
    let narrow = max(1.0 - spread * spread, 0.01);
    let disc = spread * spread / narrow * lobe.gain;
    let outside = dot(way, way) - disc;
    let blur = 4.0 * way.z * way.z * disc;
    let root = sqrt(outside * outside + blur);
    let sum = select(blur / (root - outside), root + outside, outside > 0.0);
    let highlight = 2.0 * max(way.z, 0.0) * lobe.gain / max(root * sum * narrow, 1e-12);
    return select(0.0, highlight, facing > 0.0);
}
