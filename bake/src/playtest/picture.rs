//! One floor from above, with the traffic and the deaths on it.

use fontdue::layout::{CoordinateSystem, Layout, LayoutSettings, TextStyle};
use fontdue::{Font, FontSettings};
use glam::{DVec3, Vec2, Vec3};
use image::RgbImage;
use navigation::playtest::{Report, name_of};
use schemas::Bounds;
use schemas::navigation::{Polygon, Subject};
use simulation::nav::Nav;
use simulation::sim::Map;
use tiny_skia::{Color, FillRule, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

use super::floors::Storey;

/// The longer side of the plan, in pixels.
const SIDE: f32 = 1200.0;
/// The most pixels to a metre.
const CLOSEST: f32 = 40.0;
const NARROWEST: f32 = 760.0;
const MARGIN: f32 = 30.0;
/// The room for the title and the key.
const HEADER: f32 = 70.0;
/// The most goals that are named on it.
const MOST_NAMED: usize = 40;

type Colour = [u8; 4];
const PAPER: Colour = [22, 24, 28, 255];
const OTHER_FLOOR: Colour = [38, 41, 47, 255];
const WATER: Colour = [36, 66, 104, 255];
const TRAP: Colour = [130, 40, 40, 255];
const TEXT: Colour = [235, 235, 235, 255];
const TRAFFIC: Colour = [255, 190, 40, 255];
const DEATH: Colour = [255, 60, 60, 255];
const STUCK: Colour = [255, 90, 255, 255];
const FALL: Colour = [255, 255, 255, 255];
const SPAWN: Colour = [80, 170, 255, 255];
const PICKUP: Colour = [70, 230, 110, 255];
const SENSOR: Colour = [90, 230, 230, 255];

#[derive(Clone, Copy)]
enum Mark {
    Line,
    Cross,
    Ring,
    Dot,
}

struct Canvas {
    pixels: Pixmap,
    font: Font,
    /// The place at the plan's top left corner.
    origin: Vec2,
    /// Pixels to a metre.
    scale: f32,
}

pub fn draw(map: &Map, nav: Nav<'_>, report: &Report, storey: &Storey, title: &str) -> RgbImage {
    let mut reached =
        Vec::from_iter(nav.ground.polygons.iter().filter(|it| it.is(Polygon::REACHED)));
    reached.sort_by(|a, b| a.centre().z.total_cmp(&b.centre().z));
    let dry = reached.iter().filter(|it| !it.is(Polygon::SWIM)).map(|it| it.bounds());
    let trails = report.trails.iter().flatten().map(|feet| Bounds::of([*feet]));
    let mut canvas =
        Canvas::new(dry.chain(trails).reduce(Bounds::join).unwrap_or(Bounds::of([Vec3::ZERO])));
    let is_here = |point: Vec3| storey.heights.contains(&point.z);

    let (own, others): (Vec<&Polygon>, Vec<_>) =
        reached.into_iter().partition(|it| is_here(it.centre()));
    let heights = own.iter().map(|it| it.bounds()).fold(Bounds::EMPTY, Bounds::join);
    for polygon in others {
        canvas.fill(polygon, OTHER_FLOOR);
    }
    for polygon in own {
        // The higher, the lighter.
        let grey =
            (80.0 + 70.0 * (polygon.centre().z - heights.min[2]) / heights.size().z.max(3.0)) as u8;
        let ground =
            if polygon.is(Polygon::SWIM) { WATER } else { [grey, grey + 3, grey + 8, 255] };
        canvas.fill(polygon, if polygon.is(Polygon::TRAP) { TRAP } else { ground });
    }

    // Each pass is faint, so that many add up to a bright path.
    let steps = report.trails.iter().flat_map(|trail| trail.windows(2));
    let steps = Vec::from_iter(steps.filter(|pair| is_here(pair[0]) && is_here(pair[1])));
    let length: f32 = steps.iter().map(|pair| pair[0].distance(pair[1]) * canvas.scale).sum();
    let alpha = (255.0 * 60_000.0 / length.max(1.0)).clamp(14.0, 150.0) as u8;
    for pair in steps {
        canvas.stroke(
            &[canvas.pixel(pair[0]), canvas.pixel(pair[1])],
            [TRAFFIC[0], TRAFFIC[1], TRAFFIC[2], alpha],
            2.0,
        );
    }

    let places = |all: Vec<[f64; 3]>| {
        all.into_iter().map(|it| DVec3::from(it).as_vec3()).filter(|it| is_here(*it))
    };
    let marks = [
        (report.deaths.clone(), Mark::Cross, DEATH),
        (report.stuck.iter().map(|it| it.position).collect(), Mark::Ring, STUCK),
        (report.fell.iter().map(|it| it.position).collect(), Mark::Ring, FALL),
    ];
    for (all, mark, colour) in marks {
        for place in places(all) {
            canvas.mark(canvas.pixel(place), mark, colour);
        }
    }
    let floor_of = |goal: &schemas::navigation::Goal| {
        goal.approaches.first().map_or(goal.position, |it| it.feet)
    };
    let goals = Vec::from_iter(nav.ways.goals.iter().filter(|goal| is_here(floor_of(goal).into())));
    for goal in &goals {
        let colour = match goal.what {
            Subject::Spawn(_) => SPAWN,
            Subject::Pickup(_) => PICKUP,
            _ => SENSOR,
        };
        let at = canvas.pixel(goal.position.into());
        canvas.mark(at, Mark::Dot, colour);
        if goals.len() <= MOST_NAMED {
            canvas.label(at + Vec2::new(9.0, -8.0), &name_of(map, goal.what), 13.0, colour);
        }
    }
    canvas.header(title);
    let pixels = canvas.pixels;
    let bytes = pixels.data().chunks(4).flat_map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
    RgbImage::from_raw(pixels.width(), pixels.height(), bytes)
        .expect("it has three bytes to a pixel")
}

fn paint([red, green, blue, alpha]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}

impl Canvas {
    fn new(plan: Bounds) -> Self {
        let size = plan.size().truncate().max(Vec2::ONE);
        let scale = (SIDE / size.max_element()).min(CLOSEST);
        let width = (size.x * scale + 2.0 * MARGIN).max(NARROWEST);
        let height = size.y * scale + 2.0 * MARGIN + HEADER;
        let mut pixels =
            Pixmap::new(width as u32, height as u32).expect("its sides are small, and not 0");
        pixels.fill(Color::from_rgba8(PAPER[0], PAPER[1], PAPER[2], 255));
        let font = Font::from_bytes(epaint_default_fonts::UBUNTU_LIGHT, FontSettings::default());
        let origin = Vec2::new(
            plan.centre().x - width / 2.0 / scale,
            plan.max[1] + (MARGIN + HEADER) / scale,
        );
        Self { pixels, font: font.expect("it is a font"), origin, scale }
    }

    /// +Y is up.
    fn pixel(&self, place: Vec3) -> Vec2 {
        (place.truncate() - self.origin) * Vec2::new(self.scale, -self.scale)
    }

    fn rectangle(&mut self, low: Vec2, high: Vec2, colour: Colour) {
        if let Some(rect) = Rect::from_ltrb(low.x, low.y, high.x, high.y) {
            let paint = Paint { anti_alias: false, ..paint(colour) };
            self.pixels.fill_rect(rect, &paint, Transform::identity(), None);
        }
    }

    fn fill(&mut self, polygon: &Polygon, colour: Colour) {
        let [a, b] = polygon.corners().map(|corner| self.pixel(corner.extend(0.0)));
        self.rectangle(a.min(b).floor(), a.max(b).ceil(), colour);
    }

    fn stroke(&mut self, [from, to]: &[Vec2; 2], colour: Colour, width: f32) {
        let mut path = PathBuilder::new();
        path.move_to(from.x, from.y);
        path.line_to(to.x, to.y);
        if let Some(path) = path.finish() {
            let stroke = Stroke { width, ..Stroke::default() };
            self.pixels.stroke_path(&path, &paint(colour), &stroke, Transform::identity(), None);
        }
    }

    fn mark(&mut self, at: Vec2, mark: Mark, colour: Colour) {
        let circle = |radius| PathBuilder::from_circle(at.x, at.y, radius);
        let none = Transform::identity();
        match mark {
            Mark::Line => self.stroke(&[at - Vec2::X * 7.0, at + Vec2::X * 7.0], colour, 3.0),
            Mark::Cross => {
                for arm in [Vec2::new(4.0, 4.0), Vec2::new(4.0, -4.0)] {
                    self.stroke(&[at - arm, at + arm], colour, 2.0);
                }
            }
            Mark::Ring if let Some(path) = circle(7.0) => {
                self.pixels.stroke_path(
                    &path,
                    &paint(colour),
                    &Stroke { width: 2.5, ..Stroke::default() },
                    none,
                    None,
                );
            }
            Mark::Dot if let Some((edge, dot)) = circle(7.0).zip(circle(5.0)) => {
                self.pixels.fill_path(&edge, &paint(PAPER), FillRule::Winding, none, None);
                self.pixels.fill_path(&dot, &paint(colour), FillRule::Winding, none, None);
            }
            Mark::Ring | Mark::Dot => {}
        }
    }

    /// Writes on a dark plate, to the left of its mark if it would not fit, and returns where that ends.
    fn label(&mut self, at: Vec2, text: &str, size: f32, colour: Colour) -> f32 {
        let mut layout = Layout::new(CoordinateSystem::PositiveYDown);
        layout.reset(&LayoutSettings::default());
        let line = schemas::text::printable(&text.replace('\n', " "));
        layout.append(&[&self.font], &TextStyle::new(&line, size, 0));
        let width = layout.glyphs().last().map_or(0.0, |glyph| glyph.x + glyph.width as f32);
        let fits = at.x + width + 4.0 < self.pixels.width() as f32;
        let at = if fits { at } else { at - Vec2::X * (width + 18.0) }.round();
        self.rectangle(
            at - 2.0,
            at + Vec2::new(width + 2.0, size + 4.0),
            [PAPER[0], PAPER[1], PAPER[2], 200],
        );
        for glyph in layout.glyphs() {
            let (metrics, coverage) = self.font.rasterize_config(glyph.key);
            for (index, alpha) in coverage.into_iter().enumerate().filter(|(_, alpha)| *alpha > 0) {
                let corner = at
                    + Vec2::new(
                        glyph.x + (index % metrics.width) as f32,
                        glyph.y + (index / metrics.width) as f32,
                    );
                self.rectangle(corner, corner + 1.0, [colour[0], colour[1], colour[2], alpha]);
            }
        }
        at.x + width
    }

    fn header(&mut self, title: &str) {
        self.rectangle(Vec2::ZERO, Vec2::new(self.pixels.width() as f32, HEADER), PAPER);
        self.label(Vec2::new(MARGIN, 10.0), title, 22.0, TEXT);
        let key = [
            ("traffic", Mark::Line, TRAFFIC),
            ("death", Mark::Cross, DEATH),
            ("stuck", Mark::Ring, STUCK),
            ("fell out", Mark::Ring, FALL),
            ("spawn", Mark::Dot, SPAWN),
            ("pickup", Mark::Dot, PICKUP),
            ("sensor", Mark::Dot, SENSOR),
        ];
        let mut x = MARGIN + 7.0;
        for (text, mark, colour) in key {
            self.mark(Vec2::new(x, 54.0), mark, colour);
            x = self.label(Vec2::new(x + 13.0, 45.0), text, 14.0, TEXT) + 26.0;
        }
        let metres = 10f32.powf((100.0 / self.scale).log10().floor()).max(1.0);
        let end = x + metres * self.scale;
        self.stroke(&[Vec2::new(x, 54.0), Vec2::new(end, 54.0)], TEXT, 2.0);
        self.label(Vec2::new(end + 6.0, 45.0), &format!("{metres} m"), 14.0, TEXT);
    }
}
