for (release in c("0.2.0", "0.3.0")) {
  test_that(paste("results that release", release, "saved give its answers"), {
    stored <- readRDS(test_path(paste0("r-", release, ".rds")))
    cases <- stored_cases()
    expect_named(stored, names(cases))
    for (name in names(cases)) {
      found <- stored_answers(stored[[name]]$result, cases[[name]])
      expect_equal(found, stored[[name]]$answers, label = name)
    }
  })
}
