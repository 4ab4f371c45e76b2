"""The engine: sampling, growing and routing kernels, and the scikit-learn estimators."""
