//! What each of R's functions works out, away from R's own thread.

use std::path::{Path, PathBuf};

use sparse_ap::{Cancel, Clustering, Hierarchy};
use sparse_ap_io::{Model, Names, Output, StoredLevel};
use sparse_ap_job::{
    Against, Argument, Field, Fields, Input, Matches, Note, Numbering, Prediction, Purpose, Report,
    Request, Result, Run, Source, clustering_fields, cover_fields, level_fields, sweep_fields,
};
use sparse_ap_points::{Metric, Space};

use crate::model;

/// What R gets, before it is in R's own types.
#[derive(Default)]
pub struct Answer {
    pub fields: Fields,
    pub ids: Option<Names>,
    pub site_ids: Option<Names>,
    pub notes: Vec<Note>,
}

/// `theirs` is another result to compare with, and `report` a page to write.
pub fn cluster(
    source: Source,
    request: Request,
    theirs: Option<Argument>,
    report: Option<PathBuf>,
    cancel: &mut Cancel,
) -> Result<Answer> {
    let own = theirs.iter().filter_map(Argument::path).chain(source.path());
    let inputs: Vec<_> = request.files().chain(own).collect();
    let open =
        |path: &Path| Output::check_distinct(&inputs, &[path]).and_then(|()| Output::create(path));
    let (report, mut job) = (report.as_deref().map(open).transpose()?, request.job()?);
    let input = source.read(&request, job.purpose(), cancel)?;
    let theirs = theirs.map(|theirs| request.assignment("compare", theirs, &input)).transpose()?;
    let run = job.run(input.into(), cancel)?;
    if let Some(output) = report {
        write_report(&run, output, cancel)?;
    }
    let (clustering, mut fields, mut notes) =
        (&run.outcome.clustering, run.fields()?, run.notes.clone());
    let hierarchy = run.hierarchy.as_ref().map(|hierarchy| run.numbering.clusters.tree(hierarchy));
    fields.extend(hierarchy.map(|hierarchy| ("tree", Field::Record(tree(&hierarchy)))));
    if let Some(theirs) = theirs {
        if job.options.clusters.is_some() && job.preferences.is_none() {
            job.options.preference = Some(run.preferences().to_vec().into());
        }
        let compared = job.compare(&run.input, &theirs, Some(clustering.choices()), cancel)?;
        fields.push(("comparison", Field::Record(compared.fields())));
        notes.extend(compared.notes.into_iter().skip(run.input.notes.len()));
    }
    Ok(Answer { notes, ..result(&run.input, clustering, &run.numbering, run.model()?, fields)? })
}

pub fn kcenter(source: Source, request: Request, cancel: &Cancel) -> Result<Answer> {
    let input = source.read(&request, Purpose::Covering, cancel)?;
    let (cover, numbering) = request.kcenter(&input, cancel)?;
    let mut model =
        input.model(&numbering.clusters.in_order(cover.clustering.exemplars().to_vec()))?;
    // New points are measured as the radius is.
    if let Some(model) = model.as_mut().filter(|model| model.space.metric == Metric::SqEuclidean) {
        model.space.metric = Metric::Euclidean;
    }
    let mut fields = cover_fields(&cover);
    fields.extend(input.recall.map(|recall| ("recall", Field::Real(recall))));
    let mut answer = result(&input, &cover.clustering, &numbering, model, fields)?;
    answer.notes.extend(numbering.note());
    Ok(answer)
}

pub fn sweep(source: Source, request: Request, cancel: &mut Cancel) -> Result<Answer> {
    if request.thresholds.is_some() {
        let sweep = request.threshold_sweep()?;
        let input = source.read(&request, sweep.purpose(), cancel)?;
        let swept = sweep.run(&input, cancel)?;
        let (fields, notes) = (swept.fields(), [input.notes, swept.notes].concat());
        return Ok(Answer { fields, notes, ..Answer::default() });
    }
    let sweep = request.sweep()?;
    let input = source.read(&request, sweep.purpose(), cancel)?;
    let fields = sweep_fields(&sweep.run(&input, cancel)?);
    Ok(Answer { fields, notes: input.notes, ..Answer::default() })
}

pub fn range(
    source: Source,
    request: Request,
    is_exact: bool,
    cancel: &mut Cancel,
) -> Result<Answer> {
    let input = source.read(&request, Purpose::default(), cancel)?;
    let range = input.preference_range(is_exact, cancel)?;
    let ends = range.map_or([f64::NAN; 2], |r| [r.lowest_exact.unwrap_or(r.lowest), r.highest]);
    let fields = vec![("range", Field::Reals(ends.into()))];
    Ok(Answer { fields, notes: input.notes, ..Answer::default() })
}

pub fn predict(
    new: Prediction,
    levels: &[StoredLevel],
    request: Request,
    cancel: &Cancel,
) -> Result<Answer> {
    let (assigned, mut notes) = (new.run(&request, cancel)?, Vec::new());
    let fields = vec![
        ("groups", level_fields(assigned.groups(levels, &mut notes))),
        ("choice", Field::Indices(assigned.choices)),
        ("similarity", Field::Reals(assigned.similarities)),
        ("texts", assigned.texts.map_or(Field::Absent, Field::Texts)),
    ];
    Ok(Answer { fields, ids: Some(assigned.names), notes, ..Answer::default() })
}

/// The table's rows stand in place of sites.
pub fn against(against: Against, request: Request, cancel: &Cancel) -> Result<Answer> {
    let Matches { assigned, rows, texts, notes } = against.run(&request, cancel)?;
    let fields = vec![
        ("choice", Field::Indices(assigned.choices)),
        ("similarity", Field::Reals(assigned.similarities)),
        ("texts", assigned.texts.map_or(Field::Absent, Field::Texts)),
        ("against_texts", texts.map_or(Field::Absent, Field::Texts)),
    ];
    Ok(Answer { fields, ids: Some(assigned.names), site_ids: Some(rows), notes })
}

/// Adds the fields that every result has to its `own`.
fn result(
    input: &Input,
    clustering: &Clustering,
    numbering: &Numbering,
    model: Option<Model<Space>>,
    own: Fields,
) -> Result<Answer> {
    let mut fields = clustering_fields(clustering, numbering);
    fields.push(("edges", Field::Count(input.size().1)));
    fields.push(("model", Field::Record(model::fields(input, model)?)));
    fields.extend(input.text_fields());
    fields.extend(own);
    let site_ids = (input.sites > 0).then(|| input.leader_names().into_owned());
    Ok(Answer {
        fields,
        ids: Some(input.point_names().into_owned()),
        site_ids,
        notes: input.notes.clone(),
    })
}

/// The parts of an `hclust`.
fn tree(hierarchy: &Hierarchy) -> Fields {
    let links = hierarchy.links();
    let leaves = links.len() as u32 + 1;
    let (mut order, mut open) = (Vec::new(), vec![2 * leaves - 2]);
    while let Some(node) = open.pop() {
        match node.checked_sub(leaves) {
            Some(link) => open.extend(links[link as usize].children.iter().rev()),
            None => order.push(node),
        }
    }
    // In R, leaves are negative and merges count from 1.
    let node =
        |node: u32| node.checked_sub(leaves).map_or(-1.0 - f64::from(node), |at| f64::from(at + 1));
    let side =
        |side: usize| Field::Reals(links.iter().map(|link| node(link.children[side])).collect());
    let height = Field::Reals(links.iter().map(|link| link.height).collect());
    vec![
        ("left", side(0)),
        ("right", side(1)),
        ("height", height),
        ("order", Field::Indices(order)),
    ]
}

fn write_report(run: &Run, mut output: Output, cancel: &Cancel) -> Result<()> {
    let (title, full_table) = ("Clusters", "as.data.frame(result)");
    let report = Report { title, course: run.course(), full_table, ..Report::default() };
    let page = run.view().report(&report, cancel)?;
    output.write_with(|_, writer| Ok(writer.write_all(page.as_bytes())?))?;
    Ok(Output::commit([output])?)
}
