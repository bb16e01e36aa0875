//! The SDL window, and the surface that is drawn into it.

use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow};
use glam::{UVec2, Vec2};
use wgpu::CurrentSurfaceTexture as Acquired;

use crate::render::{Frame, Gpu, Quality, Renderer};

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

impl Window {
    pub fn open(title: &str, [width, height]: [u32; 2]) -> Result<Self> {
        // We catch signals ourselves, and a touch must not also be a click.
        for (hint, value) in [
            ("SDL_NO_SIGNAL_HANDLERS", "1"),
            ("SDL_TOUCH_MOUSE_EVENTS", "0"),
            ("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1"),
        ] {
            sdl3::hint::set(hint, value);
        }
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
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        configuration.desired_maximum_frame_latency = 1;
        Ok(Self {
            presenting: None,
            surface,
            window,
            instance,
            configuration,
            configured: false,
            gpu,
            events: sdl.event_pump()?,
            sdl,
        })
    }

    pub fn renderer(&self, quality: Quality) -> Renderer {
        Renderer::new(&self.gpu, self.configuration.format.remove_srgb_suffix(), quality)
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

    pub fn lock_pointer(&self, locked: bool) {
        self.sdl.mouse().set_relative_mouse_mode(&self.window, locked);
    }

    pub fn take_text(&self, on: bool) {
        let input = self.window.subsystem().text_input();
        if on { input.start(&self.window) } else { input.stop(&self.window) }
    }

    /// If the window system refuses, the window stays as it was.
    pub fn set_full_screen(&mut self, on: bool) {
        self.window.set_fullscreen(on).ok();
    }

    /// Whether the last frame has been presented.
    pub fn is_ready(&self) -> bool {
        self.presenting.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Returns false when there was nothing to draw into, as when it is minimised.
    pub fn show(&mut self, renderer: &mut Renderer, frame: &Frame) -> Result<bool> {
        let size: [u32; 2] = self.size().as_uvec2().into();
        if self.window.is_minimized() || size.contains(&0) {
            return Ok(false);
        }
        if !self.configured || size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
        let acquired = self.surface.get_current_texture();
        self.configured =
            matches!(acquired, Acquired::Success(_) | Acquired::Timeout | Acquired::Occluded);
        let texture = match acquired {
            Acquired::Success(texture) | Acquired::Suboptimal(texture) => texture,
            Acquired::Lost => {
                self.surface = surface(&self.instance, &self.window)?;
                return Ok(false);
            }
            _ => return self.gpu.check().map(|()| false),
        };
        let format = Some(self.configuration.format.remove_srgb_suffix());
        renderer.draw(
            frame,
            &texture
                .texture
                .create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() }),
            size,
        );
        let queue = self.gpu.queue.clone();
        match self.gpu.is_software() {
            true => self.presenting = Some(std::thread::spawn(move || queue.present(texture))),
            false => queue.present(texture),
        }
        self.gpu.check().map(|()| true)
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.presenting.take().map(JoinHandle::join);
    }
}
