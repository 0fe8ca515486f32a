"""The methods, by the name that the `method` setting gives them."""

from clusterbook.clustering.fit import Method
from clusterbook.clustering.hierarchical import HIERARCHICAL
from clusterbook.clustering.kmeans import KMEANS
from clusterbook.clustering.pam import PAM

METHODS: dict[str, Method] = {
    "kmeans": KMEANS,
    "pam": PAM,
    "hierarchical": HIERARCHICAL,
}
