//! One HTML page that needs no other file and no network. Its style and script are in `assets/`.

mod fitting;
mod left_out;
mod listing;
mod packing;

use html_escape::encode_safe as escaped;
use rayon::prelude::*;
use serde_json::json;

use crate::clustered::Clustered;
use crate::colours::{MUTED, NAMED, NEUTRAL, colour, css, shade, tint};
use crate::figure::{Error, Figure};
use crate::map::Map;
use crate::numbers::{counted, grouped};
use fitting::Fitted;
use listing::Listing;

const STYLE: &str = include_str!("../../assets/page.css");
const EXPLORER: &str = include_str!("../../assets/explorer.html");
/// They become one module, each after those that it imports, and without its paragraph of imports.
const SCRIPTS: [&str; 17] = [
    include_str!("../../assets/elements.js"),
    include_str!("../../assets/result.js"),
    include_str!("../../assets/search.js"),
    include_str!("../../assets/address.js"),
    include_str!("../../assets/sheets.js"),
    include_str!("../../assets/pictures.js"),
    include_str!("../../assets/viewport.js"),
    include_str!("../../assets/axes.js"),
    include_str!("../../assets/colourings.js"),
    include_str!("../../assets/legend.js"),
    include_str!("../../assets/painter.js"),
    include_str!("../../assets/map.js"),
    include_str!("../../assets/columns.js"),
    include_str!("../../assets/members.js"),
    include_str!("../../assets/status.js"),
    include_str!("../../assets/table.js"),
    include_str!("../../assets/main.js"),
];
/// Whatever a name holds, the browser fetches nothing.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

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
    /// Where a reader finds the points that the page leaves out, such as the name of a file.
    pub full_table: &'a str,
}

impl Page<'_> {
    /// At most 5 MB for 100,000 points. Of more than 200,000, it lists about that many.
    pub fn html(&self) -> Result<String, Error> {
        let listing = Listing::new(self.subject);
        let (opening, ending) = (self.opening(), self.ending(&listing)?);
        let fitted =
            Fitted::new(&listing, self.map, opening.len() + EXPLORER.len() + ending.len())?;
        let omissions = self.omissions(&listing, &fitted);
        let Fitted { columns, names, texts, .. } = fitted;
        Ok(format!(
            "{opening}{}\
             <script type=\"text/plain\" id=\"columns\">{columns}</script>\n\
             <script type=\"text/plain\" id=\"names\">{}</script>\n\
             <script type=\"text/plain\" id=\"texts\">{}</script>\n{ending}",
            EXPLORER.replace("<!-- omissions -->", &omissions),
            names.text,
            texts.text,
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

    fn omissions(&self, listing: &Listing<'_>, fitted: &Fitted) -> String {
        let (name_length, text_length) = (fitted.names.length, fitted.texts.length);
        let clustering = self.subject.clustering;
        let (points, clusters) = (clustering.points(), clustering.exemplars().len());
        let (left_out, mut sentences) = (listing.points_left_out(), Vec::new());
        if left_out > 0 {
            let which = match listing.clusters {
                listed if listed == clusters => "each cluster".into(),
                listed => {
                    format!("the {} largest of the {} clusters", grouped(listed), grouped(clusters))
                }
            };
            sentences.push(format!(
                "To stay small, the table, the search and the map leave out {} of the {} points. They \
                 keep the exemplar, the worst fit and a random sample of {which}. All figures count every point, \
                 and {} lists them all.",
                grouped(left_out),
                grouped(points),
                escaped(self.full_table),
            ));
        }
        let sites = listing.left_out.len() - left_out;
        sentences.extend(
            (sites > 0).then(|| format!("The page leaves out {}.", counted(sites, "site"))),
        );
        if fitted.levels < self.subject.levels.len() {
            let listed = counted(fitted.levels, "level");
            sentences.push(format!("To stay small, the page lists only {listed} of groups."));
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
        let style = if name_length.or(text_length).is_some() { "omission cut" } else { "omission" };
        all(&sentences, |sentence| format!("<p class=\"{style}\">{sentence}</p>\n"))
    }

    fn ending(&self, listing: &Listing<'_>) -> Result<String, Error> {
        let figure = |figure: &Figure| {
            let (title, svg) = (escaped(&figure.title), figure.svg_for_page()?);
            Ok(format!(
                "<figure>\n<figcaption>{title}</figcaption>\n<div role=\"img\" aria-label=\"{title}\">{svg}</div>\n</figure>\n"
            ))
        };
        let drawn = self.figures.par_iter().filter(|_| cfg!(feature = "plots"));
        let figures = drawn.map(figure).collect::<Result<String, _>>()?;
        let details = all(self.details, |(label, value)| {
            format!("<dt>{}</dt><dd>{}</dd>\n", escaped(label), escaped(value))
        });
        let paragraphs = SCRIPTS.iter().flat_map(|script| script.split_inclusive("\n\n"));
        let script: String = paragraphs.filter(|lines| !lines.starts_with("import ")).collect();
        let settings = json!({
            "measure": self.subject.measure.name,
            "isDistance": self.subject.measure.is_distance,
            "hasSites": self.subject.clustering.sites() > 0,
            "clusters": self.subject.clustering.count(),
            "leftOut": listing.points_left_out(),
            "fullTable": self.full_table,
            "palette": Vec::from_iter((0..NAMED).map(colour).map(css)),
            "tints": Vec::from_iter((0..NAMED).map(tint).map(css)),
            "muted": css(MUTED),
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
