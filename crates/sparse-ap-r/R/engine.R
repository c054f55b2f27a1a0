# Calls into Rust, and the conditions that come of them.

refuse <- function(..., kind = "usage") {
  stop(errorCondition(paste0(...), class = c(sprintf("sparseap_%s_error", kind), "sparseap_error")))
}

caution <- function(text) {
  warning(warningCondition(text, class = "sparseap_warning"))
}

checked <- function(reply) {
  if (is.list(reply) && !is.null(reply[["failure"]])) {
    refuse(reply$failure, kind = reply$kind)
  }
  reply
}

# Rust takes nothing but UTF-8, in values and in names.
utf8 <- function(x) {
  if (is.character(x)) {
    x[] <- enc2utf8(x)
    is_broken <- !validUTF8(x)
    x[is_broken] <- iconv(x[is_broken], "UTF-8", "UTF-8", sub = "byte")
  }
  if (is.atomic(x) && !is.null(names(x))) {
    names(x) <- utf8(names(x))
  }
  x
}

# The `value`, `ids` and `notes` for a request. Leaving early, as on an interrupt, stops the work.
ask <- function(caller, asked) {
  asked <- lapply(asked, lapply, utf8)
  sites <- as.list(asked[["sites"]])
  task <- checked(.Call(wrap__start, caller, asked$input, sites, asked$options, asked$own))
  reply <- NULL
  on.exit(if (is.null(reply)) .Call(wrap__abandon, task))
  while (is.null(reply <- .Call(wrap__wait, task))) {
    # This is where R looks for interrupts.
    Sys.sleep(0)
  }
  checked(reply)
}

# A guess that changes what the values mean is a warning, and any other note a message.
tell <- function(notes, verbose = TRUE) {
  for (text in notes$warnings) {
    caution(text)
  }
  for (text in if (verbose) notes$messages) {
    note <- simpleMessage(paste0(text, "\n"))
    message(structure(note, class = c("sparseap_note", class(note))))
  }
}

is_unset <- function(x) {
  is.null(x) || is.atomic(x) && length(x) == 1 && is.na(x)
}

# Without noise a result must not depend on the state of R's generator.
seeded <- function(arguments) {
  if (is_unset(arguments[["seed"]])) {
    arguments$seed <- if (isTRUE(arguments[["nonoise"]])) 0 else sample.int(.Machine$integer.max, 1)
  }
  arguments
}

cluster <- function(caller, asked, verbose = TRUE) {
  arguments <- asked$options <- seeded(asked$options)
  reply <- ask(caller, asked)
  tell(reply$notes, verbose)
  if (identical(arguments[["preset"]], "matlab") && !reply$value$converged) {
    caution("the exemplars were still changing at the last iteration; the result is valid")
  }
  unwanted <- !c(isTRUE(arguments[["details"]]), isTRUE(arguments[["assignments"]]))
  reply$value[c("history", "steps")[unwanted]] <- NULL
  new_result(reply, arguments)
}
