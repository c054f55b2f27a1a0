//! Reads which points should lead where there is a choice.

use std::path::Path;

use sparse_ap::share::Share;

use crate::error::{Error, Result, all_agree, fail};
use crate::formats::id_rows::{IdRows, IdTable, ids_and_numbers};
use crate::ids::directory::all_own_rows;
use crate::ids::names::Names;
use crate::ids::numbers::Decimal;
use crate::tables::request::Allow;
use crate::tables::text::table::TextOptions;

/// Numbers for some points. Higher ones come first, and points without one come last.
#[derive(Clone, Debug)]
pub enum Priorities {
    /// By id.
    Named(Vec<(String, f64)>),
    /// One for each point, in their order.
    Listed(Vec<f64>),
    /// Bare numbers. They are ids, unless there is one for each point and they do not name all points.
    Bare(Vec<String>),
}

impl Priorities {
    /// Reads `id number` lines, one number per point, or bare ids, which all have the same priority.
    pub fn read(path: &Path, text: &TextOptions) -> Result<Self> {
        Self::read_part(path, text, (0, 1))
    }

    /// The same for one process among several, which reads only its `part` of the lines.
    #[doc(hidden)]
    pub fn read_part(path: &Path, text: &TextOptions, part: (usize, usize)) -> Result<Self> {
        let read = || -> Result<_> {
            let mut list = IdTable::open(path, text, &["priorities", "priority"], "priority")?;
            if let Some(numbers) = list.numbers {
                let [ids, numbers] = ids_and_numbers(list.table.schema(), [list.ids, numbers]);
                (list.ids, list.numbers) = (ids, Some(numbers));
            }

            if list.numbers.is_none() && list.table.schema().is_numeric(list.ids) {
                return Ok(Self::Bare(list.read_bare()?));
            }
            let IdRows { ids, numbers, may_have_heading } =
                list.read(Allow::MinusInfinity, part)?;
            let has_heading = may_have_heading && numbers.is_empty();
            let values = numbers.into_iter().chain(std::iter::repeat(1.0));
            Ok(Self::Named(ids.into_iter().zip(values).skip(has_heading.into()).collect()))
        };
        read().map_err(|error| error.in_file(path))
    }

    /// One for each of `names`, with `-inf` for those left out, and how many ids are no points.
    pub fn for_points(&self, names: &Names) -> Result<(Vec<f64>, usize)> {
        self.all_for_points(&Share::default(), names)
    }

    /// The same for a process's `share` of a graph.
    #[doc(hidden)]
    pub fn all_for_points(&self, share: &Share, names: &Names) -> Result<(Vec<f64>, usize)> {
        let points = share.whole_points(names.len());
        let pairs = match self {
            Self::Listed(values) if values.len() == points => {
                return Ok((share.picked(values.clone()), 0));
            }
            Self::Listed(values) => {
                fail!("there are {} priorities for {points} points", values.len())
            }
            Self::Bare(numbers) => return all_for_bare(numbers, share, names),
            Self::Named(pairs) => pairs,
        };
        let (find, mut values, mut strangers) =
            (names.finder(), vec![f64::NEG_INFINITY; names.len()], 0);
        let (ids, given) = (pairs.iter().map(|pair| &pair.0), pairs.iter().map(|pair| pair.1));
        let own = (!share.is_whole()).then(|| all_own_rows(share, names, ids, given));
        let filled = own.as_ref().unwrap_or(pairs).iter().try_for_each(|(id, value)| {
            let Some(point) = find(id) else {
                strangers += 1;
                return Ok(());
            };
            let earlier = std::mem::replace(&mut values[point as usize], *value);
            if earlier.is_finite() && earlier != *value {
                fail!("{id:?} has two priorities, {earlier} and {value}");
            }
            Ok(())
        });
        all_agree(share, filled)?;
        let [strangers, all] = [strangers, pairs.len()].map(|count| share.all_total(count));
        all_agree(
            share,
            match pairs.first() {
                Some((id, _)) if strangers == all => Err(Error::new(format!(
                    "none of the ids with a priority, such as {id:?}, is a point of the input"
                ))),
                _ => Ok((values, strangers)),
            },
        )
    }
}

/// Every process has all the `numbers`.
fn all_for_bare(numbers: &[String], share: &Share, names: &Names) -> Result<(Vec<f64>, usize)> {
    let ids = numbers.iter().filter(|_| share.rank().0 == 0).map(|id| (id.clone(), 1.0));
    let by_id = Priorities::Named(ids.collect()).all_for_points(share, names);
    let names_all = by_id.as_ref().is_ok_and(|(values, _)| !values.contains(&f64::NEG_INFINITY));
    let parse = |number: &String| Decimal::Either.parse(number.as_bytes());
    let has_heading = numbers.first().is_some_and(|first| parse(first).is_none());
    let numbers = &numbers[has_heading.into()..];
    let is_list = share.all_any(!names_all) && numbers.len() == share.whole_points(names.len());
    match numbers
        .iter()
        .map(|number| parse(number).filter(|value| *value < f64::INFINITY))
        .collect()
    {
        Some(values) if is_list => Ok((share.picked(values), 0)),
        _ => by_id,
    }
}
