\name{assign_against}
\alias{assign_against}
\title{Find the Most Similar Row of Another Table}
\description{
  Treats every row of \code{against} as an exemplar, and gives each row of \code{x} to the most similar
  one. The search is exact, and a tie goes to the first row. With \code{within}, it clears a training
  set of the rows that are too like those of a test set.
}
\usage{
assign_against(x, against, within = NULL, metric = NULL, ...)
}
\arguments{
  \item{x, against}{rows of features: a data frame, a dense or sparse matrix, or the name of a file.
    \code{against} settles the columns, the metric and any scaling. Columns go by name if both have names.}
  \item{within}{leave a row unassigned unless its match has at least this similarity, or at most this
    distance, in the unit of the metric.}
  \item{metric}{as for \code{\link{sparse_ap}}.}
  \item{\dots}{\code{standardize}, \code{columns}, \code{id_column}, \code{weight_column},
    \code{label_column}, \code{text_column},
    \code{index_base}, \code{header}, \code{encoding}, \code{variable} and
    \code{threads}, as for \code{\link{sparse_ap}}. They apply to both. \code{ids} names the rows of \code{x}.}
}
\value{
  A data frame with a row for each of \code{x}. \code{point} and \code{exemplar} are the ids of that row
  and of its match, \code{cluster} is the position of the match in \code{against}, and \code{similarity}
  is theirs. An unassigned row has \code{NA} in the last three.
}
\seealso{\code{\link{predict.sparse_ap}}}
\examples{
test <- iris[seq(1, 150, by = 10), ]
found <- assign_against(iris, test, within = 0.3, metric = "euclidean")
train <- iris[is.na(found$exemplar), ]
nrow(train)
}
\keyword{cluster}
