\name{apcluster}
\alias{apcluster}
\alias{apclusterK}
\title{Stand-ins for apcluster and apclusterK}
\description{
  Affinity propagation at a given preference, or with exactly \code{K} clusters, with the arguments
  and the results of the package \pkg{apcluster}. Attach \pkg{sparseap} after that package, or write
  \code{sparseap::apcluster}.
}
\usage{
apcluster(s, x, p = NA, q = NA, maxits = NULL, convits = NULL, lam = NULL,
          includeSim = !missing(x), details = FALSE, nonoise = FALSE, seed = NA, ...,
          preset = "default", effort = 1, threads = getOption("sparseap.threads"))

apclusterK(s, x, K, prc = 10, bimaxit = 20, exact = FALSE, maxits = NULL,
           convits = NULL, lam = NULL, includeSim = !missing(x), details = FALSE,
           nonoise = FALSE, seed = NA, verbose = TRUE, ...,
           effort = 1, threads = getOption("sparseap.threads"))
}
\arguments{
  \item{s}{a square matrix, dense or of any class of \pkg{Matrix}, in which \code{s[i, k]} says how
    well \code{k} suits \code{i} as its exemplar. Or a function, or its name, that makes such a matrix
    from \code{x}. The diagonal is not used. \code{NA}, \code{-Inf} and the entries that a sparse
    matrix does not store are pairs that cannot be joined. Of repeated triplets the largest counts.}
  \item{x}{the data for a function \code{s}.}
  \item{p}{the preference: one number, or one for each point. A higher one gives more clusters.}
  \item{q}{without \code{p}, the quantile of the known similarities that serves as the preference.
    The default is the median.}
  \item{K}{the number of clusters. It is an error if the known pairs allow no result with so few.}
  \item{prc, bimaxit, exact}{not used, since the number is reached exactly, and not by bisection.}
  \item{maxits, convits, lam}{the most iterations, the number of stable ones after which the messages
    stop, and the damping from 0.5 to below 1. With \code{preset = "matlab"} they default to 1000, 100
    and 0.9. The default solver is fastest if they are left out.}
  \item{includeSim}{whether the result holds the matrix, as \code{heatmap} and \code{aggExCluster}
    need unless they are given it.}
  \item{details}{whether to keep the scores and the assignment of each iteration. The last of them
    are those of the result.}
  \item{nonoise}{whether to leave out the noise that breaks ties. It is never part of a score.}
  \item{seed}{a whole number. The default is drawn from \R's generator.}
  \item{verbose}{whether to tell the notes.}
  \item{\dots}{further arguments to a function \code{s}.}
  \item{preset}{\code{"default"} passes a few messages and then searches, which is faster and nearly
    always gives at least as high a net similarity. \code{"matlab"} takes the classic steps, and so finds the exemplars that
    \pkg{apcluster} finds wherever nothing ties.}
  \item{effort}{1, 2 or 3: more time for a higher net similarity.}
  \item{threads}{how many to use. The default is all.}
}
\details{
  The result is always valid, also where the messages do not converge, or leave a point without an
  exemplar among its known pairs.

  A function \code{s} builds the whole matrix. For many points, give \code{x} to
  \code{\link{sparse_ap}}, which needs none.
}
\value{
  If \pkg{apcluster} is installed, its \code{APResult}, on which its \code{plot}, \code{heatmap},
  \code{aggExCluster}, \code{cutree} and \code{labels} work. Otherwise a result as from
  \code{\link{sparse_ap}}, with any matrix as \code{sim}.

  Points are named by the matrix's columns, or else by its rows. For \code{apclusterK}, the preference
  is one that favours \code{K} clusters.
}
\seealso{\code{\link{preferenceRange}}, \code{\link{sparse_ap}}, \link{sparseap-package}}
\examples{
s <- -as.matrix(dist(scale(USArrests)))^2
apcluster(s, q = 0.1)
apclusterK(s, K = 3)

if (requireNamespace("apcluster", quietly = TRUE)) {
  result <- apcluster(apcluster::negDistMat(r = 2), faithful, q = 0)
  apcluster::plot(result, faithful)
}
}
\keyword{cluster}
