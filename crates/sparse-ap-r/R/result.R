# The plain result, and its methods.

# Warns of positions that are all ids too, but those of other points.
doubt_positions <- function(options, ids) {
  for (name in names(Filter(is.numeric, options[roles]))) {
    given <- options[[name]]
    if (is.numeric(ids) && all(given %in% ids) && !setequal(ids[given], given)) {
      caution(paste0(
        "the numbers in `", name, "` were taken as positions; for ids give text, and for no ",
        "warning a logical vector"
      ))
    }
  }
}

new_result <- function(reply, options) {
  result <- Filter(Negate(is.null), reply$value)
  result[names(result[["group_levels"]])] <- result[["group_levels"]]
  result$group_levels <- NULL
  result$ids <- reply$ids
  result$site_ids <- reply$site_ids
  ids <- leader_ids(result)
  doubt_positions(options, ids)
  if (!identical(ids, seq_along(ids))) {
    named <- function(points) stats::setNames(points, as.character(ids[points]))
    result$exemplars <- named(result$exemplars)
    if (!is.null(result[["group_centers"]])) {
      result$group_centers <- lapply(result$group_centers, named)
    }
  }
  if (!is.null(result[["ids"]])) {
    names <- as.character(result$ids)
    for (field in c("cluster", "assignment", "similarity", names(group_levels(result)))) {
      names(result[[field]]) <- names
    }
  }
  if (!is.null(result$history)) {
    result$history <- list2DF(result$history)
  }
  if (!is.null(result$steps)) {
    points <- length(result$cluster)
    column <- function(step) if (length(step)) as.double(step) else rep(NaN, points)
    result$steps <- matrix(vapply(result$steps, column, numeric(points)), points)
  }
  if (!is.null(result$comparison)) {
    result$comparison$differences <- list2DF(result$comparison$differences)
    class(result$comparison) <- "sparse_ap_comparison"
  }
  result$notes <- reply$notes$text
  structure(result, class = "sparse_ap")
}

# Each point's group at each level, as a list of `group`, `group2` and so on.
group_levels <- function(result) {
  unclass(result)[grep("^group[0-9]*$", names(result))]
}

# The number of each exemplar's cluster.
cluster_numbers <- function(result) {
  first_of(result[["cluster_numbers"]], seq_along(result$exemplars))
}

point_ids <- function(result) {
  first_of(result[["ids"]], seq_along(result$cluster))
}

# The ids among which exemplars have their positions.
leader_ids <- function(result) {
  first_of(result[["site_ids"]], point_ids(result))
}

leader_texts <- function(result) {
  first_of(result[["site_texts"]], result[["texts"]])
}

counted <- function(count, noun) {
  paste0(format(count, big.mark = ",", scientific = FALSE), " ", noun, if (count != 1) "s")
}

print.sparse_ap <- function(x, ...) {
  counts <- vapply(group_levels(x), function(groups) length(unique(groups)), integer(1))
  groups <- if (length(counts)) paste(",", counted(counts[[1]], "group"))
  if (length(counts) > 1) {
    groups <- paste0(groups, " (", toString(paste(counts, "at level", seq_along(counts))[-1]), ")")
  }
  score <- if (is.null(x$radii)) {
    paste("net similarity", format(x$netsim))
  } else {
    paste("radius", format(x$radii[length(x$radii)]))
  }
  sites <- if (!is.null(x[["site_ids"]])) paste(",", counted(length(x$site_ids), "site"))
  left <- if (anyNA(x$cluster)) paste(",", counted(sum(is.na(x$cluster)), "unassigned point"))
  cat(counted(length(x$cluster), "point"), sites, ", ", counted(length(x$exemplars), "cluster"),
    groups, left, ", ", score, "\n",
    sep = ""
  )
  if (!is.null(x$upper_bound)) {
    cat("No result exceeds ", format(x$upper_bound), ".\n", sep = "")
  }
  if (!is.null(x$least_clusters)) {
    cat("No result has fewer than ", counted(x$least_clusters, "exemplar"), ".\n", sep = "")
  }
  if (!is.null(x$modularity)) {
    cat(sprintf("The groups have a modularity of %.3f.\n", x$modularity))
  }
  if (!is.null(x$purity)) {
    cat(sprintf("Adjusted Rand index %.3f, purity %.3f.\n", x$adjusted_rand_index, x$purity))
  }
  largest <- utils::head(summary(x), 10)
  if (nrow(largest) < length(x$exemplars)) {
    cat("The", nrow(largest), "largest clusters:\n")
  }
  print(largest, row.names = FALSE, ...)
  if (!is.null(x$comparison)) {
    print(x$comparison)
  }
  invisible(x)
}

print.sparse_ap_comparison <- function(x, ...) {
  cat(
    "Comparison: ", x$verdict, "; net similarity ", format(x$our_netsim), " against ",
    format(x$their_netsim), "\n", counted(x$shared_exemplars, "shared exemplar"), ", ",
    counted(length(x$invalid_points), "invalid point"), ", adjusted Rand index ",
    format(x$adjusted_rand_index, digits = 3), "\n",
    sep = ""
  )
  if (length(x[["wrong_sizes"]])) {
    cat("The limits are broken in ", counted(length(x$wrong_sizes), "cluster"), ".\n", sep = "")
  }
  invisible(x)
}

summary.sparse_ap <- function(object, ...) {
  table <- checked(.Call(
    wrap__profiles, object$assignment, object$similarity, object$exemplars, cluster_numbers(object),
    length(object[["site_ids"]]), as.double(object[["weights"]])
  ))
  table <- c(table, lapply(group_levels(object), function(groups) unname(groups[table$exemplar])))
  table$text <- leader_texts(object)[table$exemplar]
  table$exemplar <- leader_ids(object)[table$exemplar]
  list2DF(table[order(names(table) %in% c("weight", "text"))])
}

# nolint start: object_name_linter.
as.data.frame.sparse_ap <- function(x, row.names = NULL, optional = FALSE, ...) {
  table <- list(
    point = point_ids(x), exemplar = leader_ids(x)[x$assignment], cluster = x$cluster,
    similarity = x$similarity
  )
  table <- c(table, group_levels(x))
  table$text <- x[["texts"]]
  table$exemplar_text <- leader_texts(x)[x$assignment]
  as.data.frame(list2DF(lapply(table, unname)), row.names = row.names)
}
# nolint end

labels.sparse_ap <- function(object, type = c("names", "enum", "exemplars"), ...) {
  switch(match.arg(type),
    names = as.character(leader_ids(object))[object$assignment],
    enum = unname(object$cluster),
    exemplars = unname(object$assignment)
  )
}

as.hclust.sparse_ap <- function(x, ...) {
  if (is.null(x$tree)) {
    refuse("the clusters were not merged; give `merge_to`, such as merge_to = \"auto\"")
  }
  if (length(x$exemplars) < 2) {
    refuse("a tree needs at least 2 clusters", kind = "input")
  }
  structure(class = "hclust", list(
    merge = cbind(as.integer(x$tree$left), as.integer(x$tree$right)), height = x$tree$height,
    order = x$tree$order, labels = as.character(point_ids(x)[x$exemplars]), method = "sparse_ap",
    call = sys.call()
  ))
}
