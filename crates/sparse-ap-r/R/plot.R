# Plots in base graphics.

# The rows in the order of the result's points if they have the same ids, which are no coordinates.
in_order_of <- function(result, y) {
  id_column <- result$model$reading$id_column
  own <- if (is.null(id_column)) row_names(y)
  if (isTRUE(id_column %in% colnames(y))) {
    own <- as_ids(as.data.frame(y)[[id_column]])
    y <- y[, colnames(y) != id_column, drop = FALSE]
  }
  rows <- match(as_ids(result[["ids"]]), own)
  if (length(rows) == NROW(y) && !anyNA(rows) && !anyDuplicated(rows)) {
    y <- y[rows, , drop = FALSE]
  }
  y
}

plot.sparse_ap <- function(x, y, col = NULL, ...) {
  if (missing(y)) {
    refuse("give the points' features or coordinates too, as in plot(result, data)")
  }
  y <- in_order_of(x, y)
  places <- as.matrix(if (is.data.frame(y)) Filter(is.numeric, y) else y)
  if (nrow(places) != length(x$cluster) || ncol(places) < 2) {
    refuse("`y` must have a row for each of ", counted(length(x$cluster), "point"),
      ", and at least two columns of numbers",
      kind = "input"
    )
  }
  if (ncol(places) > 2) {
    places <- stats::prcomp(places, rank. = 2)$x
  }
  parts <- first_of(x$group, x$cluster)
  count <- max(parts, na.rm = TRUE)
  colours <- rep_len(grDevices::hcl.colors(min(count, 12), "Dark 3"), count)
  # Sites have no rows in `y`.
  leaders <- if (is.null(x[["site_ids"]])) places else matrix(NA_real_, length(x$site_ids), 2)
  ends <- leaders[x$assignment, , drop = FALSE]
  plot(places,
    col = first_of(col, replace(colours[parts], is.na(parts), "grey60")), ...,
    panel.first = graphics::segments(places[, 1], places[, 2], ends[, 1], ends[, 2], col = "grey85")
  )
  graphics::points(leaders[x$exemplars, , drop = FALSE], pch = 19)
  invisible(places)
}

plot.sparse_ap_sweep <- function(x, xlab = NULL, ylab = NULL, log = "y", ...) {
  across <- if (is.null(x[["within"]])) "preference" else "within"
  up <- if (is.null(x[["covered_weight"]])) "clusters" else "covered_weight"
  plot(
    x[[across]], x[[up]],
    type = "b", xlab = first_of(xlab, across), ylab = first_of(ylab, up), log = log, ...
  )
  marked <- first_of(x[["best"]], x$stable)
  graphics::points(x[[across]][marked], x[[up]][marked], pch = 19)
  invisible(x)
}
