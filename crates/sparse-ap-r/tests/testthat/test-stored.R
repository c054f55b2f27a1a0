test_that("results that release 0.2.0 saved give its answers", {
  stored <- readRDS(test_path("r-0.2.0.rds"))
  cases <- stored_cases()
  expect_named(stored, names(cases))
  for (name in names(cases)) {
    found <- stored_answers(stored[[name]]$result, cases[[name]])
    expect_equal(found, stored[[name]]$answers, label = name)
  }
})
