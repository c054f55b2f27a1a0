homes <- data.frame(
  x = c(0.1, 1.2, 2.4, 3.3, 10.2, 11.1, 30.5), y = c(0.3, 1.1, 0.2, 1.4, 0.5, 1.6, 0.7),
  row.names = letters[1:7]
)
sites <- data.frame(
  x = c(1.5, 10.4, 28.2, 90.1), y = c(0.6, 1.2, 0.4, 0.9), row.names = c("p", "q", "r", "s")
)
travel <- as.matrix(dist(rbind(homes, sites)))[1:7, 8:11]
pairs <- data.frame(
  home = rownames(travel)[row(travel)], site = colnames(travel)[col(travel)], distance = c(travel)
)
people <- c(g = 1, f = 20, e = 30, d = 1, c = 2, b = 1, a = 5)

test_that("sites give one result in every form", {
  file <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(cbind(name = rownames(sites), sites), file, row.names = FALSE)
  by_features <- function(x, sites, ...) {
    quiet_ap(x, clusters = 3, metric = "euclidean", sites = sites, ...)
  }
  by_graph <- function(x) quiet_ap(x, clusters = 3, bipartite = TRUE, distances = TRUE)
  results <- list(
    by_features(homes, sites[2:1]), by_features(as.matrix(homes), as.matrix(sites[2:1])),
    by_features(homes, as.matrix(sites[2:1])),
    by_features(cbind(name = rownames(homes), homes), file, id_column = "name"), by_graph(travel),
    by_graph(as.data.frame(travel)), by_graph(Matrix::Matrix(travel, sparse = TRUE)),
    by_graph(pairs)
  )
  for (result in results) {
    expect_identical(result$assignment, stats::setNames(rep(1:3, c(4, 2, 1)), letters[1:7]))
    expect_identical(result$exemplars, c(p = 1L, q = 2L, r = 3L))
    expect_identical(result$site_ids, rownames(sites))
    expect_equal(result$dpsim, -sum(apply(travel, 1, min)))
    new <- if (is.null(result$model$space)) travel else homes
    expect_identical(predict(result, new, type = "table")$exemplar, labels(result))
  }
  expect_identical(by_graph(unname(travel))$site_ids, 1:4)
  expect_error(by_features(as.matrix(homes), sites["x"]), "no column \"y\", which the points have")
})

test_that("a result with sites has its tables and plots", {
  page <- withr::local_tempfile(fileext = ".html")
  run <- function(...) {
    quiet_ap(pairs, bipartite = TRUE, clusters = 3, keep = "s", weights = people, ...)
  }
  result <- run(report = page, labels = rep(c("l", "r"), 4:3))
  expected <- data.frame(exemplar = c("p", "q", "s"), size = c(4L, 3L, 0L), weight = c(9, 51, 0))
  expect_identical(summary(result)[names(expected)], expected)
  expect_identical(as.data.frame(result)$exemplar, rep(c("p", "q"), 4:3))
  expect_output(print(result), "7 points, 4 sites, 3 clusters")
  expect_true(any(grepl("7 points and 4 sites", readLines(page))) && result$purity == 1)
  expect_identical(run(compare = result)$comparison$verdict, "identical")
  expect_identical(run(compare = rep(1:2, 3:4))$comparison$verdict, "ours-better")
  withr::local_pdf(NULL)
  expect_identical(plot(result, homes), as.matrix(homes))
  expect_error(run(merge_to = 2), "sites lead these")
  expect_error(as_apresult(result), "neither sites")
})

test_that("points are kept in any form", {
  file <- withr::local_tempfile(lines = c("a", "e"))
  mask <- rownames(homes) %in% c("a", "e")
  earlier <- quiet_ap(homes[7:1, ], candidates = c("a", "e"), clusters = 2)
  named <- rev(stats::setNames(mask, rownames(homes)))
  expected <- c(a = 1L, e = 5L, g = 7L)
  for (keep in list(c("a", "e"), factor(c("e", "a")), c(1, 5), mask, named, file, earlier)) {
    expect_identical(sort(quiet_ap(homes, keep = keep, clusters = 3)$exemplars), expected)
  }
  expect_identical(suppressMessages(kcenter(homes, 3, keep = earlier))$centers, expected)
  cover <- suppressMessages(kcenter(homes, 2, sites = sites, candidates = 1:2))
  expect_named(cover$centers, c("p", "q"))
  expect_identical(suppressMessages(preference_sweep(homes, -1e6, keep = mask))$clusters, 2L)
  expect_error(quiet_ap(homes, keep = "z"), "\"z\" is not a point")
  expect_error(quiet_ap(homes, keep = replace(mask, 2, NA)), "but has NA")
  numbered <- cbind(id = 2:8, homes)
  expect_warning(quiet_ap(numbered, id_column = "id", keep = 3), "taken as positions")
})

test_that("a count within a threshold leaves points unassigned", {
  result <- quiet_ap(pairs, bipartite = TRUE, within = 2, clusters = 1, weights = people)
  expect_identical(labels(result), c(NA, NA, NA, NA, "q", "q", NA))
  expect_identical(c(summary(result)$weight, sum(is.na(result$similarity))), c(50, 5))
  result <- quiet_ap(homes, metric = "euclidean", within = 2.5, clusters = 2)
  expect_identical(unname(result$cluster), c(1L, 1L, 1L, 1L, 2L, 2L, NA))
  expect_identical(predict(result, homes, within = 2.5), result$cluster)
  expect_output(print(result), "2 clusters, 1 unassigned point")
  withr::local_pdf(NULL)
  expect_no_error(plot(result, homes))
})

test_that("capacities hold in any form", {
  most <- c(p = 2, q = 4, r = 1, s = 7)
  file <- withr::local_tempfile(lines = paste(names(most), most))
  run <- function(...) quiet_ap(pairs, bipartite = TRUE, clusters = 3, ...)
  for (capacities in list(unname(most), rev(most), file)) {
    expect_identical(labels(run(capacities = capacities)), c("p", "p", "q", "q", "q", "q", "r"))
  }
  nearest <- run(capacities = most, compare = c(1, 1, 1, 1, 2, 2, 3))$comparison
  expect_identical(list(nearest$verdict, nearest$wrong_sizes), list("theirs-invalid", 1L))
  expect_identical(summary(quiet_ap(homes, clusters = 2, min_size = 3, max_size = 4))$size, 4:3)
})
