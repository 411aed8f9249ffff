// Every way in which MLIR can name something, for the tests of navigation and rename.

#shift = affine_map<(d0) -> (d0 + 1)>
!cell = memref<4xi32>
#loc1 = loc("sum.c":3:9)

module @outer attributes {acme.main = @inner::@twice} {
  module @inner {
    func.func @twice(%x: i32) -> (i32, i32) {
      return %x, %x : i32, i32
    }
  }
  "func.func"() <{function_type = () -> (), sym_name = "generic"}> ({
    "func.return"() : () -> ()
  }) : () -> ()
  func.func private @twice(i32) -> (i32, i32)

  func.func @sum(%cells: !cell, %n: index, %go: i1) -> i32 {
    %0 = arith.constant 0 : i32 loc(#loc1)
    %c1 = affine.apply #shift(%n)
    %r:2 = call @twice(%0) : (i32) -> (i32, i32)
    call @generic() : () -> ()
    %1 = scf.for %i = %c1 to %n step %c1 iter_args(%total = %r#0) -> (i32) {
      %3 = memref.load %cells[%i] : !cell
      %4 = arith.addi %total, %3 : i32
      scf.yield %4 : i32
    }
    scf.if %go {
      %3 = arith.addi %1, %r#1 : i32
    }
    cf.br ^bb1(%1 : i32)
  ^bb1(%2: i32):
    %next = arith.addi %2, %2 : i32
    cf.cond_br %go, ^bb1(%next : i32), ^done
  ^done:
    return %next : i32
  }
}
