//! The one rule that gives the values to the points.
//!
//! Values go by position if there is one for each point, unless the ids that come with them are
//! plainly those of the points. Otherwise they go by id, and ids that are no points are counted.

use std::fmt::Debug;

use sparse_ap::share::{Ranks, Share};

use crate::error::{Error, Result, agree, fail};
use crate::ids::directory::own_rows;
use crate::ids::labels::Labels;
use crate::ids::names::Names;
use crate::note::Note;
use crate::per_point::kind::{Spelling, ValueKind};
use crate::per_point::values::{Doubt, Listed, Named, PerPoint};
use crate::setting::Setting;

/// What a point gets whose id is not given.
#[derive(Clone, Debug)]
pub enum Missing<T> {
    /// An error.
    Refused,
    /// This value. Some id must be a point, since nothing else would show a wrong list.
    Value(T),
    /// The point's own value in this list of all points.
    Usual(Vec<T>),
}

/// Values that have found their points.
#[derive(Clone, Debug)]
pub struct Matched<T> {
    /// The values, in the order of the points.
    pub values: T,
    /// Counts any ids that are no points, or says that labels went by position.
    pub note: Option<Note>,
}

impl PerPoint<f64> {
    /// One number for each of `names`.
    pub fn for_points(
        &self,
        kind: ValueKind,
        names: &Names,
        missing: Missing<f64>,
    ) -> Result<Matched<Vec<f64>>> {
        self.for_points_on(&Ranks::default(), &Share::default(), kind, names, missing)
    }

    /// One number for each point of a process's `share` of a graph, which have these `names`.
    #[doc(hidden)]
    pub fn for_points_on(
        &self,
        ranks: &Ranks,
        share: &Share,
        kind: ValueKind,
        names: &Names,
        missing: Missing<f64>,
    ) -> Result<Matched<Vec<f64>>> {
        let find = |named: &Named<f64>| match named.is_part {
            true => FoundRows {
                rows: own_rows(ranks, names, &named.ids, &named.values),
                given: ranks.total(named.ids.len()),
            },
            false => named.find(names),
        };
        let mut matched =
            self.matched(ranks, share, kind, names, self.named.as_ref().map(find), &missing)?;
        if let Missing::Usual(usual) = missing {
            // A data frame has NaN for a value that is not given.
            let gaps = matched.values.iter_mut().zip(usual).filter(|(value, _)| value.is_nan());
            gaps.for_each(|(value, usual)| *value = usual);
        }
        Ok(matched)
    }
}

impl PerPoint<String> {
    /// One text for each of `names`, which is empty for a point that is left out.
    pub fn texts(&self, kind: ValueKind, names: &Names) -> Result<Matched<Vec<String>>> {
        let swapped = self.swapped(names);
        let given = swapped.as_ref().unwrap_or(self);
        let may_have_heading = given.listed.as_ref().is_some_and(|listed| listed.may_have_heading);
        let find = |named: &Named<String>| {
            let has_heading = may_have_heading
                && named.ids.first().is_some_and(|id| names.finder()(id).is_none());
            FoundRows { given: named.ids.len() - usize::from(has_heading), ..named.find(names) }
        };
        let (found, missing) = (given.named.as_ref().map(find), Missing::Value(String::new()));
        given.matched(&Ranks::default(), &Share::default(), kind, names, found, &missing)
    }

    /// The known classes of `names`.
    pub fn labels(&self, names: &Names) -> Result<Matched<Labels>> {
        let Matched { values, note } = self.texts(ValueKind::LABELS, names)?;
        Ok(Matched { values: Labels::new(values.iter().map(String::as_str)), note })
    }

    /// A file's two columns the other way round, if only the second names the points.
    fn swapped(&self, names: &Names) -> Option<Self> {
        let (named, listed, find) = (self.named.as_ref()?, self.listed.as_ref()?, names.finder());
        let points = |column: &[String]| {
            column.iter().filter_map(|id| find(id)).collect::<foldhash::HashSet<_>>().len()
        };
        let is_swapped = names.has_words()
            && points(&named.ids) == 0
            && 2 * points(&named.values) > named.values.len();
        is_swapped.then(|| Self {
            heading: None,
            path: self.path.clone(),
            listed: Some(Listed { values: named.ids.clone(), ..*listed }),
            named: Some(Named::new(named.values.iter().cloned().zip(named.ids.iter().cloned()))),
        })
    }
}

/// The rows whose ids are points of this process.
struct FoundRows<T> {
    rows: Vec<(u32, T)>,
    /// The number of all rows, in all processes.
    given: usize,
}

impl<T: Clone> Named<T> {
    fn find(&self, names: &Names) -> FoundRows<T> {
        let are_positions = self.doubt == Doubt::Positions && !names.has_numbers();
        let positions = Names::Counted { first: 0, count: names.len() };
        let find = if are_positions { &positions } else { names }.finder();
        let pairs = self.ids.iter().zip(&self.values);
        let rows = pairs.filter_map(|(id, value)| Some((find(id)?, value.clone()))).collect();
        FoundRows { rows, given: self.ids.len() }
    }
}

impl<T: Clone> Listed<T> {
    /// The values, if there is one for each of so many `points`.
    fn fitting(&self, points: usize) -> Option<Vec<T>> {
        match &self.values[..] {
            all if all.len() == points => Some(all.into()),
            [_, rest @ ..] if self.may_have_heading && rest.len() == points => Some(rest.into()),
            [value] if self.may_repeat => Some(vec![value.clone(); points]),
            _ => None,
        }
    }
}

/// What going by id gives.
struct ById<T> {
    values: Vec<Option<T>>,
    /// The error for a point that has two different values.
    clash: Option<Error>,
    /// The points that have a value, in all processes.
    named: usize,
    /// The rows whose ids are no points, in all processes.
    strangers: usize,
}

impl<T: Clone + Debug + PartialEq> ById<T> {
    fn new(
        ranks: &Ranks,
        share: &Share,
        kind: ValueKind,
        names: &Names,
        found: FoundRows<T>,
    ) -> Self {
        let own_rows = found.rows.iter().filter(|(point, _)| share.is_own(*point as usize)).count();
        let (mut values, mut clash) = (vec![None; names.len()], None);
        for (point, value) in found.rows {
            match &values[point as usize] {
                Some(earlier) if *earlier != value && clash.is_none() => {
                    let (id, plural) = (names.get(point), kind.plural);
                    let message = format!("{id:?} has two {plural}, {earlier:?} and {value:?}");
                    clash = Some(Error::new(message));
                }
                _ => values[point as usize] = Some(value),
            }
        }
        let named = ranks.total(share.own(names.len()).filter(|&i| values[i].is_some()).count());
        if named < share.whole_points(names.len()) && !matches!(names, Names::Counted { .. }) {
            // Rows of a data frame may share an id, and then they share its value.
            let find = names.finder();
            for point in 0..names.len() {
                if values[point].is_none()
                    && let Some(twin) = find(&names.get(point as u32))
                {
                    values[point] = values[twin as usize].clone();
                }
            }
        }
        Self { values, clash, named, strangers: found.given - ranks.total(own_rows) }
    }

    /// Whether the ids are plainly those of the `points`. Ids in `doubt` must name all of them.
    fn convinces(&self, ranks: &Ranks, share: &Share, doubt: Doubt, names: &Names) -> bool {
        let points = share.whole_points(names.len());
        let is_in_doubt = doubt == Doubt::Values || doubt == Doubt::RowNumbers && names.counts_up();
        let has_clash = ranks.any(self.clash.is_some());
        self.named == points || !is_in_doubt && !has_clash && 2 * self.named > points
    }

    fn filled(self, kind: ValueKind, names: &Names, missing: &Missing<T>) -> Result<Vec<T>> {
        let fill = |(point, value): (usize, Option<T>)| match (value, missing) {
            (Some(value), _) => Ok(value),
            (None, Missing::Value(value)) => Ok(value.clone()),
            (None, Missing::Usual(values)) if point < values.len() => Ok(values[point].clone()),
            (None, _) => {
                let (id, noun) = (names.get(point as u32), kind.noun);
                let advice = kind
                    .fallback
                    .map(|setting| ("for the points that are left out", setting.clone()));
                let error = Error::new(format!("{} {id:?} has no {noun}", kind.holder));
                Err(Error { advice: Vec::from_iter(advice), ..error })
            }
        };
        self.clash.map_or_else(|| self.values.into_iter().enumerate().map(fill).collect(), Err)
    }
}

impl<T: Clone + Debug + PartialEq> PerPoint<T> {
    fn matched(
        &self,
        ranks: &Ranks,
        share: &Share,
        kind: ValueKind,
        names: &Names,
        found: Option<FoundRows<T>>,
        missing: &Missing<T>,
    ) -> Result<Matched<Vec<T>>> {
        let points = share.whole_points(names.len());
        let doubt = self.named.as_ref().map_or(Doubt::None, |named| named.doubt);
        let by_id = found.map(|found| ById::new(ranks, share, kind, names, found));
        let by_position =
            self.listed.as_ref().and_then(|listed| listed.fitting(points)).filter(|_| {
                by_id.as_ref().is_none_or(|by_id| !by_id.convinces(ranks, share, doubt, names))
            });
        let matched = match (by_position, by_id) {
            (Some(values), _) => {
                // A file of labels is often written for the points' ids, in an order of its own.
                let is_risky =
                    kind.spelling == Spelling::Text && self.path.is_some() && !names.counts_up();
                let note = is_risky.then_some(Note::LabelsInOrder);
                Ok(Matched { values: share.picked(values), note })
            }
            (None, Some(ById { named: 0, strangers: 1.., .. }))
                if matches!(missing, Missing::Value(_)) =>
            {
                self.no_point(kind, points)
            }
            (None, Some(by_id)) if by_id.named + 1 == points && self.is_shifted(names) => {
                let first = u32::from(names.get(0) == "0");
                let error = Error::new(format!(
                    "these ids count from {first}, but the {}s do not",
                    kind.holder
                ));
                Err(error.advise("to number the points alike", Setting::IndexBase(Some(first))))
            }
            (None, Some(by_id)) => {
                let ids = by_id.strangers;
                let note = Note::Strangers { noun: kind.noun, holder: kind.holder, ids };
                let note = (ids > 0).then_some(note);
                by_id.filled(kind, names, missing).map(|values| Matched { values, note })
            }
            (None, None) => self.no_point(kind, points),
        };
        agree(ranks, matched.map_err(|error| error.in_any_file(self.path())))
    }

    /// Whether the ids run on to n for points from 0, or start at 0 for points from 1.
    fn is_shifted(&self, names: &Names) -> bool {
        let Names::Counted { first: first @ 0..=1, count } = *names.as_numbers() else {
            return false;
        };
        let beyond = if first == 0 { count } else { 0 }.to_string();
        self.named
            .as_ref()
            .is_some_and(|named| named.ids.len() <= count + 1 && named.ids.contains(&beyond))
    }

    /// The error for values that fit the `points` neither by id nor by position.
    fn no_point<U>(&self, kind: ValueKind, points: usize) -> Result<U> {
        let ValueKind { noun, plural, holder, .. } = kind;
        let ids = self.named.iter().flat_map(|named| &named.ids);
        let count = self.listed.as_ref().map_or(0, |listed| listed.values.len());
        match ids.rev().find(|id| !id.is_empty()) {
            Some(id) => {
                fail!("none of the ids with a {noun}, such as {id:?}, is a {holder} of the input")
            }
            None if self.path.is_none() => {
                fail!("there are {count} {plural} for {points} {holder}s")
            }
            None => fail!(
                "there are {count} {plural} for {points} {holder}s; write `id {noun}` lines";
                "or if ids are positions" => Setting::Size(None)
            ),
        }
    }
}
