//! Recognising Selenium's look-ups, waits and frame switches, and code that only looks.

use genxevo_python::ast::{Expr, ExprCall, Stmt, StmtFunctionDef};
use genxevo_sdk::{
    text::words,
    wire::{By, repairs::ChangeKind},
};

use super::{project::Project, syntax};

/// How many project helpers deep a wait is followed.
const HELPER_DEPTH: u8 = 3;

const CONDITION_PREFIXES: [&str; 14] = [
    "presence_of_",
    "visibility_of",
    "invisibility_of_",
    "element_to_be_",
    "element_located_",
    "element_attribute_to_",
    "element_selection_",
    "text_to_be_present_",
    "url_",
    "title_",
    "frame_to_be_available",
    "staleness_of",
    "alert_is_present",
    "number_of_windows_",
];
const COMBINATORS: [&str; 3] = ["all_of", "any_of", "none_of"];
const PAUSES: [&str; 5] =
    ["sleep", "implicitly_wait", "set_page_load_timeout", "set_script_timeout", "WebDriverWait"];
const READS: [&str; 21] = [
    "is_displayed",
    "is_enabled",
    "is_selected",
    "get_attribute",
    "get_dom_attribute",
    "get_property",
    "value_of_css_property",
    "len",
    "all",
    "any",
    "str",
    "int",
    "float",
    "bool",
    "strip",
    "lower",
    "upper",
    "split",
    "startswith",
    "endswith",
    "format",
];

fn is_condition(name: &str) -> bool {
    COMBINATORS.contains(&name) || CONDITION_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

pub fn is_until(name: &str) -> bool {
    name == "until" || name == "until_not"
}

/// Names that this module takes at their word, so that a change may not give them another meaning.
pub fn is_vocabulary(name: &str) -> bool {
    is_condition(name)
        || is_until(name)
        || name.starts_with("find_element")
        || PAUSES.contains(&name)
        || READS.contains(&name)
}

/// A name for a length of time, such as `DEFAULT_TIMEOUT`, and not `awaiting` or `delayed_orders`.
pub fn is_timeout_name(name: &str) -> bool {
    const WORDS: [&str; 9] =
        ["timeouts", "wait", "waits", "waittime", "poll", "polling", "delay", "pause", "sleep"];
    words(name).iter().any(|word| word.ends_with("timeout") || WORDS.contains(&word.as_str()))
}

fn is_seleniums_search(name: &str) -> bool {
    let rest = name.strip_prefix("find_elements").or(name.strip_prefix("find_element"));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("_by_"))
}

/// What a wait is given to watch: the `driver` of `WebDriverWait(driver, 5)` and of its `until`.
pub fn watched(call: &ExprCall) -> Option<&Expr> {
    match syntax::last_name(&call.func)? {
        "WebDriverWait" => call.arguments.find_argument_value("driver", 0),
        name if is_until(name) => watched(syntax::receiver(&call.func)?.as_call_expr()?),
        _ => None,
    }
}

/// Whether two expressions may name one object, as `driver` and `self.driver` do. An unknown one may be any.
pub fn may_be_one(old: Option<&Expr>, new: Option<&Expr>) -> bool {
    let (Some(old), Some(new)) = (old, new) else { return true };
    syntax::equal(old, new)
        || old.is_name_expr() != new.is_name_expr() && syntax::last_name(old) == syntax::last_name(new)
}

/// `By.ID` or `"id"`.
pub fn strategy(expr: &Expr) -> Option<By> {
    match expr {
        Expr::Attribute(attribute) => By::ALL.into_iter().find(|by| by.constant() == attribute.attr.as_str()),
        _ => By::ALL.into_iter().find(|by| Some(by.as_str()) == syntax::string(expr)),
    }
}

/// An expression that yields what a locator finds, at once or after a wait.
pub struct Lookup<'a> {
    pub many: bool,
    /// What it demands of the element: nothing, then presence after a wait, visibility, and being clickable.
    pub rigour: u8,
    /// A strategy and a value, or one expression that holds both.
    pub locator: Vec<&'a Expr>,
    /// The element or shadow root that is searched, unless it is the whole page.
    pub below: Option<&'a Expr>,
    /// The driver that is asked, and the page object whose helper asks it, where the source names them.
    pub driver: Option<&'a Expr>,
    pub owner: Option<&'a Expr>,
}

impl<'a> Lookup<'a> {
    fn of(many: bool, rigour: u8, locator: &[&'a Expr]) -> Self {
        Self { many, rigour, locator: unpack(locator), below: None, driver: None, owner: None }
    }

    /// The same look-up, made on a driver or on an element.
    fn on(self, searched: Option<&'a Expr>) -> Self {
        let driver = searched.filter(|it| is_driver(it) && syntax::last_name(it) != Some("self"));
        Self { below: searched.filter(|it| !is_driver(it)), driver, ..self }
    }
}

/// Reads expressions in the light of the project's own helpers.
#[derive(Clone, Copy)]
pub struct Reader<'p, 'a> {
    project: &'p Project<'a>,
    /// The project as it was at the failure. A definition that it lacks must earn its trust.
    baseline: &'p Project<'a>,
    depth: u8,
}

impl<'p, 'a> Reader<'p, 'a> {
    pub fn new(project: &'p Project<'a>, baseline: &'p Project<'a>) -> Self {
        Self { project, baseline, depth: HELPER_DEPTH }
    }

    /// Whether evaluating it can change neither the page nor the test's own state.
    pub fn only_looks(self, expr: &Expr) -> bool {
        syntax::subexprs(expr).into_iter().all(|expr| match expr {
            Expr::Named(_) | Expr::Await(_) | Expr::Yield(_) | Expr::YieldFrom(_) => false,
            Expr::Call(call) => self.call_only_looks(call),
            _ => syntax::last_name(expr).is_none_or(|name| !self.is_newcomer(name) || self.is_helper(name)),
        })
    }

    fn call_only_looks(self, call: &ExprCall) -> bool {
        let Some(name) = syntax::last_name(&call.func) else { return false };
        let arguments = syntax::arguments(call);
        // A condition is called by the wait, so a bare name could be any function.
        let is_inline = |condition: &&Expr| condition.is_call_expr() || condition.is_lambda_expr();
        match name {
            _ if is_until(name) => arguments.first().is_some_and(is_inline),
            _ if COMBINATORS.contains(&name) => arguments.iter().all(is_inline),
            "execute_script" => {
                arguments.first().and_then(|script| syntax::string(script)).is_some_and(is_query)
            }
            _ if is_condition(name) || name.starts_with("find_element") && !is_seleniums_search(name) => {
                !self.project.defined.contains(name) || self.is_helper(name)
            }
            _ => is_vocabulary(name) || self.is_library_wait(name) || self.is_helper(name),
        }
    }

    fn is_newcomer(self, name: &str) -> bool {
        self.project.defined.contains(name) && !self.baseline.defined.contains(name)
    }

    /// SeleniumBase's `wait_for_element` and its kin.
    fn is_library_wait(self, name: &str) -> bool {
        let kinds = ["wait_for_element", "wait_for_text", "wait_for_ready_state"];
        kinds.iter().any(|kind| name.starts_with(kind)) && !self.project.defined.contains(name)
    }

    fn definitions(self, name: &str) -> Option<(Self, &'p [&'a StmtFunctionDef])> {
        let inner = Self { depth: self.depth.checked_sub(1)?, ..self };
        Some((inner, self.project.functions.get(name)?))
    }

    /// Whether every function of this name does nothing but look, wait and switch frames.
    pub fn is_helper(self, name: &str) -> bool {
        self.definitions(name)
            .is_some_and(|(inner, functions)| functions.iter().all(|function| inner.only_waits(function)))
    }

    fn only_waits(self, function: &StmtFunctionDef) -> bool {
        let is_plain = |decorator: &genxevo_python::ast::Decorator| {
            matches!(
                syntax::last_name(&decorator.expression),
                Some("staticmethod" | "classmethod" | "property")
            )
        };
        let mut defaults =
            function.parameters.iter_non_variadic_params().filter_map(|it| it.default.as_deref());
        function.decorator_list.iter().all(is_plain)
            && defaults.all(|default| self.only_looks(default))
            && function.body.iter().all(|stmt| match (stmt, syntax::assignment(stmt)) {
                (Stmt::Return(stmt), _) => stmt.value.as_deref().is_none_or(|value| self.only_looks(value)),
                (_, Some((target, value))) => target.is_name_expr() && self.only_looks(value),
                _ => syntax::is_inert(stmt) || self.kind_of(stmt).is_some(),
            })
    }

    /// The kind of a statement that only waits or switches frames.
    pub fn kind_of(self, stmt: &Stmt) -> Option<ChangeKind> {
        let expr = &*stmt.as_expr_stmt()?.value;
        let (name, call) = syntax::call(expr)?;
        let on_switch_to =
            syntax::receiver(&call.func).filter(|it| syntax::last_name(it) == Some("switch_to"));
        let switches = match on_switch_to {
            Some(_) => ["frame", "default_content", "parent_frame"].contains(&name),
            None => {
                ["switch_to_frame", "switch_to_default_content", "switch_to_parent_frame"].contains(&name)
                    && !self.project.defined.contains(name)
            }
        };
        if switches {
            let inputs = syntax::children(expr);
            return inputs.into_iter().all(|input| self.only_looks(input)).then_some(ChangeKind::FrameSwitch);
        }
        let enters_frame = |expr| syntax::last_name(expr).is_some_and(|name| name.starts_with("frame_to_be"));
        let kind = match syntax::subexprs(expr).into_iter().any(enters_frame) {
            true => ChangeKind::FrameSwitch,
            false => ChangeKind::Wait,
        };
        (!READS.contains(&name) && self.only_looks(expr)).then_some(kind)
    }

    /// A call that only takes time or sets a time limit, and so checks nothing.
    pub fn is_pause(self, expr: &Expr) -> bool {
        syntax::call(expr).is_some_and(|(name, _)| PAUSES.contains(&name)) && self.only_looks(expr)
    }

    pub fn lookup<'e>(self, expr: &'e Expr) -> Option<Lookup<'e>> {
        let (name, call) = syntax::call(expr)?;
        let arguments = syntax::arguments(call);
        let lookup = match name {
            "find_element" | "find_elements" => {
                Lookup::of(name == "find_elements", 0, &arguments).on(syntax::receiver(&call.func))
            }
            "until" => self.awaited(arguments.first()?, watched(call))?,
            _ => self.through_helper(name, call)?,
        };
        (matches!(lookup.locator.len(), 1 | 2) && self.only_looks(expr)).then_some(lookup)
    }

    fn awaited<'e>(self, condition: &'e Expr, watched: Option<&'e Expr>) -> Option<Lookup<'e>> {
        if let Expr::Lambda(lambda) = condition {
            let lookup = self.lookup(&lambda.body)?;
            let searched = lookup.below.or(lookup.driver).and_then(Expr::as_name_expr);
            let is_given =
                searched.zip(lambda.parameters.as_ref()).is_some_and(|(it, all)| all.includes(&it.id));
            let lookup = if is_given { lookup.on(watched) } else { lookup };
            return Some(Lookup { rigour: lookup.rigour.max(1), ..lookup });
        }
        let (name, call) = syntax::call(condition)?;
        let (many, rigour) = match name {
            "presence_of_element_located" => (false, 1),
            "visibility_of_element_located" => (false, 2),
            "element_to_be_clickable" => (false, 3),
            "presence_of_all_elements_located" => (true, 1),
            "visibility_of_all_elements_located" => (true, 2),
            _ => return None,
        };
        Some(Lookup::of(many, rigour, &syntax::arguments(call)).on(watched))
    }

    /// A call such as `self.visible(SAVE)`, where the helper returns the look-up of its parameters.
    fn through_helper<'e>(self, name: &str, call: &'e ExprCall) -> Option<Lookup<'e>> {
        let (inner, [function]) = self.definitions(name)? else { return None };
        let returned = inner.lookup(function.body.last()?.as_return_stmt()?.value.as_deref()?)?;
        let is_parameter =
            |expr: &&Expr| expr.as_name_expr().is_some_and(|name| function.parameters.includes(&name.id));
        let is_locator = |expr: &&Expr| !expr.is_number_literal_expr() && !is_driver(expr);
        let locator: Vec<_> = call.arguments.args.iter().filter(is_locator).collect();
        // Any further parameter may be something that the helper checks.
        let is_plain = |name: &str| {
            ["self", "cls", "driver"].contains(&name)
                || is_timeout_name(name)
                || returned.locator.iter().any(|part| syntax::last_name(part) == Some(name))
        };
        let only_finds = returned.locator.iter().all(is_parameter)
            && function.parameters.iter().all(|parameter| is_plain(parameter.name()));
        let owner = syntax::receiver(&call.func);
        let driver = call.arguments.args.iter().find(|argument| is_driver(argument));
        only_finds
            .then(|| Lookup { owner, ..Lookup::of(returned.many, returned.rigour, &locator).on(driver) })
    }
}

/// Makes `(by, value)`, `*(by, value)` and `by, value` alike, and `*SAVE` like `SAVE`.
fn unpack<'e>(arguments: &[&'e Expr]) -> Vec<&'e Expr> {
    match arguments {
        [Expr::Starred(starred)] => unpack(&[&starred.value]),
        [Expr::Tuple(tuple)] => tuple.elts.iter().collect(),
        _ => arguments.to_vec(),
    }
}

fn is_driver(expr: &Expr) -> bool {
    syntax::last_name(expr).is_some_and(|name| {
        let name = name.to_lowercase();
        ["d", "drv", "wd", "self"].contains(&name.as_str())
            || ["driver", "browser", "selenium"].iter().any(|word| name.contains(word))
    })
}

/// A script such as `return document.readyState === "complete"`, which calls and assigns nothing.
fn is_query(script: &str) -> bool {
    let script = script.trim().trim_end_matches(';');
    let bare = ["===", "!==", "==", "!="].iter().fold(script.to_owned(), |rest, sign| rest.replace(sign, ""));
    script.starts_with("return ")
        && !bare.contains(['(', '=', ';', '`', '\n'])
        && !["++", "--", "delete ", "new "].iter().any(|effect| bare.contains(effect))
}
