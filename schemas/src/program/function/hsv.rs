//! Hue, saturation and value: Smith's hexcone model (1978).

use glam::Vec3;

pub fn from_rgb(colour: Vec3) -> Vec3 {
    let value = colour.max_element();
    let chroma = value - colour.min_element();
    if value == 0.0 || chroma == 0.0 {
        return Vec3::new(0.0, 0.0, value);
    }
    let sixths = if colour.x == value {
        (colour.y - colour.z) / chroma
    } else if colour.y == value {
        (colour.z - colour.x) / chroma + 2.0
    } else {
        (colour.x - colour.y) / chroma + 4.0
    };
    let hue = sixths / 6.0;
    Vec3::new(hue - hue.floor(), chroma / value, value)
}

/// A hue outside 0 to 1 is red.
pub fn to_rgb(hsv: Vec3) -> Vec3 {
    let distance = (hsv.x * 6.0 - Vec3::new(3.0, 2.0, 4.0)).abs();
    let pure = Vec3::new(distance.x - 1.0, 2.0 - distance.y, 2.0 - distance.z);
    Vec3::ONE.lerp(pure.clamp(Vec3::ZERO, Vec3::ONE), hsv.y) * hsv.z
}
