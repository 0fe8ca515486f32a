# Runs one method of R's biclust on a CSV file, for biclusters.py.
# Arguments: file, method, k, the ceiling for Cheng-Church, and the least rows and columns for BiMax.
# Prints the seconds of the fit, then a line of rows and a line of columns for each bicluster, counted from 0.
suppressMessages(library(biclust))
arguments <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.csv(arguments[1]))
figures <- as.numeric(arguments[3:6])
k <- figures[1]
set.seed(1)
seconds <- system.time(capture.output(found <- switch(arguments[2],
  plaid = biclust(x, BCPlaid(), row.release = 0.5, col.release = 0.5, shuffle = 19, verbose = FALSE),
  bimax = biclust(x, BCBimax(), minr = figures[3], minc = figures[4], number = k),
  cheng_church = biclust(x, BCCC(), delta = figures[2], alpha = 1.5, number = k),
  spectral = biclust(x, BCSpectral(), normalization = "log", numberOfEigenvalues = k, withinVar = 1e9)
)))[["elapsed"]]
cat(seconds, "\n")
in_columns <- if (ncol(found@NumberxCol) == ncol(x)) found@NumberxCol else t(found@NumberxCol)
for (b in seq_len(found@Number)) {
  cat(which(found@RowxNumber[, b]) - 1, "\n")
  cat(which(in_columns[b, ]) - 1, "\n")
}
