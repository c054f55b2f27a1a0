//! Results as R's lists, with all indices counted from 1.

use extendr_api::prelude::*;
use sparse_ap::NO_EXEMPLAR;
use sparse_ap_io::Names;
use sparse_ap_job::{Field, Vocabulary};

use crate::question::Answer;
use crate::words;

pub fn reply(
    Answer { fields, ids: names, site_ids, notes }: Answer,
    vocabulary: Vocabulary,
) -> Robj {
    let (value, notes) = (object(Field::Record(fields)), words::notes(&notes, vocabulary));
    // Points need no ids that are 1, 2, 3 and so on, but those of sites also tell their number.
    let names = names.filter(|names| !matches!(names, Names::Counted { first: 1, .. }));
    let [names, site_ids] = [names, site_ids].map(|names| names.as_ref().map_or(().into(), ids));
    list!(value = value, ids = names, site_ids = site_ids, notes = notes).into()
}

pub fn object(field: Field) -> Robj {
    let position = |&point: &u32| if point == NO_EXEMPLAR { i32::na() } else { point as i32 + 1 };
    match field {
        Field::Absent => ().into(),
        Field::Flag(flag) => flag.into(),
        Field::Count(count) => i32::try_from(count).map_or((count as f64).into(), Robj::from),
        Field::Real(number) => number.into(),
        Field::Text(text) => text.into(),
        Field::Texts(texts) => {
            Strings::from_values(texts.iter().map(|text| text.replace('\0', ""))).into()
        }
        Field::Flags(flags) => flags.into_iter().collect_robj(),
        Field::Counts(counts) => integers(counts.iter().map(|&count| count as i32)),
        Field::Reals(mut numbers) => {
            numbers.iter_mut().filter(|number| number.is_nan()).for_each(|nan| *nan = f64::na());
            numbers.as_slice().into()
        }
        Field::Indices(points) => integers(points.iter().map(position)),
        Field::List(fields) => List::from_values(fields.into_iter().map(object)).into(),
        Field::Record(fields) => {
            let pairs = fields.into_iter().map(|(name, field)| (name, object(field)));
            List::from_pairs(pairs.collect::<Vec<_>>()).into()
        }
    }
}

fn integers(values: impl ExactSizeIterator<Item = i32>) -> Robj {
    let mut vector: Robj = Integers::new(values.len()).into();
    let slots = vector.as_integer_slice_mut().into_iter().flatten();
    slots.zip(values).for_each(|(slot, value)| *slot = value);
    vector
}

/// Integers stay numbers if R's hold them.
fn ids(names: &Names) -> Robj {
    let small = |id: i128| i32::try_from(id).ok().filter(|id| !id.is_na());
    let numbers: Option<Vec<_>> = match names {
        &Names::Counted { first, count } => (first..).take(count).map(small).collect(),
        Names::Integers(ids) => ids.iter().copied().map(small).collect(),
        Names::Texts(_) => None,
    };
    let texts = || Strings::from_values((0..names.len() as u32).map(|point| names.get(point)));
    numbers.map_or_else(|| texts().into(), Robj::from)
}
