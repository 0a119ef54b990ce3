//! Finds which files of a crate import which, from the tokens of their source.
//!
//! It sees `use` declarations, and paths in code that start with `crate` or `super`. It follows a name through
//! re-exports to the file that defines it, unless the re-export is a glob.

use std::collections::BTreeMap;
use std::fmt;

use proc_macro2::{TokenStream, TokenTree};

/// The segments of a path. A module's path starts at the crate's root, such as `["gpu", "frames"]`.
type Segments = Vec<String>;

/// The file of the module `from` names something in the file of the module `to`.
pub struct Import {
    pub from: Segments,
    pub to: Segments,
}

impl fmt::Display for Import {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} imports {}", self.from.join("::"), self.to.join("::"))
    }
}

/// The paths that one file mentions, as they are written.
#[derive(Default)]
struct File {
    paths: Vec<Segments>,
    /// The path behind each name that a `use` brings in. Other files can import those names from this one.
    bindings: BTreeMap<String, Segments>,
}

/// The files of a crate, by their modules.
#[derive(Default)]
pub struct Crate {
    files: BTreeMap<Segments, File>,
}

impl Crate {
    pub fn add_file(&mut self, module: Segments, source: &str) {
        let mut file = File::default();
        file.scan(source.parse().unwrap());
        self.files.insert(module, file);
    }

    /// An import through a re-export counts for each file on the way.
    pub fn imports(&self) -> Vec<Import> {
        let mut imports = Vec::new();
        for (from, file) in &self.files {
            for path in &file.paths {
                for to in self.resolve(from, path) {
                    imports.push(Import { from: from.clone(), to });
                }
            }
        }
        imports
    }

    /// The file that `path` leads to from `module`, and those that it leads on to. Another crate's path leads to none.
    fn resolve(&self, module: &[String], path: &[String]) -> Vec<Segments> {
        let mut target = module.to_vec();
        let mut item = None;
        for segment in path {
            match segment.as_str() {
                "crate" => target.clear(),
                "super" => _ = target.pop(),
                "self" => {}
                _ => {
                    target.push(segment.clone());
                    if !self.files.contains_key(&target) {
                        item = target.pop();
                        break;
                    }
                }
            }
        }
        if target == module {
            return Vec::new();
        }

        let mut files = Vec::new();
        if let Some(item) = item
            && let Some(file) = self.files.get(&target)
            && let Some(re_exported) = file.bindings.get(&item)
        {
            files = self.resolve(&target, re_exported);
        }
        files.push(target);
        files
    }
}

impl File {
    fn scan(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let mut rest = tokens.as_slice();
        while let [token, following @ ..] = rest {
            rest = following;
            match token {
                TokenTree::Group(group) => self.scan(group.stream()),
                // Unit tests may use whatever helps them.
                TokenTree::Ident(word) if word == "mod" && is_word(&rest[0], "tests") => rest = &rest[2..],
                // A `use<..>` bound on a return type is no import.
                TokenTree::Ident(word) if word == "use" && !is_symbol(&rest[0], '<') => {
                    let length = rest.iter().position(|token| is_symbol(token, ';')).unwrap();
                    self.scan_use_tree(Vec::new(), &rest[..length]);
                    rest = &rest[length..];
                }
                TokenTree::Ident(word) if word == "crate" || word == "super" => {
                    let mut path = vec![word.to_string()];
                    while let [first, second, TokenTree::Ident(segment), following @ ..] = rest
                        && is_symbol(first, ':')
                        && is_symbol(second, ':')
                    {
                        path.push(segment.to_string());
                        rest = following;
                    }
                    // The word alone is a visibility, as in `pub(super)`.
                    if path.len() > 1 {
                        self.paths.push(path);
                    }
                }
                _ => {}
            }
        }
    }

    /// Reads a tree such as `a::{b, c::d as e}`, whose paths all continue `path`.
    fn scan_use_tree(&mut self, mut path: Segments, tokens: &[TokenTree]) {
        for token in tokens {
            match token {
                TokenTree::Group(braces) => {
                    let inner = Vec::from_iter(braces.stream());
                    for branch in inner.split(|token| is_symbol(token, ',')).filter(|branch| !branch.is_empty()) {
                        self.scan_use_tree(path.clone(), branch);
                    }
                    return;
                }
                TokenTree::Ident(word) if word == "as" => break,
                TokenTree::Ident(segment) => path.push(segment.to_string()),
                _ => {}
            }
        }
        // The last token is the name that is bound, with or without `as`.
        self.bindings.insert(tokens.last().unwrap().to_string(), path.clone());
        self.paths.push(path);
    }
}

/// Whether Rust source has this word in its code, as against its comments and strings.
pub fn has_keyword(source: &str, keyword: &str) -> bool {
    fn search(tokens: TokenStream, keyword: &str) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => search(group.stream(), keyword),
            other => is_word(&other, keyword),
        })
    }
    search(source.parse().unwrap(), keyword)
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn is_symbol(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

#[test]
fn imports_are_found_in_trees_in_code_and_through_re_exports() {
    let mut library = Crate::default();
    let mut add = |module: &str, source| library.add_file(module.split("::").map(String::from).collect(), source);
    add("a", "mod b; mod c; pub use c::Inner as Outer;");
    add("a::b", "use std::fmt; use super::{Outer}; // use crate::e;\n pub(super) fn f() { crate::d::g(); }");
    add("a::c", "pub struct Inner; mod tests { use crate::e; }");
    add("d", "use crate::{a::{self}, e::*};");
    add("e", "");
    let found: Vec<_> = library.imports().iter().map(Import::to_string).collect();
    let expected =
        ["a imports a::c", "a::b imports a::c", "a::b imports a", "a::b imports d", "d imports a", "d imports e"];
    assert_eq!(found, expected);
}

#[test]
fn a_keyword_is_found_only_in_code() {
    assert!(has_keyword("fn f() { unsafe { g() } }", "unsafe"));
    assert!(!has_keyword("/// unsafe\nfn f() { g(\"unsafe\") } // unsafe", "unsafe"));
}
