"""The stages that train the first pass discriminatively."""

from workbench.experiment.decoding import DecodingStages


class DiscriminativeStages(DecodingStages):
    """Refines the maximum-likelihood system by ``criterion``."""
