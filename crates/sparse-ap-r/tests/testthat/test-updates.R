set.seed(1)
blobs <- matrix(rnorm(320), 160, dimnames = list(paste0("p", 1:160), NULL))
blobs <- blobs + 20 * rep(0:3, each = 40)
old_rows <- blobs[1:120, ]
new_rows <- blobs[160:41, ]

test_that("an update keeps the numbers of clusters and groups", {
  old <- suppressMessages(sparse_ap(old_rows, -200, merge_to = 3))
  new <- suppressMessages(sparse_ap(new_rows, -200, merge_to = 3, keep = old))
  stayed <- paste0("p", 41:120)
  expect_equal(c(new$kept, new$added, new$dropped), c(2, 1, 1))
  expect_equal(new$cluster[stayed], old$cluster[stayed])
  expect_equal(new$group[stayed], old$group[stayed])
  expect_equal(unname(new$cluster[new$exemplars]), 2:4)
  expect_equal(new$cluster_numbers, 2:4)
  expect_equal(summary(new)$cluster, unname(new$cluster[summary(new)$exemplar]))
  expect_equal(predict(new, new_rows), new$cluster)
  expect_equal(predict(new, new_rows, type = "group"), new$group)
  expect_output(print(new), "3 clusters, 3 groups")
  expect_equal(suppressMessages(kcenter(new_rows, 3, keep = old))$cluster, new$cluster)
  saved <- tempfile(fileext = ".csv")
  write.csv(as.data.frame(new), saved)
  expect_equal(suppressMessages(sparse_ap(new_rows, -200, keep = saved))$cluster, new$cluster)
})

test_that("rows without ids are updated by position", {
  old <- sparse_ap(unname(old_rows), -200)
  new <- suppressMessages(sparse_ap(unname(blobs), -200, keep = old))
  expect_equal(new$cluster, c(old$cluster, rep(4L, 40)))
})
