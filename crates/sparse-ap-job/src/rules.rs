//! From entries as they were given to the graph that they mean: sign, direction and weights.
//!
//! Every file and every array of every front passes through here.

use rayon::prelude::*;

use sparse_ap::share::{Placement, Ranks};
use sparse_ap::{Edges, InputOrder, Similarities};
use sparse_ap_io::{Entries, Listing, Names, Sense};

use crate::content::SCAN;
use crate::dataset::Dataset;
use crate::error::{Error, Result, agree};
use crate::input::{Input, Quantity};
use crate::note::Note;
use crate::purpose::Purpose;
use crate::setting::Setting;

impl Input {
    /// From what a reader gave. `is_directed` overrules its format and its pattern.
    pub fn from_listing(
        listing: Listing,
        is_directed: Option<bool>,
        purpose: Purpose,
    ) -> Result<Self> {
        apply(&Ranks::default(), listing, is_directed, purpose, Placement::Compact)
    }
}

/// Applies all rules to this process's part of a `listing`, and adds a note for each that changed something.
pub(crate) fn apply(
    ranks: &Ranks,
    listing: Listing,
    is_directed: Option<bool>,
    purpose: Purpose,
    placement: Placement<'_>,
) -> Result<Input> {
    let Listing { mut entries, names, sites, weights, sense, is_weighted, preferences, .. } =
        listing;
    let mut notes: Vec<_> = listing.notes.into_iter().map(Note::Reading).collect();
    if names.is_empty() {
        return Err(Error::input("there are no points: the input holds no data"));
    }

    let (quantity, note) = match sense {
        Sense::Distances if is_weighted => (Quantity::Distances, Some(Note::Negated)),
        _ if !is_weighted && purpose == Purpose::Covering => (Quantity::Hops, Some(Note::Hops)),
        _ => (Quantity::Similarities, None),
    };
    let is_negated = quantity != Quantity::Similarities;
    agree(ranks, make_similarities(&mut entries, &names, is_negated, is_weighted))?;
    notes.extend(note);

    let is_directed = is_directed.filter(|_| sites == 0);
    let is_directed = is_directed.or(listing.is_directed).or(purpose.is_matlab().then_some(true));
    let is_open = is_directed.is_none() && !listing.lists_each_way;
    let missing = if is_open { missing_pairs(&entries) } else { Vec::new() };
    let order = if purpose.needs().input_order { InputOrder::Keep } else { InputOrder::Forget };
    let mut graph = match entries {
        Entries::Listed(edges) if !ranks.is_alone() => {
            ranks.assemble(names.len(), edges, placement)?
        }
        Entries::Listed(edges) => Similarities::from_edges(names.len(), edges, order)?,
        Entries::Rows(offsets, columns, values) => {
            Similarities::from_rows(offsets, columns, values, order)?
        }
        Entries::Full(values) => Similarities::from_dense(names.len(), values)?,
        Entries::Stored(graph) => graph,
    };
    let is_directed = is_directed.unwrap_or_else(|| {
        let may_differ = ranks.any(is_weighted || !missing.is_empty());
        let is_directed =
            listing.lists_each_way || may_differ && graph.has_unequal_pair_on(ranks, &missing);
        notes.push(Note::Direction { is_directed });
        is_directed
    });
    if !is_directed {
        graph = graph.mirrored_on(ranks, placement)?;
    }

    let wants_jaccard = match purpose {
        // A point and a site have no neighbour in common.
        _ if sites > 0 => false,
        Purpose::Clustering { has_preference: false, .. }
            if is_weighted && preferences.is_none() =>
        {
            weights_say_nothing(ranks, &graph)
        }
        Purpose::Covering | Purpose::Representing | Purpose::Grouping => false,
        _ => !is_weighted,
    };
    if wants_jaccard {
        if !graph.share().is_whole() {
            let message = "all weights are equal, and Jaccard similarities need the whole graph in one process";
            return Err(Error::input(message).advise("", Setting::Preference));
        }
        notes.push(Note::Jaccard { had_weights: is_weighted });
        graph = graph.jaccard()?;
    }
    Ok(Input {
        data: Dataset::Graph(graph),
        quantity,
        value_name: listing.value_name,
        has_jaccard: wants_jaccard,
        names,
        sites,
        features: Vec::new(),
        preferences,
        weights,
        labels: None,
        texts: None,
        recall: None,
        notes,
    })
}

/// Turns distances into similarities, and refuses values that are neither.
fn make_similarities(
    entries: &mut Entries,
    names: &Names,
    is_negated: bool,
    is_weighted: bool,
) -> Result<()> {
    let is_full = matches!(entries, Entries::Full(_));
    let (Entries::Listed(Edges { values, .. }) | Entries::Rows(.., values) | Entries::Full(values)) =
        entries
    else {
        return Ok(());
    };
    if is_negated {
        // Without weights, a dropped row is -inf already.
        let negate =
            |value: &mut f64| *value = 0.0 - if is_weighted { *value } else { value.abs() };
        values.par_iter_mut().with_min_len(SCAN).for_each(negate);
    }
    if is_full {
        // Many programs put NaN or inf on the diagonal, which only a diagonal preference reads.
        for value in values.iter_mut().step_by(names.len() + 1).filter(|value| !value.is_finite()) {
            *value = f64::NEG_INFINITY;
        }
    }
    let is_good = |value: &f64| *value < f64::INFINITY;
    if values
        .par_chunks(SCAN)
        .all(|chunk| chunk.iter().fold(true, |all, value| all & is_good(value)))
    {
        return Ok(());
    }
    let place = values.iter().take_while(|value| is_good(value)).count();
    let value = if is_negated { -values[place] } else { values[place] };
    let name = |point: usize| {
        if point < names.len() { names.get(point as u32) } else { point.to_string().into() }
    };
    let (row, column) = match entries {
        Entries::Listed(edges) => (edges.sources[place] as usize, edges.targets[place] as usize),
        Entries::Rows(offsets, columns, _) => (
            offsets.partition_point(|&start| start <= place).saturating_sub(1),
            columns[place] as usize,
        ),
        _ => (place / names.len(), place % names.len()),
    };
    Err(Error::input(format!("the value in row {}, column {} is {value}", name(row), name(column))))
}

/// The pairs that a list names only to say that they have no edge. Such a line shows a direction.
fn missing_pairs(entries: &Entries) -> Vec<(u32, u32)> {
    let Entries::Listed(Edges { sources, targets, values }) = entries else { return Vec::new() };
    if !values.par_chunks(SCAN).any(|chunk| chunk.contains(&f64::NEG_INFINITY)) {
        return Vec::new();
    }
    let triples = (sources, targets, values).into_par_iter().with_min_len(SCAN);
    triples.filter(|&(.., &value)| value == f64::NEG_INFINITY).map(|(&i, &k, _)| (i, k)).collect()
}

/// Whether all weights are equal, while the pattern of the edges does say something.
fn weights_say_nothing(ranks: &Ranks, graph: &Similarities) -> bool {
    let (share, values) = (graph.share(), graph.values());
    let points = share.whole_points(graph.points());
    let Some(&first) = ranks.gather(&values[..values.len().min(1)]).first() else {
        return false;
    };
    let differs = values.par_chunks(SCAN).any(|chunk| chunk.iter().any(|&value| value != first));
    !ranks.any(differs) && ranks.total(values.len()) < points * (points - 1)
}
