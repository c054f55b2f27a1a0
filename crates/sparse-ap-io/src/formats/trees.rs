//! Writes a hierarchy of clusters.

use sparse_ap::Hierarchy;

use crate::arrays::array::Array;
use crate::bytes::output::Output;
use crate::error::Result;
use crate::ids::numbers::number_text;
use crate::tables::sheet::write_array;

/// SciPy's linkage table: as an array, or as text without a header.
pub fn write_linkage(hierarchy: &Hierarchy, output: &mut Output) -> Result<()> {
    let row = |link: &sparse_ap::Link| {
        [link.children[0].into(), link.children[1].into(), link.height, link.leaves.into()]
    };
    let values = hierarchy.links().iter().flat_map(row).collect();
    let table = Array { rows: hierarchy.links().len(), columns: 4, values };
    write_array(&table, "linkage", if output.extension() == "csv" { "," } else { "\t" }, output)
}

/// A Newick tree, given the `name` of each cluster.
pub fn write_newick(
    hierarchy: &Hierarchy,
    name: impl Fn(u32) -> String,
    output: &mut Output,
) -> Result<()> {
    enum NewickStep {
        /// A node, and its parent's height.
        Node(u32, Option<f64>),
        Text(String),
    }
    let (links, mut tree) = (hierarchy.links(), String::new());
    // A tree may be as deep as it has leaves, so this does not recurse.
    let mut stack = vec![NewickStep::Node(2 * links.len() as u32, None)];
    while let Some(pending) = stack.pop() {
        let (node, above) = match pending {
            NewickStep::Node(node, above) => (node, above),
            NewickStep::Text(text) => {
                tree += &text;
                continue;
            }
        };
        let link = (node as usize).checked_sub(links.len() + 1).map(|place| links[place]);
        let branch = above.map_or(String::new(), |above| {
            format!(":{}", number_text(above - link.map_or(0.0, |link| link.height)))
        });
        if let Some(link) = link {
            let [first, second] =
                link.children.map(|child| NewickStep::Node(child, Some(link.height)));
            tree.push('(');
            stack.extend([
                NewickStep::Text(format!("){branch}")),
                second,
                NewickStep::Text(",".into()),
                first,
            ]);
        } else {
            tree += &format!("'{}'{branch}", name(node).replace('\'', "''"));
        }
    }
    output.write_with(|_, writer| Ok(writeln!(writer, "{tree};")?))
}
