//! The pairs that one search for close ones looks at.

/// Two points and their similarity.
pub(super) type ClosePair = (u32, u32, f64);

/// The pairs of a query and another point among the members. Both lists ascend.
#[derive(Clone, Copy)]
pub(super) struct Join<'a> {
    pub queries: &'a [u32],
    pub members: &'a [u32],
    /// The two lists are the same, and each pair is wanted in one direction only.
    pub is_halved: bool,
}

impl<'a> Join<'a> {
    pub fn between(queries: &'a [u32], members: &'a [u32]) -> Self {
        Self { queries, members, is_halved: false }
    }

    pub fn among(members: &'a [u32]) -> Self {
        Self { queries: members, members, is_halved: true }
    }

    /// The same pairs the other way round.
    pub fn turned(self) -> Self {
        Self { queries: self.members, members: self.queries, ..self }
    }

    /// The joins that have these pairs between them, where the queries and the members each fall into two `sides`.
    pub fn parts(self, [queries, members]: &[[Vec<u32>; 2]; 2]) -> impl Iterator<Item = Join<'_>> {
        let is_halved = self.is_halved;
        let sides =
            [(0, 0), (1, 1), (0, 1), (1, 0)].into_iter().filter(move |(a, b)| !is_halved || a <= b);
        sides.map(move |(a, b)| Join {
            queries: &queries[a],
            members: &members[b],
            is_halved: is_halved && a == b,
        })
    }

    /// The rows that are to be read.
    pub fn rows(self) -> usize {
        self.members.len() + if self.is_halved { 0 } else { self.queries.len() }
    }

    pub fn pairs(self) -> f64 {
        let all = self.queries.len() as f64 * self.members.len() as f64;
        if self.is_halved { all / 2.0 } else { all }
    }
}
