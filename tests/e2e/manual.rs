//! The manual, and the other files that are generated from the program, say what it does.

use std::{fmt::Write, fs, path::Path};

use ::genxevo::{catalog::Catalog, wire::Manifest};
use serde_json::{Value, json};

use crate::support::{Project, genxevo, repository, succeed};

const GENERATED: &str =
    "<!-- Generated from the tools' schemas: UPDATE_DOCS=1 cargo test -p genxevo --test e2e manual -->\n";

fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('\n', " ")
}

fn kind(schema: &Value) -> String {
    let is_locator = schema["properties"]["by"].is_object();
    match (schema["enum"].as_array(), schema["type"].as_str()) {
        (Some(values), _) => {
            Vec::from_iter(values.iter().map(|value| format!("`{}`", value.as_str().unwrap()))).join(" ")
        }
        (_, Some("array")) => format!("list of {}", kind(&schema["items"])),
        _ if schema["properties"]["ref"].is_object() => "target".into(),
        _ if is_locator => "locator".into(),
        (_, name) => name.unwrap_or("any").into(),
    }
}

fn section(tool: &Value, capability: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let (operation, safety) = (text(&capability["name"]), text(&capability["safety"]));
    let mut section = format!(
        "\n### {}\n\n`{operation}`, `{safety}`. {}\n",
        text(&tool["name"]),
        text(&tool["description"])
    );
    let schema = &tool["inputSchema"];
    for (index, (name, property)) in schema["properties"].as_object().unwrap().iter().enumerate() {
        if index == 0 {
            section.push_str("\n| Argument | Type | Notes |\n|---|---|---|\n");
        }
        let is_required =
            schema["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
        let notes = format!(
            "{}{}",
            if is_required { "Required. " } else { "" },
            cell(&text(&property["description"]))
        );
        writeln!(section, "| `{name}` | {} | {} |", kind(property), notes.trim()).unwrap();
    }
    section
}

#[test]
fn the_tools_page_matches_the_schemas() {
    let project = Project::new();
    let mut server = project.serve();
    let (listed, status) = (server.request("tools/list", json!({})), server.call("agent_status", json!({})));
    let tools = listed["result"]["tools"]
        .as_array()
        .unwrap()
        .iter()
        .zip(status.data()["capabilities"].as_array().unwrap());
    let reference: String = tools.map(|(tool, capability)| section(tool, capability)).collect();

    let path = repository().join("docs/tools.md");
    let page = fs::read_to_string(&path).unwrap();
    let (written, generated) = page.split_once(GENERATED).unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, format!("{written}{GENERATED}{reference}")).unwrap();
    } else {
        assert!(generated == reference, "docs/tools.md is out of date. {GENERATED}");
    }
}

#[tokio::test]
async fn the_shipped_manifests_are_what_the_components_say() {
    let mut catalog = Catalog::with_cache(Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")));
    catalog.load(Catalog::built_ins()).await;
    for entry in catalog.entries {
        let tools = entry.tools.unwrap().into_iter().map(|tool| tool.spec).collect();
        let said = Manifest { name: entry.declared_name, version: entry.version, tools };
        let path = repository().join(format!("host/manifests/{}.json", said.name));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, format!("{:#}\n", json!(said))).unwrap();
        }
        let shipped: Manifest = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        assert!(shipped == said, "host/manifests/{}.json is out of date. {GENERATED}", said.name);
    }
}

#[test]
fn every_setting_and_flag_is_on_the_configuration_page() {
    let page = fs::read_to_string(repository().join("docs/configuration.md")).unwrap();
    for (section, settings) in json!(genxevo::config::Config::default()).as_object().unwrap() {
        for key in settings.as_object().unwrap().keys() {
            assert!(page.contains(&format!("`{section}.{key}`")), "{section}.{key}");
        }
    }
    let help = succeed(genxevo().arg("-h"));
    let flags = help
        .split_once("Server options:")
        .unwrap()
        .1
        .split_whitespace()
        .filter(|word| word.starts_with("--"));
    for flag in flags.map(|flag| flag.split(['[', ',']).next().unwrap()) {
        assert!(page.contains(flag), "{flag}");
    }
}

#[test]
fn links_and_the_tests_that_security_cites_exist() {
    let files: Vec<_> = ignore::Walk::new(repository()).map(|entry| entry.unwrap().into_path()).collect();
    let with = |extension: &'static str| {
        files.iter().filter(move |path| path.extension().is_some_and(|found| found == extension))
    };
    let link = regex::Regex::new(r"\]\(([^)#:]+)[)#]").unwrap();
    for page in with("md") {
        for target in link.captures_iter(&fs::read_to_string(page).unwrap()) {
            assert!(page.with_file_name(&target[1]).exists(), "{} links to {}", page.display(), &target[1]);
        }
    }

    let code: String = with("rs").map(|path| fs::read_to_string(path).unwrap()).collect();
    let security = fs::read_to_string(repository().join("SECURITY.md")).unwrap();
    let cited = regex::Regex::new(r"`([a-z]+(?:_[a-z0-9]+){3,})`").unwrap();
    let last_cells = security.lines().filter_map(|row| row.strip_suffix('|')?.rsplit('|').next());
    let tests: Vec<_> = last_cells.flat_map(|cell| cited.captures_iter(cell)).collect();
    assert!(tests.len() > 20);
    for test in tests {
        assert!(code.contains(&format!("fn {}(", &test[1])), "SECURITY.md cites {}", &test[1]);
    }
}
