use schemas::sections::Field;

use super::*;

fn parsed(text: &str) -> GameFile {
    GameFile::parse(FILE.into(), text)
}

fn clean(text: &str) -> GameFile {
    let file = parsed(text);
    assert!(file.problems.is_empty(), "{:?}", file.problems);
    file
}

fn weapon<'a>(file: &'a GameFile, name: &str) -> &'a Weapon {
    &file.weapons[WeaponEntry::find(&file.weapons, name).unwrap()].weapon
}

#[test]
fn the_example_changes_nothing_and_is_right_with_its_comments_taken_off() {
    assert_eq!(clean(EXAMPLE).tuning, Tuning::default());
    let is_setting = |line: &&str| line.contains(" = ") || line.ends_with(']');
    let lines = EXAMPLE.lines().filter(is_setting).map(|line| line.trim_start_matches("# "));
    let file = clean(&Vec::from_iter(lines).join("\n"));
    assert_eq!(file.tuning, Tuning::default());
    assert_eq!((weapon(&file, "shotgun").pellets, weapon(&file, "plasma").speed), (12, 40.0));
}

#[test]
fn values_are_in_metres_seconds_and_degrees() {
    let file = clean(
        "title = 'Mine'\n[player]\nwalk_speed = 9\nrespawn_seconds = 1.5\nweapons = ['Heavy']\n\
         [weapons.heavy]\nlike = 'shotgun'\nrate = 4\nspread = 10\nammo = 50",
    );
    let movement = &file.tuning.movement;
    // A sprint is never the slower.
    assert_eq!((movement.walk_speed, movement.sprint_speed), (9.0, 9.0));
    assert_eq!((file.title.as_deref(), file.tuning.health.respawn_ticks), (Some("Mine"), 90));
    let heavy = weapon(&file, "heavy");
    assert_eq!((heavy.pellets, heavy.reload_ticks, heavy.spread), (9, 15, 10f32.to_radians()));
    assert_eq!((heavy.rounds, heavy.most_rounds), (50, 200));
    assert!(heavy.is_issued && !weapon(&file, "rifle").is_issued);
}

#[test]
fn a_weapon_with_no_ammo_needs_none() {
    assert!(!weapon(&clean("[weapons.launcher]\nammo = 0"), "launcher").needs_rounds());
}

#[test]
fn a_fields_default_sets_its_type() {
    let file = clean(
        "[components.door]\nfields = { locks = 2, speed = 1.0, shut = true, key = 'gold' }\n\
         [components.zone.fields.side]\nchoices = ['in', 'out']",
    );
    let defaults = file.components.iter().flat_map(|it| &it.fields).map(|it| it.default.clone());
    let texts = ["gold", "in"].map(|text| Field::Text(text.into()));
    let wanted =
        [Field::Integer(2), Field::Number(1.0), Field::Flag(true)].into_iter().chain(texts);
    assert_eq!(Vec::from_iter(defaults), Vec::from_iter(wanted));
}

#[test]
fn each_fault_is_told_once_with_its_line() {
    let faults = [
        ("[player]\nwalk_sped = 5", "there is no key player.walk_sped. Did you mean walk_speed?"),
        ("[player]\nwalk_speed = '5'", "is '5', and it must be a number from 0.5 to 30"),
        ("[player]\nwalk_speed = nan", "is nan, and it must be"),
        ("[player]\nwalk_speed = -inf", "is -inf, and it must be"),
        ("[player]\nwalk_speed = 4,5", "it is not TOML"),
        ("[player]\nhealth = 99.5", "a whole number from 1 to 255"),
        ("[player]\nhealth = 99999999999999999999999", "a whole number from 1 to 255"),
        ("[player]\nsprint_speed = 2", "slower than walk_speed"),
        ("[player]\nweapons = ['shotgnu']", "Did you mean shotgun?"),
        ("[player]\ntitle = 'Mine'", "title is under [player]"),
        ("\nwalk_speed = 5", "walk_speed is not under [player]"),
        ("\n[weapon.mine]", "there is no key weapon. Did you mean weapons?"),
        ("\n[[player]]", "a table, written [player]"),
        ("\ntitle = “Mine”", "it is not TOML"),
        ("title = 'a'\ntitle = 'b'", "duplicate key"),
        ("[weapons.mine]\nrate = 0", "from 0.25 to 60"),
        ("[weapons.mine]\ngravity = 9", "does nothing, since the weapon has no speed"),
        ("[weapons.mine]\nlike = 'mine'", "there is no weapon \"mine\""),
        ("[weapons.mine]\nammo = 9\nmax_ammo = 5", "is more than max_ammo"),
        ("[weapons.mine]\n[weapons.MINE]", "is there twice"),
        ("\n[weapons.'a b']", "will not do as a name"),
        ("\n[components.flag]", "is built in"),
        ("[components.a]\nfields.b = { min = 1 }", "has no default"),
        ("[components.a]\nfields.b = { default = 0, min = 1 }", "a whole number of 1 or more"),
    ];
    for (text, words) in faults {
        let problems = parsed(text).problems;
        let [Problem { line: Some(2), what, .. }] = &problems[..] else {
            panic!("{text}: {problems:?}")
        };
        assert!(what.contains(words), "{text}: {what}");
    }
}

/// The game's own check of a level must take all that this file's does.
#[test]
fn each_end_of_each_range_gives_a_tuning_that_a_level_can_hold() {
    let of_player = keys::PLAYER.iter().map(|key| ("player", key.name, key.range));
    let of_weapon = keys::WEAPON.iter().map(|key| ("weapons.launcher", key.name, key.range));
    for (table, name, range) in of_player.chain(of_weapon) {
        for value in range {
            let file = parsed(&format!("[{table}]\n{name} = {value}"));
            let weapons = file.weapons.into_iter().map(|entry| entry.weapon).collect();
            let added =
                schemas::sections::Sections::default().add(&Tuning { weapons, ..file.tuning });
            assert!(added.is_ok(), "{name} = {value}");
        }
    }
}

#[test]
fn the_manual_has_each_key_with_its_range() {
    let manual = include_str!("../../../docs/game.md");
    let of_player = keys::PLAYER.iter().map(|key| (key.name, key.range));
    for (name, [least, most]) in of_player.chain(keys::WEAPON.iter().map(|it| (it.name, it.range)))
    {
        let is_its_row = |row: &str| {
            let cells = Vec::from_iter(row.split(" | "));
            cells[0].contains(&format!("`{name}`"))
                && cells.contains(&&*format!("{least} to {most}"))
        };
        assert!(manual.lines().any(is_its_row), "{name}");
    }
}
