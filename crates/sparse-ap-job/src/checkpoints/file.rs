//! The file of a checkpoint, which `docs/stored-files.md` specifies.

use std::fs::File;
use std::path::{Path, PathBuf};

use bytemuck::cast_slice;
use serde::{Deserialize, Serialize};
use sparse_ap::bound::RelaxationState;
use sparse_ap::messages::ClassicState;
use sparse_ap::offers::OffersState;
use sparse_ap::share::Ranks;
use sparse_ap::{Scores, Similarities};
use sparse_ap_driver::{Growth, Snapshot, State, Tally};
use sparse_ap_io::frame::{Bytes, Frame, Reader, corrupt};
use sparse_ap_io::{Error, Result};

use super::fingerprint::Fingerprint;
use super::version1::{self, flags};

const FRAME: Frame = Frame { magic: b"\x89SAPchk\n", version: 3, name: "checkpoint" };

/// The job that a checkpoint belongs to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Owner {
    pub fingerprint: Fingerprint,
    /// What the default rule gave, if it was used. A resumed run keeps it, even if the rule has changed.
    pub auto_preference: Option<f64>,
}

/// Which points of a shared graph one process has.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RankPoints {
    /// The numbers of the points whose rows it holds.
    pub own: Vec<u32>,
    /// Whether all other points are its ghosts.
    pub knows_all: bool,
}

#[derive(Serialize, Deserialize)]
struct Header {
    owner: Owner,
    tally: Tally,
    recorded_iterations: usize,
    stored: Arrays,
}

/// Which arrays follow the history.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Arrays {
    Classic {
        points: usize,
        edges: usize,
    },
    Passing {
        points: usize,
    },
    Searching {
        points: usize,
        passes: usize,
    },
    Growing {
        points: usize,
        growth: Growth,
    },
    /// No arrays: the state is in each process's file of this turn.
    Turn(u8),
    Bounding {
        points: usize,
        passes: usize,
        steps: usize,
        totals: [f64; 2],
    },
}

/// Saves a snapshot and the scores of the iterations before it, replacing `path` only when complete.
pub(super) fn save_checkpoint(
    path: &Path,
    owner: &Owner,
    layout: &RankPoints,
    history: &[Scores],
    snapshot: &Snapshot,
) -> Result<()> {
    let (stored, arrays): (_, Vec<&[u8]>) = match &snapshot.state {
        State::Classic(ClassicState {
            edges,
            self_availabilities,
            self_responsibilities,
            totals,
        }) => (
            Arrays::Classic { points: totals.len(), edges: edges.len() },
            vec![
                cast_slice(edges),
                cast_slice(self_availabilities),
                cast_slice(self_responsibilities),
                cast_slice(totals),
            ],
        ),
        State::Passing(OffersState { sent, totals }) => {
            (Arrays::Passing { points: totals.len() }, vec![cast_slice(sent), cast_slice(totals)])
        }
        State::Searching { passes, is_exemplar } => (
            Arrays::Searching { points: is_exemplar.len(), passes: *passes },
            vec![cast_slice(is_exemplar)],
        ),
        State::Growing { growth, is_exemplar } => (
            Arrays::Growing { points: is_exemplar.len(), growth: *growth },
            vec![cast_slice(is_exemplar)],
        ),
        &State::Bounding { passes, ref is_exemplar, steps, ref relaxation } => (
            Arrays::Bounding {
                points: is_exemplar.len(),
                passes,
                steps,
                totals: relaxation.totals,
            },
            vec![cast_slice(is_exemplar), cast_slice(&relaxation.points)],
        ),
    };
    let (owner, tally) = (owner.clone(), snapshot.tally);
    let header = Header { owner, tally, recorded_iterations: history.len(), stored };
    let history: Vec<_> =
        history.iter().map(|scores| [scores.netsim, scores.dpsim, scores.expref]).collect();
    let counts = [layout.own.len(), layout.knows_all.into()];
    let start = [cast_slice(&counts), cast_slice(&layout.own), cast_slice(&history)];
    FRAME.save(path, &header, &[&start, &arrays[..]].concat())
}

/// Saves which turn's files of several processes are the whole ones. It has an empty layout.
pub(super) fn save_turn(path: &Path, owner: &Owner, turn: u8) -> Result<()> {
    let (owner, tally) = (owner.clone(), Tally::default());
    let header = Header { owner, tally, recorded_iterations: 0, stored: Arrays::Turn(turn) };
    FRAME.save(path, &header, &[cast_slice(&[0usize; 2])])
}

/// A checkpoint whose arrays are still to be read.
pub struct Checkpoint {
    path: PathBuf,
    header: Version,
    /// Versions 1 and 2 have no layout.
    pub(crate) layout: Option<RankPoints>,
    reader: Reader,
}

enum Version {
    One(version1::OldHeader),
    /// Version 2 and later.
    Two(Header),
}

impl Checkpoint {
    /// Reads the header.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<_> {
            let (version, mut reader) = FRAME.open(Bytes::of_file(File::open(path)?)?)?;
            let header = if version == 1 {
                Version::One(reader.header()?)
            } else {
                Version::Two(reader.header()?)
            };
            let layout = (version > 2).then(|| -> Result<_> {
                let [points, knows_all] = reader.array::<[usize; 2]>(1)?[0];
                Ok(RankPoints { own: reader.array(points)?, knows_all: knows_all != 0 })
            });
            Ok(Self { path: path.into(), header, layout: layout.transpose()?, reader })
        };
        open().map_err(|error| error.in_file(path))
    }

    /// What the default rule gave the run on this `graph`.
    pub(super) fn auto_preference(
        &self,
        ranks: &Ranks,
        graph: Option<&Similarities>,
    ) -> Option<f64> {
        match &self.header {
            Version::One(_) => graph.map(|graph| version1::auto_preference(ranks, graph)),
            Version::Two(header) => header.owner.auto_preference,
        }
    }

    /// The fingerprint of the job that it belongs to.
    pub(super) fn fingerprint(&self) -> &Fingerprint {
        match &self.header {
            Version::One(header) => &header.fingerprint,
            Version::Two(header) => &header.owner.fingerprint,
        }
    }

    /// Refuses the checkpoint of another job.
    pub(super) fn check(&self, fingerprint: &Fingerprint) -> Result<()> {
        let Fingerprint { input, options } = self.fingerprint();
        let message = if *options != fingerprint.options {
            format!("this checkpoint was made with other options: {}", options.escape_debug())
        } else if *input != fingerprint.input {
            "this checkpoint was made from other input or other preferences".into()
        } else {
            return Ok(());
        };
        Err(Error::new(message).in_file(&self.path))
    }

    /// What [`save_turn`] saved. A single process's checkpoint has none.
    pub(super) fn turn(self) -> Result<Option<u8>> {
        let Self { path, header, mut reader, .. } = self;
        let read = || {
            let turn = match header {
                Version::One(header) if header.is_turn() => reader.array(1)?[0],
                Version::Two(Header { stored: Arrays::Turn(turn), .. }) => turn,
                _ => return Ok(None),
            };
            reader.finish().map(|()| Some(turn))
        };
        read().map_err(|error| error.in_file(&path))
    }

    /// The scores of the iterations so far, if they were kept, and the state of a run on this `graph`.
    pub fn read(
        self,
        graph: Option<&Similarities>,
        is_classic: bool,
    ) -> Result<(Vec<Scores>, Snapshot)> {
        let Self { path, header, mut reader, .. } = self;
        let read = || {
            let (Version::One(version1::OldHeader { recorded_iterations, .. })
            | Version::Two(Header { recorded_iterations, .. })) = header;
            let scores = |[netsim, dpsim, expref]: [f64; 3]| Scores { netsim, dpsim, expref };
            let history = reader.array(recorded_iterations)?.into_iter().map(scores).collect();
            let snapshot = match header {
                Version::One(header) => header.migrate(&mut reader, graph, is_classic)?,
                Version::Two(Header { tally, stored, .. }) => {
                    Snapshot { tally, state: state(&mut reader, stored)? }
                }
            };
            reader.finish().map(|()| (history, snapshot))
        };
        read().map_err(|error| error.in_file(&path))
    }
}

fn state(reader: &mut Reader, stored: Arrays) -> Result<State> {
    Ok(match stored {
        Arrays::Searching { points, passes } => {
            State::Searching { passes, is_exemplar: flags(reader, points)? }
        }
        Arrays::Growing { points, growth } => {
            State::Growing { growth, is_exemplar: flags(reader, points)? }
        }
        Arrays::Bounding { points, passes, steps, totals } => State::Bounding {
            passes,
            is_exemplar: flags(reader, points)?,
            steps,
            relaxation: RelaxationState { totals, points: reader.array(points)? },
        },
        Arrays::Passing { points } => State::Passing(OffersState {
            sent: reader.array(points)?,
            totals: reader.array(points)?,
        }),
        Arrays::Classic { points, edges } => State::Classic(ClassicState {
            edges: reader.array(edges)?,
            self_availabilities: reader.array(points)?,
            self_responsibilities: reader.array(points)?,
            totals: reader.array(points)?,
        }),
        Arrays::Turn(_) => return Err(corrupt()),
    })
}
