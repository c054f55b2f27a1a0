# Brings the arguments of sparse_ap() into the forms that the Rust side takes.

# Those that say how to read the input, which the other functions take too.
reading_arguments <- c(
  "paths", "squared", "distances", "similarities", "directed", "columns", "where", "ids", "format",
  "header", "encoding", "variable", "points", "metric", "standardize", "neighbors", "links",
  "exact", "id_column", "weight_column", "label_column", "threads", "index_base", "bipartite",
  "sites", "text_column"
)

roles <- c("keep", "candidates")

of_columns <- c("columns", "id_column", "weight_column", "label_column", "text_column")

# All the arguments of sparse_ap(): those `given`, which must be `allowed`, and the defaults.
passed_on <- function(given, allowed) {
  unused <- setdiff(first_of(names(given), character(length(given))), allowed)
  if (length(unused)) {
    refuse("unused arguments: ", toString(ifelse(nzchar(unused), unused, "some without a name")))
  }
  replace(lapply(formals(sparse_ap)[-1], eval), names(given), given)
}

# The described `input` and `sites`, the `options` of the engine's request, and R's `own` arguments.
request <- function(x, arguments) {
  arguments[of_columns] <- lapply(arguments[of_columns], as_ids)
  input <- describe(if (is_rectangle(x, arguments)) as.matrix(x) else x, arguments$columns)
  sites <- describe_sites(arguments[["sites"]], input)
  arguments <- per_point(arguments, input[["names"]])
  own <- list(threads = arguments$threads, report = as_file(arguments$report))
  own$compare <- arguments$compare
  others <- c("threads", "report", "compare", "where", "similarities")
  options <- arguments[!names(arguments) %in% others]
  options$conditions <- arguments$where
  options$distances <- first_of(wants_distances(arguments), input[["distances"]])
  options$points <- first_of(arguments$points, input[["points"]])
  options$columns <- first_of(input[["chosen"]], arguments$columns)
  if (is.list(arguments$merge_to)) {
    options$merge_to <- as.character(unlist(lapply(arguments$merge_to, as_ids)))
  }
  options$hierarchy <- !is.null(arguments$merge_to)
  options$ids <- file_or_ids(as_ids(arguments$ids))
  options$sites <- if (is.null(sites)) as_file(arguments[["sites"]])
  list(input = input, sites = sites, options = options, own = own)
}

file_or_ids <- function(ids) {
  if (length(ids) == 1 && file.exists(ids)) as_file(ids) else ids
}

# Some points or sites: ids or a file as text, positions, a mask, or a result.
as_selection <- function(given) {
  if (isS4(given) && methods::is(given, "ExClust")) {
    unname(given@exemplars)
  } else if (inherits(given, "sparse_ap")) {
    as_earlier(given)
  } else if (is.character(given) || is.factor(given)) {
    file_or_ids(as.character(given))
  } else {
    given
  }
}

# What a later run needs of a result.
as_earlier <- function(result) {
  ids <- lapply(list(ids = result[["ids"]], site_ids = result[["site_ids"]]), function(ids) {
    if (!is.null(ids)) utf8(as.character(as_ids(ids)))
  })
  numbers <- list(
    assignment = result$assignment, exemplars = result$exemplars, clusters = cluster_numbers(result)
  )
  levels <- list(levels = lapply(group_levels(result), as.integer))
  structure(c(ids, lapply(numbers, as.integer), levels), class = "sparseap_earlier")
}

wants_distances <- function(arguments) {
  similarities <- arguments$similarities
  if (!is.null(similarities) && identical(similarities, arguments$distances)) {
    refuse("`distances` and `similarities` contradict each other")
  }
  first_of(arguments$distances, if (is.logical(similarities)) !similarities else similarities)
}

# Several preferences with names go by id. One may have any name, as from quantile().
with_preferences <- function(arguments) {
  if (length(arguments$preference) > 1 && !is.null(names(arguments$preference))) {
    if (!is.null(arguments$preferences)) {
      refuse("with `preferences`, `preference` must be one number or a rule")
    }
    arguments[c("preferences", "preference")] <- list(arguments$preference, NULL)
  }
  if (!is.null(arguments$preferences) && is.null(names(arguments$preferences))) {
    refuse("`preferences` must have the ids of points as its names")
  }
  if (anyNA(arguments$preferences)) {
    arguments["preferences"] <- list(arguments$preferences[!is.na(arguments$preferences)])
  }
  arguments
}

# Vectors with names go by id, and others by position.
per_point <- function(arguments, names) {
  arguments <- with_preferences(arguments)
  arguments["priority"] <- list(as_priorities(arguments$priority))
  arguments[roles] <- lapply(arguments[roles], as_selection)
  arguments["capacities"] <- list(as_file(arguments[["capacities"]]))
  arguments["compare"] <- list(as_assignment(arguments$compare))
  if (!is.null(arguments[["labels"]])) {
    arguments$labels <- as_file(stats::setNames(as_ids(arguments$labels), names(arguments$labels)))
  }
  # Points may share a name, and then only their order tells them apart.
  has_sites <- isTRUE(arguments[["bipartite"]]) || !is.null(arguments[["sites"]])
  of_leaders <- if (!has_sites) c("priority", "capacities", roles)
  for (name in c("weights", "compare", "labels", of_leaders)) {
    if (!is.null(names) && identical(names(arguments[[name]]), names)) {
      names(arguments[[name]]) <- NULL
    }
  }
  arguments
}

as_priorities <- function(priority) {
  if (is.character(priority) && length(priority) == 1 && file.exists(priority)) {
    return(as_file(priority))
  }
  if (is.character(priority) || is.factor(priority)) {
    priority <- stats::setNames(rep(1, length(priority)), priority)
  }
  if (is.logical(priority) || is.numeric(priority)) {
    priority[is.na(priority)] <- -Inf
    priority <- priority + 0
  }
  priority
}

# Each point's exemplar, by position or by id, or else the name of a file.
as_assignment <- function(theirs) {
  if (isS4(theirs) && methods::is(theirs, "ExClust")) {
    unname(theirs@idx)
  } else if (inherits(theirs, "sparse_ap")) {
    as_assignment(as.data.frame(theirs))
  } else if (is.data.frame(theirs) && all(c("point", "exemplar") %in% names(theirs))) {
    stats::setNames(as_ids(theirs$exemplar), as_ids(theirs$point))
  } else if (inherits(theirs, "pam")) {
    theirs$id.med[theirs$clustering]
  } else if (is.factor(theirs)) {
    stats::setNames(as.character(theirs), names(theirs))
  } else {
    as_file(theirs)
  }
}

# One string is the name of a file, which may start with a tilde.
as_file <- function(x) {
  is_file <- is.character(x) && length(x) == 1 && is.null(names(x))
  if (is_file) structure(path.expand(x), class = "sparseap_file") else x
}
