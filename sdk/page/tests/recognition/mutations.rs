//! Seeded random pages and random changes to them. Whatever is found must be the right element.

use genxevo_page::{Action, Fingerprint, Scope, Tree, rank, rank_by_clues, sketch};
use genxevo_wire::By;

use crate::clues::clues;

const SEEDS: u64 = 1000;

pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// SplitMix64.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }

    fn hash(&mut self) -> String {
        format!("x{:06x}9", self.below(1 << 24))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Link,
    Field,
    Button,
    Figure,
}

/// An element, with the row that it belongs to if it has one.
#[derive(Clone)]
struct Item {
    sort: Sort,
    caption: String,
    id: String,
    class: String,
    row: Option<&'static str>,
    wrapped: bool,
    retagged: bool,
    wanted: bool,
}

/// Captions come in families of look-alikes.
const CAPTIONS: [(Sort, &[&str]); 4] = [
    (
        Sort::Link,
        &["Orders", "Order history", "Account", "Account settings", "Help", "Offers", "Gift cards", "Stores"],
    ),
    (
        Sort::Field,
        &[
            "First name",
            "Last name",
            "Email",
            "Confirm email",
            "Billing city",
            "Shipping city",
            "Phone",
            "Company",
        ],
    ),
    (
        Sort::Button,
        &["Save", "Save draft", "Cancel", "Export list", "Import list", "Invite member", "Print", "Refresh"],
    ),
    (Sort::Figure, &["Subtotal", "Total", "Tax", "Discount", "Points earned", "Points spent"]),
];
const ROWS: [&str; 6] = ["Blue mug", "Red mug", "Large red mug", "Kettle", "Tea towel", "Tea pot"];

fn slug(caption: &str) -> String {
    caption.to_lowercase().replace(' ', "-")
}

fn item(random: &mut Random, sort: Sort, caption: &str, row: Option<&'static str>) -> Item {
    let id = if row.is_none() && random.chance(70) { slug(caption) } else { String::new() };
    let class = if sort == Sort::Figure { format!("figure {}", slug(caption)) } else { "control".into() };
    Item { sort, caption: caption.into(), id, class, row, wrapped: false, retagged: false, wanted: false }
}

/// A page's items, and items that it does not have yet.
fn generate(random: &mut Random) -> (Vec<Item>, Vec<Item>) {
    let (mut items, mut spare) = (Vec::new(), Vec::new());
    for (sort, captions) in CAPTIONS {
        let mut all: Vec<_> = captions.iter().map(|caption| item(random, sort, caption, None)).collect();
        random.shuffle(&mut all);
        spare.extend(all.split_off(2 + random.below(4)));
        items.extend(all);
    }
    let mut rows = ROWS;
    random.shuffle(&mut rows);
    for row in rows.into_iter().take(2 + random.below(4)) {
        items.extend(["Edit", "Remove"].map(|caption| item(random, Sort::Button, caption, Some(row))));
    }
    let wanted = random.below(items.len());
    items[wanted].wanted = true;
    (items, spare)
}

fn mutate(random: &mut Random, items: &mut Vec<Item>, spare: Vec<Item>) {
    let keeps_wanted = random.chance(60);
    let lost_row =
        items.iter().find(|item| item.wanted && !keeps_wanted && random.chance(50)).and_then(|item| item.row);
    items.retain(|item| {
        if item.wanted {
            keeps_wanted
        } else {
            !random.chance(10) && (item.row.is_none() || item.row != lost_row)
        }
    });
    for item in items.iter_mut() {
        if !item.id.is_empty() && random.chance(50) {
            item.id = [random.hash(), format!("app-{}", item.id), String::new()][random.below(3)].clone();
        }
        if random.chance(30) {
            item.class = format!("css-{}", random.hash());
        }
        if item.row.is_none() && random.chance(20) {
            item.caption = [
                format!("Your {}", item.caption),
                item.caption.to_uppercase(),
                format!("{} now", item.caption),
            ][random.below(3)]
            .clone();
        }
        (item.wrapped, item.retagged) = (random.chance(25), random.chance(10));
    }
    for newcomer in spare {
        if random.chance(20) {
            items.insert(random.below(items.len() + 1), newcomer);
        }
    }
    if random.chance(50) {
        random.shuffle(items);
    }
}

fn render(items: &[Item]) -> String {
    let element = |item: &Item| {
        let Item { caption, id, class, .. } = item;
        let marks = format!(r#"id="{id}" class="{class}"{}"#, if item.wanted { " it" } else { "" })
            .replace(r#"id="" "#, "");
        let markup = match (item.sort, item.retagged) {
            (Sort::Link, _) => format!(r#"<a href="/{}" {marks}>{caption}</a>"#, slug(caption)),
            (Sort::Button, true) => format!(r##"<a href="#" {marks}>{caption}</a>"##),
            (Sort::Button, false) => format!("<button {marks}>{caption}</button>"),
            (Sort::Field, _) => format!("<p><label>{caption} <input {marks}></label></p>"),
            (Sort::Figure, _) => format!("<p>{caption} <b {marks}>${}</b></p>", 10 * slug(caption).len()),
        };
        if item.wrapped { format!("<div>{markup}</div>") } else { markup }
    };
    let part = |sort, row| {
        items.iter().filter(|item| item.sort == sort && item.row == row).map(element).collect::<String>()
    };
    let mut rows = Vec::new();
    items
        .iter()
        .filter_map(|item| item.row)
        .for_each(|row| rows.extend((!rows.contains(&row)).then_some(row)));
    let rows: String = rows
        .iter()
        .map(|&row| format!("<tr><td>{row}</td><td>{}</td></tr>", part(Sort::Button, Some(row))))
        .collect();
    format!(
        "<nav>{}</nav><main><form>{}<p>{}</p></form><table>{rows}</table><aside>{}</aside></main>",
        part(Sort::Link, None),
        part(Sort::Field, None),
        part(Sort::Button, None),
        part(Sort::Figure, None),
    )
}

/// Runs `find` on every seed, and checks that it is never wrong and finds at least `percent` of what stayed.
fn check(percent: usize, find: impl Fn(&Item, &Fingerprint, &Tree) -> Option<usize>) {
    let (mut stayed, mut found, mut wrong) = (0, 0, Vec::new());
    for seed in 0..SEEDS {
        let mut random = Random::new(seed);
        let (mut items, spare) = generate(&mut random);
        let wanted = items.iter().find(|item| item.wanted).unwrap().clone();
        let (before, node) = sketch::marked(&render(&items));
        let fingerprint = Fingerprint::of(&Tree::new(&before), node.unwrap());
        mutate(&mut random, &mut items, spare);
        let (after, right) = sketch::marked(&render(&items));
        let tree = Tree::new(&after);
        stayed += usize::from(right.is_some());
        match find(&wanted, &fingerprint, &tree) {
            Some(node) if Some(node) == right => found += 1,
            Some(node) => wrong.push(format!(
                "seed {seed}: {} {:?} became {}",
                wanted.caption,
                wanted.row,
                tree.describe(node)
            )),
            None => {}
        }
    }

    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(found * 100 >= stayed * percent, "found only {found} of {stayed}");
}

#[test]
fn a_fingerprint_never_finds_the_wrong_element() {
    check(85, |_, fingerprint, tree| rank(tree, fingerprint, &Scope::default()).found());
}

#[test]
fn words_never_find_the_wrong_element() {
    check(60, |wanted, _, tree| {
        let action = match wanted.sort {
            Sort::Field => Action::Type,
            Sort::Figure => Action::Read,
            Sort::Link | Sort::Button => Action::Click,
        };
        let clues = match wanted.row {
            Some(row) => clues(
                By::Xpath,
                &format!("//tr[td='{row}']//*[@class='{}']", slug(&wanted.caption)),
                "",
                action,
            ),
            None => clues(By::Id, &slug(&wanted.caption), "", action),
        };
        rank_by_clues(tree, &clues, &Scope::default()).found()
    });
}
