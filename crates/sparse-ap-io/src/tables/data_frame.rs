//! Typed columns in memory as a table.

use std::collections::HashSet;

use rayon::prelude::*;
use sparse_ap::check_length;
use sparse_ap::memory::{collected, zeroed};

use crate::error::{Result, fail};
use crate::ids::interner::PLAIN_KEYS;
use crate::ids::lookup::NO_KEY;
use crate::ids::names::is_binary;
use crate::ids::numbers::{Decimal, SCAN, are_mostly_numbers};
use crate::ids::shared::SharedInterner;
use crate::tables::keys::Id;
use crate::tables::plan::ReadPlan;
use crate::tables::reader::{ReadRows, TableReader, in_row};
use crate::tables::schema::{Kind, SAMPLE, SampleCell, Schema};
use crate::tables::words;

/// One column of a [`DataFrame`].
#[derive(Clone, Debug)]
pub enum Series {
    /// Numbers, among which NaN is a missing value.
    Numbers(Vec<f64>),
    /// Integers, among which `i32::MIN` is a missing value, as in R.
    Integers(Vec<i32>),
    /// Integers of which none is missing. As ids they keep all their digits.
    Longs(Vec<i64>),
    /// Points in time, in any unit.
    Times(Vec<f64>),
    /// Each row's place among some texts. An empty text, or a place beyond them, is a missing one.
    Texts(Vec<u32>, Vec<String>),
    /// The same with bytes. As ids they are text, unless any is not; then all are written in hex.
    Bytes(Vec<u32>, Vec<Vec<u8>>),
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
            Self::Integers(values) => values.len(),
            Self::Longs(values) => values.len(),
            Self::Texts(places, _) | Self::Bytes(places, _) => places.len(),
        }
    }

    /// Empty unless the cell holds text.
    pub(crate) fn text(&self, row: usize) -> &[u8] {
        match self {
            Self::Texts(at, texts) => texts.get(at[row] as usize).map_or(b"", String::as_bytes),
            Self::Bytes(at, texts) => texts.get(at[row] as usize).map_or(b"", Vec::as_slice),
            _ => b"",
        }
    }

    fn written_number(&self, row: usize) -> Option<f64> {
        let text = self.text(row).trim_ascii();
        if text.is_empty() { Some(f64::NAN) } else { Decimal::Point.parse(text) }
    }

    pub(crate) fn first_non_number(&self) -> Option<usize> {
        let rows = if self.is_text() { self.len() } else { 0 };
        (0..rows).find(|&row| self.written_number(row).is_none())
    }

    /// The kind of the numbers that are held as text, if most cells are. A few different ones are
    /// the levels of a factor, unless the column `is_beside_ends`.
    pub(crate) fn written_kind(&self, is_beside_ends: bool) -> Option<Kind> {
        const MOST_LEVELS: usize = 10;
        let rows = if self.is_text() { self.len() } else { 0 };
        let texts: HashSet<_> = (0..rows.min(SAMPLE)).map(|r| self.text(r).trim_ascii()).collect();
        let numbers = Vec::from_iter(texts.iter().filter_map(|text| Decimal::Point.parse(text)));
        let levels = if is_beside_ends { 0 } else { MOST_LEVELS.min(rows / 2) };
        let has_fractions = numbers.iter().any(|number| number.fract().abs() > 0.0);
        (numbers.len() > levels && are_mostly_numbers(texts.iter().copied()))
            .then_some(if has_fractions { Kind::Real } else { Kind::Integer })
    }

    fn is_text(&self) -> bool {
        matches!(self, Self::Texts(..) | Self::Bytes(..))
    }

    #[inline]
    fn number(&self, row: usize) -> Option<f64> {
        match self {
            Self::Numbers(values) | Self::Times(values) => Some(values[row]),
            Self::Integers(values) if values[row] == i32::MIN => Some(f64::NAN),
            Self::Integers(values) => Some(values[row].into()),
            Self::Longs(values) => Some(values[row] as f64),
            Self::Texts(..) | Self::Bytes(..) => None,
        }
    }

    #[inline(always)]
    fn id(&self, row: usize) -> Id<'_> {
        match self {
            Self::Longs(ids) => Id::Integer(ids[row].into()),
            _ => self.number(row).map_or_else(|| Id::Text(self.text(row)), Id::of_number),
        }
    }

    fn kind(&self) -> Kind {
        match self {
            Self::Numbers(values) if values.iter().all(|value| value.is_nan()) => Kind::Empty,
            Self::Numbers(values) if values.iter().take(SAMPLE).any(|v| v.fract().abs() > 0.0) => {
                Kind::Real
            }
            Self::Integers(values) if values.iter().all(|&value| value == i32::MIN) => Kind::Empty,
            Self::Numbers(_) | Self::Integers(_) | Self::Longs(_) => Kind::Integer,
            Self::Times(_) => Kind::Time,
            Self::Texts(..) | Self::Bytes(..) => Kind::Text,
        }
    }

    /// The keys of ids that are all small whole numbers, or their points if they are positions.
    fn plain_keys(&self, plan: &ReadPlan) -> Result<Option<Vec<u32>>> {
        let first = plan.positions.map_or(0, |positions| positions.base);
        let size = plan.positions.and_then(|positions| positions.size).unwrap_or(usize::MAX);
        let count = size.min((PLAIN_KEYS - first) as usize) as u32;
        let keys = match self {
            Self::Integers(ids) => collected(
                ids.par_iter().with_min_len(SCAN).map(|&id| (id as u32).wrapping_sub(first)),
            )?,
            Self::Numbers(ids) => {
                let key = |&id: &f64| match id as i32 {
                    whole if f64::from(whole) == id => (whole as u32).wrapping_sub(first),
                    _ => u32::MAX,
                };
                collected(ids.par_iter().with_min_len(SCAN).map(key))?
            }
            _ => return Ok(None),
        };
        let fit = |keys: &[u32]| keys.iter().fold(true, |all, &key| all & (key < count));
        Ok(keys.par_chunks(SCAN).all(fit).then_some(keys))
    }
}

/// A table that a program holds, which is read by the same rules as one in a file.
#[derive(Clone, Debug)]
pub struct DataFrame {
    pub(crate) columns: Vec<Series>,
    schema: Schema,
}

fn schema_of(headings: Option<Vec<String>>, columns: &[&Series]) -> Schema {
    let rows = columns.first().map_or(0, |column| column.len());
    let texts = |c: usize| (0..rows.min(SAMPLE)).map(move |row| columns[c].text(row));
    let has_ends = columns.len() > 1
        && columns[..2].iter().all(|column| column.is_text())
        && !HashSet::<_>::from_iter(texts(0)).is_disjoint(&texts(1).collect());
    let names = headings.as_deref().unwrap_or_default();
    let named_ends = words::edge_ends(names);
    // Ids may look like numbers. Whole ones mostly are ids, except beside the ends of edges.
    let kind = |c: usize| {
        let is_id = names.get(c).is_some_and(|name| words::is_id(name))
            || named_ends.is_some_and(|ends| ends.contains(&c))
            || has_ends && c < 2 && columns.len() < 4;
        let is_beside_ends = has_ends && c > 1;
        let written = columns[c].written_kind(is_beside_ends);
        written.filter(|&kind| !is_id && (kind == Kind::Real || is_beside_ends))
    };
    let kinds = Vec::from_iter((0..columns.len()).map(|c| kind(c).unwrap_or(columns[c].kind())));
    let cell = |row, c: usize| {
        let written = || columns[c].written_number(row).filter(|_| kinds[c] != Kind::Text);
        Some(SampleCell::new(columns[c].number(row).or_else(written), columns[c].text(row)))
    };
    Schema { rows: Some(rows), ..Schema::new(headings, kinds.clone(), rows.min(SAMPLE), cell) }
}

impl DataFrame {
    /// A frame of columns of one length. `V1`, `V2` and so on are what R has in place of headings.
    pub fn new(headings: Vec<String>, columns: Vec<Series>) -> Result<Self> {
        let rows = columns.first().map_or(0, Series::len);
        check_length("headings", columns.len(), headings.len())?;
        columns.iter().try_for_each(|column| check_length("rows", rows, column.len()))?;
        let is_unnamed = (1..).zip(&headings).all(|(place, name)| *name == format!("V{place}"));
        let schema = schema_of((!is_unnamed).then_some(headings), &Vec::from_iter(&columns));
        Ok(Self { columns, schema }.with_index(&[]))
    }

    /// With the headings of the columns in which pandas stored its index, if they are not the usual ones.
    pub fn with_index(mut self, headings: &[String]) -> Self {
        let names = self.schema.find_index(headings).unwrap_or(0);
        if let Some(names) = self.columns.get(names) {
            self.schema
                .find_matrix(&Vec::from_iter((0..self.schema.sampled).map(|row| names.text(row))));
        }
        self
    }

    /// What a frame of only these `columns` would show.
    pub(crate) fn schema_of(&self, columns: &[usize]) -> Schema {
        let headings = columns.iter().map(|&c| self.schema.header(c).map(String::from)).collect();
        schema_of(headings, &Vec::from_iter(columns.iter().map(|&c| &self.columns[c])))
    }

    /// Both ends of an edge must spell an id alike, so hex is chosen for all these `columns` at once.
    fn spell_bytes(&mut self, columns: &[usize]) {
        let are_keys = columns.iter().any(
            |&c| matches!(&self.columns[c], Series::Bytes(_, ids) if ids.iter().any(|id| is_binary(id))),
        );
        let spell = |id: &Vec<u8>| {
            if are_keys { hex::encode(id) } else { String::from_utf8_lossy(id).into() }
        };
        for &column in columns {
            if let Series::Bytes(places, ids) = &mut self.columns[column] {
                self.columns[column] =
                    Series::Texts(std::mem::take(places), ids.iter().map(spell).collect());
            }
        }
    }

    /// The rows in which a search tool says that a query has no hit, ascending.
    fn no_hits(&self, plan: &ReadPlan) -> Vec<usize> {
        match plan.ids.get(1).map(|&column| &self.columns[column]) {
            Some(Series::Texts(places, texts))
                if texts.par_iter().with_min_len(SCAN).any(|text| text == "*") =>
            {
                let is_no_hit = |&row: &usize| {
                    plan.is_no_hit(|c| self.columns[c].text(row), |c| self.columns[c].number(row))
                };
                (0..places.len()).filter(is_no_hit).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The keys of a `column`, with [`NO_KEY`] where an id is at fault.
    fn keys(&self, column: usize, plan: &ReadPlan, interner: &SharedInterner) -> Result<Vec<u32>> {
        let series = &self.columns[column];
        if let Some(keys) = series.plain_keys(plan)? {
            return Ok(keys);
        }
        let Series::Texts(places, texts) = series else {
            return plan.all_keys(column, series.len(), |row| series.id(row), interner);
        };
        // Each text is looked up once, and a blank stands for the places beyond them.
        let text = |place| Id::Text(texts.get(place).map_or(b"", String::as_bytes));
        let keys = plan.all_keys(column, texts.len() + 1, text, interner)?;
        let key = |&place: &u32| keys[texts.len().min(place as usize)];
        Ok(collected(places.par_iter().with_min_len(SCAN).map(key))?)
    }

    fn read_ids(
        &self,
        plan: &ReadPlan,
        no_hits: &[usize],
        interner: &SharedInterner,
    ) -> Result<Vec<Vec<u32>>> {
        let keys = plan.ids.iter().map(|&column| self.keys(column, plan, interner));
        let mut all = keys.collect::<Result<Vec<_>>>()?;
        if let Some((queries, others)) = all.split_first_mut() {
            for keys in others {
                no_hits.iter().for_each(|&row| keys[row] = queries[row]);
            }
        }
        let has_fault = |keys: &Vec<u32>| keys.par_chunks(SCAN).any(|keys| keys.contains(&NO_KEY));
        let rows = if all.iter().any(has_fault) { all[0].len() } else { 0 };
        for row in 0..rows {
            for (keys, &column) in all.iter_mut().zip(&plan.ids).filter(|c| c.0[row] == NO_KEY) {
                let key = || match self.columns[column].id(row) {
                    Id::Text(text) if plan.spelling(column, text).is_empty() => {
                        fail!("the id in {} is missing", self.schema.describe(column))
                    }
                    id => plan.key_of(column, id, interner),
                };
                keys[row] = key().map_err(in_row(row))?;
            }
        }
        Ok(all)
    }

    /// The numbers row by row. A single column is used up, and not copied.
    fn take_numbers(&mut self, plan: &ReadPlan, rows: usize) -> Result<Vec<f64>> {
        /// Rows are filled in bands of so many, so that both sides stay in cache.
        const BAND: usize = 256;
        let width = plan.numbers.len();
        for &column in &plan.numbers {
            let series = &mut self.columns[column];
            if let Some(row) = series.first_non_number() {
                return Err(in_row(row)(plan.no_number(series.text(row), column, &self.schema)));
            } else if series.is_text() {
                let number = |row| series.written_number(row).unwrap_or(f64::NAN);
                *series = Series::Numbers(collected((0..rows).into_par_iter().map(number))?);
            }
        }
        if let [column] = plan.numbers[..]
            && let Series::Numbers(values) = &mut self.columns[column]
        {
            return Ok(std::mem::take(values));
        }
        let mut numbers = zeroed(rows * width)?;
        numbers.par_chunks_mut(BAND * width.max(1)).enumerate().for_each(|(band, numbers)| {
            for (place, &column) in plan.numbers.iter().enumerate() {
                for (row, number) in (band * BAND..).zip(numbers[place..].iter_mut().step_by(width))
                {
                    *number = self.columns[column].number(row).unwrap_or(f64::NAN);
                }
            }
        });
        Ok(numbers)
    }

    /// Fails at the first infinity among the `numbers` that is not allowed.
    fn check(&self, numbers: &[f64], plan: &ReadPlan) -> Result<()> {
        let has_infinity = |part: &[f64]| part.iter().fold(false, |any, n| any | n.is_infinite());
        if !numbers.par_chunks(SCAN).any(has_infinity) {
            return Ok(());
        }
        for (row, numbers) in numbers.chunks(plan.numbers.len()).enumerate() {
            let cell = |column| Some(numbers[plan.numbers.iter().position(|&c| c == column)?]);
            for (&number, &column) in numbers.iter().zip(&plan.numbers) {
                if number.is_infinite() {
                    plan.checked(number, column, &self.schema, cell).map_err(in_row(row))?;
                }
            }
        }
        Ok(())
    }
}

impl TableReader for DataFrame {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(mut self: Box<Self>, plan: &ReadPlan) -> Result<ReadRows> {
        let (mut all, rows) = (ReadRows::new(plan), self.schema.rows.unwrap_or(0));
        all.rows = rows;
        let interner = plan.known_ids();
        self.spell_bytes(&plan.ids);
        // Where one end holds numbers, the texts of the other are those numbers, as R's `1e+05` is.
        let mut are_texts = plan.ids.iter().map(|&c| self.columns[c].is_text());
        interner.lock().is_literal = are_texts.clone().any(|is_text| is_text)
            && (!plan.lists_edges || are_texts.by_ref().take(2).all(|is_text| is_text));
        if plan.direction.is_some() {
            for row in 0..rows {
                plan.check_direction(|c| self.columns[c].text(row)).map_err(in_row(row))?;
            }
        }
        let (no_hits, width) = (self.no_hits(plan), plan.numbers.len());
        all.skipped.no_hits = no_hits.len() as u64;
        all.ids = self.read_ids(plan, &no_hits, &interner)?;
        all.interner = interner.finish(&mut all.ids);
        all.numbers = self.take_numbers(plan, rows)?;
        for row in no_hits {
            all.numbers[row * width..][..width].fill(plan.allow.no_edge());
        }
        self.check(&all.numbers, plan)?;
        all.filter(plan)?;
        all.numbers.shrink_to_fit();
        Ok(all)
    }
}
