\name{sparse_ap}
\alias{sparse_ap}
\title{Exemplars, Representatives and Groups}
\description{
  Finds the points that stand best for the rest, the fewest that leave no point beyond a threshold,
  or groups of any shape. The arguments are the options of the \command{sparse-ap} command, and the
  input is read by its rules.
}
\usage{
sparse_ap(x, preference = NULL, clusters = NULL, within = NULL, merge_to = NULL,
          preferences = NULL, weights = NULL, distinct = FALSE, priority = NULL,
          paths = FALSE, squared = FALSE, certify = FALSE, compare = NULL, report = NULL,
          labels = NULL, label_column = NULL, silhouette = FALSE, details = FALSE,
          distances = NULL, similarities = NULL, directed = NULL, columns = NULL,
          where = NULL, ids = NULL, format = NULL, header = NULL, encoding = NULL,
          variable = NULL, points = NULL, metric = NULL, standardize = FALSE,
          neighbors = NULL, links = NULL, exact = NULL, id_column = NULL,
          weight_column = NULL, preset = "default", effort = 1, maxits = NULL,
          convits = NULL, dampfact = NULL, nonoise = FALSE, seed = NULL,
          threads = getOption("sparseap.threads"), index_base = NULL, keep = NULL,
          candidates = NULL, bipartite = FALSE, sites = NULL, min_size = NULL,
          max_size = NULL, capacities = NULL, resolution = NULL, group_centers = FALSE,
          text_column = NULL)
}
\arguments{
  \item{x}{the input; see \sQuote{Inputs}.}
  \item{preference}{how readily a point becomes an exemplar: a number, one for each point, or one of
    the rules \code{"auto"} (the default), \code{"median"}, \code{"min"}, \code{"diagonal"} and a
    quantile such as \code{"q0.1"}.}
  \item{clusters}{exactly this many exemplars.}
  \item{within}{the fewest exemplars such that every point has a similarity of at least this to its
    own, or a distance of at most this. For features it is in the unit of the \code{metric}.
    With \code{clusters}, so many exemplars cover the most points or weight, and other points get \code{NA}.}
  \item{keep}{points that are exemplars whatever they cost: ids as text, positions, a logical vector,
    the name of a file of ids, or an earlier result. Its exemplars stay if they are still there, its
    clusters and groups keep their numbers, and new ones are numbered after its highest.}
  \item{candidates}{only these, and kept ones, may be exemplars. They are given in the same ways.}
  \item{bipartite}{whether the rows of a matrix, or the first ends of pairs, are points, and the
    columns, or the second ends, are sites. Only sites lead. Weights and labels are for points, and
    preferences, priorities, capacities, \code{keep} and \code{candidates} for sites.}
  \item{sites}{the same for features: those of the sites, as a matrix, a data frame or the name of a
    file. Its columns go by name if both have names.}
  \item{min_size, max_size}{bounds on the points of each cluster, or with weights on their total. A
    point may then have another exemplar than its best.}
  \item{capacities}{each exemplar's own \code{max_size}, as a vector or the name of a file. Any that a
    named vector leaves out have \code{max_size}.}
  \item{merge_to}{also find this many groups, or with \code{"auto"} as many as the data suggests.
    A vector or a list of up to 32, such as \code{c(10, "auto")}, gives nested levels.}
  \item{resolution}{for an \code{"auto"} level: above 1 gives finer groups, and below 1 coarser ones.}
  \item{group_centers}{whether to find each group's central point: a kept point, then the one with the
    highest \code{priority}, and among equals the most central.}
  \item{preferences}{a named vector of preferences. With \code{preference}, it may leave points out.}
  \item{weights}{how many times each point counts.}
  \item{distinct}{with \code{within}: whether no two exemplars may be within it of each other.}
  \item{priority}{numbers, the ids of the points to prefer as text, or a file. \code{NA} and points left out
    come last. With \code{within}, the higher lead where the count allows a choice. With
    \code{merge_to} alone, they only choose the \code{group_centers}, which they turn on.}
  \item{paths}{whether the graph stands for all pairs, each as far apart as its shortest path.}
  \item{squared}{with \code{paths}: whether the values are squared distances.}
  \item{certify}{whether to prove an upper bound on the net similarity, or with \code{within} a least
    number of exemplars.}
  \item{compare}{another result to validate and to score beside this one: an \code{APResult}, a result
    of \code{pam} or of this function, each point's exemplar as a position or as an id in text, a data
    frame with the columns \code{point} and \code{exemplar}, or the name of a file such as MMseqs2 or
    mcl writes. \code{NA} means no exemplar. Give the preference that it was made with.}
  \item{report}{the name of an HTML file to write, with a map, a heat map and every cluster's members.}
  \item{labels, label_column}{known classes to rate the result by: a vector or the name of a file, or
    a column among the features. They never change the result.}
  \item{text_column}{a column of text that is no feature and may repeat. \code{as.data.frame},
    \code{summary} and the report show it beside the ids.}
  \item{silhouette}{whether to rate the clusters of features.}
  \item{details}{whether to keep the scores of each iteration.}
  \item{distances, similarities}{\code{TRUE} says that the values are such, whatever they look like.}
  \item{directed}{whether each edge runs one way only. The default goes by the input, but paths run
    both ways unless this is \code{TRUE}.}
  \item{columns}{by name or number: two columns of ids and one of values, or the features. For an
    igraph graph, the attribute of the edges that holds the values.}
  \item{where}{conditions that a row must meet to be an edge, such as \code{"pident >= 50"}.}
  \item{ids}{all the points, in their order, or the name of a file that lists them. Those without an
    edge stand alone. For an input without a column of ids, these name its rows.}
  \item{format}{\code{"edges"}, \code{"matrix"} or \code{"condensed"}, for a table that could be read
    in two ways.}
  \item{header, encoding, variable}{for a file: whether its first row names the columns, the encoding
    of its text, and the array that holds the input.}
  \item{points}{whether the rows are feature vectors. The default goes by the other arguments, and
    then by the input.}
  \item{metric}{between feature vectors: \code{"sqeuclidean"} (the default), \code{"euclidean"},
    \code{"manhattan"}, \code{"cosine"}, \code{"correlation"}, or for binary ones \code{"tanimoto"}
    and \code{"hamming"}. \code{"haversine"} is kilometres on the Earth, from a latitude and a longitude
    in degrees. It is the default for two columns that are named so, in either order.}
  \item{standardize}{whether to give each feature mean 0 and deviation 1.}
  \item{neighbors}{use a graph of each point's so many nearest neighbours, and not all pairs.}
  \item{links}{which of those become edges: \code{"directed"}, \code{"union"} or \code{"mutual"}.}
  \item{exact}{whether the search for neighbours, or for the pairs \code{within} a threshold, must find
    them all. By default only large sets in many dimensions are searched approximately.}
  \item{id_column, weight_column}{the columns that name the points and that weigh them.}
  \item{index_base}{0 or 1: the id of the first row of features that have no ids. In a list of edges,
    it makes the ids positions that count from there.}
  \item{preset, effort, maxits, convits, dampfact, nonoise, seed, threads}{as for
    \code{\link{apcluster}}, where \code{dampfact} is called \code{lam}. \code{seed = 0} gives the
    command's result.}
}
\section{Inputs}{
  \describe{
    \item{a data frame}{Edges, with two columns of ids and perhaps one of values; or features, of which
      the columns of numbers count; or a square table of all pairs. The names and the contents of the
      columns decide, and where they leave a doubt, an error says which argument to give.}
    \item{a matrix, dense or sparse}{If it is square, similarities or distances, as its values show.
      One triangle stands for both, and a sparse matrix's stored entries are its edges. Otherwise rows of
      features, unless its first two columns could hold ids, when it is read as a data frame.
      Sparse features stay sparse, and logical ones are 0 and 1.}
    \item{a \code{dist}}{Distances.}
    \item{an igraph graph}{Its edges, with the attribute \code{weight} as their similarity; if it holds
      lengths, give \code{distances = TRUE}. Without it, the attributes are read as a data frame's columns,
      except times, \code{type} and those for drawing, such as \code{width}.}
    \item{lists of neighbours}{What \code{FNN::get.knn} and \code{RANN::nn2} give, or another list of
      two matrices called \code{idx}, \code{id} or \code{index}, and \code{dist} or \code{distance}.}
    \item{the name of a file}{Any that the command reads. For features, give \code{points = TRUE}.}
  }
  A pair whose value is \code{NA} has no edge. An \code{NA} among ids or features is an error. Edges
  without values get the Jaccard index of their ends' neighbourhoods.

  A vector with names goes by the points' ids, and one without by their order. The points of a list of
  edges are in the order of their ids if those are whole numbers, and otherwise of first appearance.
}
\value{
  A list of class \code{sparse_ap}, which has \link[=summary.sparse_ap]{methods}. All positions count
  from 1, and vectors carry the points' names.
  \item{exemplars}{their positions, in the order of their clusters. With sites, these and
    \code{assignment} count among those.}
  \item{cluster_numbers, kept, added, dropped}{with an earlier result to \code{keep}: the cluster of each
    exemplar, and how many clusters there are of each kind. The numbers may have gaps.}
  \item{cluster, assignment, similarity}{for each point: its cluster, the position of its exemplar, and
    its similarity to that. An exemplar's similarity is its preference. Distances are negated.
    An unassigned point has \code{NA}.}
  \item{ids}{the points' ids, unless they are 1, 2, 3 and so on.}
  \item{site_ids}{with sites: the id of each, open or not.}
  \item{texts, site_texts}{with \code{text_column}: the text of each point, and of each site.}
  \item{weights}{each point's weight, if there are any.}
  \item{netsim, dpsim, expref}{the net similarity, and its parts from members and from exemplars.}
  \item{preference, iterations, converged, repaired, edges, notes}{how it came about.}
  \item{model}{what \code{\link[=predict.sparse_ap]{predict}} needs.}
  \item{group, group2, \dots}{with \code{merge_to}: each point's group at each level, the largest being
    1. It may not be that of its exemplar.}
  \item{modularity}{of the first level's groups.}
  \item{group_centers}{if they were asked for: a list with \code{group}, \code{group2} and so on, each of
    which has the position of each group's central point.}
  \item{upper_bound, gap, least_clusters, most_covered}{with \code{certify}. The last is a bound on the
    points, or the weight, that \code{clusters} exemplars have \code{within} reach.}
  \item{close_pairs}{with \code{within}: the pairs of exemplars within it of each other, if that is known.}
  \item{comparison}{with \code{compare}: the \code{verdict}, \code{our_netsim}, \code{their_netsim},
    \code{adjusted_rand_index}, \code{shared_exemplars}, their \code{invalid_points}, the exemplars of
    their clusters with \code{wrong_sizes}, and a data frame of \code{differences}.}
  \item{adjusted_rand_index, purity}{with known classes: how well the first level's groups, or else the clusters, match.}
  \item{silhouette, history, recall}{with \code{silhouette}, \code{details}, and an approximate search.}
}
\seealso{\code{\link{predict.sparse_ap}}, \code{\link{preference_sweep}}, \code{\link{kcenter}},
  \code{\link{apcluster}}, \link{sparseap-package}}
\examples{
# The states that stand best for the rest.
sparse_ap(USArrests, standardize = TRUE, clusters = 4)

# The fewest cities such that each other one is within 800 km of one.
sparse_ap(eurodist, within = 800, certify = TRUE)

# Three depots, one of them in Rome, that serve at most 8 cities each.
summary(sparse_ap(eurodist, clusters = 3, keep = "Rome", max_size = 8))

# Groups of any shape.
result <- sparse_ap(faithful, standardize = TRUE, merge_to = 2)
plot(faithful, col = result$group)

edges <- data.frame(
  from = c("ann", "ann", "bob", "dan", "dan"),
  to = c("bob", "cat", "cat", "eve", "fay"),
  similarity = c(0.9, 0.8, 0.4, 0.7, 0.9)
)
as.data.frame(sparse_ap(edges))
}
\keyword{cluster}
