//! TableGen: its records against `llvm-tblgen`, and its patterns on the command line and over the protocol.

mod command_line;
mod editor;
mod programs;
mod records;

/// Ops that need none of MLIR's own files, whether those are installed or not.
const OPS: &str = r#"def T_Dialect : Dialect { let name = "t"; }
foreach name = ["Up", "Down"] in def name # "Op" : Op<T_Dialect, !tolower(name)> {
  let arguments = (ins AnyType:$value);
  let results = (outs AnyType);
}
"#;
const GO_UP: &str = "def GoUp : Pat<(DownOp $x), (UpOp $x)>;\n";
const GO_DOWN: &str = "def GoDown : Pat<(UpOp $x), (DownOp $x)>;\n";
