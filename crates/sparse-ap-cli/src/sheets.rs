//! The tables of a clustering.

use sparse_ap::{Cancel, Clustering, Grouping, Profile};
use sparse_ap_io::{Cells, Names, Sheet};
use sparse_ap_job::{Input, Result};

use crate::outputs::{Outputs, Product};

impl Outputs {
    /// The table of a clustering. A `.mat` file also gets what MATLAB's function returns.
    pub fn write_clustering(
        &mut self,
        names: &Names,
        clustering: &Clustering,
        groups: Option<&[u32]>,
    ) -> Result<()> {
        let (labels, scores) = (clustering.labels(), clustering.scores());
        let sheet = point_sheet(
            names,
            clustering,
            (0..names.len() as u32).collect(),
            |i| labels[i],
            groups,
        );
        if let Product::Members(format) = self.product {
            sparse_ap_io::write_members(clustering, names, format, self.escape, &mut self.main)?;
        } else if self.main.extension() != "mat" {
            self.write_table(&sheet)?;
        } else {
            self.main.write_with(|_, writer| {
                let mut writer = sparse_ap_io::MatWriter::new(writer)?;
                sheet.write_mat(&mut writer)?;
                writer.matrix(
                    "idx",
                    names.len(),
                    clustering.assignment().iter().map(|&k| f64::from(k) + 1.0),
                )?;
                let scores =
                    [("netsim", scores.netsim), ("dpsim", scores.dpsim), ("expref", scores.expref)];
                scores.into_iter().try_for_each(|(name, score)| writer.matrix(name, 1, [score]))
            })?;
        }
        if let Some(output) = self.get(Product::Idx) {
            sparse_ap_io::write_idx(clustering.assignment(), output)?;
        }
        self.write_sheet(Product::Exemplars, || {
            Ok(exemplar_sheet(names, &clustering.profiles(), groups))
        })
    }
}

/// A row for each of some `points`. `groups` holds each point's group.
pub fn point_sheet<'a>(
    names: &'a Names,
    clustering: &Clustering,
    points: Vec<u32>,
    label: impl Fn(usize) -> u32,
    groups: Option<&[u32]>,
) -> Sheet<'a> {
    let rows = || points.iter().map(|&i| i as usize);
    let mut columns = vec![
        ("exemplar", Cells::Names(names, rows().map(|i| clustering.assignment()[i]).collect())),
        ("cluster", Cells::Counts(rows().map(label).collect())),
        ("similarity", Cells::Reals(rows().map(|i| clustering.similarities()[i]).collect())),
    ];
    columns
        .extend(groups.map(|groups| ("group", Cells::Counts(rows().map(|i| groups[i]).collect()))));
    columns.insert(0, ("point", Cells::Names(names, points.into())));
    Sheet { columns }
}

/// `groups` holds each point's group.
pub fn exemplar_sheet<'a>(
    names: &'a Names,
    profiles: &[Profile],
    groups: Option<&[u32]>,
) -> Sheet<'a> {
    let rows = || profiles.iter();
    let mut columns = vec![
        ("exemplar", Cells::Names(names, rows().map(|row| row.exemplar).collect())),
        ("cluster", Cells::Counts(rows().map(|row| row.cluster).collect())),
        ("size", Cells::Counts(rows().map(|row| row.size).collect())),
        ("mean_similarity", Cells::Reals(rows().map(|row| row.mean_similarity).collect())),
        ("worst_similarity", Cells::Reals(rows().map(|row| row.worst_similarity).collect())),
    ];
    let of_exemplars = |groups: &[u32]| rows().map(|row| groups[row.exemplar as usize]).collect();
    columns.extend(groups.map(|groups| ("group", Cells::Counts(of_exemplars(groups)))));
    Sheet { columns }
}

pub fn group_sheet<'a>(input: &'a Input, groups: &Grouping) -> Result<Sheet<'a>> {
    let centres = input.data.centres(groups.labels(), &Cancel::default())?;
    let columns = vec![
        ("group", Cells::Counts((0..centres.len() as u32).collect())),
        ("exemplar", Cells::Names(&input.names, centres.into())),
        ("size", Cells::Counts(groups.sizes().iter().map(|&size| size as u32).collect())),
    ];
    Ok(Sheet { columns })
}
