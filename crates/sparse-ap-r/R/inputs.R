# Describes what users have to the Rust side. Large vectors are passed on as they are.

first_of <- function(...) {
  Find(Negate(is.null), list(...))
}

is_sparse <- function(x) {
  isS4(x) && methods::is(x, "sparseMatrix")
}

plain_if_dense <- function(x) {
  if (isS4(x) && methods::is(x, "denseMatrix")) as.matrix(x) else x
}

# Ids as text, in which 100000 is not 1e+05.
as_ids <- function(x) {
  if (is.double(x) && !is.object(x)) {
    distinct <- unique(as.vector(x))
    return(replace(sprintf("%.15g", distinct), is.na(distinct), NA)[match(x, distinct)])
  }
  if (!is.null(x)) as.character(x)
}

# The stored entries are the known pairs. A stored zero is one, but a stored FALSE is not.
describe_sparse <- function(x) {
  if (!inherits(x, c("dgCMatrix", "dgRMatrix", "dgTMatrix", "dsCMatrix"))) {
    x <- methods::as(x, "CsparseMatrix")
    x <- methods::as(if (methods::is(x, "lMatrix")) Matrix::drop0(x) else x, "dMatrix")
    if (!methods::is(x, "symmetricMatrix")) {
      x <- methods::as(x, "generalMatrix")
    }
  }
  slots <- attributes(x)
  c(slots[intersect(c("i", "j", "p"), names(slots))], list(
    values = slots[["x"]], symmetric = !is.null(slots[["uplo"]])
  ))
}

describe_matrix <- function(x) {
  c(if (is_sparse(x)) describe_sparse(x) else list(values = x), list(
    kind = "matrix", rows = nrow(x), columns = ncol(x), names = rownames(x), headings = colnames(x)
  ))
}

# Numbers, times, texts, codes with their `levels`, or a list of raw vectors.
as_series <- function(column) {
  if (inherits(column, c("Date", "POSIXt"))) {
    structure(as.double(column), class = "time")
  } else if (is.factor(column)) {
    structure(as.integer(column), levels = utf8(levels(column)))
  } else if (is.character(column) || inherits(column, "integer64")) {
    enc2utf8(as.character(column))
  } else if (inherits(column, "bytes")) {
    unclass(column)
  } else if (is.list(column) || is.complex(column)) {
    structure(rep(NA_integer_, length(column)), levels = character())
  } else if (is.numeric(column) && !is.object(column)) {
    column
  } else {
    as.double(column)
  }
}

# A list of numeric vectors of one length as the rows of a matrix, and one of raw vectors as bytes.
unlisted <- function(column) {
  cells <- unclass(column)
  given <- !vapply(cells, function(cell) length(cell) == 0 || identical(cell, NA), NA)
  if (all(vapply(cells[given], is.raw, NA))) {
    return(structure(cells, class = "bytes"))
  }
  # Lists without a usual length, such as tokens, are no vectors.
  has_usual_length <- 2 * max(table(lengths(cells[given]))) >= sum(given)
  if (!has_usual_length || !all(vapply(cells[given], is.numeric, NA))) {
    return(column)
  }
  widths <- unique(lengths(cells[given]))
  if (length(widths) > 1) {
    # The engine refuses the first odd vector, so the text of one of each length will do.
    firsts <- cells[given][match(widths, lengths(cells[given]))]
    texts <- vapply(firsts, function(cell) paste0("[", toString(cell), "]"), "")
    return(unname(texts[match(lengths(cells) * given, widths)]))
  }
  rows <- matrix(NA_real_, length(cells), widths)
  rows[given, ] <- matrix(unlist(cells[given], use.names = FALSE), ncol = widths, byrow = TRUE)
  rows
}

# read.csv calls the row names of write.csv X. Beside a Y, that is a coordinate.
stored_index <- function(x) {
  is_index <- ncol(x) > 2 && identical(names(x)[1], "X") && !any(c("Y", "y") %in% names(x)) &&
    is.integer(x[[1]]) && !anyDuplicated(x[[1]])
  if (is_index) "X"
}

describe_frame <- function(x, kind = "frame") {
  # A column may be a matrix, such as embeddings. All its columns then share its name.
  parts <- lapply(unname(as.list(x)), function(column) {
    if (is.list(column) && !inherits(column, c("data.frame", "POSIXlt"))) {
      column <- unlisted(column)
    }
    if (length(dim(column)) == 2) as.list(as.data.frame(unclass(column))) else list(column)
  })
  series <- lapply(unlist(parts, recursive = FALSE, use.names = FALSE), as_series)
  list(kind = kind, headings = rep(names(x), lengths(parts)), series = series)
}

# Those that are more than the rows' numbers.
row_names <- function(x) {
  if (!is.data.frame(x)) rownames(x) else if (.row_names_info(x) > 0) rownames(x)
}

describe_igraph <- function(x, columns) {
  ends <- igraph::as_edgelist(x, names = FALSE)
  attributes <- igraph::edge_attr(x)
  # The ends may be named too, as the engine proposes.
  has_ends <- identical(as.character(columns[1:2]), c("from", "to"))
  weight <- if ("weight" %in% names(attributes)) "weight"
  value <- if (has_ends) columns[-(1:2)] else first_of(columns, weight)
  if (length(value) > 1 || !all(value %in% names(attributes))) {
    refuse("for an igraph graph, `columns` must name one attribute of the edges")
  }
  c(describe_frame(list2DF(c(list(from = ends[, 1], to = ends[, 2]), attributes)), "network"), list(
    chosen = if (!is.null(value)) c("1", "2", value), size = igraph::vcount(x),
    directed = igraph::is_directed(x), names = as_ids(igraph::vertex_attr(x, "name"))
  ))
}

# As FNN, RANN, dbscan, uwot and BiocNeighbors name them.
neighbour_lists <- function(x) {
  part <- function(names) Find(is.matrix, unclass(x)[names])
  lists <- list(
    indices = part(c("nn.index", "nn.idx", "id", "idx", "index")),
    values = part(c("nn.dist", "nn.dists", "dist", "distance"))
  )
  if (!any(vapply(lists, is.null, NA))) lists
}

describe_lists <- function(lists) {
  if (!identical(dim(lists$indices), dim(lists$values))) {
    refuse("the indices and the distances of neighbours must have one shape", kind = "input")
  }
  # The types show the engine which is which.
  storage.mode(lists$indices) <- "integer"
  storage.mode(lists$values) <- "double"
  c(lists, list(
    kind = "lists", rows = nrow(lists$indices), columns = ncol(lists$indices),
    names = rownames(lists$indices)
  ))
}

# A data frame whose rows and columns have the same names is a matrix.
describe_table <- function(x) {
  names <- row_names(x)
  is_labelled_square <- length(names) == ncol(x) && ncol(x) > 0 &&
    setequal(make.names(names), make.names(colnames(x)))
  if (is_labelled_square) {
    x <- as.matrix(x)
    colnames(x) <- names[match(make.names(colnames(x)), make.names(names))]
    return(describe_matrix(x))
  }
  c(describe_frame(x), list(names = names, stored_index = stored_index(x)))
}

# Whether a data frame has a named row for each point, and a column of numbers for each site.
is_rectangle <- function(x, arguments) {
  isTRUE(arguments[["bipartite"]]) && is.data.frame(x) && is.character(attr(x, "row.names")) &&
    all(vapply(x, is.numeric, NA)) && !length(unlist(arguments[c(of_columns, "where")]))
}

# The features of sites that are in no file. Their columns go by name if both tables have names.
describe_sites <- function(sites, points) {
  if (is.null(sites) || is.character(sites) && length(sites) == 1) {
    return(NULL)
  }
  is_matched <- identical(points$kind, "matrix") && !anyDuplicated(points$headings)
  if (!is.null(points$headings) || identical(points$kind, "file")) {
    headings <- if (is_matched) points$headings
    sites <- matched_columns(plain_if_dense(sites), headings, NULL, "the points have")
  }
  describe(sites, NULL)
}

describe_dist <- function(x) {
  size <- attr(x, "Size")
  input <- if (size < 2) describe_matrix(matrix(0, size, size)) else list(kind = "dist", values = x)
  input[c("distances", "names")] <- list(TRUE, as_ids(attr(x, "Labels")))
  input
}

describe <- function(x, columns) {
  x <- plain_if_dense(x)
  if (inherits(x, "igraph")) {
    describe_igraph(x, columns)
  } else if (inherits(x, "dist")) {
    describe_dist(x)
  } else if (is.data.frame(x) || is.matrix(x) && is.character(x)) {
    describe_table(if (is.matrix(x)) as.data.frame(x) else x)
  } else if (is.matrix(x) || is_sparse(x)) {
    describe_matrix(x)
  } else {
    describe_other(x)
  }
}

describe_other <- function(x) {
  lists <- if (is.list(x)) neighbour_lists(x)
  if (!is.null(lists)) {
    describe_lists(lists)
  } else if (is.character(x) && length(x) == 1) {
    list(kind = "file", path = path.expand(x))
  } else if (is.numeric(x) && length(dim(x)) < 2) {
    c(describe_matrix(as.matrix(x)), list(points = TRUE))
  } else {
    refuse(
      "`x` must be a matrix, a data frame, a dist, an igraph graph, lists of neighbours or the ",
      "name of a file, but has the class ", class(x)[1]
    )
  }
}
