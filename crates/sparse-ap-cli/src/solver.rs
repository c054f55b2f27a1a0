//! The options that choose the clusters.

use std::path::PathBuf;

use sparse_ap::Preference;
use sparse_ap_driver::Preset;
use sparse_ap_job::Request;

use crate::input::{file, one_of};

const PRESETS: [(&str, &str); 2] = [
    ("default", "Few messages, then local search: faster and better"),
    ("matlab", "The steps and defaults of MATLAB's apclusterSparse"),
];

/// How hard and in which way to work.
#[derive(clap::Args)]
#[command(next_help_heading = "Solving")]
pub struct MethodArgs {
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

impl MethodArgs {
    pub fn add_to(&self, request: Request) -> Request {
        Request {
            preset: Some(self.preset),
            effort: Some(self.effort),
            maxits: self.maxits,
            convits: self.convits,
            dampfact: self.dampfact,
            nonoise: self.nonoise,
            seed: Some(self.seed),
            ..request
        }
    }
}

#[derive(clap::Args)]
pub struct WeightArgs {
    /// How many times each point counts: one number per point in order, or `id number` lines
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "weight_column",
        help_heading = "Reading the input"
    )]
    pub weights: Option<PathBuf>,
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

impl SizeArgs {
    pub fn add_to(&self, request: Request) -> Request {
        let (min_size, max_size) = (self.min_size, self.max_size);
        Request { min_size, max_size, capacities: file(&self.capacities), ..request }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing the clusters")]
pub struct SolverArgs {
    /// Higher gives more clusters: a number, auto, median, min, a quantile such as q0.25, or diagonal
    /// [default: auto; median with the MATLAB preset]
    #[arg(short, long, value_name = "P", allow_hyphen_values = true)]
    preference: Option<Preference>,
    /// One number per point in order, or `id number` lines; with -p, those may leave points out.
    /// inf keeps a point as an exemplar, and -inf forbids it to be one
    #[arg(long, value_name = "FILE")]
    pub preferences: Option<PathBuf>,
    /// Exactly K exemplars; with --within, those that have the most points or weight within T
    #[arg(long, value_name = "K")]
    pub clusters: Option<usize>,
    /// Also prove an upper bound on the best possible net similarity, or with --within the least number of exemplars
    #[arg(long)]
    pub certify: bool,
    #[command(flatten)]
    weights: WeightArgs,
    #[command(flatten)]
    roles: RoleArgs,
    #[command(flatten)]
    pub sizes: SizeArgs,
    #[command(flatten)]
    method: MethodArgs,
}

impl SolverArgs {
    pub fn add_to(&self, request: Request) -> Request {
        Request {
            preference: self.preference.clone(),
            preferences: file(&self.preferences),
            clusters: self.clusters,
            certify: self.certify,
            weights: file(&self.weights.weights),
            ..self.method.add_to(self.sizes.add_to(self.roles.add_to(request)))
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing the clusters")]
pub struct WithinArgs {
    /// The fewest exemplars such that every point has a similarity of at least T to its own, or a distance of at most T
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub within: Option<f64>,
    /// No two exemplars are within T of each other
    #[arg(long, requires = "within")]
    pub distinct: bool,
    /// `id number` lines, one number per point in order, or bare ids: where the count allows a choice, higher ones lead. In --groups they stand for their groups
    #[arg(long, value_name = "FILE")]
    pub priority: Option<PathBuf>,
}
