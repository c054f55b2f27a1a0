# The arguments that the command's `words` stand for.
arguments_of <- function(words) {
  flags <- list(
    "--distances" = list(distances = TRUE), "--similarities" = list(similarities = TRUE),
    "--directed" = list(directed = TRUE), "--undirected" = list(directed = FALSE),
    "--points" = list(points = TRUE)
  )
  arguments <- list()
  for (place in grep("^-[-p]", words)) {
    value <- words[place + 1]
    name <- chartr("-", "_", sub("^--", "", sub("^-p$", "preference", words[place])))
    value <- switch(name,
      preference = , clusters = , within = as.numeric(value),
      columns = strsplit(value, ",")[[1]],
      ids = testthat::test_path("reading", value),
      value
    )
    flag <- flags[[words[place]]]
    arguments[if (is.null(flag)) name else names(flag)] <- if (is.null(flag)) list(value) else flag
  }
  arguments
}

frame_of <- function(case) {
  utils::read.csv(
    testthat::test_path("reading", case$file),
    sep = switch(tools::file_ext(case$file), csv = ",", tsv = "\t", ""),
    header = case[["frame"]] != "no header", row.names = if (case[["frame"]] == "row names") 1
  )
}

test_that("a frame is read as it is meant, or asks", {
  skip_if_not_installed("jsonlite")
  cases <- jsonlite::read_json(test_path("reading", "cases.json"))
  sorted <- function(groups) sort(unname(vapply(groups, function(g) toString(sort(unlist(g))), "")))
  for (case in Filter(function(case) "frame" %in% names(case), cases)) {
    if (endsWith(case$file, ".parquet")) next
    run <- function(words) {
      suppressWarnings(do.call(quiet_ap, c(list(frame_of(case), seed = 0), arguments_of(words))))
    }
    words <- as.character(case$args)
    answer <- unlist(strsplit(c(case$frame_answer, case$answer, "")[1], " "))
    # Features need no option in a frame.
    if (any(answer != "--points") || !is.null(case$must_ask)) {
      expect_error(run(words), "give ", class = "sparseap_error", info = case$file)
    }
    if (!is.null(case$must_ask)) next
    result <- run(c(words, answer))
    table <- as.data.frame(result)
    ids <- as.character(table$point)
    found <- list(
      groups = sorted(split(ids, table$cluster)), exemplars = sorted(ids[result$exemplars]),
      ids = sorted(ids), points = length(ids), clusters = length(result$exemplars),
      dpsim = result$dpsim
    )
    known <- intersect(names(found), names(case))
    expected <- lapply(case[known], function(value) if (is.list(value)) sorted(value) else value)
    expect_equal(found[known], expected, info = case$file)
    joined <- table$similarity[-result$exemplars]
    expect_true(all(case$includes %in% ids), info = case$file)
    expect_true(all(joined <= case$largest_similarity, joined >= case$smallest_similarity))
  }
})

test_that("vectors in a list, a matrix or text are the features, and a count beside them is none", {
  x <- cbind(clouds(9, 1), clouds(9, 2))
  rows <- unname(split(x, row(x)))
  expected <- quiet_ap(x, clusters = 3)$dpsim
  for (vectors in list(I(rows), I(x), vapply(rows, deparse1, ""))) {
    frame <- data.frame(id = letters[1:9], tokens = (1:9)^4 %% 500, vector = vectors)
    result <- quiet_ap(frame, clusters = 3, id_column = "id")
    expect_equal(result$dpsim, expected)
    expect_equal(predict(result, frame), result$cluster)
    expect_equal(quiet_ap(frame[-2], clusters = 3)$dpsim, expected)
    frame$other <- vectors
    expect_error(quiet_ap(frame, id_column = "id"), "holds vectors")
  }
  rows[5] <- list(NULL)
  frame <- data.frame(id = letters[1:9], vector = I(rows))
  expect_error(quiet_ap(frame, id_column = "id"), "point \"e\" in row 5: .* is missing")
  frame$vector[[5]] <- 1:3
  expect_error(quiet_ap(frame, id_column = "id"), "point \"e\" has .* no vector of 4")
})

test_that("binary ids are text or hex, and a weight of NA is an unknown pair", {
  ends <- function(...) I(lapply(list(...), as.raw))
  edges <- data.frame(from = ends(97, 97), to = ends(98, c(255, 0)), similarity = c(0.5, 0.7))
  expect_equal(names(quiet_ap(edges)$cluster), c("61", "62", "ff00"))
  expect_equal(names(quiet_ap(edges[1, ])$cluster), c("a", "b"))
  skip_if_not_installed("igraph")
  graph <- igraph::graph_from_data_frame(data.frame(1:3, 2:4, weight = c(0.3, NA, 0.4)), FALSE)
  expect_equal(quiet_ap(graph, within = 0.1)$dpsim, 0.7)
})

test_that("index_base numbers the rows of features", {
  expect_equal(as.data.frame(quiet_ap(clouds(5, 1), index_base = 0))$point, 0:4)
  expect_equal(as.data.frame(quiet_ap(iris[1:5, ], index_base = 1))$point, 1:5)
})

test_that("a question lists the headings, and proposes columns as R writes them", {
  pairs <- utils::read.delim(test_path("reading", "trios.kin0"))
  expect_error(quiet_ap(pairs), '"HETHET".*columns = c[(]"IID1", "IID2", "KINSHIP"[)]')
})

test_that("the row names that read.csv calls X are no feature", {
  x <- cbind(clouds(9, 1), clouds(9, 2))
  frame <- data.frame(X = c(90L, 5L, 300L, 1L, 70L, 40L, 8L, 2L, 11L), unname(x))
  expect_equal(quiet_ap(frame, clusters = 3)$dpsim, quiet_ap(x, clusters = 3)$dpsim)
})

test_that("numbers are the same as text, among ids and among values", {
  ring <- data.frame(from = c(1e5, 2e5, 3e5), to = factor(c(2e5, 3e5, 1e5)), similarity = 1:3)
  expect_length(quiet_ap(ring)$cluster, 3)
  edges <- cbind(from = c("a", "b", "c"), to = c("b", "c", "d"), v = c(0.5, 0.1, 0.7))
  expect_equal(quiet_ap(edges, within = 0.3)$dpsim, 1.2)
})

test_that("an attribute that only describes edges is not their value", {
  skip_if_not_installed("igraph")
  plain <- igraph::make_graph("Zachary")
  netsim <- function(x, ...) suppressWarnings(quiet_ap(x, seed = 0, ...))$netsim
  with_values <- function(name) igraph::set_edge_attr(plain, name, value = 1990 + 1:78 %% 7)
  expect_equal(netsim(with_values("year")), netsim(plain))
  expect_equal(netsim(with_values("width")), netsim(plain))
  expect_equal(netsim(with_values("weight"), columns = c("from", "to")), netsim(plain))
  expect_equal(netsim(with_values("distance")), netsim(with_values("weight"), distances = TRUE))
})

test_that("R's own tables are features, or the question offers that", {
  expect_length(quiet_ap(cars, columns = c("speed", "dist"))$cluster, 50)
  expect_error(quiet_ap(sleep), "points = TRUE")
})

test_that("a text column is shown beside the ids", {
  words <- c("same", "same", "", "NA", "two\nlines", "12")
  frame <- data.frame(words = words, x = c(0, 0.5, 10, 10.5, 20, 20.5), y = 1.5)
  result <- sparse_ap(frame, within = 1, text_column = "words")
  expect_equal(as.data.frame(result)$text, words)
  expect_equal(as.data.frame(result)$exemplar_text, words[result$assignment])
  expect_equal(summary(result)$text, words[summary(result)$exemplar])
  expect_equal(predict(result, frame, type = "table", text_column = "words")$text, words)
  expect_equal(assign_against(frame, frame[6:1, ], text_column = "words")$exemplar_text, words)
})
