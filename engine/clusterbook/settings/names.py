"""How choices read in a sentence or on the ribbon."""

from clusterbook.language import N_, _

_NAMES = {
    "cases": N_("Cases (rows)"),
    "variables": N_("Variables (columns)"),
    "kmeans": N_("k-means"),
    "pam": N_("PAM"),
    "hierarchical": N_("Hierarchical"),
    "mixture": N_("Gaussian mixture"),
    "latent_class": N_("Latent classes"),
    "fuzzy": N_("Fuzzy c-means"),
    "dbscan": "DBSCAN",
    "hdbscan": "HDBSCAN",
    "equal_spherical": N_("Round, all alike"),
    "spherical": N_("Round, of any size"),
    "equal_diagonal": N_("Along the axes, all alike"),
    "diagonal": N_("Along the axes, each its own"),
    "equal_full": N_("Tilted, all alike"),
    "full": N_("Tilted, each its own"),
    "euclidean": N_("Euclidean"),
    "manhattan": N_("Manhattan"),
    "maximum": N_("Maximum"),
    "canberra": N_("Canberra"),
    "minkowski": N_("Minkowski"),
    "correlation": "1 − r",
    "abs_correlation": "1 − |r|",
    "gower": N_("Gower"),
    "precomputed": N_("Your own matrix"),
    "ward": N_("Ward"),
    "complete": N_("Complete"),
    "average": N_("Average"),
    "single": N_("Single"),
    "centroid": N_("Centroid"),
    "median": N_("Median"),
    "mcquitty": N_("McQuitty"),
    "hartigan_wong": N_("Hartigan–Wong"),
    "lloyd": N_("Lloyd"),
    "forgy": N_("Forgy"),
    "macqueen": N_("MacQueen"),
    "plaid": N_("Plaid"),
    "bimax": "BiMax",
    "cheng_church": N_("Cheng–Church"),
    "fabia": "FABIA",
    "spectral": N_("Spectral"),
    "coclustering": N_("Co-clustering"),
}


def choice_name(choice: str) -> str:
    return _(_NAMES.get(choice, choice))
