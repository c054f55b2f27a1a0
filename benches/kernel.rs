//! Times the MATLAB preset's kernel on every edge of a graph, beside a loop that only reads and writes as many bytes.

use std::time::Instant;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde_json::{Value, json};
use sparse_ap::Preference;
use sparse_ap::messages::Messages;
use sparse_ap::share::Ranks;
use sparse_ap_job::Input;

fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("usage: kernel GRAPH")?;
    let input =
        Input::read(path.as_ref(), &Default::default(), Default::default(), &Default::default())?;
    let similarities = input.data.graph().context("a graph")?;
    let preferences = Preference::MIN.resolve(similarities)?;
    let messages = Messages::new(similarities, &preferences, None)?;
    let results = rayon::scope(|_| time(messages));
    println!("{results}");
    Ok(())
}

fn time(mut messages: Messages<'_>) -> Value {
    let bytes = messages.traffic();
    let kernel = seconds_each(|| messages.iterate(&Ranks::default(), 0.9));
    // Like the kernel, this reads two arrays and writes one of them back.
    let (mut written, read) = (vec![1.0f64; bytes / 24], vec![2.0f64; bytes / 24]);
    let add = |(written, read): (&mut [f64], &[f64])| {
        written.iter_mut().zip(read).for_each(|(sum, x)| *sum += x)
    };
    let stream = seconds_each(|| {
        written.par_chunks_mut(1 << 14).zip(read.par_chunks(1 << 14)).for_each(add)
    });
    json!({"kernel_gb_per_s": bytes as f64 / kernel / 1e9, "stream_gb_per_s": bytes as f64 / stream / 1e9})
}

fn seconds_each(mut step: impl FnMut()) -> f64 {
    const STEPS: u32 = 50;
    step();
    let started = Instant::now();
    (0..STEPS).for_each(|_| step());
    started.elapsed().as_secs_f64() / f64::from(STEPS)
}
