//! Picks a row's best entries.

use crate::quantile::key_of;

/// Memory that is reused from row to row.
#[derive(Default)]
pub struct Best {
    entries: Vec<(u32, f64)>,
    keys: Vec<u64>,
}

impl Best {
    /// The `count` entries with the largest values, of those that are `wanted`, in their given order.
    /// Of equal ones, the earlier are taken.
    #[inline]
    pub fn of(
        &mut self,
        entries: impl Iterator<Item = (u32, f64)>,
        count: usize,
        wanted: impl Fn(u32, f64) -> bool,
    ) -> &[(u32, f64)] {
        let Self { entries: kept, keys } = self;
        kept.resize(kept.len().max(entries.size_hint().1.unwrap_or(0)), (0, 0.0));
        // Writing every entry, and moving on only for some, spares a branch that cannot be predicted.
        let mut len = 0;
        for (column, value) in entries {
            kept[len] = (column, value);
            len += usize::from(wanted(column, value));
        }
        if len <= count || count == 0 {
            return &kept[..len.min(count)];
        }
        keys.clear();
        keys.extend(kept[..len].iter().map(|&(_, value)| key_of(value)));
        let (_, &mut lowest, above) = keys.select_nth_unstable(len - count);
        let (mut ties, mut taken) = (1 + above.iter().filter(|&&key| key == lowest).count(), 0);
        for place in 0..len {
            let key = key_of(kept[place].1);
            let is_tie = key == lowest && ties > 0;
            kept[taken] = kept[place];
            taken += usize::from((key > lowest) | is_tie);
            ties -= usize::from(is_tie);
        }
        &kept[..count]
    }
}
