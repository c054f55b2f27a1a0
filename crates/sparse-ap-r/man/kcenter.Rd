\name{kcenter}
\alias{kcenter}
\title{Farthest-First Centres}
\description{
  Adds the farthest point as a centre, again and again, so that no point is far from one.
}
\usage{
kcenter(x, clusters = NULL, radius = NULL, start = NULL, ...)
}
\arguments{
  \item{x}{any input of \code{\link{sparse_ap}}.}
  \item{clusters, radius}{stop at this many centres, or once every point is within this distance of
    one. At least one must be given.}
  \item{start}{the first centre, as a position or as an id in text. By default it is the first point.}
  \item{\dots}{the arguments of \code{\link{sparse_ap}} that say how to read \code{x}, such as
    \code{standardize}, \code{metric}, \code{distances} or \code{paths}, and its \code{keep},
    \code{candidates} and \code{threads}.}
}
\details{
  Features are measured by plain distance, or by one less the similarity. A graph is measured by
  shortest paths over its distances, or over hops if it has no values. For a graph of similarities,
  give \code{paths = TRUE}.

  For distances of features and for undirected graphs, the radius is at most twice the best possible.
}
\value{
  A result of class \code{sparse_ap}, whose similarities are negated distances, and which also has:
  \item{centers}{the positions of the centres, in the order in which they were chosen.}
  \item{radii}{the largest distance to a centre, after each was added.}
  \item{least_radius}{no choice of as many centres has a smaller radius. A directed graph has none.}
}
\seealso{\code{\link{sparse_ap}} with \code{within} finds the fewest centres for a radius.}
\examples{
result <- kcenter(eurodist, 4, start = "Paris")
result
result$radii
}
\keyword{cluster}
