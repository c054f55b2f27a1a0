# The cases of which each release stores results, as `stored_results()` gives them.

stored_cases <- function() {
  places <- 0:11
  x <- cbind(x = places %/% 4 * 9 + places^2 %% 7 / 4, y = places^3 %% 11 / 3 + 1)
  rownames(x) <- paste0("p", places)
  distances <- as.matrix(dist(x))
  ends <- which(distances < 10 & distances > 0, arr.ind = TRUE)
  edges <- data.frame(from = 2 * ends[, 1], to = 2 * ends[, 2], cost = distances[ends])
  table <- data.frame(name = rownames(x), x)
  case <- function(data, ..., make = sparse_ap) {
    list(data = data, places = unname(x), make = function() make(data, clusters = 3, ...))
  }
  list(
    matrix = case(x, standardize = TRUE, merge_to = 2),
    table = case(table, id_column = "name", metric = "manhattan", details = TRUE),
    bits = case(x > 2.5, metric = "hamming"),
    distances = case(distances, merge_to = 2),
    similarities = case(-unname(distances), certify = TRUE),
    edges = case(edges, where = "cost < 9"),
    paths = case(edges, paths = TRUE),
    cover = case(x, make = kcenter)
  )
}

# What a release says about its own result, and every later one must say too.
stored_answers <- function(result, case) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  list(
    predicted = predict(result, case$data, type = "table"), summary = summary(result),
    table = as.data.frame(result), plotted = plot(result, case$places),
    merges = if (!is.null(result$group)) stats::as.hclust(result)$merge
  )
}

stored_results <- function() {
  lapply(stored_cases(), function(case) {
    result <- suppressWarnings(suppressMessages(case$make()))
    list(result = result, answers = stored_answers(result, case))
  })
}
