// It calls every function that version 2 offers, and keeps a variable of each type.
const WORTH = 3;
let visits = filled(64, 0);
let last = -1.0;
let total = 0;
let has_left = false;

// Each term is 1, so the sum is 16.
fn sum() {
    let list = [1];
    list.push(2);
    let whole = abs(-1) + min(1, 2) + max(0, 1) + (list.len() - 1) + to_int(1.5);
    let rounded = floor(1.7) + ceiling(0.2) + round(0.6) + to_float(whole);
    let waves = sin(1.5708) + cos(0.0) + tan(0.7854) + atan(1.0, 1.0) / 0.7854;
    let powers = exp(0.0) + ln(2.71828) + sqrt(1.0) + pow(2.0, 0.0);
    if list.contains(2) { to_int(round(rounded + waves + powers)) } else { 0 }
}

fn tick() {
    if fell("Goal") { has_left = true; }
    if rose("Goal") && is_playing() {
        for player in who("Goal") {
            visits[player] += 1;
            total += 1;
            last = time();
            add_score(player, WORTH);
            add_score(team(player), sum());
            affect(player);
            announce(`${health(player)} health at ${position(player)[0]}, of ${players().len()}`);
            if score(player) > 50 { end_match(player); }
            if score(team(player)) > 90 { end_match(team(player)); }
        }
    }
    if total > 99 { end_match(); }
    output("Cheer", input("Goal") && has_left && total == 2);
}
