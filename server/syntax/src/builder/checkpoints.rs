//! Stopping work deep inside a parser or a rule, which would otherwise each have to pass a failure up.
//!
//! A checkpoint unwinds to [`until`], as cancellation does in salsa. It is no panic, so no hook prints it.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static STOP: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

struct Stopped;

/// None if the work met a checkpoint after `stop` was set. It must not run a thread pool's other jobs meanwhile.
pub fn until<T>(stop: &Arc<AtomicBool>, work: impl FnOnce() -> T) -> Option<T> {
    let outer = STOP.replace(Some(stop.clone()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    STOP.set(outer);
    match outcome {
        Ok(result) => Some(result),
        Err(payload) if payload.is::<Stopped>() => None,
        Err(payload) => panic::resume_unwind(payload),
    }
}

/// Call it only where nothing that is shared is half changed.
pub fn checkpoint() {
    if STOP.with_borrow(|stop| stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed))) {
        panic::resume_unwind(Box::new(Stopped));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::items::read_item;
    use crate::language::Language;

    #[test]
    fn reading_stops_inside_one_function() {
        let functions = [
            (Language::Llvm, "define void @f() {\n", "  fence acquire\n"),
            (Language::Mlir, "func.func @f() {\n", "  a.b\n"),
        ];
        for (language, header, line) in functions {
            let read = || read_item(&format!("{header}{}}}\n", line.repeat(5000)).into(), language).ops.len();
            assert_eq!([false, true].map(|stop| until(&Arc::new(stop.into()), read)), [Some(5001), None]);
            assert_eq!(read(), 5001);
        }
    }
}
