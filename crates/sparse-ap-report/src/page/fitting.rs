//! What a page gives up to stay small: its texts first, then its choice of axes, and then the ends of
//! its names and its further levels of groups.

use super::listing::Listing;
use super::packing::{Packed, pack};
use crate::figure::Error;
use crate::map::Map;

/// The size of a page of up to 100,000 points, less some for the words about what it leaves out.
const ROOM: usize = 4_990_000;
const ROOM_PER_POINT: usize = ROOM / 100_000;
/// A longer name is shortened even where there is room.
const LONGEST_NAME: usize = 400;
/// The same for a text.
const LONGEST_TEXT: usize = 2000;

/// The packed data of a page.
pub(super) struct Fitted {
    pub columns: String,
    /// How many levels of groups the columns hold.
    pub levels: usize,
    /// The ids, and then the names of any labels.
    pub names: Packed,
    pub texts: Packed,
}

impl Fitted {
    /// The rest of the page has `taken` so many bytes.
    pub fn new(listing: &Listing<'_>, map: Option<&Map>, taken: usize) -> Result<Self, Error> {
        let (subject, ids) = (listing.subject, listing.column(listing.subject.name));
        let ids = [&ids[..], subject.classes.map_or(&[], |classes| classes.names)];
        let all_room = ROOM.max(ROOM_PER_POINT * listing.points.len());
        let pack_all = || {
            let unpacked = listing.columns(map);
            pack(&unpacked).map(|columns| (unpacked, columns))
        };
        let (all, names) = rayon::join(pack_all, || Packed::new(&ids, LONGEST_NAME, all_room));
        let ((mut unpacked, mut columns), mut names) = (all?, names?);
        // Where points are left out, the columns hold their totals and have room of their own, so they stay whole.
        let room = |columns: &str| match listing.left_out.is_empty() {
            true => all_room.saturating_sub(taken + columns.len()),
            false => all_room,
        };
        if names.text.len() > room(&columns) && unpacked.coordinates.len() > 2 {
            unpacked.coordinates.truncate(2);
            columns = pack(&unpacked)?;
        }
        // The start of the names matters more than further levels.
        let (needed, mut levels) = (names.text.len().min(all_room / 2), subject.levels.len());
        while needed > room(&columns) && levels > 1 {
            levels -= 1;
            unpacked.partitions.remove(levels);
            columns = pack(&unpacked)?;
        }
        if names.text.len() > room(&columns) {
            names = Packed::new(&ids, LONGEST_NAME, room(&columns))?;
        }
        let texts = subject.texts.map(|texts| listing.column(|i| texts[i as usize].clone()));
        let room = room(&columns).saturating_sub(names.text.len());
        let texts = Packed::new(&Vec::from_iter(texts.as_deref()), LONGEST_TEXT, room)?;
        Ok(Self { columns, levels, names, texts })
    }
}
