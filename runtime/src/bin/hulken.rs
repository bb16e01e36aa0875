use clap::Parser;
use glam::{Affine3A, Quat, Vec3};
use runtime::render::*;
use schemas::*;
#[derive(Parser)]
struct A {
    #[arg(long, default_value = "baked")]
    baked: String,
    #[arg(long)]
    map: Option<String>,
    #[arg(long)]
    screenshot: String,
    #[arg(long, default_value = "1280x800")]
    size: String,
    #[arg(long, allow_hyphen_values = true)]
    eye: Option<String>,
    #[arg(long, allow_hyphen_values = true)]
    look_at: Option<String>,
    #[arg(long, default_value = "70")]
    fov: f32,
    #[arg(long, default_value = "lit")]
    view: String,
    #[arg(long, default_value = "high")]
    quality: String,
}
fn v(s: &str) -> Vec3 {
    Vec3::from_slice(&s.split(',').map(|x| x.parse().unwrap()).collect::<Vec<f32>>())
}
fn main() -> anyhow::Result<()> {
    let a = A::parse();
    let f = Folder::new(&a.baked);
    let m = f.manifest()?;
    let (_, s) = f.choose(&m, a.map.as_deref())?;
    let r: Archive<render::Render> = f.open(&s.render)?;
    let w: Archive<world::World> = f.open(&s.world)?;
    let setup = w.setup();
    let gpu = Gpu::headless()?;
    let mut re =
        Renderer::offscreen(&gpu, if a.quality == "low" { Quality::LOW } else { Quality::HIGH });
    if a.view == "collision" {
        re.load_scene(&collision_view(&w));
    } else {
        re.load_scene(&r);
    }
    if let Some(d) = &m.dummy {
        re.load_figure(Some(&f.open::<model::Model>(d)?.art));
    }
    let sp = &setup.spawns[0];
    let eye = a.eye.as_deref().map_or(Vec3::from(sp.position) + Vec3::Z * 1.65, v);
    let fw = a.look_at.as_deref().map_or(Quat::from_rotation_z(sp.yaw) * Vec3::Y, |s| v(s) - eye);
    let frame = Frame {
        camera: Camera::facing(eye, fw, a.fov.to_radians()),
        shading: if a.view == "albedo" { Shading::Albedo } else { Shading::Lit },
        carriers: setup
            .bodies
            .iter()
            .map(|b| {
                Some(Affine3A::from_rotation_translation(
                    Quat::from_array(b.rotation),
                    b.position.into(),
                ))
            })
            .collect(),
        figures: setup
            .dummies
            .iter()
            .map(|d| {
                dummy::PARTS.map(|p| {
                    Affine3A::from_rotation_translation(
                        Quat::from_rotation_z(d.yaw),
                        Vec3::from(d.position) - Vec3::Z * 1.81,
                    ) * Affine3A::from_translation(p.centre())
                })
            })
            .collect(),
        underwater: setup
            .water
            .iter()
            .position(|x| x.bounds.holds(eye))
            .map(|i| Underwater { volume: i, surface: setup.water[i].bounds.max[2] }),
        ..Default::default()
    };
    let (x, y) = a.size.split_once('x').unwrap();
    re.picture(&frame, [x.parse()?, y.parse()?])?.save(&a.screenshot)?;
    Ok(())
}
