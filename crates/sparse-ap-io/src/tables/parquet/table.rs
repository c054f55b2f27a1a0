//! Parquet's columns as those of a table.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use parquet::basic::{ConvertedType, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader};
use rayon::prelude::*;
use sparse_ap::memory::zeroed;

use crate::error::{Error, Result, fail, reading};
use crate::ids::names::is_binary;
use crate::ids::numbers::parse_integer;
use crate::panics::caught;
use crate::tables::parquet::column::{Batch, holds_times};
use crate::tables::parquet::parts::{PartFile, part_files};
use crate::tables::parquet::pieces::{ParquetField, Piece, PieceReader, Room};
use crate::tables::parquet::stored::{ParquetReader, StoredBytes};
use crate::tables::parquet::texts::CORRUPT;
use crate::tables::plan::ReadPlan;
use crate::tables::reader::{ReadRows, TableReader};
use crate::tables::schema::{Kind, SAMPLE, Schema};

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Self {
        Self::new(error)
    }
}

pub(crate) struct ParquetTable {
    /// The first part that has rows, and the parts after it.
    first: (ParquetReader, PartFile),
    later: Vec<PartFile>,
    /// The row groups of the first part that are read.
    groups: Range<usize>,
    schema: Schema,
    /// Each field, with its values per row: more than one for a list such as an embedding.
    fields: Vec<(ParquetField, usize)>,
    /// For each of the schema's columns, the field and the place in its lists.
    sources: Vec<(usize, usize)>,
    /// Each field that holds plain bytes, and whether any in its sample are no text.
    bytes: Vec<(usize, bool)>,
}

fn open_part(part: &PartFile) -> Result<ParquetReader> {
    reading(&part.path, || {
        let bytes = StoredBytes::of_file(File::open(&part.path)?)?;
        if !bytes.get_bytes(0, 4).is_ok_and(|start| start == b"PAR1"[..]) {
            fail!("a folder is read as the parts of a Parquet table, but this is no Parquet file");
        }
        Ok(ParquetReader::new(bytes)?)
    })
}

/// What all parts of a table must share.
fn column_names(file: &ParquetReader, part: &PartFile) -> Vec<String> {
    let stored = file.metadata().file_metadata().schema_descr().columns().iter();
    stored
        .map(|column| column.path().string())
        .chain(part.keys.iter().map(|key| key.0.clone()))
        .collect()
}

impl ParquetTable {
    pub fn new(bytes: StoredBytes) -> Result<Self> {
        guarded(|| Self::describe((ParquetReader::new(bytes)?, PartFile::default()), Vec::new()))
    }

    pub fn of_folder(folder: &Path) -> Result<Self> {
        guarded(|| {
            let mut parts = part_files(folder)?.into_iter();
            while let Some(part) = parts.next() {
                let file = open_part(&part)?;
                if file.metadata().file_metadata().num_rows() > 0 {
                    return Self::describe((file, part), parts.collect());
                }
            }
            fail!("this is a folder, and it holds no Parquet file with rows")
        })
    }

    fn describe(first: (ParquetReader, PartFile), later: Vec<PartFile>) -> Result<Self> {
        let (file, part) = &first;
        let (groups, about) = (file.metadata().row_groups(), file.metadata().file_metadata());
        let Some(group) = groups.iter().position(|group| group.num_rows() > 0) else {
            fail!("the table has no rows");
        };
        let sampled = SAMPLE.min(groups[group].num_rows() as usize);
        let group = file.get_row_group(group)?;
        let (mut headers, mut kinds, mut samples) = (Vec::new(), Vec::new(), Vec::new());
        let (mut fields, mut sources, mut bytes) = (Vec::new(), Vec::new(), Vec::new());
        for (field, name) in find_fields(file, part) {
            let sample = field.open(&*group, part, 0)?.next(sampled, None, 0)?;
            let (kind, is_list) = match field {
                ParquetField::Stored(stored) => {
                    let column = about.schema_descr().column(stored);
                    let is_null = |group: &parquet::file::metadata::RowGroupMetaData| {
                        let nulls =
                            group.column(stored).statistics().and_then(|s| s.null_count_opt());
                        nulls.is_none_or(|nulls| nulls as i64 == group.column(stored).num_values())
                    };
                    if matches!(
                        column.physical_type(),
                        Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY
                    ) && column.converted_type() == ConvertedType::NONE
                        && column.logical_type_ref().is_none()
                    {
                        bytes.push((fields.len(), (0..sampled).any(|r| is_binary(sample.text(r)))));
                    }
                    let kind = if sample.len() == 0 && groups.iter().all(is_null) {
                        Kind::Empty
                    } else if holds_times(&column) {
                        Kind::Time
                    } else {
                        kind_of(&sample)
                    };
                    (kind, column.max_rep_level() > 0 && kind != Kind::Text)
                }
                ParquetField::Vectors(_) => (kind_of(&sample), true),
                ParquetField::Key(_) if parse_integer(sample.text(0)).is_some() => {
                    (Kind::Integer, false)
                }
                ParquetField::Key(_) => (Kind::Text, false),
            };
            let width = if is_list { (sample.len() / sampled).max(1) } else { 1 };
            for place in 0..width {
                headers.push(name.clone());
                kinds.push(kind);
                sources.push((fields.len(), place));
            }
            fields.push((field, width));
            samples.push(sample);
        }
        let cell = |row: usize, column: usize| {
            let (field, place) = sources[column];
            Some(samples[field].cell(row * fields[field].1 + place))
        };
        let rows = usize::try_from(about.num_rows()).ok().filter(|_| later.is_empty());
        let mut schema = Schema { rows, ..Schema::new(Some(headers), kinds, sampled, cell) };
        if let Some(names) = schema.find_index(&pandas_index(file).unwrap_or_default()) {
            let names: Vec<_> =
                (0..sampled).map(|row| samples[sources[names].0].text(row)).collect();
            schema.find_matrix(&names);
        }
        drop(group);
        Ok(Self { groups: 0..groups.len(), first, later, schema, fields, sources, bytes })
    }

    /// The `later` part, which must have the columns of the first.
    fn open_later(&self, later: &PartFile) -> Result<ParquetReader> {
        let (next, (file, part)) = (open_part(later)?, &self.first);
        if column_names(&next, later) != column_names(file, part) {
            fail!("{} has other columns than {}", later.path.display(), part.path.display());
        }
        Ok(next)
    }

    /// Calls `visit` with the `place`-th part and those of its row groups that are read. A folder
    /// may have more parts than can be open at once.
    fn with_part<T>(
        &self,
        place: usize,
        visit: impl FnOnce(&ParquetReader, &PartFile, Range<usize>) -> Result<T>,
    ) -> Result<T> {
        let Some(later) = place.checked_sub(1).map(|place| &self.later[place]) else {
            return visit(&self.first.0, &self.first.1, self.groups.clone());
        };
        let file = guarded(|| self.open_later(later))?;
        visit(&file, later, 0..file.num_row_groups())
    }

    /// Cuts the rows of all parts into pieces, which threads decode straight into their places.
    fn read_all(&self, reader: &PieceReader<'_>) -> Result<ReadRows> {
        let parts = 1 + self.later.len();
        let cut = |place| self.with_part(place, |file, _, groups| reader.cut(file, groups, parts));
        let pieces = in_order((0..parts).into_par_iter().map(cut))?;
        let mut all = ReadRows::new(reader.plan);
        let rows = pieces.iter().flatten().map(|piece| piece.rows.len());
        all.rows = rows.fold(0, usize::saturating_add);
        all.ids = all.ids.iter().map(|_| zeroed(all.rows)).collect::<Result<_, _>>()?;
        all.numbers = zeroed(all.rows.saturating_mul(all.width))?;

        let mut room = Room::new(&mut all);
        let mut place = |piece: Piece| (room.take(piece.rows.len()), piece);
        let placed = pieces.into_iter().map(|own| Vec::from_iter(own.into_iter().map(&mut place)));
        let read = |(place, pieces): (usize, Vec<_>)| {
            self.with_part(place, |file, part, _| {
                let read = |(room, piece)| guarded(|| reader.read(file, part, &piece, room));
                in_order(pieces.into_par_iter().with_max_len(1).map(read))
            })
        };
        let skipped = in_order(Vec::from_iter(placed).into_par_iter().enumerate().map(read))?;
        skipped.into_iter().flatten().for_each(|own| all.skipped.append(own, 0));
        Ok(all)
    }
}

/// All results, or the first error among them, whichever thread fails first.
fn in_order<T: Send>(results: impl ParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

/// Each field, with its heading.
fn find_fields(file: &ParquetReader, part: &PartFile) -> Vec<(ParquetField, String)> {
    let columns = file.metadata().file_metadata().schema_descr().columns();
    let (mut fields, mut stored) = (Vec::new(), 0);
    while stored < columns.len() {
        let members =
            columns[stored..].iter().take(4).filter_map(|column| column.path().parts().get(1));
        let is_vector = members.eq(["type", "size", "indices", "values"]);
        let field =
            if is_vector { ParquetField::Vectors(stored) } else { ParquetField::Stored(stored) };
        fields.push((field, columns[stored].path().parts()[0].clone()));
        stored += if is_vector { 4 } else { 1 };
    }
    // Polars stores a folder's column in the parts as well.
    let keys =
        part.keys.iter().enumerate().filter(|(_, key)| columns.iter().all(|c| c.name() != key.0));
    fields.extend(keys.map(|(place, key)| (ParquetField::Key(place), key.0.clone())));
    fields
}

fn kind_of(sample: &Batch) -> Kind {
    match sample {
        Batch::Reals(values) if values.iter().any(|value| value.fract() != 0.0) => Kind::Real,
        Batch::Integers(_) | Batch::Reals(_) => Kind::Integer,
        Batch::Texts(_) => Kind::Text,
    }
}

/// The names of the columns in which pandas stored its index.
fn pandas_index(file: &ParquetReader) -> Option<Vec<String>> {
    let entries = file.metadata().file_metadata().key_value_metadata()?;
    let about = entries.iter().find(|entry| entry.key == "pandas")?.value.as_ref()?;
    let about: serde_json::Value = serde_json::from_str(about).ok()?;
    let names = about.get("index_columns")?.as_array()?.iter();
    Some(names.filter_map(|name| name.as_str().map(String::from)).collect())
}

impl TableReader for ParquetTable {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    /// A folder is cut between its files, and a single file between its row groups.
    fn keep_part(&mut self, index: usize, count: usize) -> Result<bool> {
        let part = |len: usize| (index * len).div_ceil(count)..((index + 1) * len).div_ceil(count);
        if self.later.is_empty() {
            self.groups = part(self.groups.len());
            return Ok(true);
        }
        let files = part(1 + self.later.len());
        self.groups.end *= usize::from(index == 0);
        self.later = self.later.drain(files.start.max(1) - 1..files.end - 1).collect();
        Ok(true)
    }

    fn read(self: Box<Self>, plan: &ReadPlan) -> Result<ReadRows> {
        let (interner, Self { schema, fields, sources, bytes, .. }) = (plan.known_ids(), &*self);
        // Both ends of an edge must spell an id alike, so hex is chosen for all ids at once.
        let is_id = |field: usize| plan.ids.iter().any(|&column| sources[column].0 == field);
        let binary_ids = bytes.iter().filter(|bytes| is_id(bytes.0));
        let are_keys = binary_ids.clone().any(|bytes| bytes.1);
        let in_hex = binary_ids.filter(|_| are_keys).map(|bytes| bytes.0).collect();
        let reader = PieceReader { plan, schema, fields, sources, in_hex, interner };
        let mut all = guarded(|| self.read_all(&reader))?;
        all.interner = reader.interner.finish(&mut all.ids);
        Ok(all)
    }
}

/// The parquet crate panics on some corrupt pages, such as those with wrong lengths in a delta encoding.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    caught(read).unwrap_or_else(|| fail!("{CORRUPT}"))
}
