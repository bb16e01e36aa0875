//! Builds what `game.toml` says of looks and sounds. A weapon's model is a .blend of its own, which
//! is baked once and then kept in the cache until one of its files changes.

use std::path::Path;

use anyhow::Result;
use schemas::sections::{Presentation, Sound, WeaponLook, WeaponModel};

use super::pipeline::{Pipeline, Start, archive};
use super::{Job, Outcome};
use crate::blender::Launcher;
use crate::cache::Key;
use crate::facts::Facts;
use crate::finding::Finding;
use crate::fingerprint::FileFingerprint;
use crate::game_file::{GameFile, Located};
use crate::inputs::Inputs;
use crate::level::Level;
use crate::progress::Progress;
use crate::rules::game::weapon_model::{self, MODEL_MISSING};
use crate::rules::game::{arsenal, report_line};
use crate::rules::limits;
use crate::rules::sounds::{SOUND_DAMAGED, SOUND_MISSING};
use crate::stages::layout;
use crate::stamp::Stamp;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
struct KeptModel {
    /// As JSON.
    stamp: Vec<u8>,
    model: Option<WeaponModel>,
}

impl Pipeline<'_> {
    /// `None` where the game's own looks and sounds are all there is.
    pub(super) fn presentation(
        &mut self,
        game: &GameFile,
        level: &Level<'_>,
        launcher: &mut Launcher,
    ) -> Result<Option<Presentation>> {
        let mut weapons = Vec::new();
        for entry in level.game.weapons.iter().map(|at| &game.weapons[*at]) {
            let file = entry
                .model
                .as_ref()
                .and_then(|it| arsenal::locate(&mut self.judge, game, it, &MODEL_MISSING));
            weapons.push(WeaponLook {
                model: file.map(|file| self.weapon_model(&file, launcher)).transpose()?.flatten(),
                fire_sound: entry.fire_sound.as_ref().and_then(|it| self.weapon_sound(game, it)),
                impact_sound: entry
                    .impact_sound
                    .as_ref()
                    .and_then(|it| self.weapon_sound(game, it)),
            });
        }
        let has_teams = level.game.matches.as_ref().is_some_and(|rules| rules.mode.has_teams());
        let is_own = |it: &WeaponLook| {
            it.model.is_some() || it.fire_sound.is_some() || it.impact_sound.is_some()
        };
        let is_needed = has_teams || game.title.is_some() || weapons.iter().any(is_own);
        Ok(is_needed.then(|| Presentation { title: game.title.clone(), has_teams, weapons }))
    }

    fn weapon_sound(&mut self, game: &GameFile, named: &Located) -> Option<Sound> {
        let file = arsenal::locate(&mut self.judge, game, named, &SOUND_MISSING)?;
        let bytes = std::fs::read(file).map_err(|error| format!("cannot be read: {error}"));
        let decoded = bytes.and_then(|bytes| self.builder.sound(&bytes, true));
        let report = |why: String| {
            let fault =
                SOUND_DAMAGED.fault("names a damaged sound").instead("used the built-in one");
            let fault =
                fault.help("Save it again as WAV, Ogg Vorbis, FLAC or MP3, in mono or stereo.");
            let what = format!("{} {why}", named.typed);
            report_line(&mut self.judge, game, (Some(named.line), &named.key), fault, &what);
        };
        decoded.map_err(report).ok()
    }

    /// Its findings and the files that it reads become the scene's.
    fn weapon_model(
        &mut self,
        file: &Path,
        launcher: &mut Launcher,
    ) -> Result<Option<WeaponModel>> {
        let job = Job { source: file.to_owned(), ..self.job.clone() };
        let cache = job.cache();
        let key = Key::new("weapon")
            .with(job.recipe()?.as_bytes())
            .with(file.as_os_str().as_encoded_bytes())
            .finish();
        let kept = cache.get::<KeptModel>(crate::FINGERPRINT, key);
        let kept =
            kept.and_then(|it| Some((serde_json::from_slice::<Stamp>(&it.stamp).ok()?, it.model)));
        if let Some((stamp, model)) = kept.filter(|(stamp, _)| stamp.holds()) {
            self.judge.inputs.extend(stamp.inputs.into_iter().map(|input| input.path));
            self.later_findings.extend(stamp.findings);
            return Ok(model);
        }

        let started = std::time::SystemTime::now();
        let (findings, inputs, model) = match job.extract(launcher, true, None, self.progress)? {
            Ok(facts) => job.bake_weapon(&facts, self.progress)?,
            Err(finding) => (vec![*finding], Inputs::from_iter([file.to_owned()]), None),
        };
        let outcome = Outcome::of(findings, inputs);
        let stamp = Stamp {
            inputs: outcome.inputs.iter().cloned().map(FileFingerprint::of).collect(),
            findings: outcome.findings.clone(),
            ..Stamp::default()
        };
        if outcome.errors().next().is_none()
            && outcome.inputs.is_complete()
            && !outcome.inputs.changed_since(started)
        {
            let kept = KeptModel { stamp: serde_json::to_vec(&stamp)?, model: model.clone() };
            cache.put(crate::FINGERPRINT, key, &kept);
        }
        self.judge.inputs.merge(outcome.inputs);
        self.later_findings.extend(outcome.findings);
        Ok(model)
    }
}

impl Job {
    fn bake_weapon(
        &self,
        facts: &Facts,
        progress: &Progress,
    ) -> Result<(Vec<Finding>, Inputs, Option<WeaponModel>)> {
        self.with_pipeline(facts, Start::default(), progress, |pipeline| {
            if !limits::was_read_whole(&mut pipeline.judge) {
                return Ok(None);
            }
            let (level, muzzle) = weapon_model::read(pipeline.facts, &mut pipeline.judge);
            let art = pipeline.build_art(&level.art)?;
            if pipeline.judge.has_fatal_fault() || level.art.drawn.is_empty() {
                return Ok(None);
            }
            let file = archive(self, &layout::model(&level, art)?, None)?.0.bytes().to_vec();
            Ok(Some(WeaponModel { file, muzzle: muzzle.into() }))
        })
        .map(|(outcome, model)| (outcome.findings, outcome.inputs, model))
    }
}
