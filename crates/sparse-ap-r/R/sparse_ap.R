sparse_ap <- function(x, preference = NULL, clusters = NULL, within = NULL, merge_to = NULL,
                      preferences = NULL, weights = NULL, distinct = FALSE, priority = NULL,
                      paths = FALSE, squared = FALSE, certify = FALSE, compare = NULL,
                      report = NULL, labels = NULL, label_column = NULL, silhouette = FALSE,
                      details = FALSE, distances = NULL, similarities = NULL, directed = NULL,
                      columns = NULL, where = NULL, ids = NULL, format = NULL, header = NULL,
                      encoding = NULL, variable = NULL, points = NULL, metric = NULL,
                      standardize = FALSE, neighbors = NULL, links = NULL, exact = NULL,
                      id_column = NULL, weight_column = NULL, preset = "default", effort = 1,
                      maxits = NULL, convits = NULL, dampfact = NULL, nonoise = FALSE, seed = NULL,
                      threads = getOption("sparseap.threads"), index_base = NULL, keep = NULL,
                      candidates = NULL, bipartite = FALSE, sites = NULL, min_size = NULL,
                      max_size = NULL, capacities = NULL, resolution = NULL,
                      group_centers = FALSE, text_column = NULL) {
  arguments <- mget(setdiff(names(formals()), "x"), envir = environment())
  asked <- request(x, arguments)
  with_reading(cluster("sparse_ap", asked), x, asked$input, arguments)
}

kcenter <- function(x, clusters = NULL, radius = NULL, start = NULL, ...) {
  arguments <- passed_on(list(...), c(reading_arguments, roles))
  asked <- request(x, arguments)
  start <- if (is.factor(start)) as.character(start) else start
  asked$options[c("clusters", "radius", "start")] <- list(clusters, radius, start)
  reply <- ask("kcenter", asked)
  tell(reply$notes)
  result <- new_result(reply, asked$options)
  names(result$centers) <- names(result$exemplars)[match(result$centers, result$exemplars)]
  with_reading(result, x, asked$input, arguments)
}

preference_sweep <- function(x, preferences = NULL, steps = NULL, ..., within = NULL) {
  if (!is.null(preferences) && (!length(preferences) || anyNA(preferences, recursive = TRUE))) {
    refuse("`preferences` must hold numbers or rules, and no NA")
  }
  method <- c("weights", "preset", "effort", "maxits", "convits", "dampfact", "nonoise", "seed")
  sizes <- c("min_size", "max_size", "capacities")
  covering <- c("distinct", "priority", "clusters", if (!is.null(within)) "certify")
  asked <- request(x, passed_on(list(...), c(reading_arguments, method, roles, sizes, covering)))
  as_rule <- function(p) if (is.numeric(p)) sprintf("%.17g", p) else as.character(p)
  own <- list(tried = unlist(lapply(unname(preferences), as_rule)), steps = steps)
  own$thresholds <- within
  asked$options <- c(seeded(asked$options), own)
  reply <- ask("preference_sweep", asked)
  tell(reply$notes)
  reply$value$expref <- NULL
  if (all(is.na(reply$value$silhouette))) {
    reply$value[c("silhouette", "best")] <- NULL
  }
  structure(list2DF(reply$value), class = c("sparse_ap_sweep", "data.frame"))
}
