# R: each pair gets the similarity-weighted votes of both entities' neighbours. Needs jsonlite.
# Everything but `score` is the exchange, and can be copied as it is.

score <- function(fold, matrix_of) {
  links <- matrix_of("links.npy")
  power <- if (is.null(fold$parameters$power)) 2 else fold$parameters$power
  weights <- function(file) {
    similarity <- pmax(matrix_of(file), 0)^power
    similarity / rowSums(similarity)
  }
  weights("row_similarity.npy") %*% links + links %*% t(weights("column_similarity.npy"))
}

# linkfold writes little-endian float64 in row order, under a version 1 header.
read_npy <- function(path) {
  file <- file(path, "rb")
  on.exit(close(file))
  readBin(file, "raw", 8)
  header <- readChar(file, readBin(file, "integer", size = 2, endian = "little"))
  shape <- as.integer(regmatches(header, regexec("\\(([0-9]+), ([0-9]+)\\)", header))[[1]][2:3])
  matrix(readBin(file, "double", prod(shape), endian = "little"), shape[1], byrow = TRUE)
}

write_npy <- function(values, path) {
  file <- file(path, "wb")
  on.exit(close(file))
  header <- sprintf(
    "{'descr': '<f8', 'fortran_order': True, 'shape': (%d, %d)}", nrow(values), ncol(values)
  )
  writeBin(c(as.raw(0x93), charToRaw("NUMPY"), as.raw(c(1, 0, 118, 0))), file)
  writeBin(charToRaw(sprintf("%-117s\n", header)), file)
  writeBin(as.double(values), file, endian = "little")
}

inside <- function(name) file.path(Sys.getenv("LINKFOLD_FOLDER"), name)
writeLines('{"protocol": 1, "version": "1"}', inside("program.json"))
if (Sys.getenv("LINKFOLD_ACTION") == "score") {
  fold <- jsonlite::read_json(inside("fold.json"))
  set.seed(fold$seed)
  write_npy(score(fold, function(file) read_npy(inside(file))), inside("scores.npy"))
}
