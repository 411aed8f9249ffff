//! Puts users' text into Markdown so that it stays text.

/// An inline code span.
pub fn code(text: &str) -> String {
    let text = text.replace(['\n', '\r'], " ");
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let pad = if text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Plain words, which may hold a user's.
pub fn text(text: &str) -> String {
    let escaped = |c: char| match c {
        '\n' | '\r' => " ".to_owned(),
        _ if c.is_ascii_punctuation() && !"(),-:.".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// A fenced block, highlighted as `language`.
pub fn code_block(text: &str, language: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backticks_cannot_close_the_span() {
        assert_eq!(code("a``](x)"), "```a``](x)```");
        assert_eq!(code("`a\nb"), "`` `a b ``");
        assert_eq!(code_block("```\n<b>", "llvm"), "````llvm\n```\n<b>\n````");
    }
}
