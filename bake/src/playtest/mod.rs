//! Has bots play a baked level, and writes their report and a picture of each floor.

mod floors;
mod picture;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use navigation::playtest::Fairness;
pub use navigation::playtest::{Options, Report, Skill};
use schemas::navigation::Navigation;
use schemas::{Archive, Folder};
use serde::Serialize;
use simulation::nav::NavMesh;
use simulation::sim::Map;

use crate::finding::counted;
use crate::progress::{Cancelled, Progress};

const REPORT: &str = "report.json";
/// A picture is this, its number and `.png`.
const PICTURE: &str = "floor-";

#[derive(Serialize)]
pub struct Playtest {
    #[serde(flatten)]
    pub report: Report,
    /// From the lowest up.
    pub floors: Vec<Floor>,
}

#[derive(Serialize)]
pub struct Floor {
    /// Of most of its ground, in metres.
    pub height: f64,
    /// The name of its file, beside the report.
    pub picture: String,
}

/// Where a scene's files go, within `out` or else within its baked folder.
pub fn folder_for(baked: &Folder, scene: &str, out: Option<&Path>) -> PathBuf {
    out.map_or_else(|| baked.path().join("playtest"), Path::to_owned).join(scene)
}

pub fn run(
    baked: &Folder,
    scene: &str,
    options: Options,
    out: &Path,
    progress: &Progress,
) -> Result<Playtest> {
    let manifest = baked.manifest()?;
    let map = Map::new(baked.open(&baked.choose(&manifest, Some(scene))?.1.world)?);
    let stored = baked.product::<Navigation>(scene).ok().flatten().map(|product| product.archive);
    let archive = match stored.filter(|archive| map.world.hash() == archive.world) {
        Some(archive) => archive,
        // A folder from version 1 has none.
        None => {
            let built = progress.beside("Finding routes", |watch| {
                navigation::build(&map, Default::default(), watch)
            })?;
            Archive::new(&built.map_err(|_| Cancelled)?.navigation)?
        }
    };
    let nav = Arc::new(NavMesh::new(archive, &map));
    let report = progress
        .beside("Playtesting", |watch| navigation::playtest::run(&map, &nav, options, watch))?;
    let report = report.map_err(|_| Cancelled)?;

    progress.begin("Drawing the floors", 0)?;
    let failed = |path: &Path| format!("cannot write {}", path.display());
    fs::create_dir_all(out).with_context(|| failed(out))?;
    let storeys = floors::find(nav.view());
    let mut floors = Vec::new();
    for (at, storey) in storeys.iter().enumerate() {
        let name = format!("{PICTURE}{}.png", at + 1);
        let title = format!(
            "{scene}, floor {} of {}, at {:.1} m",
            at + 1,
            storeys.len(),
            storey.height + 0.0
        );
        let path = out.join(&name);
        picture::draw(&map, nav.view(), &report, storey, &title)
            .save(&path)
            .with_context(|| failed(&path))?;
        floors.push(Floor {
            height: (f64::from(storey.height) * 10.0).round() / 10.0 + 0.0,
            picture: name,
        });
    }
    // The last playtest may have had more floors.
    let mut stale = (floors.len() + 1..).map(|number| out.join(format!("{PICTURE}{number}.png")));
    while stale.next().is_some_and(|path| fs::remove_file(path).is_ok()) {}
    let playtest = Playtest { report, floors };
    let path = out.join(REPORT);
    fs::write(&path, serde_json::to_string_pretty(&playtest)?).with_context(|| failed(&path))?;
    Ok(playtest)
}

/// One line of a report in words, and the place that it is about, if any.
#[derive(Serialize)]
pub struct Remark {
    pub text: String,
    pub is_fault: bool,
    pub place: Option<[f64; 3]>,
}

/// The most places or names of one kind that are put in words.
const MOST_LISTED: usize = 5;
/// Spawns that are this near are one base, and meant to see each other. In metres.
const SIDE_BY_SIDE: f64 = 5.0;

impl Playtest {
    pub fn remarks(&self) -> Vec<Remark> {
        let Report { stuck, fell, never_visited, times, spawns_in_sight, .. } = &self.report;
        let mut remarks = Vec::new();
        let mut say = |text, is_fault, place| remarks.push(Remark { text, is_fault, place });
        for each in stuck.iter().take(MOST_LISTED) {
            let how = if each.in_trap { "in a trap" } else { "stuck" };
            say(
                format!("A bot was {how} for {:.0} s at {:?}", each.seconds, each.position),
                true,
                Some(each.position),
            );
        }
        for each in fell.iter().take(MOST_LISTED) {
            say(
                format!("A bot fell out of the world from {:?}", each.position),
                true,
                Some(each.position),
            );
        }
        for each in self.report.shut_in.iter().take(MOST_LISTED) {
            let text = format!(
                "Only another player can let one out of {:.0} m² at {:?}",
                each.square_metres, each.position
            );
            say(text, true, Some(each.position));
        }
        let missed =
            BTreeSet::from_iter(times.iter().filter(|it| it.seconds.is_none()).map(|it| &it.goal));
        let missed = Vec::from_iter(missed.into_iter().map(|goal| {
            let mut own = times.iter().filter(|time| time.goal == *goal);
            match own.clone().all(|time| time.seconds.is_none()) {
                true => goal.clone(),
                false => format!(
                    "{goal} from {}",
                    own.find(|it| it.seconds.is_none()).map_or("", |it| &it.spawn)
                ),
            }
        }));
        let apart = spawns_in_sight.iter().filter(|line| line.metres > SIDE_BY_SIDE);
        let pairs = Vec::from_iter(apart.map(|line| line.spawns.join(" and ")));
        let lists = [
            ("No bot got to", &missed, true),
            ("Never picked up:", &self.report.never_picked_up, false),
            ("Never set off:", &self.report.never_set_off, false),
            ("Spawns that see each other:", &pairs, false),
        ];
        for (words, names, is_fault) in lists.into_iter().filter(|(_, names, _)| !names.is_empty())
        {
            let more = names.len().saturating_sub(MOST_LISTED);
            let more = if more > 0 { format!(", and {more} more") } else { String::new() };
            say(
                format!("{words} {}{more}", names[..names.len().min(MOST_LISTED)].join(", ")),
                is_fault,
                None,
            );
        }
        for each in never_visited.iter().take(MOST_LISTED) {
            say(
                format!("Never visited: {:.0} m² at {:?}", each.square_metres, each.position),
                false,
                Some(each.position),
            );
        }
        if let Some(Fairness { fair, reasons, wins, draws, .. }) = &self.report.fairness {
            let tally = Vec::from_iter(
                wins.iter().map(|(team, wins)| format!("{} won {wins}", team.name())),
            );
            let tally =
                format!("Of the bots' matches, {}, and {draws} had no winner", tally.join(", "));
            let verdict =
                if *fair { "fair".into() } else { format!("not fair: {}", reasons.join("; ")) };
            say(format!("The two sides are {verdict}. {tally}"), !fair, None);
        }
        let timed = times.iter().filter_map(|time| Some((time.seconds?, time)));
        if let Some((seconds, time)) = timed.max_by(|a, b| a.0.total_cmp(&b.0)) {
            say(
                format!("The longest run is {} to {}, in {seconds:.1} s", time.spawn, time.goal),
                false,
                None,
            );
        }
        remarks
    }

    pub fn summary(&self) -> String {
        let Report { bots, seconds, stuck, fell, deaths, visited_share, .. } = &self.report;
        format!(
            "{} for {seconds} s: {} stuck, {} fell, {}, {:.0}% of the ground visited",
            counted((*bots).into(), "bot"),
            stuck.len(),
            fell.len(),
            counted(deaths.len(), "death"),
            100.0 * visited_share
        )
    }
}
