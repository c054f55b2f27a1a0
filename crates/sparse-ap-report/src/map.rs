//! Where points are drawn.

/// A value for each point, which can be laid along an axis.
#[derive(Clone, Debug)]
pub struct Coordinate {
    /// What it is. `None` if the values mean nothing by themselves.
    pub title: Option<String>,
    /// In the user's own units.
    pub values: Vec<f64>,
    /// How much of it counted as a distance of 1, such as a standard deviation.
    pub unit: f64,
}

/// A place for each point.
#[derive(Clone, Debug)]
pub struct Map {
    /// Across, and up.
    pub axes: [Coordinate; 2],
    /// The features that a page offers in their place.
    pub features: Vec<Coordinate>,
}

impl Map {
    /// From some `places`, and the `titles` of their axes.
    pub fn new(places: &[[f64; 2]], titles: [Option<String>; 2]) -> Self {
        let along = |axis: usize| Coordinate {
            title: titles[axis].clone(),
            values: places.iter().map(|place| place[axis]).collect(),
            unit: 1.0,
        };
        Self { axes: [0, 1].map(along), features: Vec::new() }
    }

    pub(crate) fn place(&self, point: u32) -> [f64; 2] {
        self.axes.each_ref().map(|axis| axis.values[point as usize])
    }
}
