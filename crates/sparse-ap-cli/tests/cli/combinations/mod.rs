//! Random combinations of options on awkward inputs. Each result and each refusal is judged by plain
//! code that knows only the manual.
//!
//! `SPARSE_AP_SEEDS=1000..9000` draws others than the usual ones.

mod input;
mod judge;
mod wishes;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::Desk;
use input::Input;
use judge::{judge_refusal, judge_result};
use wishes::Wishes;

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.random_range(0..choices.len())].clone()
}

/// The exit status, or if that or the result is wrong, the command and a folder with its files.
fn try_out(seed: u64) -> Result<i32, String> {
    let rng = &mut Rng::seed_from_u64(seed);
    let input = Input::draw(rng);
    let wishes = Wishes::draw(rng, &input);
    let files = wishes.files.iter().map(|(name, text)| (*name, text.as_str()));
    let desk = Desk::with(&files.chain([("input.txt", input.text.as_str())]).collect::<Vec<_>>());
    let line = format!("cluster input.txt {} {} --summary summary.json", input.flags, wishes.flags);
    let output = desk.command(&format!("{line} --threads 1")).output().unwrap();
    let [table, message] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let judged = catch_unwind(AssertUnwindSafe(|| match output.status.code() {
        status if wishes.is_contradictory => assert_eq!(status, Some(2)),
        Some(0) => {
            let summary = serde_json::from_str(&desk.read("summary.json")).unwrap();
            judge_result(&input, &wishes, &table, &summary);
            assert!(!seed.is_multiple_of(8) || desk.run(&format!("{line} --threads 3")) == table);
        }
        status => {
            assert!(status == Some(1) && table.is_empty());
            judge_refusal(&input, &wishes, &message);
        }
    }));
    match judged {
        Ok(()) => Ok(output.status.code().unwrap()),
        Err(_) => Err(format!("seed {seed}, in {}: {line}\n{message}", desk.0.keep().display())),
    }
}

#[test]
fn every_result_is_valid_and_every_refusal_is_due() {
    let seeds = std::env::var("SPARSE_AP_SEEDS").unwrap_or("0..200".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let tried: Vec<_> = seeds.into_par_iter().map(try_out).collect();
    let failures: Vec<_> = tried.iter().filter_map(|tried| tried.clone().err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    // Most draws must have a result, and each kind of refusal must come up.
    let [results, refusals, misuses] =
        [0, 1, 2].map(|status| tried.iter().filter(|&tried| *tried == Ok(status)).count());
    assert!(
        2 * results > tried.len() && refusals > 0 && misuses > 0,
        "{results} {refusals} {misuses}"
    );
}
