"""A classifier of your own in the place of the SVMs.

    workbench run --set classifier=examples/own_classifier.py:linear

A copy is fitted for each phone, against the others. Its decision function, or else its log odds,
takes the place of the SVM's distance.
"""

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

linear = make_pipeline(StandardScaler(), LogisticRegression(alpha=10, max_iter=500))
