//! One HTML page that needs nothing else: no script, no font and no network.

use html_escape::encode_safe as escaped;
use sparse_ap::Clustering;

use crate::figure::{Error, Figure};
use crate::plots::short;

const LARGEST_CLUSTERS: usize = 25;
const MEMBERS: usize = 8;
const LONGEST_NAME: usize = 80;

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;color:#222831;max-width:52rem;margin:2rem auto;padding:0 1rem}\
h1{font-size:1.6rem;overflow-wrap:anywhere}h2{font-size:1.2rem;margin-top:2rem}svg{max-width:100%;height:auto}\
table{border-collapse:collapse}th,td{text-align:left;vertical-align:top;padding:.25rem 1rem .25rem 0;border-bottom:1px solid #e4e7ec}\
td{overflow-wrap:anywhere}td:not(:last-child){min-width:5rem}";

/// A result for people to read.
pub struct Page<'a> {
    /// The heading.
    pub title: &'a str,
    /// Pairs of a label and a value.
    pub summary: &'a [(String, String)],
    /// The decisions that were taken for the user.
    pub notes: &'a [String],
    /// In the order in which they are shown.
    pub figures: &'a [Figure],
    /// Its largest clusters are listed.
    pub clustering: &'a Clustering,
    /// The id of each point.
    pub name: &'a dyn Fn(u32) -> String,
}

impl Page<'_> {
    /// One page that needs no other file.
    pub fn html(&self) -> Result<String, Error> {
        let title = escaped(self.title);
        let row = |(label, value): &(String, String)| {
            format!("<tr><th>{}</th><td>{}</td></tr>\n", escaped(label), escaped(value))
        };
        let summary: String = self.summary.iter().map(row).collect();
        let notes: String =
            self.notes.iter().map(|note| format!("<li>{}</li>\n", escaped(note))).collect();
        let figures =
            self.figures.iter().map(Figure::svg).collect::<Result<Vec<_>, _>>()?.join("\n");
        Ok(format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n\
             <table>\n{summary}</table>\n<ul>\n{notes}</ul>\n<h2>Plots</h2>\n{figures}\n<h2>The largest clusters</h2>\n\
             <table>\n<tr><th>cluster</th><th>exemplar</th><th>points</th><th>mean similarity</th><th>closest members</th></tr>\n{}</table>\n</html>\n",
            self.largest_clusters()
        ))
    }

    fn largest_clusters(&self) -> String {
        let (exemplars, similarities) =
            (self.clustering.exemplars(), self.clustering.similarities());
        let mut members = vec![Vec::new(); exemplars.len()];
        for (point, label) in (0..)
            .zip(self.clustering.labels())
            .filter(|&(point, label)| exemplars[label as usize] != point)
        {
            members[label as usize].push(point);
        }
        let mut clusters: Vec<_> = members.into_iter().enumerate().collect();
        clusters.sort_by_key(|(_, members)| std::cmp::Reverse(members.len()));
        let name = |point: u32| {
            let name = (self.name)(point);
            let dots = if name.chars().count() > LONGEST_NAME { "…" } else { "" };
            format!(
                "<bdi>{}{dots}</bdi>",
                escaped(&name.chars().take(LONGEST_NAME).collect::<String>())
            )
        };
        let row = |(cluster, mut members): (usize, Vec<u32>)| {
            members.sort_by(|&a, &b| similarities[b as usize].total_cmp(&similarities[a as usize]));
            let sum: f64 = members.iter().map(|&i| similarities[i as usize]).sum();
            let mean =
                if members.is_empty() { String::new() } else { short(sum / members.len() as f64) };
            let closest: Vec<_> = members
                .iter()
                .take(MEMBERS)
                .map(|&i| name(i))
                .chain((members.len() > MEMBERS).then(|| "…".into()))
                .collect();
            let (exemplar, size) = (name(exemplars[cluster]), members.len() + 1);
            format!(
                "<tr><td>{cluster}</td><td>{exemplar}</td><td>{size}</td><td>{mean}</td><td>{}</td></tr>\n",
                closest.join(", ")
            )
        };
        clusters.into_iter().take(LARGEST_CLUSTERS).map(row).collect()
    }
}
