\name{sparseap-package}
\alias{sparseap-package}
\alias{sparseap}
\docType{package}
\title{Fast Affinity Propagation on Sparse Similarities}
\description{
  Chooses exemplars so that the net similarity is as high as possible: the sum of the exemplars'
  preferences, and of each other point's similarity to its exemplar. Every result is valid, and does
  not depend on the number of threads.

  \code{\link{apcluster}}, \code{\link{apclusterK}} and \code{\link{preferenceRange}} stand in for
  the functions of the package \pkg{apcluster}. \code{\link{sparse_ap}} takes many more kinds of
  input, and answers more questions. \code{\link{preference_sweep}} and \code{\link{kcenter}} take the
  same input, and \code{\link[=predict.sparse_ap]{predict}} places new points.
  \code{\link{assign_against}} finds the most similar row of another table.
}
\section{Conditions}{
  What was decided for you is told in messages of class \code{sparseap_note}, which
  \code{\link{suppressMessages}} silences. A guess that changes what the values mean is a warning of
  class \code{sparseap_warning}.

  Errors have the class \code{sparseap_error}, and also \code{sparseap_usage_error},
  \code{sparseap_input_error}, \code{sparseap_memory_error} or \code{sparseap_internal_error}.

  An interrupt returns at once, and stops the work.
}
\section{Threads and random numbers}{
  All cores are used, unless \code{threads} or \code{options(sparseap.threads = )} gives a number.
  The functions also work in the children of \code{parallel::mclapply}.

  The seed of the noise and of the search is drawn from \R's generator, so \code{\link{set.seed}}
  makes a result repeatable. With \code{seed} or \code{nonoise = TRUE}, the generator is left alone.
}
\references{
  Frey, B. J. and Dueck, D. (2007). Clustering by passing messages between data points.
  \emph{Science} 315, 972--976.
}
\keyword{package}
