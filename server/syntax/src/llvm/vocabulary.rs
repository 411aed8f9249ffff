//! Every keyword of LLVM 3.7 to 22 outside metadata, and where each fits.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::model::Opcode;
use crate::model::typed::WordPlace;
use crate::model::types::{FLOATS, Type, TypeKind};

/// The last version whose keywords are all here.
pub const NEWEST_VERSION: u32 = 22;

const CALL_PREFIXES: &str = "tail musttail notail";
const TYPES: &str =
    "void label metadata token ptr target x86_mmx x86_amx half bfloat float double x86_fp80 fp128 ppc_fp128";
const CONSTANTS: &str = "true false null none undef poison zeroinitializer splat asm blockaddress dso_local_equivalent \
    no_cfi ptrauth";
const WRAP_FLAGS: &str = "nuw nsw";
const FAST_MATH_FLAGS: &str = "fast nnan ninf nsz arcp contract afn reassoc";
const ADDRESS_FLAGS: &str = "inbounds nusw nuw inrange";
const OTHER_FLAGS: &str = "exact disjoint nneg samesign volatile atomic weak inalloca swifterror";
const INTEGER_PREDICATES: &str = "eq ne ugt uge ult ule sgt sge slt sle";
const FLOAT_PREDICATES: &str = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true false";
const ORDERINGS: &str = "syncscope singlethread unordered monotonic acquire release acq_rel seq_cst";
const ATOMIC_OPERATIONS: &str = "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin fmaximum fminimum \
    uinc_wrap udec_wrap usub_cond usub_sat";
const ASM_FLAGS: &str = "sideeffect alignstack inteldialect unwind";
const LINKAGE: &str = "private internal available_externally linkonce linkonce_odr weak weak_odr common appending \
    extern_weak external dso_local dso_preemptable default hidden protected dllimport dllexport";
const GLOBAL_WORDS: &str = "global constant alias ifunc thread_local unnamed_addr local_unnamed_addr addrspace \
    externally_initialized";
const GLOBAL_PROPERTIES: &str = "align section partition comdat code_model no_sanitize_address no_sanitize_hwaddress \
    sanitize_address_dyninit sanitize_memtag";
const FUNCTION_PROPERTIES: &str = "unnamed_addr local_unnamed_addr addrspace section partition comdat gc prefix prologue \
    personality";
const CONVENTIONS: &str = "cc ccc fastcc coldcc tailcc ghccc swiftcc swifttailcc webkit_jscc anyregcc preserve_mostcc \
    preserve_allcc preserve_nonecc cxx_fast_tlscc cfguard_checkcc graalcc hhvmcc hhvm_ccc x86_stdcallcc x86_fastcallcc \
    x86_thiscallcc x86_vectorcallcc x86_regcallcc x86_intrcc x86_64_sysvcc x86_64_win64cc win64cc intel_ocl_bicc \
    arm_apcscc arm_aapcscc arm_aapcs_vfpcc aarch64_vector_pcs aarch64_sve_vector_pcs aarch64_sme_preservemost_from_x0 \
    aarch64_sme_preservemost_from_x1 aarch64_sme_preservemost_from_x2 msp430_intrcc avr_intrcc avr_signalcc ptx_kernel \
    ptx_device spir_kernel spir_func amdgpu_vs amdgpu_ls amdgpu_hs amdgpu_es amdgpu_gs amdgpu_ps amdgpu_cs \
    amdgpu_cs_chain amdgpu_cs_chain_preserve amdgpu_kernel amdgpu_gfx amdgpu_gfx_whole_wave m68k_rtdcc riscv_vector_cc \
    riscv_vls_cc cheriot_compartmentcallcc cheriot_compartmentcalleecc cheriot_librarycallcc";
const PARAMETER_ATTRIBUTES: &str = "align alignstack allocalign allocptr byref byval captures dead_on_return \
    dead_on_unwind dereferenceable dereferenceable_or_null elementtype immarg inalloca initializes inreg nest noalias \
    nocapture noext nofpclass nofree nonnull noundef preallocated range readnone readonly returned signext sret \
    swiftasync swifterror swiftself writable writeonly zeroext";
const FUNCTION_ATTRIBUTES: &str = "align alignstack allockind allocsize alwaysinline argmemonly builtin cold convergent \
    coro_elide_safe coro_only_destroy_when_complete disable_sanitizer_instrumentation fn_ret_thunk_extern hot \
    hybrid_patchable inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable memory minsize mustprogress \
    naked nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree noimplicitfloat \
    noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync \
    nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize preallocated presplitcoroutine readnone \
    readonly returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory \
    sanitize_memtag sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread \
    sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp \
    uwtable vscale_range willreturn writeonly";
const ENTITIES: &str = "define declare attributes source_filename module deplibs uselistorder uselistorder_bb";
/// The words that join the parts of an instruction.
const JOINTS: &str = "to x vscale within from unwind caller cleanup catch filter type opaque";

impl WordPlace {
    /// The keywords that fit there, the likeliest first.
    pub fn words(self) -> impl Iterator<Item = &'static str> {
        let lists: Vec<&'static str> = match self {
            WordPlace::Opcode => Opcode::INSTRUCTIONS.iter().map(|&(_, word)| word).chain([CALL_PREFIXES]).collect(),
            WordPlace::Flag(opcode) => [flags(opcode), &[TYPES]].concat(),
            WordPlace::Type => vec![TYPES],
            WordPlace::Value => [CONSTANTS, "addrspace"].into_iter().chain(constant_expressions()).collect(),
            WordPlace::ParameterAttribute => {
                [PARAMETER_ATTRIBUTES, CONSTANTS, "addrspace"].into_iter().chain(constant_expressions()).collect()
            }
            WordPlace::FunctionAttribute => vec![FUNCTION_ATTRIBUTES],
            WordPlace::Ordering => vec![ORDERINGS],
            WordPlace::AsmFlag => vec![ASM_FLAGS],
            WordPlace::Keyword(words) => vec![words],
            WordPlace::LineStart => {
                let beginnings = WordPlace::Opcode.words().chain([ENTITIES]);
                beginnings
                    .chain([FUNCTION_ATTRIBUTES, PARAMETER_ATTRIBUTES, TYPES, "unwind cleanup catch filter"])
                    .collect()
            }
            WordPlace::BeforeFunction => vec![LINKAGE, CONVENTIONS, PARAMETER_ATTRIBUTES, TYPES],
            WordPlace::AfterFunction => vec![FUNCTION_ATTRIBUTES, FUNCTION_PROPERTIES],
            WordPlace::BeforeGlobal => vec![LINKAGE, GLOBAL_WORDS],
            WordPlace::AfterGlobal => vec![GLOBAL_PROPERTIES],
        };
        lists.into_iter().flat_map(str::split_ascii_whitespace)
    }
}

fn constant_expressions() -> impl Iterator<Item = &'static str> {
    Opcode::INSTRUCTIONS.iter().filter(|(opcode, _)| opcode.may_be_constant()).map(|&(_, word)| word)
}

fn flags(opcode: Opcode) -> &'static [&'static str] {
    use Opcode::*;
    match opcode {
        Add | Sub | Mul | Shl | Trunc => &[WRAP_FLAGS],
        UDiv | SDiv | LShr | AShr => &["exact"],
        Or => &["disjoint"],
        ZExt | UiToFp => &["nneg"],
        FNeg | FAdd | FSub | FMul | FDiv | FRem | FpTrunc | FpExt | Phi | Select => &[FAST_MATH_FLAGS],
        ICmp => &[INTEGER_PREDICATES, "samesign"],
        FCmp => &[FLOAT_PREDICATES, FAST_MATH_FLAGS],
        GetElementPtr => &[ADDRESS_FLAGS],
        Alloca => &["inalloca swifterror"],
        Load | Store => &["volatile atomic"],
        CmpXchg => &["volatile weak"],
        AtomicRmw => &[ATOMIC_OPERATIONS, "volatile"],
        Fence => &[ORDERINGS],
        Call | Invoke | CallBr => &[FAST_MATH_FLAGS, CONVENTIONS, PARAMETER_ATTRIBUTES, "addrspace"],
        _ => &[],
    }
}

/// Whether a word is a predicate of `icmp`, or for any other opcode of `fcmp`.
pub fn is_predicate(opcode: Opcode, word: &str) -> bool {
    let predicates = if opcode == Opcode::ICmp { INTEGER_PREDICATES } else { FLOAT_PREDICATES };
    has_word(predicates, word)
}

pub fn is_fast_math_flag(word: &str) -> bool {
    has_word(FAST_MATH_FLAGS, word)
}

fn has_word(list: &str, word: &str) -> bool {
    list.as_bytes()
        .split(|&byte| byte == b' ')
        .any(|known| known.len() == word.len() && known.iter().eq(word.as_bytes()))
}

/// Whether an attribute's argument is a type.
pub(super) fn takes_type(attribute: &str) -> bool {
    matches!(attribute, "byref" | "byval" | "elementtype" | "inalloca" | "preallocated" | "sret")
}

pub(super) fn is_convention(word: &str) -> bool {
    let word = if word.starts_with("cc") { "cc" } else { word };
    CONVENTIONS.split_ascii_whitespace().any(|convention| convention == word)
}

/// What the grammar makes of a word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Keyword {
    Opcode(Opcode),
    Type(Type),
    Constant,
    /// A flag, predicate, attribute, linkage or the like.
    Modifier,
    Joint,
    Unknown,
}

static KEYWORDS: LazyLock<HashMap<&'static str, Keyword>> = LazyLock::new(|| {
    let modifiers = [
        [WRAP_FLAGS, FAST_MATH_FLAGS, ADDRESS_FLAGS, OTHER_FLAGS, INTEGER_PREDICATES, FLOAT_PREDICATES, ORDERINGS],
        [ATOMIC_OPERATIONS, ASM_FLAGS, LINKAGE, GLOBAL_WORDS, GLOBAL_PROPERTIES, FUNCTION_PROPERTIES, CONVENTIONS],
    ];
    let modifiers = modifiers.into_iter().flatten().chain([PARAMETER_ATTRIBUTES, FUNCTION_ATTRIBUTES]);
    let others = [
        (JOINTS, Keyword::Joint),
        (ENTITIES, Keyword::Joint),
        (CONSTANTS, Keyword::Constant),
        (CALL_PREFIXES, Keyword::Joint),
    ];
    // Where a word has two meanings, the later one is kept.
    let lists = modifiers.map(|list| (list, Keyword::Modifier)).chain(others);
    let mut keywords: HashMap<_, _> =
        lists.flat_map(|(list, keyword)| list.split_ascii_whitespace().map(move |word| (word, keyword))).collect();
    keywords.extend(TYPES.split_ascii_whitespace().map(|word| (word, Keyword::Type(primitive(word)))));
    keywords.extend(Opcode::INSTRUCTIONS.iter().map(|&(opcode, word)| (word, Keyword::Opcode(opcode))));
    keywords
});

fn primitive(word: &str) -> Type {
    match word {
        "void" => Type::VOID,
        "label" => Type::LABEL,
        "metadata" => Type::METADATA,
        "token" => Type::TOKEN,
        "ptr" => Type::PTR,
        // LLVM 20 and later read it as `<1 x i64>`.
        "x86_mmx" => Type::UNKNOWN,
        _ => FLOATS
            .iter()
            .position(|&(float, _)| float == word)
            .map_or(Type::compound(TypeKind::Target, word), Type::float),
    }
}

#[inline]
pub(super) fn keyword(word: &str) -> Keyword {
    KEYWORDS.get(word).copied().unwrap_or_else(|| numbered_keyword(word))
}

#[cold]
fn numbered_keyword(word: &str) -> Keyword {
    let digits = |prefix| word.strip_prefix(prefix).filter(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()));
    match (digits("i").and_then(|width| width.parse().ok()), word.as_bytes()) {
        (Some(width), _) => Keyword::Type(Type::integer(width)),
        (_, [b'b', b'0'..=b'9', ..]) => Keyword::Type(Type::UNKNOWN),
        (_, [b'u' | b's', b'0', b'x', ..]) => Keyword::Constant,
        _ if digits("cc").is_some() => Keyword::Modifier,
        _ => Keyword::Unknown,
    }
}
