from tests.clients.script import Compact, Say


class KeepsTheLatestPrompt:
    """For a client that summarises only what precedes the latest prompt: a Compact starts a turn of its own."""

    def run(self, prompt, *steps, **options):
        cut = next((place for place, step in enumerate(steps) if isinstance(step, Compact)), 0)
        if not cut:
            return super().run(prompt, *steps, **options)
        first = super().run(prompt, *steps[:cut], Say("Pausing."), **options)
        rest = super().run("Go on.", *steps[cut:], **options | {"resume": True})
        rest.requests[:0], rest.bodies[:0] = first.requests, first.bodies
        rest.asked |= first.asked
        rest.followed |= first.followed
        return rest
