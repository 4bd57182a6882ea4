//! Following names, attributes, items and imports to what they stand for.

use std::rc::Rc;

use super::{
    Files, Kind, ScopeKind, Scopes, Term,
    scopes::{Bound, Import},
};

const FUEL: u32 = 2_000;
const MAX_DEPTH: u32 = 40;
/// Libraries that are known by name, also when the workspace is that library's own source.
const LIBRARIES: [&str; 6] = ["selenium", "seleniumbase", "selene", "appium", "seleniumpagefactory", "pypom"];

/// A scope in a file.
#[derive(Clone)]
pub(crate) struct Place {
    pub file: Rc<Scopes>,
    pub scope: usize,
}

#[derive(Clone)]
pub(crate) enum Value {
    Term(Place, Rc<Term>),
    /// A class, an instance of it, or a function.
    Scope(Place),
    /// A module of the project, by its path without an extension.
    Module(String),
    /// Something from outside the project, by its dotted name.
    External(String),
    /// A parameter of the function at this place.
    Parameter(Place, String),
    Unknown,
}

impl Place {
    pub fn kind(&self) -> &ScopeKind {
        &self.file.all[self.scope].kind
    }

    pub fn at(&self, scope: usize) -> Self {
        Self { file: self.file.clone(), scope }
    }

    pub fn written(&self, term: &Term) -> &str {
        self.file.source.as_str().get(term.span.clone()).unwrap_or_default()
    }
}

impl Files<'_> {
    /// Runs one step of a question, unless the question has gone on for too long.
    pub(super) fn bounded<T>(&self, step: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.get();
        let fuel = if depth == 0 { FUEL } else { self.fuel.get() };
        if fuel == 0 || depth == MAX_DEPTH {
            return None;
        }
        self.fuel.set(fuel - 1);
        self.depth.set(depth + 1);
        let answer = step();
        self.depth.set(depth);
        answer
    }

    /// What a term stands for in the end.
    pub fn resolve(&self, place: &Place, term: &Rc<Term>) -> Value {
        let resolved = self.bounded(|| match &term.kind {
            Kind::Name(_) | Kind::Attribute(..) | Kind::Item(..) => Some(self.settle(self.step(place, term))),
            Kind::Call(callee, _) => match self.resolve(place, callee) {
                Value::Scope(class) if matches!(class.kind(), ScopeKind::Class { .. }) => {
                    Some(Value::Scope(class))
                }
                Value::External(name) => Some(Value::External(name + "()")),
                _ => None,
            },
            Kind::Opaque => None,
            _ => Some(Value::Term(place.clone(), term.clone())),
        });
        resolved.unwrap_or(Value::Unknown)
    }

    fn settle(&self, value: Value) -> Value {
        if let Value::Term(place, term) = &value { self.resolve(place, term) } else { value }
    }

    /// What a name, attribute or item is bound to, which may be another one.
    pub fn step(&self, place: &Place, term: &Term) -> Value {
        let found = self.bounded(|| match &term.kind {
            Kind::Name(name) => self.look_up(place, name, term.span.start),
            Kind::Attribute(owner, name) => self.attribute(self.resolve(place, owner), name),
            Kind::Item(owner, key) => {
                let Value::Term(home, container) = self.resolve(place, owner) else { return None };
                let Value::Term(_, key) = self.resolve(place, key) else { return None };
                let item = match (&container.kind, &key.kind) {
                    (Kind::Sequence(items), Kind::Index(index)) => items.get(*index)?,
                    (Kind::Mapping(entries), Kind::String(key)) => {
                        &entries.iter().rfind(|(name, _)| name == key)?.1
                    }
                    _ => return None,
                };
                Some(Value::Term(home, item.clone()))
            }
            _ => None,
        });
        found.unwrap_or(Value::Unknown)
    }

    fn look_up(&self, place: &Place, name: &str, offset: usize) -> Option<Value> {
        for (index, scope) in place.file.outwards(place.scope) {
            let is_own = index == place.scope;
            if !is_own && matches!(scope.kind, ScopeKind::Class { .. }) {
                continue;
            }
            if let Some(bound) = scope.binding(name, is_own.then_some(offset)) {
                return self.bound(&place.at(index), name, bound?);
            }
        }
        self.starred(&place.file, name)
    }

    fn starred(&self, file: &Scopes, name: &str) -> Option<Value> {
        file.stars.iter().rev().find_map(|import| match self.import(file, import) {
            module @ Value::Module(_) => self.attribute(module, name),
            _ => None,
        })
    }

    fn import(&self, file: &Scopes, import: &Import) -> Value {
        let is_library =
            import.level == 0 && LIBRARIES.contains(&import.module.split('.').next().unwrap_or_default());
        let own = if is_library { None } else { self.find_module(&file.path, import) };
        own.map_or_else(|| Value::External(import.module.clone()), Value::Module)
    }

    fn bound(&self, place: &Place, name: &str, bound: &Bound) -> Option<Value> {
        match bound {
            Bound::Term(term, scope) => Some(Value::Term(place.at(*scope), term.clone())),
            Bound::Module(import) => Some(self.import(&place.file, import)),
            Bound::Imported(import, name) => match self.import(&place.file, import) {
                // `from . import pages` in a package's own `__init__.py` means the submodule.
                Value::Module(package)
                    if import.module.is_empty() && place.file.path.ends_with("__init__.py") =>
                {
                    self.submodule(&package, name).map(Value::Module)
                }
                module => self.attribute(module, name),
            },
            Bound::Scope(scope) => Some(Value::Scope(place.at(*scope))),
            Bound::Parameter(_) => Some(Value::Parameter(place.clone(), name.to_owned())),
            Bound::Unknown => None,
        }
    }

    /// The class that a parameter's annotation names.
    pub fn annotated(&self, function: &Place, parameter: &str) -> Option<Value> {
        let scope = &function.file.all[function.scope];
        let Bound::Parameter(Some(annotation)) = &scope.bindings.get(parameter)?.first()?.bound else {
            return None;
        };
        Some(self.resolve(&function.at(scope.parent?), annotation))
    }

    fn attribute(&self, owner: Value, name: &str) -> Option<Value> {
        self.bounded(|| match owner {
            Value::External(owner) => Some(Value::External(format!("{owner}.{name}"))),
            Value::Module(module) => {
                let own = self.scopes(&module).and_then(|file| match file.all[0].binding(name, None) {
                    Some(bound) => self.bound(&Place { file: file.clone(), scope: 0 }, name, bound?),
                    None => self.starred(&file, name),
                });
                own.or_else(|| self.submodule(&module, name).map(Value::Module))
            }
            Value::Scope(class) => self.member(&class, name),
            Value::Parameter(function, parameter) => match self.annotated(&function, &parameter)? {
                Value::External(_) => None,
                class => self.attribute(class, name),
            },
            // An enum's member.
            Value::Term(..) if name == "value" => Some(owner),
            _ => None,
        })
    }

    fn member(&self, class: &Place, name: &str) -> Option<Value> {
        if !matches!(class.kind(), ScopeKind::Class { .. }) {
            return None;
        }
        if let Some(bound) = class.file.all[class.scope].binding(name, None) {
            return Some(bound.and_then(|bound| self.bound(class, name, bound)).unwrap_or(Value::Unknown));
        }
        let mut own_bases = self.bases(class).into_iter().filter(|base| matches!(base, Value::Scope(_)));
        own_bases.find_map(|base| self.attribute(base, name))
    }

    fn bases(&self, class: &Place) -> Vec<Value> {
        match (class.kind(), class.file.all[class.scope].parent) {
            (ScopeKind::Class { bases }, Some(outer)) => {
                bases.iter().map(|base| self.resolve(&class.at(outer), base)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether a value is, or derives from, something outside the project whose dotted name passes a test.
    pub fn comes_from(&self, value: &Value, test: &dyn Fn(&str) -> bool) -> bool {
        let answer = self.bounded(|| match value {
            Value::External(name) => Some(test(name)),
            Value::Scope(class) => Some(self.bases(class).iter().any(|base| self.comes_from(base, test))),
            Value::Parameter(function, name) => Some(self.comes_from(&self.annotated(function, name)?, test)),
            _ => None,
        });
        answer.unwrap_or(false)
    }
}
