// Lights that span so wide an angle that part of one may be below a surface's horizon.

// The sine of the angular radius from which a light counts as wide.
const WIDE = 0.12;
// A highlight reaches this far under the horizon, as a sine. It fades out there, with no hard edge.
const HORIZON_BLEED = 0.1;

// The irradiance from a sphere light, relative to that on a surface that faces it. `fill` is the
// squared sine of its angular radius. From Lagarde and de Rousiers, "Moving Frostbite to PBR".
fn above_horizon(cosine: f32, fill: f32) -> f32 {
    if cosine * cosine >= fill {
        return max(cosine, 0.0);
    }
    let sine = sqrt(1.0 - cosine * cosine);
    let x = sqrt(max(1.0 / fill - 1.0, 1e-8));
    let y = clamp(-x * cosine / sine, -1.0, 1.0);
    let cut = sine * sqrt(1.0 - y * y);
    return max((cosine * acos(y) - x * cut) + atan(cut / x) / fill, 0.0) / PI;
}

// As `above_horizon`, for a light that is not wide. It is within a twentieth of the `spread`.
fn nearly_above_horizon(cosine: f32, spread: f32) -> f32 {
    if AS_VERSION_1 {
        return saturate(cosine);
    }
    let risen = saturate(0.5 + 0.5 * cosine / max(spread, 1e-6));
    return max(cosine, spread * risen * risen * (0.65 + 0.35 * risen));
}

// How far below the horizon a light's centre may be while it still shows, as a sine.
fn horizon_dip(spread: f32) -> f32 {
    return select(spread + HORIZON_BLEED, 0.0, AS_VERSION_1 && spread <= WIDE);
}

fn horizon_fade(facing: f32, spread: f32) -> f32 {
    return saturate((facing + horizon_dip(spread)) / HORIZON_BLEED);
}
