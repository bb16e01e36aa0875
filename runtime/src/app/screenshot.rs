//! `hulken --screenshot`: one picture of a map, with no display and no socket.

use std::path::Path;

use anyhow::{Context, Result};
use glam::{UVec2, Vec3};
use schemas::navigation::Drawing;
use schemas::sections::Bounce;
use simulation::nav::NavMesh;

use super::stage::Stage;
use super::unattended::Unattended;
use super::{frames, hud, light};
use crate::baked::Baked;
use crate::game::systems::Systems;
use crate::program::say;
use crate::render::{self, Camera, Gpu, Quality, Renderer, Shading};
use crate::sim::Player;
use crate::tuning;

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum View {
    Lit,
    /// Base colour alone: no light, fog or view transform
    Albedo,
    /// What players and bodies touch
    Collision,
}

pub struct Shot {
    pub size: [u32; 2],
    /// An eye position and a view direction. The default is a player's view from the first spawn.
    pub from: Option<(Vec3, Vec3)>,
    /// The vertical field of view, in degrees.
    pub fov: f32,
    pub view: View,
    pub quality: Quality,
}

/// What the released [`Shot`] has no field for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extras {
    /// When the picture is taken, since the game started.
    pub seconds: f64,
    /// Whether bodies, logic and characters stay as they are placed, as they do in Blender's render.
    pub keyframes_only: bool,
    /// For the view of the collision.
    pub shows_navigation: bool,
}

impl Shot {
    pub(crate) fn save_with(
        &self,
        (extras, systems): (Extras, &Systems),
        baked: &Baked,
        out: &Path,
    ) -> Result<()> {
        let map = baked.level(None)?.map;
        let mut art = Stage::open(baked)?;
        if let Some(why) = baked.out_of_date() {
            say(why);
        }
        if self.view == View::Collision {
            let navigation = extras.shows_navigation.then(|| {
                let navigation = baked.navigation(&map)?;
                navigation.with_context(|| {
                    format!("{} has no navigation yet. Bake it, and let the bake end.", baked.name)
                })
            });
            let navigation = navigation.transpose()?;
            let drawing =
                navigation.as_deref().map(NavMesh::view).map(|it| Drawing::of(it.ground, it.ways));
            art = (render::whole_collision_view(&map.world, drawing.as_ref()), None);
        }
        if light::open(baked)?.is_none() && art.0.section::<Bounce>().is_some() {
            say(format_args!(
                "{} has no bounced light yet. Bake it, and let the bake end.",
                baked.name
            ));
        }
        let mut stage =
            Stage::new(Renderer::offscreen(&Gpu::headless()?, self.quality), baked, &art);
        let (eye, way) = self.from.unwrap_or_else(|| frames::first_view(&map));

        let mut game = Unattended::with_systems(&map, systems);
        match extras.keyframes_only {
            true => game.seconds = extras.seconds,
            false => game.play_until(extras.seconds),
        }
        let (mut frame, motion) = game.frame(Camera::facing(eye, way, self.fov.to_radians()));
        stage.renderer.set_motion(motion);
        frame.shading = if self.view == View::Albedo { Shading::Albedo } else { Shading::Lit };
        if self.from.is_none() && self.view == View::Lit {
            let tuning = tuning::of(&map);
            let player = Player { health: tuning.health.full, ..Player::default() };
            hud::Screen::new(UVec2::from(self.size).as_vec2(), &mut frame.overlay).vitals(
                &player,
                0,
                &tuning.health,
            );
        }
        let picture =
            image::DynamicImage::from(stage.renderer.picture(&frame, self.size)?).into_rgb8();
        picture
            .save_with_format(out, image::ImageFormat::Png)
            .with_context(|| format!("cannot write {}", out.display()))
    }
}
