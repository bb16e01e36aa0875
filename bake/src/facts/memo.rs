//! What is worked out from bulk data once for a set of facts, however often they are edited and judged.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use schemas::Hash;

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

/// Results of any type, each by a hash of its question.
pub type Answers = Memo<Hash, Arc<dyn Any + Send + Sync>>;

impl Answers {
    pub fn get_as<T: Any + Clone + Send + Sync>(
        &self,
        question: Hash,
        work: impl FnOnce() -> T,
    ) -> T {
        let answer = self.get(question, || Arc::new(work()));
        answer.downcast_ref::<T>().expect("a question has one type of answer").clone()
    }
}
