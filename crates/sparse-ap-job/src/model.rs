//! From a run on features to its model, and from a model to what new points are compared with.

use std::collections::BTreeMap;
use std::path::Path;

use sparse_ap::{Grouping, Vectors};
use sparse_ap_io::{Model, ModelRows, Names, Output, StoredLevel};
use sparse_ap_points::{Points, Space};

use crate::assign::{Earlier, Stored};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::note::Note;
use crate::run::Run;

/// The form in which a model holds its rows.
type RowForm = fn(Points) -> Result<Vectors, sparse_ap_points::Error>;

const PLAIN: RowForm = |points| points.plain_rows();

impl Input {
    /// The model of these `exemplars`, with prepared rows and no groups. `None` for a graph.
    pub fn model(&self, exemplars: &[u32]) -> Result<Option<Model<Space>>> {
        self.model_in(PLAIN, exemplars)
    }

    fn model_in(&self, form: RowForm, exemplars: &[u32]) -> Result<Option<Model<Space>>> {
        let Some(points) = self.data.points() else { return Ok(None) };
        let (count, vectors) = (exemplars.len(), form(points.subset(exemplars))?);
        Ok(Some(Model {
            space: points.space().clone(),
            features: self.features.clone(),
            names: exemplars.iter().map(|&k| self.names.get(k).into()).collect(),
            clusters: (0..count as u32).collect(),
            exemplars: ModelRows { count, vectors, levels: Vec::new() },
            parts: None,
            had_limits: false,
        }))
    }
}

impl Run {
    /// What new points are compared with, with prepared rows. `None` for a graph.
    pub fn model(&self) -> Result<Option<Model<Space>>> {
        self.model_in(PLAIN)
    }

    /// Writes the model: as JSON if the `output`'s name says so, and else in the compact form.
    pub fn write_model(&self, output: &mut Output) -> Result<()> {
        let form = if Model::<Space>::is_json(output) { PLAIN } else { Points::into_compact_rows };
        let model = self.model_in(form)?;
        Ok(model.ok_or_else(|| Error::usage("a model needs features"))?.write(output)?)
    }

    fn model_in(&self, form: RowForm) -> Result<Option<Model<Space>>> {
        let (numbers, groups) = (&self.numbering.clusters, self.numbering.groups(&self.groups));
        let exemplars = &numbers.in_order(self.outcome.clustering.exemplars().to_vec());
        let (Some(mut model), Some(points)) =
            (self.input.model_in(form, exemplars)?, self.input.data.points())
        else {
            return Ok(None);
        };
        let levels_of =
            |points: &[u32]| groups.iter().map(|level| StoredLevel::new(level, points)).collect();
        model.clusters = numbers.in_order(numbers.all(&model.clusters));
        model.exemplars.levels = levels_of(exemplars);
        model.had_limits = !self.options.sizes.is_empty();
        let parts = parts(self.outcome.clustering.assignment(), &self.groups);
        // A mean is free of any one point's noise, so it tells the groups better than a member does.
        if parts.len() > exemplars.len() {
            let levels = levels_of(&Vec::from_iter(parts.iter().map(|part| part[0])));
            let vectors = form(points.means(&parts)?)?;
            model.parts = Some(ModelRows { count: parts.len(), vectors, levels });
        }
        Ok(Some(model))
    }
}

/// The sets of points that share their exemplar and their groups. There are none without `levels`.
fn parts(assignment: &[u32], levels: &[Grouping]) -> Vec<Vec<u32>> {
    let mut parts = BTreeMap::<_, Vec<u32>>::new();
    for (i, &exemplar) in (0..).zip(assignment).filter(|_| !levels.is_empty()) {
        let groups: Vec<_> = levels.iter().map(|level| level.labels()[i as usize]).collect();
        parts.entry((exemplar, groups)).or_default().push(i);
    }
    parts.into_values().collect()
}

impl Stored {
    /// From a file of a model.
    pub fn read_model(path: &Path) -> Result<Self> {
        Self::of_model(Model::read(path)?).map_err(|error| error.in_file(path))
    }

    /// From what [`Run::model`] gave, or a file held.
    pub fn of_model(model: Model<Space>) -> Result<Self> {
        let Model { space, features, names, clusters, exemplars, parts, had_limits } = model;
        let levels = parts.as_ref().unwrap_or(&exemplars).levels.clone();
        let prepared = |rows: ModelRows| match Points::prepared(rows.vectors, space.clone()) {
            Ok(points) if points.count() == rows.count => Ok(Box::new(points)),
            Ok(_) => Err(Error::input("the model is corrupt: its rows do not fit its features")),
            Err(error) => Err(Error::from(error).about("the model cannot be used")),
        };
        let earlier = Earlier::Features {
            names: Names::from_texts(names),
            points: prepared(exemplars)?,
            parts: parts.map(prepared).transpose()?,
            columns: features,
        };
        let notes = Vec::from_iter(had_limits.then_some(Note::LimitsNotKept));
        Ok(Self { earlier, clusters, levels, notes })
    }
}
