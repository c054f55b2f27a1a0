//! When checkpoints are saved and where, in one process or in several.
//!
//! Several processes cannot replace their files at one instant. Each writes `FILE.TURN.RANK`, in two
//! turns that alternate, and only then does `FILE` itself name that turn as the whole one.

mod file;
mod fingerprint;
pub(crate) mod recorder;
mod version1;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sparse_ap::share::{Reduction, Share};
use sparse_ap::{Cancel, NEVER, Preference, Scores};
use sparse_ap_driver::{Options, Preset, Snapshot, Weights, Within};

use self::file::{Owner, save_checkpoint, save_turn};
use self::fingerprint::{fingerprint, ranks};
use crate::dataset::Dataset;
use crate::error::{Error, ErrorKind, Result};
use crate::ranks::all_agree;
use crate::setting::Setting;

pub use file::Checkpoint;
pub(crate) use file::RankPoints;

/// Where and how often a run's state is saved.
#[derive(Clone, Debug)]
pub struct Checkpoints {
    /// The file.
    pub path: PathBuf,
    /// Between two saves.
    pub interval: Duration,
    /// Whether to go on from the file, if there is one.
    pub resumes: bool,
    /// Ends the run at the next state that can be saved.
    pub interrupt: Cancel,
}

impl Checkpoints {
    /// The turn to go on from and this process's checkpoint of it, if the run is to and there is one.
    pub(crate) fn all_open(&self, share: &Share) -> Result<Option<(u8, Checkpoint)>> {
        let Self { path, resumes, .. } = self;
        let is_marked = *resumes && share.rank().0 == 0 && path.exists();
        let marked = all_agree(share, is_marked.then(|| marked_turn(path, share)).transpose())?;
        let open = |turn| Checkpoint::open(&own_path(path, share, turn)).map(|own| (turn, own));
        all_agree(share, share.all_gather(marked.as_slice()).first().copied().map(open).transpose())
    }
}

/// One process's side of the protocol.
pub(crate) struct Saver<'a> {
    checkpoints: &'a Checkpoints,
    owner: Owner,
    share: Share,
    layout: RankPoints,
    /// The turn that was saved last.
    turn: u8,
    last_saved: Option<Instant>,
}

/// The scores of the iterations before a checkpoint, and its state.
pub(crate) type Resumed = (Vec<Scores>, Snapshot);

impl<'a> Saver<'a> {
    /// Also reads the checkpoint, if the run is to go on from one and there is one.
    pub fn all_open(
        checkpoints: &'a Checkpoints,
        data: &Dataset,
        weights: Option<&Weights>,
        options: &Options,
        within: Option<&Within>,
        has_history: bool,
    ) -> Result<(Self, Option<Resumed>)> {
        let share = data.share();
        let (turn, checkpoint) = checkpoints.all_open(&share)?.unzip();
        let points = if share.is_whole() { 0 } else { data.size().0 };
        let layout = RankPoints {
            own: share.own(points).map(|point| share.number(point)).collect(),
            knows_all: points > 0 && points == share.whole_points(points),
        };

        let is_auto = *options.preference() == Preference::Auto && within.is_none();
        let stored = checkpoint
            .as_ref()
            .filter(|_| is_auto)
            .and_then(|checkpoint| checkpoint.all_auto_preference(data.graph()));
        let preferences = match within {
            // The checksum of these stands for them, as that of the preferences does otherwise.
            Some(within) => {
                [&[within.similarity, within.is_distinct.into()], &within.priorities[..]].concat()
            }
            None => {
                let stored = stored.map(Preference::Value);
                let rule = stored.as_ref().unwrap_or(options.preference());
                // The stored format has the lowest finite preference for `-inf`.
                let finite = |value: f64| if value == f64::NEG_INFINITY { NEVER } else { value };
                data.weighted_preferences(weights, rule)?.into_iter().map(finite).collect()
            }
        };
        let owner = Owner {
            fingerprint: fingerprint(data, weights, options, &preferences, has_history),
            auto_preference: is_auto.then_some(preferences[0]),
        };

        let read = |checkpoint: Checkpoint| -> Result<_> {
            checkpoint.check(&owner.fingerprint)?;
            let is_classic = options.preset == Preset::Matlab;
            let matrix = match data {
                Dataset::AllPairs(points) if is_classic => {
                    Some(points.full_matrix("the MATLAB preset", &Cancel::default())?)
                }
                _ => None,
            };
            Ok(checkpoint.read(data.graph().or(matrix.as_ref()), is_classic)?)
        };
        let resumed = all_agree(&share, checkpoint.map(read).transpose())?;
        Ok((
            Self {
                checkpoints,
                owner,
                share,
                layout,
                turn: turn.unwrap_or(0),
                last_saved: turn.map(|_| Instant::now()),
            },
            resumed,
        ))
    }

    /// What the default rule gave the run, or the run that it goes on from.
    pub fn auto_preference(&self) -> Option<f64> {
        self.owner.auto_preference
    }

    /// Saves a snapshot if it is the first, the last of its stage, due, or wanted by an interrupt.
    pub fn all_offer(
        &mut self,
        snapshot: impl Fn() -> Result<Snapshot>,
        history: &[Scores],
        is_last: bool,
    ) -> Result<()> {
        let Checkpoints { path, interval, interrupt, .. } = self.checkpoints;
        let is_due = is_last || self.last_saved.is_none_or(|last| last.elapsed() >= *interval);
        let mut reasons = [is_due, interrupt.is_requested()].map(u8::from);
        self.share.all_reduce(Reduction::Bits(&mut reasons));
        let [is_due, is_interrupted] = reasons.map(|reason| reason != 0);
        if is_due || is_interrupted {
            self.turn ^= 1;
            let Self { share, owner, layout, turn, .. } = self;
            let snapshot = all_agree(share, snapshot())?;
            all_agree(
                share,
                save_checkpoint(&own_path(path, share, *turn), owner, layout, history, &snapshot),
            )?;
            let is_marking = !share.is_whole() && share.rank().0 == 0;
            all_agree(share, is_marking.then(|| save_turn(path, owner, *turn)).transpose())?;
            self.last_saved = Some(Instant::now());
        }
        if is_interrupted {
            let message = format!("interrupted, and {} is saved", path.display());
            return Err(
                Error::new(ErrorKind::Interrupted, message).advise("to go on", Setting::Resume)
            );
        }
        Ok(())
    }
}

fn own_path(path: &Path, share: &Share, turn: u8) -> PathBuf {
    if share.is_whole() {
        path.into()
    } else {
        path.with_added_extension(format!("{turn}.{}", share.rank().0))
    }
}

/// The turn that is whole.
fn marked_turn(path: &Path, share: &Share) -> Result<u8> {
    if share.is_whole() {
        return Ok(0);
    }
    let message = || {
        format!(
            "{}: this checkpoint was made with other options, by a single process",
            path.display()
        )
    };
    let checkpoint = Checkpoint::open(path)?;
    // The other ranks' files need not even exist otherwise.
    let options = &checkpoint.fingerprint().options;
    if options.ends_with(" ranks") && !options.ends_with(&ranks(share)) {
        let made = options.rsplit('}').next().unwrap_or_default().escape_debug();
        let message = format!("this checkpoint was made{made}, and needs as many");
        return Err(Error::input(message).in_file(path));
    }
    checkpoint.turn()?.ok_or_else(|| Error::input(message()))
}
