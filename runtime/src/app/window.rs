//! The SDL window, and the surface that is drawn into it.

use std::sync::TryLockError;
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow};
use glam::{UVec2, Vec2};
use wgpu::{CurrentSurfaceTexture as Acquired, PresentMode};

use super::settings::Settings;
use crate::render::{Frame, Gpu, GuiPainter, GuiPicture, Renderer};

pub struct Window {
    /// A software driver draws as it presents, which can take a second. That runs on a thread, so
    /// that the game keeps its pace meanwhile.
    presenting: Option<JoinHandle<()>>,
    // Before the window, so that it is dropped first.
    surface: wgpu::Surface<'static>,
    window: sdl3::video::Window,
    instance: wgpu::Instance,
    configuration: wgpu::SurfaceConfiguration,
    configured: bool,
    /// Made when a menu is first shown.
    painter: Option<GuiPainter>,
    pub gpu: Gpu,
    pub events: sdl3::EventPump,
    pub sdl: sdl3::Sdl,
}

#[expect(unsafe_code, reason = "making a surface")]
fn surface(
    instance: &wgpu::Instance,
    window: &sdl3::video::Window,
) -> Result<wgpu::Surface<'static>> {
    // SAFETY: `Window` keeps the surface beside the window, and drops it first.
    let made = unsafe {
        instance.create_surface_unsafe(wgpu::SurfaceTargetUnsafe::from_display_and_window(
            window, window,
        )?)
    };
    made.map_err(|error| anyhow!("found no GPU that can draw into the window ({error}). Install its Vulkan driver, or on Debian `mesa-vulkan-drivers`."))
}

/// What a frame is drawn into.
pub struct Canvas(wgpu::SurfaceTexture);

impl Canvas {
    /// In pixels.
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.0.texture.width(), self.0.texture.height())
    }
}

fn set_hints() {
    // We catch signals ourselves. A finger is only a finger, and a pen is only a mouse.
    for (hint, value) in [
        ("SDL_NO_SIGNAL_HANDLERS", "1"),
        ("SDL_TOUCH_MOUSE_EVENTS", "0"),
        ("SDL_MOUSE_TOUCH_EVENTS", "0"),
        ("SDL_PEN_TOUCH_EVENTS", "0"),
        ("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1"),
    ] {
        sdl3::hint::set(hint, value);
    }
}

impl Window {
    pub fn open(title: &str, [width, height]: [u32; 2]) -> Result<Self> {
        set_hints();
        let no_display = "cannot open a window: there is no display. `--screenshot` and `hulken-server` need none";
        let sdl = sdl3::init().context(no_display)?;
        let video = sdl.video().context(no_display)?;
        anyhow::ensure!(
            !["offscreen", "dummy"].contains(&video.current_video_driver()),
            no_display
        );
        let mut builder = video.window(title, width, height);
        let window = builder
            .position_centered()
            .resizable()
            .high_pixel_density()
            .metal_view()
            .build()
            .context("cannot open a window")?;
        let instance = Gpu::instance();
        let surface = surface(&instance, &window)?;
        let gpu = Gpu::new(&instance, Some(&surface))?;
        let mut configuration = surface
            .get_default_config(&gpu.adapter, width, height)
            .context("the GPU cannot draw into the window")?;
        let eight_bit = |format: &wgpu::TextureFormat| {
            matches!(
                format.remove_srgb_suffix(),
                wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm
            )
        };
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        configuration.format = formats
            .into_iter()
            .filter(eight_bit)
            .min_by_key(|format| *format != format.remove_srgb_suffix())
            .unwrap_or(configuration.format);
        configuration.view_formats = vec![configuration.format.remove_srgb_suffix()];
        configuration.desired_maximum_frame_latency = 1;
        Ok(Self {
            presenting: None,
            surface,
            window,
            instance,
            configuration,
            configured: false,
            painter: None,
            gpu,
            events: sdl.event_pump()?,
            sdl,
        })
    }

    /// What a renderer must draw in.
    pub fn format(&self) -> wgpu::TextureFormat {
        self.configuration.format.remove_srgb_suffix()
    }

    /// The size in pixels, which on a high-DPI display is larger than in window coordinates.
    pub fn size(&self) -> Vec2 {
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        UVec2::from(self.window.size_in_pixels()).min(UVec2::splat(most)).as_vec2()
    }

    /// The number of pixels per unit of pointer coordinates.
    pub fn density(&self) -> f32 {
        self.size().x / self.window.size().0.max(1) as f32
    }

    pub fn set_title(&mut self, title: &str) {
        if self.window.title() != title {
            self.window.set_title(title).ok();
        }
    }

    pub fn lock_pointer(&self, locked: bool) {
        self.sdl.mouse().set_relative_mouse_mode(&self.window, locked);
    }

    pub fn take_text(&self, on: bool) {
        let input = self.window.subsystem().text_input();
        if on != input.is_active(&self.window) {
            if on { input.start(&self.window) } else { input.stop(&self.window) }
        }
    }

    pub fn clipboard(&self) -> sdl3::clipboard::ClipboardUtil {
        self.window.subsystem().clipboard()
    }

    pub fn apply(&mut self, settings: &Settings) {
        // If the window system refuses, the window stays as it was.
        self.window.set_fullscreen(settings.full_screen).ok();
        let mode = if settings.vsync { PresentMode::AutoVsync } else { PresentMode::AutoNoVsync };
        if mode != self.configuration.present_mode {
            self.configuration.present_mode = mode;
            self.configured = false;
        }
    }

    /// Whether the last frame has been presented.
    pub fn is_ready(&self) -> bool {
        self.presenting.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits until the last frame has been presented.
    pub fn finish(&mut self) {
        self.presenting.take().map(JoinHandle::join);
    }

    /// Waits until the display can take a frame. It gives none when the window is minimised.
    pub fn acquire(&mut self) -> Result<Option<Canvas>> {
        let size: [u32; 2] = self.size().as_uvec2().into();
        if self.window.is_minimized() || size.contains(&0) {
            return Ok(None);
        }
        if !self.configured || size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.configured = false;
            // wgpu refuses this while another thread submits work, so it waits for any load to end.
            let no_load = self.gpu.loading.try_lock();
            if let Err(TryLockError::WouldBlock) = no_load {
                return Ok(None);
            }
            self.surface.configure(&self.gpu.device, &self.configuration);
            self.gpu.check()?;
        }
        let acquired = self.surface.get_current_texture();
        self.configured =
            matches!(acquired, Acquired::Success(_) | Acquired::Timeout | Acquired::Occluded);
        self.gpu.check()?;
        match acquired {
            Acquired::Success(texture) | Acquired::Suboptimal(texture) => Ok(Some(Canvas(texture))),
            Acquired::Lost => {
                self.surface = surface(&self.instance, &self.window)?;
                Ok(None)
            }
            _ => Ok(None),
        }
    }

    /// Draws and presents the game, a menu or both. Returns false if the GPU had too little memory.
    pub fn show(
        &mut self,
        canvas: Canvas,
        game: Option<(&mut Renderer, &Frame)>,
        menu: Option<GuiPicture>,
    ) -> Result<bool> {
        let format = self.format();
        let view = wgpu::TextureViewDescriptor { format: Some(format), ..Default::default() };
        let drawn = self.gpu.within_memory(|| {
            let target = canvas.0.texture.create_view(&view);
            let has_game = game.is_some();
            if let Some((renderer, frame)) = game {
                renderer.draw(frame, &target, canvas.size().into());
            }
            if let Some(picture) = menu {
                let painter =
                    self.painter.get_or_insert_with(|| GuiPainter::new(&self.gpu, format));
                painter.draw(&self.gpu, (&target, canvas.size(), has_game), picture);
            }
        })?;
        let queue = self.gpu.queue.clone();
        match self.gpu.is_software() {
            true => self.presenting = Some(std::thread::spawn(move || queue.present(canvas.0))),
            false => queue.present(canvas.0),
        }
        self.gpu.check().map(|()| drawn.is_some())
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.finish();
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::{c_char, c_void};
    use std::ptr::null;

    use sdl3::event::Event;
    use sdl3::sys::video::SDL_Window;

    // What SDL's own drivers call for a pen. No other way leads through its emulation.
    #[expect(unsafe_code, reason = "SDL has no virtual pen")]
    unsafe extern "C" {
        fn SDL_AddPenDevice(
            time: u64,
            name: *const c_char,
            window: *mut SDL_Window,
            info: *const c_void,
            handle: *const c_void,
            is_near: bool,
        ) -> u32;
        fn SDL_SendPenMotion(time: u64, pen: u32, window: *mut SDL_Window, x: f32, y: f32);
        fn SDL_SendPenTouch(time: u64, pen: u32, window: *mut SDL_Window, eraser: bool, down: bool);
    }

    #[test]
    #[expect(unsafe_code, reason = "SDL has no virtual pen")]
    fn a_pen_is_one_click_and_no_finger() {
        let _alone = crate::app::SDL_IN_TESTS.lock();
        super::set_hints();
        sdl3::hint::set("SDL_VIDEO_DRIVER", "dummy");
        let sdl = sdl3::init().unwrap();
        let window = sdl.video().unwrap().window("", 100, 100).build().unwrap();
        let mut events = sdl.event_pump().unwrap();
        // SAFETY: the window is alive, and SDL only compares a pen's handle.
        unsafe {
            let pen =
                SDL_AddPenDevice(0, null(), window.raw(), null(), c"pen".as_ptr().cast(), true);
            SDL_SendPenMotion(0, pen, window.raw(), 50.0, 50.0);
            SDL_SendPenTouch(0, pen, window.raw(), false, true);
        }
        let events = Vec::from_iter(events.poll_iter());
        let clicks = events.iter().filter(|event| matches!(event, Event::MouseButtonDown { .. }));
        let fingers = events.iter().filter(|event| matches!(event, Event::FingerDown { .. }));
        assert_eq!((clicks.count(), fingers.count()), (1, 0));
    }
}
