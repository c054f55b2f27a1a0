//! Writes a hierarchy of clusters.

use std::io::Write;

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
    output.write_with(|extension, writer| {
        write_array(
            &table,
            "linkage",
            extension,
            if extension == "csv" { "," } else { "\t" },
            writer,
        )
    })
}

/// A Newick tree, given the `name` of each cluster.
pub fn write_newick(
    hierarchy: &Hierarchy,
    name: impl Fn(u32) -> String,
    output: &mut Output,
) -> Result<()> {
    output.write_with(|_, writer| write_tree(hierarchy, name, writer))
}

/// With a stack of its own, since a tree may be as deep as it has leaves.
fn write_tree(
    hierarchy: &Hierarchy,
    name: impl Fn(u32) -> String,
    writer: &mut dyn Write,
) -> Result<()> {
    enum Pending {
        /// A node, and its parent's height.
        Node(u32, Option<f64>),
        Text(String),
    }
    let links = hierarchy.links();
    let mut tasks = vec![Pending::Text(";\n".into()), Pending::Node(2 * links.len() as u32, None)];
    while let Some(task) = tasks.pop() {
        let (node, above) = match task {
            Pending::Node(node, above) => (node, above),
            Pending::Text(text) => {
                writer.write_all(text.as_bytes())?;
                continue;
            }
        };
        let link = (node as usize).checked_sub(links.len() + 1).map(|place| links[place]);
        let branch = above.map_or(String::new(), |above| {
            format!(":{}", number_text(above - link.map_or(0.0, |link| link.height)))
        });
        match link {
            None => write!(writer, "'{}'{branch}", name(node).replace('\'', "''"))?,
            Some(link) => {
                let [first, second] =
                    link.children.map(|child| Pending::Node(child, Some(link.height)));
                tasks.extend([
                    Pending::Text(format!("){branch}")),
                    second,
                    Pending::Text(",".into()),
                    first,
                    Pending::Text("(".into()),
                ]);
            }
        }
    }
    Ok(())
}
