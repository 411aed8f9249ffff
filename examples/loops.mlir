// Loop ops and cycles of blocks nest with each other: a solver that sweeps a grid
// until it settles, and searches for a step size in each cell.
//
//   cyclens cycles examples/loops.mlir

module {
  func.func private @residual(f32, f32) -> f32

  func.func @relax(%grid: memref<?x?xf32>, %tolerance: f32) -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %none = arith.constant 0 : i32
    %once = arith.constant 1 : i32
    %zero = arith.constant 0.0 : f32
    %half = arith.constant 0.5 : f32
    %rows = memref.dim %grid, %c0 : memref<?x?xf32>
    %columns = memref.dim %grid, %c1 : memref<?x?xf32>
    cf.br ^sweep(%none : i32)

  ^sweep(%sweeps: i32):
    %change = scf.for %row = %c0 to %rows step %c1 iter_args(%total = %zero) -> (f32) {
      %row_change = scf.for %column = %c0 to %columns step %c1 iter_args(%sum = %total) -> (f32) {
        %cell = memref.load %grid[%row, %column] : memref<?x?xf32>
        %step = scf.execute_region -> f32 {
          cf.br ^try(%cell : f32)
        ^try(%guess: f32):
          %error = func.call @residual(%cell, %guess) : (f32, f32) -> f32
          %small = arith.cmpf olt, %error, %tolerance : f32
          cf.cond_br %small, ^accept, ^halve
        ^halve:
          %shorter = arith.mulf %guess, %half : f32
          cf.br ^try(%shorter : f32)
        ^accept:
          scf.yield %guess : f32
        }
        %relaxed = arith.subf %cell, %step : f32
        memref.store %relaxed, %grid[%row, %column] : memref<?x?xf32>
        %size = math.absf %step : f32
        %next = arith.addf %sum, %size : f32
        scf.yield %next : f32
      }
      scf.yield %row_change : f32
    }
    %count = arith.addi %sweeps, %once : i32
    %settled = arith.cmpf olt, %change, %tolerance : f32
    cf.cond_br %settled, ^done, ^sweep(%count : i32)

  ^done:
    return %count : i32
  }
}
