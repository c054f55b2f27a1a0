//! Tells titles and headers from the rows below them.

use std::collections::HashSet;

use crate::ids::numbers::{is_missing, is_number, parse_integer};
use crate::tables::schema::Counts;
use crate::tables::text::lines::{Line, cells};
use crate::tables::words;

/// The first row and the full width of a lower triangle, whose rows grow by one field each.
pub(super) fn find_triangle(lines: &[Line<'_>], is_whole: bool) -> Option<(usize, usize)> {
    let steps = lines.windows(2).rev().take_while(|pair| pair[0].width() + 1 == pair[1].width());
    let (above, rows) = lines.split_at(lines.len().checked_sub(steps.count() + 1)?);
    let are_values = |line: &Line<'_>| {
        line.record.fields[1..].iter().all(|f| is_number(f) || is_missing(f) || f[..] == *b"-")
    };
    if rows.len() < 3 || rows[0].width() > 2 || !rows.iter().all(are_values) {
        return None;
    }
    let header = above.last().filter(|header| header.width() + 1 >= rows.len());
    let is_label = |field: &[u8]| {
        header.is_some_and(|header| header.record.fields.iter().any(|f| f[..] == *field))
    };
    let has_names = rows[0].width() == 2
        || rows.iter().all(|line| !is_number(line.field(0)) || is_label(line.field(0)));
    // Without names, only a diagonal shows that no first row is missing.
    if !has_names && rows.iter().any(|line| line.field(line.width() - 1) != rows[0].field(0)) {
        return None;
    }
    let points = match header {
        _ if is_whole => rows.len(),
        Some(header) => {
            header.width() - usize::from(has_names && header.field(0) != rows[0].field(0))
        }
        None => return None,
    };
    Some((above.len(), points + usize::from(has_names)))
}

/// The width of a matrix whose `header` names these `rows`. Theirs do not show it, if they end in
/// blank cells.
pub(super) fn width_of_named(
    header: &Line<'_>,
    rows: &[Line<'_>],
    is_whole: bool,
) -> Option<usize> {
    let mut names: HashSet<_> = header.record.fields[1..].iter().map(|name| &name[..]).collect();
    let is_square = rows.len() > 1 && (!is_whole || rows.len() == names.len());
    let fits = |row: &Line<'_>| names.remove(row.field(0)) && row.width() <= header.width();
    (is_square && !is_number(header.field(0)) && rows.iter().all(fits)).then_some(header.width())
}

/// The lines above the data, less a last one that only gives units for the one before it.
pub(super) fn without_units<'a, 'b>(above: &'a [Line<'b>]) -> &'a [Line<'b>] {
    let is_unit = |field: &[u8]| field.len() < 4 || matches!(field, [b'(' | b'[', ..]);
    match above {
        [.., names, units]
            if names.width() >= units.width()
                && units.record.fields.iter().all(|field| is_unit(field))
                && !words::heads_edges(&units.texts())
                && !names.record.fields.iter().any(|field| field.is_empty())
                && (0..names.width())
                    .any(|c| !units.field(c).first().is_some_and(u8::is_ascii_alphanumeric)) =>
        {
            &above[..above.len() - 1]
        }
        _ => above,
    }
}

/// Whether a line near the top is meant as data, sound or not, rather than as a title or header.
pub(super) fn is_data(lines: &[Line<'_>], row: usize, is_numeric: &[bool]) -> bool {
    let (line, below) = (&lines[row], &lines[row + 1..]);
    let recurs = |column: usize| {
        let field = line.field(column);
        let is_same_name = |other: &Line<'_>| {
            (0..2).any(|c| other.field(c) == field) && other.record.fields != line.record.fields
        };
        !field.is_empty() && is_numeric.get(column) != Some(&true) && below.iter().any(is_same_name)
    };
    if below.is_empty() {
        return line.record.fields.iter().any(|field| is_number(field))
            || !words::heads_edges(&line.texts())
                && !line.field(0).is_empty()
                && (row > 0 || line.width() > 1);
    } else if line.field(0).is_empty() && !below[0].field(0).is_empty()
        || numbers_its_columns(line, below)
        || heads_numbered_ids(line, below)
        || names_the_rows(line, below)
    {
        return false;
    } else if line.record.fields.iter().all(|field| is_number(field))
        || is_row_with_gaps(&lines[..row], line, is_numeric)
    {
        return true;
    } else if line.width() != is_numeric.len() {
        let is_matrix_header = line.width() + 1 == is_numeric.len() && line.width() > 2;
        return line.width() > 1
            && !is_matrix_header
            && (recurs(0) || recurs(1) || is_number(line.field(0)) && is_number(line.field(1)));
    }
    let numeric = || (0..is_numeric.len()).filter(|&c| is_numeric[c]).map(|c| line.field(c));
    let values = numeric().filter(|field| is_number(field) || is_missing(field)).count();
    // Where some ids are numbers and others names, a column of them may pass for one of numbers.
    let has_names_below = |column: usize| below.iter().any(|other| !is_number(other.field(column)));
    let is_edge = is_numeric.len() == 3
        && is_numeric[2]
        && is_number(line.field(2))
        && (0..2).all(has_names_below);
    match numeric().count() {
        _ if is_edge => true,
        0 => {
            recurs(0)
                || recurs(1)
                || !words::heads_edges(&line.texts())
                    && !words::heads_edges(&below[0].texts())
                    && !is_unlike_names(line, below)
        }
        count if 2 * values >= count => true,
        // A single column has no names that could recur, and its headings start with no digit.
        _ if is_numeric.len() == 1 => line.field(0).first().is_some_and(u8::is_ascii_digit),
        count => count == 1 && (recurs(0) || recurs(1)) && !words::heads_edges(&line.texts()),
    }
}

/// Whether a line has numbers or gaps wherever the rows have numbers. A title is like that too, so
/// the line must have several numbers, or stand below a header.
fn is_row_with_gaps(above: &[Line<'_>], line: &Line<'_>, is_numeric: &[bool]) -> bool {
    let columns = || (0..is_numeric.len()).filter(|&column| is_numeric[column]);
    let is_gap = |field: &[u8]| is_missing(field) || field.starts_with(b"#");
    let numbers = columns().filter(|&column| is_number(line.field(column))).count();
    let gaps = columns().filter(|&column| is_gap(line.field(column))).count();
    // pandas may name its index in a line of its own, below an empty corner.
    let is_header = |header: &Line<'_>| {
        columns().all(|column| !header.field(column).is_empty())
            && (numbers > 0 || !header.field(0).is_empty())
    };
    gaps > 0
        && numbers + gaps == columns().count()
        && line.width() <= is_numeric.len()
        && (numbers > 1 || above.last().is_some_and(is_header))
}

fn is_digits(field: &[u8]) -> bool {
    field.iter().all(|&byte| byte.is_ascii_digit() || byte == b'-')
}

/// Whether the fields from the `first` on rise in steps of one.
fn counts_up(line: &Line<'_>, first: usize) -> bool {
    let number = |c: usize| parse_integer(line.field(c)).filter(|_| is_digits(line.field(c)));
    let follows = |c: usize| number(c).is_some_and(|n| number(c - 1) == n.checked_sub(1));
    line.width() > first + 1 && (first + 1..line.width()).all(follows)
}

/// Whether the first of the `rows` is too like the others to be a header itself.
pub(super) fn starts_with_a_row(rows: &[Line<'_>], is_numeric: &[bool]) -> bool {
    let (first, others) = (&rows[0], &rows[1..]);
    let shares_a_name =
        |row: &Line<'_>| row.record.fields.iter().any(|f| first.record.fields.contains(f));
    let is_alike = match is_numeric.iter().rposition(|&is| is) {
        Some(c) => others.iter().any(|row| is_digits(row.field(c)) == is_digits(first.field(c))),
        None => others.iter().any(shares_a_name),
    };
    (is_alike || others.is_empty()) && !counts_up(first, 0)
}

/// Whether the first column could name the `rows`, as that of R does under no heading.
pub(super) fn are_named(rows: &[Line<'_>]) -> bool {
    cells(rows, 0).collect::<HashSet<_>>().len() == rows.len()
}

/// Headings such as `0,1,2` from pandas, or years. They could be data, unless no other row looks like them.
fn numbers_its_columns(line: &Line<'_>, below: &[Line<'_>]) -> bool {
    let is_unlike_below = |column: usize| below.iter().all(|other| !is_digits(other.field(column)));
    let first = usize::from(!is_digits(line.field(0)));
    let is_from_pandas =
        line.field(0) == b"0" && below.len() > 3 && is_unlike_below(line.width() - 1);
    counts_up(line, first) && (is_from_pandas || (first..line.width()).all(is_unlike_below))
}

/// `ID,101,102` is a header where only numbers stand below the `ID`.
fn heads_numbered_ids(line: &Line<'_>, below: &[Line<'_>]) -> bool {
    str::from_utf8(line.field(0)).is_ok_and(|corner| !corner.is_empty() && words::is_id(corner))
        && cells(below, 0).all(is_number)
}

/// R heads a matrix with its row names, and leaves out the corner.
fn names_the_rows(line: &Line<'_>, below: &[Line<'_>]) -> bool {
    line.width() > 1
        && (2..=line.width()).contains(&below.len())
        && below.iter().enumerate().all(|(row, other)| {
            other.width() == line.width() + 1 && other.field(0) == line.field(row)
        })
}

/// Whether two words are of another shape than all the names `below`, as `left right` is above `P1 P2`.
fn is_unlike_names(line: &Line<'_>, below: &[Line<'_>]) -> bool {
    /// So many rows show what their names look like. Fewer will do where all names are numbered.
    const ENOUGH_ROWS: usize = 20;
    let shape = |name: &[u8]| {
        [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase]
            .map(|is_of_class| name.iter().any(is_of_class))
    };
    let shapes: HashSet<_> =
        below.iter().flat_map(|row| [0, 1].map(|c| shape(row.field(c)))).collect();
    let are_numbered = below.len() > 2 && shapes.iter().all(|[has_digits, ..]| *has_digits);
    let is_unlike = |word: &[u8]| !is_number(word) && !shapes.contains(&shape(word));
    (are_numbered || below.len() >= ENOUGH_ROWS) && (0..2).all(|c| is_unlike(line.field(c)))
}

/// A first line of a few whole numbers, or the `p edge 9 12` of DIMACS and PACE among their `c`
/// comments. Also gives the number of lines up to the first row.
pub(super) fn find_counts(lines: &[Line<'_>]) -> Option<(Counts, usize)> {
    let remarks = |lines: &[Line<'_>]| lines.iter().take_while(|l| l.field(0) == b"c").count();
    let (above, [line, below @ ..]) = lines.split_at(remarks(lines)) else { return None };
    let is_problem = line.field(0) == b"p" && line.width() > 3 && !is_number(line.field(1));
    let fields = &line.record.fields[if is_problem { 2 } else { 0 }..];
    let whole = |field: &[u8]| str::from_utf8(field).ok()?.parse::<u32>().ok().map(f64::from);
    let numbers: Vec<_> = fields.iter().map(|field| whole(field)).collect::<Option<_>>()?;
    let rows = &below[remarks(below) * usize::from(is_problem)..];
    let first = rows.first()?;
    let is_apart = is_problem
        || first.width() != line.width() && rows.iter().all(|row| row.width() == first.width());
    // Quotes show headings, and a last delimiter shows a row with a blank cell.
    let is_possible = match is_problem {
        true => is_number(first.field(1)),
        false => {
            above.is_empty()
                && line.text.last()?.is_ascii_digit()
                && !names_the_rows(line, rows)
                && !numbers_its_columns(line, rows)
        }
    };
    let counts = Counts { numbers, line: line.number(), is_row: !is_apart };
    let skipped = if is_apart { lines.len() - rows.len() } else { 0 };
    (is_possible && fields.len() <= 4 && counts.numbers[0] > 0.0).then_some((counts, skipped))
}
