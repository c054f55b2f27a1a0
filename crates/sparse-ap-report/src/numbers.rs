//! Numbers as people read them.

/// A number in about four digits, which still reads back as a number.
pub fn rounded(value: f64) -> String {
    with_digits(value, 4)
}

/// A number for a sentence: in about three digits, or with commas between its thousands.
pub fn readable(value: f64) -> String {
    match value.abs() {
        1e9..999e9 => format!("{} billion", with_digits(value / 1e9, 3)),
        1e6..1e9 => format!("{} million", with_digits(value / 1e6, 3)),
        size @ 1e3..1e6 => {
            format!("{}{}", if value < 0.0 { "-" } else { "" }, grouped(size.round() as usize))
        }
        _ => with_digits(value, 3),
    }
}

fn with_digits(value: f64, digits: u8) -> String {
    let trimmed = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e9 => trimmed(&format!(
            "{value:.*}",
            (f64::from(digits - 1) - size.log10().floor()).max(0.0) as usize
        )),
        _ => match format!("{value:.*e}", usize::from(digits - 1)).split_once('e') {
            Some((digits, power)) => format!("{}e{power}", trimmed(digits)),
            None => value.to_string(),
        },
    }
}

/// A count, with commas between its thousands.
pub fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A count and its noun, which gets an s unless there is one.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A share, with two digits of its distance from none or from all.
pub fn percent(share: f64) -> String {
    let margin = 100.0 * share.min(1.0 - share);
    let decimals = if margin > 0.0 { (1.0 - margin.log10().floor()).clamp(0.0, 12.0) } else { 0.0 };
    format!("{:.*}%", decimals as usize, 100.0 * share)
}

/// At most `length` characters of a name, and then an ellipsis.
pub(crate) fn shortened(name: &str, length: usize) -> String {
    name.char_indices().nth(length).map_or(name.into(), |(end, _)| format!("{}…", &name[..end]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_what_matters() {
        let values =
            [0.20083333, -1.75, 100.0, -92154.3, 9.99996, 1e-7, -2.5e12, f64::NEG_INFINITY];
        let texts = ["0.2008", "-1.75", "100", "-92154", "10", "1e-7", "-2.5e12", "-inf"];
        assert_eq!(values.map(rounded), texts);
        assert_eq!(
            [0.86694, -92154.6, 1234567.0, 3e15].map(readable),
            ["0.867", "-92,155", "1.23 million", "3e15"]
        );
        assert_eq!([7, 1000, 12_003_045].map(grouped), ["7", "1,000", "12,003,045"]);
        let shares = [0.0, 0.00023, 0.456, 0.99959, 1.0];
        assert_eq!(shares.map(percent), ["0%", "0.023%", "46%", "99.959%", "100%"]);
    }
}
