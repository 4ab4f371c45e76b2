"""Running commands on a small matrix."""

RANK, TEST, EVALUATE = "rank --trees 20", "test --method decoy --trees 20", "evaluate --trees 10 --folds 2"
