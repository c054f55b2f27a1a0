//! Checkpoints of a run. `docs/stored-files.md` specifies them.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sparse_ap::Scores;
use sparse_ap_driver::{Snapshot, Stage};

use crate::bytes::frame::{Bytes, Frame, Reader, corrupt};
use crate::bytes::output::Output;
use crate::error::{Result, fail};

const FRAME: Frame = Frame { magic: b"\x89SAPchk\n", version: 1, name: "checkpoint" };

/// Tells one job from another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// A checksum of each array of the input.
    pub input: Vec<u32>,
    /// The options that shape the result, as text.
    pub options: String,
}

impl Fingerprint {
    /// From the bytes of each array of the input.
    pub fn new(input: &[&[u8]], options: String) -> Self {
        Self { input: input.iter().map(|bytes| crc32fast::hash(bytes)).collect(), options }
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    fingerprint: Fingerprint,
    stage: Stage,
    iterations: usize,
    /// In bytes.
    arrays: Vec<usize>,
}

/// Saves a snapshot and the scores of the iterations before it, replacing `path` only when complete.
pub fn save_checkpoint(
    path: &Path,
    fingerprint: &Fingerprint,
    history: &[Scores],
    snapshot: &Snapshot<'_>,
) -> Result<()> {
    let lengths = snapshot.arrays.iter().map(|array| array.len()).collect();
    let header = Header {
        fingerprint: fingerprint.clone(),
        stage: snapshot.stage,
        iterations: history.len(),
        arrays: lengths,
    };
    let history: Vec<_> =
        history.iter().map(|scores| [scores.netsim, scores.dpsim, scores.expref]).collect();
    let arrays: Vec<_> = [bytemuck::cast_slice(&history)]
        .into_iter()
        .chain(snapshot.arrays.iter().map(|array| &**array))
        .collect();
    let mut output = Output::create(path)?;
    output.write_raw(|writer| FRAME.write(&header, &arrays, writer))?;
    Output::commit([output])
}

/// A checkpoint whose arrays are still to be read.
pub struct Checkpoint {
    /// The stage that saved it.
    pub stage: Stage,
    /// The scores of the iterations before it, if they were kept.
    pub history: Vec<Scores>,
    path: PathBuf,
    lengths: Vec<usize>,
    reader: Reader,
}

impl Checkpoint {
    /// Refuses the checkpoint of another job.
    pub fn open(path: &Path, fingerprint: &Fingerprint) -> Result<Self> {
        let open = || {
            let (header, mut reader) = FRAME.open::<Header>(Bytes::of_file(File::open(path)?)?)?;
            if header.fingerprint.options != fingerprint.options {
                fail!(
                    "this checkpoint was made with other options: {}",
                    header.fingerprint.options.escape_debug()
                );
            } else if header.fingerprint.input != fingerprint.input {
                fail!("this checkpoint was made from other input or other preferences");
            }
            let scores = |[netsim, dpsim, expref]: [f64; 3]| Scores { netsim, dpsim, expref };
            let history = reader.array(header.iterations)?.into_iter().map(scores).collect();
            Ok(Self {
                stage: header.stage,
                history,
                path: path.into(),
                lengths: header.arrays,
                reader,
            })
        };
        open().map_err(|error| error.in_file(path))
    }

    /// Fills in a snapshot of the checkpoint's stage.
    pub fn restore(mut self, snapshot: Snapshot<'_>) -> Result<()> {
        let restore = || {
            if !snapshot.arrays.iter().map(|array| array.len()).eq(self.lengths) {
                return Err(corrupt());
            }
            snapshot.arrays.into_iter().try_for_each(|array| self.reader.fill(array))?;
            self.reader.finish()
        };
        restore().map_err(|error| error.in_file(&self.path))
    }
}
