//! Typed columns in memory as a table.

use sparse_ap::check_length;

use crate::error::{Result, fail};
use crate::tables::columns::{Columns, Table, in_row};
use crate::tables::request::{Allow, Request};
use crate::tables::schema::{Cell, Kind, SAMPLE, Schema};

/// Rows whose numbers are held at a time, before conditions reduce them.
const BATCH: usize = 1 << 14;

/// One column of a [`DataFrame`].
#[derive(Clone, Debug)]
pub enum Series {
    /// NaN is a missing one.
    Numbers(Vec<f64>),
    /// Points in time, in any unit.
    Times(Vec<f64>),
    /// Each row's place among some texts. An empty text, or a place beyond them, is a missing one.
    Texts(Vec<u32>, Vec<String>),
}

impl From<Vec<String>> for Series {
    fn from(texts: Vec<String>) -> Self {
        Self::Texts((0..texts.len() as u32).collect(), texts)
    }
}

impl Series {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Times(values) => values.len(),
            Self::Texts(places, _) => places.len(),
        }
    }

    fn text(&self, row: usize) -> &[u8] {
        let Self::Texts(places, texts) = self else { return b"" };
        texts.get(places[row] as usize).map_or(b"", |text| text.as_bytes())
    }

    #[inline]
    fn number(&self, row: usize) -> Option<f64> {
        match self {
            Self::Numbers(values) | Self::Times(values) => Some(values[row]),
            Self::Texts(..) => None,
        }
    }

    fn kind(&self) -> Kind {
        match self {
            Self::Numbers(values) if values.iter().all(|value| value.is_nan()) => Kind::Empty,
            Self::Numbers(values) if values.iter().take(SAMPLE).any(|v| v.fract().abs() > 0.0) => {
                Kind::Real
            }
            Self::Numbers(_) => Kind::Integer,
            Self::Times(_) => Kind::Time,
            Self::Texts(..) => Kind::Text,
        }
    }
}

/// A table that a program holds, which is read by the same rules as one in a file.
#[derive(Clone, Debug)]
pub struct DataFrame {
    columns: Vec<Series>,
    schema: Schema,
}

impl DataFrame {
    /// From columns of one length. `V1`, `V2` and so on are what R has in place of headings.
    pub fn new(headings: Vec<String>, columns: Vec<Series>) -> Result<Self> {
        let rows = columns.first().map_or(0, Series::len);
        check_length("headings", columns.len(), headings.len())?;
        columns.iter().try_for_each(|column| check_length("rows", rows, column.len()))?;
        let is_unnamed = (1..).zip(&headings).all(|(place, name)| *name == format!("V{place}"));
        let cell = |row, column: usize| {
            Some(Cell::new(columns[column].number(row), columns[column].text(row)))
        };
        let (kinds, sampled) = (columns.iter().map(Series::kind).collect(), rows.min(SAMPLE));
        let mut schema = Schema::new((!is_unnamed).then_some(headings), kinds, sampled, cell);
        schema.rows = Some(rows);
        if let Some(names) = columns.first() {
            schema.find_matrix(&(0..sampled).map(|row| names.text(row)).collect::<Vec<_>>());
        }
        Ok(Self { columns, schema })
    }

    /// `keys` remembers those of the texts that were met, so that each is looked up once.
    #[inline]
    fn push_id(
        &self,
        (row, column): (usize, usize),
        (slot, keys): (usize, &mut [Option<u32>]),
        request: &Request,
        all: &mut Columns,
    ) -> Result<()> {
        match &self.columns[column] {
            Series::Numbers(ids) | Series::Times(ids) if !ids[row].is_nan() => {
                all.push_numeric_id(request, slot, ids[row])?
            }
            Series::Texts(places, texts)
                if texts.get(places[row] as usize).is_some_and(|text| !text.is_empty()) =>
            {
                let place = places[row] as usize;
                match keys[place] {
                    Some(key) => all.ids[slot].push(key),
                    None => {
                        all.push_id(request, slot, texts[place].as_bytes())?;
                        keys[place] = all.ids[slot].last().copied();
                    }
                }
            }
            _ if request.blank_id == Some(column) => {
                all.push_id(request, slot, request.spelling(column, b""))?
            }
            _ => fail!("the id in {} is missing", self.schema.describe(column)),
        }
        Ok(())
    }

    #[inline]
    fn add_row(
        &self,
        row: usize,
        keys: &mut [Vec<Option<u32>>],
        request: &Request,
        all: &mut Columns,
    ) -> Result<()> {
        let text = |column: usize| self.columns[column].text(row);
        request.check_direction(text)?;
        let is_no_hit = request.is_no_hit(text, |column| self.columns[column].number(row));
        all.skipped.no_hits += u64::from(is_no_hit);
        for (slot, &column) in request.ids.iter().enumerate() {
            if is_no_hit && slot > 0 {
                let query = all.ids[0][row];
                all.ids[slot].push(query);
            } else {
                self.push_id((row, column), (slot, &mut keys[slot]), request, all)?;
            }
        }
        for &column in &request.numbers {
            all.numbers.push(match self.columns[column].number(row) {
                _ if is_no_hit => request.allow.no_edge(),
                Some(missing) if missing.is_nan() && request.allow != Allow::Finite => missing,
                Some(number) => request.checked(number, column, &self.schema)?,
                None => fail!("{} is not a number", self.schema.describe(column)),
            });
        }
        Ok(())
    }
}

impl Table for DataFrame {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(self: Box<Self>, request: &Request) -> Result<Columns> {
        let (mut all, rows) = (Columns::new(request), self.schema.rows.unwrap_or(0));
        all.interner = request.known_ids();
        all.interner.is_literal = request.ids.iter().any(|&c| self.schema.kinds[c] == Kind::Text);
        all.expect(rows);
        let unknown = |&column: &usize| match &self.columns[column] {
            Series::Texts(_, texts) => vec![None; texts.len()],
            _ => Vec::new(),
        };
        let mut keys: Vec<_> = request.ids.iter().map(unknown).collect();
        for first in (0..rows).step_by(BATCH) {
            all.rows = rows.min(first + BATCH);
            for row in first..all.rows {
                self.add_row(row, &mut keys, request, &mut all).map_err(in_row(row))?;
            }
            all.filter(request, first)?;
        }
        Ok(all)
    }
}
