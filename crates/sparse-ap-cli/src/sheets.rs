//! The tables of a clustering.

use rayon::prelude::*;
use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, Grouping, NO_EXEMPLAR, Profile, Scores};
use sparse_ap_driver::Weights;
use sparse_ap_io::{
    Cells, Escape, MatWriter, Names, Output, Sheet, group_headings, idx_of, write_idx,
    write_members_on,
};
use sparse_ap_job::{Input, Numbering, Result, Run, agree};

use crate::outputs::{Outputs, Product};

/// What is known of each point besides its exemplar.
#[derive(Clone, Copy)]
pub struct PerRow<'a> {
    numbering: &'a Numbering,
    groups: &'a [Grouping],
    weights: Option<&'a [f64]>,
    texts: Option<&'a [String]>,
}

impl<'a> PerRow<'a> {
    pub fn of(run: &'a Run) -> Self {
        let weights = run.weights.as_ref().map(Weights::values);
        Self { groups: &run.groups, weights, ..Self::new(&run.input, &run.numbering) }
    }

    pub fn new(input: &'a Input, numbering: &'a Numbering) -> Self {
        Self { numbering, groups: &[], weights: None, texts: input.texts.as_deref() }
    }

    /// For each level, a column with the groups of some `points`.
    fn group_columns(self, points: &[u32]) -> Vec<(&'static str, Cells<'a>)> {
        let column = |(heading, (place, level)): (_, (_, &Grouping))| {
            let group = |i: usize| self.numbering.level(place).of(level.labels()[i]);
            (heading, Cells::Counts(of_each(points, group).into()))
        };
        group_headings().zip(self.groups.iter().enumerate()).map(column).collect()
    }
}

/// The `value` of each of some `points`, on all threads.
fn of_each<T: Send>(points: &[u32], value: impl Fn(usize) -> T + Sync) -> Vec<T> {
    /// Enough to hide the cost of a task.
    const POINTS_PER_TASK: usize = 1 << 14;
    let mut values = sparse_ap::memory::with_capacity(points.len());
    values.par_extend(points.par_iter().with_min_len(POINTS_PER_TASK).map(|&i| value(i as usize)));
    values
}

/// A column with the `texts` of some `points`, if there are any. Such columns come last, since they are wide.
pub fn text_column<'a>(
    heading: &'static str,
    texts: Option<&'a [String]>,
    points: impl IntoIterator<Item = u32>,
) -> Option<(&'static str, Cells<'a>)> {
    Some((heading, Cells::Texts(texts?, points.into_iter().collect())))
}

impl Outputs {
    /// The tables of a clustering that one process holds.
    pub fn write_clustering(
        &mut self,
        names: &Names,
        clustering: &Clustering,
        known: PerRow<'_>,
    ) -> Result<()> {
        let main = (self.product, self.escape);
        write_clustering(&Ranks::default(), names, clustering, known, main, Some(self))
    }

    /// Whether some output is made from the names and the results of all points at once.
    pub(crate) fn need_all_points(&self) -> bool {
        self.iter().any(|(product, output)| match product {
            Product::Table | Product::Exemplars => output.extension() == "mat",
            Product::Members(_) | Product::Idx | Product::Summary => false,
            Product::Details | Product::Plot => false,
            _ => true,
        })
    }
}

/// The `main` product, the exemplars and idx. The first process has the `outputs`.
pub fn write_clustering(
    ranks: &Ranks,
    names: &Names,
    clustering: &Clustering,
    known: PerRow<'_>,
    (main, escape): (Product, Escape),
    mut outputs: Option<&mut Outputs>,
) -> Result<()> {
    let (share, points) = (clustering.share(), clustering.points());
    let output = outputs.as_mut().map(|outputs| &mut outputs.main);
    if let Product::Members(format) = main {
        write_members_on(ranks, clustering, names, format, escape, output)?;
    } else {
        let labels = clustering.labels_on(ranks);
        let own: Vec<_> = share.own(points).map(|i| i as u32).collect();
        let numbers = of_each(&own, |i| share.number(i));
        let sheet = point_sheet(names, clustering, own, &labels, known);
        match output {
            Some(output) if output.extension() == "mat" => write_mat(&sheet, clustering, output)?,
            output => sheet.write_on(ranks, &numbers, escape, output)?,
        }
    }
    let output = outputs.as_mut().and_then(|outputs| outputs.get(Product::Exemplars));
    if ranks.any(output.is_some()) {
        let key = |row: &Profile| [!row.size, row.cluster];
        let mut rows = clustering.profiles_on(ranks);
        let totals = known.weights.map(|weights| clustering.totals_on(ranks, |i| weights[i]));
        rows.retain(|row| share.is_own(row.exemplar as usize));
        rows.sort_by_key(key);
        let keys: Vec<_> = rows.iter().map(key).collect();
        let mut sheet = exemplar_sheet(names, &rows, known);
        if let Some(totals) = totals {
            let place =
                |row: &Profile| clustering.exemplars().partition_point(|&k| k < row.exemplar);
            let cells = rows.iter().map(|row| totals[place(row)]).collect();
            sheet.columns.push(("weight", Cells::Reals(cells)));
        }
        sheet.columns.extend(text_column("text", known.texts, rows.iter().map(|row| row.exemplar)));
        sheet.write_on(ranks, &keys, escape, output)?;
    }
    let output = outputs.and_then(|outputs| outputs.get(Product::Idx));
    if ranks.any(output.is_some()) {
        let choices = clustering.choices();
        let idx = share.on_first(ranks, points, |i| match choices[i] {
            NO_EXEMPLAR => NO_EXEMPLAR,
            k => share.number(k as usize),
        });
        agree(ranks, output.map(|output| write_idx(&idx, output)).transpose())?;
    }
    Ok(())
}

/// A `.mat` file also gets what MATLAB's function returns.
fn write_mat(sheet: &Sheet<'_>, clustering: &Clustering, output: &mut Output) -> Result<()> {
    let (exemplars, Scores { netsim, dpsim, expref }) = (clustering.choices(), clustering.scores());
    Ok(output.write_with(|_, writer| {
        let mut writer = MatWriter::new(writer)?;
        sheet.write_mat(&mut writer)?;
        writer.matrix("idx", exemplars.len(), exemplars.iter().copied().map(idx_of))?;
        let scores = [("netsim", netsim), ("dpsim", dpsim), ("expref", expref)];
        scores.into_iter().try_for_each(|(name, score)| writer.matrix(name, 1, [score]))
    })?)
}

/// A row for each of some `points`.
fn point_sheet<'a>(
    names: &'a Names,
    clustering: &Clustering,
    points: Vec<u32>,
    labels: &[u32],
    known: PerRow<'a>,
) -> Sheet<'a> {
    let number = |i: usize| known.numbering.clusters.of(labels[i]);
    let (assignment, similarities) = (clustering.assignment(), clustering.similarities());
    let mut columns = vec![
        ("exemplar", Cells::Names(names, of_each(&points, |i| assignment[i]).into())),
        ("cluster", Cells::Counts(of_each(&points, number).into())),
        ("similarity", Cells::Reals(of_each(&points, |i| similarities[i]).into())),
    ];
    columns.extend(known.group_columns(&points));
    columns.extend(text_column("text", known.texts, points.iter().copied()));
    let exemplars = points.iter().map(|&i| assignment[i as usize]);
    columns.extend(text_column("exemplar_text", known.texts, exemplars));
    columns.insert(0, ("point", Cells::Names(names, points.into())));
    Sheet { columns }
}

fn exemplar_sheet<'a>(names: &'a Names, profiles: &[Profile], known: PerRow<'a>) -> Sheet<'a> {
    let number = |row: &Profile| known.numbering.clusters.of(row.cluster);
    let rows = || profiles.iter();
    let mut columns = vec![
        ("exemplar", Cells::Names(names, rows().map(|row| row.exemplar).collect())),
        ("cluster", Cells::Counts(rows().map(number).collect())),
        ("size", Cells::Counts(rows().map(|row| row.size).collect())),
        ("mean_similarity", Cells::Reals(rows().map(|row| row.mean_similarity).collect())),
        ("worst_similarity", Cells::Reals(rows().map(|row| row.worst_similarity).collect())),
    ];
    columns.extend(known.group_columns(&Vec::from_iter(rows().map(|row| row.exemplar))));
    Sheet { columns }
}

/// A row for each group. Several levels follow each other, and a further column tells them apart.
pub fn group_sheet(Run { input, groups, centres, numbering, .. }: &Run) -> Sheet<'_> {
    let sizes = || groups.iter().map(Grouping::sizes);
    let numbers = |(level, sizes): (_, &[usize])| {
        (0..sizes.len() as u32).map(move |label| numbering.level(level).of(label))
    };
    let mut columns = vec![
        ("group", Cells::Counts(sizes().enumerate().flat_map(numbers).collect())),
        ("exemplar", Cells::Names(&input.names, centres.concat().into())),
        ("size", Cells::Counts(sizes().flatten().map(|&size| size as u32).collect())),
    ];
    if groups.len() > 1 {
        let levels = (1..).zip(sizes()).flat_map(|(level, sizes)| vec![level; sizes.len()]);
        columns.push(("level", Cells::Counts(levels.collect())));
    }
    columns.extend(text_column("text", input.texts.as_deref(), centres.concat()));
    Sheet { columns }
}
