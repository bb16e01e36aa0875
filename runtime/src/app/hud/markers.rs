//! Labels over places in the level: the mode's objectives, and the names of allies.

use glam::{Vec2, Vec3, vec2};

use super::feeds::shortened;
use super::screen::{Screen, WHITE, colour_of, faded, fill_of};
use crate::app::moment::Moment;
use crate::game::systems::Marker;
use crate::net::{MAX_CHAT, tidy};
use crate::render::Camera;

/// A marker whose place is out of view keeps this far from the screen's sides, and from its top and
/// bottom.
const INSET: Vec2 = vec2(70.0, 150.0);
/// Allies are named within this many metres.
const NAMED_WITHIN: f32 = 30.0;

impl Screen<'_> {
    /// From the screen's centre toward a place, and whether that is ahead.
    fn project(&self, camera: &Camera, place: Vec3) -> (Vec2, bool) {
        let seen = camera.rotation.inverse() * (place - camera.eye);
        let depth = seen.z.abs().max(1e-3) * (camera.fov / 2.0).tan();
        (vec2(seen.x, -seen.y) / depth * self.size.y / 2.0, seen.z < 0.0)
    }

    pub fn marker(&mut self, camera: &Camera, marker: &Marker) {
        let room = self.size / 2.0 - INSET;
        let off = match self.project(camera, marker.position) {
            (off, true) => off / (off.abs() / room).max_element().max(1.0),
            // One that is behind is at the side toward which to turn.
            (off, false) => vec2(room.x.copysign(off.x), off.y.clamp(-room.y, room.y)),
        };
        let centre = self.size / 2.0 + off;
        // It must not hide what the player aims at.
        let strength = (off.length() / 90.0).clamp(0.45, 1.0);
        let label = shortened(&tidy(&marker.label, MAX_CHAT), 16);
        let colours = [WHITE, fill_of(marker.team)].map(|colour| faded(colour, strength));
        self.plate(centre, 15.0, colours, &label);
        let mut under = centre + Vec2::Y * 16.0;
        if let Some((share, team)) = marker.progress {
            self.meter([under - vec2(28.0, 0.0), under + vec2(28.0, 5.0)], share, colour_of(team));
            under.y += 9.0;
        }
        let metres = marker.position.distance(camera.eye);
        self.label(under + Vec2::Y * 5.0, 13.0, faded(WHITE, strength), &format!("{metres:.0} m"));
    }

    pub fn name_tags(&mut self, camera: &Camera, moment: &Moment<'_>) {
        let Some(team) = moment.game.team_of(moment.id) else { return };
        let allies =
            moment.view.players().iter().filter(|it| it.team == Some(team) && it.id != moment.id);
        for ally in allies.filter(|it| it.is_alive()) {
            let over = ally.feet + Vec3::Z * (ally.height + 0.5);
            if let (off, true) = self.project(camera, over)
                && (1.5..NAMED_WITHIN).contains(&over.distance(camera.eye))
            {
                let centre = self.size / 2.0 + off - Vec2::Y * 10.0;
                self.caption(centre, 14.0, colour_of(Some(team)), &moment.name(ally.id));
            }
        }
    }
}
