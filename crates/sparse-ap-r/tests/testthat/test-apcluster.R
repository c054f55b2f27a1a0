test_that("without the apcluster package, the result is a plain one", {
  own <- dirname(find.package("sparseap"))
  skip_if(length(find.package("apcluster", c(own, .Library), quiet = TRUE)) > 0)
  printed <- in_process(libraries = own, c(
    "s <- -as.matrix(dist(c(a = 0, b = 1, c = 2, d = 10, e = 11, f = 12)))",
    "result <- suppressMessages(sparseap::apcluster(s, p = -5))",
    "cat(class(result), as.data.frame(result)$exemplar, summary(result)$size, '\n')",
    "print(result)"
  ))
  expect_equal(printed[1], "sparse_ap b b b e e e 3 3 ")
  expect_equal(printed[2], "6 points, 2 clusters, net similarity -14")
})

test_that("preferenceRange agrees with every set of exemplars", {
  for (points in c(2, 3, 9)) {
    set.seed(points)
    s <- matrix(-rexp(points^2)^3, points)
    best <- optima(s)
    highest <- max(s[row(s) != col(s)])
    expect_equal(preferenceRange(s, exact = TRUE), c(best[1] - best[2], highest))
    expect_lte(preferenceRange(s)[1], best[1] - best[2] + 1e-12)
  }
  expect_equal(preferenceRange(matrix(0)), c(NA_real_, NA_real_))
})

skip_if_not_installed("apcluster")
skip_if_not_installed("Matrix")

test_that("the examples of apcluster's help pages run on our functions", {
  withr::local_package("apcluster")
  withr::local_pdf(NULL)
  withr::local_seed(1)
  calls <- 0
  ours <- function(name) {
    function(...) {
      calls <<- calls + 1
      suppressMessages(getExportedValue("sparseap", name)(...))
    }
  }
  topics <- c("apcluster", "apclusterK", "preferenceRange")
  scope <- list2env(sapply(topics, ours), parent = globalenv())
  for (topic in topics) {
    lines <- utils::example(topic, "apcluster", character.only = TRUE, give.lines = TRUE)
    before <- calls
    capture.output(source(exprs = parse(text = lines), local = scope, print.eval = TRUE))
    expect_gt(calls, before)
  }
})

test_that("the classic preset finds apcluster's exemplars, and the default is never worse", {
  for (seed in 1:12) {
    s <- squared(clouds(15 * seed + 10, seed))
    # Without symmetry, the two members of a pair do not tie.
    s <- s * runif(length(s), 1, 1.2)
    given <- if (seed %% 2) s else apcluster::as.SparseSimilarityMatrix(s, lower = -30)
    s[s <= -30 & seed %% 2 == 0] <- -Inf
    q <- c(NA, 0.1, 0.8)[seed %% 3 + 1]
    theirs <- apcluster::apcluster(given, q = q, nonoise = TRUE, details = TRUE)
    classic <- quiet_apcluster(given, q = q, nonoise = TRUE, details = TRUE, preset = "matlab")
    if (is.matrix(given)) {
      expect_equal(classic@netsimAll, theirs@netsimAll)
    }
    for (slot in c("p", "exemplars", "idx", "clusters", "netsim", "dpsim", "expref", "l")) {
      expect_equal(methods::slot(classic, slot), unname(methods::slot(theirs, slot)))
    }
    ours <- quiet_apcluster(given, q = q)
    expect_equal(ours@netsim, netsim_of(s, theirs@p, ours@idx))
    expect_gte(ours@netsim, theirs@netsim - 1e-9)
  }
})

test_that("names are kept as apcluster keeps them, and its methods take the result", {
  x <- scale(USArrests)
  ours <- quiet_apcluster("negDistMat", x, r = 2, preset = "matlab", details = TRUE)
  theirs <- apcluster::apcluster("negDistMat", x, r = 2, details = TRUE)
  for (slot in c("exemplars", "idx", "clusters", "sim")) {
    expect_identical(methods::slot(ours, slot), methods::slot(theirs, slot))
  }
  expect_true(methods::validObject(ours))
  expect_identical(apcluster::labels(ours), apcluster::labels(theirs))
  halves <- function(result) apcluster::cutree(apcluster::aggExCluster(x = result), 2)@clusters
  expect_identical(halves(ours), halves(theirs))

  withr::local_pdf(NULL)
  ours <- quiet_apcluster(apcluster::negDistMat(r = 2), x, details = TRUE)
  expect_equal(dim(ours@idxAll), c(50, ours@it))
  expect_silent(apcluster::plot(ours))
  expect_silent(apcluster::plot(ours, x))
  expect_s4_class(apcluster::heatmap(ours), "AggExResult")
})

test_that("every class of Matrix means what its dense form does", {
  s <- round(squared(clouds(40, 3))) - 1
  s[s < -20] <- 0
  dense <- ifelse(s == 0, NA, s)
  expected <- quiet_apcluster(dense, seed = 1)@idx
  symmetric <- Matrix::Matrix(s, sparse = TRUE)
  for (stored in list(symmetric, methods::as(symmetric, "generalMatrix"))) {
    for (class in c("CsparseMatrix", "RsparseMatrix", "TsparseMatrix")) {
      expect_equal(quiet_apcluster(methods::as(stored, class), seed = 1)@idx, expected)
    }
  }
  expect_equal(quiet_apcluster(Matrix::Matrix(dense, sparse = FALSE), seed = 1)@idx, expected)
  storage.mode(dense) <- "integer"
  expect_equal(quiet_apcluster(dense, seed = 1)@idx, expected)
  expect_equal(quiet_apcluster(Matrix::Diagonal(3), p = -1)@idx, 1:3)

  # Edges run from row to column, a stored zero is one, and equal values stay as they are.
  star <- function(...) Matrix::sparseMatrix(c(1, 3, 4), c(2, 2, 2), dims = c(4, 4), ...)
  expect_equal(quiet_apcluster(star(x = 0), p = -1)@idx, rep(2, 4))
  expect_equal(quiet_apcluster(star(), p = 0)@netsim, 3)
  expect_equal(quiet_apcluster(star(x = c(TRUE, TRUE, FALSE)), p = -1)@idx, c(2, 2, 2, 4))
  expect_equal(apclusterK(star(x = 5), K = 1, verbose = FALSE)@dpsim, 15)
})

test_that("apclusterK gives the best result with K clusters", {
  s <- squared(clouds(10, 4))
  best <- optima(s)
  for (count in 1:10) {
    result <- apclusterK(s, K = count, verbose = FALSE)
    expect_equal(c(length(result@exemplars), result@dpsim), c(count, best[count]))
    expect_equal(result@netsim, netsim_of(s, result@p, result@idx))
  }
})

test_that("preferenceRange is apcluster's on a full matrix, and in order on a sparse one", {
  s <- squared(clouds(150, 5))
  for (exact in c(FALSE, TRUE)) {
    expect_equal(preferenceRange(s, exact), apcluster::preferenceRange(s, exact))
  }
  range <- preferenceRange(apcluster::as.SparseSimilarityMatrix(s, lower = -3))
  expect_lt(range[1], range[2])
})

test_that("mistakes in a call are named", {
  s <- squared(1:5)
  expect_error(apcluster(s, -3), "name the other", class = "sparseap_usage_error")
  expect_error(apcluster(s, damping = 0.5), "unused arguments: damping")
  expect_error(apcluster("noSuchSimilarity", 1:5), "no similarity function")
  expect_error(apcluster(s[, -1]), "5 x 4", class = "sparseap_input_error")
  expect_error(apcluster(s, p = c(-1, -2)), "expected 5 preferences")
  expect_error(apcluster(s, q = 2), "quantile")
  expect_error(apcluster(s, lam = 1), "damping")
  expect_error(apcluster(replace(s, 2, Inf)), "row 2, column 1 is inf")
  expect_error(apclusterK(s, K = 1.5), "`K`")
  expect_warning(quiet_apcluster(-s), "taken as similarities", class = "sparseap_warning")
  expect_warning(quiet_apcluster(s, maxits = 3, preset = "matlab"), "still changing")
})
