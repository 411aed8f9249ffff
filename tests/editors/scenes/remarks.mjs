// What a build leaves beside its IR: optimization records and bitcode.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { llvmTool } from "../support/programs.mjs";
import { numbers, shows } from "../support/waiting.mjs";

const SOURCE = `float total(const float *cells, int count) {
  float sum = 0;
#pragma nounroll
  for (int i = 0; i < count; i++) sum += cells[i];
  return sum;
}
`;

function compile(code, source, ...flags) {
  code.write("total.c", source);
  const args = ["-O2", "-g", "-emit-llvm", "-fno-discard-value-names", ...flags, "total.c"];
  execFileSync(llvmTool("clang"), args, { cwd: code.folder });
}

export default {
  async "the record beside a file gives each loop its fate"(code) {
    compile(code, SOURCE, "-S", "-fsave-optimization-record");
    await code.open("total.ll");
    await shows(code.editor("total.ll"), /latch, exiting\s*not vectorized: cannot prove/);
    await code.goToLine(code.lineOf("total.ll", "for.body:"));
    await code.hover(async (hover) => {
      await shows(hover, /Remarks on the loop at total\.c:4:3.*floating-point operations/s);
      await code.screenshot("remarks");
    });
  },

  async "bitcode opens as text, and follows its file"(code) {
    const open = () => code.pick(join(code.folder, "total.bc"), "total.bc");
    compile(code, SOURCE, "-c");
    await code.setUserSettings({ "cyclens.disassembler": "/no/such/llvm-dis" });
    await open();
    await shows(
      code.view.locator("body"),
      /Cannot read total\.bc: it is LLVM bitcode, and \/no\/such\/llvm-dis failed/,
    );
    await code.screenshot("bitcode-refused");
    await code.closeAll();
    await code.setUserSettings({ "cyclens.disassembler": llvmTool("llvm-dis") });
    await open();
    await code.lens("1 cycle").waitFor();
    await numbers(code.tab("total.bc"), 1);
    await code.screenshot("bitcode");
    compile(code, SOURCE.replace("total", "renamed"), "-c");
    await shows(code.editor("total.bc.ll"), /@renamed/);
  },
};
