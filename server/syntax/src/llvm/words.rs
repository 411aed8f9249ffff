//! The words of LLVM IR that the parser acts on.

use crate::Linkage;

macro_rules! opcodes {
    ($($variant:ident $word:literal $operands:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode {
            $($variant,)*
            /// `#dbg_value` and its relatives.
            DebugRecord,
            /// `uselistorder`, which is written like an instruction but is none.
            UseListOrder,
            /// An instruction of a later LLVM, or a misspelling.
            Unknown,
            /// A top-level entity of LLVM IR.
            Entity,
            /// Any MLIR op.
            Dialect,
        }

        impl Opcode {
            /// Every instruction with its keyword.
            pub const INSTRUCTIONS: &[(Opcode, &str)] = &[$((Opcode::$variant, $word),)*];

            pub fn from_word(word: &str) -> Option<Opcode> {
                match word {
                    $($word => Some(Opcode::$variant),)*
                    _ => None,
                }
            }

            /// The fewest comma-separated operands that any version accepts.
            pub(super) fn fewest_operands(self) -> u32 {
                match self {
                    $(Opcode::$variant => $operands,)*
                    _ => 0,
                }
            }
        }
    };
}

opcodes! {
    Ret "ret" 1, Br "br" 1, Switch "switch" 2, IndirectBr "indirectbr" 2, Invoke "invoke" 1, CallBr "callbr" 1,
    Resume "resume" 1, CatchSwitch "catchswitch" 1, CatchRet "catchret" 1, CleanupRet "cleanupret" 1,
    Unreachable "unreachable" 0,
    FNeg "fneg" 1, Add "add" 2, FAdd "fadd" 2, Sub "sub" 2, FSub "fsub" 2, Mul "mul" 2, FMul "fmul" 2,
    UDiv "udiv" 2, SDiv "sdiv" 2, FDiv "fdiv" 2, URem "urem" 2, SRem "srem" 2, FRem "frem" 2,
    Shl "shl" 2, LShr "lshr" 2, AShr "ashr" 2, And "and" 2, Or "or" 2, Xor "xor" 2, ICmp "icmp" 2, FCmp "fcmp" 2,
    ExtractElement "extractelement" 2, InsertElement "insertelement" 3, ShuffleVector "shufflevector" 3,
    ExtractValue "extractvalue" 2, InsertValue "insertvalue" 3,
    Alloca "alloca" 1, Load "load" 1, Store "store" 2, Fence "fence" 1, CmpXchg "cmpxchg" 3, AtomicRmw "atomicrmw" 2,
    GetElementPtr "getelementptr" 1,
    Trunc "trunc" 1, ZExt "zext" 1, SExt "sext" 1, FpTrunc "fptrunc" 1, FpExt "fpext" 1, FpToUi "fptoui" 1,
    FpToSi "fptosi" 1, UiToFp "uitofp" 1, SiToFp "sitofp" 1, PtrToInt "ptrtoint" 1, PtrToAddr "ptrtoaddr" 1,
    IntToPtr "inttoptr" 1, BitCast "bitcast" 1, AddrSpaceCast "addrspacecast" 1,
    Phi "phi" 1, Select "select" 3, Freeze "freeze" 1, Call "call" 1, VaArg "va_arg" 2, LandingPad "landingpad" 1,
    CatchPad "catchpad" 1, CleanupPad "cleanuppad" 1,
}

impl Opcode {
    fn is_within(self, first: Opcode, last: Opcode) -> bool {
        (first as u8..=last as u8).contains(&(self as u8))
    }

    pub fn is_terminator(self) -> bool {
        self.is_within(Opcode::Ret, Opcode::Unreachable)
    }

    /// Arithmetic, logic and comparisons: two operands, and only the first has its type written.
    pub fn is_binary(self) -> bool {
        self.is_within(Opcode::Add, Opcode::FCmp)
    }

    pub fn is_cast(self) -> bool {
        self.is_within(Opcode::Trunc, Opcode::AddrSpaceCast)
    }

    pub fn is_call(self) -> bool {
        matches!(self, Opcode::Call | Opcode::Invoke | Opcode::CallBr)
    }

    /// Whether some version has a constant expression of the same name.
    pub(super) fn may_be_constant(self) -> bool {
        self.is_within(Opcode::FNeg, Opcode::InsertValue)
            || self.is_cast()
            || matches!(self, Opcode::GetElementPtr | Opcode::Select)
    }

    /// Whether it takes a number when it has no name. A call does unless it returns `void`.
    pub(super) fn has_result(self) -> bool {
        match self {
            Opcode::Invoke | Opcode::CallBr | Opcode::CatchSwitch => true,
            Opcode::Store | Opcode::Fence | Opcode::DebugRecord | Opcode::UseListOrder | Opcode::Unknown => false,
            _ => !self.is_terminator(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Word {
    Opcode(Opcode),
    Type,
    Void,
    Label,
    Metadata,
    /// `tail`, `musttail` or `notail`.
    CallPrefix,
    /// A type comes next.
    BeforeType,
    /// A value with no type comes next.
    BeforeValue,
    /// It belongs to the instruction before it, even at the start of a line.
    Clause,
    /// It begins a top-level entity and nothing else.
    Entity,
    Other,
}

#[inline]
pub(super) fn classify(word: &str) -> Word {
    match word.as_bytes() {
        [b'i', b'0'..=b'9', ..] | b"ptr" => Word::Type,
        b"align" | b"unwind" | b"cleanup" | b"caller" | b"null" | b"undef" | b"poison" | b"true" | b"false" => {
            Word::Clause
        }
        b"zeroinitializer" | b"none" => Word::Clause,
        b"label" => Word::Label,
        b"void" => Word::Void,
        b"metadata" => Word::Metadata,
        b"tail" | b"musttail" | b"notail" => Word::CallPrefix,
        b"to" | b"x" | b"catch" | b"filter" | b"inbounds" | b"nuw" | b"nusw" | b"volatile" | b"atomic" => {
            Word::BeforeType
        }
        b"personality" | b"prefix" | b"prologue" => Word::BeforeType,
        b"within" | b"from" => Word::BeforeValue,
        b"define" | b"declare" | b"attributes" | b"source_filename" => Word::Entity,
        b"uselistorder" => Word::Opcode(Opcode::UseListOrder),
        _ if is_type_word(word) => Word::Type,
        _ => Opcode::from_word(word).map_or(Word::Other, Word::Opcode),
    }
}

/// Whether a word begins a type that a value can have.
pub fn is_type_word(word: &str) -> bool {
    matches!(word.as_bytes(), [b'i' | b'b', b'0'..=b'9', ..])
        || matches!(word, "ptr" | "half" | "bfloat" | "float" | "double" | "fp128" | "token" | "target")
        || matches!(word, "x86_fp80" | "ppc_fp128" | "x86_amx" | "x86_mmx")
}

pub(super) fn linkage(word: &str) -> Option<Linkage> {
    Some(match word {
        "external" => Linkage::External,
        "private" => Linkage::Private,
        "internal" => Linkage::Internal,
        "available_externally" => Linkage::AvailableExternally,
        "linkonce" | "linkonce_odr" => Linkage::LinkOnce,
        "weak" | "weak_odr" => Linkage::Weak,
        "common" => Linkage::Common,
        "appending" => Linkage::Appending,
        "extern_weak" => Linkage::ExternWeak,
        _ => return None,
    })
}

/// Whether a calling convention, by name or as the N of `cc N`, marks a kernel.
pub(super) fn is_kernel_convention(convention: &str) -> bool {
    matches!(convention, "ptx_kernel" | "spir_kernel" | "amdgpu_kernel" | "71" | "76" | "91")
}
