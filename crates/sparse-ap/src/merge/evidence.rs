//! Reasons beyond modularity to take a subtree for one group: a gap around it, and being close to a clique.

use super::network::Mass;
use super::texture::Texture;
use super::tree::Subtree;
use super::weights::FULL_LINK;

/// What a clear gap is worth, beside a modularity of at most 1. With less, long shapes are cut; with
/// more, classes that touch are joined.
const GAP: f64 = 6.5;
/// A group that holds together this many times better than it leaks gets half of that. The parts that
/// modularity cuts out of an even shape reach about 2.
const CLEAR: f64 = 2.7;
/// A list of neighbours counts as at least this transitive, so that a blob with a clear gap stays whole
/// in any number of dimensions.
const LEAST_TRANSITIVITY: f64 = 0.35;
/// Parts that are tied by less than this share of what modularity asks for are clearly two.
const LOOSE: f64 = 0.3;
/// Their gap must outweigh as much as modularity holds against a group with this share of the volume.
const LEAST_SHARE: f64 = 0.55;
/// What a clique is worth. With less, protein complexes run together; with more, dense networks crumble.
const CLIQUE: f64 = 100.0;
/// A clique of so many links gets half of that, since small ones arise by chance.
const CONVINCING_LINKS: f64 = 35.0;

/// What a subtree is worth besides its modularity, in units of weight.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    /// The bonus that may cost any modularity.
    pub certain: f64,
    /// The bonus that shrinks if it costs much.
    pub doubtful: f64,
}

impl Evidence {
    /// In a graph of so many `points`, where modularity joins what has the `least_tie`.
    pub fn of(subtree: &Subtree, texture: Texture, points: f64, least_tie: f64) -> Self {
        let (mass, clarity) = (subtree.mass, clarity(subtree));
        let gap = (clarity * gap(mass, texture, points) - toll(subtree, least_tie)).max(0.0);
        let clique = clique(mass, texture);
        if texture.is_spatial() {
            // Any patch of a dense region is nearly a clique. So it must stand apart, or the degrees differ widely.
            Self { certain: gap, doubtful: clique * clarity.max(texture.unevenness).powi(2) }
        } else {
            Self { certain: 0.0, doubtful: gap + clique }
        }
    }
}

/// From 0 to 1: how much better a subtree holds together than it leaks.
fn clarity(&Subtree { mass, cohesion, .. }: &Subtree) -> f64 {
    // Half a link more keeps a small group from looking closed by chance.
    let leak = (mass.volume - mass.inner + FULL_LINK / 2.0) / mass.volume.max(1.0);
    let ratio = cohesion / leak / CLEAR;
    let odds = ratio * ratio.sqrt();
    odds / (1.0 + odds)
}

/// The bonus for a gap, if it is perfectly clear.
fn gap(mass: Mass, texture: Texture, points: f64) -> f64 {
    // Nothing surrounds a group of nearly all points, so its gap says little.
    let surrounded = 1.0 - (f64::from(mass.points) / points).powi(4);
    let least = if texture.lists_neighbours { LEAST_TRANSITIVITY } else { 0.0 };
    GAP * mass.volume * (texture.transitivity.max(least) * mass.retention()).powi(2) * surrounded
}

/// What joining two loose parts costs besides their modularity. That hardly resists joining small
/// groups, so two blobs would become one just because they lie far from all others.
fn toll(&Subtree { mass, cohesion, .. }: &Subtree, least_tie: f64) -> f64 {
    let share = least_tie * mass.volume;
    if cohesion < LOOSE * share { (LEAST_SHARE - share).max(0.0) * mass.volume } else { 0.0 }
}

/// The bonus for having most of the links that its points could have.
fn clique(mass: Mass, texture: Texture) -> f64 {
    let links = mass.inner / 2.0 / FULL_LINK;
    let pairs = f64::from(mass.points) * f64::from(mass.points.max(2) - 1) / 2.0;
    let belief = texture.transitivity * texture.unevenness * links / (links + CONVINCING_LINKS);
    CLIQUE * mass.inner * belief * (links / pairs).min(1.0)
}
