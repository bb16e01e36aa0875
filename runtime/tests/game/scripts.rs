//! Controllers that are scripts.

use runtime::sim::Command;
use schemas::logic::{Role, Sense};
use schemas::sections::{Mode, Team};
use simulation::game::{News, Phase, Winner, script};
use testbed::{Builder, Party, heading, sliding};

use crate::{AHEAD, NONE, alone, corrections};

/// Its inputs are a zone 2 m ahead of the spawn and a timer. Its outputs lift a gate and hurt.
fn level(source: &str) -> Builder {
    let gate = schemas::Bounds { min: [-2.0, 6.0, 0.0], max: [2.0, 6.2, 3.0] };
    let world = Builder::flat().mode(Mode::TeamCustom);
    let world = world.sensor(Sense::Occupied, [-1.0, 2.0, 0.0], [1.0, 3.0, 2.0]).named("Zone");
    let world = world.node(Role::Timer { ticks: 30 }, &[]).named("Clock").script(source, &[0, 1]);
    let world = world.follower(gate, sliding(glam::Vec3::Z * 3.0, 20), 2).named("Gate");
    world.node(Role::Hurt { health: 10 }, &[2]).named("Sting")
}

fn announced(party: &Party) -> Vec<&str> {
    let texts = party.news.iter().filter_map(|news| match news {
        News::Announced(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

/// What the bake is told of it.
fn error_of(source: &str) -> String {
    let (_, result) = script::check(&level(source).map()).remove(0);
    result.err().unwrap_or_else(|| panic!("{source} is accepted")).to_string()
}

const THIRD_VISIT: &str = r#"
    const NEEDED = 3;
    let visits = filled(64, 0);
    let open = false;
    let swing = 0.5;
    fn eased(x) { sin(x) * 1.5 }
    fn tick() {
        swing = eased(swing + time());
        if rose("Zone") {
            for player in who("Zone") {
                visits[player] += 1;
                add_score(team(player), visits[player]);
                announce(`Visit ${visits[player]}`);
                open = visits[player] >= NEEDED;
            }
        }
        output("Gate", open);
        output("Sting", rose("Zone") && swing > -2);
    }
"#;

/// In and out of the zone three times, and then on through the gate.
fn visitor(tick: u64) -> Command {
    if tick < 360 && tick / 60 % 2 == 1 { heading(180.0, NONE) } else { AHEAD }
}

#[test]
fn it_keeps_variables_drives_each_output_and_gives_score_and_restarts_from_every_tick() {
    let mut party = Party::new(level(THIRD_VISIT), 1);
    let visit = |party: &mut Party| party.commands = [(0, visitor(party.state.tick))].into();
    party.assert_restarts(1.9, visit);
    assert_eq!(announced(&party), ["Visit 1", "Visit 2"]);
    assert!(!party.state.cells[2].on);
    party.assert_restarts(7.0, visit);
    let visits = announced(&party).len() as i32;
    assert_eq!(party.standing().scores, [visits * (visits + 1) / 2, 0]);
    assert_eq!(i32::from(party.player(0).health), 100 - 10 * visits);
    assert!(party.player(0).feet.y > 8.0);
    assert_eq!(party.stopped(), None);
}

#[test]
fn a_player_alone_is_never_corrected_by_one() {
    let mut lan = alone(level(THIRD_VISIT));
    let mut tick = 0;
    lan.seats[0].control = Box::new(move |_| {
        tick += 1;
        visitor(tick)
    });
    lan.run(9.0);
    assert!(lan.player(0).feet.y > 8.0 && lan.player(0).health < 100);
    assert_eq!(corrections(&lan), 0);
}

#[test]
fn it_reads_the_game_acts_on_whom_it_names_and_ends_the_match() {
    let source = r#"fn tick() {
        for player in players() {
            if rose("Clock") && position(player)[0] > 4.0 { affect(player); output("Sting", true); }
            if health(player) == 70 && is_playing() { end_match(team(player)); }
        }
    }"#;
    let mut party = Party::new(level(source), 2);
    party.put(1, [5.0, 0.0, 0.0]);
    party.until(3.0, |party| party.standing().phase == Phase::Over).unwrap();
    assert_eq!(party.standing().winner, Some(Winner::Team(Team::Blue)));
    assert_eq!(party.player(0).health, 100);
}

#[test]
fn one_that_fails_or_runs_away_is_stopped_and_named_and_the_match_goes_on() {
    let faults = [
        ("loop {}", "it took more than 8000 operations in one tick"),
        ("const A = [1]; A.push(2);", "constant"),
        ("LIMITS[0] = 2;", "constant"),
        ("sin(\"a\");", "there is no function sin (text)"),
        ("let a = [1]; a[5];", "out of bounds"),
        ("1 / (n - n);", "Division by zero"),
        ("n = 2147483647; n += 1;", "overflow"),
        ("n = 0.5;", "n started as a whole number, and is a decimal"),
        ("deep(0);", "Stack overflow"),
        ("let text = \"ab\"; loop { text += text; }", "too large"),
        ("let all = [0]; loop { all = [all, all]; }", "too large"),
        ("let all = [0, 0]; loop { all[0] = all; all[1] = all; }", "too large"),
        ("let all = []; loop { all.push(all); }", "too large"),
        ("throw \"No more\";", "No more"),
    ];
    for (fault, words) in faults {
        let source = format!(
            "const LIMITS = [1]; let n = 0;\nfn deep(x) {{ deep(x) }}\nfn tick() {{ output(\"Gate\", true); if input(\"Zone\") {{ {fault} }} }}"
        );
        let mut party = Party::new(level(&source), 1);
        party.run(0.2);
        assert!(party.state.cells[2].on);
        party.hold(0, AHEAD, 1.0);
        let why = party.stopped().unwrap_or_else(|| panic!("{fault}"));
        assert!(
            why.starts_with("The script \"Script\" was stopped: ") && why.contains(words),
            "{why}"
        );
        assert_eq!(party.news.iter().filter(|it| matches!(it, News::Stopped(_))).count(), 1);
        assert!(!party.state.cells[2].on && party.player(0).feet.y > 4.0);
        assert_eq!(party.standing().phase, Phase::Playing);
    }
}

#[test]
fn it_has_no_files_clock_chance_or_code_from_text() {
    let attempts = [
        "import \"/etc/passwd\" as it;",
        "eval(\"1\");",
        "timestamp();",
        "rand();",
        "sleep(10);",
        "open_file(\"a\");",
        "print(1);",
        "Fn(\"tick\").call();",
        "let f = || 1;",
        "let map = #{ key: 1 };",
        "try { throw 1; } catch (error) { }",
        "blob(1000000000);",
        "[].pad(1000000000, 0);",
    ];
    for attempt in attempts {
        let error = error_of(&format!("fn tick() {{\nif input() {{\n{attempt}\n}} }}"));
        assert!(error.starts_with("line 3: "), "{attempt}: {error}");
    }
}

#[test]
fn a_slip_is_found_by_its_line_even_where_the_first_tick_does_not_go() {
    let slips = [
        ("outptu(true);", "there is no function outptu. Did you mean output?"),
        ("output();", "output takes 1 or 2 arguments, and is given 0"),
        ("output(\"Gaet\", true);", "it has no output \"Gaet\". Did you mean \"Gate\"?"),
        ("rose(\"Lever\");", "it has no input \"Lever\", only \"Zone\", \"Clock\""),
        ("add_score(\"green\", 1);", "there is no team \"green\", only \"red\" and \"blue\""),
        ("cuont += 1;", "Undefined variable: cuont"),
    ];
    for (slip, words) in slips {
        let source = format!("let count = 0;\nfn tick() {{ if input() {{\n{slip}\n}} }}");
        assert_eq!(error_of(&source), format!("line 3: {words}"));
    }
    assert_eq!(error_of("let a = 1;"), "it has no fn tick() { ... }");
    assert!(error_of("\nlet name = \"a\";\nfn tick() {}").starts_with("line 2: name is a text"));
    assert!(
        error_of("let a = 1;\nfn f() { a }\nfn tick() { f(); }").starts_with("line 2: only tick")
    );
    assert!(error_of("loop {}\nfn tick() {}").contains("operations"));
    assert!(error_of(&format!("fn tick() {{ {} }}", "(".repeat(10_000))).contains("complex"));
}

#[test]
fn texts_numbers_and_arrays_mix_as_one_would_write_them() {
    let results = [
        (r#""Time: " + 1.5 + ", " + true"#, "Time: 1.5, true"),
        (r#"3 + " left""#, "3 left"),
        (r#"players().len + len("añb") + "ab".len + [1].len()"#, "7"),
        (
            r#"[team(0) in ["red", "blue"], [false].contains(true), 2.0 in [2.0]]"#,
            "[true, false, true]",
        ),
        ("[to_int(3), to_float(2.5), pow(4, 0.5), pow(2, 3), atan(0, 2)]", "[3, 2.5, 2.0, 8, 0.0]"),
        ("[[1], min(1, 2), max(1.5, 2), abs(-3)]", "[[…], 1, 2.0, 3]"),
        ("filled(99, 0)", "[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, …]"),
    ];
    for (expression, text) in results {
        let source = format!("fn tick() {{ let it = {expression}; announce(`${{it}}`); }}");
        let party = Party::new(level(&source), 1);
        assert_eq!((party.stopped(), announced(&party)), (None, vec![text]));
    }
}

#[test]
fn a_name_means_each_object_that_has_it_and_with_its_instances_only_that_one() {
    let world = Builder::flat().node(testbed::ALWAYS, &[]).named("Red/Plate");
    let world = world.node(Role::Or, &[]).named("Blue/Plate");
    let source =
        r#"fn tick() { output("Say", input("Plate")); output("Lie", input("Blue/Plate")); }"#;
    let mut world = world.script(source, &[0, 1]);
    for name in ["Red/Say", "Blue/Say", "Lie", "Essay"] {
        world = world.node(Role::Or, &[2]).named(name);
    }
    let party = Party::new(world, 1);
    assert_eq!([3, 4, 5, 6].map(|at| party.state.cells[at].on), [true, true, false, false]);
}

#[test]
fn its_time_runs_on_through_the_result() {
    let source = "let last = 0.0; fn tick() { if time() < last { throw 1; } last = time(); }";
    let mut party = Party::new(level(source).ruled(|rules| rules.time_limit = 60), 1);
    party.run(2.0);
    assert_eq!((party.standing().phase, party.stopped()), (Phase::Over, None));
}
