//! What the report of a result is made of.

use sparse_ap::Cancel;
use sparse_ap_report::{Clustered, Figure, MapLayout, Page};

use crate::error::{Error, Result};
use crate::map::Axes;
use crate::run::Run;
use crate::story::{Course, Story};
use crate::view::View;

/// The table shows the sizes of so few at a glance, and a histogram would not.
const FEW_CLUSTERS: usize = 20;

/// What a front adds to the report of a [`View`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Report<'a> {
    /// The heading.
    pub title: &'a str,
    /// How the result came about.
    pub course: Course<'a>,
    /// Where a reader finds the points that a page leaves out, such as the name of a file.
    pub full_table: &'a str,
    /// Figures that follow the report's own.
    pub figures: &'a [Figure],
    /// Labels and exact values.
    pub details: &'a [(String, String)],
}

impl Run {
    /// What its report tells of it.
    pub fn course(&self) -> Course<'_> {
        Course {
            notes: &self.notes,
            within: self.within,
            covers_most: self.covers_most(),
            is_cover: false,
            modularity: self.modularity(),
            stopped_after: (!self.outcome.converged).then_some(self.outcome.iterations),
        }
    }
}

impl View<'_> {
    /// One HTML page.
    pub fn report(&self, report: &Report<'_>, cancel: &Cancel) -> Result<String> {
        self.with_subject(|subject| {
            let fits = subject.fits();
            let (mut story, mut figures, mut map) =
                (Story::new(self, subject, report.course, &fits)?, Vec::new(), None);
            if let Some(input) = self.whole_input() {
                let edges = input.data.edges(cancel)?;
                let layout = MapLayout::new(subject, &edges);
                let order = layout.order(subject);
                let subject = Clustered { measure: input.measure(), ..*subject };
                input.data.with_pairs(&edges, |pairs| {
                    story.compare(self, pairs, subject.measure);
                    figures.push(Figure::heatmap(&subject, &order, pairs));
                    figures.extend(Figure::close_up(&subject, &order, pairs));
                });
                map = Some(Axes { input, headings: self.headings }.map(&layout));
            }
            figures.extend(self.hierarchy.map(|hierarchy| Figure::dendrogram(subject, hierarchy)));
            let has_many = self.clustering.exemplars().len() > FEW_CLUSTERS;
            figures.extend(has_many.then(|| Figure::sizes(self.clustering)));
            figures.extend(Figure::fits(&fits, self.measure));
            figures.extend_from_slice(report.figures);
            let page = Page {
                title: report.title,
                highlights: &story.highlights,
                sections: &[
                    ("What was read", story.read),
                    ("What was found", story.found),
                    ("How good it is", story.rated),
                ],
                subject,
                map: map.as_ref(),
                figures: &figures,
                details: report.details,
                full_table: report.full_table,
            };
            page.html().map_err(Error::input)
        })
    }
}
