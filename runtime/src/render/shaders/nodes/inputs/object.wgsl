// Converts between the world's space and an instance's.

fn object_axes(point: Point) -> mat3x3f {
    return mat3x3f(point.x_axis, point.y_axis, point.z_axis);
}

// The inverse of the axes' transpose, which takes normals to the world. It is zero for an instance
// that is squashed flat.
fn object_duals(point: Point) -> mat3x3f {
    let axes = object_axes(point);
    let volume = determinant(axes);
    return cofactors(axes) * select(1.0 / volume, 0.0, abs(volume) < 1e-30);
}
