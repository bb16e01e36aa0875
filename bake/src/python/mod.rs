//! The Python module `hulken_bake`, through which the add-on bakes the open scene in process.
//!
//! `bake/hulken_bake.pyi` documents it. Facts and results cross as JSON, and bulk data as buffers.

mod session;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::SystemTime;

use glam::{Affine3A, Mat4, Quat, Vec3};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use schemas::Bounds;
use schemas::navigation::{Drawing, Navigation, Stroke};
use schemas::player::{FASTEST_LAUNCH, MASS};
use schemas::sections::{MatchRules, Mode};
use serde_json::json;

use crate::blender::{Choice, Launcher};
use crate::facts::{Buffer, Facts};
use crate::finding::Finding;
use crate::game_file::{self, GameFile};
use crate::job::{Job, LightPass, Options, Outcome};
use crate::progress::{Cancelled, Progress};
use crate::rules::logic::turn::{Placed, Turn};
use crate::{playtest, rules};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

pyo3::create_exception!(hulken_bake, BakeError, PyException, "The bake could not run.");
pyo3::create_exception!(hulken_bake, CancelledError, BakeError, "The bake was cancelled.");

/// A Python buffer, read where it lies.
struct Borrowed(PyUntypedBuffer);

impl AsRef<[u8]> for Borrowed {
    #[expect(unsafe_code, reason = "borrowing a Python buffer")]
    fn as_ref(&self) -> &[u8] {
        match self.0.len_bytes() {
            0 => &[],
            // SAFETY: the buffer is contiguous, and holding it keeps its memory alive and its size
            // fixed. The extractor hands over arrays that it made for this and never writes again.
            length => unsafe { std::slice::from_raw_parts(self.0.buf_ptr().cast(), length) },
        }
    }
}

fn borrow(object: &Bound<'_, PyAny>) -> PyResult<Buffer> {
    let buffer = PyUntypedBuffer::get(object)?;
    if !buffer.is_c_contiguous() {
        return Err(PyValueError::new_err("a buffer is not contiguous"));
    }
    Ok(Box::new(Borrowed(buffer)))
}

fn facts_of(python: Python<'_>, json: &str, buffers: &[Bound<'_, PyAny>]) -> PyResult<Facts> {
    let buffers = buffers.iter().map(borrow).collect::<PyResult<_>>()?;
    guarded(python, || Ok(Facts::from_json(json.as_bytes(), buffers)?))
}

fn launcher(program: Option<PathBuf>) -> Launcher {
    Launcher::new(Choice { program, ..Choice::default() })
}

/// The findings of the project's `model` follow the scene's.
fn to_json(mut outcome: Outcome, model: &[Finding]) -> anyhow::Result<String> {
    outcome.findings.extend_from_slice(model);
    Ok(serde_json::to_string(&outcome)?)
}

/// Runs `work` without the GIL, and turns its error or its panic into an exception.
fn guarded<T: Send>(
    python: Python<'_>,
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    match python.detach(|| catch_unwind(AssertUnwindSafe(work))) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) if error.is::<Cancelled>() => {
            Err(CancelledError::new_err(error.to_string()))
        }
        Ok(Err(error)) => Err(BakeError::new_err(format!("{error:#}"))),
        Err(panic) => {
            let text = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Err(BakeError::new_err(format!("hulken has a bug: {}", text.unwrap_or("it panicked"))))
        }
    }
}

#[pyclass(frozen, module = "hulken_bake")]
struct Bake {
    job: Job,
    blender: Option<PathBuf>,
    progress: Progress,
    /// The scene is read after this.
    made: SystemTime,
}

#[pymethods]
impl Bake {
    #[new]
    #[pyo3(signature = (source, *, out = None, draft = false, check = false, force = false, blender = None))]
    fn new(
        python: Python<'_>,
        source: PathBuf,
        out: Option<PathBuf>,
        draft: bool,
        check: bool,
        force: bool,
        blender: Option<PathBuf>,
    ) -> PyResult<Self> {
        let job =
            guarded(python, || Job::new(&source, out.as_deref(), Options { draft, check, force }))?;
        Ok(Self { job, blender, progress: Progress::default(), made: SystemTime::now() })
    }

    #[getter]
    fn name(&self) -> &str {
        &self.job.name
    }

    #[getter]
    fn out(&self) -> PathBuf {
        self.job.out.path().to_owned()
    }

    #[getter]
    fn project(&self) -> PathBuf {
        self.job.project.root.clone()
    }

    fn wishes(&self) -> String {
        rules::wishes(self.job.is_model()).to_string()
    }

    fn run(
        &self,
        python: Python<'_>,
        facts: &str,
        buffers: Vec<Bound<'_, PyAny>>,
    ) -> PyResult<String> {
        let facts = facts_of(python, facts, &buffers)?;
        // The buffers are given back here, where the GIL is held.
        guarded(python, || {
            let launcher = &mut launcher(self.blender.clone());
            let model = self.bake_model(launcher)?;
            to_json(self.job.bake_facts_with(&facts, launcher, &self.progress)?, &model)
        })
    }

    #[pyo3(name = "_trace_light", signature = (*, rough))]
    fn trace_light(&self, python: Python<'_>, rough: bool) -> PyResult<String> {
        let pass = if rough { LightPass::Rough } else { LightPass::Final };
        guarded(python, || Ok(serde_json::to_string(&self.job.trace_light(pass, &self.progress)?)?))
    }

    #[pyo3(name = "_finish_uploads")]
    fn finish_uploads(&self, python: Python<'_>) -> PyResult<Vec<String>> {
        guarded(python, || Ok(self.job.finish_uploads()))
    }

    #[pyo3(name = "_find_routes")]
    fn find_routes(&self, python: Python<'_>) -> PyResult<String> {
        guarded(python, || {
            let (findings, navigation) = self.job.routes(&self.progress)?;
            Ok(json!({"findings": findings, "navigation": navigation}).to_string())
        })
    }

    #[pyo3(name = "_playtest", signature = (*, bots, seconds, seed))]
    fn playtest(&self, python: Python<'_>, bots: u8, seconds: u32, seed: u64) -> PyResult<String> {
        let Job { name, out, .. } = &self.job;
        let options = playtest::Options {
            bots: bots.clamp(1, 64),
            seconds: seconds.min(36_000),
            seed,
            skill: Default::default(),
        };
        guarded(python, || {
            let folder = playtest::folder_for(out, name, None);
            let played = playtest::run(out, name, options, &folder, &self.progress)?;
            let pictures = Vec::from_iter(played.floors.iter().map(|floor| &floor.picture));
            Ok(json!({"summary": played.summary(), "remarks": played.remarks(), "pictures": pictures}).to_string())
        })
    }

    #[getter(_playtest_folder)]
    fn playtest_folder(&self) -> PathBuf {
        playtest::folder_for(&self.job.out, &self.job.name, None)
    }

    #[pyo3(name = "_navigation_drawing")]
    fn navigation_drawing(&self, python: Python<'_>) -> PyResult<Option<[Vec<u8>; 2]>> {
        guarded(python, || {
            let Some(product) = self.job.out.product::<Navigation>(&self.job.name)? else {
                return Ok(None);
            };
            let drawing = Drawing::of(product.archive.ground().view(), &product.archive.ways());
            let triangles = drawing.quads.iter().flat_map(|(corners, colour)| {
                [0, 1, 2, 0, 2, 3].map(|at| [corners[at].into(), *colour])
            });
            let lines = drawing.strokes.iter().flat_map(|Stroke { points, colour }| {
                points.windows(2).flatten().map(|point| [(*point).into(), *colour])
            });
            let rows: [Vec<[[f32; 3]; 2]>; 2] = [triangles.collect(), lines.collect()];
            Ok(Some(rows.map(|rows| bytemuck::cast_slice(&rows).to_vec())))
        })
    }

    fn progress(&self) -> (&'static str, f32) {
        self.progress.now()
    }

    fn cancel(&self) {
        self.progress.cancel();
    }
}

impl Bake {
    /// A scene is played with its project's model, which is another file.
    fn bake_model(&self, launcher: &mut Launcher) -> anyhow::Result<Vec<Finding>> {
        let Job { project, out, options, .. } = &self.job;
        let model = project.dummy.as_ref().filter(|_| !self.job.is_model() && !options.check);
        let (Some(model), Some(_)) = (model, &self.blender) else { return Ok(Vec::new()) };
        let job = Job::new(model, Some(out.path()), *options)?;
        Ok(job.bake_file(launcher, &self.progress)?.findings)
    }
}

#[pyfunction]
fn explain(code: &str) -> Option<(&'static str, &'static str)> {
    rules::find(code).map(|rule| (rule.title, rule.page))
}

#[pyfunction(name = "_properties")]
fn properties() -> String {
    serde_json::to_string(rules::properties::PROPERTIES).expect("the table is plain data")
}

/// An object's matrix by rows, and the signs of its scale.
type PlacedObject = ([[f32; 4]; 4], [f32; 3]);

#[pyfunction(name = "_mover_turn")]
fn mover_turn(mover: PlacedObject, actuator: PlacedObject) -> [f32; 4] {
    let [from, to] = [mover, actuator].map(|(rows, signs)| Placed {
        transform: Affine3A::from_mat4(Mat4::from_cols_array_2d(&rows).transpose()),
        signs: signs.into(),
    });
    let [rest, end] = Turn::between(from, to).rotations;
    let Quat { x, y, z, w } = end * rest.inverse();
    [w, x, y, z]
}

/// For how long a jump pad's arc is given, in seconds.
const ARC_SECONDS: f32 = 7.0;

#[pyfunction(name = "_pad_arc")]
fn pad_arc(impulse: [f32; 3], gravity: f32) -> Vec<[f32; 3]> {
    let velocity = (Vec3::from(impulse) / MASS).clamp_length_max(FASTEST_LAUNCH);
    let gravity = Vec3::NEG_Z * gravity;
    let times = (0..=(ARC_SECONDS * 20.0) as u32).map(|step| step as f32 / 20.0);
    times.map(|time| (velocity * time + gravity * time * time / 2.0).into()).collect()
}

#[pyfunction(name = "_touch_box")]
fn touch_box(points: Vec<[f32; 3]>, has_model: bool) -> [[f32; 3]; 2] {
    let bounds = Bounds::of(points.into_iter().map(Vec3::from));
    let Bounds { min, max } = rules::game::entities::touch_box(bounds, has_model);
    [min, max]
}

#[pyfunction(name = "_game")]
fn game(root: PathBuf) -> String {
    let file = GameFile::read(&root);
    let weapons = file.weapons.iter().map(|entry| (&entry.weapon.name, entry.weapon.rounds));
    let limits = Mode::ALL.map(|mode| (mode.word(), MatchRules::usual(mode).score_limit));
    let game = json!({
        "gravity": file.tuning.movement.gravity,
        "weapons": Vec::from_iter(weapons),
        "components": file.components,
        "score_limits": BTreeMap::from(limits),
        "example": game_file::EXAMPLE,
    });
    game.to_string()
}

#[pymodule]
fn hulken_bake(module: &Bound<'_, PyModule>) -> PyResult<()> {
    use schemas::player::{EYE_HEIGHT, HEIGHT, RADIUS};
    module.add_class::<Bake>()?;
    module.add_class::<session::Session>()?;
    module.add_function(wrap_pyfunction!(mover_turn, module)?)?;
    module.add_function(wrap_pyfunction!(pad_arc, module)?)?;
    module.add_function(wrap_pyfunction!(touch_box, module)?)?;
    module.add_function(wrap_pyfunction!(game, module)?)?;
    module.add_function(wrap_pyfunction!(explain, module)?)?;
    module.add_function(wrap_pyfunction!(properties, module)?)?;
    module.add("BakeError", module.py().get_type::<BakeError>())?;
    module.add("CancelledError", module.py().get_type::<CancelledError>())?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    let sizes = [
        ("PLAYER_HEIGHT", HEIGHT),
        ("PLAYER_RADIUS", RADIUS),
        ("PLAYER_EYE_HEIGHT", EYE_HEIGHT),
        ("DUMMY_HEIGHT", schemas::dummy::HEIGHT),
    ];
    sizes.into_iter().try_for_each(|(name, metres)| module.add(name, metres))
}
