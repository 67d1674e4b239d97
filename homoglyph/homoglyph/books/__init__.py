"""Finding and correcting the misreadings of a whole book, with no ground truth."""
