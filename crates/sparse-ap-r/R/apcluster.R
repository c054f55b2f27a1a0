# The functions that stand in for those of the apcluster package, under its names.
# nolint start: object_name_linter.

apcluster <- function(s, x, p = NA, q = NA, maxits = NULL, convits = NULL, lam = NULL,
                      includeSim = !missing(x), details = FALSE, nonoise = FALSE, seed = NA, ...,
                      preset = "default", effort = 1, threads = getOption("sparseap.threads")) {
  s <- similarity_matrix(s, x, parent.frame(), list(...))
  if (is_unset(p)) {
    p <- paste0("q", if (is_unset(q)) 0.5 else format(q, digits = 17))
  }
  options <- list(
    preference = unname(p), maxits = maxits, convits = convits, dampfact = lam, details = details,
    assignments = details, nonoise = nonoise, seed = seed, preset = preset, effort = effort
  )
  result <- cluster("apcluster", as_given(s, options, threads))
  classic_result(result, if (includeSim) s, sys.call())
}

apclusterK <- function(s, x, K, prc = 10, bimaxit = 20, exact = FALSE, maxits = NULL,
                       convits = NULL, lam = NULL, includeSim = !missing(x), details = FALSE,
                       nonoise = FALSE, seed = NA, verbose = TRUE, ...,
                       effort = 1, threads = getOption("sparseap.threads")) {
  if (missing(K) || !is.numeric(K) || length(K) != 1 || !isTRUE(K >= 1 && K == round(K))) {
    refuse("`K` must be a whole number from 1")
  }
  s <- similarity_matrix(s, x, parent.frame(), list(...))
  options <- list(
    clusters = K, maxits = maxits, convits = convits, dampfact = lam, details = details,
    assignments = details, nonoise = nonoise, seed = seed, effort = effort
  )
  result <- cluster("apclusterK", as_given(s, options, threads), verbose)
  classic_result(result, if (includeSim) s, sys.call())
}

preferenceRange <- function(s, exact = FALSE, threads = getOption("sparseap.threads")) {
  reply <- ask("preferenceRange", as_given(similarity_matrix(s), list(), threads, exact = exact))
  tell(reply$notes, verbose = FALSE)
  reply$value$range
}

# nolint end

# `s` itself, or what the function `s` makes of `x` and its `further` arguments.
similarity_matrix <- function(s, x, caller = NULL, further = list()) {
  if (is.character(s) && length(s) == 1) {
    s <- similarity_function(s, caller)
  }
  if (is.function(s) && missing(x)) {
    refuse("a similarity function needs the data, `x`")
  } else if (is.function(s)) {
    s <- do.call(function(...) s(x, ...), further, quote = TRUE)
  } else if (!missing(x)) {
    refuse("`x` is the data for a similarity function, but `s` is none; name the other arguments")
  } else if (length(further)) {
    refuse("unused arguments: ", toString(first_of(names(further), "some without a name")))
  }
  s <- plain_if_dense(s)
  if (!is.matrix(s) && !is_sparse(s)) {
    refuse("the similarities must be a matrix, but have the class ", class(s)[1],
      "; sparse_ap() takes other inputs"
    )
  }
  s
}

similarity_function <- function(name, caller) {
  found <- get0(name, first_of(caller, globalenv()), mode = "function")
  if (is.null(found) && has_apcluster() && name %in% getNamespaceExports("apcluster")) {
    found <- getExportedValue("apcluster", name)
  }
  if (is.null(found)) refuse("there is no similarity function called ", name) else found
}

# Nothing is guessed: s[i, k] is how well k suits i, and a doubt about that is only a warning.
as_given <- function(s, options, threads, ...) {
  input <- describe_matrix(if (is.logical(s)) s + 0 else s)
  input[c("names", "headings")] <- list(first_of(colnames(s), rownames(s)), NULL)
  conventions <- list(
    format = "matrix", directed = TRUE, takes_arrays_as_given = TRUE, keeps_equal_values = TRUE
  )
  list(input = input, options = c(options, conventions), own = list(threads = threads, ...))
}

has_apcluster <- function() {
  requireNamespace("apcluster", quietly = TRUE)
}

classic_result <- function(result, sim, call) {
  if (has_apcluster()) {
    # A call from do.call() holds all the data.
    return(new_apresult(result, sim, deparse(call, nlines = 10)))
  }
  result$sim <- sim
  result
}

as_apresult <- function(x, sim = NULL) {
  if (!inherits(x, "sparse_ap")) {
    refuse("`x` must be a result of sparse_ap()")
  }
  if (!is.null(x[["site_ids"]]) || anyNA(x$cluster)) {
    refuse("an APResult can hold neither sites nor unassigned points", kind = "input")
  }
  if (!has_apcluster()) {
    refuse("an APResult needs the package apcluster, which is not installed")
  }
  new_apresult(x, sim, deparse(sys.call(), nlines = 10))
}

new_apresult <- function(result, sim, call) {
  if (!is.null(result$history)) {
    # An APResult's last iteration is the result itself.
    last <- max(nrow(result$history), 1)
    result$history[last, ] <- result[names(result$history)]
    if (!is.null(result$steps)) {
      result$steps <- cbind(result$steps[, -last, drop = FALSE], as.double(result$assignment))
    }
    result$iterations <- last
  }
  points <- stats::setNames(seq_along(result$cluster), names(result$cluster))
  levels <- as.character(seq_along(result$exemplars))
  clusters <- split(points, structure(unname(result$cluster), levels = levels, class = "factor"))
  slots <- list(
    l = length(points), it = as.double(result$iterations), p = unname(result$preference),
    netsim = result$netsim, dpsim = result$dpsim, expref = result$expref,
    exemplars = result$exemplars + 0, clusters = unname(clusters),
    idx = stats::setNames(as.double(result$assignment), names(points)[result$assignment]),
    netsimAll = result$history$netsim, dpsimAll = result$history$dpsim,
    exprefAll = result$history$expref, idxAll = result$steps, sim = sim, call = call
  )
  object <- methods::new(methods::getClass("APResult", where = asNamespace("apcluster")))
  for (name in names(Filter(Negate(is.null), slots))) {
    methods::slot(object, name, check = FALSE) <- slots[[name]]
  }
  object
}
