//! The rows of one chunk, whose new ids are still to be numbered.

use std::borrow::Cow;

use crate::error::Result;
use crate::ids::interner::Interner;
use crate::tables::columns::ReadRows;

/// Stands for the key in the row above, while that is still to be looked up.
pub(crate) const AS_ABOVE: u32 = u32::MAX;

/// One chunk's rows. Its lines count from 0.
pub(crate) struct ParsedChunk<'a> {
    pub columns: ReadRows,
    /// Ids that were not known yet, as column, row, line and text. One thread numbers them, in order.
    pub new_ids: Vec<(usize, usize, u64, Cow<'a, [u8]>)>,
    pub lines: u64,
    /// The first comment that has the shape of a row.
    pub commented_row: Option<u64>,
}

impl ParsedChunk<'_> {
    pub fn intern_new_ids(&mut self, interner: &mut Interner) -> Result<()> {
        // This only brings their slots into the cache.
        interner.find_all(self.new_ids.iter().map(|(.., id)| &**id));
        for (column, row, line, id) in &self.new_ids {
            self.columns.ids[*column][*row] =
                interner.intern(id).map_err(|error| error.on_line(*line))?;
        }
        if let Some(keys) = self.columns.ids.first_mut().filter(|_| interner.len() > 0) {
            (1..keys.len()).for_each(|row| {
                if keys[row] == AS_ABOVE {
                    keys[row] = keys[row - 1]
                }
            });
        }
        Ok(())
    }
}
