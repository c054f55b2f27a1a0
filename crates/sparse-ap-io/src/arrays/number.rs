//! Stored numbers of every width.

use crate::error::{Result, fail};

/// How numbers are stored: `kind` is `i`, `u` or `f`.
#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub kind: u8,
    pub size: usize,
    pub is_big_endian: bool,
}

impl Number {
    pub fn decode(self, bytes: &[u8], values: &mut Vec<f64>) -> Result<()> {
        sparse_ap::memory::reserve(values, bytes.len() / self.size.max(1))?;
        macro_rules! all_as {
            ($type:ty, $widen:expr) => {{
                let words = bytes.as_chunks().0.iter().copied();
                match self.is_big_endian {
                    true => values.extend(words.map(<$type>::from_be_bytes).map($widen)),
                    false => values.extend(words.map(<$type>::from_le_bytes).map($widen)),
                }
            }};
        }
        match (self.kind, self.size) {
            (b'f', 8) => all_as!(f64, f64::from),
            (b'f', 4) => all_as!(f32, f64::from),
            (b'f', 2) => all_as!(half::f16, f64::from),
            (b'i', 8) => all_as!(i64, |value| value as f64),
            (b'i', 4) => all_as!(i32, f64::from),
            (b'i', 2) => all_as!(i16, f64::from),
            (b'i', 1) => all_as!(i8, f64::from),
            (b'u', 8) => all_as!(u64, |value| value as f64),
            (b'u', 4) => all_as!(u32, f64::from),
            (b'u', 2) => all_as!(u16, f64::from),
            (b'u', 1) => all_as!(u8, f64::from),
            _ => fail!("numbers of {} bytes cannot be read; save them as float64", self.size),
        }
        Ok(())
    }
}
