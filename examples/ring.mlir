// What is left of `while (true) { log(); pause(); }` once the calls are compiled
// out: blocks that only branch to each other. `mlir-opt --canonicalize` of
// LLVM 19 never finishes on it.

func.func private @report(i32)

func.func @check_status(%status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %status, %zero : i32
  cf.cond_br %ok, ^done, ^fail
^fail:
  func.call @report(%status) : (i32) -> ()
  cf.br ^log
^log:
  cf.br ^pause
^pause:
  cf.br ^log
^done:
  return %status : i32
}
