//! `bake import`.

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments, _: &mut bake::blender::Launcher) -> anyhow::Result<super::Exit> {
    anyhow::bail!("not written yet")
}
