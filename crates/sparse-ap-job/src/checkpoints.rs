//! When checkpoints are saved and where, in one process or in several.
//!
//! Several processes cannot replace their files at one instant. Each writes `FILE.TURN.RANK`, in two
//! turns that alternate, and only then does `FILE` itself name that turn as the whole one.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use bytemuck::cast_slice;
use sparse_ap::share::{Numbers, Share};
use sparse_ap::{Cancel, Scores};
use sparse_ap_driver::{Options, Preset, Snapshot, Stage};
use sparse_ap_io::{Checkpoint, Fingerprint, save_checkpoint};

use crate::dataset::Dataset;
use crate::error::{Error, ErrorKind, Result};
use crate::ranks::all_agree;
use crate::setting::Setting;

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

/// Tells this job from any other.
pub(crate) fn fingerprint(data: &Dataset, options: &Options, has_history: bool) -> Fingerprint {
    let mut arrays: Vec<&[u8]> =
        data.points().map(|points| cast_slice(points.values())).into_iter().collect();
    if let Some(graph) = data.graph() {
        let (offsets, columns, values) = graph.matrix().into_raw_storage();
        arrays.extend([cast_slice(offsets), cast_slice(columns), cast_slice(values)]);
        arrays.extend(
            graph.input_ranks().filter(|_| options.preset == Preset::Matlab).map(cast_slice),
        );
    }
    let preferences = data.preferences(options.preference()).unwrap_or_default();
    arrays.push(cast_slice(&preferences));
    let settings = serde_json::json!({
        "matlab": options.preset == Preset::Matlab, "clusters": options.clusters,
        "maxits": options.max_iterations, "convits": options.convergence_iterations,
        "dampfact": options.damping, "noise": options.noise, "seed": options.seed,
        "effort": options.effort, "certify": options.certify,
        "metric": data.points().map(|points| points.space().metric), "details": has_history,
    });
    let share = data.share();
    let ranks =
        if share.is_whole() { String::new() } else { format!(" on {} ranks", share.rank().1) };
    Fingerprint::new(&arrays, format!("{settings}{ranks}"))
}

/// One process's side of the protocol.
pub(crate) struct Saver<'a> {
    checkpoints: &'a Checkpoints,
    fingerprint: Fingerprint,
    share: Share,
    /// The turn that was saved last.
    turn: u8,
    last_saved: Option<Instant>,
    to_resume: Option<Checkpoint>,
}

impl<'a> Saver<'a> {
    pub fn new(checkpoints: &'a Checkpoints, fingerprint: Fingerprint, share: Share) -> Self {
        Self { checkpoints, fingerprint, share, turn: 0, last_saved: None, to_resume: None }
    }

    fn own_path(&self) -> PathBuf {
        let (path, rank) = (&self.checkpoints.path, self.share.rank().0);
        if self.share.is_whole() {
            path.clone()
        } else {
            path.with_added_extension(format!("{}.{rank}", self.turn))
        }
    }

    /// The turn that is whole, if this is the first process and there is a checkpoint.
    fn marked_turn(&self) -> Result<Option<u8>> {
        let (path, mut turn) = (&self.checkpoints.path, [0]);
        if self.share.rank().0 > 0 || !path.exists() {
            return Ok(None);
        }
        if !self.share.is_whole() {
            let marker = Checkpoint::open(path, &self.fingerprint)?;
            let stage = marker.stage;
            marker.restore(Snapshot { stage, arrays: vec![&mut turn] })?;
        }
        Ok(Some(turn[0]))
    }

    fn mark_turn(&self, stage: Stage) -> Result<()> {
        if !self.share.is_whole() && self.share.rank().0 == 0 {
            save_checkpoint(
                &self.checkpoints.path,
                &self.fingerprint,
                &[],
                &Snapshot { stage, arrays: vec![&mut [self.turn]] },
            )?;
        }
        Ok(())
    }

    /// Opens the checkpoint if there is one, and gives the scores of the iterations before it.
    pub fn all_open(&mut self) -> Result<Option<Vec<Scores>>> {
        let marked = all_agree(&self.share, self.marked_turn())?;
        let Some(&turn) = self.share.all_gather(marked.as_slice()).first() else { return Ok(None) };
        self.turn = turn;
        let mut checkpoint =
            all_agree(&self.share, Checkpoint::open(&self.own_path(), &self.fingerprint))?;
        let history = std::mem::take(&mut checkpoint.history);
        (self.to_resume, self.last_saved) = (Some(checkpoint), Some(Instant::now()));
        Ok(Some(history))
    }

    /// Fills in a snapshot if the opened checkpoint is of its stage, and says so.
    pub fn all_restore(&mut self, snapshot: Snapshot<'_>) -> Result<bool> {
        let Some(checkpoint) =
            self.to_resume.take_if(|checkpoint| checkpoint.stage == snapshot.stage)
        else {
            return Ok(false);
        };
        all_agree(&self.share, checkpoint.restore(snapshot)).map(|()| true)
    }

    /// Saves a snapshot if it is the first, the last of its stage, due, or wanted by an interrupt.
    pub fn all_offer(
        &mut self,
        snapshot: &Snapshot<'_>,
        history: &[Scores],
        is_last: bool,
    ) -> Result<()> {
        let Checkpoints { path, interval, interrupt, .. } = self.checkpoints;
        let is_due = is_last || self.last_saved.is_none_or(|last| last.elapsed() >= *interval);
        let mut reasons = [is_due, interrupt.is_requested()].map(u8::from);
        self.share.all_reduce(Numbers::Bits(&mut reasons));
        let [is_due, is_interrupted] = reasons.map(|reason| reason != 0);
        if is_due || is_interrupted {
            self.turn ^= 1;
            all_agree(
                &self.share,
                save_checkpoint(&self.own_path(), &self.fingerprint, history, snapshot),
            )?;
            all_agree(&self.share, self.mark_turn(snapshot.stage))?;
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
