"""One analysis: train it, look into it, save it and open it. The command line and the pages both call this."""

from goforest.analysis.files import load_analysis, save_analysis
from goforest.analysis.state import Analysis
from goforest.analysis.training import require_classes, train

__all__ = ["Analysis", "load_analysis", "require_classes", "save_analysis", "train"]
