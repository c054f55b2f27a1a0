//! Writes a clustering of which each process has a part.

use sparse_ap::Profile;
use sparse_ap_io::{Escape, all_write_members, write_idx};
use sparse_ap_job::{Result, Run, all_agree};

use crate::outputs::{Outputs, Product};
use crate::sheets::{exemplar_sheet, point_sheet};

impl Outputs {
    /// Whether one of them is made from the names and the results of all points at once.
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
pub(crate) fn all_write_clustering(
    run: &Run,
    (main, escape): (Product, Escape),
    mut outputs: Option<&mut Outputs>,
) -> Result<()> {
    let (names, clustering) = (&run.input.names, &run.outcome.clustering);
    let (share, exemplars) = (clustering.share(), clustering.assignment());
    let groups = run.groups.as_ref().map(|groups| groups.labels());
    let output = outputs.as_mut().map(|outputs| &mut outputs.main);
    if let Product::Members(format) = main {
        all_write_members(clustering, names, format, escape, output)?;
    } else {
        let labels = clustering.all_labels();
        let own: Vec<_> = share.own(names.len()).map(|i| i as u32).collect();
        let numbers: Vec<_> = own.iter().map(|&i| share.number(i as usize)).collect();
        let sheet = point_sheet(names, clustering, own, |i| labels[i], groups);
        sheet.all_write(share, &numbers, escape, output)?;
    }
    let output = outputs.as_mut().and_then(|outputs| outputs.get(Product::Exemplars));
    if share.all_any(output.is_some()) {
        let key = |row: &Profile| [!row.size, row.cluster];
        let mut rows = clustering.all_profiles();
        rows.retain(|row| share.is_own(row.exemplar as usize));
        rows.sort_by_key(key);
        let keys: Vec<_> = rows.iter().map(key).collect();
        exemplar_sheet(names, &rows, groups).all_write(share, &keys, escape, output)?;
    }
    let output = outputs.and_then(|outputs| outputs.get(Product::Idx));
    if share.all_any(output.is_some()) {
        let idx = share.all_on_first(names.len(), |i| share.number(exemplars[i] as usize));
        all_agree(share, output.map(|output| write_idx(&idx, output)).transpose())?;
    }
    Ok(())
}
