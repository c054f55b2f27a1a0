library(testthat)
library(sparseap)

options(sparseap.threads = 2)
test_check("sparseap")
