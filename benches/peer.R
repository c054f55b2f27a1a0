# Runs R's apcluster: Rscript peer.R TRIPLES.txt PREFERENCE RESULT.txt
suppressMessages({
  library(apcluster)
  library(Matrix)
})
arguments <- commandArgs(trailingOnly = TRUE)
triples <- read.table(arguments[1])
points <- max(triples[, 1:2])
s <- sparseMatrix(triples[[1]], triples[[2]], x = as.numeric(triples[[3]]), dims = c(points, points))
seconds <- system.time(result <- suppressWarnings(apcluster(s, p = as.numeric(arguments[2]), seed = 1)))
writeLines(as.character(result@idx), arguments[3])
cat(seconds[["elapsed"]])
