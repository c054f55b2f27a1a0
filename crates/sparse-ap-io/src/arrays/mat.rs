//! MATLAB's level 5 files, as `save -v6` and `-v7` write them.
//!
//! A file is a 128-byte header and then elements: a type, a length, and data padded to 8 bytes.
//! A variable is an element that holds elements, and may be compressed.

use std::io::{Read, Write};

use sparse_ap::Edges;

use crate::arrays::array::{Array, Entries, Value, expand_offsets, indices};
use crate::arrays::number::Number;
use crate::arrays::workspace::Workspace;
use crate::error::{Error, Result, fail};

const INT8: u32 = 1;
const UINT8: u32 = 2;
const UINT16: u32 = 4;
const INT32: u32 = 5;
const UINT32: u32 = 6;
const DOUBLE: u32 = 9;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const UTF8: u32 = 16;
const UTF16: u32 = 17;

const CELL_CLASS: u32 = 1;
const CHAR_CLASS: u32 = 4;
const SPARSE_CLASS: u32 = 5;
const DOUBLE_CLASS: u32 = 6;
const LAST_NUMERIC_CLASS: u32 = 15;
const LOGICAL: u32 = 0x200;
const COMPLEX: u32 = 0x800;

fn corrupt_mat() -> Error {
    Error::new("the .mat file is truncated or corrupt")
}

#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    is_big_endian: bool,
}

impl<'a> Elements<'a> {
    fn word(&mut self) -> Result<u32> {
        let (word, rest) = self.bytes.split_first_chunk().ok_or_else(corrupt_mat)?;
        self.bytes = rest;
        Ok(if self.is_big_endian { u32::from_be_bytes(*word) } else { u32::from_le_bytes(*word) })
    }

    /// The next element's type and data.
    fn next(&mut self) -> Result<(u32, Self)> {
        let tag = self.word()?;
        // Up to four bytes of data share eight bytes with their type and length.
        let (kind, len) = if tag >> 16 == 0 {
            (tag, self.word()? as usize)
        } else {
            (tag & 0xffff, tag as usize >> 16)
        };
        let padded = match kind {
            _ if tag >> 16 != 0 => 4,
            COMPRESSED => len,
            _ => len.next_multiple_of(8),
        };
        let data = Self { bytes: self.bytes.get(..len).ok_or_else(corrupt_mat)?, ..*self };
        self.bytes = self.bytes.get(padded..).unwrap_or_default();
        Ok((kind, data))
    }

    fn numbers(&mut self) -> Result<Vec<f64>> {
        let (kind, data) = self.next()?;
        let (kind, size) = match kind {
            1..=6 => (if kind % 2 == 1 { b'i' } else { b'u' }, 1 << ((kind - 1) / 2)),
            7 => (b'f', 4),
            DOUBLE => (b'f', 8),
            12 => (b'i', 8),
            13 => (b'u', 8),
            _ => return Err(corrupt_mat()),
        };
        let mut values = Vec::new();
        Number { kind, size, is_big_endian: self.is_big_endian }.decode(data.bytes, &mut values)?;
        Ok(values)
    }

    /// The name and the shape of a variable of this `class`, whose content is then next.
    fn start(&mut self, class: u32) -> Option<(String, Vec<f64>)> {
        let (flags, shape) = (self.next().ok()?.1.word().ok()?, self.numbers().ok()?);
        let name = String::from_utf8_lossy(self.next().ok()?.1.bytes).into_owned();
        (flags & 0xff == class).then_some((name, shape))
    }

    /// `None` for anything but a row or a column of cells, each with one line of text.
    fn texts(mut self) -> Option<(String, Vec<String>)> {
        let (name, shape) = self.start(CELL_CLASS)?;
        let ([1.0, count] | [count, 1.0]) = shape[..] else { return None };
        let next = |_| {
            let mut cell = self.next().ok()?.1;
            cell.start(CHAR_CLASS).filter(|(_, shape)| shape.first() <= Some(&1.0))?;
            let (kind, text) = cell.next().ok()?;
            let encoding = match kind {
                UTF8 | UINT8 => encoding_rs::UTF_8,
                UTF16 | UINT16 if self.is_big_endian => encoding_rs::UTF_16BE,
                UTF16 | UINT16 => encoding_rs::UTF_16LE,
                _ => return None,
            };
            Some(encoding.decode_without_bom_handling(text.bytes).0.into_owned())
        };
        Some((name, (0..count as usize).map(next).collect::<Option<_>>()?))
    }

    /// `None` for anything but a real matrix: text, cells, structures and objects.
    fn variable(mut self) -> Result<Option<(String, Value)>> {
        let flags = self.next()?.1.word()?;
        if !(SPARSE_CLASS..=LAST_NUMERIC_CLASS).contains(&(flags & 0xff)) || flags & COMPLEX != 0 {
            return Ok(None);
        }
        let &[rows, columns] = &self.numbers()?[..] else { return Ok(None) };
        let (rows, columns) = (rows as usize, columns as usize);
        let name = String::from_utf8_lossy(self.next()?.1.bytes).into_owned();
        if flags & 0xff != SPARSE_CLASS {
            let values = self.numbers()?;
            if Some(values.len()) != rows.checked_mul(columns) {
                return Err(corrupt_mat());
            }
            // An unnamed variable holds the insides of objects.
            let is_wanted = !name.is_empty() && !values.is_empty();
            return is_wanted
                .then(|| Ok((name, Value::Dense(Array::from_columns(rows, columns, values)?))))
                .transpose();
        }
        let row_indices = self.numbers()?;
        let targets = expand_offsets(&self.numbers()?, columns, row_indices.len())?;
        let sources = indices(&row_indices[..targets.len()], rows)?;
        let mut values =
            if flags & LOGICAL == 0 { self.numbers()? } else { vec![1.0; targets.len()] };
        if values.len() < targets.len() {
            return Err(corrupt_mat());
        }
        values.truncate(targets.len());
        Ok(Some((
            name,
            Value::sparse(rows, columns, Entries::Listed(Edges { sources, targets, values })),
        )))
    }
}

impl Workspace {
    pub fn from_mat(bytes: &[u8]) -> Result<Self> {
        let (header, bytes) = bytes.split_at_checked(128).ok_or_else(corrupt_mat)?;
        let mut elements = Elements { bytes, is_big_endian: header.ends_with(b"MI") };
        let mut workspace = Self { base: 1, ..Self::default() };
        while !elements.bytes.is_empty() {
            let (mut kind, mut data) = elements.next()?;
            let mut inflated = Vec::new();
            if kind == COMPRESSED {
                flate2::bufread::ZlibDecoder::new(data.bytes)
                    .read_to_end(&mut inflated)
                    .map_err(|_| corrupt_mat())?;
                // Octave overstates the length of some character arrays, so the stream's own counts.
                data = Elements { bytes: &inflated, ..data };
                (kind, _) = (data.word()?, data.word()?);
            }
            if kind != MATRIX {
                return Err(corrupt_mat());
            } else if !data.bytes.is_empty() {
                workspace.variables.extend(data.variable()?);
                workspace.texts.extend(data.texts());
            }
        }
        Ok(workspace)
    }
}

/// Writes variables to a `.mat` file.
pub struct MatWriter<'a> {
    output: &'a mut dyn Write,
}

impl<'a> MatWriter<'a> {
    /// Writes the header.
    pub fn new(output: &'a mut dyn Write) -> Result<Self> {
        write!(output, "{:116}", "MATLAB 5.0 MAT-file, written by sparse-ap")?;
        output.write_all(b"\0\0\0\0\0\0\0\0\x00\x01IM")?;
        Ok(Self { output })
    }

    /// A matrix of doubles, given column by column.
    pub fn matrix(
        &mut self,
        name: &str,
        rows: usize,
        values: impl IntoIterator<Item = f64>,
    ) -> Result<()> {
        let data: Vec<_> = values.into_iter().flat_map(f64::to_le_bytes).collect();
        let columns = (data.len() / 8).checked_div(rows).unwrap_or(3);
        self.write(name, &variable(name, DOUBLE_CLASS, [rows, columns], &element(DOUBLE, &data)))
    }

    /// A column of text cells.
    pub fn texts(
        &mut self,
        name: &str,
        texts: impl ExactSizeIterator<Item = impl AsRef<str>>,
    ) -> Result<()> {
        let rows = texts.len();
        let cell = |text: &str| {
            let units: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            variable("", CHAR_CLASS, [1, units.len() / 2], &element(UTF16, &units))
        };
        let cells: Vec<_> = texts.flat_map(|text| cell(text.as_ref())).collect();
        self.write(name, &variable(name, CELL_CLASS, [rows, 1], &cells))
    }

    fn write(&mut self, name: &str, variable: &[u8]) -> Result<()> {
        if variable.len() > i32::MAX as usize {
            fail!(
                "variable {name} exceeds the 2 GiB that a .mat file allows; choose another format"
            );
        }
        Ok(self.output.write_all(variable)?)
    }
}

fn element(kind: u32, data: &[u8]) -> Vec<u8> {
    let padding = &[0; 8][..data.len().wrapping_neg() % 8];
    [&kind.to_le_bytes(), &(data.len() as u32).to_le_bytes(), data, padding].concat()
}

fn variable(name: &str, class: u32, shape: [usize; 2], content: &[u8]) -> Vec<u8> {
    let flags = element(UINT32, &u64::from(class).to_le_bytes());
    let shape = element(INT32, shape.map(|len| (len as u32).to_le_bytes()).as_flattened());
    element(MATRIX, &[&flags, &shape, &element(INT8, name.as_bytes()), content].concat())
}
