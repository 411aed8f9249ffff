use super::*;
use crate::language::Language;
use crate::model::OpId;
use crate::model::typed::{OperandKind, WrittenType};
use crate::model::types::Type;
use crate::text::Span;
use crate::tree::Tree;

fn read(text: &str) -> Tree {
    crate::items::read_item(&text.to_owned().into(), Language::Llvm)
}

fn body(code: &str) -> Tree {
    read(&format!("define void @f() {{\nentry:\n{code}\n}}"))
}

fn first(tree: &Tree) -> Instruction<'_> {
    tree.instruction(OpId::new(1)).expect("it follows the grammar")
}

fn whole(text: &str) -> Span {
    Span::new(0, text.len())
}

fn ty(text: &str) -> Type {
    WrittenType::read(text, whole(text)).expect("it is a type").id
}

#[test]
fn an_instruction_has_its_operands_and_its_result_however_it_is_laid_out() {
    let cases = [
        ("%r = add nsw i32 %a , 1", "i32 %a | i32 1", "i32"),
        ("%r = fcmp fast true <2 x half> %a , undef", "<2 x half> %a | <2 x half> undef", "<2 x i1>"),
        ("%r = load atomic i8 , i8 addrspace(3)* @g acquire , align 1", "ptr addrspace(3) @g", "i8"),
        ("%r = getelementptr inbounds %T , ptr %p , <4 x i64> %i , !a !1", "ptr %p | <4 x i64> %i", "<4 x ptr>"),
        ("%r = alloca i8 , i64 4 , align 4 , addrspace(5)", "i64 4", "ptr addrspace(5)"),
        (
            "%r = shufflevector <2 x i8> %a , <2 x i8> poison , <1 x i32> undef",
            "<2 x i8> %a | <2 x i8> poison | <1 x i32> undef",
            "<1 x i8>",
        ),
        ("%r = atomicrmw volatile add ptr %p , i64 1 syncscope(\"a\") seq_cst", "ptr %p | i64 1", "i64"),
        (
            "%r = tail call noundef i32 (ptr, ...) @g(ptr align 4 null , double 1.0e+00) #0",
            "? @g | ptr null | double 1.0e+00",
            "i32",
        ),
        ("switch i8 %c , label %a [ i8 1 , label %b ]", "i8 %c | label %a | i8 1 | label %b", "void"),
    ];
    for (code, operands, result) in cases {
        for separator in [" ", "\n", " ; a comment\r\n\t"] {
            let tree = body(&code.replace(' ', separator));
            let spelled = |ty: Type| ty.spelling().unwrap_or("?".to_owned());
            let found = first(&tree).operands.iter().map(|it| format!("{} {}", spelled(it.ty.id), &tree[it.span]));
            assert_eq!(found.collect::<Vec<_>>().join(" | "), operands);
            assert_eq!(spelled(first(&tree).result_type().id), result);
            assert_eq!((tree.ops.len(), &tree.errors[..]), (2, &[][..]), "{code}");
        }
    }
}

#[test]
fn a_call_has_its_arguments_bundles_and_attachments() {
    let tree = body(
        r#"invoke void asm sideeffect "bar.sync 0;", "r"(i32 range(i32 0, 4) %x) nounwind "a"="b"
             [ "one"(token %t), "two"(i8 1, i8 2) ] to label %a unwind label %b, !dbg !7, !note !{}"#,
    );
    let (instruction, call) = (first(&tree), first(&tree).call().unwrap());
    assert_eq!(call.callee.inline_asm(&tree.text).map(|asm| (asm.text, asm.constraints)), Some(("bar.sync 0;", "r")));
    assert_eq!(call.function_type(), ty("void (i32)"));
    assert_eq!(call.arguments[0].attributes(&tree.text).next().unwrap().value, Some("i32 0, 4"));
    assert_eq!(instruction.attributes().map(|it| it.name).collect::<Vec<_>>(), ["nounwind", "\"a\""]);
    assert_eq!(call.bundles().map(|it| (it.tag, it.operands.len())).collect::<Vec<_>>(), [("one", 1), ("two", 2)]);
    assert_eq!(instruction.targets().map(|it| &tree[it.span]).collect::<Vec<_>>(), ["%a", "%b"]);
    assert_eq!(instruction.attachments().map(|it| &tree[it.node]).collect::<Vec<_>>(), ["!7", "!{}"]);
}

#[test]
fn a_phi_has_its_pairs() {
    let tree = body("%r = phi fast [1 x i8] [ [i8 1], %entry ], [%r, %other], !dbg !1");
    let pairs: Vec<_> = first(&tree).incoming().map(|it| (&tree[it.value.span], it.block.is_some())).collect();
    assert_eq!(pairs, [("[i8 1]", true), ("%r", false)]);
    assert_eq!(
        first(&tree).incoming_spans().map(|it| &tree[it]).collect::<Vec<_>>(),
        ["[ [i8 1], %entry ]", "[%r, %other]"]
    );
}

#[test]
fn what_is_left_out_or_left_over_is_a_syntax_error() {
    let cases = [
        ("%r = add i32 %a %b", "A `,` must come before `%b`."),
        ("%r = add nsw %a, %b", "A type must come before `%a`."),
        ("%r = load i32, ptr %p align 4", "A `,` must come before `align`."),
        ("%r = load ptr %p", "A type must come before `ptr`."),
        ("call %p(i32 1)", "A type must come before `%p`."),
        ("call void @g(i32, i32 1)", "A value must follow `i32`."),
        ("%r = zext i8 %a i32", "`to` and a type must follow `%a`."),
        ("%r = icmp i8 %a, 1", "A predicate such as `eq` or `olt` must come before `i8`."),
        ("%r = or <3 i64> %a, %b", "An `x` must come before `i64`."),
        ("%r = load i8, ptr addrspace(1) align 1", "A value must follow `)`."),
        (
            "%r = load i8, i8 addrspace(1) %p",
            "Only `ptr` has an address space of its own, so a `*` must come before `%p`.",
        ),
        ("store i8 0, ptr %p\nvoid @g()", "An opcode must come before `void`."),
        ("%r = phi i8 [ 1, %a ] [ 2, %b ]", "A `,` must come before `[`."),
        ("%r = zext i8 %a to\n%s = add i8 1, 1", "A type must follow `to`."),
        ("store i8 0, void* %p", "Write `ptr` alone, or `i8*`: another type must come before `*`."),
        ("store i8 0, ptr addrspace(1)* %p", "Write `ptr` alone, or `i8*`: another type must come before `*`."),
        ("%r = load , ptr %p", "A type must come before `,`."),
        ("call void @g(i32 1, )", "A type must come before `)`."),
        ("%r = load < x i8>, ptr %p", "A length must come before `x`."),
        ("%r = add i32 %a, %b, %c", "`%c` does not belong here."),
        ("%r = load i8, ptr %p, 4", "`4` does not belong here."),
        ("%r = add i32 1, 2 3", "`3` does not belong here."),
        ("call cc void @g()", "A number must follow `cc`."),
        ("call void @g(ptr align %p)", "A number must follow `align`."),
        ("call void @g(ptr byval({ i8 i16 }) %p)", "A `,` must come before `i16`."),
        ("call void @g(ptr sret(i8 i16) %p)", "`i16` does not belong here."),
        ("store i8 = 0, ptr %p", "`=` does not belong here."),
    ];
    for (code, message) in cases {
        assert_eq!(body(code).errors.iter().map(|it| &it.message).collect::<Vec<_>>(), [message], "{code}");
    }
    for code in [
        "%r = load i32* %p",
        "%r = add novel(1) i32 %a, 1, extra 2",
        "%r = fadd f8 %a, %b",
        "%r = fadd half +inf, -qnan",
        "call cc 10 void @g(ptr align(4) byval({ f8 x, i8 }) %p)",
        "call void @g(ptr novel(a=1) %p)",
    ] {
        assert_eq!(body(code).errors, [], "{code}");
    }
}

#[test]
fn what_an_entity_leaves_out_is_told() {
    let error = |text: &str| Global::read(text, whole(text)).unwrap_err().error.map(|(_, message)| message);
    assert_eq!(error("@g = internal i32 0").unwrap(), "`global` or `constant` must come before `i32`.");
    assert_eq!(error("@g = global i32 0 align 4").unwrap(), "A `,` must come before `align`.");
    assert_eq!(error("@g = = global i32 0").unwrap(), "`=` does not belong here.");
    assert_eq!(error("@g = novelty i32 0"), None);
}

#[test]
fn a_type_is_equal_for_all_its_spellings() {
    let groups: [&[&str]; 7] = [
        &["ptr", "i8*", "void (i32)**", "ptr addrspace(0)", "%T addrspace(1)* *"],
        &["ptr addrspace(1)", "i8* addrspace(1)*"],
        &["{ ptr, [2 x %T] }", "{i8*,[2 x %\"T\"]}"],
        &["<{ ptr, [2 x %T] }>"],
        &["i32 (ptr, ...)", "i32(i8*,...)"],
        &["i32 (ptr)"],
        &["target(\"a\", i8, 1)"],
    ];
    let all = groups.iter().enumerate().flat_map(|(group, texts)| texts.iter().map(move |text| (group, text)));
    for ((a, first), (b, second)) in all.clone().flat_map(|a| all.clone().map(move |b| (a, b))) {
        assert_eq!(ty(first) == ty(second), a == b, "{first} / {second}");
    }
}

#[test]
fn a_function_has_its_header() {
    let text =
        "define internal cc 91 noundef i32 @f(ptr byval(%T) align 4 %a, i64, ...) addrspace(1) #0 comdat !dbg !3";
    let function = Function::read(text, whole(text)).unwrap();
    assert_eq!((&text[function.linkage.unwrap()], function.calling_convention(text)), ("internal", Some("cc 91")));
    assert_eq!(function.function_type(), ty("i32 (ptr, i64, ...)"));
    assert_eq!(&text[function.parameters[0].attributes], "byval(%T) align 4");
    assert_eq!((&text[function.attributes], function.properties.pointer), (" addrspace(1) #0", Type::pointer(1)));
    assert!(function.properties.comdat.is_some_and(|comdat| comdat.is_bare));
    assert_eq!(&text[function.properties.attachments[0].node], "!3");
}

#[test]
fn a_global_has_its_type_and_its_initializer() {
    let text = "@g = private addrspace(3) constant [2 x ptr] [ptr null, ptr inttoptr (i8 1 to ptr)], align 8";
    let global = Global::read(text, whole(text)).unwrap();
    assert_eq!((global.properties.pointer, &text[global.properties.alignment.unwrap()]), (Type::pointer(3), "8"));
    assert!(
        matches!(global.value_type.shape(text), Some(TypeShape::Array { length: 2, element, .. }) if element.id == Type::PTR)
    );
    let elements = global.value.unwrap().constant(text).unwrap().parts;
    assert_eq!(elements[0].kind, OperandKind::Null);
    assert_eq!(elements[1].constant(text).unwrap().parts[0].integer(text), Some(1));
}
