//! Random TableGen that is mostly well typed.

use fastrand::Rng;

const PREAMBLE: &str = "
def op; def other;
class Box<int n = 1, string s = \"s\" # n> { int number = n; string text = s; }
class Crate<int n> : Box<!add(n, 1)> { Box inner = Box<n>; }
class Shelf<list<Box> all> { list<Box> boxes = all; int count = !size(all); }
class Sum<int n> { int total = !if(!le(n, 0), 0, !add(n, Sum<!sub(n, 1)>.total)); }
def box0 : Box<0>; def box1 : Crate<1>;
#define SET
";

const TYPES: [&str; 8] = ["int", "string", "bit", "bits<4>", "dag", "Box", "list<int>", "list<Box>"];

/// The forms of a value of a type. A type between `«»` stands for a value of it, and `@` for a new variable.
#[rustfmt::skip]
fn forms(ty: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match ty {
        "int" => (&["0", "1", "2", "-3", "0x1f"], &[
            "!add(«int», «int», «bit»)", "!sub(«int», «int»)", "!mul(«int», «int»)", "!div(«int», 3)",
            "!and(«int», «int»)", "!or(«int», «int»)", "!xor(«int», «int»)", "!shl(«int», 2)", "!sra(«int», 1)",
            "!srl(«int», 60)", "!not(«int»)", "!logtwo(!or(!and(«int», 255), 1))", "!size(«list<int>»)",
            "!size(«string»)", "!size(«dag»)", "!empty(«list<Box>»)", "!find(«string», «string»)", "«Box».number",
            "!head(!listconcat(«list<int>», [7]))", "!tail(!listconcat([4, 5], «list<int>»))[0]", "!cast<int>(«bits<4>»)",
            "!foldl(0, «list<int>», sum@, @, !add(sum@, @, «int»))", "Sum<!and(«int», 3)>.total",
            "Shelf<«list<Box>»>.count", "!isa<Crate>(«Box»)", "!exists<Box>(\"box\" # «int»)", "!initialized(«int»)",
            "!getdagarg<int>((op «int»:$a, 2), \"a\")",
        ]),
        "string" => (&["\"\"", "\"a\"", "\"Ab\\n\" \"c\"", "[{code}]"], &[
            "!strconcat(«string», «string», \"z\")", "!strconcat(«string» # «int», \"\")", "!tolower(«string»)",
            "!toupper(«string»)", "!interleave(«list<int>», «string»)", "!subst(\"a\", «string», «string»)",
            "!substr(!strconcat(\"xy\", «string»), 1, 2)", "!cast<string>(«int»)", "!cast<string>(«Box»)",
            "«Box».text", "!repr(«list<int>»)", "!repr(«dag»)", "!getdagname((op «int»:$a), 0)",
            "!interleave(!foreach(@, «list<Box>», @.text), \"/\")",
        ]),
        "bit" => (&["!eq(0, 0)", "!eq(0, 1)"], &[
            "!eq(«int», «int»)", "!ne(«string», «string»)", "!lt(«string», «string»)", "!ge(«int», «int»)",
            "!le(«int», «bit»)", "!gt(«int», 0)", "!eq(«Box», «Box»)", "!match(«string», \"^a.*|[0-9]\")",
        ]),
        "bits<4>" => (&["0b0110", "{1, 0, 0, 1}"], &[
            "{«bit», «bit», 0b01}", "«bits<4>»{0-3}", "«bits<4>»{3, 1...0, 2}", "!cast<bits<4>>(!and(«int», 15))",
        ]),
        "dag" => (&["(op)", "(op 1:$a, $b, ?)"], &[
            "(op «int»:$x, «dag», «Box»:$y)", "(op:$n «string», «list<int>»)", "!con(«dag», «dag»)",
            "!dag(op, [«int», 2], [\"p\", ?])", "!setdagop(!setdagop(«dag», other), op)", "(!getdagop(«dag») «bit»)",
            "!setdagarg(!con((op 0), «dag»), 0, «Box»)", "!setdagname(!con((op 0), «dag»), 0, \"z\")",
            "!setdagopname(«dag», \"r\")", "!foreach(@, (op other, (op other)), !subst(other, op, @))",
        ]),
        "Box" => (&["box0", "box1", "Box<>"], &[
            "Box<«int»>", "Box<«int», «string»>", "Box<s = «string»>", "Crate<«int»>", "Crate<«int»>.inner",
            "!cast<Box>(\"box\" # !and(«int», 1))", "!head(!listconcat(«list<Box>», [box0]))",
        ]),
        "list<int>" => (&["[1, 2]", "[]<int>", "[0]"], &[
            "[«int», «int»]", "!listconcat(«list<int>», «list<int>»)", "!listsplat(«int», 2)",
            "!range(!and(«int», 3))", "!range(«list<Box>»)", "!range(5, !and(«int», 7), -2)",
            "!tail(!listconcat([9], «list<int>»))", "!listremove(«list<int>», «list<int>»)",
            "!listflatten([«list<int>», «list<int>»])", "!foreach(@, «list<int>», !add(@, «int»))",
            "!filter(@, «list<int>», !lt(@, «int»))", "!listconcat([1, 2, 3], «list<int>»)[2...1, 0]",
        ]),
        _ => (&["[box0, box1]", "[]<Box>"], &[
            "[«Box», Box<«int»>]", "!foreach(@, «list<int>», Box<@>)", "!listconcat(«list<Box>» # [box0], [box0])",
            "Shelf<«list<Box>»>.boxes", "!filter(@, «list<Box>», !gt(@.number, «int»))",
        ]),
    }
}

struct Generator<'a> {
    rng: &'a mut Rng,
    count: usize,
    variables: Vec<(String, &'static str)>,
    /// Each with the types of its parameters.
    classes: Vec<(String, Vec<&'static str>)>,
    multiclasses: Vec<(String, Vec<&'static str>)>,
    /// What keeps apart the names of the defs of one loop.
    suffix: String,
}

pub fn random(rng: &mut Rng) -> String {
    let (variables, classes, multiclasses, suffix) = Default::default();
    let mut generator = Generator { rng, count: 0, variables, classes, multiclasses, suffix };
    let mut text = PREAMBLE.to_owned() + &generator.class();
    for _ in 0..12 {
        text += &match generator.rng.u8(..8) {
            0 | 1 => generator.class(),
            2 | 3 => generator.multiclass(),
            _ => generator.statement(2),
        };
    }
    text
}

impl Generator<'_> {
    fn fresh(&mut self, prefix: &str) -> String {
        self.count += 1;
        format!("{prefix}{}", self.count)
    }

    fn value(&mut self, ty: &str, depth: u8) -> String {
        let variables: Vec<_> = self.variables.iter().filter(|it| it.1 == ty).collect();
        let (leaves, compounds) = forms(ty);
        let form = match self.rng.u8(..if depth == 0 { 4 } else { 14 }) {
            0..3 if !variables.is_empty() => return self.rng.choice(variables).unwrap().0.clone(),
            0..4 => self.rng.choice(leaves).unwrap().to_string(),
            4 => format!("!if(«bit», «{ty}», «{ty}»)"),
            5 => format!("!cond(«bit» : «{ty}», true : «{ty}»)"),
            _ => self.rng.choice(compounds).unwrap().replace('@', &self.fresh("x")),
        };
        let pieces = form.split(['«', '»']).enumerate();
        pieces.map(|(index, it)| if index % 2 == 0 { it.to_owned() } else { self.value(it, depth - 1) }).collect()
    }

    fn ty(&mut self) -> &'static str {
        self.rng.choice(TYPES).unwrap()
    }

    fn parameters(&mut self) -> (String, Vec<&'static str>) {
        let types: Vec<_> = (0..self.rng.usize(1..4)).map(|_| self.ty()).collect();
        let mut declare = |&ty: &&'static str| {
            let (name, default) = (self.fresh("p"), self.value(ty, 1));
            self.variables.push((name.clone(), ty));
            format!("{ty} {name} = {default}")
        };
        (types.iter().map(&mut declare).collect::<Vec<_>>().join(", "), types)
    }

    fn instance(&mut self, templates: Vec<(String, Vec<&'static str>)>) -> String {
        let (name, types) = self.rng.choice(templates).unwrap();
        let given = &types[..self.rng.usize(..=types.len())];
        format!("{name}<{}>", given.iter().map(|ty| self.value(ty, 2)).collect::<Vec<_>>().join(", "))
    }

    fn body(&mut self, mut text: String) -> String {
        let outer = self.variables.len();
        for _ in 0..self.rng.u8(..4) {
            let (ty, name) = (self.ty(), self.fresh("f"));
            let value = self.value(ty, 3);
            text += &if self.rng.u8(..5) == 0 {
                format!("  defvar {name} = {value};\n")
            } else {
                format!("  {ty} {name} = {value};\n")
            };
            self.variables.push((name, ty));
        }
        self.variables.truncate(outer);
        if self.rng.bool() {
            text += &format!(
                "  let level = {};\n  let code4{{2-1}} = {{{}, 1}};\n",
                self.value("int", 2),
                self.value("bit", 1)
            );
        }
        format!(" {{\n{text}}}\n")
    }

    fn class(&mut self) -> String {
        let (outer, name) = (self.variables.len(), self.fresh("C"));
        let (parameters, types) = self.parameters();
        let (parent, fields) = match self.classes.is_empty() || self.rng.u8(..4) == 0 {
            true => (String::new(), "  int level = 0;\n  int next = !add(level, 1);\n  bits<4> code4;\n"),
            false => (format!(" : {}", self.instance(self.classes.clone())), "  string own = NAME;\n"),
        };
        let body = self.body(fields.to_owned());
        self.variables.truncate(outer);
        self.classes.push((name.clone(), types));
        format!("class {name}<{parameters}>{parent}{body}")
    }

    fn multiclass(&mut self) -> String {
        let (outer, name) = (self.variables.len(), self.fresh("M"));
        let (parameters, types) = self.parameters();
        let inherits = !self.multiclasses.is_empty() && self.rng.u8(..4) == 0;
        let parent = if inherits { format!(" : {}", self.instance(self.multiclasses.clone())) } else { String::new() };
        let body = self.block(2);
        self.variables.truncate(outer);
        self.multiclasses.push((name.clone(), types));
        format!("multiclass {name}<{parameters}>{parent} {body}")
    }

    fn block(&mut self, depth: u8) -> String {
        let outer = self.variables.len();
        let statements: String = (0..self.rng.u8(1..4)).map(|_| self.statement(depth)).collect();
        self.variables.truncate(outer);
        format!("{{\n{statements}}}\n")
    }

    fn statement(&mut self, depth: u8) -> String {
        let name = self.fresh("d") + &self.suffix;
        match self.rng.u8(..if depth == 0 { 6 } else { 12 }) {
            0 => {
                let (ty, name) = (self.ty(), self.fresh("v"));
                let value = self.value(ty, 2);
                self.variables.push((name.clone(), ty));
                format!("defvar {name} = {value};\n")
            }
            1 | 2 if !self.multiclasses.is_empty() => {
                let name = if self.suffix.is_empty() && self.rng.bool() { "" } else { &name };
                format!("defm {name} : {};\n", self.instance(self.multiclasses.clone()))
            }
            1..6 => {
                let name = if self.rng.u8(..3) == 0 { "" } else { &name };
                format!("def {name} : {}{}", self.instance(self.classes.clone()), self.body(String::new()))
            }
            6 | 7 => {
                let computed = format!("!range(!and({}, 3))", self.value("int", 1));
                let list = self.rng.choice(["0...1", "{3-2, 7}", "[4, 5]", &computed]).unwrap();
                let (variable, outer) = (self.fresh("i"), self.suffix.len());
                self.suffix += &format!("#_#{variable}");
                self.variables.push((variable.clone(), "int"));
                let body = self.block(depth - 1);
                self.variables.pop();
                self.suffix.truncate(outer);
                format!("foreach {variable} = {list} in {body}")
            }
            8 | 9 => {
                format!("if {} then {}else {}", self.value("bit", 2), self.block(depth - 1), self.block(depth - 1))
            }
            10 => format!("let level = {} in {}", self.value("int", 1), self.block(depth - 1)),
            _ => format!(
                "#ifndef SET\n def ( not read\n#else\ndef {name} : {};\n#endif\n",
                self.instance(self.classes.clone())
            ),
        }
    }
}
