//! The command's names for the settings that notes and errors point to.

use sparse_ap_io::GraphFormat;
use sparse_ap_io::Setting as Reading;
use sparse_ap_job::Setting;

/// Its [`Vocabulary`](sparse_ap_job::Vocabulary).
pub fn flag(setting: Setting) -> Option<String> {
    Some(
        match setting {
            Setting::Reading(setting) => return Some(reading_flag(setting)),
            Setting::Diagonal => "-p diagonal",
            Setting::Exact => "--exact",
            Setting::MergeTo => "--merge-to",
            Setting::Neighbours => "--neighbors",
            Setting::Paths => "--paths",
            Setting::Squared => "--squared",
            Setting::Preference => "-p",
            Setting::Priority => "--priority",
            Setting::Resume => "--resume",
            Setting::Survey => "`info`",
            Setting::Within => "--within",
        }
        .into(),
    )
}

fn reading_flag(setting: Reading) -> String {
    match setting {
        Reading::Encoding(label) => return format!("--encoding {label}"),
        Reading::IndexBase(Some(base)) => return format!("--index-base {base}"),
        Reading::Size(Some(size)) => return format!("--size {size}"),
        Reading::Centers => "--centers",
        Reading::Columns => "--columns",
        Reading::Directed => "--directed",
        Reading::Distances => "--distances",
        Reading::Format(GraphFormat::Condensed) => "--format condensed",
        Reading::Format(GraphFormat::Edges) => "--format edges",
        Reading::Format(GraphFormat::Matrix) => "--format matrix",
        Reading::Header(true) => "--header",
        Reading::Header(false) => "--no-header",
        Reading::IdColumn => "--id-column",
        Reading::Ids => "--ids",
        Reading::IndexBase(None) => "--index-base",
        Reading::LabelColumn => "--label-column",
        Reading::NeighbourValues => "--neighbor-distances or --neighbor-similarities",
        Reading::NoComments => "--no-comments",
        Reading::Points => "--points",
        Reading::Similarities => "--similarities",
        Reading::Size(None) => "--size",
        Reading::Undirected => "--undirected",
        Reading::UsualPreference => "-p",
        Reading::Variable => "--variable",
    }
    .into()
}
