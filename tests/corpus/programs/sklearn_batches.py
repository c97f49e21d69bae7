"""Turns texts into features, and then trains a linear model in batches."""

import os
import random

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier

words = [f"word{number}" for number in range(5000)]
texts = [" ".join(random.choices(words, k=60)) for _ in range(20000)]
labels = [number % 2 for number in range(len(texts))]
features = TfidfVectorizer().fit_transform(texts)
model = SGDClassifier()
for step in range(600 * int(os.environ["LENGTH"])):
    first = step % 10 * 2000
    model.partial_fit(features[first : first + 2000], labels[first : first + 2000], classes=[0, 1])
    if not step:
        print("first step")
