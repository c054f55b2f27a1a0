test_that("a file of fingerprints needs no options", {
  path <- tempfile(fileext = ".fps")
  writeLines(c("0f00\ta", "1f00\tb", "3f00\tc", "00ff\td"), path)
  expect_equal(length(sparse_ap(path, within = 0.8)$exemplars), 2)
})
