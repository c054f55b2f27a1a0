\name{predict.sparse_ap}
\alias{predict.sparse_ap}
\title{Give New Points to the Exemplars of a Result}
\description{
  Finds each new point's most similar exemplar. The result holds all that this needs, also after
  \code{\link{saveRDS}}.
}
\usage{
\method{predict}{sparse_ap}(object, newdata, within = NULL,
        type = c("cluster", "group", "table"), ...)
}
\arguments{
  \item{object}{a result of \code{\link{sparse_ap}} or \code{\link{kcenter}}.}
  \item{newdata}{the new points; see \sQuote{Details}. Without it, the result's own points.}
  \item{within}{leave a point unassigned unless it has a similarity of at least this to an exemplar, or
    a distance of at most this. For features it is in the unit of the metric.}
  \item{type}{what to give; see \sQuote{Value}. Further levels of groups are \code{"group2"} and so on.}
  \item{\dots}{\code{columns}, \code{where}, \code{ids}, \code{id_column}, \code{header},
    \code{encoding}, \code{variable}, \code{index_base} and \code{threads}, as for
    \code{\link{sparse_ap}}. The result's
    own \code{id_column} applies unless another is given, as do its \code{columns} and \code{where}
    for edges.}
}
\details{
  After a result on features, \code{newdata} is a data frame, a dense or sparse matrix, a vector or the
  name of a file. Its columns go by name if both have names, and get the result's scaling and metric.

  After a result on a graph, it holds the new points' similarities to the old ones, or their distances
  if the graph had those:
  \itemize{
    \item a data frame or a file with a new id, an old id and a value in each row;
    \item a dense or sparse matrix with a row for each new point, and either a column for each old
      one or old ids as its column names. With such names it may be a data frame;
    \item lists of neighbours, as from \code{FNN::get.knnx}. Values that rise along each list are
      always distances.
  }
  If that result was made with \code{paths}, a new point follows its most similar old point. If it was made
  with \code{bipartite}, the sites stand in place of the old points.

  Limits on the sizes of clusters are not kept for new points.
}
\value{
  Each new point's cluster, or with \code{type = "group"} its group. After a graph, that is the group of the
  point that it follows. After features, each cluster is cut into parts by the groups, and it is the group
  of the part with the nearest mean. The values are named by the new points' ids, if those are not 1, 2, 3 and so on. A point has \code{NA} if no
  exemplar is \code{within} reach, or if it has no known similarity to any.

  \code{type = "table"} gives a data frame with the columns \code{point}, \code{exemplar},
  \code{cluster}, \code{similarity} and any \code{group}, \code{group2} and so on.
}
\examples{
old <- seq(1, 150, by = 2)
result <- sparse_ap(iris[old, ], standardize = TRUE, clusters = 3)
table(predict(result, iris[-old, ]), iris$Species[-old])
predict(result, iris[c(2, 118), ], within = 2, type = "table")
}
\keyword{cluster}
