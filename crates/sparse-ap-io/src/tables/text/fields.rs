//! Splits text into records and fields.

use std::borrow::Cow;

use crate::tables::text::arff::{self, OPEN_QUOTE};

/// What separates fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Delimiter {
    /// Any run of spaces and tabs.
    Blanks,
    Byte(u8),
}

/// Which characters have a meaning.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Syntax {
    pub delimiter: Delimiter,
    pub has_comments: bool,
    pub has_quotes: bool,
    /// No quote is stray, as in the tables that we write.
    pub trusts_quotes: bool,
    /// ARFF's own rules replace the others.
    pub is_arff: bool,
}

impl Syntax {
    pub fn new(delimiter: Delimiter) -> Self {
        Self {
            delimiter,
            has_comments: true,
            has_quotes: true,
            trusts_quotes: false,
            is_arff: false,
        }
    }
}

/// The fields of one record, without their quotes and the blanks around them.
#[derive(Debug, Default)]
pub(crate) struct Record<'a> {
    pub fields: Vec<Cow<'a, [u8]>>,
    /// Counted from 0 at the start of the text.
    pub line: u64,
    /// The `#` or `%` is still part of a comment's first field.
    pub is_comment: bool,
    /// Why the fields cannot be told apart.
    pub fault: Option<&'static str>,
}

/// The records of a text that holds only whole ones. Empty rows are skipped.
pub(crate) struct Records<'a> {
    text: &'a [u8],
    syntax: Syntax,
    /// For each byte, whether it ends an unquoted field.
    stops: [bool; 256],
    pub position: usize,
    pub line: u64,
    /// How many rows were skipped.
    pub empty_rows: u64,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], syntax: Syntax) -> Self {
        let mut stops = [false; 256];
        let separators =
            if let Delimiter::Byte(byte) = syntax.delimiter { [byte; 2] } else { *b" \t" };
        separators.iter().chain(b"\r\n").for_each(|&byte| stops[byte as usize] = true);
        Self { text, syntax, stops, position: 0, line: 0, empty_rows: 0 }
    }

    /// Reads the next record into `record`, and says whether there was one.
    #[inline]
    pub fn read(&mut self, record: &mut Record<'a>) -> bool {
        while self.position < self.text.len() {
            record.fields.clear();
            (record.line, record.fault) = (self.line, None);
            if self.syntax.is_arff {
                return self.read_arff(record);
            }
            self.skip_blanks();
            record.is_comment = matches!(self.peek(), b'#' | b'%')
                && self.syntax.has_comments
                && !starts_with_error(&self.text[self.position..]);
            loop {
                let is_quoted = self.peek() == b'"' && !record.is_comment && self.syntax.has_quotes;
                let field =
                    if is_quoted { self.quoted(&mut record.fault) } else { self.plain().into() };
                record.fields.push(field);
                if matches!(self.peek(), b'\r' | b'\n') {
                    break;
                }
                self.position += 1;
                self.skip_blanks();
            }
            self.position += 1 + usize::from(self.text[self.position..].starts_with(b"\r\n"));
            self.position = self.position.min(self.text.len());
            self.line += 1;
            while record.fields.pop_if(|field| field.is_empty()).is_some() {}
            if !record.fields.is_empty() || record.fault.is_some() {
                return true;
            }
            self.empty_rows += 1;
        }
        false
    }

    fn read_arff(&mut self, record: &mut Record<'a>) -> bool {
        self.text[self.position..].split_inclusive(|&byte| byte == b'\n').any(|line| {
            (record.line, record.fault) = (self.line, arff::split(line, &mut record.fields).err());
            (self.position, self.line) = (self.position + line.len(), self.line + 1);
            !record.fields.is_empty() || record.fault.is_some()
        })
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.text.get(self.position).copied().unwrap_or(b'\n')
    }

    #[inline]
    fn skip_blanks(&mut self) {
        while self.peek() == b' '
            || self.peek() == b'\t' && self.syntax.delimiter != Delimiter::Byte(b'\t')
        {
            self.position += 1;
        }
    }

    #[inline]
    fn plain(&mut self) -> &'a [u8] {
        let rest = &self.text[self.position..];
        let len = rest.iter().position(|&byte| self.stops[byte as usize]).unwrap_or(rest.len());
        self.position += len;
        match rest[..len] {
            [b'!'..=b'~', .., b'!'..=b'~'] | [_] | [] => &rest[..len],
            _ if !self.syntax.has_quotes => &rest[..len],
            // Spreadsheets and web pages leave no-break spaces, and joined files leave byte-order marks.
            _ => str::from_utf8(&rest[..len]).map_or(&rest[..len], |field| {
                field.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').as_bytes()
            }),
        }
    }

    #[cold]
    fn quoted(&mut self, fault: &mut Option<&'static str>) -> Cow<'a, [u8]> {
        let start = self.position;
        let (mut field, mut from) = (Cow::Borrowed(&[][..]), start + 1);
        let is_quoting_usual =
            !matches!(self.syntax.delimiter, Delimiter::Blanks | Delimiter::Byte(b'\t'));
        while let Some(len) = memchr::memchr(b'"', &self.text[from..]) {
            let is_doubled = self.text.get(from + len + 1) == Some(&b'"');
            let part = &self.text[from..from + len + usize::from(is_doubled)];
            if field.is_empty() {
                field = part.into();
            } else {
                field.to_mut().extend_from_slice(part);
            }
            from += len + 1 + usize::from(is_doubled);
            if !is_doubled {
                self.position = from;
                let swallows_rows = !is_quoting_usual
                    && !self.syntax.trusts_quotes
                    && memchr::memchr2(b'\n', b'\r', &field).is_some()
                    && (self.syntax.delimiter == Delimiter::Blanks || field.contains(&b'\t'));
                if self.plain().trim_ascii().is_empty() && !swallows_rows {
                    self.line += memchr::memchr_iter(b'\n', &field).count() as u64;
                    return field;
                }
                // Text follows the closing quote or rows precede it, so the quotes are part of names.
                self.position = start;
                return self.plain().into();
            }
        }
        *fault = is_quoting_usual.then_some(OPEN_QUOTE);
        self.plain().into()
    }
}

/// A spreadsheet's error values start like a comment.
fn starts_with_error(text: &[u8]) -> bool {
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
        .iter()
        .any(|error| text.starts_with(error.as_bytes()))
}
