use std::fmt::Write;
use std::path::PathBuf;

use serde_json::json;
use sparse_ap::Clustering;
use sparse_ap_driver::Comparison;
use sparse_ap_driver::{Fault, Verdict};
use sparse_ap_io::{Names, number_text};
use sparse_ap_job::{Compared, Error, Result};
use sparse_ap_report::{counted, rounded};

use crate::input::InputArgs;
use crate::outputs::Outputs;
use crate::progress::Progress;
use crate::solver::SolverArgs;
use crate::summary::Summary;

/// Faults, differences and exemplars beyond these are only counted.
const MOST_LISTED: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sparse-ap compare s.txt idx.txt -p -30 --preset matlab
  sparse-ap compare table.csv labels.txt --centers centers.txt --points")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// MATLAB's or R's idx, scikit-learn's labels, MMseqs2's pairs, mcl's lines, or a table of ours
    #[arg(help_heading = "Arguments")]
    theirs: PathBuf,
    /// Our result, in any of those forms [default: cluster now]
    #[arg(help_heading = "Arguments")]
    ours: Option<PathBuf>,
    /// THEIRS holds labels from 0, and FILE the positions of their exemplars from 0
    #[arg(
        long,
        visible_alias = "centres",
        value_name = "FILE",
        help_heading = "Reading the input"
    )]
    centers: Option<PathBuf>,
    #[command(flatten)]
    solver: SolverArgs,
    /// The verdict and the scores, as JSON
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    summary: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, is_quiet: bool) -> Result<Summary> {
        let results =
            [&self.theirs].into_iter().chain(&self.ours).chain(&self.centers).map(PathBuf::as_path);
        let request = self.solver.add_to(self.input.request());
        let inputs = [self.input.paths(&request), results.collect()].concat();
        let job = request.job()?;
        let mut outputs = Outputs::of_text(&inputs, &self.summary)?;
        let input = self.input.read(&request, job.purpose())?;
        let theirs = input.read_result(&self.theirs, self.centers.as_deref())?;
        let ours = self.ours.as_ref().map(|path| input.read_result(path, None)).transpose()?;
        let Compared { comparison, ours, notes } =
            job.compare(&input, &theirs, ours, &mut Progress::new(is_quiet))?;

        let mut summary = Summary::of(&notes, &input);
        let scores = comparison.theirs.scores();
        summary
            .set("verdict", json!(comparison.verdict))
            .set_scores(ours.exemplars().len(), ours.scores());
        summary.set("theirs", json!({"clusters": comparison.theirs.exemplars().len(), "netsim": scores.netsim, "dpsim": scores.dpsim, "expref": scores.expref}));
        summary
            .set("invalid_points", comparison.faults.len())
            .set("adjusted_rand_index", comparison.adjusted_rand_index);
        summary
            .set("shared_exemplars", comparison.shared_exemplars)
            .set("differences", comparison.differences.len());
        if request.min_size.or(request.max_size).is_some() || request.capacities.is_some() {
            summary.set("wrong_sizes", comparison.wrong_sizes.len());
        }
        let leaders = input.leader_names();
        let leader = |point: u32| leaders.get(theirs[point as usize]).escape_debug().to_string();
        let text = explain(&comparison, &ours, leader, &input.names).map_err(Error::input)?;
        outputs.main.write_with(|_, writer| Ok(writer.write_all(text.as_bytes())?))?;
        outputs.commit(summary)
    }
}

/// `leader` names the exemplar that their file gives a point.
fn explain(
    comparison: &Comparison,
    ours: &Clustering,
    leader: impl Fn(u32) -> String,
    names: &Names,
) -> Result<String, std::fmt::Error> {
    let Comparison { verdict, faults, differences, adjusted_rand_index, shared_exemplars, .. } =
        comparison;
    let mut text = String::from(match verdict {
        Verdict::Identical => "identical: every point has the same exemplar\n",
        Verdict::Tie => "tie: other exemplars, but the same net similarity\n",
        Verdict::OursBetter => "ours-better: our net similarity is higher\n",
        Verdict::TheirsBetter => "theirs-better: their net similarity is higher\n",
        Verdict::TheirsInvalid if faults.is_empty() => {
            "theirs-invalid: some clusters break the limits on their sizes\n"
        }
        Verdict::TheirsInvalid if ours.sites() > 0 => {
            "theirs-invalid: some points are not validly assigned, and are not scored\n"
        }
        Verdict::TheirsInvalid => {
            "theirs-invalid: some points are not validly assigned, and are scored as standing alone\n"
        }
    });
    for (whose, clustering) in [("ours:  ", ours), ("theirs:", &comparison.theirs)] {
        writeln!(
            text,
            "{whose} {} clusters, netsim {}",
            clustering.exemplars().len(),
            number_text(clustering.scores().netsim)
        )?;
    }
    writeln!(
        text,
        "adjusted Rand index {adjusted_rand_index:.4}, {shared_exemplars} shared exemplars"
    )?;
    let name = |point: u32| names.get(point).escape_debug().to_string();
    if !faults.is_empty() {
        writeln!(text, "\n{} points are not validly assigned:", faults.len())?;
    }
    for &(point, fault) in faults.iter().take(MOST_LISTED) {
        match fault {
            Fault::Unassigned => writeln!(text, "  {} has no exemplar", name(point)),
            Fault::Forbidden if ours.sites() > 0 => {
                writeln!(text, "  {} has joined {}, which may not lead", name(point), leader(point))
            }
            Fault::Forbidden => writeln!(text, "  {} is forbidden to be an exemplar", name(point)),
            Fault::NotKept => writeln!(text, "  {} is to be kept as an exemplar", name(point)),
            Fault::NotAnExemplar => writeln!(
                text,
                "  {} points at {}, which is not an exemplar",
                name(point),
                leader(point)
            ),
            Fault::NoEdge => {
                writeln!(text, "  {} has no edge to its exemplar {}", name(point), leader(point))
            }
        }?;
    }
    if !comparison.wrong_sizes.is_empty() {
        writeln!(
            text,
            "\nThe limits are broken in {}:",
            counted(comparison.wrong_sizes.len(), "cluster")
        )?;
    }
    for &(exemplar, size) in comparison.wrong_sizes.iter().take(MOST_LISTED) {
        writeln!(text, "  that of {} has the size {}", name(exemplar), rounded(size))?;
    }
    if !differences.is_empty() {
        let ties = differences.iter().filter(|difference| difference.advantage == 0.0).count();
        writeln!(
            text,
            "\n{} of clusters {}, {ties} of them by a tie. The largest differences:",
            sparse_ap_report::counted(differences.len(), "set"),
            if differences.len() == 1 { "differs" } else { "differ" }
        )?;
    }
    let list = |points: &[u32]| {
        let more = (points.len() > MOST_LISTED)
            .then(|| format!("and {} more", points.len() - MOST_LISTED));
        points
            .iter()
            .take(MOST_LISTED)
            .map(|&point| name(point))
            .chain(more)
            .collect::<Vec<_>>()
            .join(", ")
    };
    for difference in differences.iter().take(MOST_LISTED) {
        let balance = match difference.advantage {
            0.0 => "a tie".into(),
            advantage => format!(
                "{} better by {}",
                if advantage > 0.0 { "ours" } else { "theirs" },
                rounded(advantage.abs())
            ),
        };
        writeln!(
            text,
            "  {} points, {balance}: ours {}; theirs {}",
            difference.points,
            list(&difference.our_exemplars),
            list(&difference.their_exemplars)
        )?;
    }
    Ok(text)
}
