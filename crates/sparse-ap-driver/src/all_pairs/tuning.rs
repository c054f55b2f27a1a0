//! The tuning of the rounds on all pairs.

/// How the rounds on all pairs are made, and how long they go on. The values are those of effort 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PairsTuning {
    /// With fewer points, the matrix of all pairs is quicker than rounds.
    pub fewest_points: usize,
    /// Nobody waits for a round on so many points, so every input gets that much work for free.
    pub free_points: f64,

    /// What a wide round must gain, as a share of the shortfall. The next gains about a third of it.
    pub price: f64,
    /// The same on paths, where a round takes dozens of searches.
    pub paths_price: f64,
    /// On so many points a round is quick enough to go for half of that price.
    pub half_price_points: f64,
    /// With a free count, gains that fall faster than by this factor go on so, and count for that much less.
    /// It fades for short rows, where a round is quick enough to find out.
    pub decay: f64,
    /// What a narrow round must gain. Below this, a wide one does more than the next few.
    pub narrow_price: f64,
    /// The work of a move to the medoids, in wide rounds.
    pub centring_work: f64,
    /// The restarts in a row that may fail where there are very few clusters, which all touch.
    pub restarts: f64,
    /// The restarts fade to none at this count, since many clusters improve one region at a time.
    pub most_restarted_clusters: f64,

    /// A point's list of neighbours, which reaches across small clusters without any pricing.
    pub list_width: usize,
    /// Lists reach far enough where the mean point's cluster has so many members for each entry.
    pub listed_members: f64,
    /// The most points times candidates per cluster in a wide round, since more take gigabytes.
    pub most_edges: f64,

    /// Candidates for each cluster in a narrow round, which only needs a place for every group.
    pub narrow_candidates: f64,
    /// Candidates for each cluster in a wide round, so that its search can move many exemplars together.
    pub candidates: f64,
    /// A point that meets many clusters gets fewer from each: this many in all, or half of the usual.
    pub met_candidates: f64,
    /// The share of the true neighbours that lists should have, and that tells how many clusters touch.
    pub recall: f64,
    /// The share of the points that should meet the candidate that they would join.
    pub met_recall: f64,
    /// The share of the points that miss their candidate rises with the root of the work on a pair, up to this.
    pub most_missed: f64,
    /// The most clusters that a point meets one by one, since each visit converts its row anew.
    pub most_depth: usize,
    /// The sampled points that a price or a depth is measured on. More gain hundredths of a percent.
    pub clients: f64,
    /// The share of a small cluster that is sampled for its prices where rows are wide.
    pub priced_share: f64,
    /// Fewer sampled points in a cluster do not tell its best members from the rest.
    pub fewest_clients: f64,
    /// The members that stand for a larger cluster in a round, for as long as such rounds pay.
    pub most_members: f64,
    /// The share of the candidates that are drawn by what adding them gains, beside the best swaps.
    pub adds: f64,
    /// The power of its gain that a candidate's chance follows. The very best are often neighbours.
    pub sharpness: f64,
    /// A move that pays leaves no cluster this many times worse off, so further edges are of no use.
    pub most_loss: f64,
    /// A point's edges reach the candidates of so many clusters: its own and those it touches.
    pub reach: f64,
}

impl Default for PairsTuning {
    fn default() -> Self {
        Self {
            fewest_points: 640,
            free_points: 3600.0,
            price: 0.0045,
            paths_price: 0.013,
            half_price_points: 16_000.0,
            decay: 0.5,
            narrow_price: 0.25,
            centring_work: 0.1,
            restarts: 9.0,
            most_restarted_clusters: 36.0,
            list_width: 32,
            listed_members: 0.75,
            most_edges: 4e6,
            narrow_candidates: 5.0,
            candidates: 22.0,
            met_candidates: 140.0,
            recall: 0.9,
            met_recall: 0.9,
            most_missed: 0.3,
            most_depth: 32,
            clients: 400.0,
            priced_share: 0.5,
            fewest_clients: 16.0,
            most_members: 600.0,
            adds: 0.35,
            sharpness: 8.0,
            most_loss: 4.0,
            reach: 2.4,
        }
    }
}

impl PairsTuning {
    /// For exemplars that another search will move far: beyond the free work, one wide round with few candidates.
    pub(crate) fn rough(self) -> Self {
        let share = 0.25;
        Self {
            price: 1.0,
            paths_price: 1.0,
            candidates: share * self.candidates,
            met_candidates: share * self.met_candidates,
            ..self
        }
    }
}
