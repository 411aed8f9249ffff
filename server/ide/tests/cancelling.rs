//! Work that nobody waits for stops, and work that several wait for is done once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, LazyLock};
use std::thread;

use cyclens_db::{Cancelled, Checks, Control, Document};
use cyclens_syntax::Language;

fn document(checks: &'static Checks) -> Document {
    let text = format!("define void @f() {{\n{}  ret void\n}}\n", "  fence acquire\n".repeat(5000));
    Document::new(&text, Some(Language::Llvm), Arc::default(), checks)
}

#[test]
fn a_cancelled_reading_stops_and_leaves_the_revision_to_the_next_asker() {
    static CONTROL: LazyLock<Control> = LazyLock::new(Control::default);
    static CHECKS: Checks = Checks {
        item: |code, findings| {
            CONTROL.cancel();
            (cyclens_rules::CHECKS.item)(code, findings);
            FINISHED.fetch_add(1, Ordering::SeqCst);
        },
        ..cyclens_rules::CHECKS
    };
    static FINISHED: AtomicUsize = AtomicUsize::new(0);
    let document = document(&CHECKS);
    assert_eq!((document.revision().snapshot(&CONTROL).err(), FINISHED.load(Ordering::SeqCst)), (Some(Cancelled), 0));
    assert_eq!(document.revision().snapshot(&Control::default()).unwrap().items().count(), 1);
}

#[test]
fn the_revisions_of_a_document_are_read_one_at_a_time() {
    static READING: AtomicUsize = AtomicUsize::new(0);
    static CHECKS: Checks = Checks {
        item: |_, _| {
            assert_eq!(READING.fetch_add(1, Ordering::SeqCst), 0);
            thread::sleep(std::time::Duration::from_millis(20));
            READING.fetch_sub(1, Ordering::SeqCst);
        },
        ..cyclens_rules::CHECKS
    };
    let mut document = document(&CHECKS);
    thread::scope(|scope| {
        for _ in 0..4 {
            document.edit(0..0, " ");
            let revision = document.revision().clone();
            scope.spawn(move || revision.snapshot(&Control::default()).unwrap());
        }
    });
}

#[test]
fn askers_at_one_time_share_one_reading_of_an_item() {
    let snapshot = document(&cyclens_rules::CHECKS).revision().snapshot(&Control::default()).unwrap();
    let start = Barrier::new(2);
    let ask = || {
        start.wait();
        snapshot.item(0).code_in_passing()
    };
    let [first, second] = thread::scope(|scope| [scope.spawn(ask), scope.spawn(ask)].map(|it| it.join().unwrap()));
    assert!(Arc::ptr_eq(&first, &second));
}
