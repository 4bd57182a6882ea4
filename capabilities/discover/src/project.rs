//! `discover_project`

mod collection;
mod drivers;
mod frameworks;
mod modules;
mod page_objects;
mod runners;
mod surroundings;
mod survey;
mod wording;

use std::cmp::Reverse;

use genxevo_sdk::{
    prelude::*,
    text::{clip, count},
    wire::workspace::ResolvePath,
};

use self::{surroundings::CiFile, survey::Survey};
use crate::{
    layout::{self, Project},
    paths,
    tree::{self, Tree},
};

const PROJECTS_BUDGET: usize = 9_000;
/// The longest list in a reply.
const MAX_ITEMS: usize = 10;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// Only the projects at this folder
    path: Option<String>,
}

/// An answer with its grounds.
#[derive(Serialize, Clone)]
pub struct Conclusion {
    name: String,
    confidence: Confidence,
    signals: Vec<String>,
}

impl Conclusion {
    fn unknown(signal: &str) -> Self {
        Self { name: "unknown".into(), confidence: Confidence::None, signals: vec![signal.into()] }
    }

    fn sentence(&self, subject: &str) -> String {
        clip(&format!("{subject} is {}: {}.", self.name, self.signals.join("; ")), 400)
    }
}

/// A folder that holds tests or page objects.
#[derive(Serialize)]
pub struct Folder {
    path: String,
    files: usize,
    confidence: Confidence,
    signals: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    path: String,
    runner: Conclusion,
    other_runners: Vec<Conclusion>,
    test_roots: Vec<Folder>,
    conftests: Vec<String>,
    driver_fixtures: Vec<drivers::DriverFixture>,
    page_objects: Vec<Folder>,
    frameworks: Vec<Conclusion>,
    package_manager: Conclusion,
    manifests: Vec<String>,
    requires_python: Option<String>,
    locators: usize,
    /// How many items of each list did not fit.
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    left_out: serde_json::Map<String, Value>,
}

impl Report {
    fn of(tree: &Tree, project: &Project, survey: &Survey, ci: &[CiFile]) -> Self {
        let modules = survey.of_project(project);
        let mut runners = runners::find(tree, project, &modules, survey, ci).into_iter();
        let (runner, test_roots) = runners.next().unwrap_or_else(|| {
            (
                Conclusion::unknown("no runner is configured or declared, and none would collect a test"),
                Vec::new(),
            )
        });
        let frameworks = frameworks::find(tree, project, &modules);
        let conftests = project.files.iter().filter(|path| paths::name(path) == "conftest.py");
        Self {
            path: paths::shown(project.folder),
            runner,
            other_runners: runners.map(|(runner, _)| runner).collect(),
            test_roots,
            conftests: conftests.map(ToString::to_string).collect(),
            driver_fixtures: drivers::find(&modules, survey, &frameworks),
            page_objects: page_objects::find(&modules, survey),
            frameworks,
            package_manager: package_manager(project),
            manifests: project.manifests.files.clone(),
            requires_python: project
                .manifests
                .declared
                .python
                .as_ref()
                .map(|python| clip(&python.declared, 80)),
            locators: project.files.iter().map(|path| survey.locators_in(path)).sum(),
            left_out: serde_json::Map::new(),
        }
    }

    fn uses_selenium(&self) -> bool {
        self.frameworks.iter().any(|framework| frameworks::is_selenium(&framework.name))
    }

    /// A folder with one stray module counts only where there is no better one.
    fn likely_page_objects(&self) -> impl Iterator<Item = &Folder> {
        let best = self.page_objects.first().map(|folder| folder.confidence.min(Confidence::Medium));
        self.page_objects.iter().filter(move |folder| Some(folder.confidence) >= best)
    }

    fn test_files(&self) -> usize {
        self.test_roots.iter().map(|root| root.files).sum()
    }

    fn shorten(&mut self) {
        fn cut<T>(list: &mut Vec<T>, most: usize) -> usize {
            list.drain(most.min(list.len())..).count()
        }
        let cuts = [
            ("testRoots", cut(&mut self.test_roots, MAX_ITEMS)),
            ("conftests", cut(&mut self.conftests, MAX_ITEMS)),
            ("driverFixtures", cut(&mut self.driver_fixtures, MAX_ITEMS / 2)),
            ("pageObjects", cut(&mut self.page_objects, MAX_ITEMS)),
            ("manifests", cut(&mut self.manifests, MAX_ITEMS)),
        ];
        self.left_out.extend(
            cuts.into_iter().filter(|(_, cut)| *cut > 0).map(|(list, cut)| (list.into(), cut.into())),
        );
    }
}

pub fn discover(host: &Host, arguments: Arguments) -> Result<Reply, Fault> {
    let asked = arguments.path.map(|path| host.ask(&ResolvePath { path })).transpose();
    let asked = asked.map_err(|fault| match fault.code.as_str() {
        "notfound.file" => Fault { code: "notfound.directory".into(), ..fault },
        _ => fault,
    })?;
    let focus = asked
        .as_ref()
        .map_or("", |it| if it.is_directory { paths::folder(&it.path) } else { paths::parent(&it.path) });
    let mut tree = Tree::scan(host, None)?;
    if !focus.is_empty() && tree.listing.limit_reached.is_some() {
        tree.include(host, focus)?;
    }
    let projects = layout::projects(&tree);
    let (survey, ci) = (Survey::of(&tree, &projects), surroundings::ci_files(&tree));
    let around = tree.upwards(focus).find(|folder| projects.iter().any(|project| project.folder == *folder));
    let chosen: Vec<_> = projects
        .iter()
        .filter(|it| paths::is_within(it.folder, focus) || Some(it.folder) == around)
        .collect();
    let has_content = |project: &&&Project| {
        !project.manifests.files.is_empty() || project.files.iter().any(|path| layout::is_code(path))
    };
    let mut reports: Vec<_> =
        chosen.iter().filter(has_content).map(|it| Report::of(&tree, it, &survey, &ci)).collect();
    let is_asked = |report: &Report| !focus.is_empty() && Some(paths::folder(&report.path)) == around;
    reports
        .sort_by_key(|it| Reverse((is_asked(it), it.test_files() > 0, it.uses_selenium(), it.test_files())));

    let mut reply = wording::reply(&reports, tree.listing.limit_reached.is_none());
    reports.iter_mut().for_each(Report::shorten);
    let shown = genxevo_sdk::paging::slice(&reports, None, PROJECTS_BUDGET)?.items;
    let others: Vec<_> = reports[shown.len()..].iter().map(|report| report.path.as_str()).collect();
    if let Some(next) = others.first() {
        let reason = format!("{} did not fit; ask for each by its path.", count(others.len(), "project"));
        reply = reply.next("genxevo_discover_project", reason, json!({"path": next}));
    }
    let listing = &tree.listing;
    reply = reply.data(json!({
        "projects": shown,
        "otherProjects": &others[..others.len().min(3 * MAX_ITEMS)],
        "environments": listing.environments.iter().take(MAX_ITEMS).map(|it| surroundings::environment(&tree, it)).collect::<Vec<_>>(),
        "ciFiles": &ci[..ci.len().min(MAX_ITEMS)],
        "scan": {
            "truncated": listing.limit_reached.is_some(),
            "roots": tree.workspace.roots().iter().map(|root| paths::shown(root.prefix.trim_end_matches('/'))).collect::<Vec<_>>(),
            "files": listing.files.len(), "pythonModules": survey.module_count(), "denied": listing.denied,
            "projects": reports.len(), "environments": listing.environments.len(), "ciFiles": ci.len(),
        },
    }));
    if listing.denied > 0 {
        let message = format!(
            "The deny list hides {}, such as files of secrets.",
            count(listing.denied as usize, "path")
        );
        reply = reply.warn(Warning::new("discovery.file_denied", message));
    }
    let unreadable =
        tree::few(chosen.iter().flat_map(|project| project.manifests.warnings.clone()).collect());
    let mut problems = survey.index.problems().to_vec();
    problems.retain(|problem| paths::is_within(&problem.path, focus));
    let reply = unreadable.into_iter().fold(tree.report(reply), Reply::partial);
    Ok(tree::problem_warnings(&problems).into_iter().fold(reply, Reply::warn))
}

fn package_manager(project: &Project) -> Conclusion {
    let signs = &project.manifests.declared.managers;
    let Some(best) = signs.iter().max_by_key(|sign| (sign.confidence, sign.manager != "pip")) else {
        return Conclusion::unknown("there is no manifest or lock file");
    };
    let (own, others): (Vec<_>, Vec<_>) = signs.iter().partition(|sign| sign.manager == best.manager);
    let mut signals: Vec<_> = own.iter().take(3).map(|sign| sign.signal.clone()).collect();
    let rival = others.iter().find(|sign| sign.confidence == best.confidence);
    signals.extend(rival.map(|rival| format!("but {} is as likely: {}", rival.manager, rival.signal)));
    let confidence = match (rival, best.confidence) {
        (Some(_), _) => Confidence::Low,
        (None, Confidence::Medium) if others.iter().all(|sign| sign.confidence == Confidence::Low) => {
            Confidence::High
        }
        (None, confidence) => confidence,
    };
    Conclusion { name: best.manager.into(), confidence, signals }
}
