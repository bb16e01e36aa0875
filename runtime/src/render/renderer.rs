//! The renderer: the passes of a frame, in order.

use glam::{Mat4, UVec2, Vec2, Vec4};
use schemas::Archive;
use schemas::light::ArchivedLight;
use schemas::material::Coverage;
use schemas::model::Model;
use schemas::render::{ArchivedArt, ArchivedRender, Render};

use super::bounced::BouncedLight;
use super::cull::{self, Culler, Detail, Draw, Subject, View};
use super::display::{Display, Part, Targets};
use super::frame::{Camera, Frame, Shading};
use super::gear::Gear;
use super::gpu::{self, DynamicBuffer, Gpu};
use super::materials::{GpuMaterial, Pass};
use super::motion::{Carriers, Motion};
use super::occlusion::Occlusion;
use super::overlay::Overlay;
use super::peeling::Peeling;
use super::quality::Quality;
use super::refraction::Behind;
use super::scene::{FIGURES, LEVEL, PROPS, RIGGED, Scene, TEAM_FIGURES, TEAM_RIGGED, WEAPONS};
use super::shadows;
use super::views::Views;

/// The near plane, in metres. There is no far plane.
const NEAR: f32 = 0.02;

/// What one frame asked of the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameStats {
    pub triangles: u64,
    pub draws: usize,
    pub shadow_triangles: u64,
    pub shadow_draws: usize,
}

pub struct Renderer {
    pub(super) gpu: Gpu,
    pub(super) scene: Scene,
    motion: Motion,
    culler: Culler,
    occlusion: Occlusion,
    culls_hidden: bool,
    instances: DynamicBuffer,
    views: Views,
    targets: Targets,
    /// Made when a dithered surface is first seen.
    peeling: Option<Peeling>,
    /// Made when glass that refracts the scene is first seen.
    behind: Option<Behind>,
    display: Display,
    overlay: Overlay,
}

fn culler(quality: Quality) -> Culler {
    Culler::new(quality.impostor_pixels / quality.error_pixels)
}

impl Renderer {
    /// `format` must not be an sRGB one, since the view transform does that encoding itself.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, quality: Quality) -> Self {
        Self::showing(gpu, format, Scene::new(gpu, quality, 0))
    }

    pub(crate) fn showing(gpu: &Gpu, format: wgpu::TextureFormat, scene: Scene) -> Self {
        Self {
            gpu: gpu.clone(),
            views: Views::new(gpu, &scene.materials.view_layout),
            motion: Motion::default(),
            culler: culler(scene.quality),
            occlusion: Occlusion::default(),
            culls_hidden: true,
            instances: DynamicBuffer::new(gpu, wgpu::BufferUsages::VERTEX, 1 << 16),
            targets: Targets::new(gpu, [1, 1], scene.quality.samples),
            peeling: None,
            behind: None,
            display: Display::new(gpu, format),
            overlay: Overlay::new(gpu, format),
            scene,
        }
    }

    /// Draws `scene` from now on.
    pub(crate) fn show(&mut self, scene: Scene) {
        if scene.quality != self.scene.quality {
            self.culler = culler(scene.quality);
            self.targets = Targets::new(&self.gpu, [1, 1], scene.quality.samples);
            self.peeling = None;
        }
        self.scene = scene;
    }

    /// Swaps in a scene. Returns how many of its textures and meshes the last one did not have.
    pub fn load_level(&mut self, scene: &Archive<Render>) -> usize {
        self.scene.load_level(scene)
    }

    /// As [`Self::load_level`], for a root without its archive's sections.
    pub fn load_scene(&mut self, scene: &ArchivedRender) -> usize {
        self.scene.load_root(scene)
    }

    /// Sets the bounced light of a level that asks for it.
    pub(crate) fn show_light(&mut self, light: BouncedLight) {
        self.scene.bounced = light;
    }

    pub(crate) fn load_light(&mut self, light: Option<&ArchivedLight>) {
        self.show_light(BouncedLight::new(&self.gpu, light));
    }

    /// Sets what dummies and players are drawn as. With none, they are capsules.
    pub fn load_model(&mut self, model: Option<&Archive<Model>>) {
        self.scene.load_model(model);
    }

    /// Loads the figures of the teams and the weapons' models, if the level has those.
    pub(crate) fn load_outfit(&mut self, level: &Archive<Render>, model: Option<&Archive<Model>>) {
        self.scene.load_outfit(level, model, false);
    }

    /// As [`Self::load_model`], for art without its archive's sections.
    pub fn load_figure(&mut self, model: Option<&ArchivedArt>) {
        self.scene.load_figure(model);
    }

    /// Sets what is animated in the frames from now on. Until then, all is as on its first frame.
    #[doc(hidden)]
    pub fn set_motion(&mut self, motion: Motion) {
        self.motion = motion;
    }

    /// Without this, all that is in a view's frustum is drawn. It is for tests and benchmarks.
    #[doc(hidden)]
    pub fn cull_hidden(&mut self, is_on: bool) {
        self.culls_hidden = is_on;
    }

    /// Builds the pipelines that play will need, so that no frame stalls on one.
    pub fn warm_up(&self) {
        self.scene.warm_up();
    }

    pub fn draw(
        &mut self,
        frame: &Frame,
        target: &wgpu::TextureView,
        size: [u32; 2],
    ) -> FrameStats {
        let (commands, stats) = self.encode(frame, target, size);
        self.gpu.queue.submit([commands]);
        stats
    }

    /// All of a frame's work on the CPU. The commands must be submitted before the next call.
    pub fn encode(
        &mut self,
        frame: &Frame,
        target: &wgpu::TextureView,
        size: [u32; 2],
    ) -> (wgpu::CommandBuffer, FrameStats) {
        let gpu = self.gpu.clone();
        let screen = UVec2::from(size).as_vec2();
        let drawn = (screen * (self.scene.quality.most_rows as f32 / screen.y).min(1.0))
            .round()
            .max(Vec2::ONE);
        if self.targets.size != drawn.as_uvec2().to_array() {
            self.targets = Targets::new(&gpu, drawn.as_uvec2().into(), self.scene.quality.samples);
        }
        self.place_what_moves(frame);

        let camera = self.camera_view(&frame.camera, drawn);
        if self.culls_hidden {
            cull::draw_occluders(
                &self.scene.arts[LEVEL],
                &camera,
                (drawn, NEAR),
                &mut self.occlusion,
            );
        }
        let occlusion = Some(&self.occlusion).filter(|_| self.culls_hidden);
        let sight = (camera.detail, occlusion.and_then(Occlusion::farthest));
        let mut shadows = self.scene.lights.prepare(&gpu, frame, drawn, sight, &self.scene.arts);
        for job in shadows.iter_mut().filter(|_| !self.culls_hidden) {
            job.view.receivers = None;
        }
        self.scene.environment.prepare(&gpu, frame, &self.scene.lights.lighting);
        let views: Vec<&View> =
            [&camera].into_iter().chain(shadows.iter().map(|job| &job.view)).collect();
        self.culler.instances.clear();
        let cull = |view: &&View| {
            self.culler.draws(&self.scene.arts, view, occlusion.filter(|_| !view.for_shadows))
        };
        let draws: Vec<Vec<Draw>> = views.iter().map(cull).collect();
        self.instances.write(&gpu, &self.culler.instances);
        self.views.write(&gpu, views.iter().map(|view| view.to_clip));

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        shadows::draw(&mut encoder, &shadows, |pass, at| {
            self.views.bind(pass, at + 1);
            self.issue(pass, &draws[at + 1], Pass::Shadow);
        });
        let is_lit = frame.shading == Shading::Lit;
        if is_lit {
            self.scene.environment.scatter(&gpu, &mut encoder, &self.scene.lights);
        }
        self.draw_scene(&mut encoder, &draws[0], frame.shading);
        self.targets.bloom(&gpu, &mut encoder, self.scene.bloom.as_ref().filter(|_| is_lit));
        let color_attachments = &[Some(gpu::attachment(target, wgpu::Color::BLACK))];
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            ..Default::default()
        });
        self.display.draw(&gpu, &mut pass, &self.targets, &self.scene.view_table, frame.shading);
        self.overlay.draw(&gpu, &mut pass, &frame.overlay, screen);
        drop(pass);

        let triangles = |draws: &[Vec<Draw>]| {
            draws
                .iter()
                .flatten()
                .map(|draw| (draw.indices.len() / 3 * draw.instances.len()) as u64)
                .sum()
        };
        let (seen, cast) = draws.split_at(1);
        let stats = FrameStats {
            triangles: triangles(seen),
            draws: seen[0].len(),
            shadow_triangles: triangles(cast),
            shadow_draws: cast.iter().map(Vec::len).sum(),
        };
        (encoder.finish(), stats)
    }

    fn place_what_moves(&mut self, frame: &Frame) {
        let Scene { arts, lights, .. } = &mut self.scene;
        arts[LEVEL].carry(|carrier| frame.carriers.get(carrier).copied().flatten());
        let Motion { gear, teams, .. } = &self.motion;
        arts[PROPS].carry(|carrier| {
            let props = frame.props.iter().filter(move |(prop, _)| *prop as usize == carrier);
            let gear = gear.iter().filter(move |(gear, _)| gear.carrier() == Some(carrier));
            props.map(|(_, pose)| *pose).chain(gear.map(|(_, pose)| *pose))
        });
        for (art, slot) in arts[WEAPONS..].iter_mut().zip(0..) {
            art.carry(|_| {
                gear.iter().filter(move |(it, _)| *it == Gear::Model(slot)).map(|it| it.1)
            });
        }

        let level = Carriers { motion: &self.motion, simulated: &frame.carriers, figure: None };
        for (light, now) in arts[LEVEL].animate(&self.gpu, &[level]) {
            lights.replace(&self.gpu, &light, now);
        }
        let mut squads = vec![([FIGURES, RIGGED], &frame.figures, &self.motion.figures)];
        for (team, squad) in teams.iter().enumerate() {
            squads.push(([TEAM_FIGURES + team, TEAM_RIGGED + team], &squad.figures, &squad.rigged));
        }
        for ([plain_art, rigged_art], figures, rigged) in squads {
            arts[plain_art].carry(|part| figures.iter().map(move |figure| figure[part]));
            arts[rigged_art].carry(|_| None);
            let rigged = rigged.iter().map(|pose| Carriers { figure: Some(pose), ..level });
            arts[rigged_art].animate(&self.gpu, &Vec::from_iter(rigged));
        }
    }

    fn camera_view(&self, camera: &Camera, size: Vec2) -> View {
        let half = size / size.y * (camera.fov / 2.0).tan();
        let lens = Mat4::from_cols(Vec4::X / half.x, Vec4::Y / half.y, Vec4::NEG_W, Vec4::Z * NEAR);
        let to_clip =
            lens * Mat4::from_quat(camera.rotation.inverse()) * Mat4::from_translation(-camera.eye);
        let detail = Detail {
            eye: camera.eye,
            per_metre: self.scene.quality.error_pixels * 2.0 * half.y / size.y,
            least: 0.0,
        };
        View { to_clip, detail, for_shadows: false, reach: None, receivers: None }
    }

    fn draw_scene(&mut self, encoder: &mut wgpu::CommandEncoder, draws: &[Draw], shading: Shading) {
        let (solid, clear) =
            draws.split_at(draws.partition_point(|draw| draw.coverage < Coverage::Blended));
        let (dithered, blended): (Vec<Draw>, Vec<Draw>) =
            clear.iter().cloned().partition(|draw| self.material_of(draw).is_dithered());
        let size = self.targets.size;
        if !dithered.is_empty() && self.peeling.as_ref().is_none_or(|old| old.size != size) {
            let layout = &self.scene.materials.slab_layout;
            self.peeling = Some(Peeling::new(&self.gpu, layout, size, self.scene.quality.peels()));
        }
        let has_glass = draws.iter().any(|draw| self.refracts_scene(draw));
        if has_glass && self.behind.as_ref().is_none_or(|old| old.size != size) {
            self.behind = Some(Behind::new(&self.gpu, size));
        }
        let peeling = self.peeling.as_ref().filter(|_| !dithered.is_empty());
        let behind = self.behind.as_ref().filter(|_| has_glass);
        let lights = self.scene.bind_light(behind.map(|behind| &behind.all));
        if let Some(peeling) = peeling {
            peeling.peel(&self.gpu, encoder, |pass, behind| {
                self.views.bind(pass, 0);
                pass.set_bind_group(2, &lights, &[]);
                pass.set_bind_group(3, behind, &[]);
                self.issue(pass, &dithered, Pass::Peel);
            });
        }

        let draw_solid = |pass: &mut wgpu::RenderPass<'_>, glass: bool| {
            self.views.bind(pass, 0);
            pass.set_bind_group(2, &lights, &[]);
            for (draws, purpose) in
                [(solid, Pass::Colour(shading)), (&dithered, Pass::Solid(shading))]
            {
                let runs = draws.chunk_by(|a, b| self.refracts_scene(a) == self.refracts_scene(b));
                for run in runs.filter(|run| self.refracts_scene(&run[0]) == glass) {
                    self.issue(pass, run, purpose);
                }
            }
        };
        let mut pass =
            self.targets.begin(encoder, if has_glass { Part::First } else { Part::Whole });
        draw_solid(&mut pass, false);
        if shading == Shading::Lit {
            pass.set_pipeline(&self.scene.sky);
            pass.set_bind_group(1, &self.scene.nothing, &[]);
            pass.draw(0..3, 0..1);
        }
        if let Some((behind, blitter)) = behind.zip(self.scene.tables.blitter.as_ref()) {
            drop(pass);
            behind.copy_from(&self.gpu, encoder, blitter, &self.targets.light);
            pass = self.targets.begin(encoder, Part::Last);
            draw_solid(&mut pass, true);
        }
        let Some(peeling) = peeling else {
            return self.issue(&mut pass, &blended, Pass::Colour(shading));
        };
        for slab in peeling.slabs(&self.gpu) {
            pass.set_bind_group(3, &slab, &[]);
            // Dithered first, since that surface is the slab's far side.
            self.issue(&mut pass, &dithered, Pass::Slab(shading));
            self.issue(&mut pass, &blended, Pass::Slab(shading));
        }
    }

    fn material_of(&self, draw: &Draw) -> &GpuMaterial {
        &self.scene.arts[draw.subject.art].materials[draw.subject.material]
    }

    fn refracts_scene(&self, draw: &Draw) -> bool {
        self.material_of(draw).program.surface.refracts_scene
    }

    fn issue(&self, pass: &mut wgpu::RenderPass<'_>, draws: &[Draw], purpose: Pass) {
        pass.set_vertex_buffer(1, self.instances.buffer.slice(..));
        let look = |draw: &Draw| (draw.subject.art, draw.subject.material, draw.mirrored);
        let mut bound = None;
        for run in draws.chunk_by(|a, b| look(a) == look(b)) {
            let material = self.material_of(&run[0]);
            pass.set_pipeline(self.scene.materials.pipeline(material, purpose, run[0].mirrored));
            pass.set_bind_group(1, &material.bindings, &[]);
            for draw in run {
                let Subject { art, mesh, .. } = draw.subject;
                let page = &self.scene.arts[art].meshes[mesh].page;
                if bound.replace(&page.vertices) != Some(&page.vertices) {
                    page.bind(pass);
                }
                pass.draw_indexed(
                    draw.indices.clone(),
                    draw.first_vertex as i32,
                    draw.instances.clone(),
                );
            }
        }
    }
}
