// Reads a table among the material's constants. Each float of `along` reads its own column.
fn read_table(first: u32, steps: u32, along: vec4f) -> vec4f {
    let place = saturate(along) * f32(steps);
    let row = min(vec4u(place), vec4u(steps - 1u));
    return mix(table_cells(first + row), table_cells(first + row + 1u), place - vec4f(row));
}

fn table_cells(rows: vec4u) -> vec4f {
    return vec4f(
        constants.values[rows.x].x,
        constants.values[rows.y].y,
        constants.values[rows.z].z,
        constants.values[rows.w].w,
    );
}
