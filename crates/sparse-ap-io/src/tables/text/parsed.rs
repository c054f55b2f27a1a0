//! The rows of one chunk, while their ids are still to be looked up.

use std::borrow::Cow;
use std::mem::take;

use crate::error::Result;
use crate::ids::lookup::NO_KEY;
use crate::ids::shared::{SharedInterner, Waiting, settle};
use crate::tables::reader::ReadRows;

/// One chunk's rows. Its lines count from 0.
#[derive(Default)]
pub(crate) struct ParsedChunk<'a> {
    pub columns: ReadRows,
    pub waiting: Waiting<'a>,
    /// The line of each waiting id.
    pub waiting_lines: Vec<u64>,
    pub lines: u64,
    /// The first comment that has the shape of a row.
    pub commented_row: Option<u64>,
}

impl<'a> ParsedChunk<'a> {
    /// What stands for the key of an `id` on a `line`, in the `place`-th id column.
    #[inline(always)]
    pub fn wait_for(&mut self, id: Cow<'a, [u8]>, place: usize, line: u64) -> u32 {
        let key = self.waiting.key(id, self.columns.ids[place].last().copied().unwrap_or(NO_KEY));
        if self.waiting_lines.len() < self.waiting.ids.len() {
            self.waiting_lines.push(line);
        }
        key
    }

    pub fn look_up_ids(&mut self, interner: &SharedInterner) -> Result<()> {
        let (Waiting { ids }, lines) = (take(&mut self.waiting), take(&mut self.waiting_lines));
        let keys = interner.all_keys(&ids, |place, error| error.on_line(lines[place]))?;
        self.columns.ids.iter_mut().for_each(|column| settle(column, &keys));
        Ok(())
    }
}
