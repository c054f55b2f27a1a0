\name{summary.sparse_ap}
\alias{summary.sparse_ap}
\alias{as.data.frame.sparse_ap}
\alias{as.hclust.sparse_ap}
\alias{as_apresult}
\alias{labels.sparse_ap}
\alias{plot.sparse_ap}
\alias{print.sparse_ap}
\title{Tables, Labels, Plots and Trees from a Result}
\description{
  What can be made of a result of \code{\link{sparse_ap}}.
}
\usage{
\method{print}{sparse_ap}(x, ...)
\method{summary}{sparse_ap}(object, ...)
\method{as.data.frame}{sparse_ap}(x, row.names = NULL, optional = FALSE, ...)
\method{labels}{sparse_ap}(object, type = c("names", "enum", "exemplars"), ...)
\method{as.hclust}{sparse_ap}(x, ...)
\method{plot}{sparse_ap}(x, y, col = NULL, ...)
as_apresult(x, sim = NULL)
}
\arguments{
  \item{x, object}{a result.}
  \item{row.names, optional}{as for \code{\link{as.data.frame}}.}
  \item{type}{whether a point's label is its exemplar's name, its cluster, or its exemplar's position.}
  \item{sim}{a matrix of similarities for the result to hold.}
  \item{y}{a matrix or data frame with a row of features or coordinates for each point. Rows go
    by the result's \code{id_column}, or else by their names, if those are the points' ids.}
  \item{col}{the points' colours, by default one for each group or cluster.}
  \item{\dots}{\code{print} passes them on for its table, and \code{plot} to \code{\link{plot.default}}.}
}
\value{
  \code{summary} gives a data frame with a row for each cluster, largest first: its \code{exemplar},
  \code{cluster} and \code{size}, the \code{mean_similarity} and \code{worst_similarity} of its other
  members, the exemplar's group at any levels, and with weights their total, \code{weight}.

  \code{as.data.frame} gives a row for each point: \code{point}, \code{exemplar}, \code{cluster},
  \code{similarity} and any \code{group}, \code{group2} and so on.

  \code{as.hclust} gives all merges of the clusters, for a result that was made with \code{merge_to}.
  Its leaves are the clusters, so \code{cutree(tree, k)[result$cluster]} has a label for each point.

  \code{plot} draws each point joined to its exemplar, on the first two principal components if
  \code{y} has more than two columns. It gives these coordinates, invisibly. Sites are not drawn.

  \code{as_apresult} gives an \code{APResult}, for the functions of the package \pkg{apcluster}.
  It can hold neither sites nor unassigned points.
}
\examples{
result <- sparse_ap(iris, merge_to = 3)
summary(result)
head(as.data.frame(result))
table(result$group, iris$Species)
plot(result, iris)
plot(as.hclust(result))
}
\keyword{cluster}
