//! Random combinations of options on awkward inputs. Each result and each refusal is judged by plain
//! code that knows only the manual.
//!
//! `SPARSE_AP_SEEDS=1000..9000` draws others than the usual ones.

mod brute_force;
mod construction;
mod drawing;
mod exchanges;
mod groups;
mod input;
mod refusals;
mod results;
mod wishes;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::Desk;
use groups::judge_groups;
use input::Input;
use refusals::judge_refusal;
use results::judge_result;
use wishes::Wishes;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Result,
    Refusal,
    /// The search gave up on sizes that can be met, as it may on a sparse graph or with unequal weights.
    Miss,
    Misuse,
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * (1.0 + b.abs())
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.random_range(0..choices.len())].clone()
}

/// How a run ended and whether it had size limits, or if that is wrong, the command and a folder with its files.
fn try_out(seed: u64) -> Result<(Ending, bool), String> {
    let rng = &mut Rng::seed_from_u64(seed);
    let input = Input::draw(rng);
    let wishes = Wishes::draw(rng, &input);
    let files = input.files.iter().chain(&wishes.files).map(|(name, text)| (*name, text.as_str()));
    let desk = Desk::with(&files.collect::<Vec<_>>());
    let outputs = "--summary summary.json --exemplars exemplars.tsv";
    let line = format!("cluster input.txt {} {} {outputs}", input.flags, wishes.flags);
    let output = desk.command(&format!("{line} --threads 1")).output().unwrap();
    let [table, message] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let judged = catch_unwind(AssertUnwindSafe(|| match output.status.code() {
        status if wishes.is_contradictory => {
            assert_eq!(status, Some(2));
            Ending::Misuse
        }
        Some(0) => {
            let summary = serde_json::from_str(&desk.read("summary.json")).unwrap();
            judge_result(&input, &wishes, &table, &desk.read("exemplars.tsv"), &summary);
            if !wishes.levels.is_empty() {
                let centres = wishes.has_centres.then(|| desk.read("groups.tsv"));
                judge_groups(&input, &wishes, &table, centres.as_deref(), &summary);
            }
            assert!(!seed.is_multiple_of(8) || desk.run(&format!("{line} --threads 3")) == table);
            Ending::Result
        }
        status => {
            assert!(status == Some(1) && table.is_empty());
            judge_refusal(&input, &wishes, &message)
        }
    }));
    match judged {
        Ok(ending) => {
            if ending == Ending::Miss {
                println!("seed {seed} missed a result: {line}");
            }
            Ok((ending, wishes.has_sizes()))
        }
        Err(_) => Err(format!("seed {seed}, in {}: {line}\n{message}", desk.0.keep().display())),
    }
}

#[test]
fn every_result_is_valid_and_every_refusal_is_due() {
    let seeds = std::env::var("SPARSE_AP_SEEDS").unwrap_or("0..200".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let tried: Vec<_> = seeds.into_par_iter().map(try_out).collect();
    let tallies = [false, true].map(|has_sizes| {
        let count = |ending| tried.iter().filter(|&run| *run == Ok((ending, has_sizes))).count();
        [Ending::Result, Ending::Refusal, Ending::Miss, Ending::Misuse].map(count)
    });
    println!("results, refusals, misses and misuses, without and with sizes: {tallies:?}");
    let failures: Vec<_> = tried.iter().filter_map(|tried| tried.clone().err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    // Most draws must have a result, and each kind of refusal must come up.
    for [results, refusals, misses, misuses] in tallies {
        assert!(results > refusals + misuses && results > 10 * misses && refusals * misuses > 0);
    }
}
