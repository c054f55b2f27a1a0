//! What a cluster pays for its load.

/// A cluster's load, and what its penalty depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub load: f64,
    price: f64,
    stiffness: f64,
    /// The loads between which the penalty is flat: the bounds, moved by the price.
    flat: [f64; 2],
}

impl Site {
    pub fn new(load: f64, price: f64, bounds: [f64; 2], stiffness: f64) -> Self {
        Self { load, price, stiffness, flat: bounds.map(|bound| bound - price / stiffness) }
    }

    pub fn price(&self) -> f64 {
        self.price
    }

    /// The price that the load calls for, as far as a load of `most` out of bounds would move it.
    pub fn next_price(&self, most: f64) -> f64 {
        self.slope(0.0)
            .max(self.price - most * self.stiffness)
            .min(self.price + most * self.stiffness)
    }

    #[inline]
    fn strain(&self, more: f64) -> f64 {
        let load = self.load + more;
        if load > self.flat[1] {
            load - self.flat[1]
        } else if load < self.flat[0] {
            load - self.flat[0]
        } else {
            0.0
        }
    }

    /// What the next unit of load costs, after so much `more`.
    #[inline]
    pub fn slope(&self, more: f64) -> f64 {
        self.stiffness * self.strain(more)
    }

    /// What it costs to go from one additional load to another.
    #[inline]
    pub fn rise(&self, from: f64, to: f64) -> f64 {
        let [from, to] = [from, to].map(|more| self.strain(more));
        0.5 * self.stiffness * (to - from) * (to + from)
    }

    /// What each unit of a `weight` pays for joining after so much `more` load. A negative one leaves, and gets that.
    #[inline]
    pub fn toll(&self, more: f64, weight: f64) -> f64 {
        if weight == 0.0 { 0.0 } else { self.rise(more, more + weight) / weight }
    }

    /// The penalty with so much `more` load.
    pub fn penalty(&self, more: f64) -> f64 {
        let (strain, priced) = (self.strain(more), self.price / self.stiffness);
        0.5 * self.stiffness * (strain - priced) * (strain + priced)
    }
}
