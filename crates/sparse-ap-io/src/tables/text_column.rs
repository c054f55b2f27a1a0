//! A column of a data frame, from a program that keeps a text for each row.

use rayon::ThreadPool;
use rayon::prelude::*;
use sparse_ap::memory::{prefetch, zeroed};

use crate::error::{Result, fail};
use crate::ids::interner::{FIRST_TEXT, IDS_PER_TASK, Interner};
use crate::ids::lookup::NO_KEY;
use crate::ids::numbering::replace;
use crate::ids::shared::{SharedInterner, Waiting};
use crate::tables::data_frame::Series;

impl Series {
    /// The texts of some parts of these `lengths`, as Arrow keeps them. `text` takes a part and a
    /// row in it. The distinct texts are in no certain order.
    pub fn of_texts<'a>(
        lengths: &[usize],
        text: impl Fn(usize, usize) -> &'a [u8] + Sync,
    ) -> Result<Self> {
        let (mut places, known) = (zeroed(lengths.iter().sum())?, SharedInterner::default());
        let mut room = &mut places[..];
        let parts: Vec<_> = lengths.iter().flat_map(|&len| room.split_off_mut(..len)).collect();
        let fill = |(part, places)| fill(places, |row| text(part, row), &known);
        first_error(parts.into_par_iter().enumerate().map(fill))?;
        Ok(finish(places, &known))
    }

    /// The texts of an interpreter's `objects`, each of which lies at its `address`. `None` if one
    /// has no `text`. Only this thread may ask for that, and the `pool` looks them up meanwhile.
    pub fn of_objects<'a, T>(
        objects: &'a [T],
        address: impl Fn(&T) -> *const u8,
        text: impl Fn(&'a T) -> Option<&'a [u8]>,
        pool: &ThreadPool,
    ) -> Result<Option<Self>> {
        /// The rows that are handed over at a time.
        const BATCH: usize = 32 * IDS_PER_TASK;
        /// The objects that are on their way from memory.
        const AHEAD: usize = 32;
        let gather = |first: usize, texts: &mut Vec<&'a [u8]>| {
            texts.clear();
            for row in first..objects.len().min(first + BATCH) {
                objects
                    .get(row + AHEAD)
                    .inspect(|later| prefetch(address(later).cast::<[u8; 128]>()));
                texts.push(match texts.last() {
                    Some(&above) if address(&objects[row - 1]) == address(&objects[row]) => above,
                    _ => text(&objects[row])?,
                });
            }
            Some(())
        };
        let (mut places, known) = (zeroed(objects.len())?, SharedInterner::default());
        let (mut texts, mut next, mut filled) = (Vec::new(), Vec::new(), Ok(()));
        let mut are_texts = gather(0, &mut texts).is_some();
        for (batch, places) in places.chunks_mut(BATCH).enumerate() {
            if !are_texts {
                break;
            }
            are_texts = pool.in_place_scope(|scope| {
                scope.spawn(|_| filled = fill(places, |row| texts[row], &known));
                gather((batch + 1) * BATCH, &mut next).is_some()
            });
            filled.clone()?;
            std::mem::swap(&mut texts, &mut next);
        }
        Ok(are_texts.then(|| pool.install(|| finish(places, &known))))
    }

    /// The column that has one of these texts in each row, by its code. Any other code is a missing one.
    pub fn picked(mut self, mut codes: Vec<u32>) -> Result<Self> {
        let (Self::Texts(places, _) | Self::Bytes(places, _)) = &mut self else {
            fail!("the levels of a column must be text")
        };
        replace(&mut codes, |code| places.get(code as usize).copied().unwrap_or(u32::MAX));
        *places = codes;
        Ok(self)
    }
}

fn first_error(results: impl ParallelIterator<Item = Result<()>>) -> Result<()> {
    results.find_first(Result::is_err).unwrap_or(Ok(()))
}

/// Finds the place of each row's `text` among those that are `known`, or adds it.
fn fill<'a>(
    places: &mut [u32],
    text: impl Fn(usize) -> &'a [u8] + Sync,
    known: &SharedInterner,
) -> Result<()> {
    first_error(places.par_chunks_mut(IDS_PER_TASK).enumerate().map(|(task, places)| {
        let (mut waiting, mut above) = (Waiting { ids: Vec::with_capacity(places.len()) }, NO_KEY);
        for (row, place) in (task * IDS_PER_TASK..).zip(&mut *places) {
            above = waiting.key(text(row).into(), above);
            *place = above - FIRST_TEXT;
        }
        let keys = known.all_keys(&waiting.ids, |_, error| error)?;
        places.iter_mut().for_each(|place| *place = keys[*place as usize] - FIRST_TEXT);
        Ok(())
    }))
}

fn finish(places: Vec<u32>, known: &SharedInterner) -> Series {
    let known: Interner = std::mem::take(&mut known.lock());
    Series::Texts(places, known.par_texts().map(String::from).collect())
}
