//! The calls behind the R package.
//!
//! R starts a task and then polls it. So an interrupt meets R code only, and never jumps over a
//! Rust frame. For the same reason a failure is returned as a value, which R then signals.

mod answer;
mod arguments;
mod content;
mod model;
mod question;
mod words;

use extendr_api::prelude::*;
use sparse_ap_job::{
    Against, Background, Error, Field, LabelNumbers, Prediction, Request, Result, Source,
    Vocabulary, clustering_of_fields, exemplar_fields,
};

use crate::arguments::{Arguments, from_one};
use crate::question::Answer;

const MOST_THREADS: u32 = 1024;

struct Pending {
    task: Background<Answer>,
    vocabulary: Vocabulary,
}

/// Copies what `x` describes, and starts to work out what the function called `caller` returns.
/// `options` are those of a request, and `own` holds the arguments that only R has.
/// `sites` is empty, or describes their features as `x` does those of the points. For
/// `assign_against`, it describes the table.
#[extendr]
fn start(caller: &str, x: List, sites: List, options: List, own: List) -> Robj {
    sparse_ap_io::hide_caught_panics();
    let is_classic = matches!(caller, "apcluster" | "apclusterK" | "preferenceRange");
    let vocabulary = if is_classic { words::classic_argument } else { words::argument };
    let [x, sites, options, own] = [x, sites, options, own].map(Arguments::new);
    match begin(caller, &x, &sites, &options, &own) {
        Ok(task) => ExternalPtr::new(Pending { task, vocabulary }).into(),
        Err(error) => words::failure(&error, vocabulary),
    }
}

fn begin(
    caller: &str,
    x: &Arguments,
    sites: &Arguments,
    options: &Arguments,
    own: &Arguments,
) -> Result<Background<Answer>> {
    let threads = match own.read::<u32>("threads")?.unwrap_or(0) {
        threads @ ..=MOST_THREADS => threads as usize,
        _ => return Err(Error::usage(format!("`threads` must be at most {MOST_THREADS}"))),
    };
    let request = Request { has_site_rows: sites.get("kind").is_some(), ..options.request()? };
    let pool = sparse_ap_job::pool(threads)?;
    let (content, names) = (content::content(x, &pool)?, x.names("names"));
    if caller == "predict" {
        let (earlier, levels) = (model::earlier(own, &pool)?, model::levels(own));
        let new = pool.install(|| Prediction::new(content, names, &request, earlier))?;
        return Background::start(threads, move |cancel| {
            question::predict(new, &levels, request, cancel)
        });
    }
    if caller == "assign_against" {
        let request = Request { has_site_rows: false, ..request };
        let table = (content::content(sites, &pool)?, sites.names("names"));
        let both = pool.install(|| Against::new((content, names), table, &request))?;
        return Background::start(threads, move |cancel| question::against(both, request, cancel));
    }
    let mut source = pool.install(|| Source::new(content, &request))?.named(names);
    if request.has_site_rows {
        let (content, names) = (content::content(sites, &pool)?, sites.names("names"));
        source = pool.install(|| source.with_sites(content, names, &request))?;
    }
    let (caller, is_exact) = (caller.to_owned(), own.flag("exact")?);
    let (theirs, report) = (own.read("compare")?, own.read("report")?);
    Background::start(threads, move |cancel| match &*caller {
        "preferenceRange" => question::range(source, request, is_exact, cancel),
        "preference_sweep" => question::sweep(source, request, cancel),
        "kcenter" => question::kcenter(source, request, cancel),
        _ => question::cluster(source, request, theirs, report, cancel),
    })
}

/// `NULL` while the task goes on.
#[extendr]
fn wait(pending: ExternalPtr<Pending>) -> Robj {
    match pending.task.wait() {
        None => ().into(),
        Some(Ok(answer)) => answer::reply(answer, pending.vocabulary),
        Some(Err(error)) => words::failure(&error, pending.vocabulary),
    }
}

#[extendr]
fn abandon(pending: ExternalPtr<Pending>) {
    pending.task.abandon();
}

/// The columns of the table of exemplars. `weights` is empty if there are none.
#[extendr]
fn profiles(
    assignment: &[i32],
    similarities: &[f64],
    exemplars: &[i32],
    numbers: &[i32],
    sites: i32,
    weights: &[f64],
) -> Robj {
    let (assignment, exemplars) = (from_one(assignment), from_one(exemplars));
    let numbers = LabelNumbers::of_exemplars(&exemplars, &from_one(numbers));
    let weights = Some(weights).filter(|weights| !weights.is_empty());
    let sites = sites.max(0) as usize;
    match clustering_of_fields(assignment, similarities.into(), (&exemplars, 0.0), sites) {
        Ok(clustering) => {
            answer::object(Field::Record(exemplar_fields(&clustering, &numbers, weights)))
        }
        Err(error) => words::failure(&error, words::argument),
    }
}

extendr_module! {
    mod sparseap;
    fn start;
    fn wait;
    fn abandon;
    fn profiles;
}
