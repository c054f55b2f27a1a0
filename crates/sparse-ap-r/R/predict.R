# Gives new points to the exemplars of a result.

# The result, with what predict() needs to read new data as `x` was read.
with_reading <- function(result, x, input, arguments) {
  if (has_features(result)) {
    # New data may have its ids in another place, or have none.
    id_column <- arguments$id_column
    if (is.numeric(id_column) && !anyDuplicated(input$headings) && !is.null(colnames(x))) {
      id_column <- first_of(input$headings[id_column], id_column)
    }
    result$model$reading <- list(id_column = id_column)
    # The engine knows which columns of a table it used.
    result$model$is_table <- input$kind != "matrix" || any(lengths(arguments[of_columns]) > 0)
    result$model$headings <- if (!result$model$is_table && !anyDuplicated(colnames(x))) {
      colnames(x)
    }
  } else if (!inherits(x, "igraph")) {
    result$model$reading <- arguments[c("columns", "where")]
  }
  result
}

has_features <- function(result) {
  !is.null(result$model[["space"]])
}

refuse_level <- function(wanted, levels) {
  if (!length(levels)) {
    refuse("the result has no groups; give `merge_to`, such as merge_to = \"auto\"")
  }
  refuse("the result has no level `", wanted, "`, but only ", toString(levels))
}

predict.sparse_ap <- function(object, newdata, within = NULL, type = c("cluster", "group", "table"),
                              ...) {
  levels <- group_levels(object)
  type <- if (isTRUE(grepl("^group[0-9]+$", type))) type else match.arg(type)
  if (!type %in% c("cluster", "table", names(levels))) {
    refuse_level(type, names(levels))
  }
  if (missing(newdata)) {
    return(if (type == "table") as.data.frame(object) else object[[type]])
  }
  allowed <- c(
    "columns", "where", "ids", "id_column", "header", "encoding", "variable", "threads",
    "index_base", "text_column"
  )
  given <- list(...)
  kept <- object$model$reading
  arguments <- passed_on(c(kept[setdiff(names(kept), names(given))], given), allowed)
  arguments["within"] <- list(within)
  # A new point follows one of these: an exemplar, or any point if paths go on from there.
  targets <- unname(if (isTRUE(object$model$paths)) seq_along(object$cluster) else object$exemplars)
  asked <- if (has_features(object)) {
    by_features(object$model, plain_if_dense(newdata), arguments)
  } else {
    by_offers(object, plain_if_dense(newdata), arguments)
  }
  # Where groups split a cluster, a new point has those of the nearest part.
  if (!is.null(object$model[["parts"]])) {
    asked$own$parts <- if (type != "cluster") object$model$parts
    levels <- object$model$parts$levels
    targets <- seq_along(object$model$parts$rows)
  }
  asked$own$targets <- as.integer(targets)
  asked$own$levels <- if (type != "cluster") lapply(levels, as.integer)
  best <- ask("predict", asked)
  tell(best$notes)
  choice <- best$value$choice
  numbers <- cluster_numbers(object)
  place <- if (isTRUE(object$model$paths)) match(object$cluster[choice], numbers) else choice
  table <- list(
    point = first_of(best[["ids"]], seq_along(choice)),
    exemplar = leader_ids(object)[object$exemplars[place]], cluster = numbers[place],
    similarity = best$value$similarity
  )
  table <- c(table, best$value$groups)
  table$text <- best$value[["texts"]]
  table$exemplar_text <- leader_texts(object)[object$exemplars[place]]
  if (type != "table") {
    return(stats::setNames(table[[type]], best[["ids"]]))
  }
  list2DF(lapply(table, unname))
}

assign_against <- function(x, against, within = NULL, metric = NULL, ...) {
  allowed <- c(
    of_columns, "standardize", "ids", "index_base", "header", "encoding", "variable", "threads"
  )
  arguments <- passed_on(list(...), allowed)
  arguments[c("within", "metric")] <- list(within, metric)
  # Only a table finds the columns of a file by their names.
  if (is.character(x) && is.matrix(against) && !is.null(colnames(against))) {
    against <- as.data.frame(against)
  }
  table <- describe(against, NULL)
  asked <- request(in_columns_of(table, plain_if_dense(x), arguments), arguments)
  asked$sites <- table
  best <- ask("assign_against", asked)
  tell(best$notes)
  choice <- best$value$choice
  table <- list(
    point = first_of(best[["ids"]], seq_along(choice)), exemplar = best$site_ids[choice],
    cluster = choice, similarity = best$value$similarity
  )
  table$text <- best$value[["texts"]]
  table$exemplar_text <- best$value[["against_texts"]][choice]
  list2DF(table)
}

# The engine finds the columns of a described `table` in `x`, unless that is a whole matrix.
in_columns_of <- function(table, x, arguments) {
  if (table$kind == "matrix" && !any(lengths(arguments[of_columns]) > 0)) {
    is_named <- !is.null(table$headings) && !anyDuplicated(table$headings)
    return(if (is_named) matched_columns(x, table$headings, NULL, "the exemplars have") else x)
  }
  is_named <- is_sparse(x) && !is.null(colnames(x)) && table$kind != "file"
  matched_columns(if (is_named) as.matrix(x) else x, NULL, NULL)
}

# With the columns that the result was made of, if both have names.
matched_columns <- function(x, headings, carried, reason = "the model uses") {
  if (is.null(colnames(x))) {
    return(x)
  }
  if (is.null(headings)) {
    return(if (is.matrix(x)) as.data.frame(x) else x)
  }
  for (absent in setdiff(headings, colnames(x))) {
    refuse("there is no column \"", absent, "\", which ", reason, kind = "input")
  }
  x[, union(headings, intersect(carried, colnames(x))), drop = FALSE]
}

by_features <- function(model, x, arguments) {
  is_one_point <- (is.vector(x, "numeric") || is.vector(x, "logical")) && model$dimensions > 1
  if (is_sparse(x) && isTRUE(model$is_table) && !is.null(colnames(x))) {
    x <- as.matrix(x)
  }
  carried <- c(arguments$id_column, arguments$text_column)
  x <- matched_columns(if (is_one_point) t(x) else x, model$headings, carried)
  if (!is.character(x) && !isTRUE(arguments$id_column %in% c(colnames(x), seq_len(NCOL(x))))) {
    arguments["id_column"] <- list(NULL)
  }
  new_points(x, arguments, c(model[c("space", "rows", "places")], list(headings = model$headings)))
}

by_offers <- function(object, x, arguments) {
  is_named <- is.data.frame(x) && ncol(x) > 0 && all(names(x) %in% as_ids(leader_ids(object)))
  if (is_named) {
    x <- as.matrix(x)
  }
  if (is.data.frame(x) || is.character(x)) {
    arguments$format <- "edges"
  }
  ids <- leader_ids(object)
  new_points(x, arguments, list(
    size = length(ids), ids = if (!identical(ids, seq_along(ids))) as_ids(ids),
    distances = object$model$distances
  ))
}

# The request, in which `earlier` describes the result to the Rust side.
new_points <- function(x, arguments, earlier) {
  asked <- request(x, arguments)
  asked$own <- c(asked$own, earlier)
  asked
}
