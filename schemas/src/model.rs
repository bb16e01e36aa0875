//! The model file, `.hbm`: what dummies and players are drawn as.

use crate::archive::Kind;
use crate::check::{self, Checked};
use crate::dummy;
use crate::motion::Carrier;
use crate::render::Art;

#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug)]
pub struct Model {
    /// Each instance is attached to a part of the [dummy's template](crate::dummy), or to
    /// the model's own rig.
    pub art: Art,
}

impl Kind for Model {
    const EXTENSION: &'static str = "hbm";

    fn check(model: &ArchivedModel) -> Checked {
        model.art.check(&[])?;
        let instances = model.art.prefabs.iter().flat_map(|prefab| prefab.instances.iter());
        let parts = instances.map(|instance| instance.carrier).filter(|carrier| {
            matches!(Carrier::from(*carrier), Carrier::Simulated(_) | Carrier::Fixed)
        });
        check::below(parts, dummy::PARTS.len(), "dummy part")
    }
}
