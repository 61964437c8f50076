"""scikit-learn classifiers. Each loads on first use, and compiles only its own kernels."""

from treeport.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    {"boost": ["BoostClassifier"], "c45": ["C45Classifier"], "id3": ["ID3Classifier"]},
)
