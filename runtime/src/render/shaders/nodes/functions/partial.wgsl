// The built-in functions that WGSL leaves undefined for some inputs, defined for all of them.

fn arctangent(y: vec4f, x: vec4f) -> vec4f {
    let zero = vec4f(0.0);
    let on_x_axis = select(zero, vec4f(3.14159265), x < zero);
    let on_y_axis = sign(y) * 1.57079633;
    return select(select(atan2(y, x), on_y_axis, x == zero), on_x_axis, y == zero);
}

fn logarithm(value: vec4f) -> vec4f {
    return select(vec4f(0.0), log2(value), value > vec4f(0.0));
}
