//! Texts that stay where they lie in their pages.
//!
//! The parquet crate counts a reference for each text, which takes longer than looking an id up. So
//! the two usual encodings, plain and by a dictionary, are decoded here. The crate also panics
//! where a page has fewer texts than it claims.

use bytes::Bytes;
use parquet::basic::{ConvertedType, Encoding, Type as Physical};
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::ColumnChunkMetaData;
use sparse_ap::memory::reserve;

use crate::error::{Error, Result};

pub(super) const CORRUPT: &str = "the Parquet data are corrupt";

/// Where a text starts and ends in its page.
type Span = [usize; 2];
/// No stored text has this span, since each follows its length.
const NULL: Span = [0; 2];

/// Some rows of a column of text.
#[derive(Default)]
pub(super) struct Texts {
    pages: Vec<Bytes>,
    cells: Vec<(usize, Span)>,
}

impl Texts {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> Option<&[u8]> {
        self.cells.get(place).map(|&(page, [start, end])| &self.pages[page][start..end])
    }

    pub fn contains(&self, text: &[u8]) -> bool {
        let is_it = |&(page, [start, end]): &(usize, Span)| {
            end - start == text.len() && self.pages[page][start..end] == *text
        };
        self.cells.iter().any(is_it)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..).map_while(|place| self.get(place))
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let mut page = Vec::new();
        let add = |text: T| {
            page.extend_from_slice(text.as_ref());
            (0, [page.len() - text.as_ref().len(), page.len()])
        };
        Self { cells: texts.into_iter().map(add).collect(), pages: vec![page.into()] }
    }
}

/// The pages of a column with one text in each row. A null is an empty text.
pub(super) struct TextPages {
    reader: Box<dyn PageReader>,
    /// The definition level of a value that is no null.
    present: u32,
    dictionary: (Bytes, Vec<Span>),
    /// The rows of the page at hand, and how many of them were taken.
    page: (Bytes, Vec<Span>),
    taken: usize,
}

impl TextPages {
    pub fn can_read(chunk: &ColumnChunkMetaData) -> bool {
        use Encoding::*;
        let about = chunk.column_descr();
        // Spark lists the old encoding of levels for those that it does not store.
        #[allow(deprecated, reason = "files still name it")]
        let is_known =
            |own| matches!(own, PLAIN | PLAIN_DICTIONARY | RLE_DICTIONARY | RLE | BIT_PACKED);
        about.physical_type() == Physical::BYTE_ARRAY
            && about.max_rep_level() == 0
            && about.converted_type() != ConvertedType::DECIMAL
            && chunk.encodings().all(is_known)
            && (about.max_def_level() == 0 || chunk.encodings().any(|own| own == RLE))
    }

    /// From the row `start` on.
    pub fn new(reader: Box<dyn PageReader>, present: i16, mut start: usize) -> Result<Self> {
        let (dictionary, page) = Default::default();
        let mut own = Self { reader, present: present as u32, dictionary, page, taken: 0 };
        while start > 0
            && let Some(next) = own.reader.peek_next_page()?
        {
            if let Some(rows) = next.num_levels.filter(|&rows| rows <= start && !next.is_dict) {
                own.reader.skip_next_page()?;
                start -= rows;
            } else if own.turn_page()? {
                own.taken = start.min(own.page.1.len());
                start -= own.taken;
            }
        }
        Ok(own)
    }

    /// So many `rows`, or all that are left.
    pub fn next(&mut self, rows: usize) -> Result<Texts> {
        let mut texts = Texts { pages: Vec::new(), cells: Vec::with_capacity(rows) };
        while texts.len() < rows && (self.taken < self.page.1.len() || self.turn_page()?) {
            let spans = self.page.1[self.taken..].iter().take(rows - texts.len());
            self.taken += spans.len();
            texts.cells.extend(spans.map(|&span| (texts.pages.len(), span)));
            texts.pages.push(self.page.0.clone());
        }
        Ok(texts)
    }

    /// As [`next`](Self::next), without the nulls.
    pub fn next_present(&mut self, rows: usize) -> Result<Texts> {
        let mut texts = self.next(rows)?;
        texts.cells.retain(|&(_, span)| span != NULL);
        Ok(texts)
    }

    /// Decodes the next page, and says whether there was one.
    fn turn_page(&mut self) -> Result<bool> {
        let Some(page) = self.reader.get_next_page()? else { return Ok(false) };
        self.page.1.clear();
        self.taken = 0;
        reserve(&mut self.page.1, page.num_values() as usize)?;
        self.decode(&page).map(|()| true).ok_or_else(|| Error::new(CORRUPT))
    }

    fn decode(&mut self, page: &Page) -> Option<()> {
        let (bytes, rows) = (page.buffer(), page.num_values() as usize);
        let levels = match *page {
            Page::DictionaryPage { .. } => {
                self.dictionary = (bytes.clone(), Vec::new());
                return plain(bytes, 0, rows, &mut self.dictionary.1);
            }
            Page::DataPage { .. } if self.present == 0 => 0..0,
            Page::DataPage { def_level_encoding: Encoding::RLE, .. } => 4..4 + length(bytes, 0)?,
            Page::DataPage { .. } => return None,
            Page::DataPageV2 { rep_levels_byte_len: start, def_levels_byte_len: len, .. } => {
                start as usize..start as usize + len as usize
            }
        };
        // Each run of nulls, as the number of values before it and its length.
        let (mut count, mut gaps, spans) = (rows, Vec::new(), &mut self.page.1);
        if self.present > 0 {
            count = 0;
            runs(bytes.get(levels.clone())?, self.present.ilog2() + 1, rows, |level, len| {
                if level == self.present {
                    count += len
                } else {
                    gaps.push((count, len))
                }
                Some(())
            })?;
        }
        match page.encoding() {
            _ if count == 0 => {}
            Encoding::PLAIN => {
                self.page.0 = bytes.clone();
                plain(bytes, levels.end, count, spans)?
            }
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
                self.page.0 = self.dictionary.0.clone();
                let (&width, codes) = bytes.get(levels.end..)?.split_first()?;
                runs(codes, width.into(), count, |code, len| {
                    let span = self.dictionary.1.get(code as usize);
                    span.map(|&span| spans.extend(std::iter::repeat_n(span, len)))
                })?
            }
            _ => return None,
        }
        spans.resize(rows, NULL);
        let mut end = rows;
        for (before, len) in gaps.into_iter().rev() {
            let start = end - (count - before);
            spans.copy_within(before..count, start);
            (count, end) = (before, start - len);
            spans[end..start].fill(NULL);
        }
        Some(())
    }
}

fn length(bytes: &[u8], start: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(start..)?.first_chunk()?) as usize)
}

/// Adds `count` texts from `start` on, each of which follows its length.
fn plain(bytes: &[u8], start: usize, count: usize, spans: &mut Vec<Span>) -> Option<()> {
    let mut end = start;
    for _ in 0..count {
        let start = end + 4;
        end = start + length(bytes, end)?;
        spans.push([start, end]);
    }
    (end <= bytes.len()).then_some(())
}

/// Decodes `count` numbers of `width` bits from Parquet's mix of runs and packed groups of eight.
/// `take` gets a number, and how often it stands there.
fn runs(
    bytes: &[u8],
    width: u32,
    mut count: usize,
    mut take: impl FnMut(u32, usize) -> Option<()>,
) -> Option<()> {
    let (mask, width) = (u32::MAX.unbounded_shr(32u32.checked_sub(width)?), width as usize);
    let number = |bit: usize| {
        let rest = bytes.get(bit / 8..).filter(|_| bit + width <= 8 * bytes.len())?;
        let short = || rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let word = rest.first_chunk().copied().map_or_else(short, u64::from_le_bytes);
        Some((word >> (bit % 8)) as u32 & mask)
    };
    let mut start = 0;
    while count > 0 {
        let digits = bytes.get(start..)?.iter().take(5).position(|&byte| byte < 0x80)? + 1;
        let push = |sum: usize, &byte: &u8| sum << 7 | usize::from(byte & 0x7f);
        let header = bytes[start..start + digits].iter().rfold(0, push);
        start += digits;
        let len = count.min(if header % 2 == 0 { header / 2 } else { header / 2 * 8 });
        if header % 2 == 0 {
            take(number(8 * start)?, len)?;
            start += width.div_ceil(8);
        } else {
            (0..len).try_for_each(|place| take(number(8 * start + place * width)?, 1))?;
            start += header / 2 * width;
        }
        count -= len;
    }
    Some(())
}
