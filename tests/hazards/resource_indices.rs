//! `resource-index-cycle` against the SPIR-V back end of `llc` 22.

use fastrand::Rng;

use super::trial::{Tool, Trial};

const BUFFER: &str = r#"target("spirv.VulkanBuffer", [0 x i32], 12, 1)"#;

/// Defines `name` from some of `values`.
fn instruction(rng: &mut Rng, name: &str, values: &[String]) -> String {
    let [a, b] = [(); 2].map(|()| rng.choice(values).unwrap());
    match rng.u8(..9) {
        0 => format!("  {name} = call i32 @llvm.spv.resource.nonuniformindex(i32 {a})\n"),
        1 => format!("  {name} = select i1 %odd, i32 {a}, i32 {b}\n"),
        2 => format!("  {name} = call i32 @llvm.umin.i32(i32 {a}, i32 7)\n"),
        3 => format!("  store i32 {a}, ptr %slot\n  {name} = load i32, ptr %slot\n"),
        4 => format!(
            "  {name}.handle = call {BUFFER} @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 8, i32 {a}, ptr @name)\n  \
             {name}.at = call ptr addrspace(11) @llvm.spv.resource.getpointer({BUFFER} {name}.handle, i32 0)\n  \
             {name} = load i32, ptr addrspace(11) {name}.at\n"
        ),
        5 | 6 => format!("  {name} = add i32 {a}, {b}\n"),
        _ => format!("  {name} = add i32 {a}, 1\n"),
    }
}

/// A compute shader with one loop, whose values depend on each other, and on a marker, at random.
fn shader(rng: &mut Rng) -> String {
    let mut values = vec!["%thread".to_owned(), "%marked".to_owned()];
    let before = instruction(rng, "%derived", &values);
    values.push("%derived".to_owned());
    let initial: Vec<String> = (0..rng.usize(1..3)).map(|_| rng.choice(&values).unwrap().clone()).collect();
    values = (0..initial.len()).map(|phi| format!("%carried{phi}")).chain(rng.choice(values)).collect();
    let mut body = String::new();
    for step in 0..rng.usize(1..4) {
        body += &instruction(rng, &format!("%step{step}"), &values);
        values.push(format!("%step{step}"));
    }
    let mut phis = String::new();
    for (phi, initial) in initial.iter().enumerate() {
        let next = &values[rng.usize(..values.len()).max(rng.usize(..values.len()))];
        phis += &format!("  %carried{phi} = phi i32 [ {initial}, %entry ], [ {next}, %loop ]\n");
    }
    format!(
        "@name = private constant [2 x i8] c\"r\\00\"\n\
         define void @main() \"hlsl.shader\"=\"compute\" \"hlsl.numthreads\"=\"8,1,1\" {{\nentry:\n  \
         %slot = alloca i32\n  \
         %thread = call i32 @llvm.spv.thread.id.in.group.i32(i32 0)\n  \
         %odd = icmp eq i32 %thread, 1\n  \
         %marked = call i32 @llvm.spv.resource.nonuniformindex(i32 %thread)\n{before}  br label %loop\n\
         loop:\n{phis}{body}  %more = icmp ult i32 {}, 8\n  br i1 %more, label %loop, label %exit\n\
         exit:\n  ret void\n}}\n",
        values.last().unwrap()
    )
}

#[test]
fn marks_what_hangs_the_spirv_back_end() {
    let llc = Tool::llvm("llc", &["-O0", "-mtriple=spirv1.6-vulkan1.3-compute", "-o", "-"]);
    Trial::of("resource-index-cycle", shader, &[llc]).assert_predicts();
}
