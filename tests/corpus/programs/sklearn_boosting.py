"""Imputes missing values, and then boosts trees."""

import os

import numpy
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.impute import KNNImputer

points, labels = make_classification(6000, 10, random_state=0)
points[numpy.random.default_rng(0).random(points.shape) < 0.1] = numpy.nan
points = KNNImputer().fit_transform(points)
GradientBoostingClassifier(n_estimators=100 * int(os.environ["LENGTH"]), verbose=1).fit(
    points, labels
)
