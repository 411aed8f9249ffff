// Tells IR from other text by how it starts. The server takes whatever it is given for IR, so this is stricter.

export type Language = "llvm" | "mlir" | "llvm-mir";

/** A log may open with the compiler's warnings, and a test with its comments. */
export const LINES_SEARCHED = 200;

const BANNERS: [Language, RegExp][] = [
  ["llvm", /^(; |# )?\*\*\* (IR Dump|Dump of (Module )?IR) /m],
  ["mlir", /^\/\/ (-----\/\/|\*\*\*) IR Dump /m],
];

const OPENINGS: [Language, RegExp][] = [
  ["llvm-mir", /^# Machine code for function /],
  ["llvm", /^(; ModuleID = |source_filename = "|target (datalayout|triple) = ")/],
  ["llvm", /^(define|declare) [^@]*\S @[-\w$."]/],
  ["llvm", /^(@\S+ = (\S+ )*?(global|constant|alias|ifunc) |%\S+ = type |\$\S+ = comdat )/],
  ["mlir", /^([a-z_]\w*(\.\w+)+ ([a-z_]+ ){0,3}@[\w"]|"\w+(\.\w+)+"\(\) )/],
  ["mlir", /^(builtin\.)?module (\{\s*$|@|attributes \{)/],
  ["mlir", /^[#!][\w.$]+ = (affine_(map|set)<|loc\(|[#!]\w+[.<])/],
];

const COMMENT = /^(;|\/\/|#( |$)|$)/;
const YAML = /^(---|name: )/;
const IN_MACHINE_IR = /^ +(; ModuleID = |define .*@|bb\.\d.*:)/m;

export function languageOfLog(head: string): Language | undefined {
  return BANNERS.find(([, banner]) => banner.test(head))?.[0];
}

/** By a banner, or else by the first line that is no comment. Prose that quotes some IR further down is not IR. */
export function languageOf(head: string): Language | undefined {
  const ofLog = languageOfLog(head);
  if (ofLog) return ofLog;
  for (const whole of head.split(/\r\n?|\n/)) {
    const line = whole.trimStart().slice(0, 1000);
    const language = OPENINGS.find(([, opening]) => opening.test(line))?.[0];
    if (language) return language;
    if (!COMMENT.test(line)) return YAML.test(line) && IN_MACHINE_IR.test(head) ? "llvm-mir" : undefined;
  }
  return undefined;
}
