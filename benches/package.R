# Times the R package: Rscript package.R peer|features TRIPLES.txt|MATRIX.bin|POINTS.csv
# It prints a line of tab-separated cells for each timing.
suppressMessages({
  library(apcluster)
  library(Matrix)
})
arguments <- commandArgs(trailingOnly = TRUE)

timed <- function(call, repeats) {
  seconds <- Inf
  for (run in seq_len(repeats)) {
    started <- Sys.time()
    result <- suppressMessages(suppressWarnings(call()))
    seconds <- min(seconds, as.numeric(Sys.time() - started, units = "secs"))
  }
  list(result = result, seconds = seconds)
}

say <- function(...) {
  cat(paste(..., sep = "\t"), "\n", sep = "")
}

read_similarities <- function(path) {
  if (endsWith(path, ".bin")) {
    values <- readBin(path, "double", file.size(path) / 8)
    return(matrix(values, sqrt(length(values))))
  }
  triples <- read.table(path, colClasses = c("integer", "integer", "numeric"))
  sparseMatrix(triples[[1]], triples[[2]], x = triples[[3]], dims = rep(max(triples[1:2]), 2))
}

# apcluster may send a point to a non-exemplar, which then stands alone.
valid_netsim <- function(s, result) {
  run <- function() sparseap::sparse_ap(s, result@p, directed = TRUE, compare = result)
  timed(run, 1)$result$comparison$their_netsim
}

peer <- function(s) {
  ours <- timed(function() sparseap::apcluster(s, seed = 0), 9)
  theirs <- timed(function() apcluster::apcluster(s, seed = 1), 1)
  say(theirs$seconds, ours$seconds, valid_netsim(s, theirs$result), ours$result@netsim)
}

features <- function(x) {
  sparse_ap <- sparseap::sparse_ap
  lists <- FNN::get.knn(x, 15)
  edges <- data.frame(from = c(row(lists$nn.index)), to = c(lists$nn.index))
  edges$distance <- c(lists$nn.dist)
  named <- data.frame(lapply(edges[1:2], function(id) paste0("point ", id)), edges[3])
  s <- sparseMatrix(edges$from, edges$to, x = -edges$distance, dims = rep(nrow(x), 2))
  graph <- igraph::graph_from_data_frame(data.frame(edges[1:2], weight = -edges$distance))
  result <- timed(function() sparse_ap(s), 1)$result
  tenth <- x[seq(1, nrow(x), 10), ]
  calls <- list(
    "`apcluster`" = function() sparseap::apcluster(s),
    "`apclusterK`" = function() sparseap::apclusterK(s, K = nrow(x) %/% 5),
    "`preferenceRange`" = function() sparseap::preferenceRange(s),
    "a sparse matrix" = function() sparse_ap(s),
    "FNN's lists" = function() sparse_ap(lists),
    "a data frame of edges" = function() sparse_ap(edges),
    "the same with text ids" = function() sparse_ap(named),
    "an igraph graph" = function() sparse_ap(graph),
    "a data frame of features" = function() sparse_ap(x),
    "`weights`" = function() sparse_ap(s, weights = seq_len(nrow(x)) %% 3 + 1),
    "`within`" = function() sparse_ap(lists, within = median(lists$nn.dist)),
    "`distinct`" = function() sparse_ap(lists, within = median(lists$nn.dist), distinct = TRUE),
    "`within` and `clusters`" = function() sparse_ap(x, within = 1, clusters = 50),
    "`keep`" = function() sparse_ap(s, keep = result),
    "`max_size`" = function() sparse_ap(s, max_size = 12),
    "`sites`" = function() sparse_ap(x, sites = tenth, clusters = 50),
    "`assign_against`" = function() sparseap::assign_against(x, tenth),
    "`paths`" = function() sparse_ap(lists, paths = TRUE),
    "`merge_to`" = function() sparse_ap(s, merge_to = "auto"),
    "`certify`" = function() sparse_ap(s, certify = TRUE),
    "`compare`" = function() sparse_ap(s, compare = result$assignment),
    "`predict`" = function() predict(result, s),
    "`preference_sweep`" = function() sparseap::preference_sweep(s),
    "`kcenter`" = function() sparseap::kcenter(x, 100),
    "`summary` and `as.data.frame`" = function() list(summary(result), as.data.frame(result))
  )
  for (name in names(calls)) {
    say(name, timed(calls[[name]], if (nrow(x) > 1e4) 1 else 3)$seconds)
  }
}

if (arguments[1] == "peer") {
  peer(read_similarities(arguments[2]))
} else {
  features(read.csv(arguments[2], header = FALSE))
}
