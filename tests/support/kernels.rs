//! Random modules with kernels, using every construct that bears on a split.

use fastrand::Rng;

/// Stands where a kernel lacks its `module-id`.
pub const NO_ID: &str = "\"no-id\"";

/// A return type, its parameters, and arguments to match.
const SIGNATURES: [[&str; 3]; 4] = [
    ["void", "", ""],
    ["void", "i32 %n", "i32 noundef 1"],
    ["void", "ptr addrspace(1) noalias %q, %Pair %s", "ptr addrspace(1) null, %Pair zeroinitializer"],
    ["i32", "ptr %q, ...", "ptr null, i64 2"],
];
const LINKAGES: [&str; 8] =
    ["", "weak", "internal", "internal", "private", "linkonce_odr", "linkonce_odr", "available_externally"];

struct Generator<'a> {
    rng: &'a mut Rng,
    /// The globals so far. Constants name only these, because llvm-split hangs on a cycle of them.
    earlier: Vec<String>,
    /// Each helper's signature.
    helpers: Vec<usize>,
    variables: usize,
    kernels: usize,
}

pub fn module(rng: &mut Rng) -> String {
    let helpers = (0..rng.usize(3..10)).map(|_| rng.usize(..SIGNATURES.len())).collect();
    let (variables, kernels) = (rng.usize(2..7), rng.usize(1..5));
    let earlier = ["null", "@outside", "@extern"].map(String::from).into();
    let mut it = Generator { rng, earlier, helpers, variables, kernels };
    let mut text = String::from(
        "target triple = \"spir64\"\n%Pair = type { i32, %Inner }\n%Inner = type { ptr }\n\
         $c0 = comdat any\n$c1 = comdat any\n@extern = external global i32\ndeclare void @outside()\n",
    );
    for index in 0..it.helpers.len().max(variables) {
        if index < it.helpers.len() {
            text += &it.helper(index);
        }
        if index < variables {
            text += &it.variable(index);
        }
    }
    (0..kernels).for_each(|index| text += &it.kernel(index));
    text + &it.trailer()
}

impl Generator<'_> {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn constant(&mut self) -> String {
        let name = self.pick(&self.earlier.clone());
        if self.rng.u8(..4) == 0 { format!("ptr getelementptr (i8, ptr {name}, i64 4)") } else { format!("ptr {name}") }
    }

    /// A linkage, a comdat for it, and the comdat's definition if it is the global's own.
    fn linkage(&mut self, name: &str) -> (&'static str, &'static str, String) {
        let linkage = self.pick(&LINKAGES);
        let is_allowed = !matches!(linkage, "private" | "available_externally");
        let comdat = if is_allowed { self.pick(&["", "", "comdat", "comdat($c0)", "comdat($c1)"]) } else { "" };
        (linkage, comdat, if comdat == "comdat" { format!("${name} = comdat any\n") } else { String::new() })
    }

    /// Every helper and variable has a second name, which is an alias of it where LLVM allows one.
    fn alias(&mut self, name: &str, value_type: &str, target_linkage: &str) -> String {
        let linkage = self.pick(&["", "internal", "linkonce_odr"]);
        self.earlier.extend([format!("@{name}"), format!("@{name}.alias")]);
        if target_linkage == "available_externally" {
            return format!("@{name}.alias = external global i8\n");
        }
        format!("@{name}.alias = {linkage} alias {value_type}, ptr @{name}\n")
    }

    fn variable(&mut self, index: usize) -> String {
        let name = format!("v{index}");
        let (linkage, comdat, own) = self.linkage(&name);
        let comma = if comdat.is_empty() { "" } else { "," };
        let (a, b) = (self.constant(), self.constant());
        format!("{own}@{name} = {linkage} global {{ ptr, ptr }} {{ {a}, {b} }}{comma} {comdat}\n")
            + &self.alias(&name, "i64", linkage)
    }

    fn header_use(&mut self) -> String {
        let word = self.pick(&["personality", "prefix", "prologue"]);
        if self.rng.u8(..5) == 0 { format!("{word} {}", self.constant()) } else { String::new() }
    }

    fn helper(&mut self, index: usize) -> String {
        let name = format!("h{index}");
        let [result, parameters, _] = SIGNATURES[self.helpers[index]];
        let (linkage, comdat, own) = self.linkage(&name);
        let (header_use, body) = (self.header_use(), self.body(result));
        format!("{own}define {linkage} {result} @{name}({parameters}) #2 {comdat} {header_use} {body}")
            + &self.alias(&name, "void ()", linkage)
    }

    fn kernel(&mut self, index: usize) -> String {
        let linkage = self.pick(&["", "", "", "weak_odr", "internal"]);
        let convention = self.pick(&["spir_kernel", "ptx_kernel", "amdgpu_kernel", "cc 71"]);
        let id = self.pick(&["#0", "#1", "#2 #1", r#""module-id"="a""#, r#""module-id"="c" #0"#, NO_ID]);
        let (header_use, body) = (self.header_use(), self.body("void"));
        format!("define {linkage} {convention} void @k{index}() {id} {header_use} {body}")
    }

    fn body(&mut self, result: &str) -> String {
        let mut text = String::from("{\n");
        for step in 0..self.rng.usize(..4) {
            let (helper, variable) = (self.rng.usize(..self.helpers.len()), self.rng.usize(..self.variables));
            let [result, _, arguments] = SIGNATURES[self.helpers[helper]];
            let callee_type = if result == "void" { "void" } else { "i32 (ptr, ...)" };
            let alias = self.pick(&["", "", "", ".alias"]);
            text += &match self.rng.u8(..12) {
                0..4 => format!("  call {callee_type} @h{helper}{alias}({arguments})\n"),
                4..7 => format!("  %x{step} = load ptr, ptr @v{variable}{alias}\n"),
                7 => format!("  store ptr @h{helper}, ptr @extern\n"),
                8 => format!("  store ptr @k{}, ptr null\n", self.rng.usize(..self.kernels)),
                9 => format!("  call void @outside(), !note !{{ptr @v{variable}}}\n"),
                _ => format!("  %p{step} = load ptr, ptr null\n  call {callee_type} %p{step}({arguments})\n"),
            };
        }
        text + if result == "void" { "  ret void\n}\n" } else { "  ret i32 0\n}\n" }
    }

    fn trailer(&mut self) -> String {
        let mut text = String::new();
        for list in ["llvm.used", "llvm.compiler.used"] {
            if self.rng.u8(..4) == 0 {
                let member = self.pick(&self.earlier.clone()[1..]);
                text += &format!("@{list} = appending global [1 x ptr] [ptr {member}], section \"llvm.metadata\"\n");
            }
        }
        let plain: Vec<usize> = (0..self.helpers.len()).filter(|&helper| self.helpers[helper] == 0).collect();
        if !plain.is_empty() && self.rng.bool() {
            let entry = |&helper: &usize| format!("{{ i32, ptr, ptr }} {{ i32 1, ptr @h{helper}, ptr @v0 }}");
            let (count, entries) = (plain.len(), plain.iter().map(entry).collect::<Vec<_>>().join(", "));
            text += &format!("@llvm.global_ctors = appending global [{count} x {{ i32, ptr, ptr }}] [{entries}]\n");
        }
        text +=
            &format!("!notes = !{{!0}}\n!0 = !{{ptr @k0, {}, !1}}\n!1 = !{{{}}}\n", self.constant(), self.constant());
        text + "attributes #0 = { \"module-id\"=\"a\" }\nattributes #1 = { nounwind \"module-id\"=\"b\" }\n\
                attributes #2 = { convergent }\n"
    }
}
