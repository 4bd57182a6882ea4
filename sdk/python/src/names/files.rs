//! A project's files, parsed when a name leads to them.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use super::{Scopes, scopes::Import};
use crate::{Literal, Module, SourceText, Syntax, Unreadable, tables::Node};

/// The source bytes whose scopes are kept. Beyond it they are dropped, and parsed again if need be.
const CACHE_BYTES: usize = 4 << 20;
const MAX_LOOKUP_TABLE_BYTES: usize = 128 << 10;

type Read<'a> = dyn Fn(&str) -> Result<SourceText, Unreadable> + 'a;

/// A string in a data file, with the keys that lead to it.
struct Leaf {
    keys: Vec<String>,
    value: String,
    literal: Literal,
}

pub(crate) struct Files<'a> {
    /// Sorted.
    pub paths: &'a [String],
    pub read: &'a Read<'a>,
    /// From the last part of a module's or package's name to its paths, which have no extension.
    modules: HashMap<&'a str, Vec<&'a str>>,
    cache: RefCell<HashMap<String, Option<Rc<Scopes>>>>,
    cached_bytes: Cell<usize>,
    leaves: OnceCell<HashMap<String, Vec<Leaf>>>,
    /// The steps left for the current question, since names can refer to each other without end.
    pub(super) fuel: Cell<u32>,
    pub(super) depth: Cell<u32>,
}

impl<'a> Files<'a> {
    pub fn new(paths: &'a [String], read: &'a Read<'a>) -> Self {
        let mut modules: HashMap<_, Vec<_>> = HashMap::new();
        for module in paths.iter().filter_map(|path| path.strip_suffix(".py")) {
            for path in std::iter::successors(Some(module), |path| Some(path.rsplit_once('/')?.0)) {
                let known = modules.entry(path.rsplit('/').next().unwrap_or(path)).or_default();
                if known.last() == Some(&path) {
                    break;
                }
                known.push(path);
            }
        }
        let (cache, cached_bytes, leaves, fuel, depth) = Default::default();
        Self { paths, read, modules, cache, cached_bytes, leaves, fuel, depth }
    }

    /// Parses a file, and keeps its scopes for the names that lead to it.
    pub fn parse(&self, path: &str, source: SourceText) -> Result<(Rc<Scopes>, Module), Unreadable> {
        let module = Module::parse(&source)?;
        if let Some(Some(scopes)) =
            self.cache.borrow().get(path).filter(|known| {
                known.as_ref().is_some_and(|scopes| scopes.source.as_str() == source.as_str())
            })
        {
            return Ok((scopes.clone(), module));
        }
        if self.cached_bytes.get() > CACHE_BYTES {
            self.cache.borrow_mut().clear();
            self.cached_bytes.set(0);
        }
        self.cached_bytes.set(self.cached_bytes.get() + source.as_str().len());
        let scopes = Rc::new(Scopes::of(path, source, &module));
        self.cache.borrow_mut().insert(path.to_owned(), Some(scopes.clone()));
        Ok((scopes, module))
    }

    /// The scopes of a module or package. A folder without `__init__.py` has none.
    pub(super) fn scopes(&self, module: &str) -> Option<Rc<Scopes>> {
        let candidates = [join(module, "__init__.py"), format!("{module}.py")];
        let path = candidates.into_iter().find(|path| self.paths.binary_search(path).is_ok())?;
        if let Some(known) = self.cache.borrow().get(&path) {
            return known.clone();
        }
        let scopes =
            (self.read)(&path).and_then(|source| self.parse(&path, source)).ok().map(|(scopes, _)| scopes);
        self.cache.borrow_mut().insert(path, scopes.clone());
        scopes
    }

    pub(super) fn submodule(&self, package: &str, name: &str) -> Option<String> {
        let path = join(package, name);
        self.modules.get(name)?.contains(&path.as_str()).then_some(path)
    }

    /// The project's module that an import means. `sys.path` is unknown, so the nearest one of that name wins.
    pub(super) fn find_module(&self, importer: &str, import: &Import) -> Option<String> {
        let tail = import.module.replace('.', "/");
        if import.level > 0 {
            let package = (0..import.level).fold(importer, |path, _| parent(path));
            return Some(if tail.is_empty() { package.to_owned() } else { join(package, &tail) });
        }
        let is_package = |folder: &str| self.paths.binary_search(&join(folder, "__init__.py")).is_ok();
        let nearness = |path: &str| {
            let base = path.strip_suffix(&tail).filter(|base| base.is_empty() || base.ends_with('/'))?;
            let is_above = importer.starts_with(base);
            let shared =
                base.split('/').zip(importer.split('/')).take_while(|(one, other)| one == other).count();
            // A module inside a package elsewhere is not importable by its last name alone.
            let is_importable = is_above || !is_package(base.trim_end_matches('/'));
            (is_importable && importer.strip_suffix(".py") != Some(path)).then_some((is_above, shared))
        };
        let named = self.modules.get(tail.rsplit('/').next()?)?;
        let (_, nearest) = named.iter().filter_map(|path| Some((nearness(path)?, *path))).max()?;
        Some(nearest.to_owned())
    }

    /// The only string in the project's data files that these keys lead to.
    pub(super) fn table_string(&self, keys: &[&str]) -> Option<(String, Literal)> {
        let named = self.leaves.get_or_init(|| self.read_leaves()).get(*keys.last()?)?;
        let ends_alike = |leaf: &&Leaf| {
            leaf.keys.len() >= keys.len()
                && leaf.keys.iter().rev().zip(keys.iter().rev()).all(|(a, b)| a == b)
        };
        let mut fitting = named.iter().filter(ends_alike);
        let leaf = fitting.next().filter(|_| fitting.next().is_none())?;
        Some((leaf.value.clone(), leaf.literal.clone()))
    }

    fn read_leaves(&self) -> HashMap<String, Vec<Leaf>> {
        let (mut leaves, mut room): (HashMap<_, Vec<_>>, _) = (HashMap::new(), CACHE_BYTES);
        for path in self.paths {
            let Some(syntax) = Syntax::of(path).filter(|syntax| *syntax != Syntax::Python) else { continue };
            let Ok(source) = (self.read)(path) else { continue };
            let size = source.as_str().len();
            let Some(Ok(root)) = (size <= MAX_LOOKUP_TABLE_BYTES).then(|| Node::parse(&source, syntax))
            else {
                continue;
            };
            // Without all the tables no key can be called unique.
            let Some(left) = room.checked_sub(size) else { return HashMap::new() };
            room = left;
            root.unquoted(syntax).each_string(&mut Vec::new(), &mut |keys, text| {
                let (Some(last), false) = (keys.last(), text.span.is_empty()) else { return };
                let (line, span) = (source.line_of(text.span.start), text.span.clone());
                leaves.entry((*last).to_owned()).or_default().push(Leaf {
                    keys: keys.iter().map(ToString::to_string).collect(),
                    value: text.value.clone(),
                    literal: Literal { path: path.clone(), line, span, syntax, prefix: String::new() },
                });
            });
        }
        leaves
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}
