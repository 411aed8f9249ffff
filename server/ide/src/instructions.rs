//! What each LLVM instruction does, in one line of Markdown.

use cyclens_syntax::Opcode::{self, *};

pub(crate) fn account(opcode: Opcode) -> Option<&'static str> {
    Some(match opcode {
        Ret => "Leaves the function, handing the caller a value unless the type is `void`.",
        Br => "Goes to one block, or to the first of two if an `i1` is true and else to the second.",
        Switch => "Goes to the block listed for an integer's value, or to the default block if none is.",
        IndirectBr => "Goes to the block whose address a pointer holds, which must be one of those listed.",
        Invoke => "Calls a function, then goes to the `to` block if it returns, or to the `unwind` block if it throws.",
        CallBr => "Calls inline assembly that may fall through to the `to` block or jump to one of those listed.",
        Resume => "Sends an exception that a `landingpad` stopped on its way to the caller.",
        CatchSwitch => "Offers an exception to each listed `catchpad` block in turn, and unwinds on if none takes it.",
        CatchRet => "Ends the handling that a `catchpad` began, and goes to a block of ordinary code.",
        CleanupRet => "Ends the cleanup that a `cleanuppad` began, and lets the exception unwind further.",
        Unreachable => "Promises that control never gets here; if it does, the behaviour is undefined.",
        FNeg => "Flips the sign bit of a floating-point value, even of a zero or a NaN.",
        Add => "Adds two integers, wrapping round; with `nsw` or `nuw`, that kind of overflow gives poison.",
        Sub => "Takes the second integer from the first, wrapping round; with `nsw` or `nuw`, overflow gives poison.",
        Mul => "Multiplies two integers and keeps the low bits; with `nsw` or `nuw`, overflow gives poison.",
        FAdd => "Adds two floating-point values and rounds the sum.",
        FSub => "Takes the second floating-point value from the first and rounds the difference.",
        FMul => "Multiplies two floating-point values and rounds the product.",
        FDiv => "Divides the first floating-point value by the second and rounds the quotient.",
        FRem => "Gives the floating-point remainder, with the sign of the first operand, as C's `fmod` does.",
        UDiv => "Divides unsigned integers, rounding down. Dividing by zero is undefined behaviour.",
        SDiv => "Divides signed integers, rounding towards zero. Dividing by zero, or the minimum by -1, is undefined.",
        URem => "Gives what is left after unsigned division. Dividing by zero is undefined behaviour.",
        SRem => "Gives what is left after signed division, with the first operand's sign. Undefined where `sdiv` is.",
        Shl => "Moves bits to the left, filling with zeros. A shift by the width or more gives poison.",
        LShr => "Moves bits to the right, filling with zeros. A shift by the width or more gives poison.",
        AShr => "Moves bits to the right, filling with the sign bit. A shift by the width or more gives poison.",
        And => "Sets each bit that is set in both operands.",
        Or => "Sets each bit that is set in either operand; with `disjoint`, a bit set in both gives poison.",
        Xor => "Sets each bit in which the operands differ. With -1, it inverts the other operand.",
        ICmp => "Compares integers or pointers to give an `i1`. Predicates in `s` are signed, those in `u` unsigned.",
        FCmp => {
            "Compares floating-point values to give an `i1`. On a NaN, predicates in `o` fail and those in `u` hold."
        }
        ExtractElement => "Reads one lane of a vector. An index past the end gives poison.",
        InsertElement => "Copies a vector with one lane replaced. An index past the end gives poison.",
        ShuffleVector => {
            "Builds a vector from lanes of two others, which a constant mask picks as if they were joined."
        }
        ExtractValue => "Reads the member of a struct or array value that a path of constant indices leads to.",
        InsertValue => "Copies a struct or array value with the member at a path of constant indices replaced.",
        Alloca => "Sets aside uninitialized stack memory until the function returns, and gives its address.",
        Load => "Reads a value of the given type from the memory that a pointer points to.",
        Store => "Writes the first operand to the memory that the second points to.",
        Fence => "Orders the memory accesses before it against those after it, as other threads see them.",
        CmpXchg => {
            "Atomically stores a new value if memory holds the expected one; gives the old value and a success flag."
        }
        AtomicRmw => {
            "Atomically combines a value in memory with an operand, and gives the value that was there before."
        }
        GetElementPtr => "Computes an address from a pointer and indices into a type. It reads no memory.",
        Trunc => "Narrows an integer by dropping its high bits.",
        ZExt => "Widens an integer by adding zeros at the top.",
        SExt => "Widens an integer by repeating its sign bit.",
        FpTrunc => "Rounds a floating-point value to a narrower type.",
        FpExt => "Converts a floating-point value to a wider type.",
        FpToUi => "Rounds a floating-point value towards zero to an unsigned integer; poison if that does not fit.",
        FpToSi => "Rounds a floating-point value towards zero to a signed integer; poison if that does not fit.",
        UiToFp => "Converts an unsigned integer to the nearest floating-point value.",
        SiToFp => "Converts a signed integer to the nearest floating-point value.",
        PtrToInt => "Gives all the bits of a pointer as an integer, cut or zero-extended to fit.",
        PtrToAddr => "Gives only the address in a pointer as an integer, without exposing its provenance.",
        IntToPtr => "Makes a pointer from an integer, cut or zero-extended to fit.",
        BitCast => "Reads the same bits as another type of the same size.",
        AddrSpaceCast => "Converts a pointer to another address space, which may change its bits.",
        Phi => "Takes the value that is paired with the block from which control has just come.",
        Select => "Gives its second operand if the first is true, else its third, with no branch.",
        Freeze => "Passes a value on unchanged, but fixes `undef` or poison as one arbitrary value.",
        Call => "Runs a function with the given arguments, and goes on with its result.",
        VaArg => "Reads the next variadic argument as the given type, and moves the `va_list` on.",
        LandingPad => "Receives an exception at an `invoke`'s unwind block; its clauses say which ones stop here.",
        CatchPad => "Begins one handler of a `catchswitch`, and gives a token that stands for it.",
        CleanupPad => "Begins code that runs as an exception passes through, and gives a token that stands for it.",
        DebugRecord => "Tells a debugger about a source variable or label from here on. It runs no code.",
        UseListOrder => "Records the order of a value's uses in memory. It does not change what the code means.",
        Unknown | Entity | Dialect | Machine | SuccessorList => return None,
    })
}
