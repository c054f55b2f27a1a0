use crate::*;
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link { pub children: [u32; 2], pub height: f64, pub leaves: u32 }
#[derive(Clone, Debug, PartialEq)]
pub struct Hierarchy { links: Vec<Link> }
impl Hierarchy {
 pub fn new(_: &Similarities, _: &Clustering) -> Result<Self, Error> { todo!() }
 pub fn complete(_: &Similarities, _: &Clustering, _: impl Fn(u32,u32)->f64) -> Result<Self, Error> { todo!() }
 pub fn links(&self) -> &[Link] { &self.links }
 pub fn components(&self) -> usize { 1 }
 pub fn cut(&self, _: usize) -> Vec<u32> { todo!() }
}
