"""Trains a small network with one call, whose loop is scikit-learn's own."""

import os

from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPClassifier

points, labels = make_classification(10000, 800, random_state=0)
points = PCA(50, svd_solver="full").fit_transform(points)
steps = 40 * int(os.environ["LENGTH"])
MLPClassifier(max_iter=steps, n_iter_no_change=steps, verbose=True).fit(points, labels)
