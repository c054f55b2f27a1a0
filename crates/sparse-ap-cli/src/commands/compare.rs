use std::path::PathBuf;

use serde_json::json;
use sparse_ap::Clustering;
use sparse_ap_driver::{Comparison, Difference, Fault, Verdict};
use sparse_ap_io::number_text;
use sparse_ap_job::{Compared, Result};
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
        let name = |point: u32| input.names.get(point).escape_debug().to_string();
        let paragraphs = [
            verdict_lines(&comparison, &ours),
            fault_lines(&comparison.faults, input.sites > 0, name, leader),
            size_lines(&comparison.wrong_sizes, name),
            difference_lines(&comparison.differences, name),
        ];
        let paragraphs = paragraphs.iter().filter(|lines| !lines.is_empty());
        let paragraphs = Vec::from_iter(paragraphs.map(|lines| lines.join("\n") + "\n"));
        outputs.write_text(&paragraphs.join("\n"))?;
        outputs.commit(summary)
    }
}

fn verdict_lines(comparison: &Comparison, ours: &Clustering) -> Vec<String> {
    let Comparison { verdict, faults, adjusted_rand_index, shared_exemplars, .. } = comparison;
    let verdict = match verdict {
        Verdict::Identical => "identical: every point has the same exemplar",
        Verdict::Tie => "tie: other exemplars, but the same net similarity",
        Verdict::OursBetter => "ours-better: our net similarity is higher",
        Verdict::TheirsBetter => "theirs-better: their net similarity is higher",
        Verdict::TheirsInvalid if faults.is_empty() => {
            "theirs-invalid: some clusters break the limits on their sizes"
        }
        Verdict::TheirsInvalid if ours.sites() > 0 => {
            "theirs-invalid: some points are not validly assigned, and are not scored"
        }
        Verdict::TheirsInvalid => {
            "theirs-invalid: some points are not validly assigned, and are scored as standing alone"
        }
    };
    let scores = |side: &Clustering| {
        format!("{} clusters, netsim {}", side.count(), number_text(side.scores().netsim))
    };
    vec![
        verdict.into(),
        format!("ours:   {}", scores(ours)),
        format!("theirs: {}", scores(&comparison.theirs)),
        format!(
            "adjusted Rand index {adjusted_rand_index:.4}, {shared_exemplars} shared exemplars"
        ),
    ]
}

/// A `heading`, and a `line` for each of the first few `items`. Without any, there is no heading.
fn listed<T>(heading: String, items: &[T], line: impl Fn(&T) -> String) -> Vec<String> {
    let lines = items.iter().take(MOST_LISTED).map(|item| format!("  {}", line(item)));
    (!items.is_empty()).then_some(heading).into_iter().chain(lines).collect()
}

/// `leader` names the exemplar that their file gives a point.
fn fault_lines(
    faults: &[(u32, Fault)],
    has_sites: bool,
    name: impl Fn(u32) -> String,
    leader: impl Fn(u32) -> String,
) -> Vec<String> {
    let heading = format!("{} points are not validly assigned:", faults.len());
    listed(heading, faults, |&(point, fault)| {
        let fault = match fault {
            Fault::Unassigned => "has no exemplar".into(),
            Fault::Forbidden if has_sites => {
                format!("has joined {}, which may not lead", leader(point))
            }
            Fault::Forbidden => "is forbidden to be an exemplar".into(),
            Fault::NotKept => "is to be kept as an exemplar".into(),
            Fault::NotAnExemplar => {
                format!("points at {}, which is not an exemplar", leader(point))
            }
            Fault::NoEdge => format!("has no edge to its exemplar {}", leader(point)),
        };
        format!("{} {fault}", name(point))
    })
}

fn size_lines(wrong_sizes: &[(u32, f64)], name: impl Fn(u32) -> String) -> Vec<String> {
    let heading = format!("The limits are broken in {}:", counted(wrong_sizes.len(), "cluster"));
    listed(heading, wrong_sizes, |&(exemplar, size)| {
        format!("that of {} has the size {}", name(exemplar), rounded(size))
    })
}

fn difference_lines(differences: &[Difference], name: impl Fn(u32) -> String) -> Vec<String> {
    let ties = differences.iter().filter(|difference| difference.advantage == 0.0).count();
    let heading = format!(
        "{} of clusters {}, {ties} of them by a tie. The largest differences:",
        counted(differences.len(), "set"),
        if differences.len() == 1 { "differs" } else { "differ" }
    );
    let list = |points: &[u32]| {
        let (first, rest) = points.split_at(points.len().min(MOST_LISTED));
        let more = (!rest.is_empty()).then(|| format!("and {} more", rest.len()));
        Vec::from_iter(first.iter().map(|&point| name(point)).chain(more)).join(", ")
    };
    listed(heading, differences, |difference| {
        let balance = match difference.advantage {
            0.0 => "a tie".into(),
            advantage @ 0.0.. => format!("ours better by {}", rounded(advantage)),
            advantage => format!("theirs better by {}", rounded(-advantage)),
        };
        let (ours, theirs) = (list(&difference.our_exemplars), list(&difference.their_exemplars));
        format!("{} points, {balance}: ours {ours}; theirs {theirs}", difference.points)
    })
}
