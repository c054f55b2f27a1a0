//! The table that every front runs, through the Rust API.

#[path = "../../../../fixtures/fronts.rs"]
mod table;

use std::path::Path;

use serde_json::{Value, json};
use sparse_ap::{Cancel, NO_EXEMPLAR};
use sparse_ap_job::{
    Argument, Content, Earlier, OldPoints, Prediction, Quantity, Request, Run, Source, Stored,
};

/// `file` gets the rows of any sites.
fn request(case: &Value, file: &Path) -> Request {
    let mut request = Request { counts_from_one: true, ..Request::default() };
    for (name, value) in case["options"].as_object().unwrap() {
        let (name, argument) = match value {
            _ if name == "undirected" => ("directed", Argument::Flag(false)),
            &Value::Bool(flag) => (&**name, Argument::Flag(flag)),
            Value::String(word) => (&**name, Argument::Texts(vec![word.clone()])),
            Value::Array(rows) if name == "sites" => {
                std::fs::write(file, table::lines(rows)).unwrap();
                ("sites", Argument::File(file.into()))
            }
            Value::Array(all) => {
                (&**name, Argument::Numbers(all.iter().flat_map(Value::as_f64).collect()))
            }
            number => (&**name, Argument::Numbers(vec![number.as_f64().unwrap()])),
        };
        request.set(name, argument).unwrap();
    }
    request
}

fn earlier(run: &Run) -> Earlier {
    let exemplars = run.outcome.clustering.exemplars();
    match run.input.model(exemplars).unwrap() {
        Some(model) => Stored::of_model(model).unwrap().earlier,
        None => Earlier::Graph(OldPoints {
            names: run.input.names.clone(),
            has_ids: true,
            targets: exemplars.into(),
            distances: Some(run.input.quantity == Quantity::Distances),
            are_negative: false,
        }),
    }
}

#[test]
fn the_library_agrees_with_the_table() {
    let (file, cancel) = (tempfile::NamedTempFile::new().unwrap(), Cancel::default());
    let content = |part: &Value| {
        std::fs::write(&file, part["lines"].as_str().unwrap()).unwrap();
        Content::File(file.path().into())
    };
    let sites = tempfile::NamedTempFile::new().unwrap();
    for case in table::cases() {
        let request = request(&case, sites.path());
        let (job, source) =
            (request.job().unwrap(), Source::new(content(&case), &request).unwrap());
        let input = source.read(&request, job.purpose(), &cancel).unwrap();
        let run = job.run(input.into(), &mut ()).unwrap();
        let (clustering, (points, edges)) = (&run.outcome.clustering, run.input.data.size());
        let found = json!({
            "points": points,
            "edges": edges,
            "netsim": clustering.scores().netsim,
            "dpsim": clustering.scores().dpsim,
            "assignment": Vec::from_iter(clustering.choices().iter().map(|k| k.checked_add(1))),
            "groups": run.groups.first().map(|groups| groups.labels()),
            "groups2": run.groups.get(1).map(|groups| groups.labels()),
            "notes": Vec::from_iter(run.notes.iter().map(ToString::to_string)),
        });
        table::assert_as_expected(&case, &found);
        if let Some(new) = case.get("new") {
            let request = Request { within: new["within"].as_f64(), ..Request::default() };
            let prediction = Prediction::new(content(new), None, &request, earlier(&run)).unwrap();
            let choices = prediction.run(&request, &cancel).unwrap().choices;
            let exemplars = clustering.positions(clustering.exemplars());
            let exemplar = |k| (k != NO_EXEMPLAR).then(|| exemplars[k as usize] + 1);
            assert_eq!(Value::from_iter(choices.into_iter().map(exemplar)), new["exemplars"]);
        }
    }
}
