//! The order of the dumps in a folder, which only their files' names tell.

use std::path::Path;

/// Sorts as the passes ran. Each step is a folder's name or an LLVM module's hash, then a count of dumps.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FolderOrder(Vec<(String, u64)>);

impl FolderOrder {
    /// None for a file that is not named as a dump. The path is relative to the folder.
    pub fn of(path: &Path) -> Option<FolderOrder> {
        let stem = path.file_stem()?.to_str()?;
        let folders = path.parent()?.iter().map(|name| name.to_string_lossy().into_owned());
        match path.extension()?.to_str()? {
            "ll" => of_llvm(folders, stem),
            "mlir" => of_mlir(folders.collect(), stem),
            _ => None,
        }
    }
}

/// `-ir-dump-directory` writes `12-MODULE-function-HASH-GVNPass-after.ll`, where 12 counts the module's passes.
fn of_llvm(folders: impl Iterator<Item = String>, stem: &str) -> Option<FolderOrder> {
    let mut parts = stem.split('-');
    let (number, module) = (parts.next()?.parse().ok()?, parts.next()?);
    let side = (String::new(), u64::from(parts.next_back()? != "before"));
    Some(FolderOrder(folders.map(|name| (name, 0)).chain([(module.to_owned(), number), side]).collect()))
}

/// `--mlir-print-ir-tree-dir` writes a folder for each op, and in it `2_0_cse.mlir`: the number of the latest dump of
/// each op round it, then its own.
fn of_mlir(mut folders: Vec<String>, stem: &str) -> Option<FolderOrder> {
    let numbers: Vec<u64> = stem.split('_').map_while(|part| part.parse().ok()).collect();
    // The folder given may be inside the tree, or above it.
    let missing = numbers.len().saturating_sub(folders.len());
    folders.splice(0..0, vec![String::new(); missing]);
    let above = folders.len() - numbers.len();
    let steps = folders.into_iter().zip(std::iter::repeat_n(0, above).chain(numbers.iter().copied()));
    (!numbers.is_empty()).then(|| FolderOrder(steps.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_sort_as_their_passes_ran() {
        let llvm =
            ["2-aa-module-A-before.ll", "2-aa-module-A-after.ll", "10-aa-loop-cc-B-after.ll", "1-bb-module-A-after.ll"];
        let mlir =
            ["m/f/0_2_a.mlir", "m/f/0_10_b.mlir", "m/g/0_0_a.mlir", "m/1_c.mlir", "m/f/1_11_d.mlir", "m/10_e.mlir"];
        for paths in [&llvm[..], &mlir] {
            let orders: Vec<_> = paths.iter().map(|path| FolderOrder::of(Path::new(path)).unwrap()).collect();
            assert!(orders.is_sorted_by(|a, b| a < b), "{orders:?}");
        }
        assert_eq!(
            ["notes.txt", "input.ll", "m/input.mlir"].map(|it| FolderOrder::of(Path::new(it))),
            [None, None, None]
        );
    }
}
