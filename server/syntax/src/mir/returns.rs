//! Which instructions may leave their function. Targets with conditional returns give them no edge.

/// Whether an opcode is named as a return or a tail call is.
pub fn may_return(opcode: &str) -> bool {
    const PARTS: [&str; 7] = ["RET", "Return", "return", "jmpret", "TAILJMP", "BCall", "MOVPCLR"];
    // PowerPC's branches to the link register, and SystemZ's sibling calls.
    let is_to_link = opcode.starts_with('B') && opcode.trim_end_matches(['8', 'n', 'm', 'p']).ends_with("LR");
    let is_sibling_call = matches!(opcode, "CallBRCL" | "CallBCR");
    // AArch64's `BLR` is a call.
    is_to_link && opcode != "BLR" || is_sibling_call || PARTS.iter().any(|part| opcode.contains(part))
}
