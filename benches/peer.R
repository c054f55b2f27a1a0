# Runs R's apcluster: Rscript peer.R TRIPLES.txt PREFERENCE RESULT.txt
suppressMessages({
  library(apcluster)
  library(Matrix)
})
arguments <- commandArgs(trailingOnly = TRUE)
triples <- read.table(arguments[1])
dims <- rep(max(triples[, 1:2]), 2)
s <- sparseMatrix(triples[[1]], triples[[2]], x = as.numeric(triples[[3]]), dims = dims)
p <- as.numeric(arguments[2])
seconds <- system.time(result <- suppressWarnings(apcluster(s, p = p, seed = 1)))
writeLines(as.character(result@idx), arguments[3])
cat(seconds[["elapsed"]])
