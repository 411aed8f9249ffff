//! Commands as text: one that the user wrote as a line, one that we print, and response files.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Splits it at spaces outside quotes. No shell sees it, so nothing is expanded.
pub fn split(line: &str) -> Result<Vec<String>, String> {
    let line = if cfg!(windows) { line.replace('\\', "/") } else { line.to_owned() };
    shlex::split(&line).ok_or_else(|| "a quote is not closed".to_owned())
}

/// The words of a command with lit's substitutions made: `%s` is the file, `%S` or `%p` the `folder` of the test, `%t`
/// a temporary name and `%%` a percent sign. A path stays one word whatever it holds.
pub fn expand(line: &str, file: &Path, folder: &Path, temporary: &Path) -> Result<Vec<String>, String> {
    let expand = |word: String| {
        if matches!(&*word, "|" | "<" | ">" | "&&" | "2>&1") {
            return Err(format!("no shell runs the command, so it cannot have `{word}`"));
        }
        let (mut expanded, mut rest) = (String::new(), &*word);
        while let Some((before, after)) = rest.split_once('%') {
            let length = after.find(|c: char| !c.is_ascii_alphabetic() && c != '_').unwrap_or(after.len());
            let value = match &after[..length] {
                "s" => file.to_string_lossy(),
                "S" | "p" => folder.to_string_lossy(),
                "t" => temporary.to_string_lossy(),
                "" if after.starts_with('%') => "%".into(),
                _ => return Err(format!("only the test suite knows what `{word}` stands for; spell it out")),
            };
            expanded.extend([before, &value]);
            rest = &after[1..];
        }
        Ok(expanded + rest)
    };
    split(line)?.into_iter().map(expand).collect()
}

/// A command as this host's shell would take it.
pub fn join(words: &[impl AsRef<str>]) -> String {
    let quote = if cfg!(windows) { quote_for_windows } else { quote_for_posix };
    words.iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

fn is_plain(word: &str, punctuation: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || punctuation.contains(c))
}

fn quote_for_posix(word: &str) -> String {
    if is_plain(word, "-_=+./:,@%") { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// By the rules of Microsoft's C runtime: backslashes are doubled only before a quote.
fn quote_for_windows(word: &str) -> String {
    if is_plain(word, r"-_=+./:,@\~") {
        return word.to_owned();
    }
    let closed = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    format!("\"{}\"", word.split('"').map(closed).collect::<Vec<_>>().join("\\\""))
}

/// The words of a response file, as LLVM's tools read it on this host. A quote left open ends with the file.
pub fn split_response_file(text: &str) -> Vec<String> {
    words_of(text, cfg!(windows))
}

fn words_of(text: &str, is_windows: bool) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut rest = text.chars().peekable();
    while let Some(c) = rest.next() {
        if c.is_ascii_whitespace() && quote.is_none() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match c {
            '\\' if is_windows => {
                let count = 1 + std::iter::from_fn(|| rest.next_if_eq(&'\\')).count();
                let is_before_quote = rest.peek() == Some(&'"');
                word.push_str(&"\\".repeat(if is_before_quote { count / 2 } else { count }));
                word.extend(rest.next_if(|_| is_before_quote && count % 2 == 1));
            }
            '\\' => word.push(rest.next().unwrap_or(c)),
            _ if quote == Some(c) => match rest.next_if(|&next| is_windows && next == c) {
                Some(doubled) => word.push(doubled),
                None => quote = None,
            },
            _ if quote.is_none() && (c == '"' || c == '\'' && !is_windows) => quote = Some(c),
            _ => word.push(c),
        }
    }
    words.extend(word);
    words
}

/// The command with the words of each `@file` in its place. One that cannot be read, or that names itself, stays.
pub fn with_response_files(command: &[String], directory: &Path) -> Vec<String> {
    fn expand(words: &[String], directory: &Path, open: &mut Vec<PathBuf>, expanded: &mut Vec<String>) {
        for word in words {
            let path = word.strip_prefix('@').map(|path| directory.join(path)).filter(|path| !open.contains(path));
            match path.and_then(|path| Some((read_text(&path)?, path))) {
                Some((text, path)) => {
                    open.push(path);
                    expand(&split_response_file(&text), directory, open, expanded);
                    open.pop();
                }
                None => expanded.push(word.clone()),
            }
        }
    }
    let mut expanded = Vec::new();
    expand(command, directory, &mut Vec::new(), &mut expanded);
    expanded
}

/// MSBuild writes its response files in UTF-16. None for a program, which follows an `@` in a batch file.
pub(crate) fn read_text(path: &Path) -> Option<String> {
    let (mut file, mut bytes) = (path.is_file().then(|| fs::File::open(path))?.ok()?, Vec::new());
    file.by_ref().take(512).read_to_end(&mut bytes).ok()?;
    if encoding_rs::UTF_8.decode(&bytes).0.contains('\0') {
        return None;
    }
    file.read_to_end(&mut bytes).ok()?;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_host_reads_its_own_quoting() {
        assert_eq!(
            words_of("a\\ b 'c \"d' \"e\\\"\"\r\n-I\\\\x 'open", false),
            ["a b", "c \"d", "e\"", "-I\\x", "open"]
        );
        assert_eq!(
            words_of(r#"C:\a\b "C:\a b\\" it's \"x\" "y""z" a\\\"b """#, true),
            [r"C:\a\b", r"C:\a b\", "it's", "\"x\"", "y\"z", r#"a\"b"#, ""]
        );
    }

    #[test]
    fn a_printed_command_splits_into_the_same_words() {
        let words = ["opt", "", "a b", r"C:\a b\", r"C:\plain", "it's", r#"-DX="\"y""#, "$HOME", "a&b"];
        assert_eq!(shlex::split(&words.map(quote_for_posix).join(" ")).unwrap(), words);
        assert_eq!(words_of(&words.map(quote_for_windows).join(" "), true), words);
        assert_eq!([r"C:\plain", "a&b"].map(quote_for_windows), [r"C:\plain", "\"a&b\""]);
    }

    #[test]
    fn response_files_nest_and_may_be_in_utf16() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("outer"), "@inner -c @outer @missing").unwrap();
        fs::write(folder.path().join("inner"), b"\xff\xfe-\0g\0").unwrap();
        let words = with_response_files(&["cc".into(), "@outer".into()], folder.path());
        assert_eq!(words, ["cc", "-g", "-c", "@outer", "@missing"]);
    }

    #[test]
    fn a_program_is_no_response_file() {
        assert_eq!(read_text(&std::env::current_exe().unwrap()), None);
    }

    #[test]
    fn a_path_stays_one_word_and_is_not_expanded_again() {
        let expand = |line| expand(line, Path::new("/a b/%t's.ll"), Path::new("/a b"), Path::new("/t"));
        assert_eq!(
            expand("opt %s -I=%S/x -o %t1.o 5%%").unwrap(),
            ["opt", "/a b/%t's.ll", "-I=/a b/x", "-o", "/t1.o", "5%"]
        );
        for (line, cause) in
            [("%lli %s", "`%lli`"), ("a %shlibext", "`%shlibext`"), ("a %{b}", "`%{b}`"), ("a | b", "no shell")]
        {
            assert!(expand(line).unwrap_err().contains(cause), "{line}");
        }
    }
}
