//! Sums the shaders that feed the World's Volume into one medium, if their inputs are constant.

use std::collections::HashSet;

use glam::Vec3;

use super::{Judge, MAX_DEPTH, MAX_VISITS, Reader, Reducer, Signal, Site, WORLD};
use crate::facts::Socket;

/// Its colours are per metre.
#[derive(Default)]
pub struct Medium {
    pub absorption: Vec3,
    pub scattering: Vec3,
    pub emission: Vec3,
    /// EEVEE sums this as it does the colours, whatever the density of each shader.
    pub anisotropy: f32,
}

/// What keeps a volume from being an even medium.
pub struct Uneven<'a> {
    pub node: &'a str,
    pub setting: &'a str,
    pub found: &'static str,
    pub wanted: &'static str,
}

struct Summing<'a, 'j> {
    reducer: Reducer<'a, 'j>,
    medium: Medium,
    visits: usize,
}

/// `root` is the World's tree.
pub fn medium<'a>(judge: &mut Judge<'a>, root: usize) -> Result<Medium, Uneven<'a>> {
    let mut reducer = Reducer::new(judge, WORLD, HashSet::new());
    let Some(output) = reducer.output_site(root) else { return Ok(Medium::default()) };
    let mut sum = Summing { reducer, medium: Medium::default(), visits: 0 };
    sum.follow(output, output.node.input("Volume"), 1.0)?;
    if sum.reducer.program.overflowed {
        let node = &output.node.name;
        return Err(Uneven { node, setting: "Volume", found: "too complex", wanted: "simpler" });
    }
    Ok(sum.medium)
}

impl<'a> Summing<'a, '_> {
    /// Adds `weight` times whatever feeds a shader socket.
    fn follow(
        &mut self,
        site: Site<'a>,
        socket: Option<&'a Socket>,
        weight: f32,
    ) -> Result<(), Uneven<'a>> {
        let Some(socket) = socket.filter(|_| weight > 0.0) else { return Ok(()) };
        let Some([index, output]) = socket.link else { return Ok(()) };
        let source = Site { index, node: &site.tree.nodes[index], ..site };
        let output = &source.node.outputs[output];
        if output.kind != "SHADER" {
            let as_colour = Socket { kind: "RGBA".into(), link: socket.link, ..Socket::default() };
            let colour = self.constant(site, &as_colour, &socket.name)?;
            self.medium.emission += weight * colour.max(Vec3::ZERO);
            return Ok(());
        }
        self.visits += 1;
        if self.reducer.depth >= MAX_DEPTH || self.visits > MAX_VISITS {
            self.reducer.program.overflowed = true;
            return Ok(());
        }
        self.reducer.depth += 1;
        self.route(source, output, weight)?;
        self.reducer.depth -= 1;
        Ok(())
    }

    /// Adds `weight` times a node's output.
    fn route(&mut self, site: Site<'a>, output: &Socket, weight: f32) -> Result<(), Uneven<'a>> {
        let node = site.node;
        let alike = |site: Site<'a>| site.node.inputs.iter().find(|each| each.id == output.id);
        if node.muted {
            return self.follow(site, output.bypass.map(|at| &node.inputs[at]), weight);
        }
        match node.kind.as_str() {
            "NodeReroute" => self.follow(site, node.inputs.first(), weight),
            "NodeGroupInput" => match self.reducer.uses[site.usage] {
                Some(outer) => self.follow(outer, alike(outer), weight),
                None => Ok(()),
            },
            "ShaderNodeGroup" => match self.reducer.group_output(site) {
                Some(inner) => self.follow(inner, alike(inner), weight),
                None => Ok(()),
            },
            "ShaderNodeAddShader" => {
                self.follow(site, node.input("Shader"), weight)?;
                self.follow(site, node.input("Shader_001"), weight)
            }
            "ShaderNodeMixShader" => {
                let share = self.amount(site, "Fac")?.x.min(1.0);
                self.follow(site, node.input("Shader"), weight * (1.0 - share))?;
                self.follow(site, node.input("Shader_001"), weight * share)
            }
            _ => {
                let added = self.shader(site)?;
                self.medium.absorption += weight * added.absorption;
                self.medium.scattering += weight * added.scattering;
                self.medium.emission += weight * added.emission;
                self.medium.anisotropy += weight * added.anisotropy;
                Ok(())
            }
        }
    }

    fn shader(&mut self, site: Site<'a>) -> Result<Medium, Uneven<'a>> {
        let node = &site.node.name;
        let rest = |colour: Vec3| (1.0 - colour).max(Vec3::ZERO);
        let mut medium = Medium::default();
        match site.node.kind.trim_start_matches("ShaderNode") {
            "Emission" | "Background" => {
                medium.emission = self.amount(site, "Color")? * self.amount(site, "Strength")?;
            }
            "VolumeScatter" => {
                medium.scattering = self.amount(site, "Color")? * self.amount(site, "Density")?;
            }
            "VolumeAbsorption" => {
                medium.absorption =
                    rest(self.input(site, "Color")?) * self.amount(site, "Density")?;
            }
            "VolumeCoefficients" => {
                medium.absorption = self.amount(site, "Absorption Coefficients")?;
                medium.scattering = self.amount(site, "Scatter Coefficients")?;
                medium.emission = self.amount(site, "Emission Coefficients")?;
            }
            "VolumePrincipled" => {
                if self.amount(site, "Blackbody Intensity")?.x > 0.0 {
                    let setting = "Blackbody Intensity";
                    return Err(Uneven { node, setting, found: "over 0", wanted: "0" });
                }
                let colour = self.amount(site, "Color")?;
                let density = self.amount(site, "Density")?;
                let passed = self.amount(site, "Absorption Color")?.map(f32::sqrt);
                medium.scattering = colour * density;
                medium.absorption = rest(colour) * rest(passed) * density;
                medium.emission = self.amount(site, "Emission Color")?
                    * self.amount(site, "Emission Strength")?;
            }
            "BsdfPrincipled" | "EeveeSpecular" => {
                let wanted = "a volume shader";
                return Err(Uneven { node, setting: "shader", found: "a surface's", wanted });
            }
            // The other shaders are for surfaces, and emit nothing.
            _ => return Ok(medium),
        }
        const PHASE: &str = "HENYEY_GREENSTEIN";
        let mut settings = Reader::new(self.reducer.judge.facts, "node", site.node.settings);
        if !["", PHASE].contains(&settings.text("phase")) {
            let wanted = "Henyey-Greenstein";
            return Err(Uneven { node, setting: "Phase", found: "another function", wanted });
        }
        for fault in settings.leftovers(self.reducer.judge, &super::NODE_NOT_DRAWN) {
            self.reducer.report(site, fault.instead("drew it as if that had not been changed"));
        }
        medium.anisotropy = self.input(site, "Anisotropy")?.x;
        Ok(medium)
    }

    /// The named input, or zero where the node has none in use.
    fn input(&mut self, site: Site<'a>, name: &str) -> Result<Vec3, Uneven<'a>> {
        let Some(socket) = site.node.input(name) else { return Ok(Vec3::ZERO) };
        self.constant(site, socket, &socket.name)
    }

    /// As [`Self::input`], and never negative.
    fn amount(&mut self, site: Site<'a>, name: &str) -> Result<Vec3, Uneven<'a>> {
        Ok(self.input(site, name)?.max(Vec3::ZERO))
    }

    fn constant(
        &mut self,
        site: Site<'a>,
        socket: &Socket,
        setting: &'a str,
    ) -> Result<Vec3, Uneven<'a>> {
        let Some(value) = self.reducer.input(site, socket).and_then(Signal::value) else {
            return Ok(Vec3::ZERO);
        };
        let node = &site.node.name;
        let uneven = Uneven { node, setting, found: "uneven", wanted: "a constant" };
        self.reducer.program.known(value).map(|known| known.truncate()).ok_or(uneven)
    }
}
