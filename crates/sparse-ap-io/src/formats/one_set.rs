//! Whether the two columns of a list are the ids of one set of points, and so make a graph at all.

use foldhash::HashSet;

use crate::error::{Error, Result, fail};
use crate::formats::sample::{HAND_TYPED, Sample};
use crate::ids::names::Names;
use crate::ids::numbers::{SCAN, range};
use crate::setting::{GraphFormat, Setting};
use crate::tables::reader::ReadRows;

/// What is known of the two columns of a list before it is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ids {
    /// The format or the user says that they name one set of points.
    OfOneSet,
    Texts,
    /// Integers, which a heading or an option shows to be ids.
    Integers,
    /// Integers, which may be measurements too.
    Numbers,
}

impl Ids {
    /// Whether such ids could name two kinds of things, and show it by this `sign`.
    pub fn allow(self, sign: TwoKinds) -> bool {
        self != Self::OfOneSet && (self != Self::Texts || sign == TwoKinds::Apart)
    }
}

/// How a list shows that its two ends are different kinds of things.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TwoKinds {
    /// No id is in both columns.
    Apart,
    /// Each column counts up to a number of its own, and equal numbers meet as if by chance.
    Counted,
    /// Equal numbers are no nearer than others, which matters if the values are distances.
    FarFromItself,
}

impl TwoKinds {
    pub fn find(sample: &Sample<'_>) -> Option<Self> {
        let pairs = || sample.entries.iter().filter(|t| t.0 != t.1);
        let is_target = &sample.flags(pairs().map(|t| t.1))[..];
        // Pairs and stars, such as representatives with their members, have fewer entries than points.
        if sample.total > sample.points && !pairs().any(|t| is_target[t.0 as usize]) {
            let goes_on = sample.further(move |i, k| is_target[i as usize] && i != k);
            let edges = pairs().count();
            let ends: HashSet<_> = pairs().flat_map(|t| [t.0, t.1]).collect();
            let is_whole = sample.entries.len() == sample.total;
            return (goes_on.is_empty() && edges > 0 && (!is_whole || edges > ends.len()))
                .then_some(Self::Apart);
        } else if sample.total <= HAND_TYPED
            || !(pairs().any(|t| t.0 < t.1) && pairs().any(|t| t.0 > t.1))
        {
            return None;
        }
        let ends =
            pairs().fold([0; 2], |[sources, targets], t| [t.0.max(sources), t.1.max(targets)]);
        let (fewer, more) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        if more - fewer > 2.max(more / 10) {
            // In one set, either no point is paired with itself, or all are, and with one value.
            let mut own = sample.further(|i, k| i == k);
            own.retain(|t| t.2.is_finite());
            let (least, most) = range(own.iter().map(|t| t.2));
            let shared = (0..=fewer).filter(|&point| sample.is_kept(point)).count();
            let is_diagonal = least >= most && 10 * own.len() >= 9 * shared;
            // Few sites for many homes may never meet their own number.
            return ((!own.is_empty() || ends[1] < ends[0] / 10) && !is_diagonal)
                .then_some(Self::Counted);
        }
        let is_far = sample.rows().filter(|row| {
            let (least, most) = range(row.iter().map(|t| t.2));
            row.iter().any(|t| t.0 == t.1 && least < t.2 && t.2 < most)
        });
        (2 * is_far.count() > sample.rows().count()).then_some(Self::FarFromItself)
    }

    pub fn question(self) -> Error {
        let reason = match self {
            Self::Apart => "no id is in both columns",
            Self::Counted | Self::FarFromItself => "equal numbers in them pair up like any others",
        };
        Error::new(format!(
            "the two columns seem to name different kinds of things, since {reason}"
        ))
        .advise("for points and then the sites that may lead them", Setting::Bipartite)
        .advise("if any of them may stand for any other", Setting::Format(GraphFormat::Edges))
        .advise("for rows of features", Setting::Points)
    }
}

/// Fails if two columns of integers are more like measurements than like ids.
///
/// Ids either number the points, and leave few gaps, or recur in the other column far more often than
/// the numbers beside them do. For measurements, a number is as likely there as the next one.
pub(crate) fn refuse_measurements(read: &ReadRows, names: &Names) -> Result<()> {
    /// The numbers on either side that show what chance gives.
    const SHIFTS: [i128; 8] = [-4, -3, -2, -1, 1, 2, 3, 4];
    let (Names::Integers(ids), rows) = (names, read.rows) else { return Ok(()) };
    let step = ids.windows(2).map(|pair| pair[1].saturating_sub(pair[0])).min().unwrap_or(1).max(1);
    let (count, lowest, highest) = (ids.len() as i128, ids[0], ids[ids.len() - 1]);
    let is_numbering =
        lowest >= 0 && (highest / 4 * 3 <= count || (highest - lowest) / step < count + count / 32);
    let is_count = |value: &f64| *value >= 0.0 && value.fract() == 0.0;
    if is_numbering || !read.numbers.iter().take(SCAN).all(is_count) {
        return Ok(());
    }
    let [first, second] = [0, 1].map(|end| -> HashSet<_> {
        read.ids[end].iter().take(SCAN).map(|&point| ids[point as usize]).collect()
    });
    let met = |shift: i128| {
        let shift = shift.saturating_mul(step);
        first.iter().filter(|id| second.contains(&id.saturating_add(shift))).count() as f64
    };
    let chance = SHIFTS.map(met).iter().sum::<f64>() / SHIFTS.len() as f64;
    let deviation = (1.0 + chance * (1.0 - chance / first.len().min(second.len()) as f64)).sqrt();
    let are_ids = match rows {
        0..=3 => true,
        4..=HAND_TYPED => 10 * ids.len() <= 9 * 2 * rows,
        _ => met(0) > chance + 3.0 * deviation,
    };
    if !are_ids {
        fail!(
            "the first two columns do not look like the ids of one set of points"; "for rows of features" => Setting::Points, "for edges" => Setting::Format(GraphFormat::Edges)
        );
    }
    Ok(())
}
