//! How much the renderer spends on a frame.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    pub samples: u32,
    pub anisotropy: u16,
    /// The largest error of a level of detail on screen, in pixels.
    pub error_pixels: f32,
    /// How large a texel of an impostor may be on screen. At 0 there are no impostors.
    pub impostor_pixels: f32,
    /// The greatest render height, in pixels. A taller picture is upscaled from this.
    pub most_rows: u32,
    /// Where each of a sun's cascades ends, in metres. At most four.
    pub cascades: &'static [f32],
    pub cascade_side: u32,
    pub shadowed_lamps: usize,
    pub cube_side: u32,
}

impl Quality {
    pub const HIGH: Self = Self {
        samples: 4,
        anisotropy: 16,
        error_pixels: 1.0,
        impostor_pixels: 1.25,
        most_rows: u32::MAX,
        cascades: &[7.0, 22.0, 70.0, 300.0],
        cascade_side: 2048,
        shadowed_lamps: 12,
        cube_side: 512,
    };
    pub(crate) const MEDIUM: Self = Self {
        samples: 1,
        anisotropy: 4,
        error_pixels: 1.5,
        impostor_pixels: 1.5,
        most_rows: 1080,
        cascades: &[10.0, 40.0, 160.0],
        cascade_side: 1024,
        shadowed_lamps: 6,
        cube_side: 256,
    };
    pub const LOW: Self = Self {
        samples: 1,
        anisotropy: 1,
        error_pixels: 2.5,
        impostor_pixels: 1.5,
        most_rows: 600,
        cascades: &[25.0],
        cascade_side: 1024,
        shadowed_lamps: 2,
        cube_side: 256,
    };

    /// What a GPU of that kind can be expected to draw smoothly.
    pub(crate) fn for_adapter(adapter: &wgpu::AdapterInfo) -> Self {
        match adapter.device_type {
            wgpu::DeviceType::DiscreteGpu => Self::HIGH,
            // Apple's GPUs count as integrated, and their multisampling is nearly free.
            wgpu::DeviceType::IntegratedGpu if adapter.name.starts_with("Apple") => Self::HIGH,
            wgpu::DeviceType::IntegratedGpu | wgpu::DeviceType::Other => Self::MEDIUM,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Cpu => Self::LOW,
        }
    }

    /// The most taps that a soft shadow's filter takes.
    pub(super) fn penumbra_taps(&self) -> u32 {
        if self.samples > 1 { 32 } else { 8 }
    }

    /// How many depth peels to draw. One more dithered layer than this is in its true order.
    pub(super) fn peels(&self) -> usize {
        if self.samples > 1 { 4 } else { 1 }
    }
}
