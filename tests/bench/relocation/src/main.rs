//! Runs the matcher of the `locate` component on labelled redesigns of real sites.

mod capture;
mod fit;

use std::{
    env,
    error::Error,
    io::{self, BufRead, Write},
    path::Path,
    process::ExitCode,
};

use genxevo_page::{Tree, rank};
use serde::Deserialize;
use serde_json::json;

use crate::capture::{Capture, Element};

const USAGE: &str = "\
usage: relocation-bench            answers each JSON line {old, candidates} with {index, verdict}
       relocation-bench fit DATA   fits the weights, and scores each site with weights fitted on the others";

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
struct Question {
    old: Element,
    candidates: Vec<Element>,
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let outcome = match arguments.as_slice() {
        [] => answer(io::stdin().lock(), io::stdout().lock()),
        [command, data] if command == "fit" => fit::report(Path::new(data), &mut io::stdout().lock()),
        _ => Err(USAGE.into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn answer(questions: impl BufRead, mut answers: impl Write) -> Outcome<()> {
    for line in questions.lines() {
        let question: Question = serde_json::from_str(&line?)?;
        let capture = Capture::of(question.candidates.iter().enumerate());
        let ranking = rank(&Tree::new(&capture.page), &question.old.fingerprint(), &capture.scope);
        let index = ranking.candidates.first().and_then(|best| capture.index_of(best.node));
        writeln!(answers, "{}", json!({"index": index, "verdict": ranking.verdict}))?;
        answers.flush()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_question_gets_one_line() {
        let link = |place: u32, text: &str| {
            let xpath = format!("/html[1]/body[1]/nav[1]/a[{place}]");
            json!({"tag": "a", "text": text, "href": format!("/{text}"), "xpath": xpath, "x": 90 * place, "w": 80, "h": 20})
        };
        let moved = json!({"old": link(1, "Prices"), "candidates": [link(1, "Blog"), link(2, "Prices")]});
        let removed = json!({"old": link(1, "Prices"), "candidates": []});
        let mut answers = Vec::new();
        answer(format!("{moved}\n{removed}\n").as_bytes(), &mut answers).unwrap();
        let expected = "{\"index\":1,\"verdict\":\"found\"}\n{\"index\":null,\"verdict\":\"gone\"}\n";
        assert_eq!(String::from_utf8(answers).unwrap(), expected);
    }
}
