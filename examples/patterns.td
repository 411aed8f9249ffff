// Rewrite patterns for a small dialect. Two of them undo each other, and one needs its constraint to end.
//
//   cyclens patterns examples/patterns.td

include "mlir/IR/PatternBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Calc_Dialect : Dialect {
  let name = "calc";
}

class Calc_Op<string mnemonic, dag operands> : Op<Calc_Dialect, mnemonic, [Pure]> {
  let arguments = operands;
  let results = (outs F32:$result);
}

def Calc_InverseOp : Calc_Op<"inverse", (ins F32:$value)>;

foreach name = ["Plus", "Times", "Divide"] in
  def Calc_ # name # Op : Calc_Op<!tolower(name), (ins F32:$left, F32:$right)>;

def DivideByInverse : Pat<(Calc_DivideOp $x, $y), (Calc_TimesOp $x, (Calc_InverseOp $y))>;

def FuseInverse : Pat<(Calc_TimesOp $x, (Calc_InverseOp $y)), (Calc_DivideOp $x, $y)>;

def InverseTwice : Pat<(Calc_InverseOp (Calc_InverseOp $x)), (replaceWithValue $x)>;

def IsOutOfOrder : Constraint<CPred<"comesAfter($0, $1)">>;

def SortOperands : Pat<(Calc_PlusOp $x, $y), (Calc_PlusOp $y, $x), [(IsOutOfOrder $x, $y)]>;
