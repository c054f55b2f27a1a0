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

predict.sparse_ap <- function(object, newdata, within = NULL, type = c("cluster", "group", "table"),
                              ...) {
  type <- match.arg(type)
  if (type == "group" && is.null(object$group)) {
    refuse("the result has no groups; give `merge_to`, such as merge_to = \"auto\"")
  }
  if (missing(newdata)) {
    return(if (type == "table") as.data.frame(object) else object[[type]])
  }
  allowed <- c(
    "columns", "where", "ids", "id_column", "header", "encoding", "variable", "threads",
    "index_base"
  )
  given <- list(...)
  kept <- object$model$reading
  arguments <- passed_on(c(kept[setdiff(names(kept), names(given))], given), allowed)
  arguments["within"] <- list(within)
  # A new point follows one of these: an exemplar, or any point if paths go on from there.
  targets <- unname(if (isTRUE(object$model$paths)) seq_along(object$cluster) else object$exemplars)
  best <- if (has_features(object)) {
    by_features(object$model, plain_if_dense(newdata), arguments)
  } else {
    by_offers(object, targets, plain_if_dense(newdata), arguments)
  }
  choice <- best$value$choice
  cluster <- if (isTRUE(object$model$paths)) object$cluster[choice] else choice
  table <- list(
    point = first_of(best[["ids"]], seq_along(choice)),
    exemplar = leader_ids(object)[object$exemplars[cluster]], cluster = cluster,
    similarity = best$value$similarity
  )
  table$group <- object$group[targets[choice]]
  if (type != "table") {
    return(stats::setNames(table[[type]], best[["ids"]]))
  }
  list2DF(lapply(table, unname))
}

# With the columns that the result was made of, if both have names.
matched_columns <- function(x, headings, id_column, reason = "the model uses") {
  if (is.null(colnames(x))) {
    return(x)
  }
  if (is.null(headings)) {
    return(if (is.matrix(x)) as.data.frame(x) else x)
  }
  for (absent in setdiff(headings, colnames(x))) {
    refuse("there is no column \"", absent, "\", which ", reason, kind = "input")
  }
  x[, union(headings, intersect(id_column, colnames(x))), drop = FALSE]
}

by_features <- function(model, x, arguments) {
  is_one_point <- (is.vector(x, "numeric") || is.vector(x, "logical")) && model$dimensions > 1
  if (is_sparse(x) && isTRUE(model$is_table) && !is.null(colnames(x))) {
    x <- as.matrix(x)
  }
  x <- matched_columns(if (is_one_point) t(x) else x, model$headings, arguments$id_column)
  if (!is.character(x) && !isTRUE(arguments$id_column %in% c(colnames(x), seq_len(NCOL(x))))) {
    arguments["id_column"] <- list(NULL)
  }
  assigned(x, arguments, c(model[c("space", "rows", "places")], list(headings = model$headings)))
}

by_offers <- function(object, targets, x, arguments) {
  is_named <- is.data.frame(x) && ncol(x) > 0 && all(names(x) %in% as_ids(leader_ids(object)))
  if (is_named) {
    x <- as.matrix(x)
  }
  if (is.data.frame(x) || is.character(x)) {
    arguments$format <- "edges"
  }
  ids <- leader_ids(object)
  assigned(x, arguments, list(
    size = length(ids), ids = if (!identical(ids, seq_along(ids))) as_ids(ids),
    targets = as.integer(targets), distances = object$model$distances
  ))
}

# `earlier` describes the result to the Rust side.
assigned <- function(x, arguments, earlier) {
  asked <- request(x, arguments)
  asked$own <- c(asked$own, earlier)
  ask("predict", asked)
}
