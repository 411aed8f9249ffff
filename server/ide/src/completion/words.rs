//! The fixed words that completion offers, each list separated by spaces.

pub(super) const ENTITIES: &str = "define declare attributes target source_filename";
pub(super) const CALL_PREFIXES: &str = "tail musttail notail";
pub(super) const TYPES: &str = "i1 i8 i16 i32 i64 i128 ptr half bfloat float double void label";
pub(super) const CONSTANTS: &str = "true false null poison undef zeroinitializer";
pub(super) const INTEGER_PREDICATES: &str = "eq ne ugt uge ult ule sgt sge slt sle";
pub(super) const FLOAT_PREDICATES: &str = "oeq one ogt oge olt ole ord ueq une ugt uge ult ule uno true false";
pub(super) const DEBUG_RECORDS: &str = "#dbg_value #dbg_declare #dbg_assign #dbg_label";
pub(super) const ATTACHMENTS: &str =
    "!dbg !tbaa !prof !range !llvm.loop !nonnull !noundef !noalias !alias.scope !invariant.load !nontemporal";
pub(super) const MLIR_OPS: &str = "module func.func func.call func.return return cf.br cf.cond_br cf.switch cf.assert \
    scf.for scf.if scf.while scf.condition scf.yield scf.parallel scf.forall scf.execute_region \
    affine.for affine.if affine.apply affine.load affine.store affine.yield \
    arith.constant arith.addi arith.subi arith.muli arith.divsi arith.divui arith.remsi arith.remui arith.andi \
    arith.ori arith.xori arith.shli arith.shrsi arith.shrui arith.cmpi arith.addf arith.subf arith.mulf arith.divf \
    arith.negf arith.cmpf arith.select arith.extsi arith.extui arith.trunci arith.index_cast arith.sitofp \
    arith.fptosi memref.alloc memref.alloca memref.dealloc memref.load memref.store memref.dim \
    tensor.empty tensor.extract tensor.insert tensor.dim";
