//! What a command did: as JSON, and in a few lines for people.

use std::io::Write;

use serde_json::{Map, Value};
use sparse_ap::Scores;
use sparse_ap_io::Output;
use sparse_ap_job::{Agreement, Changes, Input, Note, Result, Told};

use crate::flags::flag;

#[derive(Default)]
pub struct Summary {
    fields: Map<String, Value>,
    notes: Vec<Note>,
    /// The command's own notes.
    pub remarks: Vec<String>,
    /// What came of it, in rounded figures.
    pub headline: String,
}

impl Summary {
    pub fn noting(notes: &[Note]) -> Self {
        Self { notes: notes.into(), ..Self::default() }
    }

    pub fn new(notes: &[Note], (points, edges): (usize, usize)) -> Self {
        let mut summary = Self::noting(notes);
        summary.set("points", points).set("edges", edges);
        summary
    }

    /// For an input that one process holds. Its sites are no points.
    pub fn of(notes: &[Note], input: &Input) -> Self {
        let (mut summary, sites) = (Self::new(notes, input.size()), input.sites);
        if sites > 0 {
            summary.set("sites", sites);
        }
        summary
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.fields.insert(key.into(), value.into());
        self
    }

    pub fn set_scores(&mut self, clusters: usize, scores: Scores) -> &mut Self {
        self.set("clusters", clusters)
            .set("netsim", scores.netsim)
            .set("dpsim", scores.dpsim)
            .set("expref", scores.expref)
    }

    pub fn set_changes(&mut self, changes: Option<Changes>) -> &mut Self {
        let Some(Changes { kept, added, dropped }) = changes else { return self };
        self.set("kept", kept).set("added", added).set("dropped", dropped)
    }

    /// Adds a line to the headline too.
    pub fn set_agreement(&mut self, agreement: Option<Agreement>) {
        let Some(Agreement { adjusted_rand_index, purity }) = agreement else { return };
        self.set("adjusted_rand_index", adjusted_rand_index).set("purity", purity);
        self.headline += &format!(
            "\nagainst the labels: adjusted Rand index {adjusted_rand_index:.3}, purity {purity:.3}"
        );
    }

    /// All notes, with the flags that they point to.
    pub fn notes(&self) -> Vec<String> {
        self.notes.iter().map(|note| note.words(flag)).chain(self.remarks.clone()).collect()
    }

    /// Each field with its value as text. `real` writes the numbers that are no counts.
    pub fn rows(&self, real: fn(f64) -> String) -> Vec<(String, String)> {
        fn text(value: &Value, real: fn(f64) -> String) -> String {
            match value {
                Value::Null => "none".into(),
                Value::String(text) => text.clone(),
                Value::Number(number) if number.is_f64() => {
                    real(number.as_f64().unwrap_or_default())
                }
                Value::Array(values) => {
                    values.iter().map(|value| text(value, real)).collect::<Vec<_>>().join(" to ")
                }
                Value::Object(fields) => fields
                    .iter()
                    .filter(|(_, value)| !value.is_null())
                    .map(|(key, value)| format!("{} {}", key.replace('_', " "), text(value, real)))
                    .collect::<Vec<_>>()
                    .join(", "),
                other => other.to_string(),
            }
        }
        self.fields.iter().map(|(key, value)| (key.replace('_', " "), text(value, real))).collect()
    }

    pub fn write(&self, output: &mut Output) -> Result<()> {
        let mut fields = self.fields.clone();
        fields.insert("notes".into(), self.notes().into());
        Ok(output.write_with(|_, writer| Ok(writeln!(writer, "{:#}", Value::Object(fields))?))?)
    }

    /// Prints to standard error: a line on the input, the notes to act on, the headline and the ratings.
    pub fn tell(&self) {
        let Told { read, notes, found, ratings } = Told::new(&self.notes, flag);
        let mut lines = vec![read];
        lines.extend(notes.iter().chain(&self.remarks).map(|note| format!("note: {note}")));
        let (first, further) = self.headline.split_once('\n').unwrap_or((&self.headline, ""));
        let parts = [first, &found].into_iter().filter(|part| !part.is_empty());
        lines.extend([Vec::from_iter(parts).join("; "), further.into()]);
        lines.extend(ratings);
        let lines = lines.into_iter().filter(|line| !line.is_empty()).map(|line| line + "\n");
        std::io::stderr().write_all(lines.collect::<String>().as_bytes()).ok();
    }
}
