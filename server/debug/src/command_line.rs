//! A command that the user wrote as one line.

use std::path::Path;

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

#[cfg(test)]
mod tests {
    use super::*;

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
