test_that("R agrees with the table of all fronts", {
  skip_if_not_installed("jsonlite")
  for (case in jsonlite::read_json(test_path("fronts.json"))) {
    x <- utils::read.table(text = case$lines)
    options <- lapply(case$options, unlist)
    options$directed <- if (isTRUE(options$undirected)) FALSE
    options$undirected <- NULL
    options$sites <- do.call(rbind, lapply(as.list(case$options$sites), unlist))
    result <- suppressWarnings(do.call(quiet_ap, c(list(x, seed = 0), options)))
    found <- list(
      points = length(result$cluster), edges = result$edges, netsim = result$netsim,
      dpsim = result$dpsim, assignment = result$assignment, groups = result$group - 1,
      groups2 = result$group2 - 1,
      notes = sub(" [(]to .*", "", grep("read as", result$notes, value = TRUE, invert = TRUE))
    )
    known <- intersect(names(found), names(case))
    with_na <- function(values) unlist(lapply(values, function(k) if (is.null(k)) NA else k))
    expect_equal(found[known], lapply(case[known], with_na), info = case$why)
    if (!is.null(case$new)) {
      new <- utils::read.table(text = case$new$lines)
      expected <- with_na(case$new$exemplars)
      expect_equal(predict(result, new, case$new$within, "table")$exemplar, expected)
    }
    expect_false(any(grepl("--", result$notes)))
  }
})

test_that("all pairs give one result in every form", {
  x <- clouds(11, 1)
  rownames(x) <- paste("point", 1:11)
  d <- as.matrix(dist(x))
  pairs <- which(upper.tri(d), arr.ind = TRUE)
  edges <- data.frame(a = rownames(x)[pairs[, 1]], b = rownames(x)[pairs[, 2]], dist = d[pairs])
  file <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(d, file)
  run <- function(...) suppressWarnings(quiet_ap(..., preference = -6))
  results <- list(
    run(x, metric = "euclidean"), run(as.data.frame(x), metric = "euclidean"),
    run(data.frame(name = rownames(x), at = I(unname(x))), metric = "l2", id_column = "name"),
    run(dist(x)), run(d), run(-d), run(d[, 11:1]), run(ifelse(upper.tri(d), NA, -d)),
    run(edges), run(transform(edges, a = factor(a, rev(rownames(x))))), run(file),
    run(utils::read.csv(file)), run(utils::read.csv(file, row.names = 1)),
    run(cbind(pairs, -d[pairs]), ids = rownames(x)), run(d[, 11:1], ids = rownames(x))
  )
  for (result in results[-8]) {
    expect_identical(names(result$cluster), rownames(x))
  }
  for (result in results) {
    expect_equal(result$netsim, max(optima(-d) - 6 * 1:11))
    expect_equal(result$netsim, netsim_of(-d, -6, result$assignment))
  }
})

test_that("the lists of FNN and RANN are the graph of nearest neighbours", {
  skip_if_not_installed("FNN")
  skip_if_not_installed("RANN")
  x <- clouds(300, 2)
  expected <- quiet_ap(x, neighbors = 8, metric = "euclidean", preference = -3, seed = 1)
  for (lists in list(FNN::get.knn(x, 8), RANN::nn2(x, k = 9))) {
    result <- quiet_ap(lists, preference = -3, seed = 1)
    expect_equal(result[c("edges", "netsim")], expected[c("edges", "netsim")])
  }
  padded <- RANN::nn2(x, k = 300, searchtype = "radius", radius = 0.5)
  expect_equal(quiet_ap(padded)$edges, 2 * sum(dist(x) <= 0.5))
})

test_that("an igraph graph keeps its names, lone vertices, direction and weights", {
  skip_if_not_installed("igraph")
  edges <- data.frame(from = c("b", "c"), to = "a", weight = c(5, 4), cost = c(2, 1), year = 1:2)
  graph <- function(directed) igraph::graph_from_data_frame(edges, directed, c("z", letters[1:3]))
  result <- quiet_ap(graph(TRUE), preference = 1)
  expect_equal(labels(result), c("z", "a", "a", "a"))
  expect_equal(c(result$edges, result$netsim), c(2, 11))
  expect_equal(quiet_ap(graph(FALSE), preference = 1)$edges, 4)
  expect_equal(quiet_ap(graph(TRUE), preference = -9, columns = "cost")$dpsim, -3)
  expect_equal(quiet_ap(graph(TRUE), preference = 1, where = "year > 1")$dpsim, 4)
  unnamed <- igraph::graph_from_data_frame(data.frame(edges[1:2], V3 = c(0.5, 0.25)))
  expect_equal(quiet_ap(unnamed, preference = 0)$netsim, 0.75)
  expect_warning(quiet_ap(igraph::make_graph("Zachary")), "Jaccard", class = "sparseap_warning")
  expect_length(suppressWarnings(quiet_ap(igraph::make_empty_graph(3)))$exemplars, 3)
})

test_that("many names are numbered as they appear, and a missing one has its row", {
  set.seed(1)
  from <- rep(sample(30000, 14000), each = 10)
  edges <- data.frame(from = paste0("p", from), to = paste0("p", sample(30000, 140000, TRUE)))
  edges$similarity <- -runif(140000)
  expected <- unique(c(rbind(edges$from, edges$to)))
  for (kind in c(as.character, factor)) {
    given <- data.frame(from = kind(edges$from), to = kind(edges$to), edges["similarity"])
    expect_equal(as.data.frame(quiet_ap(given, preference = 0, directed = TRUE))$point, expected)
    given$to[c(135000, 139000)] <- NA
    expect_error(quiet_ap(given), "row 135000: the id in column 2")
  }
  broken <- "caf\xe9"
  Encoding(broken) <- "UTF-8"
  edges <- data.frame(from = broken, to = "a", similarity = 1)
  expect_equal(as.data.frame(quiet_ap(edges, preference = 0))$point, c("caf<e9>", "a"))
})

test_that("ids come back as they were given", {
  latin <- iconv("caf\u00e9", "UTF-8", "latin1")
  sets <- list(c("007", "7", "08"), c(0, 1e5, 2e5), c(latin, "NA", "=1+1"))
  for (ids in sets) {
    edges <- data.frame(from = ids[2:3], to = ids[1], similarity = 1:2)
    table <- as.data.frame(quiet_ap(edges, preference = 0, directed = TRUE))
    expect_setequal(table$point, ids)
    expect_equal(table$exemplar, rep(ids[1], 3))
  }
  edges <- data.frame(from = 1e5, to = 3e9, similarity = 1)
  listed <- quiet_ap(edges, preference = 0, ids = c(3e9, 5, 1e5))
  expect_equal(listed$ids, c("3000000000", "5", "100000"))
})

test_that("NA is an unknown pair, and an error elsewhere", {
  edges <- data.frame(from = c("a", "b"), to = c("b", "c"), distance = c(1, NA))
  result <- quiet_ap(edges, preference = -5)
  expect_equal(c(length(result$cluster), result$edges, result$netsim), c(3, 2, -11))
  expect_match(result$notes, "no value is known for 1 pair$", all = FALSE)
  edges$to[2] <- NA
  expect_error(sparse_ap(edges), "row 2: the id in column 2", class = "sparseap_input_error")
  expect_error(sparse_ap(airquality), "row 5: .*Ozone.* is missing")
  expect_error(sparse_ap(cbind(1:5, c(1L, NA, 3:5)), points = TRUE), "row 2: the value in column 2")
})

test_that("a data frame of features is known as one, or asked about", {
  expect_equal(quiet_ap(iris, seed = 1)$netsim, quiet_ap(as.matrix(iris[1:4]), seed = 1)$netsim)
  expect_identical(names(quiet_ap(mtcars)$cluster), rownames(mtcars))
  expect_length(quiet_ap(women)$cluster, nrow(women))
  expect_error(sparse_ap(cars), "points = TRUE")
  expect_length(quiet_ap(cars, points = TRUE)$cluster, nrow(cars))
  ends <- cbind(c(1, 1, 2, 3, 4), c(2, 3, 3, 4, 5))
  expect_error(sparse_ap(ends), "points = TRUE")
  expect_equal(quiet_ap(ends, points = TRUE)$edges, 20)
  colnames(ends) <- c("from", "to")
  expect_equal(suppressWarnings(quiet_ap(ends))$edges, 10)
  dated <- data.frame(day = Sys.Date() + 1:3 * 99, x = c(0.5, 1.5, 2.5), ok = c(TRUE, TRUE, FALSE))
  expect_equal(quiet_ap(dated, clusters = 1)$dpsim, -3)
})

test_that("sparse and logical features mean what their numbers do", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  truths <- cbind(TRUE, matrix(runif(10 * 70) < 1:10 / 20, 10))[c(1:10, 3), ]
  counts <- truths * rpois(length(truths), 4) + truths
  unit <- counts / sqrt(rowSums(counts^2))
  sparse <- function(x, class = "Matrix") methods::as(Matrix::Matrix(x, sparse = TRUE), class)
  check <- function(forms, metric, s) {
    for (x in forms) {
      result <- quiet_ap(x, metric = metric, clusters = 3)
      expect_equal(c(result$dpsim, result$netsim), c(
        optima(s)[3], netsim_of(s, result$preference, result$assignment)
      ))
    }
  }
  pattern <- sparse(truths, "nMatrix")
  binary <- list(truths, truths + 0, as.data.frame(truths), sparse(truths), pattern)
  check(binary, "tanimoto", 1 - as.matrix(dist(truths, "binary")))
  check(binary, "hamming", -as.matrix(dist(truths, "manhattan")))
  check(list(sparse(counts), sparse(counts, "TsparseMatrix")), "cosine", tcrossprod(unit))
  check(list(sparse(counts, "RsparseMatrix")), NULL, squared(counts))
  expect_error(sparse_ap(replace(truths, 2, NA)), "row 2: the value in column 1")

  # As numbers, this would take 32 GB.
  wide <- Matrix::sparseMatrix(1:400, rep(c(1, 1e7), 200), x = 1:400)
  expect_length(quiet_ap(wide, metric = "cosine", within = 0.5)$exemplars, 2)
})

test_that("latitudes and longitudes are found by their names", {
  places <- data.frame(lon = c(179.5, -179.5, 178.5, 10), lat = c(0, 0, 0, 0))
  for (x in list(places, as.matrix(places), places[2:1])) {
    result <- suppressMessages(sparse_ap(x, clusters = 2))
    expect_equal(result$dpsim, -2 * 6371.0088 * pi / 180)
    for (new in list(places, as.matrix(places[2:1]))) {
      expect_equal(predict(result, new), predict(result, x))
    }
  }
})
