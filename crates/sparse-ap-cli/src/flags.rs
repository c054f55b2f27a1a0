//! The command's names for the settings that notes and errors point to.

use sparse_ap_job::{Choice, Setting};

/// The command's [`Vocabulary`](sparse_ap_job::Vocabulary).
pub fn flag(setting: Setting) -> Option<String> {
    let (name, choice) = setting.option();
    let flag = match (name, &choice) {
        ("points", Choice::Flag(false)) => return None,
        ("conditions", _) => "--where".into(),
        ("directed", Choice::Flag(false)) => "--undirected".into(),
        ("distances", Choice::Flag(false)) => "--similarities".into(),
        ("distances", Choice::Open) => "--distances or --similarities".into(),
        ("exact", Choice::Open) => "--exact or --approximate".into(),
        ("neighbor_values", _) => "--neighbor-distances or --neighbor-similarities".into(),
        ("preference", _) => "-p".into(),
        (_, Choice::Flag(false)) => format!("--no-{name}"),
        _ => format!("--{}", name.replace('_', "-")),
    };
    Some(match choice {
        Choice::Open | Choice::Flag(_) => flag,
        Choice::Word(word) => format!("{flag} {word}"),
        Choice::Names(names) => format!("{flag} {}", names.join(",")),
        Choice::Whole(number) => format!("{flag} {number}"),
    })
}
