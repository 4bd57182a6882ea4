//! Fits the matcher's weights, and measures that procedure on sites that it has not seen.

use std::{collections::BTreeSet, fs, io::Write, path::Path};

use genxevo_page::{
    Fingerprint, Tree, Verdict,
    matcher::{Feature, Features, Shortlist, Weights},
};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    Outcome,
    capture::{Capture, Element},
};

/// The standard deviation of a weight around its prior.
const SPREAD: f32 = 1.0;
/// The share of its prior that a weight keeps at least.
const LEAST_SHARE: f32 = 0.5;
const ROUNDS: usize = 300;

#[derive(Deserialize)]
struct Site {
    site: String,
    candidates: Vec<Element>,
}

#[derive(Deserialize)]
struct Case {
    id: String,
    site: String,
    old: Element,
}

#[derive(Deserialize)]
struct Answer {
    id: String,
    accept: Vec<usize>,
    remove_for_gone: Vec<usize>,
}

/// A case, asked of the whole page or of the page without the element.
struct Question<'a> {
    case: &'a Case,
    wanted: Fingerprint,
    capture: Capture,
    /// Empty when the element is gone.
    accept: &'a [usize],
}

impl Question<'_> {
    fn accepts(&self, node: usize) -> bool {
        self.capture.index_of(node).is_some_and(|index| self.accept.contains(&index))
    }
}

type Measured<'a> = (&'a Question<'a>, Shortlist<'a>);

pub fn report(data: &Path, out: &mut impl Write) -> Outcome<()> {
    let sites: Vec<Site> = read(&data.join("pages.jsonl"))?;
    let cases: Vec<Case> = read(&data.join("cases.jsonl"))?;
    let answers: Vec<Answer> = read(&data.join("answers.jsonl"))?;
    let mut questions = Vec::new();
    for case in &cases {
        let site = sites.iter().find(|site| site.site == case.site).ok_or("A case has no page.")?;
        let answer = answers.iter().find(|answer| answer.id == case.id).ok_or("A case has no answer.")?;
        for (accept, removed) in [(&answer.accept[..], &[][..]), (&[], &answer.remove_for_gone)] {
            let kept = site.candidates.iter().enumerate().filter(|(index, _)| !removed.contains(index));
            questions.push(Question {
                case,
                wanted: case.old.fingerprint(),
                capture: Capture::of(kept),
                accept,
            });
        }
    }
    let trees: Vec<_> = questions.iter().map(|question| Tree::new(&question.capture.page)).collect();
    let measured: Vec<Measured> = (questions.iter().zip(&trees))
        .map(|(question, tree)| (question, Shortlist::new(tree, &question.wanted, &question.capture.scope)))
        .collect();

    let mut unseen = Tally::default();
    for site in cases.iter().map(|case| &case.site).collect::<BTreeSet<_>>() {
        let (held_out, rest): (Vec<_>, Vec<_>) =
            measured.iter().partition(|(question, _)| question.case.site == *site);
        unseen.add(held_out, &fit(&rest));
    }
    writeln!(
        out,
        "| Weights | top1 | found_right | found_wrong | found_though_gone |\n|---|---|---|---|---|"
    )?;
    writeln!(out, "| Fitted on the other sites {}", unseen.row())?;
    for (name, weights) in [("Prior", Weights::PRIOR), ("Built in", Weights::FITTED)] {
        let mut tally = Tally::default();
        tally.add(&measured, &weights);
        writeln!(out, "| {name} {}", tally.row())?;
    }
    writeln!(out, "\n| Feature | Prior | Fitted on all sites |\n|---|---|---|")?;
    let fitted = fit(&measured.iter().collect::<Vec<_>>());
    for ((feature, prior), fitted) in Feature::ALL.iter().zip(Weights::PRIOR.0).zip(fitted.0) {
        writeln!(out, "| {feature:?} | {prior:.1} | {fitted:.1} |")?;
    }
    Ok(())
}

fn read<T: DeserializeOwned>(path: &Path) -> Outcome<Vec<T>> {
    let text = fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

/// The most probable weights, given the answers and a normal prior, by gradient ascent with momentum.
fn fit(measured: &[&Measured]) -> Weights {
    let examples: Vec<_> = (measured.iter())
        .map(|(question, shortlist)| {
            let rows = shortlist.measurements().map(|(node, features)| (features, question.accepts(node)));
            (rows.collect::<Vec<_>>(), question.accept.is_empty())
        })
        .filter(|(rows, gone)| *gone || rows.iter().any(|(_, right)| *right))
        .collect();
    let mut weights = Weights::PRIOR;
    let mut velocity = vec![0.0; Feature::ALL.len()];
    for _ in 0..ROUNDS {
        let pull =
            Weights::PRIOR.0.iter().zip(weights.0).map(|(prior, weight)| (prior - weight) / SPREAD.powi(2));
        let mut gradient: Vec<_> = pull.collect();
        for (rows, gone) in &examples {
            add_gradient(rows, *gone, &weights, &mut gradient);
        }
        for ((weight, velocity), slope) in weights.0.iter_mut().zip(&mut velocity).zip(gradient) {
            *velocity = 0.9 * *velocity + 2.0 * slope / examples.len().max(100) as f32;
            *weight += *velocity;
        }
        // Links dominate the data. Other pages need what it has little use for, so no feature is dropped.
        for (weight, prior) in weights.0.iter_mut().zip(Weights::PRIOR.0) {
            *weight = prior * (*weight / prior).max(LEAST_SHARE);
        }
    }
    Weights(weights.0.map(|weight| (weight * 10.0).round() / 10.0))
}

/// The slope of the log-probability of the right answer: an accepted element, or "gone".
fn add_gradient(rows: &[(&Features, bool)], gone: bool, weights: &Weights, gradient: &mut [f32]) {
    let odds: Vec<_> = rows.iter().map(|(features, _)| weights.score(features).exp()).collect();
    let total = 1.0 + odds.iter().sum::<f32>();
    let right: f32 = rows.iter().zip(&odds).filter(|((_, right), _)| *right).map(|(_, odds)| odds).sum();
    for ((features, is_right), odds) in rows.iter().zip(odds) {
        let share = if *is_right && !gone { odds / right } else { 0.0 } - odds / total;
        gradient.iter_mut().zip(features.0).for_each(|(slope, value)| *slope += share * value);
    }
}

#[derive(Default)]
struct Tally {
    cases: u32,
    top1: u32,
    found_right: u32,
    found_wrong: u32,
    found_though_gone: u32,
}

impl Tally {
    fn add<'a>(&mut self, measured: impl IntoIterator<Item = &'a Measured<'a>>, weights: &Weights) {
        for (question, shortlist) in measured {
            let ranking = shortlist.rank(weights);
            let found = ranking.verdict == Verdict::Found;
            if question.accept.is_empty() {
                self.found_though_gone += u32::from(found);
                continue;
            }
            let right = ranking.candidates.first().is_some_and(|best| question.accepts(best.node));
            self.cases += 1;
            self.top1 += u32::from(right);
            self.found_right += u32::from(found && right);
            self.found_wrong += u32::from(found && !right);
        }
    }

    fn row(&self) -> String {
        let counts = [self.top1, self.found_right, self.found_wrong, self.found_though_gone];
        counts
            .map(|count| format!("| {:.1} ", 100.0 * f64::from(count) / f64::from(self.cases.max(1))))
            .concat()
            + "|"
    }
}
