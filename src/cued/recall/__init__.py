"""Which notes reach the model: cue matching, similarity, ranking, budget and rendering."""
