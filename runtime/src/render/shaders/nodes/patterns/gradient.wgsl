// The Gradient texture.

// In the order of `Gradient`.
const GRADIENT_LINEAR = 0u;
const GRADIENT_QUADRATIC = 1u;
const GRADIENT_EASING = 2u;
const GRADIENT_DIAGONAL = 3u;
const GRADIENT_SPHERICAL = 4u;
const GRADIENT_QUADRATIC_SPHERE = 5u;

fn gradient_texture(point: vec3f, kind: u32) -> f32 {
    let along = saturate(point.x);
    let inward = max(0.999999 - length(point), 0.0);
    switch kind {
        case GRADIENT_LINEAR: { return along; }
        case GRADIENT_QUADRATIC: { return along * along; }
        case GRADIENT_EASING: { return smoothstep(0.0, 1.0, along); }
        case GRADIENT_DIAGONAL: { return saturate(0.5 * (point.x + point.y)); }
        case GRADIENT_SPHERICAL: { return inward; }
        case GRADIENT_QUADRATIC_SPHERE: { return inward * inward; }
        default: { return turns_around(point.xy); }
    }
}
