//! Clusters as plain lists of ids, as MMseqs2 and mcl write them.

use std::str::FromStr;

use foldhash::HashSet;
use rayon::prelude::*;
use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, NO_EXEMPLAR, check_length};

use crate::bytes::output::Output;
use crate::error::{Error, Result, fail};
use crate::ids::names::{Names, unescaped};
use crate::tables::cells::Cells;
use crate::tables::merged::{OwnRows, write_with};
use crate::tables::sheet::Escape;
use crate::tables::text::fields::{Delimiter, Record, Records, Syntax};

/// How the members of clusters are listed, between tabs and without a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Members {
    /// A line for each point, with its exemplar first.
    Pairs,
    /// A line for each cluster, with its exemplar first.
    Lines,
}

impl FromStr for Members {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "pairs" => Ok(Self::Pairs),
            "lines" => Ok(Self::Lines),
            _ => fail!("{text:?} is not a format; use pairs or lines"),
        }
    }
}

/// Writes the largest cluster first, and in each the exemplar before the others. Unassigned points
/// come last, after an empty field in place of their exemplar.
pub fn write_members(
    clustering: &Clustering,
    names: &Names,
    format: Members,
    escape: Escape,
    output: &mut Output,
) -> Result<()> {
    check_length("names", clustering.assignment().len(), names.len())?;
    write_members_on(&Ranks::default(), clustering, names, format, escape, Some(output))
}

/// As [`write_members`] where processes share the graph. The first has the `output`.
#[doc(hidden)]
pub fn write_members_on(
    ranks: &Ranks,
    clustering: &Clustering,
    names: &Names,
    format: Members,
    escape: Escape,
    output: Option<&mut Output>,
) -> Result<()> {
    let (share, exemplars) = (clustering.share(), clustering.assignment());
    let mut sizes = vec![0; names.len()];
    clustering.profiles_on(ranks).iter().for_each(|row| sizes[row.exemplar as usize] = row.size);
    let key = |i: usize| match exemplars[i] as usize {
        _ if exemplars[i] == NO_EXEMPLAR => ([u32::MAX, u32::MAX, 1, share.number(i)], i),
        k => ([!sizes[k], share.number(k), u32::from(i != k), share.number(i)], i),
    };
    // An open site starts its line, but is no point of a pair.
    let has_row = |&i: &usize| {
        i < clustering.points() || format == Members::Lines && exemplars[i] != NO_EXEMPLAR
    };
    let mut rows: Vec<_> = share.own(names.len()).filter(has_row).map(key).collect();
    rows.par_sort_unstable();
    let (keys, points): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let is_unassigned = |i: usize| i < clustering.points() && exemplars[i] == NO_EXEMPLAR;
    let first_unassigned = share.first(ranks, names.len(), is_unassigned);
    let cells = Cells::Names(names, (0..names.len() as u32).collect());
    let leaders = Cells::Names(names, exemplars.into());
    // Each row starts with what parts it from the one before.
    let push = |row: usize, text: &mut Vec<u8>| {
        let (point, leads) = (points[row], exemplars[points[row]] as usize == points[row]);
        if format == Members::Pairs || leads || first_unassigned == Some(share.number(point)) {
            text.push(b'\n');
            leaders.get(point).push(b'\t', escape, text);
        }
        if format == Members::Pairs || !leads {
            text.push(b'\t');
            cells.get(point).push(b'\t', escape, text);
        }
    };
    write_with(ranks, output, |_, writer| {
        OwnRows { ranks, count: keys.len(), keys: &keys }.write(&push, 1, writer)?;
        Ok(writer.write_all(b"\n")?)
    })
}

/// Each point with its exemplar, if `text` lists members. `is_point` knows the input's ids.
/// Where the input `has_sites`, the first id of a line is never a member.
///
/// No valid `idx` looks like either form, unless every point stands alone: it repeats an exemplar.
pub(crate) fn find_members(
    text: &[u8],
    is_point: impl Fn(&str) -> bool,
    has_sites: bool,
) -> Option<Vec<(String, String)>> {
    let syntax = Syntax { has_comments: false, ..Syntax::new(Delimiter::Byte(b'\t')) };
    let (mut records, mut record) = (Records::new(text, syntax), Record::default());
    let id = |field: &[u8]| {
        let id = str::from_utf8(field).ok()?;
        Some(unescaped(id).unwrap_or(id).to_string())
    };
    let mut rows: Vec<Vec<String>> = Vec::new();
    while records.read(&mut record) {
        let row: Vec<_> = record.fields.iter().map(|field| id(field)).collect::<Option<_>>()?;
        if !row[0].starts_with(['#', '%']) || is_point(&row[0]) {
            rows.push(row);
        }
    }
    let are_pairs =
        rows.iter().all(|row| row.len() == 2) && rows.iter().any(|row| row[0] == row[1]);
    let pairs = rows.iter().flat_map(|row| {
        let first_member = usize::from(are_pairs || has_sites || row[0].is_empty());
        row[first_member..].iter().map(move |point| (point, &row[0]))
    });
    let mut seen = HashSet::default();
    let is_each_once = pairs.clone().all(|(point, _)| seen.insert(point));
    // A header names no point, and nor do scores or labels.
    let first = rows.first()?;
    let starts_with_ids = first.iter().any(|id| is_point(id)) || are_pairs && first[0] == first[1];
    let are_ids = are_pairs || 2 * seen.iter().filter(|id| is_point(id)).count() > seen.len();
    let is_header = ["point", "exemplar"].iter().all(|&heading| first.contains(&heading.into()));
    // One column of positions from 0 may stand for points that are named from 1.
    let is_idx = rows.iter().all(|row| row.len() == 1) && seen.iter().any(|id| !is_point(id));
    (is_each_once && starts_with_ids && are_ids && !is_header && !is_idx)
        .then(|| pairs.map(|(point, exemplar)| (point.clone(), exemplar.clone())).collect())
}
