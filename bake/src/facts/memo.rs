//! What is worked out from bulk data once for a set of facts, however often they are edited and judged.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

/// Results by their question.
pub struct Memo<Q, T>(Mutex<HashMap<Q, T, foldhash::fast::RandomState>>);

impl<Q, T> Default for Memo<Q, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Q: Eq + std::hash::Hash, T: Clone> Memo<Q, T> {
    /// `work` must give the same for the same `question`.
    pub fn get(&self, question: Q, work: impl FnOnce() -> T) -> T {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = known().get(&question) {
            return answer.clone();
        }
        let answer = work();
        known().insert(question, answer.clone());
        answer
    }
}
