cross <- function(new, old) {
  outer(rowSums(new^2), rowSums(old^2), "+") - 2 * new %*% t(old)
}

test_that("new features get the result's columns and scaling, in any form", {
  for (seed in 1:3) {
    all <- clouds(90, seed) %*% diag(c(1, 1000))
    colnames(all) <- c("a", "b")
    old <- all[1:60, ]
    new <- all[61:90, ]
    scaled <- scale(all, colMeans(old), apply(old, 2, function(x) sqrt(mean((x - mean(x))^2))))
    file <- withr::local_tempfile(fileext = ".csv")
    utils::write.csv(new[, 2:1], file, row.names = FALSE)
    for (x in list(old, data.frame(name = paste0("p", 1:60), old))) {
      result <- unserialize(serialize(quiet_ap(x, clusters = 7, standardize = TRUE), NULL))
      distances <- cross(scaled[61:90, ], scaled[result$exemplars, ])
      forms <- list(new, unname(new), new[, 2:1], data.frame(other = 0.5, new[, 2:1]), file)
      for (form in forms) {
        expect_equal(predict(result, form), apply(distances, 1, which.min))
      }
      expect_equal(predict(result, new[3, ]), which.min(distances[3, ]))
      table <- predict(result, new, within = 0.1, type = "table")
      least <- apply(distances, 1, min)
      expect_equal(table$similarity, ifelse(least <= 0.1, -least, NA))
      expect_equal(table$exemplar, result$exemplars[table$cluster])
      expect_error(predict(result, data.frame(a = 1.5, c = 2.5)), "no column \"b\"")
    }
  }
})

test_that("sparse and binary features are predicted, and new points keep their ids", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  bits <- matrix(runif(80 * 200) < 0.05, 80, dimnames = list(paste0("m", 1:80), NULL))
  for (x in list(bits, Matrix::Matrix(bits + 0, sparse = TRUE))) {
    result <- quiet_ap(x[1:50, ], metric = "hamming", clusters = 5)
    table <- predict(result, x[51:80, ], type = "table")
    expect_equal(table$point, rownames(bits)[51:80])
    least <- apply(cross(bits[51:80, ], bits[result$exemplars, ]), 1, min)
    expect_equal(table$similarity, -unname(least))
  }
  named <- data.frame(town = c("a", "b", "c", "d"), at = c(0.5, 1, 9, 9.5))
  result <- quiet_ap(named, id_column = "town", clusters = 2, merge_to = 2)
  expect_equal(predict(result, data.frame(town = c("y", "z"), at = c(8, 0))), c(y = 2, z = 1))
  expect_equal(predict(result, c(8, 0), type = "group"), unname(result$group[c(4, 1)]))
  expect_equal(predict(result), result$cluster)
})

test_that("after a graph, new points come with their similarities in any form", {
  skip_if_not_installed("Matrix")
  all <- clouds(50, 4)
  rownames(all) <- paste0("p", 1:50)
  result <- quiet_ap(dist(all[1:35, ]), clusters = 6)
  distances <- as.matrix(dist(all))[36:50, 1:35]
  expected <- apply(distances[, result$exemplars], 1, which.min)
  edges <- as.data.frame(as.table(distances))
  ranks <- t(apply(distances, 1, order))
  forms <- list(
    distances, distances[, 35:1], distances[, result$exemplars], edges,
    Matrix::Matrix(distances, sparse = TRUE), list(idx = ranks, dist = t(apply(distances, 1, sort)))
  )
  is_far <- apply(distances[, result$exemplars], 1, min) > 1
  for (form in forms) {
    expect_equal(predict(result, form), expected)
    expect_equal(is.na(predict(result, form, within = 1)), is_far)
  }
  distances[1, result$exemplars] <- NA
  expect_equal(predict(result, distances), replace(expected, 1, NA))
  expect_error(predict(result, unname(distances[, -1])), "each of 35 points")
})

test_that("with paths, a new point follows its most similar old one", {
  chain <- data.frame(from = 1:5, to = 2:6, distance = c(1, 1.5, 9, 1, 1.5))
  result <- quiet_ap(chain, clusters = 2, paths = TRUE)
  new <- data.frame(from = c("x", "x", "y"), to = c(2, 4, 3), distance = c(5, 0.5, 2))
  expect_equal(predict(result, new, type = "table")$exemplar, c(5, 2))
})

test_that("columns go by name whatever holds them, and unused ones are not needed", {
  skip_if_not_installed("Matrix")
  old <- cbind(x = c(0.5, 1.5, 10.5, 11.5), y = c(3, 1, 1, 2))
  results <- list(
    quiet_ap(as.data.frame(old), clusters = 2),
    quiet_ap(cbind(old, z = 9), columns = 1:2, clusters = 2),
    quiet_ap(cbind(w = 2, old), weight_column = "w", clusters = 2),
    quiet_ap(data.frame(id = letters[1:4], old), id_column = 1, clusters = 2)
  )
  for (result in results) {
    for (new in list(old[, 2:1], Matrix::Matrix(old[, 2:1], sparse = TRUE))) {
      expect_equal(predict(result, new), c(1, 1, 2, 2))
    }
  }
  rownames(old) <- letters[1:4]
  result <- quiet_ap(dist(old), clusters = 2)
  new <- as.matrix(dist(old))[, 4:1]
  expect_equal(predict(result, as.data.frame(new)), c(a = 1, b = 1, c = 2, d = 2))
  colnames(new)[1] <- "other"
  expect_error(predict(result, new), "another order")
})

test_that("lists that rise hold distances, also after a result on similarities", {
  result <- quiet_ap(squared(c(0, 1, 10, 11)), clusters = 2)
  lists <- list(idx = rbind(1:4, 4:1), dist = rbind(c(1, 2, 11, 12), c(2, 3, 12, 13)))
  expect_equal(predict(result, lists), 1:2)
  expect_equal(predict(result, list(idx = lists$idx, dist = -lists$dist)), 1:2)
})

test_that("a new point gets its own group where groups split the clusters", {
  set.seed(1)
  blobs <- function(rows) diag(3, 12)[rep_len(1:12, rows), ] + runif(12 * rows)
  result <- quiet_ap(blobs(600), clusters = 4, merge_to = 12)
  new <- blobs(60)
  expect_equal(predict(result, new, type = "group"), result$group[1:60])
  expect_equal(predict(result, new, type = "table")$cluster, predict(result, new))
})

test_that("every row of a table counts as an exemplar, and columns go by name", {
  quiet_against <- function(...) suppressMessages(assign_against(...))
  test <- cbind(x = c(b = 4, a = 0, c = 0), y = 0)
  train <- cbind(y = c(tie = 0, near = 1, far = 30), x = c(2, 0, 4))
  expected <- data.frame(
    point = rownames(train), exemplar = c("b", "a", NA), cluster = c(1L, 2L, NA),
    similarity = c(-2, -1, NA)
  )
  for (new in list(train, as.data.frame(train))) {
    for (old in list(test, as.data.frame(test))) {
      expect_equal(quiet_against(new, old, within = 2, metric = "euclidean"), expected)
      expect_error(quiet_against(new[, "x", drop = FALSE], old), "no column \"y\"")
    }
  }
  file <- tempfile(fileext = ".csv")
  write.csv(train, file, row.names = FALSE)
  expect_equal(quiet_against(file, test)$exemplar, c("b", "a", "b"))
  expect_equal(quiet_against(test, file)$cluster, c(1, 2, 2))
})
