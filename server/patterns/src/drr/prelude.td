// What a pattern needs of MLIR's own files, so that it can be read where they are missing. Only the names of classes
// and fields and the order of arguments are theirs. Each real definition takes the place of the one here.

def ins; def outs; def addBenefit;
def replaceWithValue; def location; def returnType; def either; def variadic;

class CPred<string text> { string predExpr = text; }
class Constraint<CPred test, string words = ""> { CPred predicate = test; }
class ConstantAttr<Constraint kind, string text> { Constraint attr = kind; string value = text; }
class Variadic<Constraint element> { Constraint baseType = element; }
class Optional<Constraint element> { Constraint baseType = element; }
class NativeCodeCall<string text, int count = 1> { string expression = text; int numReturns = count; }
class NativeCodeCallVoid<string text> : NativeCodeCall<text, 0>;

class Dialect { string name = ?; }
class Arguments<dag given> { dag arguments = given; }
class Results<dag given> { dag results = given; }
class Op<Dialect owner, string word, list<Constraint> marks = []> : Arguments<(ins)>, Results<(outs)> {
  Dialect opDialect = owner;
  string opName = word;
  list<Constraint> traits = marks;
}

class Pattern<dag source, list<dag> results, list<dag> preds = [], list<dag> supplemental_results = [],
              dag benefitAdded = (addBenefit 0)> {
  dag sourcePattern = source;
  list<dag> resultPatterns = results;
  list<dag> constraints = preds;
  dag benefitDelta = benefitAdded;
}
class Pat<dag pattern, dag result, list<dag> preds = [], list<dag> supplemental_results = [],
          dag benefitAdded = (addBenefit 0)> : Pattern<pattern, [result], preds, [], benefitAdded>;
