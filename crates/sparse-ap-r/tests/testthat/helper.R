quiet_ap <- function(...) {
  suppressMessages(sparse_ap(...))
}

quiet_apcluster <- function(...) {
  suppressMessages(sparseap::apcluster(...))
}

# Clouds of uneven sizes and spreads, with one point far from all.
clouds <- function(points, seed) {
  set.seed(seed)
  cloud <- sample(5, points, replace = TRUE, prob = 1:5)
  x <- matrix(runif(10, -10, 10), 5)[cloud, ] + rnorm(2 * points, sd = cloud / 3)
  x[1, ] <- 40
  x
}

squared <- function(x) {
  -unname(as.matrix(dist(x)))^2
}

# The net similarity of an assignment, which must be valid.
netsim_of <- function(s, p, idx) {
  idx <- unname(idx)
  stopifnot(identical(idx[idx], idx))
  diag(s) <- p
  sum(s[cbind(seq_along(idx), idx)])
}

# For each number of exemplars, the highest sum of the other points' similarities.
optima <- function(s) {
  dpsim <- function(set) sum(apply(s[-set, set, drop = FALSE], 1, max))
  vapply(seq_len(nrow(s)), function(count) max(utils::combn(nrow(s), count, dpsim)), 0)
}

# Runs lines of R in a new process that can load this package, and gives what they print.
in_process <- function(lines, libraries = .libPaths()) {
  script <- tempfile(fileext = ".R")
  writeLines(c(sprintf(".libPaths(%s, include.site = FALSE)", deparse1(libraries)), lines), script)
  system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE, env = "R_TESTS=")
}
