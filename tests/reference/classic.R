# Writes classic.json: R's figures for the penguins. Run from this folder: Rscript classic.R
# Columns get a fixed, tiny offset per row, so that no two distances tie and a tree has one right answer.
suppressMessages({ library(cluster); library(fpc); library(MASS); library(cba); library(jsonlite) })
penguins <- na.omit(read.csv("../../workbook_templates/penguins.csv", na.strings = c("", "NA"), stringsAsFactors = TRUE))
penguins <- penguins[seq(1, nrow(penguins), by = 3), ]
measures <- as.matrix(penguins[3:6]) + 0.04 * sin(outer(seq_len(nrow(penguins))^2, 1:4))
z <- scale(measures)
mixed <- data.frame(measures, island = penguins$island, year = ordered(penguins$year))

apart <- list(
  euclidean = dist(z), manhattan = dist(z, "manhattan"), maximum = dist(z, "maximum"),
  minkowski = dist(z, "minkowski", p = 3), correlation = as.dist(1 - cor(t(z))), gower = daisy(mixed, "gower"))

described <- function(d, groups) {
  stats <- cluster.stats(d, groups)
  list(labels = unname(groups), silhouette = stats$avg.silwidth, dunn = stats$dunn)
}

trees <- list()
for (metric in c("euclidean", "manhattan", "correlation", "gower")) {
  for (linkage in c("ward", "complete", "average", "single", "centroid", "median", "mcquitty")) {
    d <- apart[[metric]]
    # These three update squared distances, which 1 - r and Gower already are.
    exponent <- if (linkage %in% c("ward", "centroid", "median") && metric %in% c("euclidean", "manhattan")) 2 else 1
    tree <- hclust(d^exponent, sub("ward", "ward.D", linkage))
    tree$height <- tree$height^(1 / exponent)
    trees[[paste(metric, linkage)]] <- c(described(d, cutree(tree, 4)),
      list(last_heights = tail(tree$height, 8), cophenetic = cor(d, cophenetic(tree))))
  }
}

medoids <- lapply(apart, function(d) { fit <- pam(d, 4); c(described(d, fit$clustering), total = fit$objective[["swap"]] * nrow(z)) })

set.seed(1)
means <- kmeans(z, 3, nstart = 200)
halves <- kmeans(z, 2, nstart = 200)$cluster
leaves <- order.optimal(apart$euclidean, hclust(apart$euclidean, "average")$merge)$order

write_json(list(
  trees = trees, pam = medoids,
  kmeans = c(described(apart$euclidean, means$cluster), within_ss = means$tot.withinss, calinski_harabasz = calinhara(z, means$cluster)),
  duda_hart_p = dudahart2(z, halves)$p.value,
  biplot_shares = unname(summary(prcomp(z))$sdev[1:2]^2 / ncol(z)),
  mds_fit = cmdscale(apart$manhattan, eig = TRUE)$GOF[1],
  mds_stress = isoMDS(apart$euclidean, trace = FALSE)$stress / 100,
  leaf_path = sum(sqrt(rowSums(diff(z[leaves, ])^2)))
), "classic.json", auto_unbox = TRUE, digits = I(10))
