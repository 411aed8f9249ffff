//! Users' text, made safe for a terminal.

use std::borrow::Cow;

/// Spells out control characters, so that a name in a user's file cannot drive the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}
