//! The menus' colours and fonts.

use std::sync::Arc;

use egui::{
    Color32, Context, FallbackRequest, FontData, FontFamily, FontId, FontInsert, FontPriority,
    InsertFontFamily, Stroke, TextStyle, Theme,
};

use crate::render::font_for;

pub const WHITE: Color32 = Color32::from_gray(245);
pub const GREY: Color32 = Color32::from_rgb(170, 180, 195);
pub const DIM: Color32 = Color32::from_rgb(105, 113, 128);
pub const AMBER: Color32 = Color32::from_rgb(255, 204, 90);
pub const GOLD: Color32 = Color32::from_rgb(150, 102, 22);
pub const RED: Color32 = Color32::from_rgb(255, 128, 112);
pub const PANEL: Color32 = Color32::from_rgba_premultiplied(8, 11, 18, 232);
pub const WELL: Color32 = Color32::from_rgb(6, 8, 13);
/// Of a row at rest, under the pointer, and with the focus.
pub const ROW: [Color32; 3] =
    [Color32::from_rgb(26, 32, 46), Color32::from_rgb(38, 46, 64), Color32::from_rgb(52, 52, 56)];
/// Behind the front menus, at the top and at the bottom.
pub const BACKDROP: [Color32; 2] = [Color32::from_rgb(16, 24, 44), Color32::from_rgb(66, 46, 44)];
pub const ROUNDING: f32 = 7.0;

pub fn font() -> FontId {
    FontId::proportional(21.0)
}

pub fn small_font() -> FontId {
    FontId::proportional(17.0)
}

fn insert(name: &str, data: FontData) -> FontInsert {
    let families = [FontFamily::Proportional, FontFamily::Monospace]
        .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
    FontInsert::new(name, data, families.into())
}

pub fn context() -> Context {
    let context = Context::default();
    context.add_font(insert("own", FontData::from_static(epaint_default_fonts::UBUNTU_LIGHT)));
    context.add_font_provider(Arc::new(|request: &FallbackRequest<'_>| {
        let (name, bytes, index) = font_for(request.cluster)?;
        Some(insert(&name, FontData::from_blob(Arc::new(bytes), index)))
    }));
    context.set_theme(Theme::Dark);
    context.options_mut(|options| {
        // A menu acts as it is laid out, so that must happen once.
        options.max_passes = std::num::NonZero::<usize>::MIN;
        options.zoom_with_keyboard = false;
    });
    context.global_style_mut(|style| {
        style.text_styles.insert(TextStyle::Body, font());
        style.text_styles.insert(TextStyle::Button, font());
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = egui::vec2(6.0, 6.0);
        style.spacing.interact_size.y = 26.0;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.spacing.scroll.bar_inner_margin = 10.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.visuals.override_text_color = Some(WHITE);
        style.visuals.extreme_bg_color = WELL;
        style.visuals.selection.bg_fill = GOLD;
        style.visuals.selection.stroke = Stroke::new(1.0, AMBER);
        style.visuals.widgets.inactive.bg_fill = Color32::from_rgb(84, 94, 114);
    });
    context
}
