//! Which options `-h` shows. `--help` has all.

/// The options that most users need, or that a command is about.
const USUAL: &str = "against centers clusters columns distances exemplars id-column merge-to \
    metric model names neighbors output points preference preset quiet radius report result standardize \
    steps unassigned within";

/// Hides an option from `-h` unless it is a usual one.
pub fn briefly(option: clap::Arg) -> clap::Arg {
    let is_usual = |name| USUAL.split(' ').any(|usual| usual == name);
    let is_rare = option.get_long().is_some_and(|name| !is_usual(name));
    option.hide_short_help(is_rare)
}
