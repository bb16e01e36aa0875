//! The frozen project `1-full` holds all that version 1 can store, so the tests that draw and play
//! it leave nothing out.

use schemas::lighting::Lighting;
use schemas::logic::{Action, Pose, Role, Sense};
use schemas::material::{Coverage, Extension, MAX_EXTRAS, Material, Operator, Step};
use schemas::model::Model;
use schemas::render::{Chunk, Encoding, FIXED, Instance, LEVELS, Render};
use schemas::world::{Setup, Shape, World};
use schemas::{Archive, Folder, dummy};

/// Asserts that each pattern matches one of the values. It compiles only if the patterns leave no
/// value out, so a list cannot fall behind its type.
macro_rules! assert_has_each {
    ($values:expr; $($pattern:pat),+ $(,)?) => {{
        let found: Vec<_> =
            $values.map(|value| match value { $($pattern => stringify!($pattern)),+ }).collect();
        for wanted in [$(stringify!($pattern)),+] {
            assert!(found.contains(&wanted), "none of {} is {wanted}", stringify!($values));
        }
    }};
}

fn folder() -> Folder {
    Folder::new("../tests/frozen/1-full/baked")
}

fn renders() -> Vec<Archive<Render>> {
    let scenes = folder().manifest().unwrap().scenes;
    scenes.values().map(|scene| folder().open(&scene.render).unwrap()).collect()
}

fn worlds() -> Vec<Archive<World>> {
    let scenes = folder().manifest().unwrap().scenes;
    scenes.values().map(|scene| folder().open(&scene.world).unwrap()).collect()
}

fn setups() -> Vec<Setup> {
    worlds().iter().map(|world| world.setup()).collect()
}

fn materials() -> Vec<Material> {
    renders().iter().flat_map(|render| render.art.materials()).collect()
}

fn instances(render: &Archive<Render>) -> Vec<Instance> {
    render.art.prefabs.iter().flat_map(|prefab| prefab.instances.iter().copied()).collect()
}

#[test]
fn it_has_every_light_sky_and_view_transform() {
    let scenes: Vec<Lighting> = renders().iter().map(|render| render.lighting()).collect();
    assert_has_each!(scenes.iter().map(|scene| &scene.sky); Some(_), None);
    assert_has_each!(scenes.iter().map(|scene| scene.fog.density > 0.0); true, false);
    assert_has_each!(scenes.iter().map(|scene| scene.underwater.is_empty()); true, false);
    assert_has_each!(scenes.iter().map(|scene| scene.view_table.is_empty()); true, false);

    let suns = scenes.iter().flat_map(|scene| &scene.suns);
    assert_has_each!(suns.map(|sun| sun.glow.shadows); true, false);
    let lamps = || scenes.iter().flat_map(|scene| &scene.lamps);
    let is_spot = |cone: [f32; 2]| cone[0] >= -1.0;
    assert_has_each!(
        lamps().map(|lamp| (is_spot(lamp.cone), lamp.soft));
        (true, true), (true, false), (false, true), (false, false),
    );
    assert_has_each!(
        lamps().map(|lamp| (is_spot(lamp.cone), lamp.glow.shadows));
        (true, true), (true, false), (false, true), (false, false),
    );
    assert_has_each!(lamps().map(|lamp| lamp.radius > 0.0); true, false);
    assert_has_each!(lamps().map(|lamp| lamp.glow.diffuse == lamp.glow.specular); true, false);
}

#[test]
fn it_has_every_texture_and_sampler() {
    let renders = renders();
    let textures = renders.iter().flat_map(|render| render.art.textures.iter());
    assert_has_each!(
        textures.map(|texture| (texture.layout().encoding, texture.layout().srgb));
        (Encoding::Rgba8, true), (Encoding::Rgba8, false),
        (Encoding::Bc7, true), (Encoding::Bc7, false),
    );
    let samplers = || materials().into_iter().flat_map(|material| material.samplers);
    assert_has_each!(samplers().map(|sampler| sampler.closest); true, false);
    assert_has_each!(
        samplers().map(|sampler| sampler.extension);
        Extension::Repeat, Extension::Extend, Extension::Clip, Extension::Mirror,
    );
}

#[test]
fn it_has_every_step_and_operator() {
    use Operator::{Add, Divide, Dot, Less, Maximum, Minimum, Multiply, Power, Subtract};
    assert_has_each!(
        materials().into_iter().flat_map(|material| material.steps);
        Step::Constant(_), Step::Uv, Step::Extra(_), Step::Position, Step::Normal,
        Step::Sample(..), Step::Mix(..), Step::Channel(..), Step::Combine(..), Step::NormalMap(..),
        Step::Arithmetic(Add, ..), Step::Arithmetic(Subtract, ..), Step::Arithmetic(Multiply, ..),
        Step::Arithmetic(Divide, ..), Step::Arithmetic(Power, ..), Step::Arithmetic(Minimum, ..),
        Step::Arithmetic(Maximum, ..), Step::Arithmetic(Less, ..), Step::Arithmetic(Dot, ..),
    );
}

#[test]
fn it_has_every_coverage_and_flag_of_a_material() {
    let materials = materials();
    assert_has_each!(
        materials.iter().map(|material| material.coverage);
        Coverage::Opaque, Coverage::CutOut, Coverage::Blended, Coverage::Water,
    );
    assert_has_each!(materials.iter().map(|material| material.backface_culling); true, false);
    assert_has_each!(materials.iter().map(|material| material.shadow_culling); true, false);
    assert_has_each!(materials.iter().map(|material| material.transparent_shadow); true, false);
    assert!(materials.iter().any(|material| usize::from(material.extras) == MAX_EXTRAS));
}

#[test]
fn it_has_chunks_and_every_level_of_detail() {
    let renders = renders();
    let meshes = || renders.iter().flat_map(|render| render.art.meshes.iter());
    let levels = |chunk: &Chunk| chunk.levels.chunk_by(|a, b| a.count == b.count).count();
    assert!(meshes().flat_map(|mesh| mesh.chunks.iter()).any(|chunk| levels(chunk) == LEVELS));
    assert!(meshes().any(|mesh| mesh.chunks.iter().filter(|chunk| levels(chunk) > 2).count() > 1));
}

#[test]
fn it_has_mirrored_sheared_and_shadowless_instances() {
    let renders = renders();
    let axes = || renders.iter().flat_map(instances).map(|instance| instance.affine().matrix3);

    assert_has_each!(axes().map(|axes| axes.determinant() < 0.0); true, false);
    assert_has_each!(axes().map(|axes| axes.y_axis.dot(axes.z_axis) > 0.1); true, false);
    let prefabs = renders.iter().flat_map(|render| render.art.prefabs.iter());
    assert_has_each!(prefabs.map(|prefab| prefab.casts_shadows); true, false);
}

#[test]
fn each_body_mover_pickup_and_part_of_the_dummy_carries_something() {
    for (render, setup) in renders().iter().zip(setups()) {
        let count = setup.bodies.len() + setup.logic.movers.len() + setup.logic.pickups.len();
        for carrier in (0..count as u32).chain([FIXED]) {
            assert!(instances(render).iter().any(|instance| instance.carrier == carrier));
        }
    }
    let name = folder().manifest().unwrap().dummy.unwrap();
    let model: Archive<Model> = folder().open(&name).unwrap();
    let instances = || model.art.prefabs.iter().flat_map(|prefab| prefab.instances.iter());
    for part in 0..dummy::PARTS.len() as u32 {
        assert!(instances().any(|instance| instance.carrier == part));
    }
}

#[test]
fn it_has_every_shape_and_all_that_stands_in_a_world() {
    let setups = setups();
    assert_has_each!(
        setups.iter().flat_map(|setup| &setup.bodies).map(|body| &body.shape);
        Shape::Box { .. }, Shape::Sphere { .. }, Shape::Capsule { .. }, Shape::Cylinder { .. },
        Shape::ConvexHull { .. },
    );
    assert_has_each!(setups.iter().map(|setup| setup.draft); true, false);
    assert_has_each!(setups.iter().map(|setup| setup.water.is_empty()); true, false);
    assert_has_each!(setups.iter().map(|setup| setup.dummies.is_empty()); true, false);
    assert_has_each!(setups.iter().map(|setup| setup.logic.pickups.is_empty()); true, false);
    assert_has_each!(worlds().iter().map(|world| world.collision.moving.is_empty()); true, false);
}

#[test]
fn it_has_every_role_and_sense() {
    let roles = || setups().into_iter().flat_map(|setup| setup.logic.nodes).map(|node| node.role);
    assert_has_each!(
        roles();
        Role::Sense { sense: Sense::Entered, .. }, Role::Sense { sense: Sense::Left, .. },
        Role::Sense { sense: Sense::Occupied, .. }, Role::Sense { sense: Sense::Used, .. },
        Role::Sense { sense: Sense::Shot, .. }, Role::Sense { sense: Sense::Touched, .. },
        Role::Timer { .. }, Role::And, Role::Or, Role::Not, Role::Once, Role::Delay { .. },
        Role::Count { .. }, Role::Move { .. }, Role::Hurt { .. }, Role::Heal { .. },
        Role::Teleport { .. }, Role::Push { .. }, Role::Message { .. },
    );
    assert!(roles().any(|role| matches!(role, Role::Sense { mover: Some(_), .. })));
}

#[test]
fn it_has_every_pose_and_action() {
    let characters = || setups().into_iter().flat_map(|setup| setup.logic.characters);
    assert_has_each!(characters().map(|character| character.falls_to); Some(_), None);
    assert_has_each!(characters().map(|character| character.lines.is_empty()); true, false);
    let rows = || characters().flat_map(|character| character.states);
    assert_has_each!(rows().map(|row| row.other); Some(_), None);
    assert_has_each!(
        rows().map(|row| row.pose);
        Pose::Stand, Pose::Walk, Pose::Run, Pose::Crouch, Pose::Limp,
    );
    assert_has_each!(
        rows().map(|row| row.action);
        Action::None, Action::Patrol, Action::Face, Action::Chase, Action::Shoot, Action::Listen,
        Action::Answer, Action::Fall, Action::Return,
    );
}
