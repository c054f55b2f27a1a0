\name{preferenceRange}
\alias{preferenceRange}
\title{The Preferences That Are Worth Trying}
\description{
  The preferences between which the number of clusters changes.
}
\usage{
preferenceRange(s, exact = FALSE, threads = getOption("sparseap.threads"))
}
\arguments{
  \item{s}{a square matrix of similarities, as for \code{\link{apcluster}}.}
  \item{exact}{whether to try every pair of exemplars, which takes cubic time. This counts only if
    all pairs are known.}
  \item{threads}{how many to use. The default is all.}
}
\value{
  The lowest and the highest preference, or two \code{NA} if no pair is known. Above the highest,
  every point stands alone.

  If all pairs are known, one cluster is best below the lowest. With \code{exact}, it is where two
  clusters start to beat one. Otherwise the lowest is an estimate, below which the known pairs, and
  not the preference, set the number of clusters. It never exceeds the highest.
}
\examples{
s <- -as.matrix(dist(scale(USArrests)))^2
preferenceRange(s)
preferenceRange(s, exact = TRUE)
}
\keyword{cluster}
