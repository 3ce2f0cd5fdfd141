"""Trails: where a search led. They are kept only if `trail_limit` is set, as conclusions do their work better."""

from cued.recall.situation import Said, Situation


def observe(situation: Situation) -> Said:
    """At any event that ends a turn."""
    if not situation.config.trail_limit or not any(lead.visits for lead in situation.agent.leads.ended):
        return Said()
    from cued.features.trails.settling import keep_trails

    return Said(saved=keep_trails(situation, situation.agent.leads.ended))
