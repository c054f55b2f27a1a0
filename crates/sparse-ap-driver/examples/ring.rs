//! Clusters 1,000 points on a ring, each of which knows its ten nearest neighbours.

use sparse_ap_driver::{Error, Options, Similarities, cluster};

fn main() -> Result<(), Error> {
    let neighbours = |i: u32| {
        (1..=5).flat_map(move |step| {
            [step, 1000 - step].map(|k| (i, (i + k) % 1000, -f64::from(step)))
        })
    };
    let similarities = Similarities::from_triples(1000, (0..1000).flat_map(neighbours))?;
    let clustering = cluster(&similarities, &Options::with_preference(-20.0))?.clustering;
    println!(
        "{} clusters, net similarity {}",
        clustering.exemplars().len(),
        clustering.scores().netsim
    );
    Ok(())
}
