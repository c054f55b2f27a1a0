//! MatrixMarket files.

use crate::arrays::array::{Array, Entries, Value};
use crate::bytes::chunks::Chunks;
use crate::error::{Error, Result, fail};
use crate::formats::evidence::{Clue, Evidence};
use crate::formats::graph_options::GraphOptions;
use crate::formats::layout::declared_direction;
use crate::formats::listing::{Listing, check_square};
use crate::ids::positions::Positions;
use crate::note::Note;
use crate::setting::Sense;
use crate::tables::plan::{Allow, ReadPlan};
use crate::tables::reader::{ReadRows, TableReader};
use crate::tables::schema::SAMPLE;
use crate::tables::text::fields::{Delimiter, Record, Records, Syntax};
use crate::tables::text::table::TextTable;

/// The comment by which we declare what we wrote.
pub(crate) const HOLDS_SIMILARITIES: &str = "% values: similarities";

struct MarketHeader {
    is_pattern: bool,
    /// What an entry is multiplied by on the other side of the diagonal, if it stands for both.
    mirror: Option<f64>,
    rows: usize,
    columns: usize,
    /// The number of entries, if it is sparse.
    entries: Option<usize>,
    /// The number of lines before the entries.
    lines: u64,
    comments: Vec<String>,
}

fn read_header(chunks: &mut Chunks) -> Result<MarketHeader> {
    let (mut banner, mut lines, mut comments) = (None, 0, Vec::new());
    while !chunks.is_empty() {
        let chunk = chunks.next()?;
        let (mut records, mut record) =
            (Records::new(&chunk, Syntax::new(Delimiter::Blanks)), Record::default());
        while records.read(&mut record) {
            let word = |word: &[u8]| String::from_utf8_lossy(word).to_lowercase();
            let words: Vec<_> = record.fields.iter().map(|field| word(field)).collect();
            let banner = banner.get_or_insert_with(|| words.clone());
            if !record.is_comment {
                chunks.put_back(&chunk[records.position..]);
                let header = parse_header(banner, &words, lines + records.line)?;
                return Ok(MarketHeader { comments, ..header });
            }
            comments.extend((comments.len() < SAMPLE).then(|| words.join(" ")));
        }
        lines += records.line;
    }
    fail!("the MatrixMarket file ends before the line that gives its size")
}

fn parse_header(banner: &[String], sizes: &[String], lines: u64) -> Result<MarketHeader> {
    // Writers differ in the marks before these words, and some leave the symmetry out.
    let words = banner.iter().map(String::as_str).skip_while(|&word| word != "matrix");
    let [
        _,
        storage @ ("coordinate" | "array"),
        field @ ("real" | "double" | "float" | "integer" | "unsigned-integer" | "pattern"),
        symmetry @ ("general" | "symmetric" | "hermitian" | "skew-symmetric"),
        ..,
    ] = words.chain(["general"]).collect::<Vec<_>>()[..]
    else {
        let message = "only real, integer and pattern matrices that are general, symmetric or skew-symmetric can be read";
        return Err(Error::new(message).on_line(1));
    };
    let sizes: Option<Vec<_>> = sizes.iter().map(|size| size.parse().ok()).collect();
    let (rows, columns, entries) = match (storage, sizes.as_deref()) {
        ("array", Some(&[rows, columns])) => (rows, columns, None),
        ("coordinate", Some(&[rows, columns, entries])) => (rows, columns, Some(entries)),
        _ => return Err(Error::new("this line should give the size of the matrix").on_line(lines)),
    };
    let mirror =
        (symmetry != "general").then_some(if symmetry == "skew-symmetric" { -1.0 } else { 1.0 });
    let is_pattern = field == "pattern";
    Ok(MarketHeader { is_pattern, mirror, rows, columns, entries, lines, comments: Vec::new() })
}

pub(crate) fn read(mut chunks: Chunks, options: &GraphOptions) -> Result<Listing> {
    let header @ MarketHeader { rows, columns, .. } = read_header(&mut chunks)?;
    match options.is_bipartite {
        true => header.check_shape()?,
        false => check_square(rows, columns).map_err(|error| error.on_line(header.lines))?,
    }
    let Some(count) = header.entries else {
        return Listing::of_full(header.read_array(chunks)?, 1, options);
    };
    let allow = Allow::missing(options.sense.unwrap_or(Sense::Similarities));
    let entries = header.read_entries(chunks, count, allow)?;
    let may_mirror = header.mirror.is_none() && !options.needs.values_as_given;
    let is_declared = header.comments.iter().any(|comment| comment == HOLDS_SIMILARITIES);
    Ok(Listing {
        is_weighted: !header.is_pattern,
        is_directed: declared_direction(&header.comments)
            .filter(|&is_directed| is_directed || may_mirror),
        evidence: Evidence::new(Sense::Similarities, is_declared.then_some(Clue::Declared)),
        notes: vec![Note::MatrixMarket],
        ..Listing::of_matrix(entries, (rows, columns), 1, options)?
    })
}

/// A matrix of any shape, unless it is symmetric.
pub(crate) fn read_matrix(mut chunks: Chunks) -> Result<Value> {
    let header @ MarketHeader { rows, columns, .. } = read_header(&mut chunks)?;
    header.check_shape()?;
    let Some(count) = header.entries else { return header.read_array(chunks).map(Value::Dense) };
    Ok(Value::sparse(rows, columns, header.read_entries(chunks, count, Allow::Finite)?))
}

impl MarketHeader {
    /// Any shape will do, unless the matrix is symmetric.
    fn check_shape(&self) -> Result<()> {
        let longer = self.rows.max(self.columns);
        let other = if self.mirror.is_some() { self.rows.min(self.columns) } else { longer };
        check_square(longer, other).map_err(|error| error.on_line(self.lines))
    }

    fn read_array(&self, chunks: Chunks) -> Result<Array> {
        let Self { rows, columns, mirror, .. } = *self;
        let stored = mirror.map_or(rows * columns, |sign| {
            rows * (if sign > 0.0 { rows + 1 } else { rows.saturating_sub(1) }) / 2
        });
        let values =
            self.read_lines(chunks, &ReadPlan::of_any(Vec::new(), vec![0]), stored)?.numbers;
        match mirror {
            Some(sign) => mirrored(rows, values, sign),
            None => Array::from_columns(rows, columns, values),
        }
    }

    fn read_entries(&self, chunks: Chunks, count: usize, allow: Allow) -> Result<Entries> {
        let numbers = if self.is_pattern { Vec::new() } else { vec![2] };
        let positions = Some(Positions { base: 1, size: Some(self.rows.max(self.columns)) });
        let plan = ReadPlan { ids: vec![0, 1], numbers, allow, positions, ..ReadPlan::default() };
        let mut edges = self.read_lines(chunks, &plan, count)?.into_edges();
        if let Some(sign) = self.mirror {
            edges.reserve(count)?;
            for j in 0..count {
                if edges.sources[j] != edges.targets[j] {
                    edges.push(edges.targets[j], edges.sources[j], sign * edges.values[j]);
                }
            }
        }
        Ok(Entries::Listed(edges))
    }

    fn read_lines(&self, chunks: Chunks, plan: &ReadPlan, expected: usize) -> Result<ReadRows> {
        let width = plan.ids.len() + plan.numbers.len();
        let read = Box::new(TextTable::of_numbers(chunks, width, self.lines)).read(plan)?;
        if read.rows != expected {
            fail!(
                "the header promises {expected} entries, but there are {}; the file is truncated or corrupt",
                read.rows
            );
        }
        Ok(read)
    }
}

/// `stored` runs down the columns of the lower triangle.
fn mirrored(rows: usize, stored: Vec<f64>, sign: f64) -> Result<Array> {
    let mut values = sparse_ap::memory::zeroed(rows * rows)?;
    let places = (0..rows).flat_map(|k| (k + usize::from(sign < 0.0)..rows).map(move |i| (i, k)));
    for ((i, k), value) in places.zip(stored) {
        (values[k * rows + i], values[i * rows + k]) = (sign * value, value);
    }
    Ok(Array { rows, columns: rows, values })
}
