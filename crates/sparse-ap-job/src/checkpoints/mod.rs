//! When checkpoints are saved and where, in one process or in several.
//!
//! Several processes cannot replace their files at one instant. Each writes `FILE.TURN.RANK`, in two
//! turns that alternate, and only then does `FILE` itself name that turn as the whole one.

mod file;
mod fingerprint;
pub(crate) mod recorder;
mod version1;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use sparse_ap::share::Ranks;
use sparse_ap::{NEVER, Preference, Scores};
use sparse_ap_driver::{Options, Preset, Snapshot, Weights, Within};

use self::file::{Owner, save_checkpoint, save_turn};
use self::fingerprint::{ending, fingerprint};
use crate::dataset::Dataset;
use crate::error::{Error, Result, agree};

pub use file::Checkpoint;
pub(crate) use file::RankPoints;

/// Where and how often a run's state is saved.
#[derive(Clone, Debug)]
pub struct Checkpoints {
    /// The file.
    pub path: PathBuf,
    /// The time between two saves of short steps. Each pass of a search is saved at once.
    pub interval: Duration,
    /// Whether to go on from the file, if there is one.
    pub resumes: bool,
    /// The run keeps this up while the file lacks a finished step. Once it is cancelled, it saves
    /// at the end of its next short step, so a process that wants to end should wait for that.
    pub is_behind: Arc<AtomicBool>,
}

impl Checkpoints {
    /// The turn to go on from, and this process's checkpoint of it. `None` if the run starts afresh.
    pub(crate) fn open(&self, ranks: &Ranks) -> Result<Option<(u8, Checkpoint)>> {
        let Self { path, resumes, .. } = self;
        let is_marked = *resumes && ranks.is_first() && path.exists();
        let marked = agree(ranks, is_marked.then(|| marked_turn(path, ranks)).transpose())?;
        let open = |turn| Checkpoint::open(&own_path(path, ranks, turn)).map(|own| (turn, own));
        agree(ranks, ranks.gather(marked.as_slice()).first().copied().map(open).transpose())
    }
}

/// One process's side of the protocol.
pub(crate) struct Saver<'a> {
    checkpoints: &'a Checkpoints,
    owner: Owner,
    layout: RankPoints,
    /// The turn that was saved last.
    turn: u8,
    last_saved: Option<Instant>,
}

/// The scores of the iterations before a checkpoint, and its state.
pub(crate) type Resumed = (Vec<Scores>, Snapshot);

impl<'a> Saver<'a> {
    /// Also reads the checkpoint, if the run is to go on from one and there is one.
    pub fn open(
        ranks: &Ranks,
        checkpoints: &'a Checkpoints,
        data: &Dataset,
        weights: Option<&Weights>,
        options: &Options,
        within: Option<&Within>,
        has_history: bool,
    ) -> Result<(Self, Option<Resumed>)> {
        let share = data.share();
        let (turn, checkpoint) = checkpoints.open(ranks)?.unzip();
        let points = if share.is_whole() { 0 } else { data.size().0 };
        let layout = RankPoints {
            own: share.own(points).map(|point| share.number(point)).collect(),
            knows_all: points > 0 && points == share.whole_points(points),
        };

        let is_auto = *options.preference() == Preference::Auto && within.is_none();
        let stored = checkpoint
            .as_ref()
            .filter(|_| is_auto)
            .and_then(|checkpoint| checkpoint.auto_preference(ranks, data.graph()));
        let preferences = match within {
            // Under a threshold, the fingerprint has the costs, the goal and the priorities in this place.
            Some(within) => {
                let costs = match &options.preference {
                    Some(Preference::PerPoint(costs)) => costs,
                    Some(Preference::Value(cost)) => std::slice::from_ref(cost),
                    _ => &[],
                };
                let goal = [within.similarity, within.is_distinct.into()];
                // Costs come first, so that they never pass for priorities.
                [costs, &goal, &within.priorities[..]].concat()
            }
            None => {
                let stored = stored.map(Preference::Value);
                let rule = stored.as_ref().unwrap_or(options.preference());
                // The stored format has the lowest finite preference for `-inf`.
                let finite = |value: f64| if value == f64::NEG_INFINITY { NEVER } else { value };
                data.preferences_under(ranks, options, weights, rule)?
                    .into_iter()
                    .map(finite)
                    .collect()
            }
        };
        let owner = Owner {
            fingerprint: fingerprint(ranks, data, weights, options, &preferences, has_history),
            auto_preference: is_auto.then_some(preferences[0]),
        };

        let read = |checkpoint: Checkpoint| -> Result<_> {
            checkpoint.check(&owner.fingerprint)?;
            let is_classic = options.preset == Preset::Matlab;
            let matrix = match data {
                Dataset::AllPairs(points) if is_classic => {
                    Some(points.full_matrix("the MATLAB preset", ranks.cancel())?)
                }
                _ => None,
            };
            Ok(checkpoint.read(data.graph().or(matrix.as_ref()), is_classic)?)
        };
        let resumed = agree(ranks, checkpoint.map(read).transpose())?;
        let (last_saved, turn) = (turn.map(|_| Instant::now()), turn.unwrap_or(0));
        Ok((Self { checkpoints, owner, layout, turn, last_saved }, resumed))
    }

    /// What the default rule gave the run, or the run that it goes on from.
    pub fn auto_preference(&self) -> Option<f64> {
        self.owner.auto_preference
    }

    /// Saves a snapshot if it `is_urgent`, the first or due, or if the run has been cancelled.
    pub fn offer(
        &mut self,
        ranks: &Ranks,
        snapshot: impl Fn() -> Result<Snapshot>,
        history: &[Scores],
        is_urgent: bool,
    ) -> Result<()> {
        let Checkpoints { path, interval, is_behind, .. } = self.checkpoints;
        is_behind.store(true, SeqCst);
        let is_due = self.last_saved.is_none_or(|last| last.elapsed() >= *interval);
        if ranks.any(is_urgent || is_due || ranks.cancel().is_requested()) {
            self.turn ^= 1;
            let Self { owner, layout, turn, .. } = self;
            let (own, snapshot) = (own_path(path, ranks, *turn), agree(ranks, snapshot())?);
            agree(ranks, save_checkpoint(&own, owner, layout, history, &snapshot))?;
            let is_marking = !ranks.is_alone() && ranks.is_first();
            agree(ranks, is_marking.then(|| save_turn(path, owner, *turn)).transpose())?;
            self.last_saved = Some(Instant::now());
            is_behind.store(false, SeqCst);
        }
        Ok(())
    }
}

fn own_path(path: &Path, ranks: &Ranks, turn: u8) -> PathBuf {
    if ranks.is_alone() {
        path.into()
    } else {
        path.with_added_extension(format!("{turn}.{}", ranks.rank()))
    }
}

/// The turn whose files all processes have finished, as the file at `path` says.
fn marked_turn(path: &Path, ranks: &Ranks) -> Result<u8> {
    if ranks.is_alone() {
        return Ok(0);
    }
    let checkpoint = Checkpoint::open(path)?;
    // The other ranks' files need not even exist otherwise.
    let options = &checkpoint.fingerprint().options;
    if options.ends_with(" ranks") && !options.ends_with(&ending(ranks)) {
        let made = options.rsplit('}').next().unwrap_or_default().escape_debug();
        let message = format!("this checkpoint was made{made}, and needs as many");
        return Err(Error::input(message).in_file(path));
    }
    let message = "this checkpoint was made with other options, by a single process";
    checkpoint.turn()?.ok_or_else(|| Error::input(message).in_file(path))
}
