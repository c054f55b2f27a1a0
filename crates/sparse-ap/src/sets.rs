//! Disjoint sets of points.

/// Union-find with path halving. The root of a group is its lowest member.
#[derive(Clone, Debug)]
pub struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    pub fn new(points: usize) -> Self {
        Self { parents: (0..points as u32).collect() }
    }

    #[inline]
    pub fn root(&mut self, mut point: u32) -> u32 {
        while self.parents[point as usize] != point {
            let grandparent = self.parents[self.parents[point as usize] as usize];
            self.parents[point as usize] = grandparent;
            point = grandparent;
        }
        point
    }

    /// Joins two points' groups, and says whether they were apart.
    #[inline]
    pub fn join(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
        a != b
    }
}
