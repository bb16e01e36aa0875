//! The slow, pure functions whose results are cached: each builds one texture, mesh, collision
//! mesh, set of convex pieces or sound from its arguments alone. None of them imports another.

pub mod collision;
pub mod mesh;
pub mod pieces;
pub mod sound;
pub mod texture;

// Each fingerprint changes with its encoder's code and all that it imports. See `build.rs`.
pub const COLLISION: &str = env!("COLLISION_FINGERPRINT");
pub const MESH: &str = env!("MESH_FINGERPRINT");
pub const PIECES: &str = env!("PIECES_FINGERPRINT");
pub const SOUND: &str = env!("SOUND_FINGERPRINT");
pub const TEXTURE: &str = env!("TEXTURE_FINGERPRINT");

#[cfg(test)]
mod tests {
    #[test]
    fn a_fingerprint_covers_what_its_encoder_imports_and_no_rule_or_other_encoder() {
        let texture = ["src/encoders/texture/mips.rs", "src/texture_source.rs"];
        let mesh = ["src/encoders/mesh/simplify.rs", "src/facts/geometry.rs"];
        let collision = ["src/encoders/collision.rs", "../schemas/src/assemble.rs"];
        for (sources, own) in [
            (env!("TEXTURE_SOURCES"), texture),
            (env!("MESH_SOURCES"), mesh),
            (env!("COLLISION_SOURCES"), collision),
        ] {
            let covers = |file: &str| sources.split(' ').any(|each| each == file);
            assert!(own.into_iter().chain(["../Cargo.lock"]).all(covers), "{sources}");
            let others = [texture[0], mesh[0], collision[0], "src/rules/mod.rs", "src/cli/mod.rs"];
            let covered: Vec<_> = others.into_iter().filter(|file| covers(file)).collect();
            assert_eq!(covered, [own[0]]);
        }
    }
}
