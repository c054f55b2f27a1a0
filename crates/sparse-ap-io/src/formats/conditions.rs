//! Conditions on the rows of an edge list, and the columns that they refer to.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::{Error, Result, fail};
use crate::formats::id_list::IdList;
use crate::ids::numbers::{number_text, range};
use crate::setting::Setting;
use crate::tables::filter::{Filter, SequenceLength, Tested};
use crate::tables::plan::ReadPlan;
use crate::tables::schema::Schema;
use crate::tables::words::hit_field;

/// Each coverage, and the start, end and length from which it follows.
const COVERAGES: [(&str, [&str; 3]); 2] =
    [("qcovhsp", ["qstart", "qend", "qlen"]), ("scovhsp", ["sstart", "send", "slen"])];

/// A comparison of a column with a number, as in `pident>=50`.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    column: String,
    is_lower_limit: bool,
    is_strict: bool,
    limit: f64,
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (column, limit) = text.rsplit_once(['<', '>'])?;
            let number = limit.strip_prefix('=').unwrap_or(limit).trim();
            Some(Self {
                column: Some(column.trim()).filter(|name| !name.is_empty())?.into(),
                is_lower_limit: text[column.len()..].starts_with('>'),
                is_strict: !limit.starts_with('='),
                limit: number.parse().ok().filter(|limit: &f64| !limit.is_nan())?,
            })
        };
        let form = "a column, one of >=, >, <= and <, and a number";
        parse().ok_or_else(|| Error::new(format!("{text:?} is not {form}")))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = if self.is_lower_limit { '>' } else { '<' };
        let equal = if self.is_strict { "" } else { "=" };
        write!(f, "{}{side}{equal}{}", self.column, number_text(self.limit))
    }
}

impl Condition {
    pub(crate) fn column(&self) -> &str {
        &self.column
    }

    /// The numbers for which it holds. BLAST gives identity and coverage in percent, and MMseqs2
    /// as fractions, so a limit in the one tool's terms is converted for the other's table.
    fn range(&self, holds_fractions: bool, is_own_name: bool) -> RangeInclusive<f64> {
        let is_share = matches!(hit_field(&self.column), Some("pident" | "qcovhsp" | "scovhsp"));
        let names_fraction = ["fident", "qcov", "tcov"].contains(&&*self.column) && !is_own_name;
        // Moving the point in the text gives the number that a file would hold.
        let shifted =
            |places: i32| format!("{}e{places}", self.limit).parse().unwrap_or(self.limit);
        let limit = match holds_fractions {
            true if is_share && self.limit > 1.0 => shifted(-2),
            false if names_fraction && self.limit <= 1.0 => shifted(2),
            _ => self.limit,
        };
        match (self.is_lower_limit, self.is_strict) {
            (true, false) => limit..=f64::INFINITY,
            (true, true) => limit.next_up()..=f64::INFINITY,
            (false, false) => f64::NEG_INFINITY..=limit,
            (false, true) => f64::NEG_INFINITY..=limit.next_down(),
        }
    }
}

/// Makes `plan` keep only the rows that meet all `conditions`. `ids` may give their lengths.
pub(crate) fn add_filter(
    plan: &mut ReadPlan,
    conditions: &[Condition],
    schema: &Schema,
    ids: Option<&IdList>,
) -> Result<()> {
    let has_value = !plan.numbers.is_empty();
    let no_edge = if has_value { plan.allow.no_edge() } else { f64::NEG_INFINITY };
    let mut filter = Filter { has_value, no_edge, ..Filter::default() };
    for condition in conditions {
        let name = &condition.column;
        let coverage = COVERAGES.iter().find(|(field, _)| hit_field(name) == Some(field));
        filter.tests.push(match (schema.find(name), coverage) {
            (Ok(column), _) => {
                let holds_fractions = range(schema.numbers(column)).1 <= 1.0;
                let range = condition.range(holds_fractions, schema.header(column) == Some(name));
                (Tested::Number(place_of(column, plan)), range)
            }
            (Err(error), None) => return Err(error),
            (Err(_), Some(&(_, fields))) => {
                (find_coverage(name, fields, schema, ids, plan)?, condition.range(false, false))
            }
        });
    }
    let needs_lengths = |(measure, _): &(Tested, _)| {
        matches!(measure, Tested::Coverage { length: SequenceLength::OfId(_), .. })
    };
    if let Some(ids) = ids.filter(|_| filter.tests.iter().any(needs_lengths)) {
        for (id, length) in ids.with_lengths() {
            filter.lengths.insert(filter.ids.key(id.as_bytes())?, length);
        }
    }
    plan.filter = Some(Filter { width: plan.numbers.len(), ..filter });
    Ok(())
}

/// The place of a column among the numbers that are read, to which it is added if need be.
fn place_of(column: usize, plan: &mut ReadPlan) -> usize {
    plan.numbers.iter().position(|&other| other == column).unwrap_or_else(|| {
        plan.numbers.push(column);
        plan.numbers.len() - 1
    })
}

fn find_coverage(
    name: &str,
    [start, end, length]: [&str; 3],
    schema: &Schema,
    ids: Option<&IdList>,
    plan: &mut ReadPlan,
) -> Result<Tested> {
    let (Ok(first), Ok(last)) = (schema.find(start), schema.find(end)) else {
        fail!("there is no column {name:?}, nor {start} and {end} to work it out from");
    };
    // VSEARCH and USEARCH write -1 or `*` for the e-value of a global alignment.
    let is_global = |end: usize| {
        let mut e_values = schema.column(end + 1).peekable();
        e_values.peek().is_some() && e_values.all(|cell| cell.number == -1.0 || cell.text == "*")
    };
    if schema.find("send").is_ok_and(is_global) {
        fail!(
            "VSEARCH's ends span whole sequences, so {name:?} does not follow from them; have it write qcov and tcov with --userfields"
        );
    }
    let sequence = schema.find(if length == "qlen" { "qseqid" } else { "sseqid" }).ok();
    let side = plan.ids.iter().position(|&column| Some(column) == sequence);
    let has_lengths = ids.is_some_and(|ids| ids.with_lengths().next().is_some());
    let length = match (schema.find(length), side) {
        (Ok(column), _) => SequenceLength::Number(place_of(column, plan)),
        (_, Some(side)) if has_lengths => SequenceLength::OfId(side),
        _ => fail!(
            "there is no column {name:?}, nor {length} to work it out from"; "for a list of ids and lengths" => Setting::Ids
        ),
    };
    let starts_at_0 = |row| schema.number(row, first) == 0.0 && schema.number(row, last) > 0.0;
    let is_paf = schema.find("mapq").is_ok() || (0..schema.sampled).any(starts_at_0);
    let span = [first, last].map(|column| place_of(column, plan));
    Ok(Tested::Coverage { span, length, has_end: !is_paf })
}
