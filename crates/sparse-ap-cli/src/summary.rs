//! What a command did: as JSON, and in a few lines for people.

use std::io::Write;

use serde_json::{Map, Value};
use sparse_ap::Scores;
use sparse_ap_io::{Output, number_text};
use sparse_ap_job::{Agreement, Note, Result};

use crate::flags::flag;

#[derive(Default)]
pub struct Summary {
    fields: Map<String, Value>,
    /// The decisions that were taken for the user.
    pub notes: Vec<String>,
    /// The last line that is printed.
    pub headline: String,
}

impl Summary {
    pub fn new(notes: &[Note], (points, edges): (usize, usize)) -> Self {
        let notes = notes.iter().map(|note| note.words(flag)).collect();
        let mut summary = Self { notes, ..Self::default() };
        summary.set("points", points).set("edges", edges);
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

    /// Adds a line to the headline too.
    pub fn set_agreement(&mut self, agreement: Option<Agreement>) {
        let Some(Agreement { adjusted_rand_index, purity }) = agreement else { return };
        self.set("adjusted_rand_index", adjusted_rand_index).set("purity", purity);
        self.headline += &format!(
            "\nagainst the labels: adjusted Rand index {adjusted_rand_index:.3}, purity {purity:.3}"
        );
    }

    /// Each field with its value as text.
    pub fn rows(&self) -> Vec<(String, String)> {
        fn text(value: &Value) -> String {
            match value {
                Value::Null => "none".into(),
                Value::String(text) => text.clone(),
                Value::Number(number) => number.as_f64().map_or_else(String::new, number_text),
                Value::Object(fields) => fields
                    .iter()
                    .map(|(key, value)| format!("{} {}", key.replace('_', " "), text(value)))
                    .collect::<Vec<_>>()
                    .join(", "),
                other => other.to_string(),
            }
        }
        self.fields.iter().map(|(key, value)| (key.replace('_', " "), text(value))).collect()
    }

    pub fn write(&self, output: &mut Output) -> Result<()> {
        let mut fields = self.fields.clone();
        fields.insert("notes".into(), self.notes.clone().into());
        Ok(output.write_with(|_, writer| Ok(writeln!(writer, "{:#}", Value::Object(fields))?))?)
    }

    /// Prints the notes and the headline to standard error.
    pub fn tell(&self) {
        let notes = self.notes.iter().map(|note| format!("note: {note}\n"));
        let headline = Some(format!("{}\n", self.headline)).filter(|_| !self.headline.is_empty());
        std::io::stderr().write_all(notes.chain(headline).collect::<String>().as_bytes()).ok();
    }
}
