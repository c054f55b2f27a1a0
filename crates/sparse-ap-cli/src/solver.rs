//! The options that choose the clusters.

use std::path::PathBuf;

use sparse_ap::Preference;
use sparse_ap_driver::Preset;
use sparse_ap_job::Request;

use crate::input::{file, one_of};

/// The heading of the options that ask the question, in the help of every command.
pub const CHOOSING: &str = "Choosing the clusters";

const PRESETS: [(&str, &str); 2] = [
    ("default", "Few messages, then local search: faster and better"),
    ("matlab", "The steps and defaults of MATLAB's apclusterSparse"),
];

/// How hard and in which way to work.
#[derive(clap::Args)]
#[command(next_help_heading = "Solving")]
struct MethodArgs {
    /// A set of values for the other options
    #[arg(long, default_value = "default", ignore_case = true, value_parser = one_of::<Preset>(&PRESETS))]
    preset: Preset,
    /// More time for a better net similarity
    #[arg(long, value_name = "1..3", default_value_t = 1)]
    effort: u8,
    /// The most iterations
    #[arg(long, visible_alias = "max-iter", value_name = "N")]
    maxits: Option<usize>,
    /// Stop once the exemplars have been the same for N iterations
    #[arg(long, visible_alias = "convergence-iter", value_name = "N")]
    convits: Option<usize>,
    /// The share of its old value that a message keeps, from 0.5 to below 1
    #[arg(long, visible_alias = "damping", value_name = "X", allow_negative_numbers = true)]
    dampfact: Option<f64>,
    /// Add no noise to break ties
    #[arg(long)]
    nonoise: bool,
    /// Seeds the noise and the search
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Who may lead")]
pub struct RoleArgs {
    /// These are exemplars whatever they cost, and count towards --clusters: a list of ids,
    /// or an earlier result, whose clusters and groups then keep their numbers
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,
    /// Only these, and the kept ones, may be exemplars: a list of ids, or an earlier result
    #[arg(long, value_name = "FILE")]
    candidates: Option<PathBuf>,
}

impl RoleArgs {
    pub fn add_to(&self, request: Request) -> Request {
        Request { keep: file(&self.keep), candidates: file(&self.candidates), ..request }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sizes of clusters")]
pub struct SizeArgs {
    /// Every cluster has at least N points, or with weights that total weight
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub min_size: Option<f64>,
    /// Every cluster has at most N points, or with weights that total weight
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub max_size: Option<f64>,
    /// `id number` lines: each exemplar's own --max-size. Those left out have --max-size
    #[arg(long, value_name = "FILE")]
    pub capacities: Option<PathBuf>,
}

/// What a sweep takes too, since it holds for every preference or threshold.
#[derive(clap::Args)]
pub struct SharedArgs {
    /// How many times each point counts: one number per point in order, or `id number` lines
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "weight_column",
        help_heading = "Reading the input"
    )]
    weights: Option<PathBuf>,
    #[command(flatten)]
    roles: RoleArgs,
    #[command(flatten)]
    pub sizes: SizeArgs,
    #[command(flatten)]
    method: MethodArgs,
}

impl SharedArgs {
    pub fn add_to(&self, request: Request) -> Request {
        let Self { weights, roles, sizes, method } = self;
        Request {
            weights: file(weights),
            min_size: sizes.min_size,
            max_size: sizes.max_size,
            capacities: file(&sizes.capacities),
            preset: Some(method.preset),
            effort: Some(method.effort),
            maxits: method.maxits,
            convits: method.convits,
            dampfact: method.dampfact,
            nonoise: method.nonoise,
            seed: Some(method.seed),
            ..roles.add_to(request)
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = CHOOSING)]
pub struct SolverArgs {
    /// Higher gives more clusters: a number, auto, median, min, a quantile such as q0.25, or diagonal
    /// [default: auto; median with the MATLAB preset]
    #[arg(short, long, value_name = "P", allow_hyphen_values = true)]
    preference: Option<Preference>,
    /// One number per point in order, or `id number` lines; with -p, those may leave points out.
    /// inf keeps a point as an exemplar, and -inf forbids it to be one
    #[arg(long, value_name = "FILE")]
    preferences: Option<PathBuf>,
    /// Exactly K exemplars; with --within, those that have the most points or weight within T
    #[arg(long, value_name = "K")]
    clusters: Option<usize>,
    /// Also prove an upper bound on the best possible net similarity, or with --within the least number of exemplars
    #[arg(long)]
    certify: bool,
    #[command(flatten)]
    pub shared: SharedArgs,
}

impl SolverArgs {
    pub fn add_to(&self, request: Request) -> Request {
        Request {
            preference: self.preference.clone(),
            preferences: file(&self.preferences),
            clusters: self.clusters,
            certify: self.certify,
            ..self.shared.add_to(request)
        }
    }
}
