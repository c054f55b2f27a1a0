# Brings the arguments of sparse_ap() into the forms that the Rust side takes.

# Those that say how to read the input, which the other functions take too.
reading_arguments <- c(
  "paths", "squared", "distances", "similarities", "directed", "columns", "where", "ids", "format",
  "header", "encoding", "variable", "points", "metric", "standardize", "neighbors", "links",
  "exact", "id_column", "weight_column", "label_column", "threads"
)

# All the arguments of sparse_ap(): those `given`, which must be `allowed`, and the defaults.
passed_on <- function(given, allowed) {
  unused <- setdiff(first_of(names(given), character(length(given))), allowed)
  if (length(unused)) {
    refuse("unused arguments: ", toString(ifelse(nzchar(unused), unused, "some without a name")))
  }
  replace(lapply(formals(sparse_ap)[-1], eval), names(given), given)
}

# The described `input`, and the `arguments` that go with it.
request <- function(x, arguments) {
  has_id_file <- is.character(arguments$ids) && length(arguments$ids) == 1 &&
    file.exists(arguments$ids)
  of_columns <- c("columns", "id_column", "weight_column", "label_column")
  for (name in c("merge_to", "ids", of_columns)) {
    arguments[name] <- list(as_ids(arguments[[name]]))
  }
  arguments["report"] <- list(expanded(arguments$report))
  arguments["points"] <- list(wants_points(arguments))
  uses_columns <- any(lengths(arguments[c("where", of_columns)]) > 0)
  input <- describe(x, arguments$points, arguments$columns, uses_columns)
  if (!is_table(x, input)) {
    check_kind(input$kind, arguments$points)
    input$names <- first_of(arguments$ids, input[["names"]])
    arguments[c("ids", "points")] <- list(NULL, input$kind == "features")
  } else if (has_id_file) {
    arguments$id_file <- path.expand(arguments$ids)
  }
  list(input = input, arguments = per_point(arguments, input[["names"]]))
}

is_table <- function(x, input) {
  input$kind %in% c("file", "frame") && !inherits(x, "igraph")
}

# TRUE or FALSE if the arguments show whether rows are features, and otherwise NULL.
wants_points <- function(arguments) {
  given <- function(names) Filter(function(name) !is.null(arguments[[name]]), names)
  of_points <- c(
    given(c("metric", "neighbors", "links", "exact", "id_column", "weight_column", "label_column")),
    if (isTRUE(arguments$standardize)) "standardize",
    if (isTRUE(arguments$silhouette)) "silhouette",
    if (isTRUE(arguments$points)) "points"
  )
  of_graphs <- c(
    given(c("distances", "similarities", "where", "format")),
    if (isFALSE(arguments$points)) "points = FALSE"
  )
  if (length(of_points) && length(of_graphs)) {
    refuse("`", of_points[1], "` is for features, but `", of_graphs[1], "` is for similarities")
  }
  if (length(of_points)) TRUE else if (length(of_graphs)) FALSE else arguments$points
}

check_kind <- function(kind, points) {
  if (isTRUE(points) && kind != "features") {
    refuse("an argument for features was given, but `x` holds similarities or distances")
  }
  if (isFALSE(points) && kind == "features") {
    refuse("an argument for similarities was given, but `x` holds features")
  }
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
  arguments["compare"] <- list(as_assignment(arguments$compare))
  if (!is.null(arguments[["labels"]])) {
    arguments$labels <- expanded(stats::setNames(as_ids(arguments$labels), names(arguments$labels)))
  }
  # Points may share a name, and then only their order tells them apart.
  for (name in c("weights", "priority", "compare", "labels")) {
    if (!is.null(names) && identical(names(arguments[[name]]), names)) {
      names(arguments[[name]]) <- NULL
    }
  }
  arguments
}

as_priorities <- function(priority) {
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
    expanded(theirs)
  }
}

# One string is the name of a file, which may start with a tilde.
expanded <- function(x) {
  if (is.character(x) && length(x) == 1 && is.null(names(x))) path.expand(x) else x
}
