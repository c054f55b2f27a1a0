//! The calls behind the R package.
//!
//! R starts a task and then polls it. So an interrupt meets R code only, and never jumps over a
//! Rust frame. For the same reason a failure is returned as a value, which R then signals.

mod answer;
mod arguments;
mod content;
mod model;
mod per_point;
mod question;
mod source;
mod words;

use extendr_api::prelude::*;
use sparse_ap::{Clustering, Edges};
use sparse_ap_job::{Background, Vocabulary};

use crate::answer::Answer;
use crate::arguments::Arguments;
use crate::question::Question;
use crate::source::Source;

struct Pending {
    task: Background<Answer>,
    vocabulary: Vocabulary,
}

/// Copies what `x` describes, and starts to work out what the function called `caller` returns.
#[extendr]
fn start(caller: &str, x: List, arguments: List) -> Robj {
    let is_classic = matches!(caller, "apcluster" | "apclusterK" | "preferenceRange");
    let vocabulary = if is_classic { words::classic_argument } else { words::argument };
    let (x, arguments) = (Arguments::new(x), Arguments::new(arguments));
    let start = || {
        let threads = arguments.count("threads", 0..=1024)?.unwrap_or(0);
        let question = Question::new(caller, &arguments)?;
        let source = Source::new(&x, &arguments, &*sparse_ap_job::pool(threads)?)?;
        Background::start(threads, move |cancel| question.answer(source, cancel))
    };
    match start() {
        Ok(task) => ExternalPtr::new(Pending { task, vocabulary }).into(),
        Err(error) => words::failure(&error, vocabulary),
    }
}

/// `NULL` while the task goes on.
#[extendr]
fn wait(pending: ExternalPtr<Pending>) -> Robj {
    match pending.task.wait() {
        None => ().into(),
        Some(Ok(answer)) => answer.into_r(pending.vocabulary),
        Some(Err(error)) => words::failure(&error, pending.vocabulary),
    }
}

#[extendr]
fn abandon(pending: ExternalPtr<Pending>) {
    pending.task.abandon();
}

/// Each string's code, and the position of the first with each code. This is quicker than `unique`
/// and `match`, since R keeps equal strings of one encoding at one address.
#[extendr]
fn encode(strings: Strings) -> List {
    let (mut known, mut firsts) = (foldhash::HashMap::default(), Vec::new());
    let code = |(place, string): (usize, &Rstr)| {
        // SAFETY: the address is only compared, while R holds the strings.
        *known.entry(unsafe { string.get() }).or_insert_with(|| {
            firsts.push(place + 1);
            firsts.len() as i32
        })
    };
    let codes = answer::integers(strings.as_slice().iter().enumerate().map(code));
    list!(codes = codes, firsts = firsts)
}

/// The columns of the table of exemplars.
#[extendr]
fn profiles(assignment: &[i32], similarities: &[f64]) -> Robj {
    match Clustering::with_similarities(from_one(assignment), similarities.into()) {
        Ok(clustering) => answer::profiles(&clustering),
        Err(error) => words::failure(&error.into(), words::argument),
    }
}

/// For each of `points` new points, the best of its offers: `values` from `rows` to `targets`.
#[extendr]
fn best_offers(
    points: usize,
    rows: &[i32],
    targets: &[i32],
    values: &[f64],
    arguments: List,
) -> Robj {
    let arguments = Arguments::new(arguments);
    let best = || {
        let edges =
            Edges { sources: from_one(rows), targets: from_one(targets), values: values.into() };
        let (are_distances, within) = (arguments.flag("distances")?, arguments.number("within")?);
        sparse_ap_job::best_offers(points, &edges, are_distances, within)
    };
    match best() {
        Ok(choices) => answer::choices(&choices).into(),
        Err(error) => words::failure(&error, words::argument),
    }
}

fn from_one(positions: &[i32]) -> Vec<u32> {
    positions.iter().map(|&position| position.wrapping_sub(1) as u32).collect()
}

extendr_module! {
    mod sparseap;
    fn start;
    fn wait;
    fn abandon;
    fn encode;
    fn profiles;
    fn best_offers;
}
