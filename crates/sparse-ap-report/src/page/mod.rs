//! One HTML page that needs no other file and no network. Its style and script are in `assets/`.

mod listing;

use html_escape::encode_safe as escaped;
use rayon::prelude::*;
use serde_json::json;

use crate::clustered::Clustered;
use crate::colours::{KINDS, NEUTRAL, colour, css, shade};
use crate::figure::{Error, Figure};
use crate::numbers::{counted, grouped};
use crate::scatter::Map;
use listing::ClusterListing;

const STYLE: &str = include_str!("../../assets/page.css");
const EXPLORER: &str = include_str!("../../assets/explorer.html");
/// They become one module, each after those that it imports, and without its paragraph of imports.
const SCRIPTS: [&str; 7] = [
    include_str!("../../assets/elements.js"),
    include_str!("../../assets/result.js"),
    include_str!("../../assets/viewport.js"),
    include_str!("../../assets/map.js"),
    include_str!("../../assets/members.js"),
    include_str!("../../assets/table.js"),
    include_str!("../../assets/main.js"),
];
/// Whatever a name holds, the browser fetches nothing.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
/// The size of a page of up to 100,000 points, less some for the words about what it leaves out.
const ROOM: usize = 4_990_000;
const ROOM_PER_POINT: usize = ROOM / 100_000;

/// A result for people to read.
pub struct Page<'a> {
    /// The heading.
    pub title: &'a str,
    /// The few figures that stand out at the top, each with what it counts.
    pub highlights: &'a [(String, String)],
    /// Headings, and the sentences under each.
    pub sections: &'a [(&'a str, Vec<String>)],
    /// The result whose groups and clusters are listed.
    pub subject: &'a Clustered<'a>,
    /// Where its points are drawn.
    pub map: Option<&'a Map>,
    /// In the order in which they are shown.
    pub figures: &'a [Figure],
    /// Labels and exact values, folded away at the end.
    pub details: &'a [(String, String)],
}

impl Page<'_> {
    /// At most 5 MB for 100,000 points. Of more than 200,000, it lists about that many.
    pub fn html(&self) -> Result<String, Error> {
        let listing = ClusterListing::new(self.subject);
        let all_room = ROOM.max(ROOM_PER_POINT * listing.points.len());
        let ((columns, ending), names) = rayon::join(
            || rayon::join(|| listing.packed_columns(self.map), || self.ending()),
            || listing.packed_names(all_room),
        );
        let (opening, columns, ending, mut names) = (self.opening(), columns?, ending?, names?);
        let taken = opening.len() + EXPLORER.len() + columns.len() + ending.len();
        if taken + names.0.len() > all_room {
            names = listing.packed_names(all_room.saturating_sub(taken))?;
        }
        let (texts, text_length) =
            listing.packed_texts(all_room.saturating_sub(taken + names.0.len()))?;
        let (omissions, names) = (self.omissions(&listing, names.1, text_length), names.0);
        Ok(format!(
            "{opening}{}\
             <script type=\"text/plain\" id=\"columns\">{columns}</script>\n\
             <script type=\"text/plain\" id=\"names\">{names}</script>\n\
             <script type=\"text/plain\" id=\"texts\">{texts}</script>\n{ending}",
            EXPLORER.replace("<!-- omissions -->", &omissions)
        ))
    }

    fn opening(&self) -> String {
        let title = escaped(self.title);
        let highlights = all(self.highlights, |(figure, noun)| {
            format!("<li><b>{}</b> {}</li>\n", escaped(figure), escaped(noun))
        });
        let sections = all(self.sections, |(heading, sentences)| {
            let sentences = all(sentences, |sentence| format!("<p>{}</p>\n", escaped(sentence)));
            format!("<section>\n<h2>{}</h2>\n{sentences}</section>\n", escaped(heading))
        });
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <title>{title}</title>\n<style>\n{STYLE}</style>\n<main>\n<h1>{title}</h1>\n\
             <ul class=\"highlights\">\n{highlights}</ul>\n<div class=\"story\">\n{sections}</div>\n"
        )
    }

    fn omissions(
        &self,
        listing: &ClusterListing<'_>,
        name_length: Option<usize>,
        text_length: Option<usize>,
    ) -> String {
        let clustering = self.subject.clustering;
        let (points, clusters) = (clustering.points(), clustering.exemplars().len());
        let listed = listing.points.iter().filter(|&&i| (i as usize) < points).count();
        let mut sentences = Vec::new();
        if listed < points {
            let which = match listing.clusters() {
                listed if listed == clusters => "each cluster".into(),
                listed => {
                    format!("the {} largest of the {} clusters", grouped(listed), grouped(clusters))
                }
            };
            sentences.push(format!(
                "To stay small, the table, the search and the map leave out {} of the {} points. They \
                 keep the exemplar, the worst fit and a random sample of {which}. All figures count every point.",
                grouped(points - listed),
                grouped(points),
            ));
        }
        sentences.extend(name_length.map(|length| {
            format!(
                "To stay small, the page cuts names short after {}.",
                counted(length, "character")
            )
        }));
        sentences.extend(text_length.map(|length| match length {
            0 => "To stay small, the page leaves out the texts.".into(),
            _ => format!(
                "To stay small, the page cuts texts short after {}, and the search finds nothing beyond that.",
                counted(length, "character")
            ),
        }));
        all(&sentences, |sentence| format!("<p class=\"omission\">{sentence}</p>\n"))
    }

    fn ending(&self) -> Result<String, Error> {
        let figure = |figure: &Figure| {
            let (title, svg) = (escaped(&figure.title), figure.svg_for_page()?);
            Ok(format!(
                "<figure>\n<figcaption>{title}</figcaption>\n<div role=\"img\" aria-label=\"{title}\">{svg}</div>\n</figure>\n"
            ))
        };
        let figures = self.figures.par_iter().map(figure).collect::<Result<String, _>>()?;
        let details = all(self.details, |(label, value)| {
            format!("<dt>{}</dt><dd>{}</dd>\n", escaped(label), escaped(value))
        });
        let paragraphs = SCRIPTS.iter().flat_map(|script| script.split_inclusive("\n\n"));
        let script: String = paragraphs.filter(|lines| !lines.starts_with("import ")).collect();
        let settings = json!({
            "measure": self.subject.measure.name,
            "isDistance": self.subject.measure.is_distance,
            "hasSites": self.subject.clustering.sites() > 0,
            "axes": self.map.map(|map| &map.axes),
            "palette": Vec::from_iter((0..KINDS).map(colour).map(css)),
            "shades": Vec::from_iter((2..=10).map(|step| css(shade(f64::from(step) / 10.0)))),
            "neutral": css(NEUTRAL),
        });
        Ok(format!(
            "<h2>Plots</h2>\n<div class=\"figures\">\n{figures}</div>\n\
             <details>\n<summary>Exact figures</summary>\n<dl>\n{details}</dl>\n</details>\n\
             <footer>Made by sparse-ap {}.</footer>\n</main>\n\
             <data id=\"settings\" value=\"{}\"></data>\n<script type=\"module\">\n{script}</script>\n</html>\n",
            env!("CARGO_PKG_VERSION"),
            escaped(&settings.to_string()),
        ))
    }
}

fn all<T>(items: &[T], html: impl Fn(&T) -> String) -> String {
    items.iter().map(html).collect()
}
