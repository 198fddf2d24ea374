"""The models as scikit-learn estimators, one to a file."""
