\name{preference_sweep}
\alias{preference_sweep}
\alias{plot.sparse_ap_sweep}
\title{Cluster at Many Preferences or Thresholds}
\description{
  Shows how the number of clusters depends on the preference, or on the threshold.
}
\usage{
preference_sweep(x, preferences = NULL, steps = NULL, ..., within = NULL)
\method{plot}{sparse_ap_sweep}(x, xlab = NULL, ylab = NULL, log = "y", ...)
}
\arguments{
  \item{x}{any input of \code{\link{sparse_ap}}. For \code{plot}, a sweep.}
  \item{preferences}{numbers, or rules such as \code{"median"} and \code{"q0.1"}.}
  \item{steps}{without \code{preferences}: how many to choose, from few clusters to many. The
    default is ten.}
  \item{within}{thresholds to try in place of preferences. With them, \code{\dots} also takes
    \code{distinct}, \code{priority}, \code{clusters} and \code{certify}.}
  \item{\dots}{the arguments of \code{\link{sparse_ap}} that say how to read \code{x}, its
    \code{weights}, and those from \code{preset} on. For \code{plot}, graphical
    parameters.}
  \item{xlab, ylab, log}{as for \code{\link{plot.default}}.}
}
\value{
  A data frame with a row for each \code{preference}, from the lowest up: its \code{clusters},
  \code{netsim} and \code{dpsim}, and whether it is \code{stable}, which means that a neighbour gives
  the same number of clusters to within 2\%. For features it also has the \code{silhouette}, and
  whether that is the \code{best}. \code{plot} fills the best point, or else the stable ones.

  Each run starts from the one before, so \code{\link{sparse_ap}} at the same preference may do
  slightly better.

  With \code{within} it has a row for each threshold, from the loosest to the tightest: its
  \code{clusters} and \code{close_pairs}. The argument \code{clusters} adds \code{covered_points} and
  \code{covered_weight}, and \code{certify} adds \code{least_clusters} or \code{most_weight}.
  An approximate search adds \code{recall}.
}
\examples{
tried <- preference_sweep(faithful, standardize = TRUE)
tried
plot(tried)
sparse_ap(faithful, tried$preference[tried$best], standardize = TRUE)
preference_sweep(eurodist, within = c(250, 500, 1000))
}
\keyword{cluster}
