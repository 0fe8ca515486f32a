# Writes R's results for every CSV file in a folder. To make soft_and_density.json again:
#   python soft_and_density_tables.py FOLDER
#   Rscript soft_and_density.R FOLDER soft_and_density.json
# Tables of numbers are turned into z-scores; tables of text go to poLCA.
suppressMessages({ library(mclust); library(poLCA); library(e1071); library(dbscan); library(jsonlite) })

forms <- c(equal_spherical = "EII", spherical = "VII", equal_diagonal = "EEI", diagonal = "VVI",
           equal_full = "EEE", full = "VVV")
word <- function(labels) paste(c(0:9, letters, LETTERS)[labels + 1], collapse = "")

mixtures <- function(x) {
  fits <- list()
  for (form in names(forms)) for (k in 1:3) {
    fit <- Mclust(x, G = k, modelNames = forms[[form]], control = emControl(tol = 1e-10), verbose = FALSE)
    if (is.null(fit)) next
    fits[[length(fits) + 1]] <- list(covariance = form, k = k, log_likelihood = fit$loglik, parameters = fit$df,
                                     bic = -fit$bic, labels = word(fit$classification))
  }
  fits
}

fuzzy <- function(x) Map(function(k, m) {
  runs <- replicate(10, cmeans(x, k, m = m, iter.max = 5000, control = list(reltol = 1e-14)), simplify = FALSE)
  fit <- runs[[which.min(sapply(runs, function(run) run$withinerror))]]
  list(k = k, fuzziness = m, objective = fit$withinerror * nrow(x), labels = word(fit$cluster),
       mean_highest = mean(apply(fit$membership, 1, max)))
}, c(2, 3, 4, 3), c(2, 2, 2, 1.4))

by_radius <- function(x) Map(function(share, points) {
  radius <- signif(quantile(kNNdist(x, points - 1), share, names = FALSE), 3) + 1e-5
  list(radius = radius, min_points = points, labels = word(dbscan(x, radius, points)$cluster),
       core = word(is.corepoint(x, radius, points)))
}, c(0.6, 0.9, 0.8), c(4, 5, 10))

by_mass <- function(x) lapply(c(5, 10, 20), function(points)
  list(min_points = points, labels = word(hdbscan(x, points)$cluster)))

classes <- function(table) {
  answers <- as.data.frame(lapply(table, function(column) as.integer(factor(column))))
  formula <- as.formula(paste0("cbind(", paste(names(answers), collapse = ","), ") ~ 1"))
  lapply(2:3, function(k) {
    fit <- poLCA(formula, answers, nclass = k, nrep = 20, maxiter = 10000, na.rm = FALSE, verbose = FALSE)
    list(k = k, log_likelihood = fit$llik, parameters = fit$npar, bic = fit$bic, labels = word(fit$predclass))
  })
}

arguments <- commandArgs(trailingOnly = TRUE)
packages <- c("mclust", "poLCA", "e1071", "dbscan")
results <- list(made_with = c(R.version.string, paste(packages, sapply(packages, function(p) format(packageVersion(p))))))
for (path in list.files(arguments[1], "csv$", full.names = TRUE)) {
  set.seed(1)
  table <- read.csv(path, na.strings = "")
  results[[sub(".csv$", "", basename(path))]] <- if (is.numeric(table[[1]])) {
    x <- scale(table)
    list(mixture = mixtures(x), fuzzy = fuzzy(x), dbscan = by_radius(x), hdbscan = by_mass(x))
  } else list(latent_class = classes(table))
}
write_json(results, arguments[2], auto_unbox = TRUE, digits = 8, pretty = 1)
