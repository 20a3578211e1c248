"""Taking a profile out of its home, as a classifier."""

from beholder.core.classifier import Audit, Classifier
from beholder.core.learning import audit
from beholder.core.workflows.collections import ready_vectors
from beholder.core.workflows.profiles import personal
from beholder.core.workflows.profiles.labelling import Labelling
from beholder.core.workflows.search.context import Context


def classifier(context: Context) -> Classifier:
    """The model behind the profile's labels, with its threshold and any audit of it."""
    labelling, model = Labelling(context), personal.fitted(context).model
    figures = None
    if quality := labelling.quality():
        figures = Audit(len(labelling.audited), audit.LEVEL, quality.precision, quality.recall)
    weights = dict(zip(context.models, model.weights, strict=True))
    allows_int8 = not ready_vectors.are_used(context.collection, list(context.own_profile.marks))
    name, intercept = labelling.profile.name, model.line[1]
    return Classifier(name, labelling.threshold, figures, weights, intercept, allows_int8)
