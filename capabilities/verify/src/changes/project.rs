//! One state of the sources, parsed.

use std::collections::{BTreeMap, HashMap, HashSet};

use genxevo_python::{
    Definition, LocatorIndex, Module, SourceText, Span, Syntax,
    ast::{Expr, Stmt, StmtFunctionDef},
};

use super::{checks, syntax};

/// The content of each source by path. A denied or oversized file has none.
pub type Files = BTreeMap<String, Option<Vec<u8>>>;

pub fn is_python(path: &str) -> bool {
    Syntax::of(path) == Some(Syntax::Python)
}

/// The Python files that could be parsed.
pub fn parse(files: &Files) -> BTreeMap<&str, Module> {
    let parse = |bytes: &[u8]| Module::parse(&SourceText::decode(bytes).ok()?).ok();
    let python = files.iter().filter(|(path, _)| is_python(path));
    python.filter_map(|(path, bytes)| Some((path.as_str(), parse(bytes.as_deref()?)?))).collect()
}

/// What is known across files. Names are matched without resolving them.
pub struct Project<'a> {
    pub index: LocatorIndex,
    pub functions: HashMap<&'a str, Vec<&'a StmtFunctionDef>>,
    /// The names of all functions and classes.
    pub defined: HashSet<&'a str>,
    pub mentioned: HashSet<&'a str>,
    /// Every module that some file imports.
    pub imported: HashSet<&'a str>,
    /// The names whose values some assertion compares.
    pub asserted: HashSet<&'a str>,
}

impl<'a> Project<'a> {
    pub fn new(files: &Files, parsed: &'a BTreeMap<&str, Module>) -> Self {
        let contents = files.iter().filter_map(|(path, bytes)| Some((path.clone(), bytes.clone()?)));
        let top = || parsed.values().flat_map(Module::body);
        let mut project = Self {
            index: LocatorIndex::from_files(contents),
            functions: HashMap::new(),
            defined: HashSet::new(),
            mentioned: syntax::names(top()),
            imported: HashSet::new(),
            asserted: HashSet::new(),
        };
        for stmt in syntax::statements(top()) {
            if let Stmt::FunctionDef(function) = stmt {
                project.functions.entry(function.name.as_str()).or_default().push(function);
            }
            if stmt.is_function_def_stmt() || stmt.is_class_def_stmt() {
                project.defined.extend(syntax::bound_name(stmt));
            }
            project.imported.extend(syntax::imports(stmt).iter().map(|import| import.module));
        }
        for check in checks::assertions(top()) {
            operand_names(check, &mut project.asserted);
        }
        project
    }

    /// The locators to which this stretch of a file contributes.
    pub fn definitions_at(&self, path: &str, span: &Span) -> Vec<&Definition> {
        let overlaps =
            |file: &str, other: &Span| file == path && span.start < other.end && other.start < span.end;
        let touched = |definition: &&Definition| {
            definition.parts.iter().any(|part| overlaps(&part.path, &part.span))
                || definition.strategy.as_ref().is_some_and(|by| overlaps(&by.path, &by.span))
        };
        self.index.definitions().iter().filter(touched).collect()
    }

    /// The locator that a constant such as `self.SAVE` names, if only one fits.
    pub fn definition_named(&self, path: &str, name: &str) -> Option<&Definition> {
        let named = |definition: &&Definition| {
            definition.name.as_deref().is_some_and(|full| full.rsplit('.').next() == Some(name))
        };
        let all: Vec<_> = self.index.definitions().iter().filter(named).collect();
        let local: Vec<_> = all.iter().copied().filter(|definition| definition.path == path).collect();
        match (local.as_slice(), all.as_slice()) {
            ([only], _) | ([], [only]) => Some(only),
            _ => None,
        }
    }
}

/// The names that an assertion compares, as opposed to those that it hands to a page object.
pub fn operand_names<'a>(check: &'a Expr, names: &mut HashSet<&'a str>) {
    match check {
        Expr::Call(call) => {
            let name = syntax::last_name(&call.func).unwrap_or_default();
            let compares = checks::is_assertion_name(name)
                || ["startswith", "endswith", "approx", "str", "format", "sorted", "set"].contains(&name);
            let arguments = if compares { syntax::arguments(call) } else { Vec::new() };
            for operand in arguments.into_iter().chain(syntax::receiver(&call.func)) {
                operand_names(operand, names);
            }
        }
        Expr::Name(_) | Expr::Attribute(_) => names.extend(syntax::last_name(check)),
        _ => syntax::children(check).into_iter().for_each(|operand| operand_names(operand, names)),
    }
}
