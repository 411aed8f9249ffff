//! LLVM's instructions.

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
            /// Any machine instruction.
            Machine,
            /// The `successors:` line of a machine block.
            SuccessorList,
        }

        impl Opcode {
            /// Every instruction with its keyword.
            pub const INSTRUCTIONS: &[(Opcode, &str)] = &[$((Opcode::$variant, $word),)*];

            #[inline]
            pub fn from_word(word: &str) -> Option<Opcode> {
                Opcode::from_bytes(word.as_bytes())
            }

            #[inline]
            #[allow(non_upper_case_globals)]
            pub(crate) fn from_bytes(word: &[u8]) -> Option<Opcode> {
                $(const $variant: &[u8] = $word.as_bytes();)*
                match word {
                    $($variant => Some(Opcode::$variant),)*
                    _ => None,
                }
            }

            /// The fewest comma-separated operands that any version accepts.
            pub(crate) fn fewest_operands(self) -> u32 {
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
    #[inline]
    fn is_within(self, first: Opcode, last: Opcode) -> bool {
        (first as u8..=last as u8).contains(&(self as u8))
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        self.is_within(Opcode::Ret, Opcode::Unreachable)
    }

    /// Arithmetic, logic and comparisons: two operands, and only the first has its type written.
    #[inline]
    pub fn is_binary(self) -> bool {
        self.is_within(Opcode::Add, Opcode::FCmp)
    }

    #[inline]
    pub fn is_cast(self) -> bool {
        self.is_within(Opcode::Trunc, Opcode::AddrSpaceCast)
    }

    #[inline]
    pub fn is_call(self) -> bool {
        (self == Opcode::Call) | self.is_within(Opcode::Invoke, Opcode::CallBr)
    }

    /// Whether some version has a constant expression of the same name.
    pub(crate) fn may_be_constant(self) -> bool {
        self.is_within(Opcode::FNeg, Opcode::InsertValue)
            || self.is_cast()
            || matches!(self, Opcode::GetElementPtr | Opcode::Select)
    }

    /// Whether it takes a number when it has no name. A call does unless it returns `void`.
    pub(crate) fn has_result(self) -> bool {
        match self {
            Opcode::Invoke | Opcode::CallBr | Opcode::CatchSwitch => true,
            Opcode::Store | Opcode::Fence | Opcode::DebugRecord | Opcode::UseListOrder | Opcode::Unknown => false,
            _ => !self.is_terminator(),
        }
    }
}
