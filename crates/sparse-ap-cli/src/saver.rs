//! When checkpoints are saved and where, in one process or in several.
//!
//! Several processes cannot replace their files at one instant. Each writes `FILE.TURN.RANK`, in two
//! turns that alternate, and only then does `FILE` itself name that turn as the whole one.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sparse_ap::Share;
use sparse_ap_driver::{Scores, Snapshot};
use sparse_ap_io::{Checkpoint, Fingerprint, save_checkpoint};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Debug, thiserror::Error)]
#[error("interrupted; {} is saved, so add --resume to go on", .0.display())]
pub struct Interrupted(PathBuf);

/// Another process failed, and reports why.
#[derive(Debug, thiserror::Error)]
#[error("another process failed")]
pub struct Elsewhere;

/// Makes all processes fail if one does. Only the first that failed keeps its error.
pub fn agree<T>(share: &Share, result: Result<T>) -> Result<T> {
    match share.gather(&[u8::from(result.is_err())]).iter().position(|&has_failed| has_failed != 0)
    {
        Some(first) if first != share.rank().0 => Err(Elsewhere.into()),
        _ => result,
    }
}

pub struct Saver {
    path: PathBuf,
    fingerprint: Fingerprint,
    interval: Duration,
    share: Share,
    /// The turn that was saved last.
    turn: u8,
    last_saved: Option<Instant>,
    to_resume: Option<Checkpoint>,
}

impl Saver {
    pub fn new(
        path: PathBuf,
        mut fingerprint: Fingerprint,
        interval: Duration,
        share: Share,
    ) -> Result<Self> {
        if !share.is_whole() {
            fingerprint.options += &format!(" on {} ranks", share.rank().1);
        }
        // The first signal waits for a state that can be saved. A second one does not.
        ctrlc::set_handler(|| {
            if IS_INTERRUPTED.swap(true, SeqCst) {
                std::process::exit(130);
            }
        })?;
        Ok(Self { path, fingerprint, interval, share, turn: 0, last_saved: None, to_resume: None })
    }

    fn own_path(&self) -> PathBuf {
        let suffix = format!("{}.{}", self.turn, self.share.rank().0);
        if self.share.is_whole() {
            self.path.clone()
        } else {
            self.path.with_added_extension(suffix)
        }
    }

    /// Opens the checkpoint, and says whether there is one.
    pub fn resume(&mut self, history: Option<&mut Vec<Scores>>) -> Result<bool> {
        let is_first = self.share.rank().0 == 0;
        let named_turn = || -> Result<_> {
            let mut turn = [0];
            if is_first && self.path.exists() && !self.share.is_whole() {
                let marker = Checkpoint::open(&self.path, &self.fingerprint)?;
                let stage = marker.stage;
                marker.restore(Snapshot { stage, arrays: vec![&mut turn] })?;
            }
            Ok((is_first && self.path.exists()).then_some(turn[0]))
        };
        let Some(&turn) = self.share.gather(agree(&self.share, named_turn())?.as_slice()).first()
        else {
            return Ok(false);
        };
        self.turn = turn;
        let mut checkpoint = agree(
            &self.share,
            Checkpoint::open(&self.own_path(), &self.fingerprint).map_err(Into::into),
        )?;
        history.into_iter().for_each(|history| *history = std::mem::take(&mut checkpoint.history));
        (self.to_resume, self.last_saved) = (Some(checkpoint), Some(Instant::now()));
        Ok(true)
    }

    pub fn restore(&mut self, snapshot: Snapshot<'_>) -> Result<bool> {
        let Some(checkpoint) =
            self.to_resume.take_if(|checkpoint| checkpoint.stage == snapshot.stage)
        else {
            return Ok(false);
        };
        agree(&self.share, checkpoint.restore(snapshot).map(|()| true).map_err(Into::into))
    }

    /// Saves a snapshot if it is the first, the last of its stage, due, or wanted by a signal.
    pub fn offer(
        &mut self,
        snapshot: &Snapshot<'_>,
        history: &[Scores],
        is_last: bool,
    ) -> Result<()> {
        let is_due = is_last || self.last_saved.is_none_or(|last| last.elapsed() >= self.interval);
        let urges =
            self.share.gather(&[u8::from(is_due) + 2 * u8::from(IS_INTERRUPTED.load(SeqCst))]);
        if urges.iter().any(|&urge| urge > 0) {
            self.turn ^= 1;
            agree(
                &self.share,
                save_checkpoint(&self.own_path(), &self.fingerprint, history, snapshot)
                    .map_err(Into::into),
            )?;
            let marker = Snapshot {
                stage: snapshot.stage,
                arrays: vec![std::slice::from_mut(&mut self.turn)],
            };
            let is_marking = !self.share.is_whole() && self.share.rank().0 == 0;
            agree(
                &self.share,
                if is_marking {
                    save_checkpoint(&self.path, &self.fingerprint, &[], &marker).map_err(Into::into)
                } else {
                    Ok(())
                },
            )?;
            self.last_saved = Some(Instant::now());
        }
        if urges.iter().any(|&urge| urge >= 2) {
            ensure!(self.share.rank().0 == 0, Elsewhere);
            anyhow::bail!(Interrupted(self.path.clone()));
        }
        Ok(())
    }
}
