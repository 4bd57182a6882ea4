//! What each Python module does, noted while it is parsed for locators.

use genxevo_python::{
    Module, SourceText,
    ast::{
        self, Expr, Stmt,
        visitor::{self, Visitor},
    },
    span_of,
};

use super::{collection::PytestRules, frameworks};

const BROWSERS: [&str; 8] =
    ["Chrome", "Firefox", "Edge", "Safari", "Ie", "Remote", "ChromiumEdge", "PhantomJS"];
const HOOKS: [&str; 11] = [
    "setUp",
    "setUpClass",
    "setUpModule",
    "setup",
    "setup_method",
    "setup_class",
    "setup_module",
    "setup_function",
    "before_all",
    "before_feature",
    "before_scenario",
];
const RUNNER_MODULES: [&str; 3] = ["pytest", "behave", "pytest_bdd"];

#[derive(Default)]
pub struct ModuleFacts {
    /// Those that name a runner or a browser framework.
    pub imports: Vec<&'static str>,
    /// Top-level functions that pytest's patterns take for tests, and pytest-bdd's `scenarios()`.
    pub test_functions: usize,
    pub classes: Vec<Class>,
    /// Those that could have a part in making the driver.
    pub functions: Vec<Function>,
    /// A conftest's `collect_ignore` and `collect_ignore_glob`.
    pub ignores: Vec<String>,
    /// Element lookups outside classes.
    pub lookups: usize,
    pub runs_unittest: bool,
    pub has_steps: bool,
}

pub struct Class {
    pub name: String,
    /// By their last names.
    pub bases: Vec<String>,
    /// Whether pytest's patterns take it for a test class.
    pub is_named_as_test: bool,
    pub pytest_methods: usize,
    pub unittest_methods: usize,
    pub lookups: usize,
}

pub struct Function {
    pub name: String,
    pub class: Option<String>,
    pub line: u32,
    pub role: Role,
    /// The call with which it starts a browser.
    pub starts: Option<String>,
    /// By their last names.
    pub calls: Vec<String>,
    /// The variable that a fixture returns or yields.
    pub gives: Option<String>,
}

#[derive(PartialEq)]
pub enum Role {
    /// With its scope.
    Fixture(String),
    Hook,
    Plain,
}

pub type Modules<'a> = [(&'a str, &'a ModuleFacts)];

pub fn read(source: &SourceText, module: &Module, rules: &PytestRules) -> ModuleFacts {
    let is_about_drivers =
        ["webdriver", "seleniumbase", "chromedriver"].iter().any(|word| source.as_str().contains(word));
    let mut reader = Reader {
        source,
        rules,
        is_about_drivers,
        facts: ModuleFacts::default(),
        class: None,
        function: None,
    };
    reader.visit_body(module.body());
    reader.facts
}

struct Reader<'a> {
    source: &'a SourceText,
    rules: &'a PytestRules<'a>,
    is_about_drivers: bool,
    facts: ModuleFacts,
    class: Option<Class>,
    function: Option<Function>,
}

fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Subscript(generic) => last_name(&generic.value),
        Expr::Call(call) => last_name(&call.func),
        _ => genxevo_python::last_name(expression).unwrap_or_default(),
    }
}

impl Reader<'_> {
    fn import(&mut self, module: &str) {
        let is_meant = |known: &&str| {
            module.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let known = RUNNER_MODULES.into_iter().chain(frameworks::modules()).find(is_meant);
        self.facts.imports.extend(known.filter(|known| !self.facts.imports.contains(known)));
    }

    fn function(&mut self, function: &ast::StmtFunctionDef) {
        let decorators = || function.decorator_list.iter().map(|decorator| &decorator.expression);
        let fixture =
            decorators().find(|decorator| matches!(last_name(decorator), "fixture" | "yield_fixture"));
        let option = |key: &str| {
            let value = &fixture?.as_call_expr()?.arguments.find_keyword(key)?.value;
            Some(value.as_string_literal_expr().map_or("unknown", |text| text.value.to_str()).to_owned())
        };
        let name = function.name.as_str();
        let is_test = usize::from(fixture.is_none() && self.rules.is_test_function(name));
        match &mut self.class {
            Some(class) => {
                class.pytest_methods += is_test;
                class.unittest_methods += usize::from(name.starts_with("test"));
            }
            None => self.facts.test_functions += is_test,
        }
        // Allure has a `step` too, and puts it on the methods of page objects.
        let knows_steps = self.facts.imports.iter().any(|module| ["behave", "pytest_bdd"].contains(module));
        self.facts.has_steps |= decorators().any(|it| match &*last_name(it).to_lowercase() {
            "step" => knows_steps,
            name => matches!(name, "given" | "when" | "then"),
        });
        let role = match fixture {
            Some(_) => Role::Fixture(option("scope").unwrap_or("function".into())),
            None if HOOKS.contains(&name) => Role::Hook,
            None => Role::Plain,
        };
        self.function = Some(Function {
            name: option("name").unwrap_or(name.into()),
            class: self.class.as_ref().map(|class| class.name.clone()),
            line: self.source.line_of(span_of(&function.name).start),
            role,
            starts: None,
            calls: Vec::new(),
            gives: None,
        });
        self.visit_body(&function.body);
        self.facts
            .functions
            .extend(self.function.take().filter(|it| !it.calls.is_empty() || it.gives.is_some()));
    }

    fn gives(&mut self, value: &Expr) {
        if let (Some(function @ Function { role: Role::Fixture(_), .. }), Expr::Name(name)) =
            (&mut self.function, value)
        {
            function.gives = Some(name.id.to_string());
        }
    }

    fn call(&mut self, call: &ast::ExprCall) {
        let name = last_name(&call.func);
        let owner = call.func.as_attribute_expr().map(|method| last_name(&method.value));
        self.facts.runs_unittest |= owner == Some("unittest") && name == "main";
        self.facts.test_functions +=
            usize::from(name == "scenarios" && self.facts.imports.contains(&"pytest_bdd"));
        if name.starts_with("find_element") || name == "WebDriverWait" {
            *self.class.as_mut().map_or(&mut self.facts.lookups, |class| &mut class.lookups) += 1;
        }
        let Some(function) =
            self.function.as_mut().filter(|it| self.is_about_drivers || it.role != Role::Plain)
        else {
            return;
        };
        let starts = match name {
            "getattr" => call.arguments.args.first().is_some_and(|first| last_name(first) == "webdriver"),
            "Driver" | "SB" | "DriverContext" => self.facts.imports.contains(&"seleniumbase"),
            "Browser" => self.facts.imports.contains(&"splinter"),
            "WebDriver" => self.is_about_drivers,
            _ => BROWSERS.contains(&name) && self.is_about_drivers && owner.is_none_or(|it| it != "options"),
        };
        if starts {
            let written = owner.map_or(name.to_owned(), |owner| format!("{owner}.{name}"));
            function.starts.get_or_insert(if name == "getattr" {
                "getattr(webdriver, …)".into()
            } else {
                written + "()"
            });
        }
        let name = if owner == Some("browser") && name == "quit" { "browser.quit" } else { name };
        if function.calls.len() < 64 && !function.calls.iter().any(|known| known == name) {
            function.calls.push(name.to_owned());
        }
    }
}

impl<'a> Visitor<'a> for Reader<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Import(import) => import.names.iter().for_each(|alias| self.import(&alias.name)),
            Stmt::ImportFrom(ast::StmtImportFrom { module: Some(module), level: 0, .. }) => {
                self.import(module)
            }
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => {
                self.gives(value);
                self.visit_expr(value);
            }
            Stmt::FunctionDef(function) if self.function.is_none() => self.function(function),
            Stmt::ClassDef(class) if self.function.is_none() => {
                let has_constructor = class
                    .body
                    .iter()
                    .filter_map(Stmt::as_function_def_stmt)
                    .any(|it| &*it.name == "__init__");
                let outer = self.class.replace(Class {
                    name: class.name.to_string(),
                    bases: class.bases().iter().map(|base| last_name(base).to_owned()).collect(),
                    is_named_as_test: self.rules.is_test_class(&class.name) && !has_constructor,
                    pytest_methods: 0,
                    unittest_methods: 0,
                    lookups: 0,
                });
                self.visit_body(&class.body);
                self.facts.classes.extend(std::mem::replace(&mut self.class, outer));
            }
            Stmt::Assign(assign)
                if assign.targets.iter().any(|target| last_name(target).starts_with("collect_ignore")) =>
            {
                let items = assign.value.as_list_expr().map_or(&[][..], |list| &list.elts).iter();
                self.facts
                    .ignores
                    .extend(items.filter_map(Expr::as_string_literal_expr).map(|it| it.value.to_string()));
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match (expression, &mut self.function) {
            (Expr::Call(call), _) => self.call(call),
            // A fixture may pick its factory from a table before calling it.
            (Expr::Dict(dict), Some(function)) if function.role != Role::Plain => {
                let names = dict
                    .items
                    .iter()
                    .take(16)
                    .map(|item| last_name(&item.value))
                    .filter(|name| !name.is_empty());
                function.calls.extend(names.map(str::to_owned));
            }
            (Expr::Yield(ast::ExprYield { value: Some(value), .. }), _) => self.gives(value),
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }
}
