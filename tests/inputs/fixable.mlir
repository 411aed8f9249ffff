func.func @entries(%c: i1, %n: i32, %x: f32) {
  cf.cond_br %c, ^left(%n : i32), ^right(%x, %n : f32, i32)
^left(%i: i32):  // 2 preds: ^bb0, ^right
  "cf.cond_br"(%c, %x, %i)[^right, ^done] <{operandSegmentSizes = array<i32: 1, 2, 0>}> : (i1, f32, i32) -> ()
^right(%y: f32, %j: i32):
  cf.br ^left(%j : i32)
^stale:
  cf.br ^done
^done:
  return
}
func.func @orphan(%n: i32, %stop: i1) {
  %one = arith.constant 1 : i32
  cf.switch %one : i32, [default: ^wait(%n : i32), 0: ^test(%n : i32)]
^test(%i: i32):
  cf.cond_br %stop, ^again, ^step
^step:
  %next = arith.addi %i, %one : i32
  cf.br ^test(%next : i32)
^wait(%w: i32):
  cf.br ^again
^again:
  cf.br ^wait(%n : i32)
}
