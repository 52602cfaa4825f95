"""scikit-learn estimators: thin classes over the algorithms."""

from lec5.estimators.kernel_perceptron import KernelPerceptron
from lec5.estimators.mlp import MLPClassifier, MLPRegressor
from lec5.estimators.perceptron import Perceptron
from lec5.estimators.svm import SVC, SVR

__all__ = ["SVC", "SVR", "KernelPerceptron", "MLPClassifier", "MLPRegressor", "Perceptron"]
