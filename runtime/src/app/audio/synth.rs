//! The game's built-in sounds, made from noise and sines.

use std::f32::consts::TAU;

pub const RATE: u32 = 44_100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sound {
    Step,
    Shot,
    Ricochet,
    Knock,
    Splash,
    Hit,
    Blast,
    Launch,
    Explosion,
    Pickup,
    GoodNews,
    BadNews,
}

/// A burst of filtered noise over a tone that slides.
struct Patch {
    seconds: f32,
    /// The noise's gain, and its low-pass cut-off at the start and at the end, in hertz.
    noise: (f32, [f32; 2]),
    /// The tone's gain, and its frequency at the start and at the end, in hertz.
    tone: (f32, [f32; 2]),
    /// The attack time, in seconds.
    attack: f32,
}

impl Sound {
    pub const ALL: [Self; 12] = [
        Self::Step,
        Self::Shot,
        Self::Ricochet,
        Self::Knock,
        Self::Splash,
        Self::Hit,
        Self::Blast,
        Self::Launch,
        Self::Explosion,
        Self::Pickup,
        Self::GoodNews,
        Self::BadNews,
    ];

    fn patch(self) -> Patch {
        let (seconds, noise, tone, attack) = match self {
            Self::Step => (0.14, (0.45, [1100.0, 300.0]), (0.12, [90.0, 55.0]), 0.008),
            Self::Shot => (0.5, (0.9, [7000.0, 250.0]), (0.5, [170.0, 30.0]), 0.0005),
            Self::Ricochet => (0.16, (0.35, [9000.0, 2000.0]), (0.08, [2600.0, 1500.0]), 0.0005),
            Self::Knock => (0.25, (0.5, [1800.0, 200.0]), (0.5, [150.0, 105.0]), 0.001),
            Self::Splash => (0.7, (0.5, [1500.0, 5000.0]), (0.06, [300.0, 900.0]), 0.04),
            Self::Hit => (0.1, (0.0, [100.0; 2]), (0.3, [1400.0, 1800.0]), 0.002),
            Self::Blast => (0.7, (1.0, [4500.0, 150.0]), (0.6, [110.0, 25.0]), 0.0005),
            Self::Launch => (0.6, (0.8, [500.0, 3500.0]), (0.3, [70.0, 160.0]), 0.015),
            Self::Explosion => (1.1, (1.0, [1800.0, 50.0]), (0.7, [75.0, 22.0]), 0.002),
            Self::Pickup => (0.2, (0.0, [100.0; 2]), (0.3, [600.0, 1300.0]), 0.004),
            Self::GoodNews => (0.7, (0.0, [100.0; 2]), (0.35, [520.0, 1040.0]), 0.01),
            Self::BadNews => (0.7, (0.0, [100.0; 2]), (0.35, [390.0, 195.0]), 0.01),
        };
        Patch { seconds, noise, tone, attack }
    }

    pub fn samples(self) -> Vec<f32> {
        let Patch { seconds, noise, tone, attack } = self.patch();
        let mut random = fastrand::Rng::with_seed(self as u64);
        let count = (seconds * RATE as f32) as u32;
        let mut filtered = 0.0;
        let mut phase = 0.0f32;
        let sample = |at: u32| {
            let share = at as f32 / count as f32;
            let slide = |[from, to]: [f32; 2]| TAU * from * (to / from).powf(share) / RATE as f32;
            filtered += (2.0 * random.f32() - 1.0 - filtered) * (1.0 - (-slide(noise.1)).exp());
            phase += slide(tone.1);
            let loudness =
                (share * seconds / attack).min(1.0) * (-5.0 * share).exp() * (1.0 - share);
            (filtered * noise.0 + phase.sin() * tone.0) * loudness
        };
        (0..count).map(sample).collect()
    }
}
