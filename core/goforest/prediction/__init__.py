"""Each gene's chance of each class: a penalised regression, blended with the forest and calibrated."""
