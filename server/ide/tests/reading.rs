//! Awkward but valid text gives no error, and an error costs at most its own function.

mod support;

use cyclens_ide::diagnostics;
use cyclens_syntax::{Language, MAX_NESTING, SymbolKind};
use support::{errors, functions, read, shape};

#[test]
fn llvm_layout_is_free() {
    let one_line = "define void @f(i1 %c) { br label %a a: tail call void @f(i1 %c) br i1 %c, label %a, label %b b: ret void } @g = global i8 0";
    assert_eq!(shape(one_line, Language::Llvm), "f:3/1");
    let spread = one_line.replace(' ', "\n").replace("\n=", " =");
    assert_eq!(shape(&spread, Language::Llvm), "f:3/1");
    assert_eq!(shape(&spread.replace('\n', "\r"), Language::Llvm), "f:3/1");
    let commented =
        "/* \ndefine void @old( {\n */ @s = constant [3 x i8] c\"a\nb\"\ndefine void @f() { /* ; */ ret void }";
    assert_eq!(shape(commented, Language::Llvm), "f:1/0");
}

#[test]
fn llvm_types_and_values_share_a_sigil() {
    let text = r#"
%0 = type { i32 }
%v = type opaque
define %0 @f(%0, %v* byval(%0) %v, ...) prefix { i8 } { i8 1 } personality ptr @f {
  %2 = load %0, %0* null
  %"a b" = getelementptr inbounds [2 x %0], ptr %v, i64 0
  %3 = bitcast %v* %"a\20b" to %0*
  %4 = atomicrmw volatile add ptr %3, i32 1 seq_cst
  store ptr blockaddress(@f, %5), ptr getelementptr inbounds (%0, ptr @f, i32 1)
  br label %5
  ret %0 %0
}"#;
    assert_eq!(shape(text, Language::Llvm), "f:2/0");
}

#[test]
fn llvm_has_edges_from_every_terminator() {
    let text = r#"
define void @f(ptr %p) personality ptr null {
a: invoke void @f(ptr %p)
     to label %b unwind label %pad
b: callbr void asm "", "!i"() to label %c [label %b]
c: indirectbr ptr %p, [label %c, label %d]
d: switch i8 0, label %d [ i8 1, label %e ]
e: unreachable
pad: %s = catchswitch within none [label %catch] unwind label %clean
catch: %t = catchpad within %s []
  catchret from %t to label %e
clean: %u = cleanuppad within none []
  cleanupret from %u unwind to caller
}"#;
    assert_eq!(shape(text, Language::Llvm), "f:8/3");
    assert_eq!(diagnostics::all(&read(text, Language::Llvm)), []);
}

#[test]
fn llvm_of_a_later_version_passes() {
    let text = "target flavour = \"new\"\nmodule_kind = \"x\"\ndefine shiny(3) quad @f(quad %q) brandnew {\n  %r = fuse tight quad %q, %q\n  \
                %s = add newflag quad %r, %q\n  hop quad %s, label %next\nnext:\n  ret quad %s\n}";
    assert_eq!(shape(text, Language::Llvm), "f:2/0");
}

#[test]
fn mlir_headers_define_arguments_in_any_syntax() {
    let text = r#"
acme.program @p {
  acme.entry "fast" @main[%size : index] attributes {unit, tile = {m = 4}} {
    %r:2 = acme.sweep (%i, %j) over (%size, %size) carrying(%sum <- %size) -> (index, index) {
      acme.next %sum, %j
    } finally(%last: index) { acme.next %last, %i }
    scf.while (%i = %r#1) : (index) -> () {
      scf.condition(%i)
    } do {
      affine.for %j = max affine_map<(d) -> (d)>(%r#0) to 4 {} {unrolled}
      scf.yield %size : index
    }
    acme.set affine_set<(d) : (d - 1 >= 0, d <= 9)> #acme.raw<%, ^x {"}"}>
  }
}
{-# dialect_resources: { builtin: { blob: "0x00" } } #-}"#;
    assert_eq!(shape(text, Language::Mlir), "p:1/0 main:5/2");
}

#[test]
fn mlir_generic_form_and_one_line_form_read_alike() {
    let generic = r#"
"builtin.module"() ({
  "func.func"() ({
  ^bb0(%c: i1):
    "cf.br"()[^bb1] : () -> ()
  ^bb1:
    "cf.cond_br"(%c)[^bb1, ^bb2] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> () loc(#loc1)
  ^bb2:
    "func.return"() : () -> ()
  }) {function_type = (i1) -> (), sym_name = "f"} : () -> ()
}) : () -> ()
#loc1 = loc("a.c":1:1)"#;
    assert_eq!(shape(generic, Language::Mlir), "f:3/1");
    assert_eq!(shape(&generic.replace('\n', " ").replace("#loc1 =", "\n#loc1 ="), Language::Mlir), "f:3/1");
    assert_eq!(shape(&generic.replace("sym_name", "\"sym_name\""), Language::Mlir), "f:3/1");
    let one_line =
        "module { func.func @f(%c: i1) { cf.br ^a ^a: cf.cond_br %c, ^a, ^b ^b: return } func.func @g() { return } }";
    assert_eq!(shape(one_line, Language::Mlir), "f:3/1 g:1/0");
}

#[test]
fn a_type_before_an_equals_sign_is_no_alias() {
    let text = "!r = i8\n%n = a.one\na.for %i : !r = %n {\n  %v = step<1>(%i)\n  %w = step<2>(%v)\n  use %w\n}";
    assert_eq!(errors(text, Language::Mlir), []);
}

#[test]
fn an_mlir_successor_may_stand_before_a_type() {
    let text = "acme.fn @f() {\n  acme.try @g() to ^a\n      unwind ^b : () -> ()\n^a:\n  acme.jump ^b\n^b:\n  acme.jump ^a\n}";
    assert_eq!(shape(text, Language::Mlir), "f:3/1");
}

#[test]
fn a_slip_is_one_error_on_its_own_line() {
    let llvm = |line: &str| format!("define void @f(i32 %n) {{\n{line}\n  ret void\n}}\n");
    for line in [
        "  %x =",
        "  %x = add i32 %n,",
        "  %x = add i32 %n",
        "  br i1",
        "  br label",
        "  call void @f(i32 %n",
        "  store i32 \"a",
        "  )",
        "  é",
    ] {
        assert_eq!(errors(&llvm(line), Language::Llvm).iter().map(|it| it.0).collect::<Vec<_>>(), [2], "{line}");
    }
    let mlir = |line: &str| {
        format!("module {{\n  func.func @f(%n: i32) {{\n{line}\n    func.return\n  }}\n  func.func private @g()\n}}\n")
    };
    for line in [
        "    acme.op(%n",
        "    acme.op \"a",
        "    acme.op ]",
        "    scf.if %n {",
        "    %x, %y",
        "  ^a(%x: i32",
        "    acme.op %",
    ] {
        assert_eq!(errors(&mlir(line), Language::Mlir).iter().map(|it| it.0).collect::<Vec<_>>(), [3], "{line}");
    }
}

#[test]
fn any_prefix_of_a_function_leaves_its_neighbours_whole() {
    let llvm = |name: &str| {
        format!(
            "define void @{name}(i1 %c) #0 {{\n  call void @last(i1 %c) [ \"tag\"() ]\n  br label %l\nl:\n  br i1 %c, label %l, label %l\n}}\n"
        )
    };
    let mlir = |name: &str| {
        format!(
            "  func.func @{name}(%c: i1) attributes {{tag = \"t\"}} {{\n    cf.br ^l\n  ^l:\n    \"cf.cond_br\"(%c)[^l, ^l] : (i1) -> ()\n  }}\n"
        )
    };
    for (language, function) in [(Language::Llvm, &llvm as &dyn Fn(&str) -> String), (Language::Mlir, &mlir)] {
        let (first, half, last) = (function("first"), function("half"), function("last"));
        let (open, close) = if language.has_dialects() { ("module {\n", "}\n") } else { ("\n", "") };
        for length in 0..half.len() {
            let text = format!("{open}{first}{}\n{last}{close}", &half[..length]);
            let own_lines =
                2 + first.lines().count()..=2 + first.lines().count() + half[..length].matches('\n').count();
            assert!(
                errors(&text, language).iter().all(|(line, _)| own_lines.contains(line)),
                "{text}{:?}",
                errors(&text, language)
            );
            let functions = functions(&text, language);
            assert!(functions.starts_with("first:2/1") && functions.ends_with("last:2/1"), "{text}{functions}");
        }
    }
}

#[test]
fn a_slip_in_a_header_puts_no_error_on_the_callers() {
    let text = "defin void @f() {\n  ret void\n}\ndefine void @g() {\n  call void @f()\n  ret void\n}";
    assert_eq!(errors(text, Language::Llvm).iter().map(|it| it.0).collect::<Vec<_>>(), [1]);
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let types = |depth: usize| {
        format!(
            "@g = external global {}i8{}\ndefine void @after() {{ ret void }}",
            "[1 x ".repeat(depth),
            "]".repeat(depth)
        )
    };
    let loops = |depth: usize| {
        format!(
            "func.func @f() {{\n{}{}}}\nfunc.func @after() {{ return }}",
            "scf.while {\n".repeat(depth),
            "}\n".repeat(depth)
        )
    };
    let modules = |depth: usize| {
        format!("module {{\n{}{}}}\nfunc.func @after() {{ return }}", "module {\n".repeat(depth), "}\n".repeat(depth))
    };
    let cases =
        [(Language::Llvm, &types as &dyn Fn(usize) -> String), (Language::Mlir, &loops), (Language::Mlir, &modules)];
    for (language, nested) in cases {
        assert_eq!(errors(&nested(MAX_NESTING), language), []);
        for depth in [MAX_NESTING + 1, 20 * MAX_NESTING] {
            let text = nested(depth);
            assert!(matches!(&errors(&text, language)[..], [(_, message)] if message.contains("deeper than 1000")));
            assert!(functions(&text, language).ends_with("after:1/0"));
        }
    }
}

#[test]
fn symbols_resolve_through_nested_modules() {
    let text = "module {\n  gpu.module @m {\n    gpu.func @k() kernel { gpu.return }\n  }\n  func.func @k() {\n    \
                gpu.launch_func @m::@k\n    func.call @k() : () -> ()\n  }\n}";
    let snapshot = read(text, Language::Mlir);
    let module = snapshot.modules().next().unwrap();
    let targets = module.links(|_| true).map(|link| module.definition(link.to).definition);
    let found: Vec<_> = targets.map(|it| (it.symbol_kind, it.is_kernel)).collect();
    assert_eq!(found, [(SymbolKind::Module, false), (SymbolKind::Function, true), (SymbolKind::Function, false)]);
}

#[test]
fn unpaired_brackets_round_a_module_are_blamed_where_they_are() {
    let function = |name: &str| format!("  func.func @{name}() {{\n    return\n  }}\n");
    let (f, g) = (function("f"), function("g"));
    for (text, line) in [(format!("module {{\n{f}  }}\n{g}}}"), 5), (format!("acme.list [\nmodule {{\n{f}{g}}}"), 1)] {
        assert_eq!(errors(&text, Language::Mlir).iter().map(|it| it.0).collect::<Vec<_>>(), [line]);
        assert_eq!(functions(&text, Language::Mlir), "f:1/0 g:1/0");
    }
}

#[test]
fn a_call_through_a_named_type_may_take_no_number() {
    let text = "%t = type void ()\ndefine i32 @f() {\n  call %t @f()\n  %1 = add i32 1, 1\n  ret i32 %1\n}";
    assert_eq!(shape(text, Language::Llvm), "f:1/0");
}

#[test]
fn rare_mlir_layouts_are_read() {
    for body in [
        "gpu.barrier %y = arith.addi %i, %i : i32",
        "// -----\n  %y = arith.addi %i, %i : i32",
        "%y = \"a.b\"() {from = #a.url<http://a.b/c>} : () -> i32",
    ] {
        let text = format!("func.func @f(%i: i32) -> i32 {{\n  {body}\n  return %y : i32\n}}\n");
        assert_eq!(shape(&text, Language::Mlir), "f:1/0");
    }
}

#[test]
fn a_module_or_a_type_alias_alone_tells_the_language() {
    for text in ["module {}", "module @a {}", "module\n{\n}", "module attributes {a} {}", "!s = !cir.int<s, 32>"] {
        assert_eq!(Language::from_text(text), Language::Mlir, "{text}");
    }
    for text in ["module asm \"nop\"", "!0 = !DIFile()", "!0 = !{}"] {
        assert_eq!(Language::from_text(text), Language::Llvm, "{text}");
    }
}

#[test]
fn a_colour_code_is_named() {
    let message = "This is a terminal's colour code. Print the IR without colour.".to_owned();
    for language in [Language::Llvm, Language::Mlir] {
        assert_eq!(errors("\x1b[32m", language), [(1, message.clone())]);
    }
}
