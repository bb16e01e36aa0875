//! Shapes text, in any script and direction, and draws its glyphs.
//!
//! The game's own font has Latin, Greek and Cyrillic. The computer's fonts stand in for the rest,
//! and are looked for, on a thread, only once a letter is missing.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::JoinHandle;

use cosmic_text::fontdb::{Database, FaceInfo, Source, Weight};
use cosmic_text::{
    Align, Attrs, Buffer, CacheKey, Family, FontSystem, Metrics, Shaping, SwashCache, SwashContent,
};
use glam::{IVec2, UVec2};

/// As a multiple of the text's size.
const LINE_HEIGHT: f32 = 1.25;
/// What the game's own font is listed as.
const FAMILY: &str = "hulken";

pub struct Typesetter {
    fonts: FontSystem,
    rasteriser: SwashCache,
    search: Search,
    /// What this frame has laid out, and what the last did.
    layouts: [HashMap<Request, Arc<Layout>>; 2],
}

/// For the computer's fonts.
enum Search {
    NotNeeded,
    Running(JoinHandle<FontSystem>),
    Done,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub text: String,
    /// In pixels, as the width at which it wraps is.
    pub size: u32,
    pub width: u32,
    /// 0 is left, 1 is centred and 2 is right.
    pub alignment: usize,
}

pub struct Layout {
    /// Each with its place on its baseline, from the top left.
    pub glyphs: Vec<(CacheKey, IVec2)>,
    pub height: f32,
}

pub struct Glyph {
    /// Of its top left, from its place.
    pub offset: IVec2,
    pub size: UVec2,
    pub ink: Vec<u8>,
}

fn own_font() -> Database {
    let mut read = Database::new();
    read.load_font_source(Source::Binary(Arc::new(epaint_default_fonts::UBUNTU_LIGHT)));
    let mut fonts = Database::new();
    for face in read.faces() {
        // A font stands in only for one of its own weight.
        let families = vec![(FAMILY.into(), face.families[0].1)];
        fonts.push_face_info(FaceInfo { families, weight: Weight::NORMAL, ..face.clone() });
    }
    fonts
}

/// The game's own font keeps its id, so its glyphs that are drawn already stay valid.
fn with_the_computers_fonts() -> FontSystem {
    let (locale, found) = FontSystem::new().into_locale_and_db();
    let mut fonts = own_font();
    for face in found.faces() {
        fonts.push_face_info(face.clone());
    }
    FontSystem::new_with_locale_and_db(locale, fonts)
}

/// One of the computer's fonts that has a letter: its name, its file, and its index in that.
pub fn font_for(letter: &str) -> Option<(String, Vec<u8>, u32)> {
    static FONTS: LazyLock<Mutex<FontSystem>> = LazyLock::new(|| with_the_computers_fonts().into());
    let mut fonts = FONTS.lock().ok()?;
    let mut buffer = Buffer::new_empty(Metrics::new(16.0, 16.0));
    buffer.set_text(letter, &Attrs::new().family(Family::Name(FAMILY)), Shaping::Advanced, None);
    buffer.shape_until_scroll(&mut fonts, false);
    let id = buffer.layout_runs().next()?.glyphs.first().filter(|it| it.glyph_id != 0)?.font_id;
    let name = fonts.db().face(id)?.post_script_name.clone();
    fonts.db().with_face_data(id, |bytes, index| (name, bytes.to_vec(), index))
}

impl Typesetter {
    pub fn new() -> Self {
        Self {
            fonts: FontSystem::new_with_locale_and_db("en".into(), own_font()),
            rasteriser: SwashCache::new(),
            search: Search::NotNeeded,
            layouts: Default::default(),
        }
    }

    pub fn start_frame(&mut self) {
        self.layouts = [HashMap::new(), std::mem::take(&mut self.layouts[0])];
        if matches!(&self.search, Search::Running(thread) if thread.is_finished())
            && let Search::Running(thread) = std::mem::replace(&mut self.search, Search::Done)
            && let Ok(fonts) = thread.join()
        {
            self.fonts = fonts;
            self.layouts = Default::default();
        }
    }

    pub fn lay_out(&mut self, request: Request) -> Arc<Layout> {
        let known = self.layouts.iter().find_map(|layouts| layouts.get(&request).cloned());
        let layout = known.unwrap_or_else(|| Arc::new(self.shape(&request)));
        self.layouts[0].insert(request, layout.clone());
        layout
    }

    fn shape(&mut self, request: &Request) -> Layout {
        let mut buffer = Buffer::new_empty(Metrics::relative(request.size as f32, LINE_HEIGHT));
        buffer.set_size(Some(request.width as f32), None);
        let alignment = [Align::Left, Align::Center, Align::Right][request.alignment];
        let font = Attrs::new().family(Family::Name(FAMILY));
        buffer.set_text(&request.text, &font, Shaping::Advanced, Some(alignment));
        buffer.shape_until_scroll(&mut self.fonts, false);

        let mut layout = Layout { glyphs: Vec::new(), height: 0.0 };
        for line in buffer.layout_runs() {
            layout.height = line.line_top + line.line_height;
            for glyph in line.glyphs {
                let placed = glyph.physical((0.0, line.line_y), 1.0);
                layout.glyphs.push((placed.cache_key, IVec2::new(placed.x, placed.y)));
            }
        }
        let has_gaps = layout.glyphs.iter().any(|(key, _)| key.glyph_id == 0);
        if has_gaps && matches!(self.search, Search::NotNeeded) {
            self.search = Search::Running(std::thread::spawn(with_the_computers_fonts));
        }
        layout
    }

    /// `None` for one with no ink. One in colour is drawn as its outline, filled.
    pub fn rasterise(&mut self, key: CacheKey) -> Option<Glyph> {
        let image = self.rasteriser.get_image_uncached(&mut self.fonts, key)?;
        let coverage = match image.content {
            SwashContent::Mask => image.data,
            _ => image.data.into_iter().skip(3).step_by(4).collect(),
        };
        // Thickened: the font's weight is light, and it must read on any background.
        let thicken = |each: u8| ((f32::from(each) / 255.0).powf(0.6) * 255.0) as u8;
        let placement = image.placement;
        (!coverage.is_empty()).then(|| Glyph {
            offset: IVec2::new(placement.left, -placement.top),
            size: UVec2::new(placement.width, placement.height),
            ink: coverage.into_iter().map(thicken).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each glyph's id, from left to right, once the computer's fonts are there.
    fn glyphs(text: &str) -> Vec<u16> {
        let mut typesetter = Typesetter::new();
        let request = Request { text: text.into(), size: 20, width: 500, alignment: 0 };
        typesetter.lay_out(request.clone());
        while matches!(typesetter.search, Search::Running(_)) {
            std::thread::yield_now();
            typesetter.start_frame();
        }
        let mut glyphs = typesetter.lay_out(request).glyphs.clone();
        glyphs.sort_by_key(|(_, place)| place.x);
        glyphs.into_iter().map(|(key, _)| key.glyph_id).collect()
    }

    #[test]
    fn hebrew_runs_from_the_right_and_arabic_letters_join() {
        let [aleph, bet] = ["א", "ב"].map(|letter| glyphs(letter)[0]);
        assert!(aleph != 0 && bet != 0, "no font here has Hebrew: install fonts-dejavu-core");
        assert_eq!(glyphs("אב"), [bet, aleph]);

        let mut forms = [glyphs("ببب"), glyphs("ب")].concat();
        forms.sort_unstable();
        forms.dedup();
        assert_eq!(forms.len(), 4, "it has one form alone, and one for each place in a word");
    }

    #[test]
    fn the_own_font_needs_no_search() {
        let mut typesetter = Typesetter::new();
        let text = "Zoë, Ωμέγα, Игорь…".into();
        let layout = typesetter.lay_out(Request { text, size: 20, width: 60, alignment: 0 });
        assert!(matches!(typesetter.search, Search::NotNeeded));
        assert!(layout.height >= 3.0 * 20.0, "it wraps");
    }
}
