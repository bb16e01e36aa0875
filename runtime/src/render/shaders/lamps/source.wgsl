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
    is_area: bool,
    // An area light, scaled so that its centre is a metre away.
    panel: Panel,
}

fn sun_light(sun: Sun) -> Light {
    return Light(sun.toward, sun.spread, false, vec3f(sun.diffuse, sun.specular, sun.transmission), false, Panel());
}

// `toward` leads from the point to the lamp.
fn lamp_light(lamp: Lamp, toward: vec3f) -> Light {
    let scale = inverseSqrt(falloff(lamp, toward));
    let surrounds = dot(toward, toward) + lamp.softness < lamp.radius * lamp.radius;
    let factors = vec3f(lamp.diffuse, lamp.specular, lamp.transmission);
    let panel = Panel(mat3x3f(lamp.across, lamp.up, toward) * scale, lamp.shape == ELLIPSE);
    return Light(unit(toward), lamp.radius * scale, surrounds, factors, is_area(lamp), panel);
}

// Whether any of it may be above the horizon of `normal`.
fn reaches(light: Light, normal: vec3f) -> bool {
    if AREA_LIGHTS && light.is_area {
        return panel_top(light.panel, normal) > -HORIZON_BLEED;
    }
    return light.surrounds || dot(light.toward, normal) > -horizon_dip(light.spread);
}

// Fades from 1 to 0 just after the last of the light has sunk under the horizon of `normal`.
fn over_horizon(light: Light, normal: vec3f) -> f32 {
    if AREA_LIGHTS && light.is_area {
        return panel_fade(light.panel, normal);
    }
    let radius = light.spread * inverseSqrt(max(1.0 - light.spread * light.spread, 1e-4));
    return saturate((dot(light.toward, normal) + radius) * 10.0 + 1.0);
}

fn on_diffuse(light: Light, normal: vec3f) -> f32 {
    if AREA_LIGHTS && light.is_area {
        return panel_on_diffuse(light.panel, normal) * panel_fade(light.panel, normal);
    }
    if light.surrounds {
        return 1.0;
    }
    let facing = dot(normal, light.toward);
    if light.spread > WIDE {
        return above_horizon(facing, light.spread * light.spread) * horizon_fade(facing, light.spread);
    }
    return nearly_above_horizon(facing, light.spread);
}

// The disc that hides a sphere light.
fn disc_of(light: Light) -> Panel {
    let radius = light.spread * inverseSqrt(max(1.0 - light.spread * light.spread, 1e-4));
    let axes = perpendiculars(light.toward) * radius;
    return Panel(mat3x3f(axes[0], axes[1], light.toward), true);
}

fn on_glossy(light: Light, lobe: Lobe) -> f32 {
    if AREA_LIGHTS && light.is_area {
        return panel_on_glossy(light.panel, lobe) * panel_fade(light.panel, lobe.normal);
    }
    if light.surrounds {
        return 1.0;
    }
    let spread = light.spread;
    let facing = dot(lobe.normal, light.toward);
    let way = lobe.to_cosine * light.toward;
    // At a slant the lobe is so thin that it sees even a small light as a long ellipse.
    if spread > WIDE || spread * lobe.stretch > 0.25 * length(way) {
        return panel_on_glossy(disc_of(light), lobe) / max(1.0 - spread * spread, 1e-4) * horizon_fade(facing, spread);
    }
    // The form factor of a disc, over its area, arranged to avoid catastrophic cancellation.
    let narrow = max(1.0 - spread * spread, 0.01);
    let disc = spread * spread / narrow * lobe.gain;
    let outside = dot(way, way) - disc;
    let blur = 4.0 * way.z * way.z * disc;
    let root = sqrt(outside * outside + blur);
    let sum = select(blur / (root - outside), root + outside, outside > 0.0);
    let highlight = 2.0 * nearly_above_horizon(way.z, spread) * lobe.gain / max(root * sum * narrow, 1e-12);
    return highlight * select(horizon_fade(facing, spread), f32(facing > 0.0), AS_VERSION_1);
}
