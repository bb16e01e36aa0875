//! A thread that lasts as long as its owner.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

/// Dropping it hangs up on the thread, and waits for that to end.
pub struct Background<T = ()>(Option<(Sender<T>, JoinHandle<()>)>);

impl<T: Send + 'static> Background<T> {
    /// `work` must return soon after its receiver is disconnected.
    pub fn spawn(work: impl FnOnce(Receiver<T>) + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        Self(Some((sender, std::thread::spawn(move || work(receiver)))))
    }

    #[cfg(feature = "app")]
    pub fn send(&self, message: T) {
        if let Some((sender, _)) = &self.0 {
            sender.send(message).ok();
        }
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}
