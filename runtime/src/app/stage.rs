//! Keeps a map's art loaded in the renderer, and builds the frames that show the map.

use std::time::{Duration, Instant};

use glam::{Affine3A, Quat, Vec3};
use schemas::dummy::PARTS;
use schemas::manifest::FileName;
use schemas::model::Model;
use schemas::render::Render;
use schemas::{Archive, FolderError};

use super::figure::Animation;
use super::light;
use crate::baked::Baked;
use crate::client::{InterpolatedState, Other};
use crate::game::{GameState, spawning};
use crate::net::records::{Appearance, BodyPose};
use crate::render::{Camera, Frame, Renderer, Underwater};
use crate::sim::{Footing, Map};

/// How far a pickup rises and sinks, in metres.
const BOB: f32 = 0.08;
const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub type Art = (Archive<Render>, Option<Archive<Model>>);

pub struct Stage {
    pub renderer: Renderer,
    /// The archives that it last tried to show.
    shown: (FileName, Option<FileName>),
    /// When opening those archives last failed.
    failed_at: Option<Instant>,
    light: light::Follower,
}

impl Stage {
    pub fn open(baked: &Baked) -> Result<Art, FolderError> {
        Ok((
            baked.folder.open(&baked.scene.render)?,
            baked.dummy.as_ref().map(|name| baked.folder.open(name)).transpose()?,
        ))
    }

    pub fn new(renderer: Renderer, baked: &Baked, art: &Art) -> Self {
        let shown = (baked.scene.render.clone(), baked.dummy.clone());
        let mut stage =
            Self { renderer, shown, failed_at: None, light: light::Follower::new(baked) };
        stage.load(art);
        stage.load_light(baked);
        stage
    }

    fn load(&mut self, (scene, model): &Art) -> usize {
        self.renderer.load_model(model.as_ref());
        self.renderer.load_level(scene)
    }

    /// Light that cannot be opened leaves the last.
    fn load_light(&mut self, baked: &Baked) {
        if let Ok(light) = light::open(baked) {
            self.renderer.load_light(light.as_deref());
        }
    }

    /// Swaps in the art that `baked` now names, if that is new, and returns how many textures and
    /// meshes were uploaded. After an error it keeps what it had, and quietly tries again.
    pub fn follow(&mut self, baked: &Baked) -> Option<Result<usize, FolderError>> {
        if self.light.has_changed(baked) {
            self.load_light(baked);
        }
        let named = (baked.scene.render.clone(), baked.dummy.clone());
        let changed = std::mem::replace(&mut self.shown, named) != self.shown;
        if !changed && self.failed_at.is_none_or(|then| then.elapsed() < RETRY_PAUSE) {
            return None;
        }
        let loaded = Self::open(baked).map(|art| self.load(&art));
        self.failed_at = loaded.is_err().then(Instant::now);
        (changed || loaded.is_ok()).then_some(loaded)
    }
}

/// A frame of the map, with bodies and dummies posed by `bodies`, and movers and pickups at rest.
pub fn frame(map: &Map, camera: Camera, bodies: &[BodyPose]) -> Frame {
    let affine =
        |pose: &BodyPose| Affine3A::from_rotation_translation(pose.rotation, pose.position);
    let (props, parts) = bodies.split_at(map.setup.bodies.len());
    let at_rest = vec![
        Some(Affine3A::IDENTITY);
        map.setup.logic.movers.len() + map.setup.logic.pickups.len()
    ];
    let surface =
        |volume: usize| Underwater { volume, surface: map.setup.water[volume].bounds.max[2] };
    Frame {
        camera,
        carriers: props
            .iter()
            .map(|pose| (!pose.gone).then(|| affine(pose)))
            .chain(at_rest)
            .collect(),
        figures: parts
            .as_chunks::<{ PARTS.len() }>()
            .0
            .iter()
            .filter(|dummy| !dummy[0].gone)
            .map(|dummy| dummy.each_ref().map(affine))
            .collect(),
        underwater: map.water_at(camera.eye).map(surface),
        ..Frame::default()
    }
}

/// A player's eye position and view direction at the first spawn.
pub fn first_view(map: &Map) -> (Vec3, Vec3) {
    let spawn = &map.setup.spawns[0];
    (
        Vec3::from(spawn.position) + Vec3::Z * schemas::player::EYE_HEIGHT,
        crate::sim::player::look(spawn.yaw, 0.0),
    )
}

/// A frame of the map in its initial state.
pub fn still(map: &Map, camera: Camera) -> Frame {
    let state = spawning::as_placed(GameState::new(map).tuning(), map);
    let mut frame = frame(map, camera, &Vec::from_iter(state.bodies.iter().map(BodyPose::of)));
    for (&id, character) in &state.players {
        let appearance = Appearance { footing: Footing::Ground, ..Appearance::as_sent(character) };
        frame.figures.push(
            Animation::default().advance(&Other { id, appearance, velocity: Vec3::ZERO }, 0.0).0,
        );
    }
    frame
}

/// Puts the movers where `shown` has them, and makes the pickups bob and turn.
pub fn animate(map: &Map, shown: &InterpolatedState, frame: &mut Frame) {
    let logic = &map.setup.logic;
    let seconds = frame.seconds;
    let movers =
        logic.movers.iter().zip(&shown.movers).map(|(mover, share)| Some(mover.shift(*share)));
    let pickups = logic.pickups.iter().zip(&shown.taken).map(|(pickup, taken)| {
        let centre = Vec3::from(pickup.position);
        let turn = Quat::from_rotation_z(seconds);
        (!taken).then(|| {
            Affine3A::from_rotation_translation(
                turn,
                centre - turn * centre + Vec3::Z * BOB * (2.0 * seconds).sin(),
            )
        })
    });
    for (carrier, pose) in
        frame.carriers.iter_mut().skip(map.setup.bodies.len()).zip(movers.chain(pickups))
    {
        *carrier = pose;
    }
}
