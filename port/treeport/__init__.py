"""MATLAB's decision-tree and AdaBoost functions in Python, with the same bits as GNU Octave."""

from treeport.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "errors": ["InputError", "TreeportError"],
        "id3": ["decision_tree", "entropy", "information_gain", "predict_tree"],
        "boost.nodes": ["get_dim_and_tr", "tree_node_w"],
        "boost.committee": ["Classify", "Committee", "calc_output"],
        "boost.training": ["do_learn_nu", "train"],
        "boost.boosters": ["GentleAdaBoost", "ModestAdaBoost", "RealAdaBoost"],
        "boost.folds": ["CatFold", "GetFold", "Initialize", "crossvalidation"],
        "checks.committees": ["compare_committees"],
        "estimators": ["BoostClassifier", "C45Classifier", "ID3Classifier"],
        "files.committee_text": ["TranslateToC"],
        "files.branch_values": ["add_branch_values"],
        "files.models": ["load_models", "save_model"],
        "views.charts": ["plot_errors", "plot_features"],
        "views.committees": ["committee_text"],
        "views.tree_picture": ["plot_tree"],
        "views.tree_text": ["tree_dot", "tree_text"],
    },
)
