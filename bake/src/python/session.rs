//! `_Session`: the add-on's way of baking, which keeps a scene from one bake to the next.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;

use super::{Bake, facts_of, guarded, launcher, to_json};
use crate::job::{self, Outcome};

#[pyclass(frozen, name = "_Session", module = "hulken_bake")]
pub struct Session(Mutex<job::session::Session>);

impl Session {
    /// Waits its turn without the GIL.
    fn with<T: Send>(
        &self,
        python: Python<'_>,
        work: impl FnOnce(&mut job::session::Session) -> anyhow::Result<T> + Send,
    ) -> PyResult<T> {
        guarded(python, || work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    /// Bakes the project's model first, and returns the outcome of both as JSON.
    fn with_model(
        &self,
        python: Python<'_>,
        bake: &Bake,
        work: impl FnOnce(&mut job::session::Session) -> anyhow::Result<Outcome> + Send,
    ) -> PyResult<String> {
        self.with(python, |session| {
            let done = bake
                .bake_model(session.launcher())
                .and_then(|model| to_json(work(session)?, &model));
            session.rest();
            done
        })
    }
}

#[pymethods]
impl Session {
    #[new]
    fn new(blender: PathBuf) -> Self {
        Self(Mutex::new(job::session::Session::new(launcher(Some(blender)))))
    }

    fn bake(
        &self,
        python: Python<'_>,
        bake: &Bake,
        facts: &str,
        buffers: Vec<Bound<'_, PyAny>>,
    ) -> PyResult<String> {
        let facts = facts_of(python, facts, &buffers)?;
        self.with_model(python, bake, |it| it.bake(&bake.job, facts, bake.made, &bake.progress))
    }

    fn bake_copy(
        &self,
        python: Python<'_>,
        bake: &Bake,
        copy: PathBuf,
        is_saved: bool,
    ) -> PyResult<String> {
        self.with_model(python, bake, |it| it.bake_copy(&bake.job, &copy, is_saved, &bake.progress))
    }

    /// Returns why the scene must be read again, if it must.
    fn edit(&self, python: Python<'_>, edit: &str) -> PyResult<Option<&'static str>> {
        self.with(python, |it| Ok(it.edit(serde_json::from_str(edit)?).err().map(|doubt| doubt.0)))
    }

    fn bake_edits(&self, python: Python<'_>, bake: &Bake) -> PyResult<String> {
        self.with_model(python, bake, |it| it.bake_edits(&bake.job, &bake.progress))
    }

    fn settle(&self, python: Python<'_>, bake: &Bake) -> PyResult<Option<String>> {
        self.with(python, |it| {
            let model = bake.bake_model(it.launcher())?;
            it.settle(&bake.job, &bake.progress)?
                .map(|outcome| to_json(outcome, &model))
                .transpose()
        })
    }

    fn forget(&self, python: Python<'_>) -> PyResult<()> {
        self.with(python, |it| {
            it.forget();
            Ok(())
        })
    }

    fn is_stale(&self, python: Python<'_>) -> PyResult<bool> {
        self.with(python, |it| Ok(it.is_stale()))
    }

    fn go_live(&self, python: Python<'_>, bake: &Bake) -> PyResult<()> {
        self.with(python, |it| it.go_live(&bake.job))
    }

    fn end_live(&self, python: Python<'_>) -> PyResult<()> {
        self.with(python, |it| {
            it.end_live();
            Ok(())
        })
    }
}
