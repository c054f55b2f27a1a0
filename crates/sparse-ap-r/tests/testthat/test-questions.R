test_that("weights and preferences go by name or by position", {
  x <- stats::setNames(c(0, 1, 3, 7, 15, 16), letters[1:6])
  weights <- stats::setNames(c(9, 1, 1, 0, 2, 5), names(x))
  best <- optima(squared(x) * weights)[2]
  for (given in list(weights, rev(weights), unname(weights), as.table(weights))) {
    expect_equal(quiet_ap(x, clusters = 2, weights = given)$dpsim, best)
  }
  expect_equal(quiet_ap(cbind(x, weights), clusters = 2, weight_column = "weights")$dpsim, best)
  own <- stats::setNames(c(-1e4, -1e4, -1e4, -1, -1e4, -1e4), names(x))
  expect_equal(quiet_ap(x, rev(own))$exemplars, c(d = 4))
  expect_equal(quiet_ap(x, -1e4, preferences = own["d"])$exemplars, c(d = 4))
  expect_error(sparse_ap(x, weights = weights[-2]), "\"b\" has no weight")
})

test_that("within gives the fewest exemplars, and priorities choose among them", {
  for (seed in 1:4) {
    d <- dist(clouds(11, seed))
    fewest <- min(which(optima(-(as.matrix(d) > 3)) == 0))
    result <- quiet_ap(d, within = 3, certify = TRUE)
    expect_length(result$exemplars, fewest)
    expect_lte(result$least_clusters, fewest)
    expect_true(all(as.matrix(d)[cbind(1:11, result$assignment)] <= 3))
  }
  d <- dist(c(a = 0, b = 1, c = 2))
  for (priority in list("c", c(c = 1, a = 0), c(NA, 1, 2), c(FALSE, FALSE, TRUE))) {
    expect_equal(quiet_ap(d, within = 2, priority = priority)$exemplars, c(c = 3))
  }
})

test_that("paths stand for all pairs", {
  set.seed(1)
  steps <- rexp(9)
  chain <- data.frame(from = 1:9, to = 2:10, distance = steps)
  best <- optima(-as.matrix(dist(cumsum(c(0, steps)))))
  expect_equal(quiet_ap(chain, clusters = 2, paths = TRUE)$dpsim, best[2])
  expect_error(sparse_ap(chain, clusters = 2), "paths = TRUE")
})

test_that("groups follow shapes, and come as a tree too", {
  angles <- seq(0, 2 * pi, length.out = 301)[-1]
  ring <- rep(1:2, c(300, 150))
  x <- rbind(4 * cbind(cos(angles), sin(angles)), cbind(cos(angles), sin(angles))[2 * 1:150, ])
  result <- quiet_ap(x, preference = -1, merge_to = 2)
  expect_equal(result$group, ring)
  tree <- as.hclust(result)
  expect_equal(unname(stats::cutree(tree, 2)[result$cluster]), ring)
  expect_equal(stats::order.dendrogram(stats::as.dendrogram(tree)), tree$order)
  expect_equal(sum(summary(result)$size[summary(result)$group == 2]), 150)
  expect_error(as.hclust(quiet_ap(x)), "merge_to")
})

test_that("levels of groups reach every table, new points and central points", {
  sizes <- c(9, 7, 5, 3)
  part <- rep(1:4, sizes)
  x <- c(0, 30, 1000, 1030)[part] + sequence(sizes) / 10
  names(x) <- paste0("p", seq_along(x))
  pairs <- which(outer(x, x, function(a, b) a < b & b - a < 1), arr.ind = TRUE)
  edges <- data.frame(from = c(pairs[, 1], 9, 21), to = c(pairs[, 2], 10, 22), similarity = 1)
  edges$similarity[nrow(edges) - 0:1] <- 0.01
  edges[1:2] <- lapply(edges[1:2], function(ends) names(x)[ends])
  run <- function(...) quiet_ap(edges, ids = names(x), clusters = 4, directed = FALSE, ...)
  result <- run(merge_to = list(2, "4"), priority = c(p12 = 2, p3 = 1), keep = "p24")
  half <- (part + 1) %/% 2
  expect_equal(as.data.frame(result)[-(1:4)], data.frame(group = half, group2 = part))
  expect_named(result$group2, names(x))
  expect_equal(summary(result)$group2, 1:4)
  expect_equal(result$group_centers$group, c(p12 = 12, p24 = 24))
  expect_equal(result$group_centers$group2[-3], c(p3 = 3, p12 = 12, p24 = 24))
  inner <- c(36 + 21, 10 + 3) + 0.01
  expect_equal(result$modularity, 1 - sum((inner / sum(inner))^2))
  expect_output(print(result), "2 groups [(]4 at level 2[)].*modularity of 0.30")
  new <- data.frame(new = c("a", "b"), old = names(result$exemplars)[3:2], similarity = c(1, 0.1))
  expect_equal(predict(result, new, type = "group2"), c(a = 3, b = 2))
  expect_equal(predict(result, new, 0.5, "table")$group, c(2, NA))
  expect_error(predict(result, new, type = "group3"), "only group, group2")
  plain <- run(merge_to = c(2, "auto"), resolution = 1)
  expect_equal(unname(plain$group), half)
  expect_null(plain[["group_centers"]])
  expect_equal(lengths(run(merge_to = 2, group_centers = TRUE)$group_centers), c(group = 2))
  expect_error(run(merge_to = c(2, 4), resolution = 2), "auto among the levels")
  expect_error(run(merge_to = c(2, NA)), "merge_to")
  expect_error(run(merge_to = list()), "at least one level")
})

test_that("a bound holds, and another result is scored beside ours", {
  x <- c(a = 0, b = 1, c = 2, d = 10, e = 11, f = 12)
  ours <- quiet_ap(x, -20, certify = TRUE)
  expect_equal(c(ours$netsim, ours$upper_bound), c(-44, -44), tolerance = 1e-6)
  compared <- function(theirs) quiet_ap(x, -20, compare = theirs)$comparison
  ids <- c("a", "a", "a", "e", "e", "e")
  by_id <- data.frame(point = letters[6:1], exemplar = rev(ids))
  for (theirs in list(c(1, 1, 1, 5, 5, 5), ids, by_id)) {
    expect_equal(compared(theirs)[c("verdict", "their_netsim")], list(
      verdict = "ours-better", their_netsim = -47
    ))
  }
  expect_equal(compared(ids)$differences$their_exemplars, list(1))
  expect_equal(compared(ours)$verdict, "identical")
  expect_equal(compared(c(2, 2, 2, 5, 5, NA))$invalid_points, 6)
  expect_error(compared(c(0, 0, 0, 4, 4, 4)), "no position")
  skip_if_not_installed("apcluster")
  expect_equal(compared(as_apresult(ours))$verdict, "identical")
})

test_that("the tables agree with the input", {
  x <- clouds(60, 6)
  result <- unserialize(serialize(quiet_ap(x), NULL))
  points <- as.data.frame(result)
  members <- points[points$point != points$exemplar, ]
  expect_equal(members$similarity, squared(x)[cbind(members$point, members$exemplar)])
  table <- summary(result)
  expect_equal(table$size, tabulate(points$cluster)[table$cluster])
  worst <- tapply(members$similarity, members$exemplar, min)[as.character(table$exemplar)]
  expect_equal(table$worst_similarity, as.vector(worst))
})

test_that("known classes rate a result, and are no features", {
  x <- data.frame(at = c(0, 1, 2, 10, 11, 12) + 0.5, kind = c(100, 100, 0, 0, 0, NA))
  rated <- list(
    quiet_ap(x, clusters = 2, label_column = "kind"),
    quiet_ap(x["at"], clusters = 2, labels = factor(x$kind)),
    quiet_ap(x["at"], clusters = 2, labels = stats::setNames(x$kind, 1:6)[5:1])
  )
  for (result in rated) {
    expect_equal(c(result$dpsim, result$purity), c(-4, 0.8))
  }
})

test_that("a report is written, and never replaces the input", {
  file <- withr::local_tempfile(fileext = ".html")
  quiet_ap(eurodist, within = 800, report = file)
  expect_match(readLines(file, warn = FALSE), "21 points", all = FALSE)
  writeLines("a b 1", file)
  expect_error(sparse_ap(file, report = file), class = "sparseap_error")
  expect_equal(readLines(file), "a b 1")
})

test_that("k-center adds the farthest point", {
  for (seed in 1:3) {
    x <- clouds(40, seed)
    rownames(x) <- paste0("p", 1:40)
    d <- as.matrix(dist(x))
    gaps <- function(centers) apply(d[, centers, drop = FALSE], 1, min)
    centers <- Reduce(function(known, .) c(known, which.max(gaps(known))), 1:4, c(p7 = 7))
    radii <- vapply(1:5, function(count) max(gaps(centers[1:count])), 0)
    results <- suppressMessages(list(
      kcenter(x, 5, start = 7), kcenter(dist(x), radius = radii[5] + 1e-9, start = "p7")
    ))
    for (result in results) {
      expect_equal(result[c("centers", "radii")], list(centers = centers, radii = radii))
      expect_output(print(result), "5 clusters, radius")
    }
    expect_equal(predict(results[[1]], x, type = "table")$similarity, -unname(gaps(centers)))
  }
  expect_error(kcenter(x), "`clusters` or `radius`")
  expect_error(kcenter(x, 2, start = 41), "no point")
  expect_error(kcenter(x, 2, within = 1), "unused arguments: within")
})

test_that("a sweep of thresholds counts the exemplars that points on a line need", {
  line <- dist(1:12)
  tried <- suppressMessages(preference_sweep(line, within = c(1, 6, 2), certify = TRUE))
  expect_equal(tried$within, c(6, 2, 1))
  expect_equal(c(tried$clusters, tried$least_clusters), c(1, 3, 4, 1, 3, 4))
  most <- suppressMessages(preference_sweep(line, within = 1:2, clusters = 2))
  expect_equal(most$covered_points, c(10, 6))
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_identical(plot(most), most)
  expect_error(preference_sweep(line, -1, within = 1), "takes no preferences")
  expect_error(preference_sweep(line, within = c(1, NA)), "finite numbers")
  expect_error(preference_sweep(line, clusters = 2), "needs `within`")
})

test_that("a sweep gives the optimum at each preference, and finds plain groups", {
  x <- clouds(10, 3)
  tried <- suppressMessages(preference_sweep(x, c(-1, -1000, -30)))
  best <- vapply(c(-1000, -30, -1), function(p) max(optima(squared(x)) + p * 1:10), 0)
  expect_equal(tried$netsim, best)
  set.seed(1)
  blobs <- data.frame(at = rep(c(0, 20, 40), c(20, 50, 30)) + rnorm(100), by = rnorm(100))
  tried <- suppressMessages(preference_sweep(blobs))
  expect_equal(c(nrow(tried), tried$clusters[tried$best]), c(10, 3))
  expect_null(suppressMessages(preference_sweep(dist(x), list("median", -5)))$best)
  expect_error(preference_sweep(x, "often"), class = "sparseap_usage_error")
})

test_that("plots show the points where they are", {
  withr::local_pdf(NULL)
  result <- quiet_ap(iris, merge_to = 3)
  expect_equal(plot(result, iris[1:2], pch = 3), as.matrix(iris[1:2]))
  expect_equal(abs(plot(result, iris)), abs(stats::prcomp(iris[1:4])$x[, 1:2]))
  expect_error(plot(result), "features or coordinates")
  tried <- suppressMessages(preference_sweep(iris))
  plot(tried)
  expect_lte(graphics::par("usr")[1], tried$preference[1])
})

test_that("a plot's rows go by id, and ids are no coordinates", {
  withr::local_pdf(NULL)
  places <- as.matrix(USArrests[1:2])
  expect_equal(plot(quiet_ap(USArrests), USArrests[50:1, 1:2]), places)
  numbered <- data.frame(id = 1:50 * 1000, unname(places))
  drawn <- plot(quiet_ap(numbered, id_column = "id"), numbered[50:1, ])
  expect_equal(unname(drawn), unname(places))
})

test_that("a factor gives the first centre by its id, not by its code", {
  result <- suppressMessages(kcenter(eurodist, 2, start = factor("Paris")))
  expect_equal(names(result$centers)[1], "Paris")
})

test_that("infinite preferences keep and forbid points", {
  x <- c(a = 0, b = 5, c = 6, d = 4.5, e = 4.4)
  expect_equal(quiet_ap(x, c(Inf, -Inf, -9, -9, -9))$exemplars, c(a = 1, d = 4))
  expect_equal(quiet_ap(x, -9, preferences = c(a = Inf, b = -Inf))$exemplars, c(a = 1, d = 4))
})
