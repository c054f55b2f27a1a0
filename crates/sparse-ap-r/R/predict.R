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
    result$model$is_table <- input$kind != "features"
    result$model$headings <- if (input$kind == "features" && !anyDuplicated(colnames(x))) {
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
  allowed <- c("columns", "where", "ids", "id_column", "header", "encoding", "variable", "threads")
  given <- list(...)
  kept <- object$model$reading
  arguments <- passed_on(c(kept[setdiff(names(kept), names(given))], given), allowed)
  # A new point follows one of these: an exemplar, or any point if paths go on from there.
  targets <- unname(if (isTRUE(object$model$paths)) seq_along(object$cluster) else object$exemplars)
  best <- if (has_features(object)) {
    by_features(object$model, plain_if_dense(newdata), within, arguments)
  } else {
    by_offers(object, targets, plain_if_dense(newdata), within, arguments)
  }
  followed <- targets[best$choice]
  if (type != "table") {
    return(stats::setNames(object[[type]][followed], best[["ids"]]))
  }
  table <- list(
    point = first_of(best[["ids"]], seq_along(followed)),
    exemplar = point_ids(object)[object$assignment[followed]], cluster = object$cluster[followed],
    similarity = best$similarity
  )
  table$group <- object$group[followed]
  list2DF(lapply(table, unname))
}

# With the columns that the result was made of, if both have names.
matched_columns <- function(x, headings, id_column) {
  if (is.null(colnames(x))) {
    return(x)
  }
  if (is.null(headings)) {
    return(if (is.matrix(x)) as.data.frame(x) else x)
  }
  for (absent in setdiff(headings, colnames(x))) {
    refuse("there is no column \"", absent, "\", which the model uses", kind = "input")
  }
  x[, union(headings, intersect(id_column, colnames(x))), drop = FALSE]
}

by_features <- function(model, x, within, arguments) {
  is_one_point <- (is.vector(x, "numeric") || is.vector(x, "logical")) && model$dimensions > 1
  if (is_sparse(x) && isTRUE(model$is_table) && !is.null(colnames(x))) {
    x <- as.matrix(x)
  }
  x <- matched_columns(if (is_one_point) t(x) else x, model$headings, arguments$id_column)
  if (!is.character(x) && !isTRUE(arguments$id_column %in% c(colnames(x), seq_len(NCOL(x))))) {
    arguments["id_column"] <- list(NULL)
  }
  arguments$points <- TRUE
  own <- list(headings = model$headings, within = within)
  assigned(x, arguments, c(model[c("space", "rows", "places")], own))
}

by_offers <- function(object, targets, x, within, arguments) {
  distances <- object$model$distances
  x <- matrix_if_named(x, object)
  if (is.data.frame(x) || is.character(x) && length(x) == 1) {
    arguments[c("format", "distances")] <- list("edges", distances)
    own <- list(targets = as_ids(point_ids(object)[targets]), within = within)
    return(assigned(x, arguments, own))
  }
  lists <- if (is.list(x)) neighbour_lists(x)
  distances <- distances || !is.null(lists) && are_rising(lists$values)
  offers <- if (is.null(lists)) matrix_offers(x, object, targets) else list_offers(lists, targets)
  is_known <- which(!is.na(offers$target) & !is.na(offers$value))
  best <- checked(.Call(
    wrap__best_offers, offers$count, offers$row[is_known], offers$target[is_known],
    as.double(offers$value[is_known]), list(distances = distances, within = within)
  ))
  c(best, list(ids = offers$ids))
}

matrix_if_named <- function(x, object) {
  is_named <- is.data.frame(x) && ncol(x) > 0 && all(names(x) %in% as_ids(point_ids(object)))
  if (is_named) as.matrix(x) else x
}

assigned <- function(x, arguments, own) {
  asked <- request(x, arguments)
  ask("predict", asked$input, replace(asked$arguments, names(own), own))$value
}

# Neighbours are listed from the best on, so values that rise are distances.
are_rising <- function(values) {
  steps <- diff(t(values))
  any(steps > 0, na.rm = TRUE) && !any(steps < 0, na.rm = TRUE)
}

list_offers <- function(lists, targets) {
  list(
    count = nrow(lists$indices), ids = rownames(lists$indices), row = row(lists$indices),
    target = match(lists$indices, targets), value = lists$values
  )
}

# There is a column for each point of the result, or the columns have the points' ids as names.
column_targets <- function(x, object, targets) {
  ids <- as_ids(point_ids(object))
  is_named <- !is.null(colnames(x)) && all(colnames(x) %in% ids) && !anyDuplicated(ids)
  if (!is_named && ncol(x) != length(ids)) {
    refuse("`newdata` must have a column for each of ", counted(length(ids), "point"),
      ", or their ids as its column names, but has ", counted(ncol(x), "column"),
      kind = "input"
    )
  }
  if (!is_named && !is.null(object[["ids"]]) && any(colnames(x) %in% ids & colnames(x) != ids)) {
    refuse("the column names of `newdata` are in another order than the points, and are not all ",
      "distinct ids; choose its columns, or use unname() to go by position",
      kind = "input"
    )
  }
  if (is_named) match(colnames(x), ids[targets]) else match(seq_along(ids), targets)
}

matrix_offers <- function(x, object, targets) {
  if (!is.matrix(x) && !is_sparse(x)) {
    refuse(
      "`newdata` must hold similarities to the points of the result, as a matrix, a data frame of ",
      "edges, lists of neighbours or the name of a file, but has the class ", class(x)[1]
    )
  }
  target <- column_targets(x, object, targets)
  x <- x[, !is.na(target), drop = FALSE]
  entries <- if (is_sparse(x)) {
    Matrix::mat2triplet(methods::as(x, "generalMatrix"), uniqT = TRUE)
  } else {
    list(i = row(x), j = col(x), x = numbers_of(x))
  }
  list(
    count = nrow(x), ids = rownames(x), row = entries$i, target = target[!is.na(target)][entries$j],
    value = first_of(entries[["x"]], rep(1, length(entries$i)))
  )
}
