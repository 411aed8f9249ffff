use std::sync::Arc;

use cyclens_db::Control;
use cyclens_rules::CHECKS;

use super::*;

/// The line and the text of each message's place, and its first line.
fn places(text: &str, stderr: &str) -> Vec<String> {
    let language = Language::from_text(text);
    let snapshot = Snapshot::read(text.to_owned(), language, Arc::default(), &CHECKS, &Control::default()).unwrap();
    let show = |Message { diagnostic, .. }| {
        let line = text[..diagnostic.range.start].split('\n').count();
        format!("{line} «{}» {}", &text[diagnostic.range], diagnostic.message.lines().next().unwrap_or_default())
    };
    read(stderr, &snapshot, |_| String::new()).into_iter().map(show).collect()
}

#[test]
fn every_form_of_a_place_is_found() {
    let text = "// a\na.b loc(\"x.c\":3:4)\n// ----- more\nc.d loc(#loc1)\n#loc1 = loc(\"x.c\":3:41)\n";
    let stderr = "\
/bin/tool: <stdin>:2:1: error: plain: warning: too
within split at <stdin>:3 offset :2:1: warning: in a chunk
within split at <stdin>:3 offset :1:2: error: after a separator
error: <stdin>:4:5: kind first
loc(\"-\":2:5): remark: as a location
x.c:3:4: error: in the source
x.c:3:41: error: through an alias
<unknown>:0: error: nowhere
<stdin>:99:1: error: past the end
// CHECK: <stdin>:1:1: error: an echo
   ^~~
tool: error: no message
";
    let expected = [
        "2 «a.b» plain: warning: too",
        "4 «c.d» in a chunk",
        "3 «more» after a separator",
        "4 «loc» kind first",
        "2 «loc» as a location",
        "2 «\"x.c\":3:4» in the source",
        "4 «#loc1» through an alias",
        "1 «» nowhere",
        "1 «» past the end",
    ];
    assert_eq!(places(text, stderr), expected);
}

#[test]
fn without_tags_a_quote_is_placed_only_if_it_stands_once() {
    let text = "define void @f(i8 %a) {\n  %x=add i8 %a,1\n  call void @g()\n  call void @g()\n  ret void\n}\n";
    let stderr = "tool: broken\nOnce\ni8 1\n  %x = add i8 %a, 1\nTwice\n  call void @g()\n'Global'\nptr @f\n";
    assert_eq!(places(text, stderr), ["2 «%x=add i8 %a,1» Once", "1 «» Twice", "1 «@f» 'Global'"]);
}

#[test]
fn a_usage_or_a_backtrace_is_no_complaint() {
    for stderr in ["USAGE: tool\n  --flag  does it\n", "Stack dump:\n0.\tRunning pass on @f\n #0 f(%x)\n"] {
        assert_eq!(places("define void @f() {\n  ret void\n}\n", stderr), [] as [String; 0]);
    }
}

#[test]
fn bad_machine_code_is_placed_in_its_function_and_block() {
    let body = "body: |\n  bb.10:\n    $a = COPY $b\n  bb.1.next:\n    $a =  COPY $b\n";
    let text = format!("---\nname: e\n{body}---\nname:   f\n{body}");
    let report = |what, rest| format!("\n*** Bad machine code: {what} ***\n- function:    f\n{rest}");
    let block = "- basic block: %bb.1 next (0x10)\n";
    let stderr = report("One", format!("{block}- instruction: 16B\t$a = COPY $b\n")) + &report("Two", block.into());
    assert_eq!(places(&text, &stderr), ["14 «$a =  COPY $b» One", "13 «bb.1.next:» Two"]);
}

#[test]
fn no_place_lies_inside_a_byte_order_mark() {
    assert_eq!(places("\u{feff}define void", "<stdin>:1:2: error: early"), ["1 «define» early"]);
}
