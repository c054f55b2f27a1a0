//! Ids that are unique only within a source, such as a family, a chromosome or a data set.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use sparse_ap::share::Ranks;

use crate::error::Result;
use crate::ids::interner::Interner;
use crate::ids::names::Names;
use crate::note::Note;
use crate::tables::reader::ReadRows;
use crate::tables::schema::{Kind, Schema};
use crate::tables::words::{self, Noun};

/// The columns that may say where each of the `ends` comes from.
pub(crate) fn find_sources(schema: &Schema, ends: [usize; 2]) -> Option<[usize; 2]> {
    let headings = schema.headers.as_deref().unwrap_or_default();
    let (pairs, swap) = (words::pairs(headings), |[one, other]: [usize; 2]| [other, one]);
    let own = if ends[0] < ends[1] { ends } else { swap(ends) };
    let named = pairs.iter().find(|pair| pair.1 == Noun::Source).map(|pair| pair.0);
    let shared = headings.iter().take(own[0]).position(|heading| words::is_family(heading));
    // A text before an id either follows from it, and then changes nothing, or is a part of it.
    let is_part = |sources: &[usize; 2]| {
        let are_ids = [own, *sources].iter().all(|&both| pairs.iter().any(|pair| pair.0 == both))
            || pairs.contains(&(own, Noun::Id))
            || own.iter().all(|&end| schema.is_numeric(end));
        are_ids
            && sources[0] < own[0]
            && sources.iter().all(|&column| schema.kinds[column] == Kind::Text)
    };
    let before = own.map(|end| end.saturating_sub(1));
    let unnamed = pairs.iter().map(|pair| pair.0).chain([before]).find(is_part);
    let sources = named.or(shared.map(|column| [column; 2])).or(unnamed)?;
    let is_usable = |&column: &usize| !own.contains(&column) && schema.kinds[column] != Kind::Real;
    let is_in_order = (sources[0] <= sources[1]) == (own == ends);
    sources.iter().all(is_usable).then(|| if is_in_order { sources } else { swap(sources) })
}

/// Takes any sources off the ids that were `read`. If an id occurs in two sources, in the rows of
/// any process, then all become `source:id`.
pub(crate) fn tell_sources_apart(ranks: &Ranks, read: &mut ReadRows) -> Result<Option<Note>> {
    let columns = read.ids.iter().zip(&read.ids[2..]);
    let pairs: HashSet<_> = columns.flat_map(|(ids, sources)| ids.iter().zip(sources)).collect();
    let hash = |key: &u32| FixedState::default().hash_one(read.interner.spelling(*key));
    let own: Vec<_> = pairs.into_iter().map(|(id, source)| [id, source].map(hash)).collect();
    let mut all = ranks.gather(&own);
    all.sort_unstable();
    let are_shared = all.windows(2).any(|two| two[0][0] == two[1][0] && two[0][1] != two[1][1]);
    take_sources(read, are_shared)?;
    Ok(are_shared.then_some(Note::Sources))
}

/// Takes any sources off the ids of new and old points, and names them as the `earlier` points were named.
pub(crate) fn name_like(earlier: &Names, read: &mut ReadRows) -> Result<()> {
    let (find, mut old) =
        (earlier.finder(), read.ids[1].iter().zip(read.ids.get(3).into_iter().flatten()));
    let are_shared =
        old.any(|(&id, &source)| find(&full_name(&read.interner, source, id)).is_some());
    take_sources(read, are_shared)
}

fn full_name(ids: &Interner, source: u32, id: u32) -> String {
    format!("{}:{}", ids.spelling(source), ids.spelling(id))
}

fn take_sources(read: &mut ReadRows, are_shared: bool) -> Result<()> {
    let (sources, old) = (read.ids.split_off(2), &read.interner);
    if sources.is_empty() {
        return Ok(());
    }
    // The sources must not stay among the names, so the ids get new keys either way.
    let (mut new, mut keys) = (Interner::default(), HashMap::default());
    new.is_literal = old.is_literal;
    for (row, end) in (0..read.rows).flat_map(|row| [(row, 0), (row, 1)]) {
        let (id, source) = (read.ids[end][row], sources[end][row]);
        let name = || if are_shared { full_name(old, source, id) } else { old.spelling(id) };
        read.ids[end][row] =
            keys.entry((id, source)).or_insert_with(|| new.key(name().as_bytes())).clone()?;
    }
    read.interner = new;
    Ok(())
}
