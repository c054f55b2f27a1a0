test_that("set.seed repeats a result at any number of threads, and a seed leaves R's alone", {
  grid <- expand.grid(x = 1:25, y = 1:25)
  run <- function(seed, ...) {
    set.seed(seed)
    quiet_ap(grid, neighbors = 8, ...)$exemplars
  }
  expect_identical(run(1, threads = 1), run(1, threads = 2))
  expect_false(identical(run(1), run(2)))
  before <- .Random.seed
  quiet_ap(grid, neighbors = 8, seed = 5)
  expect_identical(.Random.seed, before)
})

test_that("notes are messages, and errors are conditions", {
  told <- capture_messages(result <- sparse_ap(eurodist))
  expect_equal(told, c("smaller is better\n", "preference -1312\n"))
  expect_match(result$notes[2], "(to choose it, give `preference`)", fixed = TRUE)
  expect_s3_class(tryCatch(sparse_ap(eurodist), message = identity), "sparseap_note")
  mistakes <- list(
    list(clusters = 1.5), list(clusters = NA), list(effort = 4), list(preset = "quick"),
    list(paths = "yes"), list(distinct = TRUE), list(metric = "cosine"), list(merge_to = 0),
    list(within = 1, preference = -1), list(weights = "heavy"), list(preference = "most")
  )
  for (mistake in mistakes) {
    expect_error(do.call(sparse_ap, c(list(eurodist), mistake)), class = "sparseap_usage_error")
  }
  for (x in list(NULL, list(), data.frame(), matrix(0, 0, 0), matrix(1i), "no such file", sum)) {
    expect_error(sparse_ap(x), class = "sparseap_error")
  }
})

test_that("an interrupt ends the call and the work", {
  printed <- in_process(c(
    "s <- -as.matrix(dist(1:300))",
    "threads <- function() length(dir('/proc/self/task'))",
    "idle <- threads()",
    "endless <- function() sparseap::sparse_ap(s, preset = 'matlab', maxits = 1e9, convits = 1e9)",
    "alarm <- function() system(sprintf('(sleep 1; kill -INT %d)', Sys.getpid()), wait = FALSE)",
    "cat(tryCatch(c(alarm(), endless()), interrupt = function(condition) 'interrupted'), '')",
    "for (try in 1:300) if (threads() > idle) Sys.sleep(0.1)",
    "cat(threads() <= idle, suppressMessages(sparseap::sparse_ap(s, clusters = 1))$dpsim)"
  ))
  expect_equal(printed, "interrupted TRUE -22500")
})

test_that("a forked child can cluster", {
  x <- clouds(200, 1)
  expected <- quiet_ap(x, seed = 1)$netsim
  found <- parallel::mclapply(1:2, function(child) quiet_ap(x, seed = 1)$netsim, mc.cores = 2)
  expect_equal(found, list(expected, expected))
})
