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

numbers_of <- function(x) {
  if (is.logical(x)) {
    storage.mode(x) <- "integer"
  }
  if (!is.numeric(x)) {
    refuse("the input must hold real numbers, but is of type ", typeof(x), kind = "input")
  }
  x
}

describe_dense <- function(x, kind = "dense") {
  list(kind = kind, values = numbers_of(x), rows = nrow(x), columns = ncol(x))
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
    kind = "sparse", values = slots[["x"]], rows = nrow(x), columns = ncol(x),
    symmetric = !is.null(slots[["uplo"]])
  ))
}

describe_square <- function(x) {
  if (nrow(x) != ncol(x)) {
    refuse("a similarity matrix must be square, but this one is ", nrow(x), " x ", ncol(x),
      kind = "input"
    )
  }
  if (is_sparse(x)) describe_sparse(x) else describe_dense(x)
}

# Numbers, times, or codes with their `levels`.
as_series <- function(column) {
  if (inherits(column, c("Date", "POSIXt"))) {
    structure(as.double(column), class = "time")
  } else if (is.factor(column)) {
    structure(as.integer(column), levels = utf8(levels(column)))
  } else if (is.character(column) || inherits(column, "integer64")) {
    column <- as.character(column)
    coded <- .Call(wrap__encode, column)
    structure(coded$codes, levels = utf8(column[coded$firsts]))
  } else if (is.list(column) || is.complex(column)) {
    structure(rep(NA_integer_, length(column)), levels = character())
  } else if (is.numeric(column) && !is.object(column)) {
    column
  } else {
    as.double(column)
  }
}

describe_frame <- function(x) {
  # A column may be a matrix, such as embeddings. All its columns then share its name.
  parts <- lapply(unname(as.list(x)), function(column) {
    if (length(dim(column)) == 2) as.list(as.data.frame(unclass(column))) else list(column)
  })
  series <- lapply(unlist(parts, recursive = FALSE, use.names = FALSE), as_series)
  list(kind = "frame", headings = rep(names(x), lengths(parts)), series = series)
}

# Those that are more than the rows' numbers.
row_names <- function(x) {
  if (!is.data.frame(x)) rownames(x) else if (.row_names_info(x) > 0) rownames(x)
}

describe_igraph <- function(x, columns) {
  ends <- igraph::as_edgelist(x, names = FALSE)
  attributes <- igraph::edge_attr(x)
  value <- first_of(columns, if ("weight" %in% names(attributes)) "weight")
  if (length(value) > 1 || !all(value %in% names(attributes))) {
    refuse("for an igraph graph, `columns` must name one attribute of the edges")
  }
  c(describe_frame(list2DF(c(list(from = ends[, 1], to = ends[, 2]), attributes))), list(
    chosen = if (length(value)) c("1", "2", value), size = igraph::vcount(x),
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
  indices <- numbers_of(lists$indices)
  if (!identical(dim(indices), dim(lists$values))) {
    refuse("the indices and the distances of neighbours must have one shape", kind = "input")
  }
  if (anyNA(indices) || anyNA(lists$values)) {
    # An index of 0 pads a short list.
    indices[is.na(indices) | is.na(lists$values)] <- 0L
  }
  c(describe_dense(lists$values, "lists"), list(
    indices = indices, size = nrow(indices), names = rownames(indices)
  ))
}

# A square matrix, with its columns in the order of its rows if they have the same names.
describe_pairs <- function(x) {
  names <- first_of(rownames(x), colnames(x))
  places <- if (!identical(names, colnames(x))) match(names, colnames(x))
  if (length(places) == ncol(x) && !anyNA(places) && !anyDuplicated(places)) {
    x <- x[, places, drop = FALSE]
  }
  if (is.logical(x)) {
    x <- ifelse(x & !is.na(x), 1, -Inf)
  }
  c(describe_square(x), list(names = names))
}

describe_features <- function(x) {
  features <- if (is_sparse(x)) {
    describe_sparse(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"))
  } else if (is.logical(x) && !anyNA(x)) {
    list(truths = x, rows = nrow(x), columns = ncol(x))
  } else {
    describe_dense(x)
  }
  features$kind <- "features"
  c(features, list(names = rownames(x)))
}

are_counts <- function(values) {
  all(values >= 0 & values == round(values), na.rm = TRUE)
}

may_be_edges <- function(x) {
  is.numeric(x) && ncol(x) %in% 2:3 && are_counts(utils::head(x, 1000)[, 1:2])
}

# R would call the columns V1, V2 and so on, as in a file, where counts are taken to be ids. In a
# matrix they are as likely to be features, unless a third column makes them MATLAB's triples.
as_table <- function(x) {
  table <- as.data.frame(x)
  if (is.null(colnames(x)) && may_be_edges(x) && are_counts(x[, -(1:2)])) {
    names(table) <- sprintf("[,%d]", seq_along(table))
  }
  table
}

describe_matrix <- function(x, points, uses_columns) {
  is_square <- nrow(x) == ncol(x)
  if (is_sparse(x) && uses_columns) {
    refuse("a sparse matrix has no columns to choose by argument; subset it instead")
  }
  is_open <- !is_square && !is_sparse(x) && !first_of(points, !may_be_edges(x))
  if (is_open || is.matrix(x) && (uses_columns || is.character(x))) {
    describe_table(as_table(x), points)
  } else if (first_of(points, !is_square)) {
    describe_features(x)
  } else {
    describe_pairs(x)
  }
}

describe_table <- function(x, points) {
  names <- row_names(x)
  is_labelled_square <- length(names) == ncol(x) && ncol(x) > 0 &&
    setequal(make.names(names), make.names(colnames(x)))
  if (is_labelled_square && !isTRUE(points)) {
    x <- as.matrix(x)
    colnames(x) <- names[match(make.names(colnames(x)), make.names(names))]
    return(describe_pairs(x))
  }
  c(describe_frame(x), list(row_names = names))
}

describe_dist <- function(x) {
  size <- attr(x, "Size")
  pairs <- if (size < 2) {
    describe_dense(matrix(0, size, size))
  } else {
    list(kind = "dist", values = if (is.double(x)) x else as.double(x), rows = size)
  }
  c(pairs, list(distances = TRUE, directed = TRUE, names = as_ids(attr(x, "Labels"))))
}

# `points` says whether rows are features, or is NULL if that is open.
describe <- function(x, points, columns, uses_columns) {
  x <- plain_if_dense(x)
  if (inherits(x, "igraph")) {
    describe_igraph(x, columns)
  } else if (inherits(x, "dist")) {
    describe_dist(x)
  } else if (is.data.frame(x)) {
    describe_table(x, points)
  } else if (is.matrix(x) || is_sparse(x)) {
    describe_matrix(x, points, uses_columns)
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
    describe_features(as.matrix(x))
  } else {
    refuse(
      "`x` must be a matrix, a data frame, a dist, an igraph graph, lists of neighbours or the ",
      "name of a file, but has the class ", class(x)[1]
    )
  }
}
