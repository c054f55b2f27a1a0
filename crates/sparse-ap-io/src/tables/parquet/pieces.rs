//! Cuts row groups into pieces for threads, and turns the rows of each into keys and numbers.

use std::ops::Range;

use parquet::file::reader::{FileReader, RowGroupReader};

use crate::error::{Result, fail};
use crate::ids::lookup::NO_KEY;
use crate::ids::shared::SharedInterner;
use crate::tables::keys::Id;
use crate::tables::parquet::column::{Batch, Column, SparkVectors};
use crate::tables::parquet::parts::PartFile;
use crate::tables::parquet::stored::ParquetReader;
use crate::tables::plan::ReadPlan;
use crate::tables::reader::{ReadRows, Skipped, in_row};
use crate::tables::schema::Schema;

/// The most rows, and the most values of a field, that a thread decodes at a time.
const BATCH: (usize, usize) = (1 << 12, 1 << 18);
/// Enough that threads seldom wait long for the last piece.
const PIECES_PER_THREAD: usize = 4;
/// A piece decodes the whole pages in which it starts and ends, so it should have several.
const PAGES_PER_PIECE: usize = 3;

/// Where the values of one heading come from.
#[derive(Clone, Copy)]
pub(super) enum ParquetField {
    Stored(usize),
    /// Spark's vectors, whose four stored columns start here.
    Vectors(usize),
    /// The name of a folder.
    Key(usize),
}

/// A field of one row group, as it is being read.
pub(super) enum Open {
    Stored(Box<Column>),
    Vectors(Box<SparkVectors>),
    Key(String),
}

impl ParquetField {
    /// From the row `start` of a `group` on.
    pub fn open(self, group: &dyn RowGroupReader, part: &PartFile, start: usize) -> Result<Open> {
        let column = |stored| Column::new(group, stored, start);
        Ok(match self {
            Self::Stored(stored) => Open::Stored(column(stored)?.into()),
            Self::Vectors(first) => Open::Vectors(
                SparkVectors([column(first + 1)?, column(first + 2)?, column(first + 3)?]).into(),
            ),
            Self::Key(place) => Open::Key(part.keys[place].1.clone()),
        })
    }
}

impl Open {
    /// The next `rows`, which must have `width` values each if that is known.
    pub fn next(&mut self, rows: usize, width: Option<usize>, first: usize) -> Result<Batch> {
        let batch = match (self, width) {
            (Self::Stored(column), Some(width)) => column.next_even(rows, width, first)?,
            (Self::Stored(column), None) => column.next_filled(rows, 0)?.0,
            (Self::Vectors(vectors), _) => Batch::Reals(vectors.next(rows)?),
            (Self::Key(key), _) => Batch::Texts(std::iter::repeat_n(&*key, rows).collect()),
        };
        if width.is_some_and(|width| batch.len() != rows * width) {
            fail!("the vectors from row {} on differ in size from the first", first + 1);
        }
        Ok(batch)
    }
}

/// Some rows of a row group.
pub(super) struct Piece {
    group: usize,
    pub rows: Range<usize>,
}

/// The place of some rows in a table that is being filled.
pub(super) struct Room<'a> {
    ids: Vec<&'a mut [u32]>,
    numbers: &'a mut [f64],
    width: usize,
    /// The rows before it.
    first: usize,
}

impl<'a> Room<'a> {
    pub fn new(all: &'a mut ReadRows) -> Self {
        let ids = all.ids.iter_mut().map(Vec::as_mut_slice).collect();
        Self { ids, numbers: &mut all.numbers, width: all.width, first: 0 }
    }

    /// Cuts off its first `rows`.
    pub fn take(&mut self, rows: usize) -> Self {
        let ids = self.ids.iter_mut().flat_map(|keys| keys.split_off_mut(..rows)).collect();
        let numbers = self.numbers.split_off_mut(..rows * self.width).unwrap_or_default();
        self.first += rows;
        Self { ids, numbers, width: self.width, first: self.first - rows }
    }
}

/// What all threads share while they read a table.
pub(super) struct PieceReader<'a> {
    pub plan: &'a ReadPlan,
    pub schema: &'a Schema,
    /// Each field, with its values per row.
    pub fields: &'a [(ParquetField, usize)],
    /// For each of the schema's columns, the field and the place in its lists.
    pub sources: &'a [(usize, usize)],
    /// The fields whose bytes are spelt in hex.
    pub in_hex: Vec<usize>,
    pub interner: SharedInterner,
}

impl PieceReader<'_> {
    /// The fields that are read, in the order of the plan.
    fn wanted(&self) -> Vec<usize> {
        let ReadPlan { ids, numbers, direction, .. } = self.plan;
        let columns = ids.iter().chain(numbers).chain(direction.iter().map(|(column, _)| column));
        let mut is_met = vec![false; self.fields.len()];
        let fields = columns.map(|&column| self.sources[column].0);
        fields.filter(|&field| !std::mem::replace(&mut is_met[field], true)).collect()
    }

    /// The rows of a batch.
    fn batch(&self) -> usize {
        let widest = self.wanted().iter().map(|&field| self.fields[field].1).max();
        (BATCH.1 / widest.unwrap_or(1)).clamp(1, BATCH.0)
    }

    /// The pieces of some `groups` of a `file`, which is one of so many `parts`. They start where
    /// batches do, so that not even an error depends on the threads.
    pub fn cut(
        &self,
        file: &ParquetReader,
        groups: Range<usize>,
        parts: usize,
    ) -> Result<Vec<Piece>> {
        let (threads, batch) = (rayon::current_num_threads(), self.batch());
        let wanted = (PIECES_PER_THREAD * (threads - 1)).div_ceil(parts * groups.len().max(1));
        let mut pieces = Vec::new();
        for group in groups {
            let about = file.metadata().row_group(group);
            // A corrupt count of rows is to fail at the first missing value, and not for lack of memory.
            let values = about.columns().iter().map(|column| column.num_values()).max();
            let rows = about.num_rows().min(values.unwrap_or(0).saturating_add(1)).max(0) as usize;
            // Faulty pages show when they are read.
            let pages = || self.fewest_pages(&*file.get_row_group(group).ok()?);
            let most = if wanted > 1 { pages().unwrap_or(0) / PAGES_PER_PIECE } else { 1 };
            let step = rows.div_ceil(wanted.min(most).max(1)).max(1).next_multiple_of(batch);
            let piece = |start: usize| Piece { group, rows: start..rows.min(start + step) };
            pieces.extend((0..rows).step_by(step).map(piece));
        }
        Ok(pieces)
    }

    /// The pages of that field which has most bytes to a page, and so most to lose by a cut. `None`
    /// for lists, whose pages do not say how many rows they have.
    fn fewest_pages(&self, group: &dyn RowGroupReader) -> Option<usize> {
        let mut largest = (0, 0);
        for field in self.wanted() {
            let stored = match self.fields[field].0 {
                ParquetField::Stored(stored) => stored,
                ParquetField::Vectors(_) => return None,
                ParquetField::Key(_) => continue,
            };
            let chunk = group.metadata().column(stored);
            let is_flat = chunk.column_descr().max_rep_level() == 0;
            let mut reader = group.get_column_page_reader(stored).ok().filter(|_| is_flat)?;
            let mut pages = 0;
            while let Some(page) = reader.peek_next_page().ok()? {
                pages += usize::from(!page.is_dict);
                reader.skip_next_page().ok()?;
            }
            largest = largest.max((chunk.uncompressed_size() as usize / pages.max(1), pages));
        }
        Some(largest.1)
    }

    /// Fills the `room` of a `piece`.
    pub fn read(
        &self,
        file: &ParquetReader,
        part: &PartFile,
        piece: &Piece,
        mut room: Room<'_>,
    ) -> Result<Skipped> {
        let (group, batch) = (file.get_row_group(piece.group)?, self.batch());
        let mut open: Vec<_> = self.fields.iter().map(|_| None).collect();
        for field in self.wanted() {
            open[field] = Some(self.fields[field].0.open(&*group, part, piece.rows.start)?);
        }
        let mut own = ReadRows::new(self.plan);
        for start in piece.rows.clone().step_by(batch) {
            own.rows = batch.min(piece.rows.end - start);
            let room = room.take(own.rows);
            let next = |(open, &(_, width)): (&mut Option<Open>, &(ParquetField, usize))| match open
            {
                Some(open) => open.next(own.rows, Some(width), room.first),
                None => Ok(Batch::Reals(Vec::new())),
            };
            let mut batches =
                open.iter_mut().zip(self.fields).map(next).collect::<Result<Vec<_>>>()?;
            for &field in &self.in_hex {
                if let Batch::Texts(ids) = &mut batches[field] {
                    *ids = ids.iter().map(hex::encode).collect();
                }
            }
            self.fill(&batches, &mut own, room.first)?;
            own.filter(self.plan)?;
            room.ids.into_iter().zip(&own.ids).for_each(|(room, keys)| room.copy_from_slice(keys));
            room.numbers.copy_from_slice(&own.numbers);
        }
        Ok(own.skipped)
    }

    /// The batch of a `column`, and the place there of each row.
    #[inline(always)]
    fn locate<'b>(
        &self,
        batches: &'b [Batch],
        column: usize,
    ) -> (&'b Batch, impl Fn(usize) -> usize) {
        let (field, place) = self.sources[column];
        let width = self.fields[field].1;
        (&batches[field], move |row| row * width + place)
    }

    /// Takes the rows from `first` on column by column, and again row by row if any is unusual.
    fn fill(&self, batches: &[Batch], own: &mut ReadRows, first: usize) -> Result<()> {
        let (plan, width) = (self.plan, self.plan.numbers.len());
        for (keys, &column) in own.ids.iter_mut().zip(&plan.ids) {
            keys.resize(own.rows, 0);
            match self.locate(batches, column) {
                (Batch::Texts(ids), at) => {
                    let id = |row| Id::Text(ids.get(at(row)).unwrap_or_default());
                    plan.fill_keys(column, id, &self.interner, keys)
                }
                (ids, at) => plan.fill_keys(column, |row| ids.id(at(row)), &self.interner, keys),
            }
        }
        own.numbers.resize(own.rows * width, 0.0);
        for (place, &column) in plan.numbers.iter().enumerate() {
            let (batch, at) = self.locate(batches, column);
            for (row, numbers) in own.numbers.chunks_exact_mut(width).enumerate() {
                numbers[place] = batch.number(at(row)).unwrap_or(f64::NAN);
            }
        }
        let has_no_hit = |column: usize| matches!(self.locate(batches, column).0, Batch::Texts(ids) if ids.contains(b"*"));
        let are_usual = plan.direction.is_none()
            && !(plan.skips_no_hits && has_no_hit(plan.ids[1]))
            && own.ids.iter().all(|keys| !keys.contains(&NO_KEY))
            && own.numbers.iter().fold(true, |all, number| all & number.is_finite());
        let mut unusual = 0..if are_usual { 0 } else { own.rows };
        unusual.try_for_each(|row| self.mend(batches, row, own).map_err(in_row(first + row)))
    }

    /// Applies all rules to one `row`.
    fn mend(&self, batches: &[Batch], row: usize, own: &mut ReadRows) -> Result<()> {
        let locate = |column: usize| {
            let (batch, at) = self.locate(batches, column);
            (batch, at(row))
        };
        let (plan, text) = (self.plan, |column| locate(column).0.text(locate(column).1));
        plan.check_direction(text)?;
        let cell = |column: usize| locate(column).0.number(locate(column).1);
        let is_no_hit = plan.is_no_hit(text, cell);
        own.skipped.no_hits += u64::from(is_no_hit);
        for (keys, &column) in own.ids.iter_mut().zip(&plan.ids) {
            if is_no_hit || keys[row] == NO_KEY {
                let (batch, at) = locate(if is_no_hit { plan.ids[0] } else { column });
                keys[row] = plan.key_of(column, batch.id(at), &self.interner)?;
            }
        }
        for (place, &column) in (row * plan.numbers.len()..).zip(&plan.numbers) {
            let Some(number) = is_no_hit.then(|| plan.allow.no_edge()).or(cell(column)) else {
                return Err(plan.no_number(text(column), column, self.schema));
            };
            own.numbers[place] = plan.checked(number, column, self.schema, cell)?;
        }
        Ok(())
    }
}
